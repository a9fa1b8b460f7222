"""Writes the data sets, once per scale, under target/bench. The same scale always gives the same rows."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from engines import spark
from harness.cluster import CHECKOUT

EXTRACT_FILES, EXTRACT_ROWS_PER_FILE = 4, 500_000
NESTED_FILES, NESTED_ROWS_PER_FILE = 4, 125_000
DAYS, FILES_PER_DAY, DAILY_ROWS_PER_FILE = 100, 20, 500


def ensure(name: str, scale: float) -> Path:
    folder = CHECKOUT / "target" / "bench" / f"scale-{scale:g}" / name
    if not folder.exists():
        print(f"Writing {folder}", file=sys.stderr)
        # Renamed when whole, so that an interrupted run leaves nothing that looks finished.
        partial = folder.with_suffix(".partial")
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir(parents=True)
        WRITERS[name](partial, scale)
        partial.rename(folder)
    return folder


def write_keyed(folder: Path, number: int, ids: range) -> None:
    """A night's file for a sync. It is dated long ago, and later than those of lower numbers."""
    keys, file = pa.array(ids, pa.int64()), folder / f"{number}.parquet"
    pq.write_table(pa.table({"id": keys, "note": keys.cast(pa.string())}), file)
    os.utime(file, (number, number))


def _write_lineitem(folder: Path, scale: float) -> None:
    generator = Path(sys.executable).with_name("tpchgen-cli")
    subprocess.run(
        [generator, "parquet", "--tables", "lineitem", "--scale-factor", str(scale), "--output-dir", folder], check=True
    )


def _write_extract(folder: Path, scale: float) -> None:
    total = max(1, round(EXTRACT_FILES * EXTRACT_ROWS_PER_FILE * scale))
    for number, first in enumerate(range(0, total, EXTRACT_ROWS_PER_FILE)):
        orders = _orders(first, min(EXTRACT_ROWS_PER_FILE, total - first))
        pq.write_table(orders, folder / f"part-{number:05}.snappy.parquet", compression="snappy")


def _write_daily(folder: Path, scale: float) -> None:
    rows_per_day = FILES_PER_DAY * DAILY_ROWS_PER_FILE
    for day in range(max(1, round(DAYS * scale))):
        partition = folder / f"day={day:04}"
        partition.mkdir()
        orders = _orders(day * rows_per_day, rows_per_day)
        for number in range(FILES_PER_DAY):
            rows = orders.slice(number * DAILY_ROWS_PER_FILE, DAILY_ROWS_PER_FILE)
            pq.write_table(rows, partition / f"part-{number:05}.zstd.parquet", compression="zstd")


def _write_nested(folder: Path, scale: float) -> None:
    count = max(1, round(NESTED_ROWS_PER_FILE * scale))
    for number in range(NESTED_FILES):
        with duckdb.connect() as connection:
            connection.register("orders", _orders(number * count, count))
            documents = connection.sql(Path(__file__).with_name("nested.sql").read_text()).to_arrow_table()
        pq.write_table(documents, folder / f"part-{number:05}.snappy.parquet", compression="snappy")


def _write_spark(folder: Path, scale: float) -> None:
    """With Spark's own timestamp type, which it writes as INT96."""
    orders = spark.session().read.parquet(str(ensure("extract", scale)))
    stamps = {name: orders[name].cast("timestamp") for name in ("created_at", "updated_at")}
    orders.withColumns(stamps).write.parquet(str(folder), mode="overwrite")
    # Polars refuses a folder that holds these.
    for marker in [*folder.glob("_*"), *folder.glob(".*")]:
        marker.unlink()


def _orders(first: int, count: int) -> pa.Table:
    with duckdb.connect() as connection:
        query = Path(__file__).with_name("orders.sql").read_text(encoding="utf-8")
        return connection.sql(query, params={"first": first, "count": count}).to_arrow_table()


WRITERS: dict[str, Callable[[Path, float], None]] = {
    "lineitem": _write_lineitem,
    "extract": _write_extract,
    "daily": _write_daily,
    "nested": _write_nested,
    "spark": _write_spark,
}
