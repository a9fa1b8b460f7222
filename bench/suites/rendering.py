"""How the time to render grows with ten times the columns, and with ten times the files."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import pyarrow as pa

from bench.context import Context
from bench.report import milliseconds, print_table
from harness.database import Database
from samples import files

COLUMNS, FILES = 10_000, (10_000, 100_000)
CALLS_PER_RUN = 5
PROFILE = "find_profile('saved')"
LOAD_OPTIONS = """NULL, '{"partitions": true, "saved_files_only": true}'"""
# These dialects take 10,000 columns.
BY_COLUMNS = {
    "render_ddl, duckdb": f"render_ddl({PROFILE}, 'duckdb')",
    "render_ddl, snowflake": f"render_ddl({PROFILE}, 'snowflake')",
    "render_alter, duckdb": f"render_alter({PROFILE}, 'duckdb')",
    "render_alter, spark": f"render_alter({PROFILE}, 'spark')",
    "render_load, duckdb": f"render_load({PROFILE}, 'duckdb', '/lake/')",
    "render_load, bigquery": f"render_load({PROFILE}, 'bigquery', 'gs://lake/')",
}
BY_FILES = {
    "render_ddl, redshift": f"render_ddl({PROFILE}, 'redshift', NULL, '{{\"partitions\": true}}')",
    "render_alter, redshift": f"render_alter({PROFILE}, 'redshift')",
    "render_load, redshift": f"render_load({PROFILE}, 'redshift', 's3://lake/', {LOAD_OPTIONS})",
    "render_load, duckdb": f"render_load({PROFILE}, 'duckdb', '/lake/', {LOAD_OPTIONS})",
}

Saver = Callable[[Database, Path, int], None]


def run(context: Context) -> None:
    _compare(context, "columns", COLUMNS, _save_columns, BY_COLUMNS)
    for count in FILES:
        _compare(context, "files", count, _save_files, BY_FILES)


def _compare(context: Context, unit: str, count: int, save: Saver, calls: dict[str, str]) -> None:
    small = max(2, round(count * context.scale / 10))
    print(f"\n{small:,} and {10 * small:,} {unit}:\n")
    with ExitStack() as stack:
        databases = [stack.enter_context(context.new_database()) for _ in range(2)]
        for database, size in zip(databases, (small, 10 * small), strict=True):
            save(database, context.cluster.make_folder(), size)
            database.execute("VACUUM ANALYZE")
        print_table([_growth(context, label, call, databases) for label, call in calls.items()])


def _growth(context: Context, label: str, call: str, databases: list[Database]) -> dict[str, str]:
    sides = [partial(database.value, f"SELECT sum(length(statement)) FROM {call}") for database in databases]
    if not all(side() for side in sides):
        raise SystemExit(f"{label} rendered nothing")
    small_ms, large_ms = context.interleaved_ms(sides, CALLS_PER_RUN, warm_up=1)
    ratio = f"{large_ms / small_ms:.1f}"
    return {"Work": label, "Time": milliseconds(small_ms), "Tenfold": milliseconds(large_ms), "Time ratio": ratio}


def _save_columns(database: Database, folder: Path, count: int) -> None:
    """Text and numbers by turns. In version 2 each number widens. BigQuery replaces every name."""
    for number in (pa.array([1], "int32"), pa.array([1], "int64")):
        columns = {f"column({position})": number if position % 2 else ["text"] for position in range(count)}
        database.execute("SELECT save_profile('saved', %s)", files.write(folder / "wide.parquet", columns))


def _save_files(database: Database, folder: Path, count: int) -> None:
    """Two layouts by turns, so that the load names every file. The second comes with version 2."""
    for parity, columns in enumerate([{"a": [1]}, {"a": [1], "b": ["text"]}]):
        for number in range(parity, count, 2):
            file = folder / f"day={number // 100:04}/part-{number % 100:02}.parquet"
            if number % 100 == parity:
                original = files.write(file, columns)
            else:
                file.hardlink_to(original)
        database.execute("SELECT save_profile('saved', %s)", folder)
