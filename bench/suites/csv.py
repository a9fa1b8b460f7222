"""`profile_source` on CSV, beside DuckDB detecting types from every row and scanning for the longest values."""

from functools import partial
from pathlib import Path

import duckdb

from bench.context import THREADS, Context
from bench.report import megabytes, milliseconds, peak_bytes, print_table

TARGET = 1.5


def run(context: Context) -> None:
    rows = [_measure(context, files) for files in (1, 4)]
    print(f"DuckDB {duckdb.__version__}; the target is {TARGET}\n")
    print_table(rows)


def _write(context: Context, files: int) -> Path:
    source, folder = context.data_set("lineitem"), context.cluster.make_folder()
    with duckdb.connect() as connection:
        lineitem = connection.read_parquet(f"{source}/**/*.parquet")
        for number in range(files):
            lineitem.filter(f"l_orderkey % {files} = {number}").write_csv(f"{folder}/{number}.csv", header=True)
    return folder


def _measure(context: Context, files: int) -> dict[str, str]:
    folder = _write(context, files)
    with context.new_database() as database:
        measure = partial(database.rows, "SELECT * FROM profile_source(%s, 'csv', %s)", folder, {"threads": THREADS})
        our_ms, profile = context.median_ms(measure)
        memory = megabytes(peak_bytes(database, measure))

    with duckdb.connect(config={"threads": THREADS}) as connection:
        connection.execute("SET enable_external_file_cache = false")
        lengths = ", ".join(f'max(strlen("{row["column_name"]}"::VARCHAR))' for row in profile)
        # A parameter would have DuckDB bind, and so detect, twice.
        pattern = f"{folder}/*.csv".replace("'", "''")
        sql = f"SELECT {lengths} FROM read_csv('{pattern}', sample_size = -1)"
        their_ms, theirs = context.median_ms(lambda: connection.execute(sql).fetchall()[0])

    for row, length in zip(profile, theirs, strict=True):
        if row["logical_type"] == "string" and row["max_length"] != length:
            raise SystemExit(f"DuckDB has {length} for {row['column_name']}, and we have {row['max_length']}")
    return {
        "Files": str(files),
        "profile_source": milliseconds(our_ms),
        "DuckDB": milliseconds(their_ms),
        "DuckDB / ours": f"{their_ms / our_ms:.2f}",
        "Our peak memory": memory,
    }
