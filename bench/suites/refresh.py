"""`refresh_profile` on the unchanged daily set, beside measuring it anew."""

from bench.context import THREADS, Context
from bench.report import milliseconds, print_table


def run(context: Context) -> None:
    folder, options = context.data_set("daily"), {"threads": THREADS}
    with context.new_database() as database:
        profile_id = database.value("SELECT save_profile('daily', %s)", folder)
        refresh = "SELECT refresh_profile(%s, %s)"
        sides = {
            "profile_parquet": lambda: database.column("SELECT * FROM profile_parquet(%s, %s)", folder, options),
            "refresh_profile": lambda: database.column(refresh, profile_id, options),
            "refresh_profile with rescan": lambda: database.column(refresh, profile_id, options | {"rescan": True}),
        }
        times = context.interleaved_ms(list(sides.values()), 1)
    print_table(
        [
            {"Call": name, "Time": milliseconds(ms), "profile_parquet / this": f"{times[0] / ms:.2f}"}
            for name, ms in zip(sides, times, strict=True)
        ]
    )
