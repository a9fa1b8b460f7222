"""The same table in Parquet, Avro and ORC."""

import random
from datetime import date
from decimal import Decimal

import chdb
import polars as pl
import pyarrow as pa
import pytest

from avro_orc import measure, record, refusal, saved_columns, texts, write_avro, write_table
from calls import figures
from lake_tables import commit_file
from samples.lakes import iceberg_table

both = pytest.mark.parametrize("format", ["avro", "orc"])


def varied(rows, seed=1):
    draw = random.Random(seed)

    def maybe(make):
        return None if draw.random() < 0.2 else make()

    def number(bits):
        return draw.randrange(-(2**bits), 2**bits) >> draw.randrange(bits)

    def text():
        return "".join(draw.choices('ab"é山\n', k=draw.randrange(12)))

    def some(make):
        return [maybe(make) for _ in range(draw.randrange(3))]

    def instant():
        # ORC cannot tell the last second of 1969 from the first of 1970.
        return draw.choice([-1, 1]) * (draw.randrange(2, 2**32) * 10**9 + draw.choice([0, 1, 200, 3000, 4 * 10**8]))

    pair = pa.struct({"n": pa.int64(), "tags": pa.list_(pa.string())})
    makers = {
        "flag": (pa.bool_(), lambda: draw.random() < 0.5),
        "small": (pa.int32(), lambda: number(31)),
        "large": (pa.int64(), lambda: number(62)),
        "single": (pa.float32(), draw.random),
        "twice": (pa.float64(), draw.random),
        "words": (pa.string(), text),
        "raw": (pa.binary(), lambda: draw.randbytes(draw.randrange(9))),
        "price": (pa.decimal128(9, 2), lambda: Decimal(number(29)).scaleb(-2)),
        "wide": (pa.decimal128(38, 10), lambda: Decimal(number(90)).scaleb(-10)),
        "day": (pa.date32(), lambda: date.fromordinal(draw.randint(1, date.max.toordinal()))),
        "clock": (pa.timestamp("ns"), instant),
        "moment": (pa.timestamp("ns", "UTC"), instant),
        "recent_day": (pa.date32(), lambda: draw.randrange(20_000)),
        "recent": (pa.timestamp("ns"), lambda: abs(instant())),
        "recent_moment": (pa.timestamp("ns", "UTC"), lambda: abs(instant())),
        "pairs": (pa.list_(pair), lambda: some(lambda: {"n": number(62), "tags": maybe(lambda: some(text))})),
        "lookup": (pa.map_(pa.string(), pa.float64()), lambda: {text(): maybe(draw.random)}),
    }
    columns = {name: pa.array([maybe(make) for _ in range(rows)], kind) for name, (kind, make) in makers.items()}
    return pa.table(columns)


def rows_of(db, file):
    columns = ", ".join(f"{name} {'bytea' if name == 'raw' else 'text'}" for name in measure(db, file))
    return db.execute(f"SELECT * FROM scan_source(%s, 'auto') AS t({columns})", file).fetchall()


def assert_alike(db, file, table):
    twin = write_table(file.with_name("twin.parquet"), table)
    assert measure(db, file, threads=2) == measure(db, twin)
    assert saved_columns(db, file) == saved_columns(db, twin)
    assert rows_of(db, file) == rows_of(db, twin)


@pytest.mark.parametrize(
    ("format", "options"),
    [("avro", {"codec": codec}) for codec in ["null", "deflate", "bzip2", "xz"]]
    + [("orc", {"compression": codec}) for codec in ["uncompressed", "zlib", "snappy", "lz4", "zstd"]]
    + [("orc", {"dictionary_key_size_threshold": 1.0}), ("orc", {"file_version": "0.11"})],
    ids=str,
)
def test_columns_and_rows_are_those_of_parquet(db, folder, format, options):
    table = varied(300)
    assert_alike(db, write_table(folder / f"f.{format}", table, **options), table)


@pytest.mark.parametrize(("format", "options"), [("avro", {}), ("orc", {"stripe_size": 1 << 18})], ids=str)
def test_threads_share_a_large_file(db, folder, format, options):
    table = pa.concat_tables([varied(1000)] * 11 + [varied(100, seed=2)])
    file = write_table(folder / f"f.{format}", table, **options)
    assert file.stat().st_size > 1 << 20
    assert_alike(db, file, table)


@both
def test_a_file_without_rows_has_its_columns(db, folder, format):
    table = varied(0)
    assert_alike(db, write_table(folder / f"f.{format}", table), table)


@pytest.mark.parametrize(
    ("format", "codec"), [("avro", "snappy"), ("avro", "zstd"), ("orc", "zstd"), ("orc", "lz4")], ids=str
)
def test_files_from_clickhouse(db, folder, format, codec):
    file = folder / f"f.{format}"
    setting = "output_format_avro_codec" if format == "avro" else "output_format_orc_compression_method"
    chdb.query(
        f"INSERT INTO FUNCTION file('{file}') SELECT toInt64(number) AS n, repeat('é', number % 3) AS s, "
        f"[toInt32(number)] AS a FROM numbers(3000) SETTINGS {setting} = '{codec}'"
    )
    expected = [(str(n), "é" * (n % 3), f"[{n}]") for n in range(3000)]
    assert texts(db, file, binary_as_string=True) == expected


