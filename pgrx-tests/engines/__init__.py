"""Real engines behind one interface, to run what the extension renders."""

from pathlib import Path
from typing import Any

import psycopg

from engines.base import Engine
from engines.clickhouse import ClickHouse
from engines.duckdb import DuckDB
from engines.postgresql import PostgreSQL
from engines.spark import Spark

__all__ = ["DIALECTS", "Engine", "open_engine"]

EMBEDDED = {engine.dialect: engine for engine in (ClickHouse, DuckDB, Spark)}
DIALECTS = [PostgreSQL.dialect, *EMBEDDED]


def open_engine(dialect: str, connection: psycopg.Connection[Any], scratch: Path) -> Engine:
    """An engine with no tables yet. `connection` serves PostgreSQL; `scratch` is for temporary files."""
    if dialect == PostgreSQL.dialect:
        return PostgreSQL(scratch, connection)
    return EMBEDDED[dialect](scratch)
