"""Input past a limit, or that claims to be, is refused by a backend that has little memory and little time."""

import gzip
import json
import os
import sys

import pytest

from calls import figures, profile, save, wording
from harness.cluster import Cluster
from samples.forged import (
    CODECS,
    Claims,
    binary,
    group,
    i32,
    leaf,
    struct,
    structs,
    varint,
    with_footer,
    with_schema,
    write_sparse,
)

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")

CAP_BYTES = 500 << 20
MOST = 2**31 - 1
DAMAGED, LIMIT = "22P04", "54000"
DELTA_LENGTHS, DELTA_STRINGS = 6, 7


@pytest.fixture(scope="module")
def cluster():
    """Past the cap an allocation fails, which would abort the backend. Past the timeout the SQLSTATE is another."""
    settings = {"statement_timeout": "10s", "schema_profile.max_threads": 2, "schema_profile.memory_limit": "256MB"}
    with Cluster(settings, memory_cap=CAP_BYTES) as capped:
        yield capped


def refusals(db, source, file_format):
    """From measuring, and from reading rows."""
    return [
        db.fails("SELECT * FROM profile_source(%s, %s)", source, file_format),
        db.fails("SELECT * FROM scan_source(%s, %s) AS t (v text)", source, file_format),
    ]


def assert_refused(db, file, file_format, sqlstate):
    for error in refusals(db, file, file_format):
        assert (error.sqlstate, str(file) in error.message_primary) == (sqlstate, True), wording(error)
        assert error.message_hint


def test_the_cap_holds_and_an_honest_file_passes_under_it(db, folder):
    assert db.fails("SELECT length(repeat('x', %s))", CAP_BYTES).sqlstate == "53200"
    for claims in Claims(), Claims(dictionary_values=1):
        (folder / "f").write_bytes(claims.content())
        assert figures(profile(db, folder / "f"), "max_length") == {"v": 1}


def delta_header(block=128, miniblocks=4, count=1):
    return varint(block) + varint(miniblocks) + varint(count) + b"\x02"


def bottomless_struct():
    return 12, b"\x1c" * 1_000_000


CLAIMS = {
    "a page of 2 GB": (lambda: Claims(stored=MOST).content(), DAMAGED),
    **{
        f"a {codec} page that expands to 2 GB": (lambda codec=codec: Claims(codec, expanded=MOST).content(), LIMIT)
        for codec in CODECS
        if codec != "none"
    },
    "a snappy stream of 4 GB": (lambda: Claims("snappy", body=varint(2**32 - 1) + b"\0a").content(), DAMAGED),
    "a gzip stream longer than its page": (
        lambda: Claims("gzip", body=gzip.compress(bytes(50 << 20), 1), expanded=5).content(),
        DAMAGED,
    ),
    "a Brotli window of 1 GB": (lambda: Claims("brotli", body=b"\x11\x1e\0\0").content(), "0A000"),
    "a value of 4 GB": (lambda: Claims(body=b"\xff\xff\xff\xffa").content(), DAMAGED),
    "2 billion values in a page": (lambda: Claims(rows=MOST, values=MOST).content(), DAMAGED),
    "2 billion values in a list": (lambda: Claims(values=MOST, repeated=True, body=bytes(8)).content(), DAMAGED),
    "2 billion values in a dictionary": (lambda: Claims(dictionary_values=MOST).content(), DAMAGED),
    "more rows than there are": (lambda: Claims(rows=2**62).content(), DAMAGED),
    "2 billion lengths": (
        lambda: Claims(rows=MOST, values=MOST, encoding=DELTA_LENGTHS, body=delta_header(count=MOST)).content(),
        DAMAGED,
    ),
    "a huge block of lengths": (
        lambda: Claims(rows=9, values=9, encoding=DELTA_STRINGS, body=delta_header(2**40, 2**33, 9)).content(),
        DAMAGED,
    ),
    **{
        f"{count} suffixes for one prefix": (
            lambda count=count: Claims(
                encoding=DELTA_STRINGS, body=delta_header() + delta_header(count=count)
            ).content(),
            DAMAGED,
        )
        for count in (MOST, 2**40, 2**62)
    },
    **{
        f"2 billion {what} in one block of no bytes": (
            lambda encoding=encoding, before=before: Claims(
                encoding=encoding, body=before + delta_header(2**31, 1, MOST) + bytes(2)
            ).content(),
            LIMIT,
        )
        for what, encoding, before in [
            ("lengths", DELTA_LENGTHS, b""),
            ("prefixes", DELTA_STRINGS, b""),
            ("suffixes", DELTA_STRINGS, delta_header(count=2) + b"\0\1\7\7\7" + bytes(4)),
        ]
    },
    "a schema of 2 billion fields": (lambda: with_schema([group(1), leaf()], claimed=MOST), DAMAGED),
    "a group of 2 billion fields": (lambda: with_schema([group(MOST), leaf()]), DAMAGED),
    "2 billion row groups": (lambda: with_footer({2: structs([group(1), leaf()]), 4: structs([], MOST)}), DAMAGED),
    "a name of 2 GB": (lambda: with_schema([group(1), struct({1: i32(6), 4: binary(b"v", MOST)})]), DAMAGED),
    "a name of 17 kB": (lambda: with_schema([group(1), leaf(b"v" * 17_000)]), LIMIT),
    "100,001 columns": (lambda: with_schema([group(100_001), *[leaf()] * 100_001]), LIMIT),
    "200,000 levels of nesting": (lambda: with_schema([*[group(1)] * 200_000, leaf()]), LIMIT),
    "a million levels of Thrift": (lambda: with_footer({99: bottomless_struct()}), DAMAGED),
}


