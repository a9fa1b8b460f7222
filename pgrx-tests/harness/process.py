"""What Linux tells about a server's processes."""

import re
import time
from collections.abc import Callable
from pathlib import Path

from harness.database import Database

HAS_PROC = Path("/proc/self/task").is_dir()
PATIENCE_SECONDS = 10


def threads(db: Database) -> int:
    return len(list(_folder(db).joinpath("task").iterdir()))


def memory_bytes(db: Database, figure: str) -> int:
    """`figure` is a line of the process's status, such as VmHWM."""
    line = re.search(rf"{figure}:\s*(\d+) kB", _folder(db).joinpath("status").read_text())
    assert line
    return int(line[1]) * 1024


def open_files_below(db: Database, folder: Path) -> list[Path]:
    targets = (link.resolve() for link in _folder(db).joinpath("fd").iterdir())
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


def _folder(db: Database) -> Path:
    return Path(f"/proc/{db.connection.info.backend_pid}")


def _state_and_parent(pid: int) -> tuple[str, int]:
    try:
        state, parent, *_ = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except OSError:
        return "X", 0
    return state, int(parent)
