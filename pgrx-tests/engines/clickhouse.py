"""ClickHouse, embedded by chdb. A process can hold only one, so each test gets a database in it."""

import atexit
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import pyarrow as pa
from chdb.session import Session

from engines.base import Engine
from engines.values import Row, rows_of

# By default a missing column loads as zeros, and JSON text is parsed, which fails unless it is an object.
# The file's own structure is read, so that a struct may lack fields that the table has.
LOAD_SETTINGS = """SETTINGS input_format_parquet_allow_missing_columns = 0,
    input_format_parquet_enable_json_parsing = 0, use_structure_from_insertion_table_in_table_functions = 0"""


@cache
def session() -> Session:
    opened = Session()
    atexit.register(opened.close)
    opened.query("SET session_timezone = 'UTC', max_threads = 1")
    return opened


class ClickHouse(Engine):
    dialect = "clickhouse"

    def __init__(self, scratch: Path) -> None:
        super().__init__(scratch)
        self.execute("CREATE DATABASE target")
        self.execute("USE target")

    def quote(self, name: str) -> str:
        return super().quote(name.replace("\\", "\\\\"))

    def literal(self, text: str) -> str:
        return super().literal(text.replace("\\", "\\\\"))

    def execute(self, statement: str) -> None:
        session().query(statement)

    def load_file(self, table: str, file: Path, columns: Mapping[str, str], constants: Mapping[str, str]) -> None:
        source = f"file({self.literal(str(file))}, 'Parquet') {LOAD_SETTINGS}"
        self.execute(self.insert_select(table, self.expressions(columns, constants), source))

    def read(self, table: str) -> list[Row]:
        """Strings come back as bytes: ClickHouse keeps text and binary in one type."""
        return self.query(f"SELECT * FROM {self.quote(table)} SETTINGS output_format_arrow_string_as_string = 0")

    def comments(self, table: str) -> dict[str, str]:
        return {row["name"]: row["comment"] for row in self.query(f"DESCRIBE {self.quote(table)}")}

    def query(self, statement: str) -> list[Row]:
        return rows_of(pa.ipc.open_file(session().query(statement, "Arrow").bytes()).read_all())

    def close(self) -> None:
        self.execute("USE default")
        self.execute("DROP DATABASE target SYNC")
