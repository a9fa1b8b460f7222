"""Each format, and a sync, at ten times the rows."""

import json
import shutil

import pyarrow.parquet as pq

from bench import rewrite
from bench.context import THREADS, Context
from bench.data import write_keyed
from bench.growth import MEASURE, growth
from bench.report import print_table

TIME_TARGET, MEMORY_TARGET = 11, 1.5
# Of the smaller source.
SHEET_ROWS, SYNC_ROWS = 10_000, 500_000
SYNC = "BEGIN; SELECT sync_profile(find_profile('saved'), 'synced', '%s'); ROLLBACK"


def run(context: Context) -> None:
    rows = [_of_format(context, name) for name in [*rewrite.WRITERS, "delta", "iceberg"]]
    sources = [context.cluster.make_folder() for _ in range(2)]
    for times, source in zip((1, 10), sources, strict=True):
        write_keyed(source, 0, range(times * max(1, round(SYNC_ROWS * context.scale))))
    for mode, options in {"append": {}, "upsert": {"key": ["id"]}}.items():
        sql = SYNC % json.dumps({"threads": THREADS, "mode": mode} | options)
        rows.append(growth(context, f"sync_profile, {mode}", sql, sources))
    print(f"The targets are {TIME_TARGET} times the time and {MEMORY_TARGET} times the memory\n")
    print_table(rows)


def _of_format(context: Context, name: str) -> dict[str, str]:
    folder, original = context.cluster.make_folder(), min(context.data_set("extract").iterdir())
    sources = [folder / f"{times}.{name}" for times in (1, 10)]
    for times, source in zip((1, 10), sources, strict=True):
        if name == "xlsx":
            # Repeated rows would add no shared texts.
            rows = pq.read_table(original).slice(0, times * max(1, round(SHEET_ROWS * context.scale)))
            pq.write_table(rows, folder / "rows")
            rewrite.write_xlsx([folder / "rows"], source)
        elif name in rewrite.WRITERS:
            rewrite.WRITERS[name]([original] * times, source)
        else:
            source.mkdir()
            for number in range(times):
                shutil.copy(original, source / f"{number}.parquet")
            rewrite.make_table(source, name)
    row = growth(context, name, MEASURE, sources)
    shutil.rmtree(folder)
    return row