@pytest.mark.parametrize("claim", CLAIMS)
def test_what_a_parquet_file_claims(db, folder, claim):
    content, sqlstate = CLAIMS[claim]
    (folder / "f").write_bytes(content())
    assert_refused(db, folder / "f", "parquet", sqlstate)


def test_a_footer_of_3_gb(db, folder):
    write_sparse(folder / "f", 4 << 30, b"PAR1", (3 << 30).to_bytes(4, "little") + b"PAR1")
    assert_refused(db, folder / "f", "parquet", LIMIT)


def test_a_page_within_the_setting_that_the_machine_cannot_give(db, folder):
    db.execute("SET schema_profile.memory_limit = '8GB'")
    (folder / "f").write_bytes(Claims("zstd", expanded=MOST).content())
    assert_refused(db, folder / "f", "parquet", LIMIT)


ENDLESS_LINES = {
    "a header": ("csv", b"", b"v"),
    "a field": ("csv", b"v,w\n1,2\n3,", b"x"),
    "a quote": ("csv", b'v,w\n1,2\n3,"', b"x\n"),
    "delimiters": ("csv", b"v,w\n1,2\n", b","),
    "a string": ("ndjson", b'{"v": "', b"x"),
    "an array": ("ndjson", b'{"v": [', b"1,"),
}


@pytest.mark.parametrize("line", ENDLESS_LINES)
def test_a_line_without_an_end(db, folder, line):
    file_format, start, filler = ENDLESS_LINES[line]
    # Gzip members may follow each other: 4 GB and more of text.
    (folder / "f.gz").write_bytes(gzip.compress(start) + gzip.compress(filler * (1 << 22)) * 1000)
    for error in refusals(db, folder / "f.gz", file_format):
        assert error.sqlstate in (DAMAGED, LIMIT) and "f.gz" in error.message_primary, wording(error)


@pytest.mark.parametrize("opening", ["[", '{"a":'])
def test_deep_json(db, folder, opening):
    closing = "]" if opening == "[" else "}"
    (folder / "f").write_text(f'{{"v": {opening * 500_000}1{closing * 500_000}}}\n')
    assert_refused(db, folder / "f", "ndjson", LIMIT)


def test_a_key_of_17_kb(db, folder):
    (folder / "f").write_text(json.dumps({"k" * 17_000: 1}))
    error = db.fails("SELECT * FROM profile_source(%s, 'ndjson')", folder / "f")
    assert (error.sqlstate, str(folder / "f") in error.message_primary) == (LIMIT, True)


def test_brackets_in_a_long_string_are_no_nesting(db, folder):
    text = '"\\[{' * 20_000
    (folder / "f").write_text(json.dumps({"v": text}))
    assert db.value("SELECT max_length FROM profile_source(%s, 'ndjson')", folder / "f") == len(text)


