"""Files are read in a child process. Its death is an ordinary error, and it outlives nothing."""

import os
import re
import shutil
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psycopg
import pytest

from calls import profile, save, wording
from harness.cluster import CHECKOUT, Cluster
from harness.installed import VERSION, worker_path
from harness.process import (
    HAS_PROC,
    PATIENCE_SECONDS,
    is_running,
    memory_bytes,
    open_files_below,
    wait_until,
    worker_peak_bytes,
    workers,
)
from samples.files import write

pytestmark = pytest.mark.skipif(not HAS_PROC, reason="processes are inspected in /proc")

DAMAGED, LIMIT, NOT_READY = "22P04", "54000", "55000"
MEASURE = """SELECT * FROM profile_parquet(%s, '{"threads": 2}')"""
CALLS = {
    "measure": MEASURE,
    "save": "SELECT save_profile('new', %s)",
    "scan": "SELECT * FROM scan_source(%s) AS t (v bigint)",
    "load": "SELECT load_profile(find_profile('t'), 'loaded', %s)",
}
GREETING = f"schema-profile {VERSION}\n"


@pytest.fixture(scope="module")
def cluster():
    """Of its own, since these tests replace its worker."""
    with Cluster({"schema_profile.memory_limit": "32MB"}) as own:
        yield own


@pytest.fixture
def replace_worker(cluster):
    """Puts a shell script, or nothing, in the worker's place. $REAL is the real one."""
    path = worker_path(cluster)
    real = Path(shutil.move(path, cluster.make_folder()))

    def replace(script):
        path.write_text(f"#!/bin/sh\nREAL={real}\n{script}\n")
        path.chmod(0o755)

    yield replace
    real.replace(path)


@pytest.fixture
def source(cluster, db, folder, replace_worker):
    """Makes a folder of sound files. The worker does with each what its name says: see faults.c."""
    library = cluster.make_folder() / "faults.so"
    subprocess.run(["cc", "-w", "-shared", "-fPIC", "-o", library, Path(__file__).with_name("faults.c")], check=True)
    replace_worker(f'LD_PRELOAD={library} exec $REAL "$@"')
    save(db, write(folder / "sound.parquet", {"v": [1]}))
    return lambda *names: [write(folder / "data" / name, {"v": [1]}) for name in names][0].parent


@pytest.fixture
def background():
    with ThreadPoolExecutor(1) as pool:
        yield pool


def hanging_worker(db):
    """Its id, once a thread of it has reached the file that hangs."""
    wait_until(lambda: any(file.name == "hangs" for file in open_files_below(db, Path("/"))))
    return workers(db)[0]


def assert_goes_on(db, folder):
    assert workers(db) == []
    assert len(profile(db, folder / "sound.parquet")) == 1
    assert db.value("SELECT to_regclass('loaded')") is None


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize(("fault", "sqlstate"), [("overflows", DAMAGED), ("exhausts", LIMIT)])
def test_a_decoder_that_brings_the_worker_down(cluster, db, folder, source, call, fault, sqlstate):
    data = source(fault) if fault == "exhausts" else source("a", fault, "z")
    with cluster.connect(db.name) as other:
        error = db.fails(CALLS[call], data)
        assert other.value("SELECT 1") == 1
    assert (error.sqlstate, f'file "{data / fault}":' in error.message_primary) == (sqlstate, True), wording(error)
    assert error.message_hint
    assert_goes_on(db, folder)


def test_a_crash_names_its_own_file_among_those_that_are_open(db, source):
    data = source("hangs", "overflows")
    assert db.fails(MEASURE, data).message_primary == f'could not read file "{data}/overflows": the worker crashed'


@pytest.mark.parametrize("call", ["measure", "load"])
@pytest.mark.parametrize(("name", "sqlstate"), [("SIGKILL", LIMIT), ("SIGSEGV", DAMAGED), ("SIGTERM", "58030")])
def test_a_signal_from_outside(db, folder, source, background, call, name, sqlstate):
    data = source("hangs")
    running = background.submit(db.fails, CALLS[call], data)
    os.kill(hanging_worker(db), signal.Signals[name])
    error = running.result(PATIENCE_SECONDS)
    assert (error.sqlstate, f'"{data}/hangs"' in error.message_primary) == (sqlstate, True), wording(error)
    assert name in error.message_detail
    assert_goes_on(db, folder)


def test_more_files_than_the_pipe_has_room_to_name(db, folder, source):
    data = source("z overflows")
    for number in range(6000):
        (data / f"{number:0200}").hardlink_to(folder / "sound.parquet")
    for call in "measure", "scan":
        assert f'file "{data}/z overflows":' in db.fails(CALLS[call], data).message_primary


