"""NDJSON: types, nested and mixed values, and errors."""

import gzip

import pyarrow as pa
import pytest

from text_files import PIECE_BYTES, TextFiles


@pytest.fixture
def ndjson(db, folder):
    return TextFiles(db, folder, "ndjson")


def test_types_and_lengths(ndjson):
    for values, expected in {
        ("true", "null"): ("boolean", None),
        ("1", "5000000000"): ("int64", None),
        ("1", "12345678901234567890.12"): ("decimal(22,2)", None),
        ("1", "1e3"): ("double", None),
        ('"12"', '"007"'): ("string", 3),
        ('"\\u00e9\\n"',): ("string", 3),
        ('"2024-01-02"',): ("date", None),
        ('"2024-01-02T03:04:05Z"',): ("timestamp(us,utc)", None),
        ("[1, 2]", "[]", "[null]"): ("list<int32>", len("[null]")),
        ("[1, 2.5]",): ("list<decimal(2,1)>", len("[1.0,2.5]")),
        ('{"a": 1}', '{"b": ["x"]}'): ("struct<a:int32,b:list<string>>", len('{"a":null,"b":["x"]}')),
    }.items():
        assert ndjson.summary("".join(f'{{"v": {value}}}\n' for value in values))["v"][:2] == expected, values
        assert ndjson.db.warnings == []


def test_mixed_values_are_text_with_a_warning(ndjson):
    assert ndjson.summary('{"v": 1, "w": [1, "a"]}\n{"v": {"a": [1, 2]}}\n') == {
        "v": ("string", len('{"a":[1,2]}'), 0, 2),
        "w": ("list<string>", len('["1","a"]'), 1, 2),
    }
    assert "numbers and objects" in ndjson.db.warnings[0] and '"w[]"' in ndjson.db.warnings[1]


def test_files_as_people_save_them(ndjson):
    text = '{"a":1,"b":"Zoë"}\n{"b":null,"a":2}\n'
    for content in (
        *(text.encode(code) for code in ("utf-8", "utf-8-sig", "utf-16", "cp1252")),
        *(text.replace("\n", end) for end in ("\r\n", "\r", "\n \n")),
        text.rstrip(),
        gzip.compress(text.encode()),
        pa.compress(text.encode(), "zstd", asbytes=True),
    ):
        assert ndjson.summary(content) == {"a": ("int32", None, 0, 2), "b": ("string", 4, 1, 2)}, content


def test_bad_lines(ndjson):
    for line, reason in {
        '{"a":': "invalid JSON",
        '{"a":1}{"a":2}': "invalid JSON",
        "[1]": "it is not a JSON object",
        '{"a":1,"a":2}': 'key "a" occurs twice',
        '{"d":"01/02/2024"}': '"01/02/2024" in column "d" can be read in two ways',
    }.items():
        assert f'file "data" at line 3: {reason}' in ndjson.refusal('{"a":1}\n\n' + line)
    assert ndjson.types('{"d":"01/02/2024"}', date_order="dmy") == {"d": "date"}


def test_limits(ndjson):
    def nested(depth):
        return '{"a":' + "[" * depth + "1" + "]" * depth + "}\n"

    assert ndjson.summary(nested(99))["a"] == ("list<" * 99 + "int32" + ">" * 99, 199, 0, 1)
    for depth in (100, 20_000):
        assert ndjson.refusal(nested(depth)).startswith('54000 file "data" has more than 100 levels')
    ndjson.db.execute("SET schema_profile.memory_limit = '16MB'")
    assert ndjson.refusal('{"a":1}\n{"a":"' + "x" * (6 << 20)).startswith('54000 line 2 of file "data" is longer')


def test_records_straddle_pieces(ndjson):
    row = '{"a":"é€😀"}\r\n'.encode()
    for cut in range(len(row) + 1):
        start = b'{"a":"x"' + b" " * (PIECE_BYTES - cut - 10) + b"}\n"
        assert ndjson.summary(start + row + b'{"b":1}') == {"a": ("string", 9, 1, 3), "b": ("int32", None, 2, 3)}


def test_files_merge_with_partitions(ndjson):
    assert ndjson.summary({"n=1/a.json": '{"s":{"a":1},"v":123}', "n=2/b.json": '{"s":{"b":"x"},"v":"y"}'}) == {
        "s": ("struct<a:int32,b:string>", len('{"a":null,"b":"x"}'), 0, 2),
        "v": ("string", 3, 0, 2),
        "n": ("int32", None, 0, 2),
    }
