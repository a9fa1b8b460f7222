"""`scan_source` of lineitem's first ten rows, beside a scan of all of them."""

from functools import partial

from bench.context import THREADS, Context
from bench.report import milliseconds, print_table

TARGET, LIMIT = 100, 10


def run(context: Context) -> None:
    source = context.data_set("lineitem")
    with context.new_database() as database:
        sql = "SELECT * FROM render_columns(save_profile('lineitem', %s), 'postgresql')"
        columns = ", ".join(f"{row['target_name']} {row['target_type']}" for row in database.rows(sql, source))
        scan = partial(database.value, f"SELECT count(*) FROM scan_source(%s, 'parquet', %s) AS t ({columns})", source)
        sides = [partial(scan, {"threads": THREADS} | more) for more in ({}, {"limit": LIMIT})]
        if sides[1]() != LIMIT:
            raise SystemExit(f"the scan did not give {LIMIT} rows")
        all_ms, few_ms = context.interleaved_ms(sides, 1, warm_up=0)
    times = {"All rows": milliseconds(all_ms), f"limit {LIMIT}": milliseconds(few_ms)}
    print_table([{"Set": "lineitem", **times, "Ratio": f"{all_ms / few_ms:.0f}", "Target": str(TARGET)}])
