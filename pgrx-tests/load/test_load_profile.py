"""load_profile creates or widens a table and loads it as COPY would, all or nothing."""

from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa

from calls import save
from harness.process import HAS_PROC, threads, wait_until
from loading import load
from samples.files import write
from samples.week import DAYS, write_day
from tables import content, convert, log, shape, wait_for_waiters

LOAD = "SELECT load_profile(%s, 't')"


def two_rows(db, folder):
    return save(db, write(folder / "a.parquet", {"id": [1, 2], "v": ["a", None]}))


def trigger(db, when, body):
    db.execute(f"""CREATE FUNCTION fire() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN {body}; RETURN NEW; END $$;
                   CREATE TRIGGER fire {when} INSERT ON t FOR EACH ROW EXECUTE FUNCTION fire()""")


def test_day_by_day_and_the_log_replays(db, folder):
    for day in DAYS:
        partition = write_day(folder, day)
        assert db.value("SELECT load_profile(%s, 't', %s)", save(db, folder), partition) == 2
        if day == 1:
            db.execute("CREATE TABLE replayed (LIKE t)")
    assert db.value("SELECT load_profile(find_profile('t'), 'at_once')") == 14
    assert sorted(shape(db)) == sorted(shape(db, "at_once")) != sorted(shape(db, "replayed"))
    as_json = "SELECT to_jsonb(r) FROM {} r ORDER BY id"
    assert db.column(as_json.format("t")) == db.column(as_json.format("at_once"))
    assert db.column("SELECT id FROM t ORDER BY id") == [*range(1, 6), *range(7, 15), 3_000_000_000]
    for changes in log(db):
        db.execute("SELECT apply_changes('replayed', %s)", changes)
    assert shape(db, "replayed") == shape(db)


def test_defaults_identity_generated_columns_and_triggers(db, folder):
    db.execute("""CREATE TABLE t (n int GENERATED ALWAYS AS IDENTITY, id bigint, v text DEFAULT 'unused',
                                  d int DEFAULT 7, g bigint GENERATED ALWAYS AS (id * 2) STORED)""")
    trigger(db, "BEFORE", "NEW.v := upper(NEW.v)")
    assert db.value(LOAD, two_rows(db, folder)) == 2
    assert content(db) == ["(1,1,A,7,2)", "(2,2,,7,4)"]


def test_a_failure_leaves_rows_shape_and_log(db, folder):
    profile_id = two_rows(db, folder)
    db.execute("CREATE TABLE known (id bigint PRIMARY KEY); INSERT INTO known VALUES (1), (9)")
    db.execute("CREATE DOMAIN odd AS int CHECK (VALUE % 2 = 1)")
    for columns, state in {
        "id int CHECK (id <> 2)": "23514",
        "id odd": "23514",
        "id int, v text NOT NULL DEFAULT 'x'": "23502",
        "id int, u int UNIQUE DEFAULT 1": "23505",
        "id int REFERENCES known": "23503",
    }.items():
        db.execute(f"DROP TABLE IF EXISTS t; CREATE TABLE t ({columns}); INSERT INTO t (id) VALUES (9)")
        before = shape(db), content(db)
        assert db.fails(LOAD, profile_id).sqlstate == state
        assert (shape(db), content(db), log(db)) == (*before, [])


def test_domains_not_null_and_arrays_stay(db, folder):
    db.execute("CREATE DOMAIN small AS int2; CREATE TABLE t (id small, v int NOT NULL, a int[])")
    db.execute(LOAD, save(db, write(folder / "a.parquet", {"id": [1], "v": [2], "a": [[3]]})))
    assert (shape(db), content(db)) == (["id small", "v bigint!", "a integer[]"], ["(1,2,{3})"])


def test_widening_ignores_the_sessions_zone(db, folder):
    db.execute("SET TimeZone = 'Asia/Tokyo'; CREATE TABLE t (v timestamp); INSERT INTO t VALUES ('1970-01-01')")
    db.execute(LOAD, save(db, write(folder / "a.parquet", {"v": pa.array([0], pa.timestamp("us", "UTC"))})))
    assert db.column("SELECT extract(epoch FROM v) FROM t") == [0, 0]


