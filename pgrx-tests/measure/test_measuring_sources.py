"""Which files a path stands for, and the columns that their folders add."""

import os
from datetime import UTC, datetime

import pyarrow as pa
import pytest

from calls import figures, profile, refusal
from samples.files import write
from samples.writers import spark_query

# Each file has its own power of two of rows, so a row count tells exactly which were read.
TREE = {"a.parquet": 1, "b.parquet": 2, "no_extension": 4, "sub/c.parquet": 8, "sub/deep/d.parquet": 16}


@pytest.fixture
def tree(folder):
    for name, rows in TREE.items():
        write(folder / name, {"v": range(rows)})
    return folder


@pytest.mark.parametrize(
    ("source", "rows"),
    [
        ("", 31),
        ("b.parquet", 2),
        ("no_extension", 4),
        ("sub", 24),
        ("sub/", 24),
        ("sub/../sub/./deep", 16),
        ("*.parquet", 3),
        ("?.parquet", 3),
        ("[b-z].parquet", 2),
        ("*/*.parquet", 8),
        ("**/*.parquet", 27),
        ("s*", 24),
        ("**", 31),
    ],
)
def test_files_folders_and_globs(db, tree, source, rows):
    assert profile(db, f"{tree}/{source}")["v"]["row_count"] == rows


@pytest.mark.parametrize(("source", "rows"), [("", 31), ("*", 31), ("**/*.parquet", 27)])
def test_hidden_names_and_empty_markers_are_skipped(db, tree, source, rows):
    for name in ("_temporary/0/e.parquet", ".staging/f.parquet", "sub/_g.parquet", "sub/.h.parquet"):
        write(tree / name, {"hidden": range(32)})
    (tree / "_SUCCESS").write_text("{}")
    (tree / "sub_$folder$").touch()
    (tree / "empty").mkdir()
    assert figures(profile(db, f"{tree}/{source}"), "row_count") == {"v": rows}
    assert db.warnings == []


def test_a_hidden_name_is_read_when_it_is_given(db, folder):
    file = write(folder / "_staging/.f.parquet", {"v": [1]})
    write(folder / "_staging/g.parquet", {"v": [1, 2]})
    assert figures(profile(db, file), "row_count") == {"v": 1}
    assert figures(profile(db, file.parent), "row_count") == {"v": 2}


@pytest.mark.parametrize("name", ["a[1].parquet", "it's 100% é.parquet", "{x}/f?.parquet"])
def test_an_existing_path_is_not_taken_for_a_glob(db, folder, name):
    assert profile(db, write(folder / name, {"v": [1]}))["v"]["row_count"] == 1


def test_modified_after(db, tree):
    for day, name in enumerate(TREE, 1):
        moment = datetime(2024, 1, day, 12, tzinfo=UTC).timestamp()
        os.utime(tree / name, (moment, moment))
    expected = {
        "2024-01-03": 28,
        "2024-01-03 11:59:59": 28,
        "2024-01-03T12:00:00Z": 24,
        "2024-01-03T13:00:00+02:00": 28,
    }
    db.execute("SET TimeZone = 'UTC'")
    assert {after: profile(db, tree, modified_after=after)["v"]["row_count"] for after in expected} == expected
    assert refusal(db, tree, modified_after="2024-02-01").sqlstate == "58P01"


PARTITIONS = {
    "small": (["1", "-20"], ("int32", None, 0)),
    "big": (["1", "3000000000"], ("int64", None, 0)),
    "huge": (["1", "9" * 20], ("string", 20, 0)),
    "padded": (["007", "8"], ("string", 3, 0)),
    "signed": (["+1", "2"], ("string", 2, 0)),
    "fraction": (["1.5", "2"], ("string", 3, 0)),
    "day": (["2024-02-29", "1999-12-31"], ("date", None, 0)),
    "no_such_day": (["2023-02-29", "1999-12-31"], ("string", 10, 0)),
    "mixed": (["2024-01-01", "5"], ("string", 10, 0)),
    "escaped": (["a%2Fb%3A%C3%A9", "x"], ("string", 6, 0)),
    "percent": (["100%", "%zz"], ("string", 4, 0)),
    "equals": (["a=b", "c"], ("string", 3, 0)),
    "some_null": (["4", "__HIVE_DEFAULT_PARTITION__"], ("int32", None, 2)),
}


def test_partition_values_are_unescaped_and_typed(db, folder):
    for file in range(2):
        folders = (f"{key}={values[file]}" for key, (values, _) in PARTITIONS.items())
        write(folder.joinpath(*folders, "f.parquet"), {"v": range(file + 1)})
    columns = profile(db, folder)
    assert list(figures(columns, "is_partition").items()) == [("v", False), *((key, True) for key in PARTITIONS)]
    del columns["v"]
    found = figures(columns, "logical_type", "max_length", "null_count")
    assert found == {key: expected for key, (_, expected) in PARTITIONS.items()}
    assert db.warnings == []


def test_partition_keys_come_from_below_the_given_folder(db, folder):
    file = write(folder / "year=2024/month=1/f.parquet", {"v": [1]})
    assert list(profile(db, folder)) == ["v", "year", "month"]
    assert list(profile(db, folder / "year=2024")) == ["v", "month"]
    assert list(profile(db, folder / "year=2024/*/*.parquet")) == ["v", "month"]
    assert list(profile(db, file)) == ["v"]
    assert list(profile(db, folder, partitions=False)) == ["v"]


def test_partitions_come_last_and_are_null_for_files_outside_them(db, folder):
    write(folder / "k=1/f.parquet", {"v": [1]})
    write(folder / "z.parquet", {"v": [1, 2], "late": [1, 2]})
    found = figures(profile(db, folder), "column_order", "null_count", "row_count")
    assert found == {"v": (1, 0, 3), "late": (2, 1, 3), "k": (3, 2, 3)}


def test_a_key_that_the_files_hold_has_their_type_and_values(db, folder):
    write(folder / "k=1/f.parquet", {"k": pa.array(["x" * 20, None]), "v": [1, 2]})
    found = figures(profile(db, folder), "column_order", "logical_type", "max_length", "null_count", "is_partition")
    assert found == {"k": (1, "string", 20, 1, True), "v": (2, "int64", None, 0, False)}


@pytest.mark.foreign_engine
def test_partitions_as_spark_writes_them(db, folder):
    query = "SELECT * FROM VALUES (1, 'a/b: é', DATE'2024-01-01'), (2, '', NULL), (3, NULL, NULL) AS given(v, k, dt)"
    columns = profile(db, spark_query(folder / "spark", query, "k", "dt"))
    assert figures(columns, "logical_type", "max_length", "max_chars", "null_count", "row_count") == {
        "v": ("int32", None, None, 0, 3),
        "k": ("string", 7, 6, 2, 3),
        "dt": ("date", None, None, 2, 3),
    }
