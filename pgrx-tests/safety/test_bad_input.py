"""Bad input gets a clear error, and stores nothing."""

import pytest

from calls import refusal, save, wording
from samples.encrypted import write_encrypted
from samples.files import write


def stored(db):
    """Every row of every storage table."""
    tables = db.column("SELECT tablename FROM pg_tables WHERE tablename LIKE 't_sql_profile%' ORDER BY 1")
    assert "t_sql_profile_column" in tables
    return {table: db.column(f"SELECT t::text FROM {table} AS t ORDER BY 1") for table in tables}


@pytest.fixture
def good(folder):
    return write(folder / "data/a.parquet", {"v": ["some text", "more text"]})


def damage_pages(sound):
    footer = int.from_bytes(sound[-8:-4], "little") + 8
    return sound[:4] + b"\xff" * (len(sound) - 4 - footer) + sound[-footer:]


DAMAGE = {
    "not Parquet": lambda sound: b"id,name\n1,one\n2,two\n",
    "empty": lambda sound: b"",
    "magic alone": lambda sound: b"PAR1",
    "magic twice": lambda sound: b"PAR1PAR1",
    "first half": lambda sound: sound[: len(sound) // 2],
    "last byte missing": lambda sound: sound[:-1],
    "pages missing": lambda sound: sound[:4] + sound[-int.from_bytes(sound[-8:-4], "little") - 8 :],
    "pages overwritten": damage_pages,
    "footer longer than the file": lambda sound: sound[:-8] + (100_000).to_bytes(4, "little") + b"PAR1",
    "footer overwritten": lambda sound: sound[:4] + b"\xff" * (len(sound) - 12) + sound[-8:],
}


def assert_refused_everywhere(db, good, spoil, sqlstate):
    """`spoil` makes the bad file beside the good one. Returns the error for that file alone."""
    profile_id = save(db, good.parent, "kept")
    before = stored(db)
    bad = spoil(good.with_name("b.parquet"))
    errors = [
        refusal(db, bad),
        refusal(db, good.parent),
        db.fails("SELECT save_profile('new', %s)", good.parent),
        db.fails("SELECT save_profile('kept', %s)", good.parent),
        db.fails("SELECT refresh_profile(%s)", profile_id),
    ]
    assert [(error.sqlstate, str(bad) in error.message_primary) for error in errors] == [(sqlstate, True)] * 5
    assert stored(db) == before
    return errors[0]


@pytest.mark.parametrize("damage", DAMAGE)
def test_damaged_file_is_named(db, good, damage):
    def spoil(file):
        file.write_bytes(DAMAGE[damage](good.read_bytes()))
        return file

    assert_refused_everywhere(db, good, spoil, "22P04")


@pytest.mark.parametrize("plaintext_footer", [False, True])
def test_encrypted_file_says_so(db, good, plaintext_footer):
    error = assert_refused_everywhere(db, good, lambda file: write_encrypted(file, plaintext_footer), "0A000")
    assert "encrypted" in error.message_primary


def test_another_format_beside_the_data_is_named(db, good):
    good.with_name("notes.txt").write_text("These files were written on Monday.")
    error = refusal(db, good.parent)
    assert error.sqlstate == "22P04"
    assert "notes.txt" in error.message_primary


@pytest.mark.parametrize("source", ["absent.parquet", "absent/", "data/*.csv", "absent/*", "data/a.parquet/x", "bare"])
def test_no_such_file(db, folder, good, source):
    (folder / "bare").mkdir()
    (folder / "bare/_SUCCESS").touch()
    before = stored(db)
    for error in (refusal(db, folder / source), db.fails("SELECT save_profile('p', %s)", folder / source)):
        assert error.sqlstate == "58P01"
        assert str(folder / source) in error.message_primary
    assert stored(db) == before


def test_a_link_loop_is_named(db, good):
    good.with_name("loop").symlink_to(good.parent)
    db.execute("SET statement_timeout = '20s'")
    assert f'"{good.with_name("loop")}"' in refusal(db, good.parent).message_primary


# A call, its SQLSTATE, and words that the user must be told. FILE and ID stand for a good file and profile.
BAD_CALLS = [
    ("profile_parquet('')", "22023", []),
    ("profile_parquet(FILE, '{\"thread\": 2}')", "22023", ['"thread"', "threads", "partitions", "strict"]),
    ("profile_parquet(FILE, '{\"threads\": 0}')", "22023", ['"threads"']),
    ("profile_parquet(FILE, '{\"threads\": 1.5}')", "22023", ['"threads"']),
    ('profile_parquet(FILE, \'{"strict": "yes"}\')', "22023", ['"strict"', "true", "false"]),
    ('profile_parquet(FILE, \'{"modified_after": "soon"}\')', "22023", ['"modified_after"', "soon"]),
    ("profile_parquet(FILE, '[]')", "22023", ["object"]),
    ("profile_source(FILE, 'xml')", "22023", ["xml", "parquet"]),
    ("profile_source(FILE, '{\"strict\": true}')", "22023", ["options =>"]),
    ("save_profile('', FILE)", "22023", ["name"]),
    ("save_profile('p', FILE, 'xml')", "22023", ["xml", "parquet"]),
    ("save_profile('p', FILE, '{\"reset\": true}')", "22023", ["options =>"]),
    ("save_profile('p', FILE, options => '{\"rest\": true}')", "22023", ['"rest"', "reset", "partitions"]),
    ("save_profile('p', FILE, options => '{\"role\": \"both\"}')", "22023", ["source", "target"]),
    ("refresh_profile(ID, '{\"rest\": true}')", "22023", ['"rest"', "reset"]),
    ("render_ddl(ID, 'redshit')", "22023", ["redshit", "redshift", "snowflake", "duckdb"]),
    ("render_columns(ID, 'redshit')", "22023", ["redshit", "redshift"]),
    ("render_ddl(ID, 'duckdb', '{\"temporary\": true}')", "22023", ["options =>"]),
    ("render_ddl(ID, 'duckdb', options => '{\"temp\": true}')", "22023", ['"temp"', "temporary"]),
    ("find_profile('order')", "42704", ['"order"', "orders"]),
    ("render_ddl(987654, 'duckdb')", "42704", ["987654"]),
    ("render_columns(987654, 'duckdb')", "42704", ["987654"]),
    ("refresh_profile(987654)", "42704", ["987654"]),
    ("drop_profile(987654)", "42704", ["987654"]),
    ("profile_parquet(NULL)", "22004", ["path"]),
    ("profile_parquet(FILE, NULL)", "22004", ["options"]),
    ("profile_source(NULL)", "22004", ["source"]),
    ("profile_source(FILE, NULL)", "22004", ["format"]),
    ("save_profile(NULL, FILE)", "22004", ["profile_name"]),
    ("save_profile('p', NULL)", "22004", ["source"]),
    ("save_profile('p', FILE, NULL)", "22004", ["format"]),
    ("save_profile('p', FILE, options => NULL)", "22004", ["options"]),
    ("refresh_profile(NULL)", "22004", ["profile_id"]),
    ("find_profile(NULL)", "22004", ["profile_name"]),
    ("drop_profile(NULL)", "22004", ["profile_id"]),
    ("render_ddl(NULL, 'duckdb')", "22004", ["profile_id"]),
    ("render_ddl(ID, NULL)", "22004", ["dialect"]),
    ("render_ddl(ID, 'duckdb', options => NULL)", "22004", ["options"]),
    ("render_columns(NULL, 'duckdb')", "22004", ["profile_id"]),
    ("render_columns(ID, NULL)", "22004", ["dialect"]),
]


@pytest.mark.parametrize(("call", "sqlstate", "words"), BAD_CALLS, ids=[call for call, *_ in BAD_CALLS])
def test_bad_argument(db, good, call, sqlstate, words):
    profile_id = save(db, good, "orders")
    before = stored(db)
    error = db.fails("SELECT * FROM " + call.replace("ID", str(profile_id)).replace("FILE", f"'{good}'"))
    assert error.sqlstate == sqlstate, wording(error)
    assert [word for word in words if word not in wording(error)] == [], wording(error)
    assert stored(db) == before
