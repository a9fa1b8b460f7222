"""Renders loads, and runs them on an engine."""

from pathlib import Path

import pyarrow as pa

from calls import ddl, decisions, figures, save
from engines import Engine
from engines.values import Row, differences, rows_of
from harness.database import Database

MAY_MISS = "the load may miss files"


def load(
    db: Database, profile_id: int, dialect: str, location: Path | str, table: str | None = None, **options: object
) -> list[str]:
    return db.column("SELECT * FROM render_load(%s, %s, %s, %s, %s)", profile_id, dialect, location, table, options)


class Table:
    """The table `t` of a profile, created on an engine. `warnings` are those of the last load."""

    def __init__(self, db: Database, engine: Engine, source: Path | int, **options: object) -> None:
        self.db, self.engine, self.options = db, engine, options
        self.profile_id = source if isinstance(source, int) else save(db, source)
        self.warnings: list[str] = []
        self.run(ddl(db, self.profile_id, engine.dialect, None, **options))

    def run(self, statements: list[str]) -> None:
        for statement in statements:
            self.engine.execute(statement)

    def render(self, location: Path | str) -> list[str]:
        statements = load(self.db, self.profile_id, self.engine.dialect, location, None, **self.options)
        self.warnings = self.db.warnings
        return statements

    def load(self, location: Path | str) -> "Table":
        self.run(self.render(location))
        return self

    def rows(self) -> list[Row]:
        """By the profile's names, in the order of their `id`."""
        names = figures(decisions(self.db, self.profile_id, self.engine.dialect, **self.options), "target_name")
        rows = [{name: row[target] for name, target in names.items()} for row in self.engine.read("t")]
        return sorted(rows, key=lambda row: row["id"])

    def changes(self, written: pa.Table | dict[str, list[object]]) -> dict[str, list[tuple[object, object]]]:
        return differences(rows_of(pa.table(written)), self.rows())
