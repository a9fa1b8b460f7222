"""Writes the fuzzers' binary seeds: small files of each encoding, codec and shape, and two lake tables.

Usage: PYTHONPATH=pgrx-tests python fuzz/write_seeds.py
"""

import shutil
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from avro_orc import write_table
from samples import damageable

INPUTS, TABLES = Path(__file__).with_name("inputs"), Path(__file__).with_name("tables")
WORDS = ["a", None, "déjà vu " * 6, "", "déjà vu", "a"] * 2
NUMBERS = [1, -(2**40), None, 7, 7, 2**62] * 2
FLAT = {
    "text": WORDS,
    "long": NUMBERS,
    "double": [0.5, 0.1 + 0.2, None, 1e300, 2.0, 2.0] * 2,
    "flag": [True, None, False] * 4,
}
LOGICAL = {
    "decimal": pa.array([Decimal("-1.5"), None], pa.decimal256(50, 3)),
    "date": [date(2024, 2, 29), None],
    "stamp": [datetime(2024, 1, 1, 1, 2, 3, 4), None],
    "half": pa.array([1.5, None], pa.float16()),
    "uuid": pa.array([bytes(16), None], pa.uuid()),
}
NESTED = {
    "list": [[[1, None], []], None, [[2]]],
    "map": pa.array([[("k", 0.5), ("l", None)], [], None], pa.map_(pa.string(), pa.float64())),
    "struct": [{"a": 'x"', "b": [b"\xff"]}, {"a": None, "b": None}, None],
}
PLAIN: dict[str, Any] = {"use_dictionary": False}
SEEDS: dict[str, tuple[dict[str, Any], dict[str, Any]]] = {
    "dictionary": (FLAT, {"write_statistics": True, "row_group_size": 8}),
    "plain": (FLAT, PLAIN),
    "version_2": (FLAT, {"data_page_version": "2.0", "compression": "snappy"}),
    "delta": (FLAT, PLAIN | {"column_encoding": {"text": "DELTA_BYTE_ARRAY", "long": "DELTA_BINARY_PACKED"}}),
    "split": (FLAT, PLAIN | {"column_encoding": {"text": "DELTA_LENGTH_BYTE_ARRAY", "double": "BYTE_STREAM_SPLIT"}}),
    "logical": (LOGICAL, {"use_deprecated_int96_timestamps": True, "write_statistics": True}),
    "nested": (NESTED, {}),
    "nested_plain": (NESTED, PLAIN | {"data_page_version": "2.0"}),
    **{
        codec: ({"text": WORDS * 4}, PLAIN | {"compression": codec})
        for codec in ("snappy", "gzip", "brotli", "lz4", "zstd")
    },
}


def write_parquet() -> None:
    for name, (columns, options) in SEEDS.items():
        defaults = {"compression": "none", "store_schema": False, "write_statistics": False}
        pq.write_table(pa.table(columns), INPUTS / f"footer/{name}.parquet", **(defaults | options))
    values = "({'a': [1, 2], 'b': 'x'}::VARIANT), ({'a': 'y', 'c': [0.5]}::VARIANT), (DATE '2024-01-01'::VARIANT)"
    duckdb.sql(f"COPY (FROM (VALUES {values}) t (v)) TO '{INPUTS}/footer/variant.parquet' (COMPRESSION uncompressed)")
    for number, file in enumerate(sorted(INPUTS.glob("footer/*.parquet"))):
        content = file.read_bytes()
        footer = int.from_bytes(content[-8:-4], "little") + 8
        (INPUTS / "pages" / file.stem).write_bytes(bytes([number]) + content[4:-footer])


def write_avro_and_orc() -> None:
    logical = {"decimal": [Decimal("-1.5"), None], "date": LOGICAL["date"], "stamp": LOGICAL["stamp"]}
    for name, columns in {"flat": FLAT, "logical": logical, "nested": NESTED}.items():
        for ending in "avro", "orc":
            write_table(INPUTS / ending / f"{name}.{ending}", pa.table(columns))
    write_table(INPUTS / "avro/deflate.avro", pa.table({"text": WORDS}), codec="deflate")
    write_table(INPUTS / "orc/zlib.orc", pa.table({"text": WORDS}), compression="zlib", dictionary_key_size_threshold=1)


def write_tables() -> None:
    """Each file of a log is a seed, behind its number."""
    for folder in TABLES, INPUTS / "log":
        shutil.rmtree(folder, ignore_errors=True)
    for name, write in {"delta": damageable.delta, "iceberg": damageable.iceberg}.items():
        # Iceberg records where it was written.
        write(place := Path("/tmp/lake", name))
        shutil.move(place, TABLES / name)
    (INPUTS / "log").mkdir()
    logs = sorted(file for file in TABLES.rglob("*.*") if file.suffix != ".parquet")
    for number, file in enumerate(logs):
        (INPUTS / f"log/{number}{file.suffix}").write_bytes(bytes([number]) + file.read_bytes())


if __name__ == "__main__":
    write_parquet()
    write_avro_and_orc()
    write_tables()
