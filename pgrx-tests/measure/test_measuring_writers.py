"""Ordinary files whose footers and dictionaries would mislead a shortcut."""

from decimal import Decimal

import pandas
import polars
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from calls import figures, profile, refusal, wording
from samples.files import replace_once, write
from samples.writers import WRITERS, clickhouse_query, duckdb_query, spark_query

LABEL = "L" * 100


@pytest.mark.parametrize("writer", WRITERS)
def test_statistics_that_are_cut_missing_or_about_leaves(db, folder, writer):
    rows = {
        "long": ["a", "m" * 5000, "z", None],
        "long_maximum": ["a", "z" * 300, None, None],
        "characters": ["日本語", "abcde", "", None],
        "long_between": [0.0, 0.1 + 0.2, 1.0, None],
        "nan": [float("nan"), 1.5, None, None],
        "negative": [-(10**15), 0, 1, None],
        "decimal": pa.array([Decimal("-1234567890123.45"), 0, 1, None], pa.decimal128(20, 2)),
        "list": [[], [None, None], [1], None],
        "struct": [{"a": None}, {"a": None}, {"a": 1}, None],
    }
    columns = profile(db, WRITERS[writer](folder, pa.table(rows)))
    # ClickHouse has no NULL list or struct, and writes an empty one.
    nested_nulls = 0 if writer == "clickhouse" else 1
    assert figures(columns, "column_length", "max_length", "max_chars", "null_count") == {
        "long": (8192, 5000, 5000, 1),
        "long_maximum": (512, 300, 300, 2),
        "characters": (16, 9, 5, 1),
        "long_between": (32, None, None, 1),
        "nan": (16, None, None, 2),
        "negative": (32, None, None, 1),
        "decimal": (32, None, None, 1),
        "list": (16, 11, None, nested_nulls),
        "struct": (16, 10, None, nested_nulls),
    }


@pytest.mark.parametrize("writer", WRITERS)
def test_the_longest_value_comes_after_the_dictionary_overflows(db, folder, writer):
    texts = [*["repeated"] * 25_000, *(f"{row:064}" for row in range(40_000)), "é" * 40, "x" * 70, "end"]
    columns = profile(db, WRITERS[writer](folder, pa.table({"v": texts})))
    assert figures(columns, "max_length", "max_chars", "row_count") == {"v": (80, 70, 65_003)}


@pytest.mark.parametrize(("kept", "expected"), [(["a", "b"], (1, 1, 16)), ([None], (None, None, 16))])
def test_filtered_pandas_categorical(db, folder, kept, expected):
    file = folder / "f.parquet"
    pandas.DataFrame({"v": pandas.Categorical(kept, ["a", LABEL, "b"])}).to_parquet(file, compression=None)
    assert LABEL.encode() in file.read_bytes()
    assert figures(profile(db, file), "max_length", "max_chars", "column_length") == {"v": expected}


def test_pandas_partitions_each_carry_the_whole_dictionary(db, folder):
    frame = pandas.DataFrame({"k": [1, 2], "v": pandas.Categorical(["a", LABEL])})
    frame.to_parquet(folder, partition_cols=["k"])
    assert figures(profile(db, folder / "k=1"), "max_length") == {"v": 1}
    assert figures(profile(db, folder), "max_length") == {"v": 100, "k": None}


def test_pandas_index_comes_and_goes(db, folder):
    frame = pandas.DataFrame({"v": [1, 2, 3, 4]})
    frame.to_parquet(folder / "a.parquet")
    frame.iloc[[0, 1, 3]].to_parquet(folder / "b.parquet")
    assert figures(profile(db, folder), "null_count") == {"v": 0, "__index_level_0__": 4}


def test_the_longest_used_entry_is_found_in_the_last_row(db, folder):
    labels = pa.DictionaryArray.from_arrays([0] * 50_000 + [2, 3], ["a", LABEL, "é" * 20, "b" * 30])
    file = write(folder / "f.parquet", {"v": labels}, data_page_size=256)
    assert figures(profile(db, file), "max_length", "max_chars") == {"v": (40, 30)}


def test_unused_enum_labels(db, folder):
    by_polars = folder / "polars.parquet"
    polars.DataFrame({"v": polars.Series(["a", "bb"], dtype=polars.Enum(["a", LABEL, "bb"]))}).write_parquet(by_polars)
    by_duckdb = duckdb_query(folder / "duckdb.parquet", f"SELECT unnest(['a', 'bb'])::ENUM('a', '{LABEL}', 'bb') AS v")
    assert [profile(db, file)["v"]["max_length"] for file in (by_polars, by_duckdb)] == [2, 2]


