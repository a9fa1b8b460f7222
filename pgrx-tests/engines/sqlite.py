"""SQLite, in memory. It reads no files, so rows are inserted as a program would insert them."""

import json
import sqlite3
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from engines.base import Engine
from engines.values import Row, as_text, rows_of


class SQLite(Engine):
    dialect = "sqlite"
    stores_nan = False

    def __init__(self, scratch: Path) -> None:
        super().__init__(scratch)
        self.connection = sqlite3.connect(":memory:", isolation_level=None)
        # What each JSON text was written for, since SQLite keeps no type that would tell.
        self.nested: dict[str, Any] = {}

    def execute(self, statement: str) -> None:
        self.connection.execute(statement)

    def load_file(self, table: str, file: Path, columns: Mapping[str, str], constants: Mapping[str, str]) -> None:
        targets = [*columns.values(), *constants]
        insert = f"INSERT INTO {self.quote(table)} ({', '.join(map(self.quote, targets))})"
        rows = rows_of(pq.ParquetFile(file).read())
        values = [[*(self.bound(row[name]) for name in columns), *constants.values()] for row in rows]
        self.connection.executemany(f"{insert} VALUES ({', '.join('?' * len(targets))})", values)

    def bound(self, value: Any) -> Any:
        if isinstance(value, list | dict):
            text = json.dumps(value, default=as_text, ensure_ascii=False, separators=(",", ":"))
            self.nested[text] = value
            return text
        is_native = isinstance(value, str | bytes | float | None) or (isinstance(value, int) and value < 2**63)
        return value if is_native else as_text(value)

    def read(self, table: str) -> list[Row]:
        rows = self.connection.execute(f"SELECT * FROM {self.quote(table)}")
        names = self.columns(table)
        return [{name: self.nested.get(value, value) for name, value in zip(names, row, strict=True)} for row in rows]

    def comments(self, table: str) -> dict[str, str]:
        return dict(self.connection.execute("SELECT name, '' FROM pragma_table_info(?) ORDER BY cid", [table]))

    def close(self) -> None:
        self.connection.close()
