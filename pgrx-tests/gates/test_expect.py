"""Option `expect`."""

import time

import pyarrow as pa
import pytest
from deltalake import write_deltalake

from calls import wording
from gating import REFRESH, refresh, runs, save
from samples import lakes
from samples.files import write
from syncing import SYNC, dated, sync, table


def test_it_holds_for_the_new_files_and_is_stored(db, folder):
    write(folder / "a.parquet", {"email": ["x"] * 100})
    save(db, folder, expect={"min_rows": 5, "max_null_share": {"EMAIL": 0.25}})
    assert (sync(db), sync(db)) == ((1, 100, 0, 0), (0, 0, 0, 0))
    write(folder / "b.parquet", {"email": ["x", None]})
    for call in (SYNC, REFRESH):
        error = db.fails(call, {})
        assert error.sqlstate == "23000" and error.message_primary.endswith("min_rows, max_null_share")
        assert "rows is 2, and min_rows is 5" in wording(error) and "1 of 2 new rows (50%)" in wording(error)
    assert len(runs(db)) == 3 and len(table(db)) == 100
    assert sync(db, expect=None) == (1, 2, 0, 0)
    write(folder / "c.parquet", {"other": [1] * 5})
    assert "not among the new" in wording(db.fails(REFRESH, {}))
    refresh(db, expect="none")
    write(folder / "d.parquet", {"other": [1]})
    assert sync(db) == (2, 6, 0, 0)


def test_max_age_catches_a_feed_that_has_stopped(db, folder):
    file = dated(write(folder / "a.parquet", {"id": [1]}), int(time.time()) - 30 * 3600)
    save(db, folder, expect={"max_age": "31 hours"})
    stricter = {"expect": {"max_age": "26 hours"}}
    assert "is 30:00:" in wording(db.fails(REFRESH, stricter))
    file.unlink()
    assert sync(db) == (0, 0, 0, 0)
    assert db.fails(SYNC, stricter).sqlstate == "23000"
    write(folder / "b.parquet", {"id": [2]})
    assert (sync(db, **stricter), sync(db)) == ((1, 1, 0, 0), (0, 0, 0, 0))


def test_a_lake_table_that_was_just_written_is_young(db, folder):
    lakes.iceberg(folder / "iceberg")
    write_deltalake(folder / "delta", pa.table({"id": [1]}))
    for name in ("iceberg", "delta"):
        save(db, folder / name, expect={"max_age": "1 hour"})
        refresh(db)
        assert db.fails(REFRESH, {"expect": {"max_age": "1 microsecond"}}).sqlstate == "23000"


def test_a_query_is_one_delivery(db):
    call = "SELECT save_profile('t', 'SELECT 1 AS a', 'query', %s)"
    assert db.fails(call, {"expect": {"min_rows": 2}}).sqlstate == "23000"
    assert db.fails(call, {"expect": {"max_age": "1 day"}}).sqlstate == "22023"
    db.execute(call, {"expect": {"min_rows": 1}})
    assert runs(db) == [(0, 0, 1, 1)]


@pytest.mark.parametrize("bad", [[], {"min_row": 1}, {"min_rows": -1}, {"max_age": "x"}, {"max_null_share": {"a": 5}}])
def test_a_bad_expectation_is_named(db, folder, bad):
    error = db.fails("SELECT save_profile('t', %s, options => %s)", folder, {"expect": bad})
    assert error.sqlstate == "22023" and '"expect"' in wording(error) and error.message_hint
