"""NDJSON: types, nested and mixed values, and errors."""

import gzip
import json
import os
from datetime import date, timedelta
from itertools import pairwise, product
from random import Random
from uuid import UUID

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


def test_the_hint_for_invalid_json_suits_the_line(ndjson):
    for line in '{"a": NaN}', '{"a": 1,}', "{'a': 1}":
        assert '"max_rejects"' in ndjson.refusal('{"a":1}\n' + line)
        assert ndjson.summary('{"a":1}\n' + line, max_rejects=1)["a"][3] == 1
    assert '"max_rejects"' not in ndjson.refusal('{\n  "a": 1\n}')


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


def lines(rows, **options):
    return "".join(json.dumps(row, **options) + "\n" for row in rows)


def scanned(ndjson, content, columns, **options):
    source = ndjson.folder / f"scan{len(list(ndjson.folder.iterdir()))}.json"
    source.write_text(content)
    return ndjson.db.rows(f"SELECT * FROM scan_source(%s, 'ndjson', %s) AS t ({columns})", source, options)


def test_half_a_surrogate_pair_is_replaced_with_a_warning(ndjson):
    content = '{"t": "a"}\n{"t": "a\\ud83d", "l": ["\\ude00\\ud83d\\ude00"]}\n'
    assert ndjson.summary(content) == {"t": ("string", 4, 0, 2), "l": ("list<string>", 11, 1, 2)}
    assert ["half a surrogate pair in a string at line 2" in warning for warning in ndjson.db.warnings] == [True]
    assert scanned(ndjson, content, "t text, l jsonb")[1] == {"t": "a\ufffd", "l": ["\ufffd😀"]}
    assert "half a surrogate pair in a string at line 2" in ndjson.db.warnings[-1]
    assert "half a surrogate pair" in ndjson.refusal(content, strict=True)


OBJECTS = {
    "ids": ([{f"u{n}": n} for n in range(8000)], "map<string,int32>"),
    "1,001 ids": ([{f"u{n}": n} for n in range(1001)], "map<string,int32>"),
    "dates": ([{str(date(2024, 1, 1) + timedelta(n)): 0.5} for n in range(101)], "map<string,decimal(2,1)>"),
    "UUIDs": ([{str(UUID(int=n << 70)): [n] for n in range(200)}], "map<string,list<int32>>"),
    "words": ([{"".join(word): True} for word in product("abcdefghijk", repeat=4)], "map<string,boolean>"),
    "one large object": ([{f"u{n}": n for n in range(150_000)}], "map<string,int32>"),
    "maps in a map": ([{f"u{n}": {str(n): n}} for n in range(1500)], "map<string,map<string,int32>>"),
    "a wide struct": ([{f"col{n}": n for n in range(3000)}] * 3, "struct<col0:int32,col1:int32,"),
    "a sparse struct": ([{f"f{n % 1000}": n} for n in range(5000)], "struct<f0:int32,f1:int32,"),
}


