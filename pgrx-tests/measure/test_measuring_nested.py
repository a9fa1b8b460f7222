"""Nested columns and variants are measured as compact JSON."""

import json
from datetime import date, time
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from calls import figures, profile
from engines import spark
from samples.files import write
from samples.writers import duckdb_query, spark_query


def listed(kind, *values):
    return pa.array([list(values)], pa.list_(kind))


PRINTED = {
    "empty list": (listed(pa.int8()), "[]"),
    "null element": (listed(pa.int8(), None, -1), "[null,-1]"),
    "unsigned": (listed(pa.uint64(), 2**64 - 1), "[18446744073709551615]"),
    "booleans": (listed(pa.bool_(), True, False), "[true,false]"),
    "doubles": (listed(pa.float64(), 0.5, 100.0), "[0.5,100.0]"),
    "not finite": (listed(pa.float64(), float("nan"), float("-inf")), '["NaN","-Infinity"]'),
    "decimal": (listed(pa.decimal128(6, 4), Decimal("-1.5")), "[-1.5000]"),
    "escapes": (listed(pa.string(), 'a"b\\c\n\x01'), r'["a\"b\\c\n\u0001"]'),
    "unicode": (listed(pa.string(), "日本😀"), '["日本😀"]'),
    "binary": (listed(pa.binary(), b"\xff\x00\x01\x02", b""), '["/wABAg==",""]'),
    "date": (listed(pa.date32(), date(2024, 1, 5)), '["2024-01-05"]'),
    "time": (listed(pa.time64("us"), time(3, 4, 5)), '["03:04:05"]'),
    "timestamp": (listed(pa.timestamp("us"), 123456), '["1970-01-01 00:00:00.123456"]'),
    "lists": (listed(pa.list_(pa.int8()), [1], [], None, [2, 3]), "[[1],[],null,[2,3]]"),
    "empty map": (pa.array([[]], pa.map_(pa.string(), pa.int8())), "{}"),
    "number keys": (pa.array([[(1, "a"), (20, None)]], pa.map_(pa.int8(), pa.string())), '{"1":"a","20":null}'),
    "null fields": (pa.array([{"a": None, "b": {"c": None}}]), '{"a":null,"b":{"c":null}}'),
    "escaped field": (pa.array([{'q"é': 1}]), r'{"q\"é":1}'),
    "structs": (pa.array([[{"a": 1, "b": [2]}, None, {"a": 3, "b": None}]]), '[{"a":1,"b":[2]},null,{"a":3,"b":null}]'),
}


def test_nested_values_have_the_length_of_their_json(db, folder):
    file = write(folder / "f.parquet", {name: array for name, (array, _) in PRINTED.items()})
    found = figures(profile(db, file), "max_length", "max_chars", "null_count")
    assert found == {name: (len(text.encode()), None, 0) for name, (_, text) in PRINTED.items()}


def test_fields_are_added_up_within_a_row_and_across_pages(db, folder):
    rows = [{"a": "x" * (row % 97), "b": list(range(row % 41)), "c": "y" * (96 - row % 97)} for row in range(3000)]
    file = write(folder / "f.parquet", {"v": rows}, data_page_size=512, write_batch_size=16, row_group_size=1100)
    longest = max(len(json.dumps(row, separators=(",", ":"))) for row in rows)
    assert figures(profile(db, file), "max_length", "column_length") == {"v": (longest, 256)}


VARIANTS = {
    "objects": ['{"a":1,"b":"x"}', '{"a":22,"b":"a longer é","c":[1,null,{"d":true}]}', None],
    "mixed fields": ['{"a":1}', '{"a":2}', '{"a":"not a number at all"}', '{"a":null}', "{}"],
    "arrays": ["[1,2,3]", "[]", '[1,"two",[3],null,4.25]'],
    "scalars": ["1", '"a \\"quoted\\" string"', "false", None],
    "long string": [json.dumps("x" * 300)],
}


def variant_query(parse):
    def cell(texts, row):
        text = texts[row] if row < len(texts) else None
        return "NULL" if text is None else parse(text)

    rows = (
        ", ".join(f"{cell(texts, row)} AS {name.replace(' ', '_')}" for name, texts in VARIANTS.items())
        for row in range(5)
    )
    return " UNION ALL ".join(f"SELECT {row}" for row in rows)


def expected_variants():
    longest = {name: max(len(text.encode()) for text in texts if text) for name, texts in VARIANTS.items()}
    return {name.replace(" ", "_"): ("variant", "1111|OTHER", length) for name, length in longest.items()}


@pytest.mark.parametrize("shredded", [False, True])
@pytest.mark.foreign_engine
def test_variant_from_spark(db, folder, shredded):
    def parse(text):
        return f"parse_json(r'{text}')"

    setting = "spark.sql.variant.writeShredding.enabled"
    spark.session().conf.set(setting, shredded)
    try:
        written = spark_query(folder / "spark", f"SELECT /*+ COALESCE(1) */ * FROM ({variant_query(parse)})")
    finally:
        spark.session().conf.unset(setting)
    [file] = written.glob("*.parquet")
    assert ("typed_value" in str(pq.read_metadata(file).schema)) == shredded

    columns = profile(db, written)
    assert figures(columns, "logical_type", "column_data_type", "max_length") == expected_variants()
    assert list(figures(columns, "null_count").values()) == [3, 0, 2, 2, 4]


def test_variant_from_duckdb(db, folder):
    file = duckdb_query(folder / "f.parquet", variant_query(lambda text: f"'{text}'::JSON::VARIANT"))
    assert figures(profile(db, file), "logical_type", "column_data_type", "max_length") == expected_variants()
