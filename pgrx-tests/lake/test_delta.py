"""Delta tables that deltalake writes, and logs with what it cannot write."""

import random
import shutil
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime
from decimal import Decimal
from functools import partial

import pyarrow as pa
import pytest
from deltalake import DeltaTable, write_deltalake

import lake_tables as log
from calls import figures, wording
from harness import command
from lake_tables import measure
from samples.files import write
from scanning import scan

MEASURE = "SELECT * FROM profile_source(%s, 'auto', %s)"


def append(table, partition_by=None, **columns):
    write_deltalake(table, pa.table(columns), mode="append", schema_mode="merge", partition_by=partition_by)


def spoil(file):
    """Keeps the size and the time, so that only a read can tell."""
    backup = shutil.copy2(file, file.with_name("_backup"))
    file.write_bytes(bytes(file.stat().st_size))
    shutil.copystat(backup, file)


def test_a_seeded_history_gives_deltalakes_rows(db, folder):
    r, table = random.Random(1), folder / "t"
    for step in range(24):
        ids = range(step * 10, step * 10 + r.randint(1, 9))
        notes = [r.choice([None, "é" * r.randrange(40)]) for _ in ids]
        parts = [r.choice(["a b", "x/y=z", "100%", None]) for _ in ids]
        append(table, ["part"], id=ids, note=pa.array(notes, pa.string()), part=pa.array(parts, pa.string()))
        delta = DeltaTable(table)
        delete = partial(delta.delete, f"id % 7 = {step % 7}")
        r.choice([delta.create_checkpoint, delta.optimize.compact, delete])()
        live = delta.to_pyarrow_table(engine="datafusion").select(["id", "note", "part"])
        rows = sorted(tuple(row.values()) for row in live.to_pylist())
        assert sorted(scan(db, table, "auto", "id int, note text, part text")) == rows, step
        notes = [len(note.encode()) for _, note, _ in rows if note is not None]
        expected = (max(notes, default=None), len(rows) - len(notes), len(rows))
        assert figures(measure(db, table), "max_length", "null_count", "row_count")["note"] == expected
    assert command.rows("profile", table) == list(measure(db, table, "parquet").values())


def test_partition_values_have_the_tables_types(db, folder):
    values = {
        "n": 7,
        "code": "007",
        "day": date(2024, 2, 29),
        "at": datetime(2024, 1, 1, 12, 0, 0, 500, UTC),
        "price": Decimal("1.50"),
        "flag": True,
        "raw": b"\x00\xff",
    }
    append(folder, list(values), id=[1], **{name: [value] for name, value in values.items()})
    declared = "n bigint, code text, day date, at timestamptz, price numeric, flag boolean, raw bytea"
    assert scan(db, folder, "delta", declared) == [tuple(values.values())]
    commit = log.commits(folder)[0]
    commit.write_text(commit.read_text().replace('"2024-01-01T12:00:00.000500Z"', '"2024-01-01 12:00:00.000500"'))
    assert scan(db, folder, "delta", declared) == [tuple(values.values())]
    assert any("read as UTC" in notice for notice in db.notices)
    found = figures(measure(db, folder), "logical_type", "is_partition")
    assert (found["id"], found["n"], found["code"]) == (("int64", False), ("int64", True), ("string", True))


def test_deleted_rows_count_toward_nothing(db, folder):
    notes = ["x" * 100, None, *["short"] * 5000, "y" * 100]
    write_deltalake(folder, pa.table({"id": range(len(notes)), "note": notes}))
    file = log.delete_by_vector(folder, log.actions(folder, "add")[0], [0, 1, 5002])
    assert figures(measure(db, folder), "max_length", "null_count", "row_count")["note"] == (5, 0, 5000)
    assert scan(db, folder, "auto", "id int, note varchar(5)", limit=1) == [(2, "short")]
    assert measure(db, folder, snapshot=0)["note"]["max_length"] == 100
    file.write_bytes(file.read_bytes()[:-5] + b"\x7f" + file.read_bytes()[-4:])
    error = db.fails(MEASURE, folder, {})
    assert (error.sqlstate, file.name in error.message_primary, "checksum" in wording(error)) == ("22P04", True, True)


def test_nested_columns_are_mapped_and_widened(db, folder):
    def schema(*fields):
        return log.mapped_schema(log.field("items", {"type": "array", "elementType": struct(*fields)}, 1))

    def struct(*fields):
        return {"type": "struct", "fields": fields}

    stored = pa.list_(pa.struct([("c2", pa.float32()), ("c3", pa.string()), ("c4", pa.string())]))
    file = write(folder / "a.parquet", pa.table({"c1": pa.array([[(0.5, "kept", "dropped"), None]], stored)}))
    first = schema(log.field("a", "float", 2), log.field("b", "string", 3), log.field("c", "string", 4))
    log.commit(folder, log.protocol("columnMapping", "typeWidening"), first, log.add(file))
    log.commit(folder, schema(log.field("a", "string", 3), log.field("b", "double", 2), log.field("c", "string", 5)))
    text = '[{"a":"kept","b":0.5,"c":null},null]'
    assert scan(db, folder, "auto", "items text") == [(text,)]
    assert figures(measure(db, folder), "logical_type", "max_length") == {
        "items": ("list<struct<a:string,b:double,c:string>>", len(text))
    }


