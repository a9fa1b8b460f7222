"""validate_changes and apply_changes: every value converts, or nothing changes."""

from concurrent.futures import ThreadPoolExecutor

from harness.process import wait_until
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
