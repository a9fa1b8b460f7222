"""MySQL and MariaDB, each on a throwaway server. They cannot read Parquet, so rows are inserted."""

import atexit
import json
import socket
import subprocess
from collections.abc import Mapping
from datetime import timedelta
from functools import cache
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq
import pymysql

from engines.base import Engine
from engines.values import Clock, Row, as_text, from_python, rows_of
from harness.cluster import CHECKOUT


@cache
def server(dialect: str) -> tuple[int, str]:
    """The port and password of a server that lasts as long as this process."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [str(CHECKOUT / "scripts/mysql_server.sh"), dialect, str(port)]
    script = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    atexit.register(script.communicate)
    assert script.stdout
    password = script.stdout.readline().strip()
    if not password:
        raise RuntimeError(f"{dialect} did not start; the reason is on standard error")
    return port, password


class MySQL(Engine):
    dialect = "mysql"
    stores_nan = False

    def __init__(self, scratch: Path) -> None:
        super().__init__(scratch)
        port, password = server(self.dialect)
        self.connection = pymysql.connect(
            host="127.0.0.1", port=port, user="root", password=password, autocommit=True, local_infile=True
        )
        # Not Unicode, so that the DDL has to ask for it.
        self.execute("CREATE DATABASE target CHARACTER SET latin1")
        self.execute("USE target")

    def quote(self, name: str) -> str:
        return "`" + name.replace("`", "``") + "`"

    def execute(self, statement: str) -> None:
        self.query(statement)

    def query(self, statement: str) -> list[tuple[Any, ...]]:
        with self.connection.cursor() as cursor:
            cursor.execute(statement)
            return list(cursor.fetchall())

    def load_file(self, table: str, file: Path, columns: Mapping[str, str], constants: Mapping[str, str]) -> None:
        targets = ", ".join(map(self.quote, [*columns.values(), *constants]))
        for row in rows_of(pq.ParquetFile(file).read()):
            values = ", ".join(map(self.constant, [*(row[name] for name in columns), *constants.values()]))
            self.execute(f"INSERT INTO {self.quote(table)} ({targets}) VALUES ({values})")

    def constant(self, value: Any) -> str:
        if value is None:
            return "NULL"
        if isinstance(value, bytes):
            return f"X'{value.hex()}'"
        if isinstance(value, int | float):
            return repr(value)
        text = json.dumps(value) if isinstance(value, list | dict) else as_text(value)
        return self.literal(text.replace("\\", "\\\\"))

    def read(self, table: str) -> list[Row]:
        types = self.types(table)
        # MariaDB's JSON is a LONGTEXT with a check.
        created = self.query(f"SHOW CREATE TABLE {self.quote(table)}")[0][1]
        documents = {name for name in types if types[name] == "json" or f"json_valid({self.quote(name)})" in created}
        # A FLOAT is printed with only six digits.
        values = (self.quote(name) + (" + 0e0" if kind == "float" else "") for name, kind in types.items())
        return [
            {name: decode(value, name in documents) for name, value in zip(types, row, strict=True)}
            for row in self.query(f"SELECT {', '.join(values)} FROM {self.quote(table)}")
        ]

    def types(self, table: str) -> dict[str, str]:
        return {row[0]: row[1] for row in self.query(f"SHOW COLUMNS FROM {self.quote(table)}")}

    def comments(self, table: str) -> dict[str, str]:
        return {row[0]: row[-1] for row in self.query(f"SHOW FULL COLUMNS FROM {self.quote(table)}")}

    def close(self) -> None:
        self.execute("DROP DATABASE target")
        self.connection.close()


class MariaDB(MySQL):
    dialect = "mariadb"


def decode(value: Any, is_document: bool) -> Any:
    if isinstance(value, timedelta):
        return Clock(value // timedelta(microseconds=1) * 1000)
    return json.loads(value) if is_document and value is not None else from_python(value)
