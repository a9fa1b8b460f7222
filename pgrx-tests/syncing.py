"""`sync_profile`, in the shapes that tests compare."""

import os
from pathlib import Path
from typing import Any

from harness.database import Database

SYNC = "SELECT * FROM sync_profile(find_profile('t'), 't', %s)"


def sync(db: Database, **options: object) -> tuple[int, ...]:
    """Files, and rows added, removed and rejected."""
    return tuple(db.rows(SYNC, options)[0].values())[:4]


def table(db: Database, columns: str = "*", name: str = "t") -> list[tuple[Any, ...]]:
    return db.execute(f"SELECT {columns} FROM {name} AS whole ORDER BY whole").fetchall()


def dated(file: Path, seconds: int) -> Path:
    """Sets a file's time, in seconds since 1970."""
    os.utime(file, (seconds, seconds))
    return file