def test_it_inherits_nothing_and_is_capped(db, folder, background):
    save(db, write(folder / "f", {"v": range(1_000_000)}))
    db.execute("CREATE TABLE loaded (v bigint CHECK (pg_sleep(60) IS NULL))")
    running = background.submit(db.fails, CALLS["load"], folder)
    try:
        wait_until(lambda: open_files_below(db, folder))
        (pid,) = workers(db)
        status, limits, maps = (Path(f"/proc/{pid}/{name}").read_text() for name in ("status", "limits", "maps"))
        descriptors = Path(f"/proc/{pid}/fd").iterdir()
        assert sorted(link.readlink().name[:4] for link in descriptors) == [
            "f",
            "pipe",
            "pipe",
            "pipe",
        ]
        assert not re.search(r" rw.s ", maps)
        # Those above 31 are the C library's own.
        masks = [int(re.search(rf"{name}:\s*(\w+)", status)[1], 16) % 2**31 for name in ("SigBlk", "SigIgn")]
        assert masks == [0, 1 << signal.SIGPIPE - 1]
        assert re.search(r"core file size +0 +0 ", limits)
        assert 32 << 20 < int(re.search(r"data size +(\d+)", limits)[1]) < 400 << 20
    finally:
        db.connection.cancel_safe()
    assert running.result(PATIENCE_SECONDS).sqlstate == "57014"
    assert workers(db) == []


def test_it_ends_with_a_call_that_is_left_half_way(db, folder):
    save(db, write(folder / "f", {"v": range(1_000_000)}))
    db.execute("CREATE TABLE loaded (v bigint CHECK (v < 5))")
    assert db.fails(CALLS["load"], folder).sqlstate == "23514"
    assert workers(db) == []
    db.execute(f"BEGIN; DECLARE c CURSOR FOR {CALLS['scan']}", folder)
    assert db.column("FETCH 2 FROM c") == [0, 1]
    assert workers(db) == []
    db.execute("ROLLBACK")


def test_termination_waits_for_it(cluster, db, source, background):
    with cluster.connect(db.name) as victim:
        running = background.submit(victim.fails, MEASURE, source("hangs"))
        pid, backend = hanging_worker(victim), victim.connection.info.backend_pid
        # Stopped, it cannot leave by itself.
        os.kill(pid, signal.SIGSTOP)
        assert db.value("SELECT pg_terminate_backend(%s, %s)", backend, PATIENCE_SECONDS * 1000)
        assert running.result(PATIENCE_SECONDS).sqlstate == "57P01"
    assert not Path(f"/proc/{pid}").exists()


def test_it_ends_with_a_backend_that_is_killed(cluster, db, source, background):
    running = background.submit(db.execute, MEASURE, source("hangs"))
    pid = hanging_worker(db)
    os.kill(db.connection.info.backend_pid, signal.SIGKILL)
    assert isinstance(running.exception(PATIENCE_SECONDS), psycopg.OperationalError)
    wait_until(lambda: not is_running(pid))
    wait_until(lambda: "all server processes terminated" in cluster.log_path.read_text())
    with pytest.raises(AssertionError, match="the server crashed"):
        cluster.assert_no_crash()


@pytest.mark.parametrize(("said", "status"), [("", 0), (GREETING, 0), (GREETING + "\1", 0), ("schema-profile 9\n", 1)])
def test_a_closed_pipe_is_no_failure_but_another_release_is(cluster, said, status):
    ended = subprocess.run([worker_path(cluster), "worker"], input=said, capture_output=True, text=True, check=False)
    assert (ended.returncode, ended.stdout) == (status, GREETING)


def test_a_missing_worker(cluster, db, folder, replace_worker):
    error = db.fails(MEASURE, folder)
    assert (error.sqlstate, str(worker_path(cluster)) in error.message_primary) == (NOT_READY, True)
    assert "Install" in error.message_hint


@pytest.mark.parametrize("script", ["echo 'schema-profile 9.9.9'; exec sleep 60", "echo 'no 9.9.9' >&2; exit 127"])
def test_a_worker_of_another_release(db, folder, replace_worker, script):
    replace_worker(script)
    error = db.fails(MEASURE, folder)
    assert (error.sqlstate, "reconnect" in error.message_hint) == (NOT_READY, True)
    assert "9.9.9" in error.message_detail and VERSION in error.message_detail
    assert workers(db) == []


def test_backend_and_worker_measure_within_80_mb(cluster, db, folder):
    file = write(folder / "0", {"id": range(300_000), "text": [f"{number:0100}" for number in range(300_000)]})
    for number in range(1, 100):
        file.with_name(str(number)).hardlink_to(file)
    with cluster.connect(db.name) as fresh:
        fresh.execute("SET schema_profile.memory_limit = '1GB'")
        peak = worker_peak_bytes(fresh, lambda: fresh.execute(MEASURE, folder))
        assert 0 < peak < 80e6 - memory_bytes(fresh, "VmHWM")


def test_the_library_links_no_reader():
    def crates(package):
        tree = [CHECKOUT / "scripts/cargo.sh", "tree", "--offline", "--edges=normal", "--prefix=none", package]
        return {line.split()[0] for line in subprocess.check_output(tree, text=True).splitlines() if line}

    readers = {"schema_profile_reader", "parquet", "arrow-array", "object_store", "reqwest", "hyper", "rustls", "tokio"}
    assert crates("--workspace") >= readers
    assert crates("--package=schema_profile") & readers == set()
