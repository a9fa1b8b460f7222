"""Ordinary nights of every kind of source: formats, types that widen, empty files, odd names, and a bucket."""

import json
from datetime import date, datetime
from decimal import Decimal

import openpyxl
import pyarrow as pa
import pytest

from avro_orc import write_table
from calls import save, wording
from harness.cloud import Cloud
from harness.cluster import Cluster
from scanning import write_as
from syncing import SYNC, dated, sync, table

MODES = {"append": {}, "mirror": {"mode": "mirror"}, "upsert": {"mode": "upsert", "key": ["id"]}}
FORMATS = ["parquet", "csv", "ndjson", "json", "avro", "orc", "xlsx"]


def put(format, folder, name, **columns):
    file, rows = folder / f"{name}.{format}", pa.table(columns)
    file.parent.mkdir(parents=True, exist_ok=True)
    if format in ("avro", "orc", "parquet"):
        return write_table(file, rows)
    if format == "json":
        file.write_text(json.dumps(rows.to_pylist()))
    elif format == "xlsx":
        book = openpyxl.Workbook()
        for row in [rows.column_names, *(list(row.values()) for row in rows.to_pylist())]:
            book.active.append(row)
        book.save(file)
    else:
        write_as(format, folder, name, **rows.to_pydict())
    return file


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_in_every_mode(db, folder, format):
    def nightly(*expected):
        for mode, options in MODES.items():
            db.execute("SELECT sync_profile(find_profile('t'), %s, %s)", mode, options)
            rows = [row for row, modes in expected if mode[0] in modes]
            assert table(db, "note, id", f"(SELECT id, note FROM {mode})") == rows, mode

    first = dated(put(format, folder, "a", note=["a", "b"], id=[1, 2]), 2000)
    save(db, folder)
    nightly((("a", 1), "amu"), (("b", 2), "amu"))
    dated(put(format, folder / "k=7", "late", id=[2, 3], more=[1.5, 2.5]), 1000)
    put(format, folder, "none", id=pa.array([], pa.int64()), note=pa.array([], pa.string()))
    nightly((("a", 1), "amu"), (("b", 2), "amu"), ((None, 2), "am"), ((None, 3), "amu"))
    first.unlink()
    nightly((("a", 1), "au"), (("b", 2), "au"), ((None, 2), "am"), ((None, 3), "amu"))
    assert table(db, "id, more::float8, k", "mirror") == [(2, 1.5, 7), (3, 2.5, 7)]


@pytest.mark.parametrize("header", ["", "n,id\n"])
def test_a_late_file_loses_where_files_have_no_header(db, folder, header):
    (folder / "a.csv").write_text(f"{header}10,1\n")
    db.execute("SELECT save_profile('t', %s, 'csv', %s)", folder, {"header": "first" if header else False})
    sync(db, mode="upsert", key=["id" if header else "column2"], file_column="origin")
    (folder / "b.csv").write_text("20,2\n")
    sync(db)
    (folder / "c.csv").write_text("30,2\n30,20\n")
    dated(folder / "c.csv", 1000)
    assert (sync(db), table(db)) == ((1, 1, 0, 0), [(10, 1, "a.csv"), (20, 2, "b.csv"), (30, 20, "c.csv")])


WIDER = {
    "int to bigint": (pa.array([1], pa.int32()), [2**40]),
    "int to decimal": ([1], [Decimal("1.25")]),
    "int to double": (pa.array([1], pa.int32()), [1.5e-30]),
    "bigint to double": ([1], [0.5]),
    "float to double": (pa.array([0.5], pa.float32()), [0.1]),
    "decimal to double": ([Decimal("1.5")], [0.25]),
    "date to timestamp": ([date(2024, 1, 31)], [datetime(2024, 2, 1, 12, 30)]),
    "nothing to int": ([None], [7]),
    "nothing to list": ([None], [[7]]),
}


@pytest.mark.parametrize("mode", ["append", "upsert"])
@pytest.mark.parametrize("format", ["parquet", "csv"])
def test_types_widen(db, folder, format, mode):
    wider = {name: it for name, it in WIDER.items() if format == "parquet" or "list" not in name}
    put(format, folder, "a", id=[1], **{name: it[0] for name, it in wider.items()})
    save(db, folder)
    sync(db, **MODES[mode])
    put(format, folder, "b", id=[2], **{name: it[1] for name, it in wider.items()})
    assert sync(db) == (1, 1, 0, 0)
    old, new = db.rows("SELECT * FROM t ORDER BY id")
    assert list(old.values())[1:9] == [1, 1, 1, 1, 0.5, 1.5, datetime(2024, 1, 31), None]
    for value, (_, (wanted,)) in zip(list(new.values())[1:], wider.values(), strict=True):
        assert (float(value) if isinstance(wanted, float) else value) == wanted


@pytest.mark.parametrize("format", ["parquet", "csv", "ndjson"])
def test_a_number_that_becomes_text_waits_for_its_owner(db, folder, format):
    put(format, folder, "a", code=[1])
    save(db, folder)
    sync(db)
    put(format, folder, "b", code=["A1"])
    error = db.fails(SYNC, {})
    assert ('"code"' in wording(error), table(db)) == (True, [(1,)])
    db.execute("ALTER TABLE t ALTER code TYPE text")
    assert (sync(db), table(db)) == ((1, 1, 0, 0), [("1",), ("A1",)])


