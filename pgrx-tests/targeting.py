"""Plays nights of `render_sync` and `mark_synced` on an engine."""

from pathlib import Path
from typing import Any

from engines import Engine
from harness.database import Database

SCHEMES = {"trino": "file://", "databend": "fs://", "redshift": "s3://bucket"}
RENDER = "SELECT * FROM render_sync(find_profile('t'), %s, %s, %s, %s)"
MARK = "SELECT mark_synced(find_profile('t'), %s, %s, %s, %s)"
Steps = list[dict[str, Any]]


def steps(db: Database, dialect: str, location: Path | str, table: str | None = None, **options: object) -> Steps:
    return db.rows(RENDER, dialect, location, table, options)


def mark(db: Database, dialect: str, run: int, table: str | None = None, **options: object) -> None:
    db.execute(MARK, dialect, run, table, options)


def behind(db: Database) -> list[tuple[int, int]]:
    return db.execute("SELECT versions_behind, files_behind FROM v_sql_profile_target ORDER BY dialect").fetchall()


class Target:
    """The table `t` of the profile of that name, on an engine."""

    def __init__(self, db: Database, engine: Engine, folder: Path) -> None:
        self.db, self.engine, self.folder = db, engine, folder
        self.location = f"{SCHEMES.get(engine.dialect, '')}{folder}"

    def refresh(self) -> None:
        self.db.execute("SELECT save_profile('t', %s)", self.folder)

    def apply(self, **options: object) -> Steps:
        due = steps(self.db, self.engine.dialect, self.location, None, **options)
        for step in due:
            self.engine.execute(step["statement"])
        return due

    def night(self, **options: object) -> Steps:
        self.refresh()
        if due := self.apply(**options):
            mark(self.db, self.engine.dialect, due[0]["run"], None, **options)
        return due

    def rows(self) -> list[dict[str, Any]]:
        rows = [{name.lower(): value for name, value in row.items()} for row in self.engine.read("t")]
        return sorted(rows, key=lambda row: row["id"])

    def ids(self) -> list[int]:
        return [row["id"] for row in self.rows()]
