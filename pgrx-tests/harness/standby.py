"""A streaming standby of a throwaway cluster."""

import os
import shutil
import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psycopg

from harness.cluster import Cluster
from harness.database import Database

_START_SECONDS = 60


@contextmanager
def standby(primary: Cluster, dbname: str) -> Iterator[Database]:
    """A connection to a new standby, which has all that the primary has committed so far."""
    folder = primary.make_folder()
    data = folder / "data"
    backup = primary.run("pg_basebackup", "-D", data, "--write-recovery-conf", "--checkpoint=fast", "--no-sync")
    assert backup.returncode == 0, backup.stderr

    owner, (user, group) = primary.data_dir.stat(), primary.server_user()
    for path in [folder, *folder.rglob("*")]:
        os.chown(path, owner.st_uid, -1)

    log = folder / "standby.log"
    command: list[str | Path] = [primary.bin_dir / "postgres", "-D", data, "-k", folder, "-h", ""]
    with log.open("w") as output:
        server = subprocess.Popen(
            [*command, "-p", str(primary.port)], stdout=output, stderr=output, cwd=folder, user=user, group=group
        )
    try:
        deadline = time.monotonic() + _START_SECONDS
        while True:
            try:
                database = Database(str(folder), primary.port, dbname, "postgres")
                break
            except psycopg.OperationalError:
                assert server.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.05)
        with database:
            yield database
    finally:
        server.send_signal(signal.SIGQUIT)
        server.wait()
        shutil.rmtree(folder)
