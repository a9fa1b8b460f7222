"""How a call's time and memory grow from a source to one of ten times its size."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from bench.context import THREADS, Context
from bench.report import megabytes, milliseconds, peak_bytes
from harness.database import Database
from harness.process import HAS_PROC, memory_bytes

OPTIONS = f"""options => '{{"threads": {THREADS}}}'"""
MEASURE = f"SELECT count(*) FROM profile_source(%s, {OPTIONS})"


def caller(database: Database, sql: str, source: Path) -> Callable[[], object]:
    """`sql` may have the source as `%s`."""
    return partial(database.execute, sql, *[source] * sql.count("%s"))


def growth(
    context: Context, label: str, sql: str, sources: Sequence[Path], before: Callable[[], object] = lambda: None
) -> dict[str, str]:
    """The sources take turns, each in a database where it is profile `saved`, if `sql` names that."""
    with ExitStack() as stack:
        databases = [stack.enter_context(context.new_database()) for _ in sources]
        sides, peaks, private = [], [], []
        for database, source in zip(databases, sources, strict=True):
            if "'saved'" in sql:
                database.execute("SELECT save_profile('saved', %s)", source)
            sides.append(caller(database, sql, source))
            before()
            with context.cluster.connect(database.name) as fresh:
                peaks.append(peak_bytes(fresh, caller(fresh, sql, source)))
                private.append(peaks[-1] - memory_bytes(fresh, "RssShmem") if HAS_PROC else 0)
        small_ms, large_ms = context.interleaved_ms(sides, 1, warm_up=0, before=before)
    for database in databases:
        context.cluster.drop_database(database.name)
    return {
        "Work": label,
        "Time": milliseconds(large_ms),
        "Ratio": f"{large_ms / small_ms:.1f}",
        "Peak memory": megabytes(peaks[1]),
        "Without shared buffers": megabytes(private[1]),
        "Its ratio": f"{private[1] / private[0]:.2f}" if HAS_PROC else "unknown",
    }
