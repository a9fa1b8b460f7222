"""Runs every module of bench/suites, or those that are named."""

import argparse
import importlib
import os
import pkgutil
import platform
import re
import sys
from pathlib import Path

from bench import suites
from bench.context import THREADS, Context
from harness.cluster import Cluster


def parse_arguments() -> argparse.Namespace:
    known = [module.name for module in pkgutil.iter_modules(suites.__path__)]
    parser = argparse.ArgumentParser(prog="bench", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of: {', '.join(known)}")
    parser.add_argument("--scale", type=float, default=1, help="size of the data; 1 is the published size")
    parser.add_argument("--runs", type=int, default=7, help="timed runs behind each median")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(known):
        parser.error(f"no benchmark is named {', '.join(sorted(unknown))}; choose from {', '.join(known)}")
    if arguments.scale <= 0 or arguments.runs <= 0:
        parser.error("the scale and the number of runs must be positive")
    arguments.names = arguments.names or known
    return arguments


def confine_to_cpus() -> None:
    """Engines have I/O and parsing pools that their thread settings do not bound. The server inherits this too."""
    if sys.platform == "linux":
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:THREADS])


def processor() -> str:
    info = Path("/proc/cpuinfo")
    model = re.search(r"^model name\s*: (.*)", info.read_text(), re.MULTILINE) if info.exists() else None
    return model[1] if model else platform.machine()


def main() -> None:
    arguments = parse_arguments()
    os.umask(0o022)  # The server may run as another user.
    confine_to_cpus()
    with Cluster({"listen_addresses": ""}) as cluster:
        context = Context(cluster, arguments.scale, arguments.runs)
        print(
            f"{processor()}, {THREADS} threads, PostgreSQL {cluster.major}, "
            f"scale {context.scale:g}, median of {context.runs} runs"
        )
        for name in arguments.names:
            print(f"\n## {name}\n", flush=True)
            importlib.import_module(f"{suites.__name__}.{name}").run(context)


if __name__ == "__main__":
    main()