@pytest.mark.parametrize("format", FORMATS)
def test_a_mirror_follows_a_file_that_becomes_empty(db, folder, format):
    file = put(format, folder, "a", id=[1])
    save(db, folder)
    sync(db, mode="mirror")
    put(format, folder, "a", id=pa.array([], pa.int64()))
    assert (sync(db)[1:], table(db)) == ((0, 1, 0), [])
    put(format, folder, "a", id=[2])
    assert (sync(db), table(db)) == ((1, 1, 0, 0), [(2, file.name)])


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("format", ["csv", "ndjson"])
def test_a_file_without_a_byte_is_loaded_once_it_is_written(db, folder, format, mode):
    first = put(format, folder, "a", id=[1])
    save(db, folder)
    sync(db, **MODES[mode])
    (folder / f"b.{format}").touch()
    assert sync(db)[1:] == (0, 0, 0)
    first.unlink()
    assert sync(db)[1:] == (0, int(mode == "mirror"), 0)
    put(format, folder, "b", id=[2])
    assert (sync(db), table(db, "id")[-1]) == ((1, 1, 0, 0), (2,))


def test_a_source_of_one_file_may_be_empty_at_first(db, folder):
    file = put("csv", folder, "a", id=[1])
    save(db, file)
    file.write_text("")
    assert sync(db)[1:] == (0, 0, 0)
    put("csv", folder, "a", id=[1])
    assert (sync(db), table(db)) == ((1, 1, 0, 0), [(1,)])


@pytest.mark.parametrize("mode", MODES)
def test_odd_names(db, folder, mode):
    name, call = '"a ==; b"."T ""@own@"" $1"', "SELECT * FROM sync_profile(find_profile('t'), %s, %s)"
    columns = {"id": [1], 'x == "y"': ["a"], "select": [1], "ctid": [1], "é" * 40: [1]}
    db.execute('CREATE SCHEMA "a ==; b"')
    files = [put("parquet", folder, stem, **columns) for stem in ("NULL", " a'b\n\\", "%2F 日本")]
    save(db, folder)
    assert db.rows(call, name, MODES[mode])[0]["files"] == 3
    files[1].unlink(), dated(put("parquet", folder, "[late]*", **columns), 1000)
    assert [db.rows(call, name, {})[0]["files"] for _ in range(2)] == [1, 0]
    assert len(table(db, name=name)) == {"append": 4, "mirror": 3, "upsert": 1}[mode]


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("encoding", ["LATIN1", "SQL_ASCII"])
def test_a_database_that_cannot_spell_a_files_name(cluster, folder, encoding, mode):
    name = cluster.create_database(encoding)
    with cluster.connect(name) as db:
        db.execute("CREATE EXTENSION schema_profile; SELECT setup_profile_storage()")
        files = [put("csv", folder, stem, id=[id], größe=["é"]) for id, stem in enumerate(["é", "日本"])]
        save(db, folder)
        assert (sync(db, **MODES[mode]), sync(db)) == ((2, 2, 0, 0), (0, 0, 0, 0))
        assert not any("no longer" in notice for notice in db.notices)
        dated(put("csv", folder, "語", id=[1], größe=["ü"]), 1000), dated(files[1], 2000)
        assert sync(db) == (1, int(mode != "upsert"), 0, 0)
        files[1].unlink()
        assert sync(db) == (0, 0, int(mode == "mirror"), 0)
    cluster.drop_database(name)


def test_not_null_holds_for_the_first_columns_alone(db, folder):
    def required(name, **columns):
        rows = pa.table(columns)
        write_table(folder / name, rows.cast(pa.schema(field.with_nullable(False) for field in rows.schema)))

    required("a.parquet", id=[1])
    save(db, folder)
    sync(db, not_null=True)
    required("b.parquet", id=[2], more=[1])
    assert sync(db, not_null=True) == (1, 1, 0, 0)
    put("parquet", folder, "c", id=[None, 3])
    error = db.fails(SYNC, {})
    assert (error.sqlstate, "c.parquet" in error.context, len(table(db))) == ("23502", True, 2)


def test_a_bucket_is_mirrored(folder):
    with Cloud() as cloud, Cluster({}, cloud.environment) as cluster, cluster.connect("postgres") as db:
        db.execute("CREATE EXTENSION schema_profile; SELECT setup_profile_storage()")
        cloud.objects |= {"d/a.csv": b"id\n1\n", "d/k=1/b c.csv": b"id\n2\n"}
        db.execute("SELECT save_profile('t', 's3://lake/d/', 'csv')")
        assert sync(db, mode="mirror") == (2, 2, 0, 0)
        cloud.objects |= {"d/a.csv": b"id\n11\n", "d/c.csv": b"id\n3\n"}
        cloud.requests.clear()
        assert (sync(db), table(db, "id")) == ((2, 2, 1, 0), [(2,), (3,), (11,)])
        assert sum("list-type" in request.fields for request in cloud.requests) == 1
        assert not any("b c" in request.path for request in cloud.requests)
        cloud.intercept = lambda _: (403, {}, b"<Error><Code>AccessDenied</Code></Error>")
        assert (db.fails(SYNC, {}).sqlstate, len(table(db))) == ("42501", 3)
