"""What every benchmark is given: a cluster, data that its server can read, and a clock."""

import shutil
import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from bench import data
from harness.cluster import Cluster
from harness.database import Database

THREADS = 2
# PostgreSQL plans a prepared statement anew for its first five calls.
WARM_UP_CALLS = 6

T = TypeVar("T")


@dataclass(frozen=True)
class Context:
    cluster: Cluster
    scale: float
    runs: int

    def data_set(self, name: str) -> Path:
        """The folder of one of `data.WRITERS`; a temporary copy where the server may not enter the checkout."""
        folder = data.ensure(name, self.scale)
        return folder if self.cluster.can_read(folder) else shutil.copytree(folder, self.cluster.make_folder() / name)

    def new_database(self) -> Database:
        """A database with the extension, on a backend that has run nothing yet."""
        name = self.cluster.create_database()
        with self.cluster.connect(name) as setup:
            setup.execute("CREATE EXTENSION schema_profile")
            setup.execute("SELECT setup_profile_storage()")
        return self.cluster.connect(name)

    def median_ms(self, work: Callable[[], T]) -> tuple[float, T]:
        """The median wall time, and the result of a first, untimed run that warms the page cache."""
        result = work()
        times = []
        for _ in range(self.runs):
            start = time.perf_counter()
            work()
            times.append(time.perf_counter() - start)
        return statistics.median(times) * 1000, result

    def interleaved_ms(
        self,
        sides: Sequence[Callable[[], object]],
        calls_per_run: int,
        warm_up: int = WARM_UP_CALLS,
        before: Callable[[], object] = lambda: None,
    ) -> list[float]:
        """The median wall time of each side. They take turns, also at going first, so that noise falls on all alike.

        `before` precedes each call, and is not timed.
        """
        times: list[list[float]] = [[] for _ in sides]
        turns = list(zip(sides, times, strict=True))
        for _ in range(warm_up + self.runs * calls_per_run):
            for work, taken in turns:
                before()
                start = time.perf_counter()
                work()
                taken.append(time.perf_counter() - start)
            turns.reverse()
        return [statistics.median(taken[warm_up:]) * 1000 for taken in times]
