"""Measuring Parquet, beside only reading and decompressing the pages that it needs."""

import os
import subprocess
from pathlib import Path

from bench import data
from bench.context import THREADS, Context
from bench.report import milliseconds, print_table
from harness.cluster import CHECKOUT

PROGRAM = Path(os.environ.get("CARGO_TARGET_DIR", CHECKOUT / "target")) / "release/examples/floor"


def run(context: Context) -> None:
    print_table([_measure(context, name) for name in data.WRITERS])


def _measure(context: Context, name: str) -> dict[str, str]:
    command = [str(word) for word in (PROGRAM, data.ensure(name, context.scale), THREADS, context.runs)]
    measuring, floor, stored, expanded = map(float, subprocess.check_output(command, cwd=CHECKOUT).split())
    return {
        "Set": name,
        "Pages needed": f"{stored / 1e6:.0f} MB",
        "Decompressed": f"{expanded / 1e6:.0f} MB",
        "Floor": milliseconds(floor),
        "Measuring": milliseconds(measuring),
        "Measuring / floor": f"{measuring / floor:.2f}",
    }
