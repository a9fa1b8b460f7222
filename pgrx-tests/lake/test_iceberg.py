"""Iceberg tables that pyiceberg writes, with delete files that are added by hand."""

import json
import random
import shutil
from datetime import date
from pathlib import Path

import fastavro
import pyarrow as pa
import pyarrow.orc
import pytest
from pyiceberg.types import DoubleType, LongType, StringType

import lake_tables as log
from calls import figures, wording
from lake_tables import measure
from samples.files import write
from samples.lakes import iceberg_table
from scanning import scan

MEASURE = "SELECT * FROM profile_source(%s, 'auto', %s)"
SCHEMA = pa.schema({"id": pa.int64(), "note": pa.string(), "part": pa.string()})
DECLARED = "id int, note text, part text"


def rows_of(*rows):
    return pa.table(list(zip(*rows, strict=True)), SCHEMA)


def metadata_file(table):
    return Path(table.metadata_location.removeprefix("file://"))


def data_files(table):
    return [task.file.file_path for task in table.scan().plan_files()]


def test_a_seeded_history_with_deletes_follows_a_model(db, folder):
    r, table = random.Random(2), iceberg_table(folder / "t", SCHEMA)
    with table.update_spec() as spec:
        spec.add_identity("part")
    live = {}  # By file and position.
    for step in range(30):
        part, action = r.choice(["a", None]), r.choice(["append", "append", "keys", "positions"])
        if action == "append" or not live:
            rows = [(step * 10 + n, r.choice([None, "x" * r.randrange(4)]), part) for n in range(r.randint(1, 9))]
            file = write(folder / f"t/data/{step}.parquet", log.with_ids(rows_of(*rows), 1, 2, 3), row_group_size=2)
            log.commit_file(table, file, len(rows), part)
            live |= {(file.as_uri(), position): row for position, row in enumerate(rows)}
        elif action == "keys":
            note = r.choice([None, "", "xxx"])
            log.delete_keys(table, pa.table({"note": pa.array([note], pa.string())}), part)
            live = {place: row for place, row in live.items() if row[1:] != (note, part)}
        else:
            file, position = r.choice(list(live))
            log.delete_positions(table, file, [position], live.pop((file, position))[2])
        assert sorted(scan(db, folder / "t", "auto", "id int")) == sorted(row[:1] for row in live.values()), step
        notes = [len(note) for _, note, _ in live.values() if note is not None]
        expected = (max(notes, default=None), len(live) - len(notes), len(live))
        assert figures(measure(db, folder / "t"), "max_length", "null_count", "row_count")["note"] == expected
    moved = shutil.move(folder / "t", folder / "moved")
    assert sorted(scan(db, moved, "iceberg", DECLARED)) == sorted(live.values())


def test_columns_go_by_their_ids_at_every_depth(db, folder):
    point = pa.struct({"x": pa.float32(), "label": pa.string()})
    schema = pa.schema({"n": pa.int32(), "day": pa.date32(), "points": pa.map_(pa.string(), point)})
    table = iceberg_table(folder / "t", schema)
    with table.update_spec() as spec:
        spec.add_identity("day")
    table.append(pa.table([[1], [date(2024, 5, 6)], [[("p", (0.5, "old"))]]], schema))
    first = table.current_snapshot().snapshot_id
    with table.update_schema() as update:
        update.update_column("n", LongType()).update_column("points.value.x", DoubleType())
        update.delete_column("points.value.label")
    with table.update_schema() as update:
        update.rename_column("n", "count").rename_column("points.value.x", "y")
        update.add_column(("points", "value", "label"), StringType())
    with table.update_schema() as update:
        update.add_column("n", StringType(), default_value="added")
    text = '{"p":{"y":0.5,"label":null}}'
    assert scan(db, folder / "t", "auto", "count bigint, points text, n text") == [(1, text, "added")]
    assert figures(measure(db, folder / "t"), "logical_type", "max_length") == {
        "count": ("int64", None),
        "day": ("date", None),
        "points": ("map<string,struct<y:double,label:string>>", len(text)),
        "n": ("string", 5),
    }
    for snapshot in first, str(first):
        assert list(measure(db, folder / "t", snapshot=snapshot)) == ["n", "day", "points"]
    assert str(first) in wording(db.fails(MEASURE, folder / "t", {"snapshot": 1}))


