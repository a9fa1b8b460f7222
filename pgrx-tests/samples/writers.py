"""The same rows through each real writer, with its default settings."""

from collections.abc import Callable
from pathlib import Path

import polars
import pyarrow as pa

from engines import clickhouse, duckdb, spark
from samples.files import write


def duckdb_query(file: Path, query: str) -> Path:
    with duckdb.connect() as connection:
        connection.execute(f"COPY ({query}) TO '{file}' (FORMAT parquet, GEOPARQUET_VERSION 'V2')")
    return file


def clickhouse_query(file: Path, query: str) -> Path:
    file.write_bytes(clickhouse.session().query(query, "Parquet").bytes())
    return file


def spark_query(folder: Path, query: str, *partition_by: str) -> Path:
    spark.session().sql(query).write.partitionBy(*partition_by).parquet(str(folder))
    return folder


def by_pyarrow(folder: Path, rows: pa.Table) -> Path:
    return write(folder / "pyarrow.parquet", rows)


def by_polars(folder: Path, rows: pa.Table) -> Path:
    polars.DataFrame(rows).write_parquet(folder / "polars.parquet")
    return folder / "polars.parquet"


def by_duckdb(folder: Path, rows: pa.Table) -> Path:
    return duckdb_query(folder / "duckdb.parquet", f"FROM '{by_pyarrow(folder, rows)}'")


def by_clickhouse(folder: Path, rows: pa.Table) -> Path:
    return clickhouse_query(folder / "clickhouse.parquet", f"SELECT * FROM file('{by_pyarrow(folder, rows)}')")


def by_spark(folder: Path, rows: pa.Table) -> Path:
    return spark_query(folder / "spark", f"SELECT * FROM parquet.`{by_pyarrow(folder, rows)}`")


WRITERS: dict[str, Callable[[Path, pa.Table], Path]] = {
    "pyarrow": by_pyarrow,
    "polars": by_polars,
    "duckdb": by_duckdb,
    "clickhouse": by_clickhouse,
    "spark": by_spark,
}
