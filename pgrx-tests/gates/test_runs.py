"""The run log, its upkeep, and `refresh_profiles`."""

from gating import refresh, runs, save
from history import ID, engine
from samples.files import write
from syncing import dated, sync

FIRST_RUNS = "SELECT run FROM t_sql_profile_file ORDER BY path"
KEPT = """SELECT (SELECT count(*) FROM t_sql_profile_run), (SELECT count(*) FROM t_sql_profile_alert),
                 (SELECT count(*) FROM t_sql_profile_baseline)"""


def test_each_run_counts_what_was_new(db, folder):
    first = dated(write(folder / "a.parquet", {"id": [1, 2]}), 1000)
    save(db, folder)
    refresh(db)
    second = dated(write(folder / "b.parquet", {"id": [3]}), 1000)
    db.execute("SET schema_profile.batch_run_num = 7")
    sync(db)
    refresh(db, rescan=True)
    refresh(db, binary_as_string=True)
    assert db.column(FIRST_RUNS) == [1, 3]
    write(first, {"id": [1, 2, 4]})
    second.unlink()
    refresh(db)
    assert runs(db) == [(1, 0, 2, 2), (0, 0, 0, 2), (1, 0, 1, 3), (0, 0, 0, 3), (0, 0, 0, 3), (1, 1, 3, 3)]
    assert runs(db, "run, version, batch_run_num, error")[1:3] == [(2, 1, None, None), (3, 1, 7, None)]
    assert db.column(FIRST_RUNS) == [6]
    first.unlink()
    sync(db)
    sync(db)
    assert runs(db)[-2:] == [(0, 1, 0, 0), (0, 0, 0, 0)]


def test_pruning_and_dropping_cover_it(db, folder):
    write(folder / "a.parquet", {"id": [1], "email": ["x"]})
    id = save(db, folder)
    write(folder / "b.parquet", {"id": [1]})
    refresh(db)
    refresh(db)
    db.execute("SELECT prune_profile_history('1 day')")
    assert db.execute(KEPT).fetchone() == (3, 1, 1)
    db.execute("SELECT prune_profile_history('0')")
    refresh(db)
    assert runs(db, "run") == [(3,), (4,)] and db.execute(KEPT).fetchone() == (2, 0, 1)
    db.execute("SELECT drop_profile(%s)", id)
    assert db.execute(KEPT).fetchone() == (0, 0, 0)
    save(db, folder)
    db.execute("DELETE FROM t_sql_profile_table; SELECT prune_profile_history('1 day')")
    assert db.execute(KEPT).fetchone() == (0, 0, 0)


def test_saves_work_before_setup_and_their_files_are_not_new_after_it(db, folder):
    db.execute("""DROP TABLE t_sql_profile_source, t_sql_profile_alert, t_sql_profile_run, t_sql_profile_baseline;
                  ALTER TABLE t_sql_profile_file DROP run""")
    write(folder / "a.parquet", {"id": [1], "email": ["x"]})
    save(db, folder)
    assert "setup_profile_storage" in db.fails("TABLE v_sql_profile_run").message_hint
    db.execute("SELECT setup_profile_storage()")
    write(folder / "b.parquet", {"id": [1]})
    assert refresh(db) == [("email", "column_missing")]
    assert runs(db) == [(1, 0, 1, 2)] and db.column(FIRST_RUNS) == [0, 1]


def test_one_failure_stops_no_other(db, folder):
    for name in ("bad", "good"):
        (folder / name).mkdir()
        (folder / name / "a.ndjson").write_text('{"id": 1}\n')
        db.execute("SELECT save_profile(%s, %s)", name, folder / name)
    engine(db, ID, name="engine")
    db.execute("SELECT save_profile('query', 'SELECT 1 AS a', 'query')")
    (folder / "bad/b.ndjson").write_text('{"id": {"secret": 1, "secret": 2}}\n')
    (folder / "good/b.ndjson").write_text('{"id": 2}\n')
    db.execute("SET search_path = ''")
    db.execute("CALL public.refresh_profiles()")
    assert len(db.warnings) == 1 and 'profile "bad"' in db.warnings[0] and "secret" in db.warnings[0]
    db.execute("RESET search_path")
    failed, passed = db.rows("SELECT * FROM v_sql_profile_run WHERE run = 2 ORDER BY profile_name")
    assert "b.ndjson" in failed["error"] and "secret" not in failed["error"]
    assert (passed["error"], passed["files_read"]) == (None, 1)
    db.execute("CALL refresh_profiles('q%%', %s)", {"allow_query": True})
    assert db.column("SELECT max(run) FROM v_sql_profile_run GROUP BY profile_id") == [2, 2, 2]
    assert db.fails("CALL refresh_profiles(NULL)").sqlstate == "22004"


def test_a_cancel_stops_it_and_keeps_what_was_committed(db, folder):
    write(folder / "a.parquet", {"id": [1]})
    for name in "abcd":
        db.execute("SELECT save_profile(%s, %s)", name, folder)
    db.execute("""
        CREATE FUNCTION trouble() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            IF NEW.profile_id = find_profile('b') THEN RAISE 'not today'; END IF;
            IF NEW.profile_id = find_profile('c') THEN
                PERFORM pg_cancel_backend(pg_backend_pid()), pg_sleep(60);
            END IF;
            RETURN NEW;
        END $$;
        CREATE TRIGGER trouble BEFORE UPDATE ON t_sql_profile_table FOR EACH ROW EXECUTE FUNCTION trouble()""")
    assert db.fails("CALL refresh_profiles()").sqlstate == "57014"
    second = db.execute("SELECT profile_name, error FROM v_sql_profile_run WHERE run = 2 ORDER BY 1").fetchall()
    assert second == [("a", None), ("b", "not today")]
