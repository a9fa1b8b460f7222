"""`discover_sources` on 100,000 files, beside only listing them."""

import os
from functools import partial

from bench.context import Context
from bench.report import milliseconds, print_table
from samples.small import write

TARGET = 3
FILES = 100_000
FILES_PER_FOLDER = 100
# No file is this new, so the call ends once it has listed them.
LIST = "SELECT * FROM profile_source(%s, 'parquet', '{\"modified_after\": \"3000-01-01\"}')"


def run(context: Context) -> None:
    print(f"The target is {TARGET} times the listing\n")
    print_table([_compare(context, "Partitions of one data set", "day="), _compare(context, "A data set each", "set_")])


def _compare(context: Context, shape: str, prefix: str) -> dict[str, str]:
    root = context.cluster.make_folder()
    for number in range(max(int(FILES * context.scale) // FILES_PER_FOLDER, 1)):
        folder = write(root / f"{prefix}{number}", "part-0.parquet", id=[number])
        for part in range(1, FILES_PER_FOLDER):
            os.link(folder / "part-0.parquet", folder / f"part-{part}.parquet")
    with context.new_database() as database:
        discover = partial(database.rows, "SELECT * FROM discover_sources(%s)", root)
        discovery_ms, listing_ms = context.interleaved_ms([discover, partial(database.fails, LIST, root)], 1)
        files = database.value("SELECT sum(files) FROM discover_sources(%s) WHERE note IS NULL", root)
    return {
        "Folders": shape,
        "Files": f"{files:,}",
        "Discovery": milliseconds(discovery_ms),
        "Listing": milliseconds(listing_ms),
        "Ratio": f"{discovery_ms / listing_ms:.2f}",
    }
