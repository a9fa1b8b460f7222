"""`profile_source` on one NDJSON file of nested documents, beside DuckDB likewise examining every row."""

from functools import partial
from pathlib import Path

import duckdb

from bench.context import THREADS, Context
from bench.report import megabytes, milliseconds, peak_bytes, print_table

TARGET = 3
NESTED_TYPES = ("struct", "list", "map")


def run(context: Context) -> None:
    file = context.cluster.make_folder() / "documents.json"
    with duckdb.connect() as connection:
        connection.read_parquet(f"{context.data_set('nested')}/*.parquet").create_view("documents")
        connection.execute(f"COPY documents TO {_literal(file)} (FORMAT json)")
    row = _measure(context, file)
    print(f"DuckDB {duckdb.__version__}; the target is {TARGET}\n")
    print_table([row])


def _literal(path: Path) -> str:
    return "'" + str(path).replace("'", "''") + "'"


def _measure(context: Context, file: Path) -> dict[str, str]:
    with context.new_database() as database:
        measure = partial(database.rows, "SELECT * FROM profile_source(%s, 'ndjson', %s)", file, {"threads": THREADS})
        our_ms, profile = context.median_ms(measure)
        memory = megabytes(peak_bytes(database, measure))

    with duckdb.connect(config={"threads": THREADS}) as connection:
        connection.execute("SET enable_external_file_cache = false")
        printed = [
            f'to_json("{row["column_name"]}")'
            if row["logical_type"].startswith(NESTED_TYPES)
            else f'"{row["column_name"]}"'
            for row in profile
        ]
        lengths = ", ".join(f"max(strlen({value}::VARCHAR))" for value in printed)
        # A parameter would have DuckDB bind, and so detect, twice.
        sql = f"SELECT {lengths} FROM read_ndjson({_literal(file)}, sample_size = -1)"
        their_ms, theirs = context.median_ms(lambda: connection.execute(sql).fetchall()[0])

    for row, length in zip(profile, theirs, strict=True):
        if row["max_length"] not in (None, length):
            raise SystemExit(f"DuckDB has {length} for {row['column_name']}, and we have {row['max_length']}")
    return {
        "File": megabytes(file.stat().st_size),
        "profile_source": milliseconds(our_ms),
        "DuckDB": milliseconds(their_ms),
        "DuckDB / ours": f"{their_ms / our_ms:.2f}",
        "Our peak memory": memory,
    }
