"""The files of apache/parquet-testing, against figures that other readers gave."""

import csv
from collections import defaultdict

import psycopg
import pytest

from calls import figures, profile, refusal, wording


def test_every_file_gives_its_expected_figures(db, public_files):
    expected = defaultdict(dict)
    with (public_files / "expected.csv").open(encoding="utf-8") as lines:
        for row in csv.DictReader(lines):
            stated = {key: int(row[key]) for key in ("row_count", "null_count", "max_length") if row[key]}
            expected[row["file"]][row["column_name"]] = stated
    assert sorted(expected) == sorted(file.name for file in public_files.glob("*.parquet"))

    wrong = {}
    for file, columns in expected.items():
        try:
            measured = profile(db, public_files / file)
        except psycopg.DatabaseError as error:
            wrong[file] = str(error)
            continue
        found = {name: {key: row[key] for key in columns.get(name, ())} for name, row in measured.items()}
        if list(found.items()) != list(columns.items()):
            wrong[file] = {"expected": columns, "found": found}
    assert wrong == {}


def test_unknown_annotation_is_its_physical_type_with_a_warning(db, public_files):
    columns = profile(db, public_files / "unknown-logical-type.parquet")
    assert figures(columns, "logical_type") == {
        "column with known type": "string",
        "column with unknown type": "binary",
    }
    [warning] = db.warnings
    assert "column with unknown type" in warning


@pytest.mark.parametrize(
    ("file", "column", "logical_type", "data_type"),
    [
        ("crs-default", "geometry", "geometry", "1111|OTHER"),
        ("int96_from_spark", "a", "int96", "93|TIMESTAMP"),
        ("int32_decimal", "value", "decimal(4,2)", "3|DECIMAL"),
        ("nested_lists.snappy", "a", "list<list<list<string>>>", "2003|ARRAY"),
        ("nested_maps.snappy", "a", "map<string,map<int32,boolean>>", "2002|STRUCT"),
        ("repeated_primitive_no_list", "Int32_list", "list<int32>", "2003|ARRAY"),
        (
            "repeated_no_annotation",
            "phoneNumbers",
            "struct<phone:list<struct<number:int64,kind:string>>>",
            "2002|STRUCT",
        ),
        ("special/incorrect_map_schema", "my_map", "map<string,string>", "2002|STRUCT"),
    ],
)
def test_types_that_only_other_writers_produce(db, public_files, file, column, logical_type, data_type):
    columns = profile(db, public_files / f"{file}.parquet")
    assert figures(columns, "logical_type", "column_data_type")[column] == (logical_type, data_type)


def test_map_with_optional_keys_is_one_measured_column(db, public_files):
    columns = profile(db, public_files / "special/incorrect_map_schema.parquet")
    printed = '{"parent":"another","name":"report"}'
    assert figures(columns, "row_count", "null_count", "max_length") == {"my_map": (1, 0, len(printed))}


@pytest.mark.parametrize("file", ["uniform_encryption", "encrypt_columns_plaintext_footer"])
def test_encrypted_file_says_so(db, public_files, file):
    path = public_files / f"special/{file}.parquet.encrypted"
    error = refusal(db, path)
    assert error.sqlstate == "0A000"
    assert "encrypted" in error.message_primary.replace(path.name, "")


def test_gigabyte_pages_are_refused_until_the_limit_is_raised(db, public_files):
    path = public_files / "special/large_string_map.brotli.parquet"
    error = refusal(db, path)
    assert error.sqlstate == "54000"
    assert [word for word in (path.name, '"arr', "schema_profile.memory_limit") if word not in wording(error)] == []

    db.execute("SET schema_profile.memory_limit = '4GB'")
    measured = figures(profile(db, path), "row_count", "max_length", "column_length")
    assert measured == {"arr": (2, 2**30 + len('{"":1}'), 65532)}
