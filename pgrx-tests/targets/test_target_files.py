"""Each file is loaded once, whatever happens to it before or after its night."""

import os
import random

import pyarrow as pa
import pytest
from deltalake import DeltaTable, write_deltalake

from engines.duckdb import DuckDB
from samples.files import write
from targeting import RENDER, Target, behind, mark


@pytest.fixture
def target(db, folder, tmp_path):
    return Target(db, DuckDB(tmp_path), folder)


def deliver(folder, number, *ids):
    return write(folder / f"{number}.parquet", {"id": list(ids or [number])})


def refusal(target):
    target.refresh()
    error = target.db.fails(RENDER, "duckdb", target.location, None, {})
    assert error.sqlstate == "55000" and '"reload"' in error.message_hint
    return error.message_primary


def test_what_arrives_before_the_mark_stays_due(db, target, folder):
    deliver(folder, 1)
    target.refresh()
    run = target.apply()[0]["run"]
    write(folder / "2.parquet", {"id": [2], "late": ["x"]})
    target.refresh()
    mark(db, "duckdb", run)
    assert behind(db) == [(1, 1)]
    target.night()
    assert target.rows() == [{"id": 1, "late": None}, {"id": 2, "late": "x"}]


@pytest.mark.parametrize("ids", [[7], [7, 8]], ids=["same size", "longer"])
def test_a_changed_file_needs_a_reload(target, folder, ids):
    deliver(folder, 1)
    gone = deliver(folder, 2)
    target.night()
    deliver(folder, 1, *ids)
    gone.unlink()
    assert refusal(target) == 'file "1.parquet" has changed since it was loaded'
    target.night(reload=True)
    assert target.ids() == ids
    deliver(folder, 2)
    target.night()
    assert target.ids() == [2, *ids]


@pytest.mark.parametrize("refreshes", [False, True])
def test_a_change_before_the_mark_is_noticed(db, target, folder, refreshes):
    deliver(folder, 1)
    target.refresh()
    run = target.apply()[0]["run"]
    deliver(folder, 1, 7)
    if refreshes:
        target.refresh()
    mark(db, "duckdb", run)
    assert refusal(target) == 'file "1.parquet" may have changed since it was loaded'


def test_a_file_that_is_touched_or_comes_back_is_not_due(db, target, folder):
    touched, gone = deliver(folder, 1), deliver(folder, 2)
    target.night()
    os.utime(touched, (1000, 1000))
    gone.unlink()
    assert target.night() == []
    deliver(folder, 3)
    target.night()
    db.execute("SELECT prune_profile_history('0')")
    deliver(folder, 2)
    assert target.night() == []
    assert (behind(db), target.ids()) == ([(0, 0)], [1, 2, 3])


@pytest.mark.parametrize("seed", range(3))
def test_files_that_come_and_go_at_any_moment(db, target, folder, tmp_path, seed):
    chance, expected = random.Random(seed), set()
    deliver(folder, 0)

    def stir():
        for number in chance.sample(range(1, 12), 3):
            file = folder / f"{number}.parquet"
            if file.exists():
                file.unlink()
            else:
                os.utime(deliver(folder, number), (1000, 1000))
        target.refresh()

    for _ in range(6):
        stir()
        expected |= {int(file.stem) for file in folder.iterdir()}
        due = target.apply()
        for _ in range(chance.randrange(3)):
            stir()
        if due:
            mark(db, "duckdb", due[0]["run"])
        assert target.ids() == sorted(expected)


def test_a_column_that_came_and_went_between_two_nights(target, folder):
    deliver(folder, 1)
    target.night()
    brief = write(folder / "brief.parquet", {"id": [9], "extra": ["x"]})
    target.refresh()
    brief.unlink()
    deliver(folder, 2)
    target.night()
    write(folder / "3.parquet", {"id": [3], "extra": ["y"]})
    target.night()
    assert [row["extra"] for row in target.rows()] == [None, None, "y"]


def test_a_source_that_is_one_file(db, folder, tmp_path):
    target = Target(db, DuckDB(tmp_path), deliver(folder, 1))
    target.night()
    os.utime(target.folder, (1000, 1000))
    assert (target.night(), target.ids()) == ([], [1])


def test_a_lake_table(db, target, folder):
    for number in 1, 2:
        write_deltalake(folder, pa.table({"id": [number], "part": ["a b"]}), mode="append", partition_by=["part"])
        target.refresh()
        run = target.apply()[0]["run"]
        if number == 2:
            DeltaTable(folder).optimize.compact()
            target.refresh()
        mark(db, "duckdb", run)
    assert refusal(target).endswith("has gone from the lake table since it was loaded")
    target.night(reload=True)
    assert target.rows() == [{"id": 1, "part": "a b"}, {"id": 2, "part": "a b"}]
    assert target.night() == []
