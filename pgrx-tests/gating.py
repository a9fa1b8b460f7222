"""Runs and alerts, in the shapes that tests compare."""

from pathlib import Path
from typing import Any

from harness.database import Database

REFRESH = "SELECT refresh_profile(find_profile('t'), %s)"


def save(db: Database, source: Path, **options: object) -> int:
    return int(db.value("SELECT save_profile('t', %s, options => %s)", source, options))


def refresh(db: Database, **options: object) -> list[tuple[Any, ...]]:
    """The column and the kind of each alert of this run."""
    db.execute(REFRESH, options)
    newest = "run = (SELECT max(run) FROM v_sql_profile_run)"
    return db.execute(f"SELECT column_name, alert FROM v_sql_profile_alert WHERE {newest} ORDER BY 1, 2").fetchall()


def runs(db: Database, fields: str = "files_read, files_removed, rows_read, row_count") -> list[tuple[Any, ...]]:
    return db.execute(f"SELECT {fields} FROM v_sql_profile_run ORDER BY profile_id, run").fetchall()
