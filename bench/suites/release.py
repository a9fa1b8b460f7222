"""Measuring and loading, beside release 0.1.0, which decoded files in the backend and by hand."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from bench import data
from bench.context import THREADS, Context
from bench.report import milliseconds, print_table
from harness.cluster import Cluster
from harness.database import Database
from releases.build import built_release, own_target
from samples.small import write

OPTIONS = {"threads": THREADS}
MEASURES_PER_RUN = 5
# Those that are left to the parquet crate, each with the types of the columns that are written in it.
RARE_ENCODINGS = {
    "DELTA_BYTE_ARRAY": [pa.string()],
    "DELTA_LENGTH_BYTE_ARRAY": [pa.string()],
    "DELTA_BINARY_PACKED": [pa.int32(), pa.int64(), pa.timestamp("us")],
    "BYTE_STREAM_SPLIT": [pa.float64()],
}


def run(context: Context) -> None:
    checkout = built_release()
    with Cluster({"listen_addresses": ""}, own_target(checkout), checkout=checkout) as older:
        sides = [context, replace(context, cluster=older)]
        print("Now / release 0.1.0:\n")
        print_table([_compare(sides, name) for name in data.WRITERS])
        sources = {"One tiny file": write(context.cluster.make_folder(), id=[1])}
        sources |= {encoding: _encoded(context, encoding) for encoding in RARE_ENCODINGS}
        print()
        print_table([{"Source": name, "Measuring": _measuring(sides, source)} for name, source in sources.items()])


def _compare(sides: list[Context], name: str) -> dict[str, str]:
    context = sides[0]
    folder = context.data_set(name)
    row = {"Set": name, "Measuring": _measuring(sides, folder)}
    with sides[0].new_database() as new, sides[1].new_database() as old:
        for db in new, old:
            db.execute("SELECT save_profile('t', %s)", folder)
            for (statement,) in db.execute("SELECT render_ddl(find_profile('t'), 'postgresql', 't')").fetchall():
                db.execute(statement)
        row["Loading"] = _ratio(*context.interleaved_ms([partial(_load, db, folder) for db in (new, old)], 1, 0))
        if len({db.value("SELECT count(*) FROM t") for db in (new, old)}) > 1:
            raise SystemExit(f"the releases load different numbers of rows from {folder}")
        for db in new, old:
            db.execute("DROP TABLE t")
    return row


def _measuring(sides: list[Context], source: Path) -> str:
    with sides[0].new_database() as new, sides[1].new_database() as old:
        calls = [partial(_measure, db, source) for db in (new, old)]
        return _ratio(*sides[0].interleaved_ms(calls, MEASURES_PER_RUN, warm_up=1))


def _ratio(now: float, then: float) -> str:
    return f"{milliseconds(now)} / {milliseconds(then)} = {now / then:.2f}"


def _encoded(context: Context, encoding: str) -> Path:
    """Without statistics, which would spare reading the integers."""
    rows, file = pq.read_table(min(context.data_set("extract").iterdir())), context.cluster.make_folder() / "0.parquet"
    rows = rows.select([field.name for field in rows.schema if field.type in RARE_ENCODINGS[encoding]])
    pq.write_table(rows, file, use_dictionary=False, column_encoding=encoding, write_statistics=False)
    return file


def _measure(db: Database, folder: Path) -> None:
    db.execute("SELECT * FROM profile_parquet(%s, %s)", folder, OPTIONS)


def _load(db: Database, folder: Path) -> None:
    db.execute("TRUNCATE t; SELECT load_profile(find_profile('t'), 't', %s, %s)", folder, OPTIONS)
