"""Option `limit` of `scan_source`."""

import gzip
from datetime import date

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from scanning import FORMATS, query, scan, write_as

every_format = pytest.mark.parametrize("format", FORMATS)


@every_format
def test_the_first_rows(db, folder, format):
    write_as(format, folder, "a", n=list(range(150_000)))
    write_as(format, folder, "b", n=list(range(150_000, 150_010)))
    for limit in (0, 1, 2048, 100_001, 150_000, 150_003, 10**12):
        assert scan(db, folder, format, "n int", limit=limit) == [(n,) for n in range(min(limit, 150_010))], limit
    db.execute("CREATE TYPE numbered AS (n int)")
    assert db.column("SELECT n FROM scan_source_as(NULL::numbered, %s, %s, %s)", folder, format, {"limit": 2}) == [0, 1]


@every_format
def test_nothing_past_the_limit_is_an_error(db, folder, format):
    write_as(format, folder, "a", n=[1, 2, 1 << 40])
    (folder / f"b.{format}").write_bytes(b"PK\x03\x04")
    assert scan(db, folder, format, "n int", limit=2) == [(1,), (2,)]
    assert "row 3" in db.fails(query("n int"), folder, format, {"limit": 3}).message_primary
    assert len(scan(db, folder, format, "n bigint", limit=3)) == 3
    assert f"b.{format}" in db.fails(query("n bigint"), folder, format, {"limit": 4}).message_primary


@pytest.mark.parametrize(
    ("format", "whole"), [("csv", "n,t\n1,é\n2,é\n".encode()), ("ndjson", '{"n":1,"t":"é"}\n{"n":2}\n'.encode())]
)
def test_damaged_text_past_the_limit(db, folder, format, whole):
    for content in (whole + b'3,"x\n', whole + b"3,\xff\n", gzip.compress(whole)[:-4]):
        (folder / "a").write_bytes(content)
        assert (scan(db, folder / "a", format, "n int", limit=2), db.warnings) == ([(1,), (2,)], []), content
        assert db.fails(query("n int"), folder / "a", format, {"limit": 3}).sqlstate == "22P04"


def test_a_doubtful_value_is_settled_by_all_that_can_be_read(db, folder):
    (folder / "a.csv").write_bytes("day;n;t\n01/02/2024;1.234;é\n25/03/2024;1,5;é\n?\n".encode() + b"\xff\n")
    (folder / "b.csv").write_bytes(b"PK\x03\x04")
    assert (scan(db, folder, "csv", "day date, n int", limit=1), db.warnings) == ([(date(2024, 2, 1), 1234)], [])


def test_a_damaged_page_past_the_limit(db, folder):
    rows = pa.table({"n": range(1000)})
    layout = {"data_page_size": 1, "write_batch_size": 100, "use_dictionary": False, "compression": "none"}
    pq.write_table(rows, folder / "a", write_page_checksum=True, **layout)
    (folder / "a").write_bytes((folder / "a").read_bytes().replace((555).to_bytes(8, "little"), b"damaged!"))
    assert len(scan(db, folder / "a", "parquet", "n int", limit=450)) == 450
    assert "checksum" in db.fails(query("n int"), folder / "a", "parquet", {"limit": 550}).message_primary


def test_a_wrong_limit(db, folder):
    file = write_as("csv", folder, n=[1])
    for limit in (-1, 1.5, "all"):
        assert '"limit"' in db.fails(query("n int"), file, "csv", {"limit": limit}).message_primary


def test_a_doubtful_header_needs_no_later_file(db, folder):
    (folder / "a.csv").write_text("name,city\nAnn,Rome\nBo,Oslo\n")
    (folder / "b.csv").write_bytes(b"PK\x03\x04")
    assert scan(db, folder, "csv", "name text", limit=2) == [("Ann",), ("Bo",)]
    assert "b.csv" in db.fails(query("name text"), folder, "csv", {"limit": 3}).message_primary


@pytest.mark.parametrize(
    ("format", "content"), [("csv", "n,m\n1,1\n?\n2,2\n?\n?\n3,3\n"), ("ndjson", '{"n":1}\n\n?\n{"n":2}\n?\n?\n')]
)
def test_only_rejects_before_the_limit_count(db, folder, format, content):
    (folder / "a").write_text(content + ("4,4\n" if format == "csv" else '{"n":4}\n') * 9)
    assert scan(db, folder / "a", format, "n int", limit=2, max_rejects=1) == [(1,), (2,)]
    assert len(db.warnings) == 1 and "line 3" in db.warnings[0]
