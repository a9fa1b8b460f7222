"""Constraints, triggers, hooks and clients see of a load what they see of COPY."""

import psycopg
import pytest

from calls import save
from harness import audit
from harness.process import HAS_PROC, memory_bytes, worker_peak_bytes
from samples.files import write
from scanning import write_as
from tables import content

LOAD = "SELECT load_profile(%s, 't')"
FIELDS = [
    "sqlstate",
    "message_primary",
    "message_detail",
    "message_hint",
    "schema_name",
    "table_name",
    "column_name",
    "datatype_name",
    "constraint_name",
    "source_file",
    "source_line",
    "source_function",
]
RAISE = """RAISE 'no café' USING ERRCODE = 'AB123', DETAIL = 'd', HINT = 'h', COLUMN = 'c', CONSTRAINT = 'k',
           DATATYPE = 'y', TABLE = 'b', SCHEMA = 's'"""
RAISE_AGAIN = f"""BEGIN {RAISE}; EXCEPTION WHEN OTHERS THEN
                  BEGIN PERFORM 1 / 0; EXCEPTION WHEN OTHERS THEN NULL; END; RAISE; END"""


def trigger(body, when="BEFORE INSERT ON t FOR EACH ROW"):
    return f"""CREATE FUNCTION fire() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN {body}; RETURN NEW; END $$;
               CREATE TRIGGER fire {when} EXECUTE FUNCTION fire()"""


def fields(error):
    return {name: getattr(error, name) for name in FIELDS}


def copy_binary(db):
    with db.connection.cursor().copy("COPY t (id, v) FROM STDIN (FORMAT binary)") as copy:
        copy.set_types(["int8", "text"])
        copy.write_row((1, "a"))
        copy.write_row((2, "b"))


@pytest.fixture
def two_rows(db, folder):
    write(folder / "a.parquet", {"id": [1], "v": ["a"]})
    write(folder / "b.parquet", {"id": [2], "v": ["b"]})
    return save(db, folder)


@pytest.mark.parametrize(
    ("setup", "file"),
    [
        ("ALTER TABLE t ADD CONSTRAINT small CHECK (id < 2)", "b"),
        ("ALTER TABLE t ADD u int UNIQUE DEFAULT 1", "b"),
        ("ALTER TABLE t ADD n int NOT NULL", "a"),
        ("CREATE DOMAIN odd AS bigint CHECK (VALUE % 2 = 1); ALTER TABLE t ALTER id TYPE odd", "b"),
        ("CREATE TABLE known (id bigint PRIMARY KEY); ALTER TABLE t ADD FOREIGN KEY (id) REFERENCES known", None),
        (trigger(RAISE), "a"),
        (trigger(RAISE_AGAIN), "a"),
        (trigger(RAISE, "AFTER INSERT ON t"), None),
    ],
)
def test_errors_are_those_of_copy(db, folder, two_rows, setup, file):
    db.execute(f"CREATE TABLE t (id bigint, v text); {setup}")
    with pytest.raises(psycopg.Error) as copied:
        copy_binary(db)
    error, expected = db.fails(LOAD, two_rows), copied.value.diag
    assert fields(error) == fields(expected)
    assert error.context == (
        f'{expected.context}\nrow 1 of file "{folder}/{file}.parquet"' if file else expected.context
    )


def test_a_caller_catches_the_code_and_sees_each_context_once(db, two_rows):
    db.execute(f"CREATE TABLE t (id bigint, v text); {trigger(RAISE)}")
    call = f"PERFORM load_profile({two_rows}, 't')"
    db.execute(f"DO $$ BEGIN {call}; EXCEPTION WHEN SQLSTATE 'AB123' THEN RAISE NOTICE 'caught'; END $$")
    assert db.notices == ["caught"]
    lines = db.fails(f"DO $$ BEGIN {call}; END $$").context.splitlines()
    assert [line.split()[0] for line in lines] == ["PL/pgSQL", "COPY", "row", "SQL", "PL/pgSQL"]


def test_errors_of_users_code_pass_through_other_calls(db, folder, two_rows):
    db.execute(f"""CREATE TABLE t (id int); {trigger(RAISE, "BEFORE INSERT ON t_sql_profile_column")};
                   CREATE FUNCTION fail() RETURNS bool LANGUAGE plpgsql AS $$ BEGIN {RAISE}; END $$;
                   CREATE DOMAIN failing AS bigint CHECK (fail());
                   CREATE FUNCTION stop() RETURNS event_trigger LANGUAGE plpgsql AS $$ BEGIN {RAISE}; END $$;
                   CREATE EVENT TRIGGER stop ON ddl_command_start EXECUTE FUNCTION stop()""")
    for call in [
        f"save_profile('other', '{folder}')",
        f"load_profile({two_rows}, 't')",
        f"load_profile({two_rows}, 'new')",
        f"scan_source('{folder}') AS s(id failing)",
        "profile_source('SELECT fail()', 'query')",
    ]:
        error = db.fails(f"SELECT * FROM {call}")
        assert (error.sqlstate, error.constraint_name, error.message_hint) == ("AB123", "k", "h"), call
        assert error.message_primary.endswith("no café") and "at RAISE" in error.context


def test_only_the_file_that_fails_is_named(db, folder):
    write(folder / "part-0.parquet", {"id": [1]})
    profile_id = save(db, folder)
    write(folder / "part-1.parquet", {"id": ["x"]})
    error = db.fails(LOAD, profile_id)
    assert error.message_primary.startswith(f'column "id" in row 1 of file "{folder}/part-1.parquet" does not fit')
    assert "part-0" not in f"{error.message_primary} {error.message_detail} {error.context}"