@pytest.mark.parametrize("file_format", ["parquet", "csv", "ndjson"])
def test_pipes_and_links_that_never_end(db, folder, file_format):
    for name in "pipe", "loop", "knot":
        (folder / name).mkdir()
    os.mkfifo(folder / "pipe/f")
    (folder / "loop/f").symlink_to(folder / "loop")
    (folder / "knot/f").symlink_to("f")
    for source in "pipe", "pipe/f", "pipe/*", "loop", "loop/**", "knot", "knot/f":
        for error in refusals(db, folder / source, file_format):
            assert error.sqlstate[:2] in ("22", "58") and str(folder / source[:4]) in error.message_primary, source


LONG = "repeat('x', 20000000)"
DEEP = "(repeat('[', 5000) || repeat(']', 5000))::jsonb"
HUGE_ARGUMENTS = [
    (f"profile_parquet('/f', jsonb_build_object('threads', {LONG}))", LIMIT),
    (f"profile_parquet('/f', jsonb_build_object('threads', {DEEP}))", "22023"),
    (f"profile_parquet({LONG})", LIMIT),
    ("profile_parquet(repeat('/x', 100000))", "22023"),
    ("profile_parquet('/' || repeat('{a,', 2000))", "22023"),
    ("profile_source('v ' || repeat('list<', 1000000), 'columns')", "22023"),
    ("profile_source('v int' || repeat('[]', 1000000), 'columns')", "22023"),
    ("profile_source('v struct<' || repeat('a:int8,', 1000000) || 'a:int8>', 'columns')", "22023"),
    ("profile_source(repeat('v int,', 1000000), 'columns')", LIMIT),
    (f"render_ddl(ID, 'duckdb', {LONG})", LIMIT),
    ("render_ddl(ID, 'duckdb', NULL, jsonb_build_object('terminator', repeat(' ', 900000)))", "22023"),
    ("render_load(ID, 'duckdb', '/d/*' || repeat('{a,', 100000))", "22023"),
    (f"import_profile({DEEP})", "22023"),
    ("import_profile(to_jsonb('[' || repeat('{\"\":0},', 5000000) || '0]'))", LIMIT),
    (f"save_measurements(ID, {DEEP})", "22023"),
    (f"apply_changes('pg_class', jsonb_build_array({LONG}))", LIMIT),
]


@pytest.mark.parametrize(("call", "sqlstate"), HUGE_ARGUMENTS, ids=[call for call, _ in HUGE_ARGUMENTS])
def test_a_huge_argument(db, folder, call, sqlstate):
    (folder / "f").write_bytes(Claims().content())
    error = db.fails("SELECT * FROM " + call.replace("ID", str(save(db, folder))))
    assert (error.sqlstate, len(wording(error)) < 2000) == (sqlstate, True), wording(error)[:2000]


@pytest.fixture
def many_wide_files(folder):
    file = folder / "data/p=0/f.parquet"
    file.parent.mkdir(parents=True)
    file.write_bytes(with_schema([group(1000), *(leaf(b"%0100d" % number) for number in range(1000))]))
    for number in range(1, 800):
        (folder / f"data/p={number}").mkdir()
        (folder / f"data/p={number}/f.parquet").hardlink_to(file)
    return folder / "data"


def test_the_figures_that_a_save_keeps_count_against_the_setting(db, many_wide_files):
    db.execute("SET schema_profile.memory_limit = '16MB'")
    for number in range(800, 2400):
        (many_wide_files / f"p=0/{number}.parquet").hardlink_to(many_wide_files / "p=0/f.parquet")
    assert len(profile(db, many_wide_files)) == 1001
    error = db.fails("SELECT save_profile('t', %s)", many_wide_files)
    assert (error.sqlstate, "memory_limit" in error.message_primary) == (LIMIT, True)


def test_a_load_of_too_many_statements(db, many_wide_files):
    profile_id = save(db, many_wide_files)
    call = """SELECT render_load(%s, 'redshift', %s, options => '{"partitions": true}')"""
    error = db.fails(call, profile_id, "s3://b/data/")
    assert error.sqlstate == LIMIT and "128 MB" in error.message_primary
    assert db.column(call, profile_id, "s3://b/data/p=7/")


def test_many_renames_take_no_quadratic_time(db):
    old, new = (
        db.value("SELECT save_profile(%s, %s, 'columns')", side, ",".join(f"{side}{n} int" for n in range(30_000)))
        for side in "ab"
    )
    renames = json.dumps({"renames": {f"a{n}": f"b{n}" for n in range(30_000)}})
    assert db.value("SELECT count(*) FROM diff_profiles(%s, %s, %s)", old, new, renames) == 30_000
