"""Format `json` gives what NDJSON gives for the same objects."""

import gzip
import json
import random

import pytest

from calls import wording
from lake_tables import measure
from scanning import query, scan
from text_files import TextFiles

LAYOUTS = {
    "one line": lambda rows: json.dumps(rows, separators=(",", ":")),
    "indented": lambda rows: json.dumps(rows, indent=2, ensure_ascii=False).replace("\n", "\r\n"),
    "objects": lambda rows: "\n".join(json.dumps(row, indent=1) for row in rows),
    "joined": lambda rows: "".join(map(json.dumps, rows)),
    "lines": lambda rows: "".join(json.dumps(row) + "\n" for row in rows),
    "joined arrays": lambda rows: "".join("\ufeff" + json.dumps(part) for part in (rows[:7], [], rows[7:])),
}


@pytest.fixture
def files(db, folder):
    return TextFiles(db, folder, "json")


@pytest.fixture(scope="module")
def rows():
    """Several chunks, with keys that come late and a struct whose type changes after its longest value."""
    choose = random.Random(1)
    rows = [
        {"n": n, "text": "".join(choose.choices('é"\\{}[],\n a', k=n % 40)), "inner": {"a": [n], "b": None}}
        for n in range(8000)
    ]
    rows[1]["inner"]["a"] = list(range(300))
    rows[3000]["second"], rows[7000] = "2024-03-25", {"last": True, "inner": {"a": [0.25], "c": "x"}}
    return rows


@pytest.mark.parametrize("layout", LAYOUTS)
def test_it_is_read_as_ndjson_is(db, folder, rows, layout):
    (folder / "lines").write_text(LAYOUTS["lines"](rows))
    (folder / "f.json").write_bytes(LAYOUTS[layout](rows).encode())
    expected = list(measure(db, folder / "lines", "ndjson").items())
    for format, threads in ("json", 1), ("auto", 4):
        assert list(measure(db, folder / "f.json", format, threads=threads).items()) == expected
    read = scan(db, folder / "f.json", "json", 'n int, text text, "inner" jsonb', threads=4)
    assert read == [(row.get("n"), row.get("text"), row["inner"]) for row in rows]


def test_compression_and_encoding(files):
    content = gzip.compress('[{"a": "Gdańsk"},\n{"a": null}]'.encode("utf-16"))
    assert files.summary(content) == {"a": ("string", 7, 1, 2)}


def test_one_line_may_be_longer_than_the_memory_limit(files):
    files.db.execute("SET schema_profile.memory_limit = '16MB'")
    rows = [{"a": "x" * 1000}] * 20_000
    assert files.summary(json.dumps(rows)) == {"a": ("string", 1000, 0, 20_000)}
    assert "54000 the row at line 1" in files.refusal(json.dumps({"data": rows}))


def test_a_wrapper_is_one_row_and_an_empty_array_none(files, db, folder):
    assert files.summary('{"data": [\n{"a": 1}, {"a": 2}]}') == {"data": ("list<struct<a:int32>>", 17, 0, 1)}
    assert files.summary({"a": " [\n] ", "b": '[{"a": 1}]'}) == {"a": ("int32", None, 0, 1)}
    (folder / "empty").write_text("[]")
    assert scan(db, folder / "empty", "auto", "a int") == []


@pytest.mark.parametrize(
    ("content", "line", "reason"),
    [
        ('[{"a": 1},\n{"a": 2}\n', 2, "ends before its array is closed"),
        ('[{"a": 1},\n{"a": 2},', 2, "ends before its array is closed"),
        ('[{"a": 1},\n{"a":\n"x', 3, "EOF while parsing a string"),
        ('[{"a": 1}]\n\nx', 3, "text follows the array"),
        ('[{"a": 1}]\n{"a": 1}', 2, "text follows the array"),
        ('[{"a": 1},\r\n7]', 2, "not a JSON object"),
        ('[{"a": 1},\r[{"a": 1}]]', 2, "not a JSON object"),
        ('[{"a": 1},\n]', 2, "expected an object"),
        ('[{"a": 1}\n{"a": 1}]', 2, "expected `,` or `]`"),
        ('[{"a": 1},\n{"a": 1,\n"b": NaN\n}]', 3, "invalid JSON"),
        ('[{"a": 1,\n\n"a": 2}]', 3, "occurs twice"),
        ('{"a": 1},\n{"a": 2}', 1, "not a JSON object"),
        ("a,b\n1,2", 1, "not a JSON array or object"),
        (b'[{"a": "\xc3\xa9\xc3\xa9\xc3\xa9"},\n{"a": "\xff"}]', 2, "not valid UTF-8"),
    ],
)
def test_errors_give_the_true_line(files, content, line, reason):
    told = files.refusal(content, encoding="utf-8")
    assert told.startswith(f'22P04 could not read file "data" at line {line}: ') and reason in told


def test_every_cut_is_an_error_even_with_max_rejects(files):
    whole = '[{"a": "]\\"", "b": [{}]}, 12, {"a": "x"}]'
    assert files.summary(whole, max_rejects=1)["a"] == ("string", 2, 0, 2)
    assert len(files.db.warnings) == 1
    for length in range(1, len(whole)):
        assert files.refusal(whole[:length], max_rejects=9).startswith('22P04 could not read file "data" at line 1')


def test_a_late_error_has_its_line_and_a_limit_stops_before_it(db, folder):
    (folder / "f").write_bytes(b"[" + b'{\r\n"a": 1},\r\n' * 100_000 + b"?")
    assert "line 200001" in db.fails(query("a int"), folder / "f", "json", {}).message_primary
    assert scan(db, folder / "f", "json", "a int", limit=3) == [(1,)] * 3


def test_nesting_is_limited(files):
    assert files.refusal('[{"a": ' + "[" * 100_000).startswith("54000")


@pytest.mark.parametrize("layout", ["one line", "indented", "objects", "joined"])
def test_other_formats_lead_here(db, folder, layout):
    (folder / "f").write_text(LAYOUTS[layout]([{"a": 1, "b": 2}] * 2))
    for format, hint in ("ndjson", 'format "json"'), ("csv", 'format "auto"'):
        assert hint in wording(db.fails("SELECT * FROM profile_source(%s, %s)", folder / "f", format))
