"""A stand-in for ELTMaestro's Java engine, on the real JDBC driver."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, NamedTuple

from harness.database import Database

DRIVER = Path("/usr/share/java/postgresql.jar")
# These programs are too brief for the optimizing compiler or a parallel collector to pay off.
_QUICK_START = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]


class Style(NamedTuple):
    """As `Engine.Style`. With `escape`, calls are `{? = call f(?)}`; without, `select f(?)`."""

    escape: bool
    binding: Literal["INT", "LONG", "MIXED"]
    batch: bool
    autocommit: bool


class Saved(NamedTuple):
    profile_id: int
    warnings: list[str]


class Engine:
    def __init__(self, jvm: subprocess.Popen[str]) -> None:
        self._jvm = jvm

    def save(self, db: Database, user: str, job: str, run: int, style: Style) -> Saved:
        """Saves one of the runs in Jobs.java."""
        assert self._jvm.stdin and self._jvm.stdout
        url = f"jdbc:postgresql://127.0.0.1:{db.connection.info.port}/{db.name}?user={user}&sslmode=disable"
        print(url, job, run, *style, sep="\t", file=self._jvm.stdin, flush=True)
        outcome, *details = self._jvm.stdout.readline().rstrip().split("\t")
        if outcome != "saved":
            raise AssertionError(f"{style}, run {run}: {' '.join(details) or 'the JVM ended'}")
        return Saved(int(details[0]), details[1:])


@contextmanager
def start(classes: Path) -> Iterator[Engine]:
    """Compiles into `classes`, and keeps one JVM running."""
    sources = sorted(Path(__file__).parent.glob("*.java"))
    options = [f"-J{option}" for option in _QUICK_START]
    subprocess.run(["javac", *options, "-encoding", "UTF-8", "-d", classes, *sources], check=True)
    command = ["java", *_QUICK_START, "-Duser.timezone=UTC", "-cp", f"{classes}{os.pathsep}{DRIVER}", "Main"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8", errors="replace"
    ) as jvm:
        yield Engine(jvm)
