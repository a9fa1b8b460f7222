"""DuckDB, in memory."""

from collections.abc import Mapping
from pathlib import Path

import duckdb
import pyarrow.parquet as pq

from engines.base import Engine
from engines.values import Row, rows_of


class DuckDB(Engine):
    dialect = "duckdb"

    def __init__(self, scratch: Path) -> None:
        super().__init__(scratch)
        self.connection = connect()

    def execute(self, statement: str) -> None:
        self.connection.execute(statement)

    def load_file(self, table: str, file: Path, columns: Mapping[str, str], constants: Mapping[str, str]) -> None:
        """DuckDB would read a decimal past 38 digits as a double, so that one arrives as its text."""
        wide = [field.name for field in pq.read_schema(file) if getattr(field.type, "precision", 0) > 38]
        file = self.stage_as_text(file, wide)
        source = f"read_parquet({self.literal(str(file))}, hive_partitioning = false)"
        self.execute(self.insert_select(table, self.expressions(columns, constants), source))

    def read(self, table: str) -> list[Row]:
        return rows_of(self.connection.sql(f"FROM {self.quote(table)}").to_arrow_table())

    def comments(self, table: str) -> dict[str, str]:
        query = """SELECT column_name, coalesce(comment, '') FROM duckdb_columns()
                   WHERE table_name = ? ORDER BY column_index"""
        return dict(self.connection.execute(query, [table]).fetchall())

    def close(self) -> None:
        self.connection.close()


def connect() -> duckdb.DuckDBPyConnection:
    connection = duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})
    connection.execute("SET TimeZone = 'UTC'")
    return connection