def test_partitions(db, folder):
    profile_id = two_rows(db, folder)
    db.execute("CREATE TABLE t (id bigint) PARTITION BY LIST (id); CREATE TABLE one PARTITION OF t FOR VALUES IN (1)")
    assert db.fails(LOAD, profile_id).sqlstate == "23514"
    db.execute("CREATE TABLE rest PARTITION OF t DEFAULT")
    assert db.value(LOAD, profile_id) == 2
    assert (content(db, "one"), content(db, "rest")) == (["(1,a)"], ["(2,)"])


def test_privileges_and_row_security(db, folder):
    profile_id, role = two_rows(db, folder), f"loader_{db.name}"
    db.execute(f"""CREATE ROLE {role} IN ROLE pg_read_server_files, pg_read_all_data;
                   CREATE TABLE t (id bigint, v text)""")
    for step, state in [
        (f"GRANT INSERT (id) ON t TO {role}", "42501"),
        (f"GRANT INSERT (v) ON t TO {role}", None),
        ("ALTER TABLE t ENABLE ROW LEVEL SECURITY", "0A000"),
        (f"ALTER TABLE t DISABLE ROW LEVEL SECURITY, ALTER id TYPE int; GRANT ALL ON t TO {role}", "42501"),
    ]:
        db.execute(f"RESET ROLE; {step}; SET ROLE {role}")
        assert db.fails(LOAD, profile_id).sqlstate == state if state else db.value(LOAD, profile_id) == 2
    assert db.fails("SELECT apply_changes('t', %s)", [convert("id", "text")]).sqlstate == "42501"
    assert content(db) == ["(1,a)", "(2,)"]


def test_cancel(db, folder):
    profile_id = save(db, write(folder / "a.parquet", {"id": range(300_000), "v": range(300_000)}, row_group_size=999))
    db.execute("CREATE TABLE t (id int)")
    trigger(db, "BEFORE", "RAISE NOTICE 'begun'; PERFORM pg_sleep(20)")
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(db.fails, LOAD, profile_id)
        wait_until(lambda: "begun" in db.notices)
        db.connection.cancel_safe()
        assert running.result().sqlstate == "57014"
    assert not HAS_PROC or threads(db) == 1
    assert (shape(db), content(db), log(db)) == (["id integer"], [], [])


def test_a_load_inside_a_trigger(db, folder):
    profile_id = two_rows(db, folder)
    db.execute("CREATE TABLE t (id bigint, v text)")
    trigger(db, "BEFORE", f"PERFORM load_profile({profile_id}, 'nested')")
    assert db.value(LOAD, profile_id) == 2
    assert (content(db), content(db, "nested")) == (["(1,a)", "(2,)"], ["(1,a)", "(1,a)", "(2,)", "(2,)"])


def test_two_loads_that_both_widen(cluster, db, folder):
    profile_id = two_rows(db, folder)
    db.execute("CREATE TABLE t (id int)")
    with cluster.connect(db.name) as a, cluster.connect(db.name) as b, ThreadPoolExecutor(2) as pool:
        db.execute("BEGIN; LOCK t IN ACCESS SHARE MODE")
        running = [pool.submit(each.value, LOAD, profile_id) for each in (a, b)]
        try:
            wait_for_waiters(db, 2)
        finally:
            db.execute("COMMIT")
        assert [each.result() for each in running] == [2, 2]
    assert len(log(db)) == 1


def test_option_changes_comes_first(db, folder):
    db.execute("CREATE TABLE t (key text, v text); INSERT INTO t VALUES ('7', 'z')")
    changes = [{"change": "rename", "column": "key", "to": "id"}, convert("id", "bigint")]
    assert db.value("SELECT load_profile(%s, 't', NULL, %s)", two_rows(db, folder), {"changes": changes}) == 2
    assert (shape(db), content(db), log(db)) == (["id bigint", "v text"], ["(1,a)", "(2,)", "(7,z)"], [changes])


def test_the_rendered_load_runs(db, folder):
    (folder / "it's.csv").write_text("id;v\n1;a\n2;b\n")
    profile_id = db.value("SELECT save_profile('t', %s, 'csv')", folder)
    [statement] = load(db, profile_id, "postgresql", folder / "it's.csv", '"My T"', terminator=True, name_case="upper")
    arguments = f"""{profile_id}, '"My T"', '{folder}/it''s.csv', '{{"name_case":"upper"}}'"""
    assert statement == f"SELECT load_profile({arguments});"
    assert db.value(statement) == 2
    assert db.rows('TABLE "My T"') == [{"ID": 1, "V": "a"}, {"ID": 2, "V": "b"}]
