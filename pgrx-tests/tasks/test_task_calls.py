"""What a task runs, when it starts, and what it reports."""

import pytest

from background import START, TO_INTEGER, ended, prepare_sync, run, task, wait_for_no_worker
from harness.process import wait_until
from harness.standby import standby

VALIDATE = {"target": "t", "changes": TO_INTEGER}


def test_a_change_list_is_validated_and_applied(db):
    name = '"t\'; DROP TABLE x; --"'
    db.execute(f"CREATE TABLE {name} AS SELECT unnest(ARRAY['1', 'é']) AS a")
    arguments = {"target": name, "changes": TO_INTEGER}
    done = run(db, "validate_changes", **arguments)
    assert done["result"] == db.rows("SELECT * FROM validate_changes(%s, %s)", name, TO_INTEGER) != []
    assert (done["state"], done["arguments"], done["started_by"], done["error"]) == (
        "succeeded",
        arguments,
        "postgres",
        None,
    )
    assert done["created_at"] < done["started_at"] < done["finished_at"]

    failed, direct = run(db, "apply_changes", **arguments), db.fails("SELECT apply_changes(%s, %s)", name, TO_INTEGER)
    told = ("failed", direct.sqlstate, direct.message_primary, direct.message_detail, direct.message_hint, None)
    assert tuple(failed[key] for key in ("state", "sqlstate", "error", "detail", "hint", "result")) == told

    db.execute(f"DELETE FROM {name} WHERE a = 'é'")
    assert run(db, "validate_changes", **arguments)["result"] == []
    assert run(db, "apply_changes", **arguments, options=None)["state"] == "succeeded"
    assert db.column(f"SELECT a FROM {name}") == [1]
    wait_for_no_worker(db)


def test_a_profile_is_refreshed_and_synced(db, folder):
    arguments = prepare_sync(db, folder)
    profile = arguments["profile_id"]
    assert run(db, "refresh_profile", profile_id=profile, options={"rescan": True})["result"] == [
        {"refresh_profile": profile}
    ]
    assert run(db, "refresh_profile", profile_id=profile, options={"no": 1})["sqlstate"] == "22023"
    assert run(db, "refresh_profile", profile_id=99)["sqlstate"] == "42704"
    done = run(db, "sync_profile", **arguments)
    assert done["result"] == [{"files": 1, "rows_added": 1, "rows_removed": 0, "rows_rejected": 0, "version": 1}]
    assert db.value("SELECT t.xmin = k.xmin FROM t, t_sql_profile_task k WHERE task_id = %s", done["task_id"])


@pytest.mark.parametrize("deferred", [False, True])
def test_a_triggers_own_error_is_kept(db, folder, deferred):
    failed = run(db, "sync_profile", **prepare_sync(db, folder, "RAISE 'no' USING ERRCODE = 'AB123'", deferred))
    assert (failed["state"], failed["sqlstate"]) == ("failed", "AB123")
    assert db.column("SELECT id FROM t") == []


def test_arguments_are_checked_at_once(db):
    for kind, arguments, named in [
        ("drop_profile", {"profile_id": 1}, "drop_profile"),
        ("refresh_profile", {"profile_id": 1, "id": 1}, '"id"'),
        ("refresh_profile", {"profile_id": None}, "profile_id"),
        ("refresh_profile", {"profile_id": "1; SELECT"}, "whole number"),
        ("refresh_profile", {"profile_id": 1, "options": 5}, "options"),
        ("refresh_profile", [1], "object"),
        ("sync_profile", {"profile_id": 1}, "table_name"),
    ]:
        error = db.fails(START, kind, arguments)
        assert error.sqlstate == "22023" and named in error.message_primary
    db.execute("CREATE TABLE t (a text); CREATE TEMPORARY TABLE t (a text)")
    assert db.fails(START, "apply_changes", VALIDATE).sqlstate == "0A000"
    assert db.fails("SELECT cancel_task(1)").sqlstate == "42704"
    assert db.rows("SELECT * FROM v_sql_profile_task") == []


def test_it_starts_only_after_a_commit(db):
    db.execute("CREATE TABLE t (a text)")
    for before, after in [("BEGIN", "ROLLBACK"), ("BEGIN; SAVEPOINT s", "ROLLBACK TO s; COMMIT")]:
        db.execute(before)
        assert task(db, db.value(START, "apply_changes", VALIDATE))["state"] == "queued"
        db.execute(after)
        wait_for_no_worker(db)
    assert db.rows("SELECT * FROM v_sql_profile_task") == db.rows("SELECT * FROM v_sql_profile_change_log") == []

    db.execute("BEGIN; SET LOCAL lock_timeout = 1; SAVEPOINT s")
    started = db.value(START, "validate_changes", VALIDATE)
    db.execute("RELEASE s; INSERT INTO t VALUES ('late'); SELECT pg_sleep(0.05); COMMIT")
    assert [row["value"] for row in ended(db, started)["result"]] == ["late"]


def test_an_old_snapshot_does_not_take_a_finished_task_for_lost(cluster, db):
    db.execute("CREATE TABLE t (a text)")
    with cluster.connect(db.name) as holder, cluster.connect(db.name) as reader:
        holder.execute("BEGIN; LOCK t")
        started = db.value(START, "validate_changes", VALIDATE)
        wait_until(lambda: task(db, started)["state"] == "running")
        reader.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
        holder.execute("COMMIT")
        wait_for_no_worker(db)
        assert (task(reader, started)["state"], task(db, started)["state"]) == ("running", "succeeded")


def test_other_sessions_see_the_rows_checked(cluster, db):
    db.execute("""
        CREATE DOMAIN slow AS integer CHECK (pg_sleep(0.01)::text = '');
        CREATE TABLE t AS SELECT generate_series(1, 100000)::text AS a""")
    started = db.value(START, "validate_changes", {"target": "t", "changes": [TO_INTEGER[0] | {"type": "slow"}]})
    with cluster.connect(db.name) as other:
        seen = set()
        wait_until(lambda: seen.add(task(other, started)["progress"]) or len(seen - {None, "started"}) > 1)
        assert other.value("SELECT cancel_task(%s)", started)
    done = ended(db, started)
    assert done["state"] == "cancelled" and done["progress"].startswith("checked ")


def test_finished_tasks_are_pruned(db):
    db.execute("CREATE TABLE t (a text)")
    old = run(db, "validate_changes", **VALIDATE)["task_id"]
    db.execute("SELECT prune_profile_history('1 hour'); BEGIN")
    queued = db.value(START, "validate_changes", VALIDATE)
    assert db.column("SELECT task_id FROM v_sql_profile_task ORDER BY 1") == [old, queued]
    db.execute("SELECT prune_profile_history('0'); COMMIT")
    assert db.column("SELECT task_id FROM v_sql_profile_task") == [queued]


def test_it_asks_for_setup(empty_db):
    empty_db.execute("CREATE EXTENSION schema_profile")
    for sql in "SELECT start_task('refresh_profile', '{}')", "SELECT cancel_task(1)", "TABLE v_sql_profile_task":
        assert "setup_profile_storage" in empty_db.fails(sql).message_hint


def test_a_standby_starts_none(cluster, db):
    with standby(cluster, db.name) as replica:
        error = replica.fails(START, "refresh_profile", {"profile_id": 1})
        assert (error.sqlstate, error.message_primary) == ("25006", "cannot execute start_task() during recovery")
