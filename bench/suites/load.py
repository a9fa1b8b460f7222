"""`load_profile` of lineitem, beside the server's own COPY of the same rows as CSV."""

from bench.context import THREADS, Context
from bench.report import megabytes, milliseconds, peak_bytes, print_table

TARGET = 1.3


def run(context: Context) -> None:
    source, folder = context.data_set("lineitem"), context.cluster.make_folder()
    csv = folder / "lineitem.csv"
    folder.chmod(0o777)  # The server writes the CSV, and may run as another user.
    with context.new_database() as setup:
        profile_id = setup.value("SELECT save_profile('lineitem', %s)", source)
        rows = setup.value("SELECT load_profile(%s, 'lineitem')", profile_id)
        setup.execute("COPY lineitem TO %s (FORMAT csv)", csv)

    def measure(sql: str, *params: object) -> tuple[float, str]:
        with context.cluster.connect(setup.name) as database:

            def work() -> None:
                database.execute("TRUNCATE lineitem")
                database.execute(sql, *params)

            taken, _ = context.median_ms(work)
            memory = megabytes(peak_bytes(database, work))
            if database.value("SELECT count(*) FROM lineitem") != rows:
                raise SystemExit(f"{sql} did not load {rows} rows")
            return taken, memory

    ours = measure("SELECT load_profile(%s, 'lineitem', NULL, %s)", profile_id, {"threads": THREADS})
    theirs = measure("COPY lineitem FROM %s (FORMAT csv)", csv)
    print(f"{rows:,} rows; the target is {TARGET}\n")
    print_table(
        [
            {"Load": name, "Time": milliseconds(taken), "COPY / this": f"{theirs[0] / taken:.2f}", "Peak memory": peak}
            for name, (taken, peak) in {"load_profile": ours, "COPY FROM": theirs}.items()
        ]
    )
