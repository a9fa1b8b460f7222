"""CSV: types, options, files as people save them, and errors."""

import gzip

import pyarrow as pa
import pytest

from text_files import PIECE_BYTES, TextFiles

CLEAN = "id,name,amount,day\n1,Zoë,1234.50,2024-03-25\n2,,7.25,2024-01-02\n"
EXPECTED = {
    "id": ("int32", None, 0, 2),
    "name": ("string", 4, 1, 2),
    "amount": ("decimal(6,2)", None, 0, 2),
    "day": ("date", None, 0, 2),
}


@pytest.fixture
def csv(db, folder):
    return TextFiles(db, folder, "csv")


def test_types(csv):
    for values, expected in {
        ("true", "FALSE"): "boolean",
        ("2147483647", "-2147483648"): "int32",
        ("1", "2147483648"): "int64",
        ("1", "-9223372036854775808"): "int64",
        ("1", "9223372036854775808"): "decimal(19,0)",
        ("123", "-0.25"): "decimal(5,2)",
        ("1", "1.5e10"): "double",
        ("1.5", "NaN"): "double",
        ("2024-02-29", "1999-12-31"): "date",
        ("2024-02-29", "2023-02-29"): "string",
        ("2024-01-02", "2024-01-02 03:04:05"): "timestamp(us)",
        ("2024-01-02T03:04:05.123456789",): "timestamp(ns)",
        ("2024-01-02T03:04:05Z", "2024-01-02 03:04:05+02:00"): "timestamp(us,utc)",
        ("2024-01-02T03:04:05Z", "2024-01-02 03:04:05"): "string",
        ("1", "007"): "string",
        ("1", "+4930123"): "string",
        ("1", "12E3"): "string",
        ("1", "true"): "string",
        ("", ""): "null",
    }.items():
        assert csv.types("k,v\n" + "".join(f"1,{value}\n" for value in values))["v"] == expected, values


def test_the_last_row_counts(csv):
    text = "a,b,c,d\n" + "1,1,1,2024-01-02\n" * 40_000 + "5000000000,0.125,01,never\n"
    assert csv.summary(text) == {
        "a": ("int64", None, 0, 40_001),
        "b": ("decimal(4,3)", None, 0, 40_001),
        "c": ("string", 2, 0, 40_001),
        "d": ("string", 10, 0, 40_001),
    }


