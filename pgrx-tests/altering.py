"""A table on a real engine that follows a profile, and knows what it must hold."""

from datetime import date, datetime, time
from typing import Any

import pyarrow as pa

from calls import alter_steps, ddl, decisions, figures
from engines import Engine
from engines.values import Row, from_python, rows_of, same
from harness.database import Database


class Follower:
    """Rows are keyed by `id`. Columns are compared by their names in lower case."""

    def __init__(self, db: Database, engine: Engine, profile_id: int, table: str = "t", **options: object) -> None:
        self.db, self.engine, self.profile_id, self.table, self.options = db, engine, profile_id, table, options
        self.written: list[Row] = []
        self.log: list[str] = []

    def run(self, statements: list[str]) -> None:
        for statement in statements:
            self.log.append(statement)
            self.engine.execute(statement)

    def create(self, **options: object) -> None:
        self.run(ddl(self.db, self.profile_id, self.engine.dialect, self.table, **self.options, **options))

    def alter(self, start: int | None = None, **options: object) -> list[dict[str, Any]]:
        dialect = self.engine.dialect
        steps = alter_steps(self.db, self.profile_id, dialect, start, self.table, **self.options, **options)
        self.run([step["statement"] for step in steps])
        return steps

    def load(self, rows: pa.Table, **options: object) -> None:
        columns = decisions(self.db, self.profile_id, self.engine.dialect, **self.options, **options)
        targets = {name.lower(): target for name, target in figures(columns, "target_name").items()}
        rows = rows.rename_columns([name.lower() for name in rows.column_names])
        # A column of the null type has nothing to load, and ClickHouse cannot put a NULL in a tuple.
        rows = rows.select([field.name for field in rows.schema if field.type != pa.null()])
        self.engine.insert(self.table, rows.rename_columns([targets[name] for name in rows.column_names]))
        self.written += rows_of(rows)

    def forget_all_but(self, names: list[str]) -> None:
        kept = {name.lower() for name in names}
        self.written = [{name: value for name, value in row.items() if name in kept} for row in self.written]

    def check(self) -> None:
        rows = [{name.lower(): value for name, value in row.items()} for row in self.engine.read(self.table)]
        assert sorted(row["id"] for row in rows) == sorted(row["id"] for row in self.written)
        by_id = {row["id"]: row for row in rows}
        for row in self.written:
            for name, value in row.items():
                read = by_id[row["id"]][name]
                # There an integer that widens to a decimal is kept as its digits.
                if self.engine.dialect == "sqlite" and isinstance(value, int) and read == str(value):
                    continue
                assert is_kept(value, read), f"{name}: wrote {value!r:.80}, read {read!r:.80}"


def is_kept(written: Any, read: Any) -> bool:
    """A widened value is the same one: a date at midnight, or a struct with more fields."""
    if isinstance(written, dict) and isinstance(read, dict):
        return all(name in read and is_kept(value, read[name]) for name, value in written.items())
    if isinstance(written, date) and read == from_python(datetime.combine(written, time())):
        return True
    return same(written, read)
