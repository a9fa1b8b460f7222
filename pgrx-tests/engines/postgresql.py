"""PostgreSQL, in a schema of its own. It cannot read Parquet, so values arrive as text through COPY."""

import json
import struct
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import psycopg
import pyarrow.parquet as pq
from psycopg.rows import dict_row, tuple_row

from engines.base import Engine
from engines.values import Row, as_text, from_python, rows_of

REAL = psycopg.postgres.types["float4"].oid


class PostgreSQL(Engine):
    dialect = "postgresql"

    def __init__(self, scratch: Path, connection: psycopg.Connection[Any]) -> None:
        super().__init__(scratch)
        self.connection = connection
        self.execute("CREATE SCHEMA target; SET search_path = target, public; SET TimeZone = 'UTC'")

    def execute(self, statement: str) -> None:
        self.connection.execute(statement.encode())

    def load_file(self, table: str, file: Path, columns: Mapping[str, str], constants: Mapping[str, str]) -> None:
        targets = ", ".join(map(self.quote, [*columns.values(), *constants]))
        with self.connection.cursor().copy(f"COPY {self.quote(table)} ({targets}) FROM STDIN".encode()) as copy:
            for row in rows_of(pq.ParquetFile(file).read()):
                copy.write_row([*(copy_value(row[name]) for name in columns), *constants.values()])

    def read(self, table: str) -> list[Row]:
        cursor = self.connection.cursor(row_factory=dict_row).execute(f"TABLE {self.quote(table)}".encode())
        reals = {column.name for column in cursor.description or [] if column.type_code == REAL}
        return [
            {name: exact_real(value) if name in reals else from_python(value) for name, value in row.items()}
            for row in cursor
        ]

    def comments(self, table: str) -> dict[str, str]:
        query = """SELECT attname, coalesce(col_description(attrelid, attnum), '') FROM pg_attribute
                   WHERE attrelid = %s::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum"""
        return dict(self.connection.cursor(row_factory=tuple_row).execute(query, [self.quote(table)]).fetchall())

    def close(self) -> None:
        self.execute("DROP SCHEMA target CASCADE; RESET search_path; RESET TimeZone")


def copy_value(value: Any) -> str | bytes | None:
    if value is None or isinstance(value, bytes):
        return value
    return json.dumps(value) if isinstance(value, list | dict) else as_text(value)


def exact_real(value: float | None) -> float | None:
    """The server prints a real's shortest digits, which read as a different double."""
    return None if value is None else float(struct.unpack("f", struct.pack("f", value))[0])
