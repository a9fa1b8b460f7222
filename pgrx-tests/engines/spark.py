"""Spark, as one local session for the whole run. Each test gets a database in it."""

import atexit
import os
import shutil
import sys
import tempfile
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import SparkSession

from engines.base import Engine
from engines.values import Row, rows_of

SETTINGS = {
    "spark.master": "local[1]",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.log.level": "OFF",
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.shuffle.partitions": "1",
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.parquet.datetimeRebaseModeInRead": "CORRECTED",
}


@cache
def session() -> SparkSession:
    os.environ |= {"SPARK_LOCAL_IP": "127.0.0.1", "SPARK_LOCAL_HOSTNAME": "localhost", "PYSPARK_PYTHON": sys.executable}
    warehouse = tempfile.mkdtemp(prefix="spark-warehouse-")
    atexit.register(shutil.rmtree, warehouse, ignore_errors=True)
    opened = SparkSession.builder.config(map={**SETTINGS, "spark.sql.warehouse.dir": warehouse}).getOrCreate()
    atexit.register(opened.stop)
    return opened


class Spark(Engine):
    dialect = "spark"

    def __init__(self, scratch: Path) -> None:
        super().__init__(scratch)
        self.execute("CREATE DATABASE target")
        self.execute("USE target")

    def quote(self, name: str) -> str:
        return "`" + name.replace("`", "``") + "`"

    def literal(self, text: str) -> str:
        return "'" + text.replace("\\", "\\\\").replace("'", "\\'").replace("${", "$\\{") + "'"

    def execute(self, statement: str) -> None:
        session().sql(statement)

    def load_file(self, table: str, file: Path, columns: Mapping[str, str], constants: Mapping[str, str]) -> None:
        """Columns that Spark cannot read from Parquet arrive as their text, cast to the declared type."""
        unreadable = [field.name for field in pq.read_schema(file) if not is_readable(field.type)]
        file = self.stage_as_text(file, unreadable)
        declared = dict(session().table(self.quote(table)).dtypes)
        expressions = self.expressions(columns, constants)
        for target in [*constants, *(columns[name] for name in unreadable if name in columns)]:
            expressions[target] = f"CAST({expressions[target]} AS {declared[target]})"
        self.execute(self.insert_select(table, expressions, f"parquet.{self.quote(str(file))}"))

    def read(self, table: str) -> list[Row]:
        return rows_of(session().table(self.quote(table)).toArrow())

    def comments(self, table: str) -> dict[str, str]:
        return {field.name: field.metadata.get("comment", "") for field in session().table(self.quote(table)).schema}

    def close(self) -> None:
        self.execute("USE default")
        self.execute("DROP DATABASE target CASCADE")


def is_readable(kind: pa.DataType) -> bool:
    return not (
        pa.types.is_time(kind)
        or kind in (pa.uuid(), pa.float16())
        or (pa.types.is_timestamp(kind) and kind.unit == "ns")
        or (pa.types.is_decimal(kind) and kind.precision > 38)
    )
