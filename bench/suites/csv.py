"""`profile_source` on CSV, beside DuckDB detecting types from every row and scanning for the longest values, and
beside `qsv stats`."""

import subprocess
from functools import partial
from pathlib import Path

import duckdb

from bench.context import THREADS, Context
from bench.report import megabytes, milliseconds, peak_bytes, print_table
from engines.programs import installed

TARGET = 5


def run(context: Context) -> None:
    qsv = installed("qsv") / "bin/qsv"
    rows = [_measure(context, _write(context, files), qsv) for files in (1, 4)]
    version = subprocess.run([qsv, "--version"], check=True, capture_output=True, text=True).stdout.split("-")[0]
    print(f"DuckDB {duckdb.__version__}, {version}; on one file the target is {TARGET} times DuckDB, and to beat qsv\n")
    print_table(rows)


def _write(context: Context, files: int) -> Path:
    source, folder = context.data_set("lineitem"), context.cluster.make_folder()
    with duckdb.connect() as connection:
        lineitem = connection.read_parquet(f"{source}/**/*.parquet")
        for number in range(files):
            lineitem.filter(f"l_orderkey % {files} = {number}").write_csv(f"{folder}/{number}.csv", header=True)
    return folder


def _qsv_ms(context: Context, qsv: Path, files: list[Path]) -> float:
    """qsv needs an index to use several threads. Making it is not timed, and its cache of results is off."""
    for file in files:
        subprocess.run([qsv, "index", file], check=True)
    command = [str(qsv), "stats", "--jobs", str(THREADS), "--force", "--cache-threshold", "0"]
    try:
        return context.median_ms(
            lambda: [subprocess.run([*command, str(file)], check=True, stdout=subprocess.DEVNULL) for file in files]
        )[0]
    finally:
        for file in files:
            file.with_suffix(".csv.idx").unlink()


def _measure(context: Context, folder: Path, qsv: Path) -> dict[str, str]:
    files = sorted(folder.iterdir())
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
    qsv_ms = _qsv_ms(context, qsv, files)
    return {
        "Files": str(len(files)),
        "profile_source": milliseconds(our_ms),
        "DuckDB": milliseconds(their_ms),
        "DuckDB / ours": f"{their_ms / our_ms:.2f}",
        "qsv stats": milliseconds(qsv_ms),
        "qsv / ours": f"{qsv_ms / our_ms:.2f}",
        "Our peak memory": memory,
    }
