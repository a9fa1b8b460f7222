"""New files are judged by themselves."""

import json
import random

import pyarrow as pa
import pytest
from deltalake import DeltaTable, write_deltalake

from calls import wording
from gating import REFRESH, refresh, runs, save
from samples.files import write
from samples.lakes import iceberg_table
from scanning import FORMATS, write_as
from syncing import SYNC, sync, table


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("is_inbox", [False, True])
def test_a_missing_column_is_refused_until_it_is_let_in(db, folder, format, is_inbox):
    first = write_as(format, folder, "a", id=[1], email=["x"])
    save(db, folder, refuse="breaking")
    sync(db)
    if is_inbox:
        first.unlink()
        assert sync(db) == (0, 0, 0, 0)
    write_as(format, folder, "b", ID=[2], email=["y"])
    bad = write_as(format, folder, "c", id=[3])
    for call in (REFRESH, SYNC, REFRESH):
        error = db.fails(call, {})
        assert error.sqlstate == "23000" and f'"email": column_missing in file "{bad}"' in wording(error)
    assert table(db, "id") == [(1,)]
    assert refresh(db, refuse=None) == [("email", "column_missing")]
    assert db.execute("SELECT severity, first_file FROM v_sql_profile_alert").fetchall() == [("breaking", str(bad))]
    write_as(format, folder, "d", id=[4])
    assert refresh(db) == []


@pytest.mark.parametrize("format", ["parquet", "ndjson"])
def test_a_lost_field_is_named_by_its_path(db, folder, format):
    write_as(format, folder, "a", s=[{"x": 1, "inner": {"y": 1}}], items=[[{"p": 1, "q": 2}]])
    save(db, folder)
    write_as(format, folder, "b", s=[None], items=[[]])
    assert refresh(db) == []
    write_as(format, folder, "c", s=[{"x": 1}], items=[[{"p": 1}]])
    assert refresh(db) == [("items[].q", "column_missing"), ("s.inner", "column_missing")]


def test_a_key_that_others_lacked_is_no_alert_and_a_partition_is_a_column(db, folder):
    write_as("ndjson", folder / "day=1", "a", id=[1], rare=[1])
    write_as("ndjson", folder / "day=1", "b", id=[2])
    save(db, folder)
    write_as("ndjson", folder, "c", id=[3], day=[2])
    assert refresh(db) == []
    write_as("ndjson", folder, "d", id=[4])
    assert refresh(db) == [("day", "column_missing")]


def test_noise_raises_nothing_and_real_shifts_do(db, folder):
    chance = random.Random(1)

    def deliver(name, rows, share):
        return write(folder / f"{name}.parquet", {"v": [None if chance.random() < share else 1 for _ in range(rows)]})

    for old in range(20):
        deliver(f"old{old}", 200, 0.2)
    save(db, folder)
    for night in range(25):
        deliver(night, chance.randint(140, 260), 0.2)
        assert refresh(db) == []
    deliver("nulls", 200, 0.7)
    assert refresh(db, refuse="alter") == [("v", "nulls_rose")]
    assert refresh(db) == []
    deliver("few", 3, 1)
    assert refresh(db) == [(None, "rows_fell")]


@pytest.mark.parametrize(
    ("kind", "bits"),
    [("int8", 7), ("int16", 15), ("int32", 31), ("int64", 63), ("uint32", 32), ("csv", 31), ("ndjson", 63)],
)
@pytest.mark.parametrize("has_footer", [True, False])
def test_an_integer_near_its_limit_is_told_once(db, folder, kind, bits, has_footer):
    def deliver(name, value):
        values = [2 ** (bits - 1)] * 20_000 + [value if has_footer or kind == "uint32" else -value]
        if kind in FORMATS:
            write_as(kind, folder, name, v=values)
        else:
            array = pa.array(values, kind)
            write(folder / f"{name}.parquet", {"v": array}, write_statistics=has_footer, use_dictionary=False)

    below = 2**bits * 4 // 5
    deliver("a", 1)
    save(db, folder)
    for name, value, alerts in [("b", below, []), ("c", below + 1, [("v", "nearly_full")]), ("d", below + 2, [])]:
        deliver(name, value)
        assert refresh(db) == alerts


def test_a_lake_tables_upkeep_raises_nothing(db, folder):
    rows = pa.table({"id": range(400), "k": [1] * 390 + [2] * 10})
    write_deltalake(folder, rows, partition_by=["k"])
    save(db, folder, refuse="breaking")
    for _ in range(3):
        write_deltalake(folder, rows, mode="append")
        assert refresh(db) == []
    DeltaTable(folder).delete("id = 399")
    assert refresh(db) == []
    DeltaTable(folder).optimize.compact()
    assert refresh(db) == []
    write_deltalake(folder, rows.slice(0, 5), mode="append")
    assert refresh(db) == [(None, "rows_fell")]
    DeltaTable(folder).delete()
    refresh(db)
    refresh(db)
    assert [removed > 0 for (removed,) in runs(db, "files_removed")[-2:]] == [True, False]


def test_a_renamed_column_or_field_is_not_missing(db, folder):
    lake = iceberg_table(folder, pa.schema({"old": pa.int64(), "s": pa.struct({"x": pa.int64()})}))
    lake.append(pa.table({"old": [1], "s": [{"x": 1}]}))
    save(db, folder)
    with lake.update_schema() as update:
        update.rename_column("old", "new").rename_column("s.x", "y")
    lake.overwrite(pa.table({"new": [2], "s": [{"y": 2}]}))
    assert refresh(db) == [] and runs(db)[-1] == (1, 1, 1, 1)


def test_alerts_are_notified(db, folder):
    write(folder / "a.parquet", {"id": [1], "email": ["x"], "note": ["x"]})
    id = save(db, folder)
    db.execute("LISTEN schema_profile_drift")
    told = []
    db.connection.add_notify_handler(lambda notify: told.append(json.loads(notify.payload)))
    write(folder / "b.parquet", {"id": [1], "note": ["x"]})
    refresh(db)
    db.execute("SET schema_profile.notify = off")
    write(folder / "c.parquet", {"id": [1]})
    assert refresh(db) == [("note", "column_missing")]
    keys = {"profile_id": id, "profile_name": "t", "version": 1, "changes": 0}
    assert told == [keys | {"severity": "breaking", "run": 2, "alerts": 1}]


def test_reset_starts_anew(db, folder):
    write(folder / "a.parquet", {"id": [1], "email": ["x"]})
    save(db, folder, refuse="breaking")
    write(folder / "b.parquet", {"id": [1]})
    assert refresh(db, reset=True) == [] and runs(db)[-1] == (1, 0, 1, 2)
