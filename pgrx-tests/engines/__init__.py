"""Real engines behind one interface, to run what the extension renders."""

from pathlib import Path
from typing import Any

import psycopg

from engines.base import Engine
from engines.clickhouse import ClickHouse
from engines.databend import Databend
from engines.duckdb import DuckDB
from engines.mysql import MariaDB, MySQL
from engines.postgresql import PostgreSQL
from engines.spark import Spark
from engines.sqlite import SQLite
from engines.trino import Trino

__all__ = ["DIALECTS", "SERVERS", "Engine", "open_engine"]

EMBEDDED = {engine.dialect: engine for engine in (ClickHouse, DuckDB, Spark, SQLite)}
SERVERS = {engine.dialect: engine for engine in (MySQL, MariaDB, Trino, Databend)}
DIALECTS = [PostgreSQL.dialect, *EMBEDDED, *SERVERS]


def open_engine(dialect: str, connection: psycopg.Connection[Any], scratch: Path) -> Engine:
    """An engine with no tables yet. `connection` serves PostgreSQL; `scratch` is for temporary files."""
    if dialect == PostgreSQL.dialect:
        return PostgreSQL(scratch, connection)
    return {**EMBEDDED, **SERVERS}[dialect](scratch)