def test_an_empty_table_has_its_columns(db, folder):
    append(folder, id=[1], note=["a"])
    DeltaTable(folder).delete()
    assert figures(measure(db, folder), "logical_type", "row_count") == {"id": ("int64", 0), "note": ("string", 0)}
    assert db.value("SELECT load_profile(save_profile('t', %s), 't')", folder) == 0


def test_a_refresh_reads_only_what_the_log_changed(db, folder):
    append(folder, id=[1, 2], note=["a", "long"])
    profile = db.value("SELECT save_profile('t', %s)", folder)
    spoil(folder / log.actions(folder, "add")[0]["path"])
    append(folder, id=[3, 4], note=["b", "longest"], extra=[1.5, None])
    db.execute("SELECT refresh_profile(%s)", profile)
    log.delete_by_vector(folder, log.actions(folder, "add")[1], [1])
    db.execute("SELECT refresh_profile(%s)", profile)
    counts = {c["name"]: c["measured"]["null_count"] for c in db.value("SELECT export_profile(%s)", profile)["columns"]}
    assert counts == {"id": 0, "note": 0, "extra": 2}
    assert db.value("SELECT profile_type FROM v_sql_profile_table WHERE profile_id = %s", profile) == "DELTA"
    assert db.fails("SELECT refresh_profile(%s, '{\"rescan\": true}')", profile).sqlstate == "22P04"


@pytest.mark.parametrize("lost", ["first commit", "middle commit", "data file"])
def test_what_is_missing_is_an_error(db, folder, lost):
    for number in range(3):
        append(folder, id=[number])
    commits, data = log.commits(folder), folder / log.actions(folder, "add")[1]["path"]
    file = {"first commit": commits[0], "middle commit": commits[1], "data file": data}[lost]
    file.unlink()
    for call in MEASURE, "SELECT * FROM scan_source(%s, 'auto', %s) t (id int)":
        error = db.fails(call, folder, {})
        assert (error.sqlstate, file.name in error.message_primary) == ("58P01", True)


def test_a_checkpoint_stands_for_the_commits_before_it(db, folder):
    for number in range(3):
        append(folder, id=[number])
    DeltaTable(folder).create_checkpoint()
    append(folder, id=[3])
    for commit in log.commits(folder)[:3]:
        commit.unlink()
    assert sorted(scan(db, folder, "auto", "id int")) == [(0,), (1,), (2,), (3,)]
    assert db.fails(MEASURE, folder, {"snapshot": 1}).sqlstate == "58P01"
    assert "newest version is 3" in wording(db.fails(MEASURE, folder, {"snapshot": 4}))


@pytest.mark.parametrize(
    ("action", "named"),
    [
        (log.protocol("catalogManaged"), "catalogManaged"),
        ({"protocol": {"minReaderVersion": 4}}, "version 4"),
        (log.mapped_schema(log.field("id", "interval day", 1)), "interval day"),
    ],
)
def test_what_is_not_honoured_is_named(db, folder, action, named):
    append(folder, id=[1])
    log.commit(folder, action)
    error = db.fails(MEASURE, folder, {})
    assert (error.sqlstate, named in error.message_primary) == ("0A000", True)


@pytest.mark.parametrize("spell", [str, lambda file: file.as_uri(), lambda file: f"../{file.name}", "vector", "link"])
def test_a_path_in_the_log_needs_the_right_to_read_it(db, folder, spell):
    secret, table = write(folder / "secret.parquet", {"id": [7]}), folder / "t"
    append(table, id=[1, 2])
    if spell == "vector":
        file = log.delete_by_vector(table, log.actions(table, "add")[0], [0])
        file.rename(folder / "vector.bin")
        file.symlink_to(folder / "vector.bin")
    elif spell == "link":
        (table / secret.name).symlink_to(secret)
        log.commit(table, log.add(secret))
    else:
        log.commit(table, log.add(secret, spell(secret)))
    assert measure(db, table)["id"]["row_count"] == (1 if spell == "vector" else 3)
    db.execute("SET schema_profile.allowed_paths = %s", table)
    db.execute("GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA public TO pg_monitor; SET ROLE pg_monitor")
    assert db.fails(MEASURE, table, {}).sqlstate == "42501"


def test_a_commit_during_a_scan_is_not_seen(db, folder):
    write_deltalake(folder, pa.table({"id": range(200_000)}))
    append(folder, id=[-1])
    declared = "SELECT count(*) FROM scan_source(%s) t (id int)"
    with ThreadPoolExecutor() as pool:
        writing = pool.submit(lambda: [DeltaTable(folder).update({"id": "id + 1"}) for _ in range(8)])
        counts = {db.value(declared, folder)}
        while not writing.done():
            counts.add(db.value(declared, folder))
        writing.result()
    assert counts == {200_001}
