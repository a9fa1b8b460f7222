"""`profile_source` on Avro and ORC, in several files and in one, beside ClickHouse."""

from functools import partial
from pathlib import Path

import chdb

from bench.context import THREADS, Context
from bench.peers import Column, clickhouse_queries
from bench.report import megabytes, milliseconds, peak_bytes, print_table
from bench.rewrite import write_avro, write_orc


def run(context: Context) -> None:
    originals = sorted(context.data_set("extract").glob("*.parquet"))
    shapes = [[[file] for file in originals], [originals]] if len(originals) > 1 else [[originals]]
    rows = []
    for name, write in [("Avro", write_avro), ("ORC", write_orc)]:
        for groups in shapes:
            folder = context.cluster.make_folder()
            for number, group in enumerate(groups):
                write(group, folder / f"part-{number}.{name.lower()}")
            rows.append({"Format": name, "Files": str(len(groups))} | _measure(context, folder, name))
    print(f"ClickHouse {chdb.engine_version}; the target is above 1\n")
    print_table(rows)


def _measure(context: Context, folder: Path, name: str) -> dict[str, str]:
    with context.new_database() as database:
        sql = "SELECT * FROM profile_source(%s, %s, %s)"
        measure = partial(database.rows, sql, folder, name.lower(), {"threads": THREADS})
        our_ms, profile = context.median_ms(measure)
        memory = megabytes(peak_bytes(database, measure))

    columns = [Column(row["column_name"], row["logical_type"] == "string", is_nested=False) for row in profile]
    timed = [context.median_ms(query) for query in clickhouse_queries(folder, columns, name)]
    their_ms, theirs = min(timed, key=lambda pair: pair[0])
    for row, length in zip(profile, theirs, strict=True):
        if row["logical_type"] == "string" and row["max_length"] != length:
            raise SystemExit(f"ClickHouse has {length} for {row['column_name']}, and we have {row['max_length']}")
    return {
        "Size": megabytes(sum(file.stat().st_size for file in folder.iterdir())),
        "profile_source": milliseconds(our_ms),
        "ClickHouse": milliseconds(their_ms),
        "ClickHouse / ours": f"{their_ms / our_ms:.2f}",
        "Our peak memory": memory,
    }
