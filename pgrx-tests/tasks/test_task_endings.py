"""A task that is stopped, in any way, ends in a true state and leaves nothing behind."""

import subprocess

import pytest

from background import START, WORKERS, ended, prepare_sync, run, start_sleeping, task, wait_for_no_worker
from harness.cluster import Cluster

SLEEP = "PERFORM pg_sleep(600)"


@pytest.fixture(scope="module")
def cluster():
    """It is restarted, and has two slots for tasks."""
    with Cluster({"max_worker_processes": 2, "max_logical_replication_workers": 0}) as running:
        yield running


def assert_undone(db, task_id, state, sqlstate):
    done = ended(db, task_id)
    wait_for_no_worker(db)
    assert (done["state"], done["sqlstate"], done["result"]) == (state, sqlstate, None) and done["finished_at"]
    assert db.rows("TABLE t") == db.rows("TABLE v_sql_profile_loaded_file") == []
    assert not db.value("SELECT cancel_task(%s)", task_id)


@pytest.mark.parametrize(
    ("trigger", "deferred"),
    [(SLEEP, False), (SLEEP, True), (f"BEGIN {SLEEP}; EXCEPTION WHEN query_canceled THEN NULL; END", False)],
)
def test_cancelling_a_running_task(db, folder, trigger, deferred):
    started = start_sleeping(db, prepare_sync(db, folder, trigger, deferred))
    assert task(db, started)["state"] == "running"
    assert db.value("SELECT cancel_task(%s)", started)
    assert_undone(db, started, "cancelled", "57014")


def test_cancelling_a_queued_task(db, folder):
    arguments = prepare_sync(db, folder)
    db.execute("BEGIN")
    started = db.value(START, "sync_profile", arguments)
    assert db.value("SELECT cancel_task(%s)", started) and task(db, started)["state"] == "cancelled"
    db.execute("COMMIT")
    wait_for_no_worker(db)
    assert_undone(db, started, "cancelled", "57014")
    assert task(db, started)["started_at"] is None


def test_terminating_its_worker(db, folder):
    started = start_sleeping(db, prepare_sync(db, folder, SLEEP))
    db.execute("SELECT pg_terminate_backend(%s)", db.value(WORKERS))
    assert_undone(db, started, "failed", "57P01")
    db.execute("SELECT prune_profile_history('0')")
    assert db.rows("TABLE t_sql_profile_task") == []


def restart_fast(cluster):
    user, group = cluster.server_user()
    restart = ["restart", "--silent", "-m", "fast", "-t", "30", "-D", cluster.data_dir, "-l", cluster.log_path]
    restart += ["-o", f"-p {cluster.port}"]
    subprocess.run([cluster.bin_dir / "pg_ctl", *restart], cwd="/", user=user, group=group, check=True)


@pytest.mark.parametrize("restart", [restart_fast, Cluster.kill_and_restart])
def test_a_restart(cluster, db, folder, restart):
    arguments = prepare_sync(db, folder, SLEEP)
    started = start_sleeping(db, arguments)
    db.execute("CHECKPOINT; BEGIN")
    db.value(START, "sync_profile", arguments)
    restart(cluster)
    with cluster.connect(db.name) as again:
        assert again.column("SELECT state FROM v_sql_profile_task") == ["failed"]
        assert_undone(again, started, "failed", "57P01")
        again.execute("DROP TRIGGER on_row ON t")
        assert run(again, "sync_profile", **arguments)["result"][0]["rows_added"] == 1


def test_a_restored_copy_of_a_running_task(cluster, db, empty_db, folder):
    started = start_sleeping(db, prepare_sync(db, folder, SLEEP))
    restored = cluster.run("psql", "-v", "ON_ERROR_STOP=1", empty_db.name, input=cluster.run("pg_dump", db.name).stdout)
    assert restored.returncode == 0, restored.stderr
    assert_undone(empty_db, started, "failed", "57P01")
    assert task(db, started)["state"] == "running"


def test_no_free_slot_is_an_error(db, folder):
    arguments = {"profile_id": prepare_sync(db, folder)["profile_id"]}
    db.execute("BEGIN")
    started = [db.value(START, "refresh_profile", arguments) for _ in range(2)]
    db.execute("SAVEPOINT s")
    error = db.fails(START, "refresh_profile", arguments)
    assert error.sqlstate == "53400" and "max_worker_processes" in error.message_hint
    db.execute("ROLLBACK TO s; COMMIT")
    assert [ended(db, each)["state"] for each in started] == ["succeeded"] * 2
    assert db.value("SELECT count(*) FROM v_sql_profile_task") == 2