def test_files_as_people_save_them(csv):
    data = CLEAN.encode()
    for name, content in {
        "clean": CLEAN,
        "gzip": gzip.compress(data),
        "joined gzip": gzip.compress(data[:30]) + gzip.compress(data[30:]),
        "zstd": pa.compress(data, "zstd", asbytes=True),
        "no last break": CLEAN.rstrip(),
        "CRLF": CLEAN.replace("\n", "\r\n"),
        "CR": CLEAN.replace("\n", "\r"),
        **{code: CLEAN.encode(code) for code in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")},
        **{mark: CLEAN.replace(",", mark) for mark in (";", "\t", "|", ", ")},
        "announced": "sep=;\n" + CLEAN.replace(",", ";"),
        "empty rows": "\n" + CLEAN.replace("\n", "\n\n,,,\n"),
        "unused columns": CLEAN.replace("\n", ",,\n"),
        "all quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
        "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
        "grouped": CLEAN.replace("1234.50", '"1,234.50"'),
        "grouped by points": CLEAN.replace(",", ";").replace(".", ",").replace("1234", "1.234"),
        **{
            day: CLEAN.replace("2024-03-25", day)
            for day in ("25.03.2024", "3/25/2024", "25/03/2024", "2024/3/25", "25-Mar-2024", '"March 25, 2024"')
        },
    }.items():
        assert (csv.summary(content), csv.db.warnings) == (EXPECTED, []), name


def test_titles_are_skipped_with_a_warning(csv):
    for title in ("Orders\n", "Orders,,,\n,,,\n", "Orders\nPrinted,today\n\n", "# one\n# two\n"):
        assert csv.summary(title + CLEAN) == EXPECTED, title
        assert "above the header" in csv.db.warnings[0]
        assert (csv.summary(title + CLEAN, skip=title.count("\n")), csv.db.warnings) == (EXPECTED, [])


def test_options(csv):
    assert csv.types("a,b\nc,d\n", header=False) == {"column1": "string", "column2": "string"}
    assert csv.types("2023,2024\n1,2\n", header=True) == {"2023": "int32", "2024": "int32"}
    assert csv.types("a\x01b\n1\x01x,y\n", delimiter="\x01") == {"a": "int32", "b": "string"}
    assert csv.summary("a,b\n1,'x,''y'\n", quote="'")["b"] == ("string", 4, 0, 1)
    assert csv.summary('a,b\n1,"x\n', quote="")["b"] == ("string", 2, 0, 1)
    assert csv.summary("a,b\n1,NA\n2,-\n3,4\n", null=["NA", "-"])["b"] == ("int32", None, 2, 3)
    assert csv.summary('a,b\n1,NA\n2,"NA"\n3,""\n', null="NA")["b"] == ("string", 2, 1, 3)
    assert csv.summary("a,b\n1,Москва\n".encode("cp1251"), encoding="windows-1251")["b"] == ("string", 12, 0, 1)
    assert csv.types("a;b\n1;1.234\n", decimal_separator=".")["b"] == "decimal(4,3)"
    assert csv.types("a;b\n1;1.234\n", decimal_separator=",")["b"] == "int32"
    assert csv.types("a,b\n1,01/02/2024\n", date_order="dmy")["b"] == "date"
    assert csv.types("a,b\n1,01/02/2024\n", date_order="mdy")["b"] == "date"
    for option, value in {"delimiter": "ab", "quote": 1, "skip": -1, "encoding": "x", "date_order": "x"}.items():
        refusal = csv.refusal(CLEAN, **{option: value})
        assert refusal.startswith("22023") and f'"{option}"' in refusal


def test_headerless_pipe_files(csv):
    assert csv.summary("1|Smith, Ann|2024-01-02 03:04:05|\n2|Bo||1.5\n") == {
        "column1": ("int32", None, 0, 2),
        "column2": ("string", 10, 0, 2),
        "column3": ("timestamp(us)", None, 1, 2),
        "column4": ("decimal(2,1)", None, 1, 2),
    }
    for null, options in (("\\N", {}), ("?", {"null": "?"})):
        assert csv.summary(f"1|{null}\n2|5\n3|6\n", **options)["column1"] == ("int32", None, 0, 3)


def test_a_doubtful_header_warns(csv):
    for text in ("Ann|Oslo\nBo|Rome\n", "1,unknown\n2,5\n3,6\n", "region,2023,2024\nnorth,1.5,2.5\nsouth,3.5,4.5\n"):
        csv.profile(text)
        assert '"header"' in csv.db.warnings[0], text
        csv.profile(text, header=True)
        assert csv.db.warnings == []


def test_ambiguity_names_the_option(csv):
    for content, *parts in (
        ("a,b\n1,01/02/2024\n", 'line 2: "01/02/2024" in column "b"', '"date_order"'),
        ("a;b\n1;2\n1;1.234\n", 'line 3: "1.234" in column "b"', '"decimal_separator"'),
        ('a,b\n1,"1,234"\n', 'line 2: "1,234"', '"decimal_separator"'),
        ("a;b|c\n1;2|3\n", "two delimiters", '"delimiter"'),
        ("a,b\n1,é\n".encode() + b"2,\xe9\n", "line 3", '"encoding"'),
    ):
        refusal = csv.refusal(content)
        assert all(part in refusal for part in parts), refusal


def test_other_columns_settle_ambiguity(csv):
    types = csv.types("a;b;c;d\n01/02/2024;25/02/2024;1.234;1,5\n")
    assert types == {"a": "date", "b": "date", "c": "int32", "d": "decimal(2,1)"}


def test_a_word_for_null_warns(csv):
    assert csv.summary("a,b\n1,5\n2,N/A\n")["b"] == ("string", 3, 0, 2)
    assert '"N/A" at line 3' in csv.db.warnings[0] and 'option "null"' in csv.db.warnings[0]


def test_a_column_that_is_nearly_typed_warns(csv):
    for value in ("(7.25)", "7.25-", "$7.25", "7.25 kg", "7%", "\uff17", "Total", "#DIV/0!"):
        assert csv.types(f"a,b\n1,{value}\n2,5\n3,6\n")["b"] == "string"
        assert f'"{value}" at line 2' in csv.db.warnings[0]
    assert csv.types("a,b\n1,25/03/24\n")["b"] == "string"
    assert "four digits" in csv.db.warnings[0]
    assert csv.types("a,b,c\n1,x,10115\n2,y,90210\n3,4,01234\n") == {"a": "int32", "b": "string", "c": "string"}
    assert csv.db.warnings == []


def test_empty_files(csv):
    assert "no files match" in csv.refusal({"a.csv": ""})
    assert 'file "a.csv" has no columns' in csv.refusal({"a.csv": "\n"})
    assert csv.summary({"a.csv": "", "b.csv": CLEAN}) == EXPECTED


def test_malformed_rows(csv):
    start = 'a,b\n1,"two\nlines"\n' + "2,x\n" * 70_000
    for row, reason in {
        "3\n": "it has 1 field, and the first row has 2",
        "3,x,y\n": "it has 3 fields, and the first row has 2",
        '3,"x\n4,y\n': "a quote is never closed",
        '3,"x"y\n': "text follows a closing quote",
    }.items():
        assert f'file "data" at line 70004: {reason}' in csv.refusal(start + row)
    assert "line 1: a quote is never closed" in csv.refusal('"a,b\n1,2\n')
    assert 'could not decompress file "data"' in csv.refusal(gzip.compress(CLEAN.encode())[:-12])
    assert '"ndjson"' in csv.refusal('{"a":1,"b":2}\n')
    assert "Excel" in csv.refusal(b"PK\x03\x04rest")


def test_a_line_without_an_end(csv):
    csv.db.execute("SET schema_profile.memory_limit = '16MB'")
    for start, line in (("", 1), ("a,b\n1,2\n3,", 3), ('a,b\n1,2\n3,"', 3)):
        refusal = csv.refusal(gzip.compress((start + "x" * (6 << 20)).encode(), 1))
        assert refusal.startswith(f'54000 line {line} of file "data" is longer than 4194304 bytes')


def test_records_straddle_pieces(csv):
    row = '22,"é""€\r\n😀"\r\n'.encode()
    for cut in range(len(row) + 1):
        start = b"a,b\r\n1" + b" " * (PIECE_BYTES - cut - 8) + b",\n"
        columns = csv.summary(start + row + b"3,\r\n", delimiter=",", header=True)
        assert columns == {"a": ("int32", None, 0, 3), "b": ("string", 12, 2, 3)}, cut
    assert csv.summary('a,b\n1,"' + "é\n" * PIECE_BYTES + '"\n')["b"] == ("string", 3 * PIECE_BYTES, 0, 1)


def test_files_merge_with_partitions(csv):
    files = {
        "day=2024-01-01/a.csv": "id,v,code\n1,1.5,12345\n",
        "day=2024-01-02/b.csv.gz": gzip.compress(b"ID;v;code;new\n5000000000;100;x;true\n"),
        "day=2024-01-02/c.csv": "id,v,code\n",
        "_SUCCESS": "",
    }
    assert csv.summary(files) == {
        "id": ("int64", None, 0, 2),
        "v": ("decimal(4,1)", None, 0, 2),
        "code": ("string", 5, 0, 2),
        "new": ("boolean", None, 1, 2),
        "day": ("date", None, 0, 2),
    }
