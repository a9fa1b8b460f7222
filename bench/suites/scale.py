"""How time and memory grow with the data, the files, the columns and the connections."""

import dataclasses
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import pyarrow as pa

from bench import data
from bench.context import THREADS, Context
from bench.report import megabytes, milliseconds, peak_bytes, print_table
from harness.database import Database
from samples import files

FILES, COLUMNS, CONNECTIONS = 100_000, 10_000, 16
OPTIONS = f"""options => '{{"threads": {THREADS}}}'"""
PROFILE = f"SELECT count(*) FROM profile_parquet(%(source)s, {OPTIONS})"
SAVE = f"SELECT save_profile(gen_random_uuid()::text, %(source)s, {OPTIONS})"
REFRESH = "SELECT refresh_profile(find_profile('saved'))"
RENDER = "SELECT render_ddl(find_profile('saved'), 'duckdb')"


def run(context: Context) -> None:
    tenfold = dataclasses.replace(context, scale=10 * context.scale)
    print("Ten times the data:\n")
    print_table(
        [_growth(context, name, PROFILE, [context.data_set(name), tenfold.data_set(name)]) for name in data.WRITERS]
    )
    for unit, count, write, own_call in [
        ("files", FILES, _write_files, {"refresh_profile": REFRESH}),
        ("columns", COLUMNS, _write_columns, {"render_ddl": RENDER}),
    ]:
        count = max(10, round(count * context.scale))
        sources = [write(context, count // 10), write(context, count)]
        print(f"\n{count // 10:,} and {count:,} {unit}:\n")
        calls = {"profile_parquet": PROFILE, "save_profile": SAVE} | own_call
        print_table([_growth(context, label, sql, sources) for label, sql in calls.items()])
    print(f"\n{CONNECTIONS} connections at once:\n")
    print_table([_crowd(context, name) for name in ("lineitem", "daily")])


def _caller(database: Database, sql: str, source: Path) -> Callable[[], object]:
    return partial(database.connection.execute, sql, {"source": str(source)})


def _growth(context: Context, label: str, sql: str, sources: list[Path]) -> dict[str, str]:
    """The small and the large source take turns, each on a backend of its own."""
    with ExitStack() as stack:
        databases = []
        for source in sources:
            with context.new_database() as setup:
                if "'saved'" in sql:
                    setup.execute("SELECT save_profile('saved', %s)", source)
            databases.append(stack.enter_context(context.cluster.connect(setup.name)))
        sides = [_caller(database, sql, source) for database, source in zip(databases, sources, strict=True)]
        small_ms, large_ms = context.interleaved_ms(sides, 1, warm_up=1)
        small, large = map(peak_bytes, databases, sides)
        return {
            "Work": label,
            "Time": milliseconds(small_ms),
            "Tenfold": milliseconds(large_ms),
            "Time ratio": f"{large_ms / small_ms:.1f}",
            "Peak memory": megabytes(small),
            "Tenfold peak": megabytes(large),
            "Memory ratio": f"{large / small:.2f}",
        }


def _write_files(context: Context, count: int) -> Path:
    """Links to copies of one day's files, 100 to a partition."""
    folder, originals = context.cluster.make_folder(), context.cluster.make_folder()
    day = sorted(next(context.data_set("daily").iterdir()).iterdir())
    for file in day:
        (originals / file.name).write_bytes(file.read_bytes())
    for number in range(count):
        link = folder / f"day={number // 100:04}/part-{number % 100:05}.zstd.parquet"
        link.parent.mkdir(exist_ok=True)
        link.hardlink_to(originals / day[number % len(day)].name)
    return folder


def _write_columns(context: Context, count: int) -> Path:
    """1,000 rows of text and numbers by turns."""
    arrays = [pa.array(f"value {row}" for row in range(1000)), pa.array(range(1000))]
    columns = {f"column_{number}": arrays[number % 2] for number in range(count)}
    return files.write(context.cluster.make_folder() / "wide.parquet", columns)


def _crowd(context: Context, name: str) -> dict[str, str]:
    source = context.data_set(name)
    with ExitStack() as stack, ThreadPoolExecutor(CONNECTIONS) as pool:
        first = stack.enter_context(context.new_database())
        databases = [first, *(stack.enter_context(context.cluster.connect(first.name)) for _ in range(CONNECTIONS - 1))]
        calls = [_caller(database, PROFILE, source) for database in databases]
        sides = [lambda: [call() for call in calls], lambda: list(pool.map(lambda call: call(), calls))]
        in_turn_ms, at_once_ms = context.interleaved_ms(sides, 1, warm_up=1)
        return {
            "Set": name,
            "One after another": milliseconds(in_turn_ms),
            "At once": milliseconds(at_once_ms),
            "Ratio": f"{at_once_ms / in_turn_ms:.2f}",
            "Peak memory of one": megabytes(peak_bytes(first, calls[0])),
        }
