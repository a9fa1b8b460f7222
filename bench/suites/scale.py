"""How time and memory grow with the files, the columns and the connections."""

import itertools
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pyarrow as pa

from bench.context import Context
from bench.growth import MEASURE, OPTIONS, caller, growth
from bench.report import megabytes, milliseconds, peak_bytes, print_table
from samples import files

FILES, COLUMNS, CONNECTIONS = 100_000, 10_000, 16
SAVE = f"SELECT save_profile(gen_random_uuid()::text, %s, {OPTIONS})"
REFRESH = "SELECT refresh_profile(find_profile('saved'))"
RENDER = "SELECT render_ddl(find_profile('saved'), 'duckdb')"


def run(context: Context) -> None:
    _many_files(context, max(10, round(FILES * context.scale)))
    count = max(10, round(COLUMNS * context.scale))
    sources = [_write_columns(context, count // 10), _write_columns(context, count)]
    print(f"\n{count:,} columns, and a tenth of them:\n")
    calls = {"profile_source": MEASURE, "save_profile": SAVE, "render_ddl": RENDER}
    print_table([growth(context, label, sql, sources) for label, sql in calls.items()])
    print(f"\n{CONNECTIONS} connections at once:\n")
    print_table([_crowd(context, name) for name in ("lineitem", "daily")])


def _many_files(context: Context, count: int) -> None:
    sources, numbers = [_write_files(context, count // 10), _write_files(context, count)], itertools.count()

    def deliver() -> None:
        for source in sources:
            model = source / "day=0000/part-00000.zstd.parquet"
            model.with_name(f"new-{next(numbers)}.parquet").hardlink_to(model)

    calls = {"profile_source": MEASURE, "save_profile": SAVE, "refresh_profile, unchanged": REFRESH}
    rows = [growth(context, label, sql, sources) for label, sql in calls.items()]
    print(f"{count:,} files, and a tenth of them:\n")
    print_table([*rows, growth(context, "refresh_profile, with new files", REFRESH, sources, deliver)])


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
        calls = [caller(database, MEASURE, source) for database in databases]
        sides = [lambda: [call() for call in calls], lambda: list(pool.map(lambda call: call(), calls))]
        in_turn_ms, at_once_ms = context.interleaved_ms(sides, 1, warm_up=0)
        return {
            "Set": name,
            "One after another": milliseconds(in_turn_ms),
            "At once": milliseconds(at_once_ms),
            "Ratio": f"{at_once_ms / in_turn_ms:.2f}",
            "Peak memory of one": megabytes(peak_bytes(first, calls[0])),
        }
