"""The engines that we are compared with, each set up for the longest text form of some columns of a folder."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

import chdb
import duckdb

from bench.context import THREADS

# Polars sizes its pool on import.
os.environ["POLARS_MAX_THREADS"] = str(THREADS)
import polars as pl  # noqa: E402


@dataclass(frozen=True)
class Column:
    name: str
    is_text: bool
    is_nested: bool


# Gives the greatest length in bytes of each column, in order.
Query = Callable[[], Sequence[int | None]]


@dataclass(frozen=True)
class Peer:
    name: str
    version: str
    # Every good way to ask. All are timed, and the fastest counts.
    queries: Callable[[Path, Sequence[Column]], list[Query]]


def _files(folder: Path, ending: str = "parquet") -> str:
    """A pattern that needs no recursive walk. Every file of a set lies at the same depth."""
    depth = len(next(folder.rglob(f"*.{ending}")).relative_to(folder).parts)
    return f"{folder}{'/*' * depth}.{ending}"


def _duckdb_queries(folder: Path, columns: Sequence[Column]) -> list[Query]:
    connection = duckdb.connect(config={"threads": THREADS})
    connection.execute("SET enable_external_file_cache = false; SET parquet_metadata_cache = false")
    lengths = ", ".join(f'max(strlen("{c.name}"{"" if c.is_text else "::VARCHAR"}))' for c in columns)
    sql, files = f"SELECT {lengths} FROM read_parquet(?)", _files(folder)
    return [lambda: connection.execute(sql, [files]).fetchall()[0]]


_CLICKHOUSE_SETTINGS = {
    "max_threads": THREADS,
    "max_parsing_threads": THREADS,
    "use_query_cache": 0,
    "use_query_condition_cache": 0,
    "use_parquet_metadata_cache": 0,
    "use_cache_for_count_from_files": 0,
    "schema_inference_use_cache_for_file": 0,
}


def clickhouse_queries(folder: Path, columns: Sequence[Column], format: str = "Parquet") -> list[Query]:
    connection = chdb.connect(":memory:")
    lengths = ", ".join(f"max(length({c.name if c.is_text else f'toString({c.name})'}))" for c in columns)
    files = _files(folder, format.lower()).replace("\\", "\\\\").replace("'", "\\'")
    settings = ", ".join(f"{name} = {value}" for name, value in _CLICKHOUSE_SETTINGS.items())

    def query(nullable: int) -> list[int | None]:
        row = connection.query(
            f"SELECT {lengths} FROM file('{files}', {format}) "
            f"SETTINGS {settings}, schema_inference_make_columns_nullable = {nullable}",
            "TabSeparated",
        )
        return [None if field == "\\N" else int(field) for field in str(row).split()]

    # Reading nulls as default values spares it the null maps.
    return [partial(query, 0), partial(query, 1)]


def _polars_queries(folder: Path, columns: Sequence[Column]) -> list[Query]:
    def text(column: Column) -> pl.Expr:
        if column.is_nested:
            return pl.struct(column.name).struct.json_encode()
        return pl.col(column.name) if column.is_text else pl.col(column.name).cast(pl.String)

    lengths = [text(column).str.len_bytes().max() for column in columns]

    def query(engine: Literal["streaming", "in-memory"]) -> Sequence[int | None]:
        # A new scan each time: a LazyFrame keeps the metadata that it has read.
        return pl.scan_parquet(folder).select(lengths).collect(engine=engine).row(0)

    return [partial(query, "streaming"), partial(query, "in-memory")]


PEERS = [
    Peer("DuckDB", duckdb.__version__, _duckdb_queries),
    Peer("ClickHouse", chdb.engine_version, clickhouse_queries),
    Peer("Polars", pl.__version__, _polars_queries),
]
