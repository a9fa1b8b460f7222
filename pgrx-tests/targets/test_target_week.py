"""A week of drifting nights, one of them missed, leaves every value once on each engine that loads Parquet."""

import pytest

from engines import open_engine
from engines.redshift import Redshift
from engines.values import differences, rows_of
from samples.files import write
from samples.week import DAYS, week_table, write_day
from targeting import Target, behind


@pytest.fixture(params=["postgresql", "duckdb", "clickhouse", "redshift", "spark", "trino", "databend"])
def engine(request, db, tmp_path):
    opened = Redshift(tmp_path) if request.param == "redshift" else open_engine(request.param, db.connection, tmp_path)
    yield opened
    opened.close()


def test_the_week(db, engine, folder):
    target = Target(db, engine, folder)
    for day in DAYS:
        write_day(folder, day)
        if day == 3:
            target.refresh()
            assert behind(db) == [(1, 1)]
            continue
        db.execute("SELECT prune_profile_history('0')")
        # Redshift's table has no column for a folder's value unless asked, and later nights remember that.
        assert target.night(**({"partitions": True} if (day, engine.dialect) == (1, "redshift") else {}))
        assert behind(db) == [(0, 0)]
        assert target.night() == []
    assert differences(rows_of(week_table()), target.rows()) == {}


def test_new_files_among_old_ones_and_a_reload(db, engine, folder):
    target = Target(db, engine, folder)
    for night in [1], [10, 11, 12]:
        for number in night:
            write(folder / f"it's {number}.parquet", {"id": [number]})
        target.night()
    assert target.ids() == [1, 10, 11, 12]
    write(folder / "it's 1.parquet", {"id": [2, 3]})
    target.night(reload=True)
    assert target.ids() == [2, 3, 10, 11, 12]
    assert target.night() == []
