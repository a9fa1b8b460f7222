"""What Linux tells about a server's processes."""

import os
import re
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path

from harness.database import Database

HAS_PROC = Path("/proc/self/task").is_dir()
PATIENCE_SECONDS = 10


def workers(db: Database) -> list[int]:
    """The backend's children, with those that it has not yet waited for."""
    return children(db.connection.info.backend_pid)


def threads(db: Database) -> int:
    """Of the backend and its workers together, so 1 means that there is no worker."""
    return len(_entries(db, "task"))


def memory_bytes(db: Database, figure: str) -> int:
    """Of the backend alone. `figure` is a line of the process's status, such as VmHWM."""
    found = _figure(db.connection.info.backend_pid, figure)
    assert found
    return found


def worker_peak_bytes(db: Database, call: Callable[[], object]) -> int:
    """The greatest resident size of a worker during `call`, as last seen while it lived."""
    peak = 0
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(call)
        while not wait([running], timeout=0.002).done:
            # Until it has started its program, a child shows the backend's memory.
            started = [pid for pid in workers(db) if _read(pid, "comm") == "schema-profile\n"]
            peak = max([peak, *(_figure(pid, "VmHWM") for pid in started)])
        running.result()
    return peak


def open_files_below(db: Database, folder: Path) -> list[Path]:
    """Of the backend and its workers."""
    targets = (Path(os.path.realpath(link)) for link in _entries(db, "fd"))
    return [target for target in targets if target.is_relative_to(folder)]


def children(parent: int) -> list[int]:
    pids = [int(entry.name) for entry in Path("/proc").iterdir() if entry.name.isdigit()]
    return [pid for pid in pids if _state_and_parent(pid)[1] == parent]


def is_running(pid: int) -> bool:
    return _state_and_parent(pid)[0] not in "ZX"


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def _entries(db: Database, folder: str) -> list[Path]:
    entries: list[Path] = []
    for pid in db.connection.info.backend_pid, *workers(db):
        with suppress(OSError):
            entries += Path(f"/proc/{pid}/{folder}").iterdir()
    return entries


def _figure(pid: int, figure: str) -> int:
    line = re.search(rf"{figure}:\s*(\d+) kB", _read(pid, "status"))
    return int(line[1]) * 1024 if line else 0


def _read(pid: int, name: str) -> str:
    """Empty once the process is gone."""
    try:
        return Path(f"/proc/{pid}/{name}").read_text()
    except OSError:
        return ""


def _state_and_parent(pid: int) -> tuple[str, int]:
    state, parent, *_ = _read(pid, "stat").rpartition(")")[2].split() or ["X", "0"]
    return state, int(parent)
