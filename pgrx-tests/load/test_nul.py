"""Option nul strips or replaces the character that PostgreSQL's text cannot hold."""

import json

import pytest

from samples.files import write
from scanning import FORMATS, scan, write_as


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize(("nul", "kept"), [("strip", "ab"), ("replace", "a\ufffdb")])
def test_in_text_json_and_arrays(db, folder, format, nul, kept):
    nested = json.dumps if format == "csv" else lambda value: value
    columns = {"v": ["a\0b"], "j": [nested({"k": "a\0b", "plain": "\\u0000"})], "a": [nested(["a\0b", None])]}
    file = write_as(format, folder, **columns)
    options, expected = (
        {"header": True} if format == "csv" else {},
        [(kept, {"k": kept, "plain": "\\u0000"}, [kept, None])],
    )
    assert scan(db, file, format, "v text, j jsonb, a text[]", nul=nul, **options) == expected

    profile_id = db.value("SELECT save_profile('t', %s, %s, %s)", file, format, options)
    for column in "v text", "j jsonb", "a text[]":
        error = db.fails(f"SELECT * FROM scan_source(%s, %s, %s) AS s({column})", file, format, options)
        assert error.sqlstate == "22021" and f'"{nul}"' in error.message_hint
    db.execute("CREATE TABLE t (v text, j jsonb, a text[])")
    assert 'option "nul"' in db.fails("SELECT load_profile(%s, 't')", profile_id).message_hint
    db.execute("SELECT load_profile(%s, 't', NULL, %s)", profile_id, {"nul": nul})
    assert db.execute("TABLE t").fetchall() == expected


def test_binary_values_keep_their_zeros(db, folder):
    file = write(folder / "a.parquet", {"b": [b"\0a"], "t": ["\0a"], "u": [bytes(16)]})
    [(binary, text, uuid)] = scan(db, file, "parquet", "b bytea, t bytea, u uuid", nul="strip")
    assert (binary, text, uuid.int) == (b"\0a", b"\0a", 0)


def test_a_lone_nul_in_csv_is_a_blank_field(db, folder):
    (folder / "a.csv").write_text("id,name,n\n1,\0,\0\n2,b,5\n")
    error = db.fails("SELECT * FROM scan_source(%s, 'csv') AS s(n int)", folder)
    assert '"strip"' in error.message_hint
    assert scan(db, folder, "csv", "name text, n int", nul="strip") == [("", None), ("b", 5)]