def test_a_file_from_polars(db, folder):
    table = varied(300).select(["flag", "large", "twice", "words", "day"])
    pl.DataFrame(table).write_avro(folder / "f.avro", compression="snappy", name="row")
    assert_alike(db, folder / "f.avro", table)


@both
def test_bytes_are_text_where_asked(db, folder, format):
    file = write_table(folder / f"f.{format}", pa.table({"b": ["é".encode()]}))
    assert figures(measure(db, file), "logical_type") == {"b": "binary"}
    assert texts(db, file, binary_as_string=True) == [("é",)]


@both
def test_partitions_merging_saving_and_loading(db, folder, format):
    write_table(folder / f"day=1/f.{format}", pa.table({"id": pa.array([1], pa.int32()), "v": [1234567]}))
    profile_id = db.value("SELECT save_profile('t', %s, %s)", folder, format)
    write_table(folder / f"day=2/f.{format}", pa.table({"id": [2**40], "v": ["abc"], "more": [True]}))
    found = figures(measure(db, folder), "logical_type", "max_length")
    assert (found["id"], found["v"]) == (("int64", None), ("string", 7))
    db.execute("SELECT refresh_profile(%s)", profile_id)
    db.execute("SELECT load_profile(%s, 't')", profile_id)
    rows = db.execute("SELECT id, v, more, day::text FROM t ORDER BY id").fetchall()
    assert rows == [(1, "1234567", None, "1"), (2**40, "abc", True, "2")]


@both
def test_a_limit_stops_before_later_damage(db, folder, format):
    options = {"stripe_size": 1 << 12, "compression": "zstd"} if format == "orc" else {}
    file = write_table(folder / f"f.{format}", pa.table({"s": [f"{n**5:x}" for n in range(20_000)]}), **options)
    data = file.read_bytes()
    file.write_bytes(data[: len(data) // 2] + b"\xff" * 20_000 + data[len(data) // 2 + 20_000 :])
    assert refusal(db, file).sqlstate == "22P04"
    assert db.column("SELECT * FROM scan_source(%s, %s, %s) AS t(s text)", file, format, {"limit": 2}) == ["0", "1"]


@both
def test_a_cut_file_is_an_error(db, folder, format):
    file = write_table(folder / f"f.{format}", varied(50))
    data = file.read_bytes()
    for length in [2, 4, 30, *range(len(data) // 2, len(data), 211), len(data) - 16, len(data) - 1]:
        file.write_bytes(data[:length])
        assert refusal(db, file).sqlstate == "22P04", length


@both
def test_changed_bytes_give_all_rows_or_an_error(db, folder, format):
    file, draw = write_table(folder / f"f.{format}", varied(20)), random.Random(1)
    data = file.read_bytes()
    db.execute(
        """CREATE FUNCTION outcome(file text, format text) RETURNS text LANGUAGE plpgsql AS $$ BEGIN
            RETURN (SELECT max(row_count) FROM profile_source(file, format));
        EXCEPTION WHEN OTHERS THEN RETURN SQLSTATE; END $$"""
    )
    outcomes = set()
    for at in draw.sample(range(len(data)), 150):
        file.write_bytes(data[:at] + draw.randbytes(1) + data[at + 1 :])
        outcomes.add(db.value("SELECT outcome(%s, %s)", file, format))
    assert {"20", "22P04"} <= outcomes <= {"20", "22P04", "0A000", "54000"}


@both
def test_an_iceberg_table_finds_nested_fields_by_their_ids(db, folder, format):
    point = pa.struct({"x": pa.int32(), "y": pa.int32()})
    table = iceberg_table(folder / "t", pa.schema({"m": pa.map_(pa.int32(), point)}))
    names = ["m", "m.key", "m.value", "m.value.x", "m.value.y"]
    outer, key, value, x, y = (table.schema().find_field(name).field_id for name in names)
    file = folder / f"t/f.{format}"

    def avro(name, **fields):
        plain = record(name, **{field: kind for field, (kind, _) in fields.items()})
        return plain | {"fields": [it | {"field-id": fields[it["name"]][1]} for it in plain["fields"]]}

    def orc(name, kind, id):
        return pa.field(name, kind, nullable=name != "key", metadata={"iceberg.id": str(id)})

    # The file's names are the table's, swapped.
    if format == "avro":
        pair = avro("pair", key=("int", key), value=(avro("point", x=("int", y), y=("int", x)), value))
        schema = avro("row", old=({"type": "array", "logicalType": "map", "items": pair}, outer))
        write_avro(file, schema, [{"old": [{"key": 7, "value": {"x": 2, "y": 1}}]}])
    else:
        swapped = orc("value", pa.struct([orc("x", pa.int32(), y), orc("y", pa.int32(), x)]), value)
        schema = pa.schema([orc("old", pa.map_(orc("key", pa.int32(), key), swapped), outer)])
        write_table(file, pa.table([[[(7, {"x": 2, "y": 1})]]], schema=schema))
    commit_file(table, file, 1)
    assert texts(db, folder / "t") == [('{"7":{"x":1,"y":2}}',)]
