"""Lake tables without deletes, beside their bare files and DuckDB; and the refresh of a long, unchanged log."""

import os
import shutil
import time
from functools import partial
from pathlib import Path

import duckdb

import lake_tables
from bench.context import THREADS, Context
from bench.report import megabytes, milliseconds, peak_bytes, print_table
from bench.rewrite import make_table
from samples.small import write

TARGET = 1.25
COMMITS = 10_000
MEASURE = "SELECT * FROM profile_source(%s, 'auto', %s)"


def run(context: Context) -> None:
    print(f"The targets are {TARGET} times the time of the bare files, and less than DuckDB's\n")
    print_table([_compare(context, name, format) for name in ("lineitem", "nested") for format in ("delta", "iceberg")])
    _refresh(context, max(int(COMMITS * context.scale), 2))


def _compare(context: Context, name: str, format: str) -> dict[str, str]:
    files = context.data_set(name)
    table = Path(shutil.copytree(files, context.cluster.make_folder() / "t"))
    make_table(table, format)
    with context.new_database() as database:
        calls = [partial(database.rows, MEASURE, source, {"threads": THREADS}) for source in (table, files)]
        table_ms, bare_ms = context.interleaved_ms(calls, 3)
        ours, bare = ([(row["max_length"], row["null_count"], row["row_count"]) for row in call()] for call in calls)
        if ours != bare:
            raise SystemExit(f"the {format} table of {name} measures otherwise than its files")
        memory = megabytes(peak_bytes(database, calls[0]))
    shutil.rmtree(table)
    with duckdb.connect(config={"threads": THREADS}) as connection:
        connection.execute("SET enable_external_file_cache = false")
        sql = "SELECT max(strlen(COLUMNS(*)::VARCHAR)) FROM read_parquet(?)"
        their_ms, _ = context.median_ms(lambda: connection.execute(sql, [f"{files}/**/*.parquet"]).fetchall())
    return {
        "Set": name,
        "Format": format,
        "Table": milliseconds(table_ms),
        "Bare files": milliseconds(bare_ms),
        "Table / bare": f"{table_ms / bare_ms:.2f}",
        "DuckDB / table": f"{their_ms / table_ms:.1f}",
        "Peak memory": memory,
    }


def _refresh(context: Context, commits: int) -> None:
    """The data files are spoilt after the save, but keep their sizes and times: a refresh that reads one fails."""
    table = context.cluster.make_folder()
    first = next(write(table, "0.parquet", c1=[1]).glob("*.parquet"))
    schema = lake_tables.mapped_schema(lake_tables.field("id", "long", 1))
    lake_tables.commit(table, lake_tables.protocol("columnMapping"), schema, lake_tables.add(first))
    for version in range(1, commits):
        os.link(first, table / f"{version}.parquet")
        lake_tables.commit(table, lake_tables.add(first, f"{version}.parquet"), version=version)
    with context.new_database() as database:
        started = time.perf_counter()
        profile = database.value("SELECT save_profile('t', %s)", table)
        save_ms, before = (time.perf_counter() - started) * 1000, first.stat()
        first.write_bytes(bytes(before.st_size))
        os.utime(first, ns=(before.st_atime_ns, before.st_mtime_ns))
        refresh_ms, _ = context.median_ms(partial(database.value, "SELECT refresh_profile(%s)", profile))
    print(f"\n{commits:,} commits, no checkpoint: save {milliseconds(save_ms)}, refresh {milliseconds(refresh_ms)}")