def test_polars_keeps_the_partition_key_in_its_files(db, folder):
    polars.DataFrame({"k": [1, 2], "v": ["a", "b"]}).write_parquet(folder, partition_by="k")
    found = figures(profile(db, folder), "column_order", "logical_type", "is_partition")
    assert found == {"k": (1, "int64", True), "v": (2, "string", False)}


def test_pyarrow_falls_back_to_plain_when_chunks_differ_in_dictionary(db, folder):
    chunks = [pa.array(labels).dictionary_encode() for labels in (["a", "b"], ["c", LABEL])]
    file = write(folder / "f.parquet", {"v": pa.chunked_array(chunks)})
    assert figures(profile(db, file), "max_length") == {"v": 100}


def test_an_empty_row_group_in_mid_file(db, folder):
    rows = pa.table({"v": ["a", None, "ccc"]})
    with pq.ParquetWriter(folder / "f.parquet", rows.schema) as writer:
        for part in (rows[:2], rows[:0], rows[2:]):
            writer.write_table(part)
    assert pq.read_metadata(folder / "f.parquet").num_row_groups == 3
    assert figures(profile(db, folder), "max_length", "null_count", "row_count") == {"v": (3, 1, 3)}


@pytest.mark.foreign_engine
def test_files_without_a_row_group(db, folder):
    query = "SELECT 'a' AS v WHERE 1 = 0"
    sources = [
        duckdb_query(folder / "duckdb.parquet", query),
        clickhouse_query(folder / "clickhouse.parquet", query),
        spark_query(folder / "spark", query),
    ]
    found = [figures(profile(db, source), "logical_type", "max_length", "row_count") for source in sources]
    assert found == [{"v": ("string", None, 0)}] * 3


def test_clickhouse_required_columns_and_widest_decimal(db, folder):
    query = f"SELECT toUInt64(18446744073709551615) AS u, toDecimal256('-{'9' * 60}.5', 3) AS d, [1] AS l"
    columns = profile(db, clickhouse_query(folder / "f.parquet", query))
    assert figures(columns, "logical_type", "column_length", "nullable", "null_count") == {
        "u": ("uint64", 32, False, 0),
        "d": ("decimal(76,3)", 128, False, 0),
        "l": ("list<uint8>", 16, False, 0),
    }


@pytest.mark.foreign_engine
def test_spark_void_and_int96(db, folder):
    query = "SELECT NULL AS n, TIMESTAMP'9999-12-31 23:59:59' AS t, TIMESTAMP_NTZ'2024-01-01 00:00:00' AS z"
    columns = profile(db, spark_query(folder / "spark", query))
    found = figures(columns, "logical_type", "column_length", "null_count")
    assert found == {"n": ("null", 16, 1), "t": ("int96", 32, 0), "z": ("timestamp(us)", 32, 0)}


@pytest.mark.parametrize("use_dictionary", [True, False])
@pytest.mark.parametrize("version", ["1.0", "2.0"])
def test_checksums_are_verified(db, folder, use_dictionary, version):
    file = write(
        folder / "f.parquet",
        {"v": ["a", "the sound value", "z"]},
        compression="none",
        write_page_checksum=True,
        use_dictionary=use_dictionary,
        data_page_version=version,
    )
    assert profile(db, file)["v"]["max_length"] == 15

    error = refusal(db, replace_once(file, b"sound", b"wrong"))
    assert error.sqlstate == "22P04"
    assert str(file) in wording(error)
    assert "checksum" in wording(error)


def test_a_page_past_the_memory_limit_works_once_the_limit_is_raised(db, folder):
    file = write(folder / "f.parquet", {"big": ["x" * 2**20] * 40}, use_dictionary=False, data_page_size=2**30)
    db.execute("SET schema_profile.memory_limit = '32MB'")
    error = refusal(db, file)
    assert error.sqlstate == "54000"
    assert [word for word in (str(file), '"big"', "schema_profile.memory_limit") if word not in wording(error)] == []

    # Room for one such page but not for two, so the threads must take turns.
    for number in range(3):
        (folder / f"{number}.parquet").hardlink_to(file)
    db.execute("SET schema_profile.memory_limit = '64MB'")
    assert figures(profile(db, folder, threads=4), "max_length", "row_count") == {"big": (2**20, 160)}