def test_a_permission_hook_sees_what_copy_shows_it(cluster, db, two_rows):
    db.execute("CREATE TABLE t (other int, id bigint, v text)")
    audit.install(cluster, db)
    copy_binary(db)
    copied = audit.seen(db, "t")
    db.execute(LOAD, two_rows)
    assert audit.seen(db, "t") == copied == ["a id v"]
    db.execute("SET audit.deny = 't'")
    assert db.fails(LOAD, two_rows).message_primary == "audit denies t"
    db.execute("RESET audit.deny")
    assert len(content(db)) == 4


@pytest.mark.parametrize(("encoding", "word"), [("UTF8", "日é"), ("LATIN1", "ñé")])
def test_a_latin1_client_gets_its_notices_and_the_table_its_values(cluster, folder, encoding, word):
    odd = f"{word}\t\\N\r\n\\."
    columns = {"v": [odd, None], "d": ["é", "x"], "a": [["é", None, "NULL"], None], "j": [{"k": odd}, None]}
    write(folder / "a.parquet", columns | {"f": [0.1 + 0.2, None], "b": [b"\0\xff", b""]})
    with cluster.connect(cluster.create_database(encoding)) as db:
        db.execute(f"""CREATE EXTENSION schema_profile; SELECT setup_profile_storage();
            CREATE FUNCTION tell() RETURNS bool LANGUAGE plpgsql AS $$ BEGIN RAISE NOTICE 'thé'; RETURN true; END $$;
            CREATE DOMAIN told AS text CHECK (tell());
            CREATE TABLE t (v text, d told, a told[], j jsonb, f float8, b bytea); {trigger("RAISE NOTICE 'café'")}""")
        profile_id = save(db, folder)
        db.execute("SET client_encoding = LATIN1; SET array_nulls = off; SET extra_float_digits = -3")
        db.execute(LOAD, profile_id)
        assert sorted(db.notices) == ["café"] * 2 + ["thé"] * 5
        db.execute("CREATE TABLE scanned AS SELECT * FROM scan_source_as(NULL::t, %s)", folder)
        assert db.notices == ["thé"] * 5
        db.execute("SET client_encoding = UTF8; RESET extra_float_digits")
        for table in "t", "scanned":
            assert db.execute(f"SELECT v, d::text, a::text[], j, f, b FROM {table}").fetchall() == [
                (odd, "é", ["é", None, "NULL"], {"k": odd}, 0.1 + 0.2, b"\0\xff"),
                (None, "x", None, None, None, b""),
            ]


def test_types_without_binary_input(db, folder):
    item = "postgres=r/postgres"
    columns = {"i": [item, None], "d": [item, None], "a": [[item, None], []], "e": [[item], None], "n": [1, 2]}
    profile_id = save(db, write(folder / "a.parquet", columns))
    db.execute("CREATE DOMAIN item AS aclitem; CREATE TABLE t (i aclitem, d item, a aclitem[], e item[], n bigint)")
    assert db.value(LOAD, profile_id) == 2
    assert content(db) == ["(,,{},,2)", f'({item},{item},"{{{item},NULL}}",{{{item}}},1)']
    assert content(db, f"scan_source_as(NULL::t, '{folder}')") == content(db)
    error = db.fails("SELECT load_profile(%s, 't', %s)", profile_id, write(folder / "b.parquet", {"i": [item, "?"]}))
    assert error.sqlstate == "22P02" and f'column "i" in row 2 of file "{folder}/b.parquet"' in error.message_primary


@pytest.mark.skipif(not HAS_PROC, reason="needs /proc")
@pytest.mark.parametrize("way", ["load", "load with a trigger", "load as text", "scan"])
def test_large_rows_are_held_by_bytes(cluster, db, folder, way):
    profile_id = db.value("SELECT save_profile('t', %s, 'ndjson')", write_as("ndjson", folder, v=["a"]))
    write_as("ndjson", folder, v=["a"] * 50_000 + ["b" * (1 << 20)] * 100)
    db.execute("CREATE TABLE t (v text)")
    if way == "load with a trigger":
        db.execute(trigger("RAISE NOTICE 'once'", "AFTER INSERT ON t"))
    with cluster.connect(db.name) as fresh:
        fresh.execute("SET schema_profile.memory_limit = '32MB'; SELECT find_profile('t')")
        fresh.execute("SET client_encoding = %s", "LATIN1" if way == "load as text" else "UTF8")
        before = memory_bytes(fresh, "VmHWM")
        scanning = f"SELECT count(*) FROM scan_source('{folder}', 'ndjson') AS s(v text)"
        counts, sql = [], scanning if way == "scan" else LOAD % profile_id
        assert 0 < worker_peak_bytes(fresh, lambda: counts.append(fresh.value(sql))) < 32 << 20
        assert counts == [50_100]
        assert memory_bytes(fresh, "VmHWM") - before < 32 << 20
        assert fresh.notices.count("once") == (way == "load with a trigger")
    assert db.value("SELECT coalesce(sum(length(v)), 0) FROM t") == (0 if way == "scan" else 50_000 + (100 << 20))


def test_a_row_is_counted_in_its_file_after_large_rows(db, folder):
    write(folder / "a.parquet", {"v": ["a", "b"]})
    write(folder / "b.parquet", {"v": ["c" * 100_000, "d", "stop"]})
    db.execute("CREATE TABLE t (v text CHECK (v <> 'stop'))")
    assert db.fails(LOAD, save(db, folder)).context.endswith(f'row 3 of file "{folder}/b.parquet"')
