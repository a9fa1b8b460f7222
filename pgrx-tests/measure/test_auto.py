"""Format `auto`."""

import gzip

import pytest

from calls import figures, wording
from lake_tables import measure
from scanning import FORMATS, write_as

MEASURE = "SELECT * FROM profile_source(%s, options => %s)"


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("name", ["000000_0", "export.dat", "f.{}", "F.{}.gz"])
def test_content_tells_the_format(db, folder, format, name):
    file = write_as(format, folder, id=[1, 2], note=["a", "bé"])
    file = file.rename(folder / name.format(format))
    if name.endswith(".gz") and format != "parquet":
        file.write_bytes(gzip.compress(file.read_bytes()))
    assert measure(db, folder) == measure(db, folder, format)
    db.execute("SELECT save_profile('t', %s)", folder)
    assert db.value("SELECT profile_type FROM v_sql_profile_table") == format.upper()
    assert db.value("SELECT load_profile(refresh_profile(find_profile('t')), 't')") == 2


def test_content_counts_before_an_ending(db, folder):
    assert list(measure(db, write_as("parquet", folder, id=[1]).rename(folder / "f.csv"))) == ["id"]
    for header in "ORCID", "PAR1":
        (folder / "f").write_text(f"{header},n\na,1\n")
        assert list(measure(db, folder / "f")) == [header, "n"]


def test_mixed_formats_are_an_error_that_names_a_file_of_each(db, folder):
    files = [write_as(format, folder, id=[1]) for format in ("parquet", "csv")]
    error = db.fails(MEASURE, folder, {})
    assert all(f'"{file}" is {file.suffix[1:]}' in error.message_primary for file in files)
    assert figures(measure(db, folder / "*.csv"), "row_count") == {"id": 1}


def test_unknown_bytes_are_an_error(db, folder):
    (folder / "f").write_bytes(bytes(range(16)) * 100)
    error = db.fails(MEASURE, folder, {})
    assert (error.sqlstate, f"{folder}/f" in error.message_primary) == ("22P04", True)


def test_options_must_suit_the_format_found(db, folder):
    assert measure(db, write_as("csv", folder, id=[1]), header=False)["column1"]["row_count"] == 2
    error = db.fails(MEASURE, write_as("parquet", folder, id=[1]), {"header": False})
    assert (error.sqlstate, '"header" for format "parquet"' in wording(error)) == ("22023", True)
    assert "no snapshots" in db.fails(MEASURE, folder / "f.parquet", {"snapshot": 1}).message_primary


@pytest.mark.parametrize("name", ["f", "f.json", "f.jsonl"])
@pytest.mark.parametrize(
    ("content", "format"),
    [
        ('{"a": 1}\n{"a": 2}', "NDJSON"),
        ('\x1e{"a": 1}\r\n\x1e{"a": 2}\r\n', "NDJSON"),
        ('{"a": \n{"a": 1}\n{"a": 2}\n', "NDJSON"),
        ('\ufeff [\n  {"a": 1},\n  {"a": 2}\n]', "JSON"),
        ('{"a": 1}{"a": 2}\n', "JSON"),
        ('{"a": 1}\n{\n  "a": 2\n}\n', "JSON"),
        ('{"b": {"c": 1}\n, "a": 1}\n{"a": 2}', "JSON"),
    ],
)
def test_json_is_told_from_ndjson(db, folder, name, content, format):
    (folder / name).write_bytes(content.encode())
    db.execute("SELECT save_profile('t', %s, options => %s)", folder, {"max_rejects": 1})
    assert db.value("SELECT profile_type FROM v_sql_profile_table") == format
    assert measure(db, folder, max_rejects=1)["a"]["row_count"] == 2


def test_json_and_ndjson_are_one_source(db, folder):
    write_as("ndjson", folder, id=[1])
    (folder / "g.json").write_text('[{"id": 2}]')
    assert figures(measure(db, folder), "row_count") == {"id": 2}
