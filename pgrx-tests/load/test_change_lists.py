"""validate_changes and apply_changes: every value converts, or nothing changes."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.process import HAS_PROC, memory_bytes, wait_until
from tables import content, convert, log, shape, wait_for_waiters

APPLY, VALIDATE = "SELECT apply_changes('t', %s)", "SELECT * FROM validate_changes('t', %s)"
TYPES = """CREATE TYPE mood AS ENUM ('ok'); CREATE DOMAIN positive AS int NOT NULL CHECK (VALUE > 0);
           CREATE DOMAIN short AS varchar(2)"""


def one_value(db, sql_type, value):
    db.execute(f"DROP TABLE IF EXISTS t; CREATE TABLE t (v {sql_type}); INSERT INTO t VALUES (%s)", value)


def test_each_kind_in_a_chain_with_hostile_names(db):
    odd = 'x"; DROP TABLE t; --'
    db.execute("CREATE TABLE t (a text, b int); CREATE TABLE copy (LIKE t); INSERT INTO t VALUES ('12', 1), (NULL, 2)")
    changes = [
        convert("a", "int"),
        {"change": "rename", "column": "a", "to": odd},
        {"change": "delete", "column": "b"},
        {"change": "append", "column": "a", "type": "text"},
        convert(odd, "numeric(4,1)"),
        convert("a", "date -- comment"),
    ]
    assert db.rows(VALIDATE, changes) == []
    db.execute(APPLY, changes)
    assert (content(db), log(db)) == (["(,)", "(12.0,)"], [changes])
    db.execute("SELECT apply_changes('copy', changes) FROM v_sql_profile_change_log")
    assert shape(db) == shape(db, "copy") == [f"{odd} numeric(4,1)", "a date"]


def test_the_first_hundred_offenders_and_the_total(db):
    db.execute("CREATE TABLE t AS SELECT n::text AS v FROM generate_series(32701, 32917) n")
    changes = [convert("v", "int"), convert("v", "smallint")]
    rows = db.rows(VALIDATE, changes)
    assert [(row["value"], row["total"]) for row in rows] == [(str(n), 150) for n in range(32768, 32868)]
    assert (rows[0]["column_name"], rows[0]["row_id"]) == ("v", "(0,68)")
    error = db.fails(APPLY, changes)
    assert (error.sqlstate, error.message_primary) == ("22P02", '150 values of table "public"."t" cannot be converted')
    assert (len(error.message_detail.splitlines()), shape(db), log(db)) == (100, ["v text"], [])


def test_nothing_is_rounded_cut_or_nulled(db):
    db.execute(TYPES)
    accepted = []
    for case in [
        ("numeric", "1.5", "int"),
        ("numeric", "1.25", "numeric(3,1)"),
        ("bigint", "16777217", "real"),
        ("float8", "0.123456789012", "real"),
        ("text", "", "int"),
        ("text", "abc", "varchar(2)"),
        ("text", "ab ", "varchar(2)"),
        ("text", "abc", "short"),
        ("text", "x" * 64, "name"),
        ("interval", "1.5 seconds", "interval(0)"),
        ("timestamp", "2024-01-01 10:00", "date"),
        ("timestamp", "2024-01-01 10:00:00.5", "timestamp(0)"),
        ("text", "sad", "mood"),
        ("int", "0", "positive"),
        ("int", None, "positive"),
        ("numeric[]", "{1.5}", "int[]"),
        ("text[]", "{abc}", "varchar(2)[]"),
    ]:
        one_value(db, *case[:2])
        if [row["total"] for row in db.rows(VALIDATE, [convert("v", case[2])])] != [1]:
            accepted.append(case)
        else:
            assert db.fails(APPLY, [convert("v", case[2])]).sqlstate == "22P02"
    assert accepted == []


def test_conversions(db):
    db.execute(TYPES)
    for before, value, after, expected in [
        ("numeric", "2.00", "integer", "2"),
        ("text", "ok", "mood", "ok"),
        ("mood", "ok", "short", "ok"),
        ("text", "3", "positive", "3"),
        ("text[]", "{1,NULL}", "integer[]", "{1,NULL}"),
        ("text[]", "{ok}", "mood[]", "{ok}"),
        ("int[]", "{1,2}", "jsonb", "[1, 2]"),
        ("timestamp", "2024-01-01", "date", "2024-01-01"),
        ("text", "1 day", "interval", "1 day"),
        ("bytea", "\\x00ff", "bytea", "\\x00ff"),
    ]:
        one_value(db, before, value)
        db.execute(APPLY, [convert("v", after)])
        assert (shape(db), db.value("SELECT v::text FROM t")) == ([f"v {after}"], expected)


def test_bad_lists(db):
    one_value(db, "text", "1")
    for changes, states in [
        ({}, {"22023"}),
        ([{"change": "drop", "column": "v"}], {"22023"}),
        ([convert("w", "int")], {"42703"}),
        ([convert("v", "money")], {"0A000"}),
        ([convert("v", "nothing")], {"42704"}),
        ([convert("v", "int); DROP TABLE t; --")], {"42601", "42704"}),
        ([convert("v", "int USING 0")], {"42601", "42704"}),
        ([{"change": "append", "column": "v", "type": "int"}], {"42701"}),
        ([{"change": "rename", "column": "v", "to": "x" * 64}], {"42602"}),
    ]:
        assert {db.fails(call, changes).sqlstate for call in (VALIDATE, APPLY)} <= states
    assert (shape(db), content(db), log(db)) == (["v text"], ["(1)"], [])


def test_a_write_in_progress_is_waited_for_and_checked(cluster, db):
    one_value(db, "text", "1")
    with ThreadPoolExecutor(1) as pool, cluster.connect(db.name) as writer:
        writer.execute("BEGIN; INSERT INTO t VALUES ('x')")
        assert db.rows(VALIDATE, [convert("v", "int")]) == []
        running = pool.submit(db.fails, APPLY, [convert("v", "int")])
        wait_for_waiters(writer, 1)
        writer.execute("COMMIT")
        assert running.result().message_primary == '1 value of table "public"."t" cannot be converted'


def test_the_check_reports_progress_admits_readers_and_can_be_cancelled(cluster, db):
    db.execute("""CREATE TABLE t AS SELECT generate_series(1, 20000) AS v;
                  CREATE DOMAIN slow AS int CHECK (pg_sleep(0.001)::text = '')""")
    with cluster.connect(db.name) as other, ThreadPoolExecutor(1) as pool:
        running = pool.submit(db.fails, APPLY, [convert("v", "slow")])
        wait_until(lambda: db.notices)
        assert db.notices[0].startswith("checked ")
        other.execute("SET lock_timeout = '100ms'")
        assert other.value("SELECT count(*) FROM t") == 20000
        assert other.fails("INSERT INTO t VALUES (1)").sqlstate == "55P03"
        db.connection.cancel_safe()
        assert running.result().sqlstate == "57014"
    assert (shape(db), log(db)) == (["v integer"], [])


@pytest.mark.parametrize(("inserted", "after"), [("2", "v integer"), ("x", "v text")])
def test_a_reader_can_go_on_to_write_while_a_convert_waits(cluster, db, inserted, after):
    one_value(db, "text", "1")
    with ThreadPoolExecutor(1) as pool, cluster.connect(db.name) as application:
        application.execute("BEGIN; SELECT * FROM t")
        running = pool.submit(db.execute if inserted == "2" else db.fails, APPLY, [convert("v", "int")])
        wait_for_waiters(application, 1)
        application.execute("INSERT INTO t VALUES (%s); COMMIT", inserted)
        running.result()
    assert (shape(db), content(db)) == ([after], ["(1)", f"({inserted})"])


def test_a_list_rewrites_the_table_once(db):
    db.execute("""
        CREATE DOMAIN checked AS int CHECK (VALUE > 0); CREATE SEQUENCE rewrites;
        CREATE TABLE t (a text, b int, c boolean, gone int); INSERT INTO t VALUES ('01', 2, true, 3);
        CREATE FUNCTION count_rewrite() RETURNS event_trigger LANGUAGE plpgsql
            AS $$ BEGIN PERFORM nextval('rewrites'); END $$;
        CREATE EVENT TRIGGER counting ON table_rewrite EXECUTE FUNCTION count_rewrite()""")
    changes = [
        convert("a", "int"),
        {"change": "rename", "column": "a", "to": "first"},
        {"change": "append", "column": "a", "type": "checked"},
        convert("b", "numeric(3,1)"),
        convert("gone", "text"),
        {"change": "delete", "column": "gone"},
        convert("first", "text"),
        convert("c", "boolean"),
        convert("c", "jsonb"),
    ]
    db.execute(APPLY, changes)
    assert (shape(db), content(db)) == (["first text", "b numeric(3,1)", "c jsonb", "a checked"], ["(1,2.0,true,)"])
    assert db.value("SELECT nextval('rewrites')") == 2


def test_a_column_can_be_converted_over_and_over(db):
    one_value(db, "int", 7)
    db.execute(APPLY, [convert("v", "real"), convert("v", "bigint")] * 20)
    assert (shape(db), content(db)) == (["v bigint"], ["(7)"])


def test_a_convert_keeps_collation_and_storage(db):
    db.execute('CREATE TABLE t (v varchar(16) COLLATE "POSIX"); ALTER TABLE t ALTER v SET STORAGE EXTERNAL')
    db.execute(APPLY, [convert("v", "varchar(32)"), {"change": "rename", "column": "v", "to": "w"}])
    sql = "SELECT attcollation::regcollation::text, attstorage FROM pg_attribute WHERE attrelid = 't'::regclass"
    assert db.execute(f"{sql} AND attname = 'w'").fetchall() == [('"POSIX"', "e")]
    db.execute(APPLY, [convert("w", "int")])
    assert shape(db) == ["w integer"]


@pytest.mark.skipif(not HAS_PROC, reason="needs /proc")
@pytest.mark.parametrize(
    "call",
    [
        "profile_source('SELECT repeat(n::text, 700000) FROM generate_series(100, 227) n', 'query')",
        "profile_source('t', 'table')",
        """validate_changes('t', '[{"change": "convert", "column": "v", "type": "text"}]')""",
        """validate_changes('t', '[{"change": "convert", "column": "v", "type": "inet"}]')""",
    ],
)
def test_large_rows_are_held_within_the_memory_limit(cluster, db, call):
    db.execute("CREATE TABLE t AS SELECT repeat('x', 1000000)::bytea AS v FROM generate_series(1, 128)")
    with cluster.connect(db.name) as fresh:
        fresh.execute("SELECT profile_source('SELECT 1', 'query'); SET schema_profile.memory_limit = '32MB'")
        before = memory_bytes(fresh, "VmHWM")
        fresh.execute(f"SELECT count(*) FROM {call}")
        assert memory_bytes(fresh, "VmHWM") - before < 32 << 20
