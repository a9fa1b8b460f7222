"""Types, lengths and counts of one file's flat columns."""

import random
from datetime import datetime

import pyarrow as pa
import pytest

from calls import figures, profile
from samples.every_type import SAMPLES, write_every_type
from samples.files import replace_once, write
from samples.writers import clickhouse_query, duckdb_query

LAYOUTS = {
    "default": {},
    "plain": {"use_dictionary": False},
    "version 2 pages": {"data_page_version": "2.0", "write_page_index": True},
    "no statistics": {"write_statistics": False},
    "a row group a row": {"row_group_size": 1},
    "decimals as integers": {"store_decimal_as_integer": True},
    "delta and split": {
        "use_dictionary": False,
        "write_statistics": False,
        "column_encoding": {
            "int64": "DELTA_BINARY_PACKED",
            "uint64": "BYTE_STREAM_SPLIT",
            "double": "BYTE_STREAM_SPLIT",
            "decimal_38_10": "DELTA_BYTE_ARRAY",
            "string": "DELTA_BYTE_ARRAY",
            "binary": "DELTA_LENGTH_BYTE_ARRAY",
        },
    },
    **{codec: {"compression": codec} for codec in ("none", "gzip", "brotli", "lz4", "zstd")},
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_type_gives_its_row_in_any_layout(db, folder, layout):
    columns = profile(db, write_every_type(folder, **LAYOUTS[layout]))
    assert db.warnings == []
    assert list(columns) == ["id", *SAMPLES]
    for order, (name, sample) in enumerate(SAMPLES.items(), 2):
        assert columns[name] == {
            "column_order": order,
            "column_name": name,
            "column_data_type": sample.data_type,
            "column_length": sample.length,
            "column_decimal_digits": sample.digits,
            "column_precision": sample.precision,
            "logical_type": sample.logical_type,
            "max_length": sample.max_length,
            "max_chars": sample.max_chars,
            "declared_length": None,
            "nullable": True,
            "null_count": 4 if name == "null" else 1,
            "row_count": 4,
            "is_partition": False,
        }


def test_profile_source_is_the_same_and_defaults_to_parquet(db, folder):
    file = write_every_type(folder)
    rows = db.rows("SELECT * FROM profile_parquet(%s)", file)
    assert len(rows) == len(SAMPLES) + 1
    assert db.rows("SELECT * FROM profile_source(%s)", file) == rows
    assert db.rows("SELECT * FROM profile_source(%s, 'parquet', '{}')", file) == rows
    assert db.value("SELECT count(*) FROM t_sql_profile_table") == 0


@pytest.mark.parametrize("rows", [0, 3])
def test_a_column_without_values_has_the_least_length(db, folder, rows):
    file = write(folder / "f.parquet", {name: pa.array([None] * rows, s.kind) for name, s in SAMPLES.items()})
    found = figures(profile(db, file), "logical_type", "column_length", "max_length", "max_chars", "null_count")
    assert found == {name: (sample.logical_type, 16, None, None, rows) for name, sample in SAMPLES.items()}


def test_int96_is_a_timestamp_with_six_digits_in_any_year(db, folder):
    moments = pa.array([datetime.min, datetime.max, None], pa.timestamp("us"))
    columns = profile(db, write(folder / "f.parquet", {"v": moments}, use_deprecated_int96_timestamps=True))
    keys = ("logical_type", "column_data_type", "column_decimal_digits", "column_length", "null_count")
    assert figures(columns, *keys) == {"v": ("int96", "93|TIMESTAMP", 6, 32, 1)}


@pytest.mark.parametrize(
    ("annotation", "expected"),
    [(b"\x25\x08\x4c\x4c", ("enum", "12|VARCHAR", 4, 3)), (b"\x25\x28\x4c\xdc", ("bson", "-3|VARBINARY", 4, None))],
)
def test_enum_and_bson(db, folder, annotation, expected):
    # No writer at hand produces these, so JSON's converted and logical types are overwritten in the footer.
    file = write(folder / "f.parquet", {"v": pa.array(['"é"'], pa.json_())}, store_schema=False)
    replace_once(file, b"\x25\x26\x4c\xcc", annotation)
    assert figures(profile(db, file), "logical_type", "column_data_type", "max_length", "max_chars") == {"v": expected}


def test_interval_and_geometry_are_other(db, folder):
    file = duckdb_query(folder / "f.parquet", "SELECT INTERVAL 1 DAY AS i, 'POINT(1 2)'::GEOMETRY AS g")
    found = figures(profile(db, file), "logical_type", "column_data_type")
    assert found == {"i": ("interval", "1111|OTHER"), "g": ("geometry", "1111|OTHER")}


def test_only_a_required_column_is_not_nullable(db, folder):
    schema = pa.schema([pa.field("required", pa.string(), nullable=False), pa.field("optional", pa.string())])
    columns = profile(db, write(folder / "f.parquet", pa.table([["a"], ["b"]], schema=schema)))
    assert figures(columns, "nullable", "null_count") == {"required": (False, 0), "optional": (True, 0)}


@pytest.mark.parametrize("use_dictionary", [True, False])
def test_text_lengths(db, folder, use_dictionary):
    cases = {
        "accent": (["a" * 29 + "é", ""], (31, 30, 32)),
        "past the cap": (["x" * 70_000, ""], (70_000, 70_000, 65532)),
        "nul": (["a\0b", ""], (3, 3, 16)),
        "empty": (["", None], (0, 0, 16)),
        "trailing blanks": (["a" + " " * 16, ""], (17, 17, 32)),
        "most bytes first": (["😀" * 5, "abcdefg"], (20, 7, 32)),
        "most characters first": (["abcdefg", "😀" * 5], (20, 7, 32)),
    }
    file = write(folder / "f.parquet", {name: case[0] for name, case in cases.items()}, use_dictionary=use_dictionary)
    found = figures(profile(db, file), "max_length", "max_chars", "column_length")
    assert found == {name: case[1] for name, case in cases.items()}


def test_invalid_utf8_and_extreme_dates_do_not_fail(db, folder):
    text = clickhouse_query(folder / "text.parquet", "SELECT unhex('FFFE61') AS v")
    assert figures(profile(db, text), "logical_type", "max_length") == {"v": ("string", 3)}

    query = "SELECT v::DATE AS d, v::TIMESTAMP AS t FROM (VALUES ('infinity'), ('-infinity')) AS given(v)"
    assert figures(profile(db, duckdb_query(folder / "dates.parquet", query)), "column_length") == {"d": 16, "t": 32}


def test_binary_as_string_reads_only_plain_bytes_as_text(db, folder):
    file = write(folder / "f.parquet", {"bytes": ["é€".encode()], "fixed": pa.array([b"ab"], pa.binary(2))})
    keys = ("logical_type", "column_data_type", "max_length", "max_chars")
    fixed = ("fixed(2)", "-2|BINARY", 2, None)
    assert figures(profile(db, file), *keys) == {"bytes": ("binary", "-3|VARBINARY", 5, None), "fixed": fixed}
    as_string = profile(db, file, binary_as_string=True)
    assert figures(as_string, *keys) == {"bytes": ("string", "12|VARCHAR", 5, 2), "fixed": fixed}


@pytest.mark.parametrize("threads", [1, 2, 64])
def test_threads_do_not_change_the_answer(db, folder, threads):
    dice = random.Random(1)
    texts = [None if dice.random() < 0.1 else dice.choice("aé日😀") * dice.randrange(900) for _ in range(3000)]
    for part in range(6):
        write(folder / f"{part}.parquet", {"v": texts[part::6]}, row_group_size=60, use_dictionary=part % 2 == 0)
    values = [text for text in texts if text is not None]
    expected = (max(len(text.encode()) for text in values), max(map(len, values)), texts.count(None), 3000)
    found = figures(profile(db, folder, threads=threads), "max_length", "max_chars", "null_count", "row_count")
    assert found == {"v": expected}
