"""`load_profile` of lineitem, beside the server's own COPY of the same rows as CSV, and in its binary format."""

from contextlib import ExitStack
from functools import partial

from bench.context import THREADS, Context
from bench.report import megabytes, milliseconds, peak_bytes, print_table

TARGET = 1.8


def run(context: Context) -> None:
    source, folder = context.data_set("lineitem"), context.cluster.make_folder()
    folder.chmod(0o777)  # The server writes there, and may run as another user.
    with context.new_database() as setup, ExitStack() as stack:
        profile_id = setup.value("SELECT save_profile('lineitem', %s)", source)
        rows = setup.value("SELECT load_profile(%s, 'lineitem')", profile_id)
        ours = "SELECT load_profile(%s, 'lineitem', NULL, %s)"
        loads: dict[str, tuple[str, object, object]] = {"load_profile": (ours, profile_id, {"threads": THREADS})}
        for format in "binary", "csv":
            setup.execute("COPY lineitem TO %s (FORMAT %s)", folder / format, format)
            stack.callback((folder / format).unlink)
            loads[f"COPY FROM, {format}"] = ("COPY lineitem FROM %s (FORMAT %s)", folder / format, format)
        databases = [stack.enter_context(context.cluster.connect(setup.name)) for _ in loads]
        sides = [partial(database.execute, *load) for database, load in zip(databases, loads.values(), strict=True)]

        def empty() -> None:
            if setup.value("SELECT count(*) FROM lineitem") != rows:
                raise SystemExit(f"a load did not give {rows} rows")
            setup.execute("TRUNCATE lineitem")
            setup.execute("CHECKPOINT")

        times = context.interleaved_ms(sides, 1, warm_up=0, before=empty)
        empty()
        memory = megabytes(peak_bytes(databases[0], sides[0]))
        setup.execute("DROP TABLE lineitem")
    print(f"{rows:,} rows; the target is {TARGET}. load_profile's peak memory is {memory}\n")
    print_table(
        [
            {"Load": name, "Time": milliseconds(taken), "CSV / this": f"{times[-1] / taken:.2f}"}
            for name, taken in zip(loads, times, strict=True)
        ]
    )
