"""One column of each type that pyarrow can write, with both ends of its range and a NULL."""

from dataclasses import dataclass
from datetime import date, datetime, time
from decimal import Decimal
from pathlib import Path
from typing import Any
from uuid import UUID

import pyarrow as pa

from samples.files import write


@dataclass(frozen=True)
class Sample:
    """A column's values, and the profile row that they must give."""

    kind: pa.DataType
    values: list[Any]
    logical_type: str
    data_type: str
    length: int = 16
    digits: int = 0
    precision: int | None = None
    max_length: int | None = None
    max_chars: int | None = None


def integer(bits: int, signed: bool, data_type: str, **profile: int) -> Sample:
    name = f"int{bits}" if signed else f"uint{bits}"
    low = -(2 ** (bits - 1)) if signed else 0
    return Sample(pa.type_for_alias(name), [low, low + 2**bits - 1, 1], name, data_type, **profile)


def decimal(precision: int, scale: int, length: int) -> Sample:
    kind = pa.decimal128 if precision <= 38 else pa.decimal256
    nines = "9" * precision
    values = [Decimal(f"{digits}e-{scale}") for digits in (f"-{nines}", nines, "1")]
    logical_type = f"decimal({precision},{scale})"
    return Sample(kind(precision, scale), values, logical_type, "3|DECIMAL", length, scale, precision)


def timestamp(unit: str, digits: int, zoned: bool) -> Sample:
    fraction = 123456789 // 10 ** (9 - digits)
    seconds = [int((datetime(year, 1, 5, 3, 4, 5) - datetime(1970, 1, 1)).total_seconds()) for year in (1950, 2200)]
    values = [*(second * 10**digits + fraction for second in seconds), 0]
    if zoned:
        return Sample(pa.timestamp(unit, "UTC"), values, f"timestamp({unit},utc)", ZONED, 32, digits)
    return Sample(pa.timestamp(unit), values, f"timestamp({unit})", "93|TIMESTAMP", 32, digits)


ZONED = "2014|TIMESTAMP_WITH_TIMEZONE"
UUIDS = [UUID(int=0).bytes, UUID(int=2**128 - 1).bytes, UUID("00112233-4455-6677-8899-aabbccddeeff").bytes]
POINT = pa.struct([("a", pa.int32()), ("b c", pa.string())])

SAMPLES = {
    "boolean": Sample(pa.bool_(), [False, True, True], "boolean", "16|BOOLEAN"),
    "int8": integer(8, True, "-6|TINYINT"),
    "int16": integer(16, True, "5|SMALLINT"),
    "int32": integer(32, True, "4|INTEGER"),
    "int64": integer(64, True, "-5|BIGINT", length=32),
    "uint8": integer(8, False, "5|SMALLINT"),
    "uint16": integer(16, False, "4|INTEGER"),
    "uint32": integer(32, False, "-5|BIGINT"),
    "uint64": integer(64, False, "3|DECIMAL", length=32, precision=20),
    "decimal_2_2": decimal(2, 2, 16),
    "decimal_10_2": decimal(10, 2, 16),
    "decimal_19_0": decimal(19, 0, 32),
    "decimal_38_10": decimal(38, 10, 64),
    "decimal_76_20": decimal(76, 20, 128),
    "float16": Sample(pa.float16(), [-65504.0, 65504.0, 0.5], "float16", "7|REAL"),
    "float": Sample(pa.float32(), [-3.4028234e38, float("inf"), 0.1], "float", "7|REAL"),
    "double": Sample(pa.float64(), [-1.7976931348623157e308, float("nan"), 0.1 + 0.2], "double", "8|DOUBLE", 32),
    "string": Sample(
        pa.string(), ["", "日本語" * 4, 'it\'s a \\ "long"\tone \n'], "string", "12|VARCHAR", 64, 0, None, 36, 21
    ),
    "json": Sample(pa.json_(), ['{"b": 1,  "a": [2]}', "[1,2]", "3"], "json", "12|VARCHAR", 32, 0, None, 19, 19),
    "binary": Sample(pa.binary(), [b"", b"\xff\x00" * 9, b"\\x"], "binary", "-3|VARBINARY", 32, max_length=18),
    "fixed": Sample(pa.binary(5), [bytes(5), b"\xff" * 5, b"ab\0\0\0"], "fixed(5)", "-2|BINARY", max_length=5),
    "uuid": Sample(pa.uuid(), UUIDS, "uuid", "1111|OTHER", 64),
    "date": Sample(pa.date32(), [date(1900, 1, 1), date(2299, 12, 31), date(2024, 2, 29)], "date", "91|DATE"),
    "time_ms": Sample(pa.time32("ms"), [time(0), time(23, 59, 59, 999000), time(1)], "time(ms)", "92|TIME", 16, 3),
    "time_us": Sample(pa.time64("us"), [time(0), time(23, 59, 59, 999999), time(1)], "time(us)", "92|TIME", 16, 6),
    "time_ns": Sample(pa.time64("ns"), [0, 45296123456789, 1], "time(ns)", "92|TIME", 32, 9),
    "timestamp_ms": timestamp("ms", 3, False),
    "timestamp_us": timestamp("us", 6, False),
    "timestamp_ns": timestamp("ns", 9, False),
    "instant_ms": timestamp("ms", 3, True),
    "instant_us": timestamp("us", 6, True),
    "instant_ns": timestamp("ns", 9, True),
    "list": Sample(
        pa.list_(pa.int32()), [[], [1, None, -(2**31)], [7]], "list<int32>", "2003|ARRAY", 32, max_length=20
    ),
    "map": Sample(
        pa.map_(pa.string(), pa.int64()),
        [{}, {"a": 1, "é": None}, {"k": -1}],
        "map<string,int64>",
        "2002|STRUCT",
        32,
        max_length=17,
    ),
    "struct": Sample(
        POINT,
        [{"a": None, "b c": None}, {"a": 1, "b c": "hello"}, {"a": 2, "b c": ""}],
        'struct<a:int32,"b c":string>',
        "2002|STRUCT",
        32,
        max_length=21,
    ),
    "deep": Sample(
        pa.list_(pa.struct([("tags", pa.list_(pa.string()))])),
        [[], [{"tags": ["x", None]}, {"tags": []}], [{"tags": ["y"]}]],
        "list<struct<tags:list<string>>>",
        "2003|ARRAY",
        64,
        max_length=33,
    ),
    "null": Sample(pa.null(), [None, None, None], "null", "0|NULL"),
}


def every_type() -> pa.Table:
    """Four rows, keyed by `id`. The last is NULL in every other column."""
    columns = {name: pa.array([*sample.values, None], sample.kind) for name, sample in SAMPLES.items()}
    return pa.table({"id": pa.array(range(4), pa.int32()), **columns})


def write_every_type(folder: Path, **writer_options: Any) -> Path:
    return write(folder / "every_type.parquet", every_type(), **writer_options)