@pytest.mark.parametrize("name", OBJECTS)
def test_keys_that_are_data_make_a_map(ndjson, name):
    objects, expected = OBJECTS[name]
    rows = [{"m": value} for value in objects]
    whole = ndjson.summary(lines(rows))
    assert whole["m"][0].startswith(expected)
    assert (
        ndjson.summary({f"{n:02}": lines(rows[n * len(rows) // 12 : (n + 1) * len(rows) // 12]) for n in range(12)})
        == whole
    )
    if expected.startswith("map"):
        assert whole["m"][1] == max(len(json.dumps(value, separators=(",", ":"))) for value in objects)
        assert scanned(ndjson, lines(rows), "m jsonb") == rows


def test_a_key_twice_in_a_map(ndjson):
    ids = lines({"m": {str(n): 1}} for n in range(200))
    assert 'line 201: key "7" occurs twice' in ndjson.refusal(ids + '{"m": {"7": 1, "8": 1, "7": 1}}')
    members = ", ".join(f'"{n}": 1' for n in [*range(200), 0])
    assert 'line 1: key "0" occurs twice' in ndjson.refusal(f'{{"m": {{{members}}}}}')


def test_the_limit_of_keys_has_its_line(ndjson):
    refusal = ndjson.refusal(lines({f"k{n}": 1} for n in range(100_001)), threads=1)
    assert "more than 100000 different keys and arrays by line 100001" in refusal


def test_a_refresh_turns_a_struct_into_a_map_and_forgets_its_keys(db, folder):
    def write(number, count):
        file = folder / f"{number}.json"
        file.write_text(lines({"s": {"m": {f"secret{number}x{n}": n}}, "deep": deep} for n in range(count)))
        os.utime(file, (1e9, 1e9))

    def logical_type():
        return db.value("SELECT export_profile(find_profile('ids'))")["columns"][0]["measured"]["logical_type"]

    deep = json.loads('{"a":' * 90 + "1" + "}" * 90)
    write(1, 600)
    db.execute("SELECT save_profile('ids', %s, 'ndjson')", folder)
    assert logical_type().startswith("struct<m:struct<secret1x0:int32,")
    for number in 2, 3:
        write(number, 600 if number == 2 else 5)
        db.execute("SELECT refresh_profile(find_profile('ids'))")
        assert logical_type() == "struct<m:map<string,int32>>"
        for table in "t_sql_profile_file", "t_sql_profile_layout":
            assert db.value(f"SELECT bool_or(strpos(stored::text, 'secret') > 0) FROM {table} stored") is False


def test_lengths_are_those_of_the_final_type(ndjson):
    longest = {"s": {"a": "x" * 50, "n": [1, 2, 3]}}
    filler = [{"s": {"a": "y"}}] * (PIECE_BYTES // 8)
    late = {"s": {"n": [0.25], "b": "2024-01-02T03:04:05.50Z"}}
    length = len('{"a":"' + "x" * 50 + '","n":[1.00,2.00,3.00],"b":null}')
    for rows in [longest, *filler, late], [longest, *filler, late, *filler], [late, *filler, longest]:
        for threads in 1, 2:
            assert ndjson.summary(lines(rows), threads=threads)["s"][1] == length


def test_any_split_gives_one_profile(ndjson):
    random = Random(15)
    scalars = [1, -20, 2.5, 1e30, 3_000_000_000, True, "é\n", "2024-01-02", "2024-01-02 03:04:05", None]

    def value(kind, depth):
        """Values of one kind mostly fit one type."""
        kind = Random(kind if random.random() < 0.98 else random.random())
        shape, first, inner = kind.randrange(4 if depth else 1), kind.randrange(len(scalars)), kind.random()
        if shape == 0:
            return scalars[first - random.randrange(2)]
        if shape == 1:
            return [value(inner, depth - 1) for _ in range(random.randrange(3))]
        keys = random.sample("abcd", random.randrange(4))
        return {random.choice([key, key, key.upper()]): value(f"{inner}{key}", depth - 1) for key in keys}

    for case in range(40):
        rows = [{key: value(f"{case}{key}", 3) for key in random.sample("wxyz", 3)} for _ in range(12)]
        cuts = [0, *sorted(random.sample(range(1, 12), 3)), 12]
        files = {f"{start:02}": lines(rows[start:end]) for start, end in pairwise(cuts)}
        assert ndjson.profile(files) == ndjson.profile(lines(rows, ensure_ascii=False)), rows


def test_rejected_lines_leave_no_trace(ndjson):
    content = '{"a": [1]}\n{"a": ["long text"], "b": 1,\n[1]\n{"c": {"k": 1, "k": 2}}\n{"a": [22]}\n'
    assert ndjson.summary(content, max_rejects=3) == {"a": ("list<int32>", 4, 0, 2)}
    assert [f"at line {line}" in warning for line, warning in enumerate(ndjson.db.warnings, 2)] == [True] * 3
    assert scanned(ndjson, content, "a int[]", max_rejects=3) == [{"a": [1]}, {"a": [22]}]
    assert "at line 4" in ndjson.refusal(content, max_rejects=2)


def test_a_remembered_file_is_read_again_only_for_a_new_type(db, folder):
    def write(name, text):
        (folder / name).write_text(text)
        os.utime(folder / name, (1e9, 1e9))

    def refreshed_length():
        profile = db.value("SELECT export_profile(save_profile('nested', %s, 'ndjson'))", folder)
        return profile["columns"][0]["measured"]["max_length"]

    deep = '{"a":' * 90 + "1" + "}" * 90
    first = f'{{"s": {{"a": "long text"}}, "deep": {deep}}}'
    write("1", first)
    assert refreshed_length() == len('{"a":"long text"}')
    write("2", '{"s": {"b": 1}}')
    assert refreshed_length() == len('{"a":"long text","b":null}')
    # The same size and time, and no longer JSON.
    write("1", "x" * len(first))
    write("3", '{"s": {"a": "", "b": 2}}')
    assert refreshed_length() == len('{"a":"long text","b":null}')
    write("4", '{"s": {"c": 1}}')
    assert "invalid JSON" in db.fails("SELECT save_profile('nested', %s, 'ndjson')", folder).message_primary
