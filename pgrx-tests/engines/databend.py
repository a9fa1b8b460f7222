"""Databend, embedded in one process for the whole run. Each test gets a database in it."""

import atexit
import json
import pickle
import re
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from engines.base import Engine
from engines.programs import installed
from engines.values import Row, rows_of


class DatabendError(Exception):
    pass


@cache
def worker() -> subprocess.Popen[bytes]:
    """It needs a newer Python than the tests do. It gets no network, since the engine has telemetry built in."""
    python, script = installed("databend") / "bin/python", Path(__file__).with_name("databend_worker.py")
    data = tempfile.mkdtemp(prefix="databend-")
    atexit.register(shutil.rmtree, data, ignore_errors=True)
    command = ["unshare", "--map-root-user", "--net", str(python), "-I", str(script), data]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=data)
    atexit.register(process.kill)
    return process


def ask(statement: str, wants_rows: bool) -> Any:
    process = worker()
    assert process.stdin and process.stdout
    pickle.dump((statement, wants_rows), process.stdin)
    process.stdin.flush()
    answer = pickle.load(process.stdout)
    if isinstance(answer, str):
        raise DatabendError(f"{answer[:600]}\n{statement[:2000]}")
    return answer


class Databend(Engine):
    dialect = "databend"

    def __init__(self, scratch: Path) -> None:
        super().__init__(scratch)
        self.execute("CREATE DATABASE target")
        self.execute("USE target")

    def execute(self, statement: str) -> None:
        ask(statement, False)

    def load_file(self, table: str, file: Path, columns: Mapping[str, str], constants: Mapping[str, str]) -> None:
        """COPY gets a file with the table's names, its order of fields, and only types that it reads."""
        times = [field.name for field in pq.read_schema(file) if pa.types.is_time(field.type)]
        rows, types = pq.ParquetFile(self.stage_as_text(file, times)).read(), self.types(table)
        values = {target: suited(rows[name], types[target]) for name, target in columns.items()}
        values |= {target: pa.array([text] * len(rows)) for target, text in constants.items()}
        self.execute(
            f"""COPY INTO {self.quote(table)} FROM 'fs://{self.stage(pa.table(values))}'
                FILE_FORMAT = (TYPE = PARQUET MISSING_FIELD_AS = FIELD_DEFAULT) COLUMN_MATCH_MODE = CASE_SENSITIVE"""
        )

    def read(self, table: str) -> list[Row]:
        """Tuples are read as JSON, since Arrow results only number their fields."""
        types, values = self.types(table), []
        for number, (name, kind) in enumerate(types.items()):
            value = self.quote(name)
            if kind.startswith("TUPLE("):
                value = f"IF({value} IS NULL, NULL, to_string({value}::VARIANT))"
            values.append(f"{value} AS read_{number}")
        return [
            {name: named(value, kind) for (name, kind), value in zip(types.items(), row.values(), strict=True)}
            for row in self.query(f"SELECT {', '.join(values)} FROM {self.quote(table)}")
        ]

    def types(self, table: str) -> dict[str, str]:
        return {row["Field"]: row["Type"] for row in self.query(f"DESCRIBE {self.quote(table)}")}

    def comments(self, table: str) -> dict[str, str]:
        query = f"SELECT name, comment FROM system.columns WHERE database = 'target' AND table = {self.literal(table)}"
        return {row["name"]: row["comment"] for row in self.query(query)}

    def query(self, statement: str) -> list[Row]:
        return [row for batch in ask(statement, True) for row in rows_of(pa.Table.from_batches([batch]))]

    def close(self) -> None:
        self.execute("USE default")
        self.execute("DROP DATABASE target")


def plain_fields(kind: str) -> list[str]:
    """DESCRIBE prints fields in upper case and without quotes, so only plain names can be told."""
    return re.findall(r"(?:tuple\(|, )(\w+) ", kind.lower())


def suited(column: pa.ChunkedArray, kind: str) -> Any:
    if column.type == pa.float16():
        return column.cast(pa.float32())
    if pa.types.is_struct(column.type):
        own, wanted = {field.name: field.type for field in column.type}, plain_fields(kind)
        if set(own) <= set(wanted):
            return pa.array(column.to_pylist(), pa.struct([(name, own.get(name, pa.null())) for name in wanted]))
    return column


def named(value: Any, kind: str) -> Any:
    if value and kind.startswith("TUPLE("):
        return json.loads(value)
    if value and kind.startswith("ARRAY(TUPLE("):
        return [dict(zip(plain_fields(kind), element.values(), strict=True)) for element in value]
    return value
