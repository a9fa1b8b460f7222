"""Files go through profile, create and `load_profile`, and every value is compared."""

import json
import random
import struct
from base64 import b64encode
from datetime import date, datetime, timedelta
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from samples.files import write
from samples.week import week_table, write_week
from scanning import FORMATS, write_as


def load(db, source, format="parquet"):
    db.execute("DROP TABLE IF EXISTS t; SET TimeZone = 'UTC'")
    db.execute("SELECT load_profile(save_profile(%s, %s, %s), 't')", source.name, source, format)
    return [list(column) for column in zip(*db.execute("SELECT * FROM t").fetchall(), strict=True)]


def plain(value, kind, is_nested=False):
    """What PostgreSQL must give for a value of pyarrow's."""
    if value is None:
        return None
    if pa.types.is_map(kind):
        pairs = ((plain(key, kind.key_type, True), plain(item, kind.item_type, True)) for key, item in value)
        return {key if isinstance(key, str) else json.dumps(key): item for key, item in pairs}
    if pa.types.is_struct(kind):
        return {field.name: plain(value[field.name], field.type, True) for field in kind}
    if pa.types.is_list(kind):
        return [plain(item, kind.value_type, True) for item in value]
    if is_nested and isinstance(value, bytes):
        return b64encode(value).decode()
    if is_nested and isinstance(value, datetime):
        text = value.replace(tzinfo=None).isoformat(" ")
        return (text.rstrip("0") if value.microsecond else text) + ("+00:00" if value.tzinfo else "")
    return value


def agrees(found, value, kind):
    if found is not None and value is not None and pa.types.is_floating(kind):
        code = "d" if kind == pa.float64() else "f"
        return (found != found and value != value) or struct.pack(code, found) == struct.pack(code, value)
    return found == plain(value, kind)


def test_the_week_arrives_whole(db, folder):
    load(db, write_week(folder))
    assert db.rows("SELECT * FROM t ORDER BY id") == week_table().to_pylist()


def test_public_files_load_as_pyarrow_reads_them(db, public_files):
    wrong = {}
    for file in sorted(public_files.glob("*.parquet")):
        if file.stem == "int96_from_spark":
            continue
        loaded, table = load(db, file), pq.ParquetFile(file, coerce_int96_timestamp_unit="us").read()
        expected = [column.to_pylist() for column in table.columns]
        for field, found, values in zip(table.schema, loaded or [[]] * len(expected), expected, strict=True):
            for pair in zip(found, values, strict=True):
                if not agrees(*pair, field.type):
                    wrong[file.stem, field.name] = repr(pair)[:400]
    assert wrong == {}


def test_timestamps_beyond_pythons_years(db, public_files):
    db.execute("SELECT load_profile(save_profile('t', %s), 't')", public_files / "int96_from_spark.parquet")
    assert db.column("SELECT a::text FROM t") == [
        "2024-01-01 20:34:56.123456",
        "2024-01-01 01:00:00",
        "9999-12-31 03:00:00",
        "2024-12-30 23:00:00",
        None,
        "290000-12-30 23:00:00",
    ]


def decimals(rng, precision, scale):
    top = 10**precision - 1
    sparse = rng.randint(1, 9) * 10 ** rng.randrange(precision)
    return [Decimal(f"{n}e-{scale}") for n in (top, -top, 0, -1, sparse, rng.randint(-top, top))] + [None]


def test_decimals_of_every_precision_and_scale(db, folder):
    rng, shapes = random.Random(1), [(p, s) for p in range(1, 77) for s in range(p + 1)]
    for start in range(0, len(shapes), 150):
        part = shapes[start : start + 150]
        values = [decimals(rng, *shape) for shape in part]
        columns = {
            f"d{p}_{s}": pa.array(column, (pa.decimal128 if p <= 38 else pa.decimal256)(p, s))
            for (p, s), column in zip(part, values, strict=True)
        }
        file = write(folder / f"{start}.parquet", columns, store_decimal_as_integer=start % 300 == 0)
        assert load(db, file) == values


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("seed", range(3))
def test_generated_files(db, folder, format, seed):
    rng = random.Random(seed)
    makers = {
        "flag": lambda: rng.random() < 0.5,
        "whole": lambda: rng.randint(-(2**63), 2**63 - 1) >> rng.randrange(64),
        "wide": lambda: rng.uniform(-1, 1) * 10.0 ** rng.randint(-320, 308),
        "power": lambda: 2.0 ** rng.randint(-1074, 1023),
        "words": lambda: "x" + "".join(rng.choices('a ,"\\\né日😀', k=rng.randrange(40))),
        "day": lambda: date(1000, 1, 1) + timedelta(rng.randrange(3_000_000)),
        "moment": lambda: datetime(1000, 1, 1) + timedelta(microseconds=rng.randrange(2**57)),
    }
    columns = {"id": list(range(200))}
    columns |= {name: [make() if rng.random() < 0.9 else None for _ in range(200)] for name, make in makers.items()}
    written = dict(columns)
    if format != "parquet":
        written |= {name: [value and value.isoformat() for value in columns[name]] for name in ("day", "moment")}
    if format == "csv":
        for number, precision in enumerate(rng.sample(range(5, 77), 20)):
            values = (decimals(rng, precision, rng.randint(4, precision)) * 30)[:200]
            columns[f"d{number}"] = values
            written[f"d{number}"] = [None if value is None else f"{value:f}" for value in values]
    assert load(db, write_as(format, folder, **written), format) == list(columns.values())


@pytest.mark.parametrize(
    "name, reason",
    [
        ("encrypt_columns_plaintext_footer.parquet.encrypted", "encrypted"),
        ("uniform_encryption.parquet.encrypted", "encrypted"),
        ("large_string_map.brotli.parquet", "memory_limit"),
    ],
)
def test_public_files_that_are_refused(db, public_files, name, reason):
    error = db.fails("SELECT load_profile(save_profile('t', %s), 't')", public_files / "special" / name)
    assert reason in f"{error.message_primary} {error.message_hint}".replace(name, "")
    assert db.value("SELECT to_regclass('t')") is None


def test_a_map_whose_keys_are_optional(db, public_files):
    (maps,) = load(db, public_files / "special/incorrect_map_schema.parquet")
    assert maps == [{"parent": "another", "name": "report"}]
