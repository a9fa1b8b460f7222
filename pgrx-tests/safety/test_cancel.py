"""A cancel, a timeout or a termination stops every long function, and leaves nothing behind.

How soon they act is measured in bench/. Here, the work would outlast the patience many times.
"""

import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import long_calls
from calls import figures, profile
from harness.process import HAS_PROC, PATIENCE_SECONDS, open_files_below, threads, wait_until, workers

pytestmark = pytest.mark.skipif(not HAS_PROC, reason="threads are counted in /proc")


@pytest.fixture(scope="module")
def prepared(cluster):
    name, root = cluster.create_database(), cluster.make_folder()
    with cluster.connect(name) as db:
        db.execute("CREATE EXTENSION schema_profile; SELECT setup_profile_storage()")
        long_calls.prepare(db, root, wide_columns=30_000)
        yield db, root
    cluster.drop_database(name)


@pytest.fixture
def root(prepared):
    return prepared[1]


@pytest.fixture
def victim(cluster, prepared):
    with cluster.connect(prepared[0].name) as db:
        yield db


@pytest.fixture
def background(prepared, victim):
    """Runs a statement on another thread, and never leaves it running."""
    pid = victim.connection.info.backend_pid
    with ThreadPoolExecutor(1) as pool:
        yield pool
        prepared[0].execute("SELECT pg_terminate_backend(%s)", pid)


def assert_left_nothing(victim, running, root):
    assert running.result(PATIENCE_SECONDS).sqlstate == "57014"
    wait_until(lambda: threads(victim) == 1)
    assert open_files_below(victim, root) == []
    victim.execute("RESET statement_timeout")
    assert victim.column("SELECT profile_name FROM v_sql_profile_table ORDER BY 1") == ["small", "wide"]
    assert victim.value("SELECT to_regclass('loaded')") is None


@pytest.mark.parametrize("call", long_calls.CALLS)
def test_timeout_cancel_and_termination(prepared, root, victim, background, call):
    admin, pid = prepared[0], victim.connection.info.backend_pid
    sql = "SELECT count(*) FROM " + long_calls.CALLS[call].format(root=root)

    def start():
        running = background.submit(victim.fails, sql)
        wait_until(lambda: admin.value("SELECT state = 'active' FROM pg_stat_activity WHERE pid = %s", pid))
        time.sleep(0.1)
        return running

    victim.execute("SET statement_timeout = '300ms'")
    assert_left_nothing(victim, background.submit(victim.fails, sql), root)

    running = start()
    admin.execute("SELECT pg_cancel_backend(%s)", pid)
    assert_left_nothing(victim, running, root)

    running = start()
    started = workers(victim)
    assert admin.value("SELECT pg_terminate_backend(%s, %s)", pid, PATIENCE_SECONDS * 1000)
    assert not any(Path(f"/proc/{worker}").exists() for worker in started)
    assert running.result(PATIENCE_SECONDS).sqlstate == "57P01"


def test_a_cancel_ends_the_refresh_of_all_profiles(root, victim, background):
    running = background.submit(victim.fails, "CALL refresh_profiles()")
    wait_until(lambda: open_files_below(victim, root))
    victim.connection.cancel_safe()
    assert_left_nothing(victim, running, root)


def test_a_long_call_tells_its_progress(root, victim, background):
    running = background.submit(victim.fails, "SELECT save_profile('p', %s)", root / "parquet")
    wait_until(lambda: threads(victim) > 1 and open_files_below(victim, root))
    wait_until(lambda: victim.notices)
    assert str(long_calls.LINKS) in victim.notices[0]
    victim.connection.cancel_safe()
    assert_left_nothing(victim, running, root)
    assert figures(profile(victim, root / "parquet/0.parquet"), "max_length") == {"v": 1000}


def test_max_threads_caps_the_option(root, victim, background):
    victim.execute("SET schema_profile.max_threads = 1; SET statement_timeout = '1s'")
    running = background.submit(victim.fails, "SELECT profile_parquet(%s, %s)", root / "parquet", {"threads": 8})
    counts = set()
    wait_until(lambda: counts.add(threads(victim)) or running.done())
    # The backend, and in the worker one thread that reads and one that watches the pipe.
    assert max(counts) == 3
    assert_left_nothing(victim, running, root)
