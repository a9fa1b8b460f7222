"""Figures as Markdown, ready for docs/benchmarks.md."""

from collections.abc import Callable, Sequence

from harness.database import Database
from harness.process import HAS_PROC, memory_bytes, worker_peak_bytes


def print_table(rows: Sequence[dict[str, str]]) -> None:
    """The keys are the headings. The first column is a label, and the rest are numbers."""
    lines = [list(rows[0]), *(list(row.values()) for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * widths[0], *(":".rjust(width, "-") for width in widths[1:])])
    for label, *numbers in lines:
        cells = [label.ljust(widths[0]), *map(str.rjust, numbers, widths[1:])]
        print(f"| {' | '.join(cells)} |")


def milliseconds(value: float) -> str:
    return f"{value:,.0f} ms" if value >= 10 else f"{value:.1f} ms"


def fine_milliseconds(value: float) -> str:
    return f"{value:,.2f} ms"


def peak_bytes(database: Database, work: Callable[[], object]) -> int:
    """The greatest resident size of the backend so far, and that of its worker in one more run. Only Linux tells."""
    return worker_peak_bytes(database, work) + memory_bytes(database, "VmHWM") if HAS_PROC else 0


def megabytes(size: int) -> str:
    return f"{size / 1e6:.0f} MB" if size else "unknown"