def test_data_files_may_be_avro_or_orc(db, folder):
    table = iceberg_table(folder / "t", SCHEMA)
    fields = [{"name": "a", "type": "int", "field-id": 1}, {"name": "b", "type": ["null", "string"], "field-id": 2}]
    with (folder / "t/a.avro").open("wb") as file:
        fastavro.writer(file, {"type": "record", "name": "r", "fields": fields}, [{"a": 1, "b": "avro"}, {"a": 2}])
    log.commit_file(table, folder / "t/a.avro", 2)
    ids = [
        pa.field("x", pa.string(), metadata={"iceberg.id": "2"}),
        pa.field("y", pa.int64(), metadata={"iceberg.id": "1"}),
    ]
    pa.orc.write_table(pa.table([["orc"], [3]], pa.schema(ids)), folder / "t/b.orc")
    log.commit_file(table, folder / "t/b.orc", 1)
    log.delete_keys(table, pa.table({"id": [2]}))
    assert scan(db, folder / "t", "auto", DECLARED) == [(1, "avro", None), (3, "orc", None)]
    assert figures(measure(db, folder / "t"), "max_length", "null_count")["note"] == (4, 0)


def test_a_file_without_ids_needs_the_name_mapping(db, folder):
    table, file = iceberg_table(folder / "t", SCHEMA), write(folder / "elsewhere.parquet", rows_of((1, "a", "b")))
    table.add_files([file.as_uri()])
    with table.update_schema() as update:
        update.rename_column("note", "remark")
    assert scan(db, folder / "t", "auto", "id int, remark text") == [(1, "a")]
    table.transaction().remove_properties("schema.name-mapping.default").commit_transaction()
    assert "no field ids" in db.fails(MEASURE, folder / "t", {}).message_primary


def test_the_current_snapshot_is_not_a_branchs(db, folder):
    table = iceberg_table(folder / "t", SCHEMA)
    assert figures(measure(db, folder / "t"), "row_count") == {"id": 0, "note": 0, "part": 0}
    table.append(rows_of((1, "a", "b")))
    earlier = metadata_file(table)
    table.overwrite(rows_of((2, "a", "b")))
    table.manage_snapshots().create_branch(table.current_snapshot().snapshot_id, "trial").commit()
    table.append(rows_of((3, "a", "b")), branch="trial")
    assert scan(db, folder / "t", "parquet", "id int") == [(2,)]
    assert scan(db, earlier, "auto", "id int") == [(1,)]


def test_two_newest_metadata_files_are_a_doubt(db, folder):
    table = iceberg_table(folder / "t", SCHEMA)
    table.append(rows_of((1, "a", "b")))
    rival = shutil.copy(metadata_file(table), folder / "t/metadata/00001-rival.metadata.json")
    error = db.fails(MEASURE, folder / "t", {})
    assert rival.name in error.message_primary and "metadata.json" in error.message_hint
    assert measure(db, metadata_file(table))["id"]["row_count"] == 1


@pytest.mark.parametrize("lost", ["metadata/snap-*.avro", "metadata/*-m0.avro", "data/0*.parquet", "data/deletes*"])
def test_what_is_missing_is_an_error(db, folder, lost):
    table = iceberg_table(folder / "t", SCHEMA)
    table.append(rows_of((1, "a", "b"), (2, "a", "b")))
    log.delete_positions(table, data_files(table)[0], [0])
    files = list((folder / "t").glob(lost))
    for file in files:
        file.unlink()
    error = db.fails(MEASURE, folder / "t", {})
    assert error.sqlstate == "58P01" and any(file.name in error.message_primary for file in files)


@pytest.mark.parametrize(
    ("change", "named"), [({"format-version": 4}, "version 4"), ({"encryption-keys": [{"key-id": "k"}]}, "encryption")]
)
def test_what_is_not_honoured_is_named(db, folder, change, named):
    file = metadata_file(iceberg_table(folder / "t", SCHEMA))
    file.write_text(json.dumps(json.loads(file.read_text()) | change))
    error = db.fails(MEASURE, folder / "t", {})
    assert (error.sqlstate, named in error.message_primary) == ("0A000", True)


def test_deletes_count_against_the_memory_limit(db, folder):
    table = iceberg_table(folder / "t", SCHEMA)
    table.append(rows_of((1, "a", "b"), (-1, "a", "b")))
    log.delete_keys(table, pa.table({"id": range(300_000)}))
    assert measure(db, folder / "t")["id"]["row_count"] == 1
    db.execute("SET schema_profile.memory_limit = '16MB'")
    error = db.fails(MEASURE, folder / "t", {})
    assert (error.sqlstate, "deletes" in error.message_primary) == ("54000", True)
