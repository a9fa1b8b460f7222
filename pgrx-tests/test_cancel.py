"""Cancel and statement_timeout stop the worker threads."""

import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from calls import figures, profile
from samples.files import write

PATIENCE_SECONDS = 10

pytestmark = pytest.mark.skipif(not Path("/proc/self/task").is_dir(), reason="threads are counted in /proc")


@pytest.fixture
def endless(folder):
    """Minutes of decompression in little space: many links to one small file."""
    rows = {"v": ["x" * 1000] * 50_000}
    file = write(folder / "endless/0.parquet", rows, use_dictionary=False, compression="brotli", compression_level=1)
    for number in range(1, 5000):
        file.with_name(f"{number}.parquet").hardlink_to(file)
    return file.parent


@pytest.fixture
def background(db):
    """Runs a statement on another thread, and never leaves it running."""
    with ThreadPoolExecutor(1) as pool:
        yield pool
        db.connection.cancel_safe()


def threads(db):
    return len(list(Path(f"/proc/{db.connection.info.backend_pid}/task").iterdir()))


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def assert_stopped(db, running, endless):
    assert running.result(PATIENCE_SECONDS).sqlstate == "57014"
    wait_until(lambda: threads(db) == 1)
    db.execute("RESET statement_timeout")
    assert db.value("SELECT count(*) FROM t_sql_profile_table") == 0
    assert figures(profile(db, endless / "0.parquet"), "max_length") == {"v": 1000}


def test_cancel_after_the_first_progress_notice(db, endless, background):
    running = background.submit(db.fails, "SELECT save_profile('p', %s)", endless)
    wait_until(lambda: threads(db) > 1)
    wait_until(lambda: db.notices)
    assert "5000" in db.notices[0]
    db.connection.cancel_safe()
    assert_stopped(db, running, endless)


def test_statement_timeout(db, endless, background):
    db.execute("SET statement_timeout = '2s'")
    running = background.submit(db.fails, "SELECT * FROM profile_parquet(%s)", endless)
    wait_until(lambda: threads(db) > 1)
    assert_stopped(db, running, endless)


def test_max_threads_caps_the_option(db, endless, background):
    db.execute("SET schema_profile.max_threads = 1; SET statement_timeout = '1s'")
    running = background.submit(db.fails, "SELECT * FROM profile_parquet(%s, %s)", endless, {"threads": 8})
    counts = set()
    wait_until(lambda: counts.add(threads(db)) or running.done())
    # The backend, one worker, and at most one thread that directs the work.
    assert max(counts) in (2, 3)
    assert_stopped(db, running, endless)


def test_terminating_the_backend_leaves_the_server_up(cluster, db, endless):
    with cluster.connect(db.name) as victim, ThreadPoolExecutor(1) as pool:
        victim.execute("SET statement_timeout = '30s'")
        running = pool.submit(victim.fails, "SELECT * FROM profile_parquet(%s)", endless)
        wait_until(lambda: threads(victim) > 1)
        assert db.value("SELECT pg_terminate_backend(%s, 10000)", victim.connection.info.backend_pid)
        assert running.result(PATIENCE_SECONDS).sqlstate == "57P01"
    assert db.value("SELECT 1") == 1
