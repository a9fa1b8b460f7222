"""Measuring and loading, beside release 0.1.0, which decoded files in the backend and by hand."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from bench import data
from bench.context import THREADS, Context
from bench.report import milliseconds, print_table
from harness.cluster import Cluster
from harness.database import Database
from releases.build import built_release, own_target
from samples.small import write

OPTIONS = {"threads": THREADS}
TINY_CALLS_PER_RUN = 20


def run(context: Context) -> None:
    checkout = built_release()
    with Cluster({"listen_addresses": ""}, own_target(checkout), checkout=checkout) as older:
        sides = [context, replace(context, cluster=older)]
        print("Now / release 0.1.0:\n")
        print_table([_compare(sides, name) for name in data.WRITERS])
        tiny = write(context.cluster.make_folder(), id=[1])
        with sides[0].new_database() as new, sides[1].new_database() as old:
            now, then = context.interleaved_ms([partial(_measure, db, tiny) for db in (new, old)], TINY_CALLS_PER_RUN)
        print(f"\nOne tiny file: {milliseconds(now)} / {milliseconds(then)}")


def _compare(sides: list[Context], name: str) -> dict[str, str]:
    context = sides[0]
    folder, row = context.data_set(name), {"Set": name}
    with sides[0].new_database() as new, sides[1].new_database() as old:
        for db in new, old:
            db.execute("SELECT load_profile(save_profile('t', %s), 't')", folder)
        if len({db.value("SELECT count(*) FROM t") for db in (new, old)}) > 1:
            raise SystemExit(f"the releases load different numbers of rows from {folder}")
        for heading, work, calls, warm_up in ("Measuring", _measure, 3, 1), ("Loading", _load, 1, 0):
            now, then = context.interleaved_ms([partial(work, db, folder) for db in (new, old)], calls, warm_up)
            row[heading] = f"{milliseconds(now)} / {milliseconds(then)} = {now / then:.2f}"
        for db in new, old:
            db.execute("DROP TABLE t")
    return row


def _measure(db: Database, folder: Path) -> None:
    db.execute("SELECT * FROM profile_parquet(%s, %s)", folder, OPTIONS)


def _load(db: Database, folder: Path) -> None:
    db.execute("TRUNCATE t; SELECT load_profile(find_profile('t'), 't', %s, %s)", folder, OPTIONS)
