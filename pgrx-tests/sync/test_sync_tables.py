"""A sync beside its table's owner: the table's own features, rejects, failures, and what outlasts a rename."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from calls import save, wording
from harness.process import wait_until
from scanning import write_as
from syncing import SYNC, sync, table

MODES = [{"mode": "append"}, {"mode": "mirror"}, {"mode": "upsert", "key": ["id"]}]
REJECTS = "SELECT table_name, file, row_number, column_name, value FROM v_sql_profile_reject ORDER BY 2, 3"
STORED = """SELECT (SELECT json_agg(f) FROM v_sql_profile_loaded_file f), (SELECT json_agg(t) FROM t),
                   (SELECT json_agg(v) FROM v_sql_profile_version v)"""


def put(folder, name, **columns):
    return write_as("csv", folder, name, **columns)


def test_a_new_table_takes_longer_values_under_a_view(db, folder):
    put(folder, "a", note=["a"], price=["1.5"], empty=[None], id=[1])
    save(db, folder)
    sync(db)
    db.execute("CREATE VIEW v AS SELECT note, price, id FROM t")
    put(folder, "b", note=["x" * 500], price=["12345.678"], empty=["2024-01-31"], id=[2])
    assert sync(db) == (1, 1, 0, 0)
    types = "SELECT format_type(atttypid, atttypmod) FROM pg_attribute WHERE attrelid = 't'::regclass AND attnum > 0"
    assert db.column(types) == ["text", "numeric", "date", "integer"]
    put(folder, "c", id=[2**40])
    before, error = db.rows(STORED), db.fails(SYNC, {})
    assert ("view" in error.message_primary, "view" in error.message_hint, db.rows(STORED)) == (True, True, before)


@pytest.mark.parametrize("mode", MODES)
def test_the_tables_partitions_triggers_and_defaults_work(db, folder, mode):
    db.execute("""
        CREATE TABLE t (id int, note text CHECK (note <> 'bad'), seen int DEFAULT 7) PARTITION BY HASH (id);
        CREATE TABLE t0 PARTITION OF t FOR VALUES WITH (MODULUS 2, REMAINDER 0);
        CREATE TABLE t1 PARTITION OF t FOR VALUES WITH (MODULUS 2, REMAINDER 1);
        CREATE FUNCTION shout() RETURNS trigger LANGUAGE plpgsql
            AS 'BEGIN NEW.note := replace(NEW.note, ''.'', ''!''); RETURN NEW; END';
        CREATE TRIGGER shout BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION shout()""")
    put(folder, "a", id=[1, 2], note=["a.", "b."])
    save(db, folder)
    assert (sync(db, **mode), db.warnings) == ((1, 2, 0, 0), [])
    put(folder, "b", id=[3], note=["c."], more=[1]), put(folder, "c", id=[4], note=["bad"])
    before, error = db.rows(STORED), db.fails(SYNC, {})
    assert (error.sqlstate, "sync again" in error.message_hint, db.rows(STORED)) == ("23514", True, before)
    (folder / "c.csv").unlink()
    assert (sync(db), table(db, "id, note, seen")) == ((1, 1, 0, 0), [(1, "a!", 7), (2, "b!", 7), (3, "c!", 7)])


@pytest.mark.parametrize("mode", MODES)
def test_two_syncs_together_load_once_and_block_no_reader(cluster, db, folder, mode):
    put(folder, "a", id=[1])
    save(db, folder)
    sync(db, **mode)
    put(folder, "b", id=[2])
    with cluster.connect(db.name) as other, cluster.connect(db.name) as reader, ThreadPoolExecutor() as pool:
        reader.execute("SET lock_timeout = '5s'; BEGIN; SELECT FROM t")
        db.execute("BEGIN")
        assert sync(db)[0] == 1
        second = pool.submit(sync, other)
        wait_until(lambda: reader.value("SELECT count(*) FROM pg_locks WHERE NOT granted") == 1)
        assert table(reader, "id") == [(1,)]
        db.execute("COMMIT")
        assert (second.result(), table(db, "id")) == ((0, 0, 0, 0), [(1,), (2,)])


def test_an_older_snapshot_cannot_load_twice(cluster, db, folder):
    put(folder, "a", id=[1])
    save(db, folder)
    with cluster.connect(db.name) as other:
        other.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT FROM t_sql_profile_table")
        sync(db)
        assert other.fails(SYNC, {}).sqlstate == "40001"


def test_the_record_follows_the_table(cluster, db, empty_db, folder):
    put(folder, "a", id=[1])
    save(db, folder)
    sync(db)
    db.execute("ALTER TABLE t RENAME TO renamed")
    renamed = "SELECT files FROM sync_profile(find_profile('t'), 'renamed')"
    assert (db.value(renamed), sync(db)[0]) == (0, 1)
    db.execute("DROP TABLE t; CREATE TABLE t (id int)")
    assert (sync(db)[0], db.warnings) == (1, [])
    db.execute("DROP TABLE t")
    restored = cluster.run("psql", "-v", "ON_ERROR_STOP=1", empty_db.name, input=cluster.run("pg_dump", db.name).stdout)
    assert restored.returncode == 0, restored.stderr
    put(folder, "b", id=[2])
    assert (empty_db.value(renamed), table(empty_db, name="renamed"), sync(empty_db)[0]) == (1, [(1,), (2,)], 2)


def test_rows_that_the_record_does_not_explain_are_warned_of(db, folder):
    db.execute("CREATE TABLE t AS SELECT 9 AS id")
    put(folder, "a", id=[1])
    save(db, folder)
    assert sync(db) == (1, 1, 0, 0) and ["no sync has loaded" in warning for warning in db.warnings] == [True]
    assert (sync(db), db.warnings) == ((0, 0, 0, 0), [])
    db.execute("TRUNCATE t")
    assert sync(db) == (0, 0, 0, 0) and ["reload" in warning for warning in db.warnings] == [True]
    assert (sync(db, reload=True), db.warnings, table(db)) == ((1, 1, 0, 0), [], [(1,)])


def test_rejects_are_kept_and_counted_for_each_night(db, folder):
    put(folder, "a", id=[1], day=["2024-01-31"])
    save(db, folder)
    sync(db)
    (folder / "b.csv").write_text("id,day\n2,2024-02-01\n3,a,b\n\nfour,2024-02-01\n5,\n6\n7,soon\n")
    assert "max_rejects" in wording(db.fails(SYNC, {}))
    assert "than the 3 of" in wording(db.fails(SYNC, {"max_rejects": 3}))
    assert sync(db, max_rejects=4) == (1, 2, 0, 4)
    assert sum(warning.startswith("skipped a row") for warning in db.warnings) == 4
    assert db.execute(REJECTS).fetchall() == [
        ("t", "b.csv", 2, None, "3,a,b"),
        ("t", "b.csv", 3, "id", "four"),
        ("t", "b.csv", 5, None, "6"),
        ("t", "b.csv", 6, "day", "soon"),
    ]
    put(folder, "c", id=[8], day=["2024-02-02"])
    assert (sync(db), table(db, "id")) == ((1, 1, 0, 0), [(1,), (2,), (5,), (8,)])
    db.execute("SELECT prune_profile_history('0')")
    assert (db.rows(REJECTS), sync(db)) == ([], (0, 0, 0, 0))


@pytest.mark.parametrize("format", ["parquet", "ndjson"])
def test_a_row_that_does_not_convert_is_set_aside_among_many(db, folder, format):
    notes = ["a\0" if number % 30_000 == 7 else "a" for number in range(70_000)]
    file = write_as(format, folder, id=list(range(70_000)), note=notes)
    scanned = "SELECT count(*) FROM scan_source(%s, options => '{\"max_rejects\": 3}') t (id int, note text)"
    assert (db.value(scanned, file), len(db.warnings)) == (69_997, 3)
    save(db, folder)
    db.execute("CREATE TABLE t (id bigint CONSTRAINT small CHECK (id < 65000), note text)")
    assert "row 65001 of file" in db.fails(SYNC, {"max_rejects": 3}).context
    db.execute("ALTER TABLE t DROP CONSTRAINT small")
    assert sync(db, max_rejects=3) == (1, 69_997, 0, 3)
    assert [reject[2:] for reject in db.execute(REJECTS)] == [(row, "note", r"a\u{0}") for row in (8, 30_008, 60_008)]


def test_rejects_are_only_for_those_who_may_read_the_table(db, folder):
    db.execute("CREATE TABLE t (id int)")
    put(folder, "a", id=["secret", 1])
    save(db, folder)
    db.execute(
        f"CREATE ROLE {db.name}; GRANT ALL ON ALL TABLES IN SCHEMA public TO {db.name}; REVOKE ALL ON t FROM {db.name}"
    )
    db.execute("SELECT set_config('schema_profile.allowed_paths', %s, false)", folder)
    db.execute(f"SET ROLE {db.name}")
    assert db.fails(SYNC, {}).sqlstate == "42501"
    db.execute(f"RESET ROLE; GRANT INSERT ON t TO {db.name}; SET ROLE {db.name}")
    assert sync(db, max_rejects=1) == (1, 1, 0, 1)
    assert (db.rows(REJECTS), db.rows("SELECT * FROM t_sql_profile_reject")) == ([], [])
    db.execute(f"RESET ROLE; GRANT SELECT ON t TO {db.name}; SET ROLE {db.name}")
    assert db.column("SELECT value FROM v_sql_profile_reject") == ["secret"]


def test_only_the_refreshs_options_are_stored(db, folder):
    put(folder, "a", id=[1])
    save(db, folder)
    sync(db, max_rejects=1, min_age="0", name_case="lower", refuse="breaking")
    assert db.value("SELECT agent_arg_data FROM t_sql_profile_table").count('options={"refuse":"breaking"}') == 1
    assert "mode" in db.fails(SYNC, {"mod": "mirror"}).message_hint
    put(folder, "b", id=["x"])
    assert db.fails(SYNC, {}).sqlstate == "23000"
