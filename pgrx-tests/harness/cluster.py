"""A throwaway cluster, started and removed by scripts/cluster.sh."""

import itertools
import os
import re
import signal
import subprocess
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Self

import psycopg

from harness.database import Database
from harness.process import children, is_running, wait_until

CHECKOUT = Path(__file__).resolve().parents[2]

# Holds the cluster until standard input ends, so that it is removed even if this process is killed.
_REPORT_AND_WAIT = """
printf '%s\\n' "$PGPORT" "$PGHOST" "$PGDATA" "$CLUSTER_DIR" "$CLUSTER_BIN" "$CLUSTER_LOG"
read -r _ || true
"""
_CRASH = re.compile(
    r"\] (PANIC: |LOG: +(.* was terminated by signal|terminating any other active|all server processes terminated))"
)
_RECOVERY_SECONDS = 60


class Cluster:
    """A server with the last release build: `with Cluster({"max_connections": 20}) as cluster: ...`."""

    def __init__(
        self,
        settings: Mapping[str, object] | None = None,
        environment: Mapping[str, str] | None = None,
        memory_cap: int | None = None,
        checkout: Path = CHECKOUT,
    ) -> None:
        """`memory_cap` is the most private memory, in bytes, that each of the server's processes can allocate."""
        self._launcher = ["sh", "-c", f'ulimit -d {memory_cap >> 10} && exec "$@"', "sh"] if memory_cap else []
        self._checkout = checkout
        self._environment = dict(environment or {})
        self._settings = dict(settings or {})
        self._database_numbers = itertools.count(1)
        self._log_offset = 0

    def __enter__(self) -> Self:
        # libpq reads these in this process too, and PGHOSTADDR or PGSERVICE would win over our socket.
        for name in [name for name in os.environ if re.match("PG[A-Z]", name)]:
            del os.environ[name]

        options = [word for name, value in self._settings.items() for word in ("-c", f"{name}={value}")]
        # Whoever runs the tests may have real keys.
        of_stores = ("AWS_", "AZURE_", "GOOGLE_", "STORAGE_EMULATOR_")
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(of_stores)}
        self._script = subprocess.Popen(
            [*self._launcher, str(self._checkout / "scripts/cluster.sh"), *options, "sh", "-c", _REPORT_AND_WAIT],
            env=inherited | self._environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        assert self._script.stdout
        port, *paths = (self._script.stdout.readline().rstrip("\n") for _ in range(6))
        if not port:
            self._script.communicate()
            raise RuntimeError("the throwaway cluster did not start; the reason is on standard error")
        self.port = int(port)
        self.socket_dir, self.data_dir, self._root, self.bin_dir, self.log_path = map(Path, paths)
        self.major = int((self.data_dir / "PG_VERSION").read_text())
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        try:
            if error_type is None:
                self.assert_no_crash()
        finally:
            self._script.communicate("\n")

    def connect(self, dbname: str, user: str = "postgres") -> Database:
        return Database(str(self.socket_dir), self.port, dbname, user)

    def create_database(self, encoding: str = "UTF8") -> str:
        name = f"db_{next(self._database_numbers)}"
        with self._connect_when_ready() as admin:
            admin.execute(f"CREATE DATABASE {name} TEMPLATE template0 ENCODING %s", encoding)
        return name

    def drop_database(self, name: str) -> None:
        with self._connect_when_ready() as admin:
            admin.execute(f"DROP DATABASE IF EXISTS {name} WITH (FORCE)")

    def run(self, tool: str, *args: str | Path, input: str | None = None) -> subprocess.CompletedProcess[str]:
        """Runs psql, pg_dump or the like against this cluster, as postgres. The caller checks the exit status."""
        target = {"PGHOST": str(self.socket_dir), "PGPORT": str(self.port), "PGUSER": "postgres"}
        return subprocess.run(
            [self.bin_dir / tool, *args],
            input=input or "",
            env={**os.environ, **target, "PGCLIENTENCODING": "UTF8", "PSQLRC": os.devnull},
            capture_output=True,
            encoding="utf-8",
            check=False,
        )

    def make_folder(self) -> Path:
        """A new folder that the server can read. It goes with the cluster."""
        folder = Path(tempfile.mkdtemp(prefix="files", dir=self._root))
        folder.chmod(0o755)
        return folder

    def can_read(self, folder: Path) -> bool:
        """Whether the server can list a folder. Under root it runs as another user, who may not."""
        with self._connect_when_ready() as admin:
            try:
                admin.execute("SELECT pg_ls_dir(%s)", folder)
            except psycopg.errors.InsufficientPrivilege:
                return False
        return True

    def server_user(self) -> tuple[int | None, int | None]:
        """The user and group to start a server program as. Under root the server runs as another user."""
        owner = self.data_dir.stat()
        return (owner.st_uid, owner.st_gid) if os.geteuid() == 0 else (None, None)

    def kill_and_restart(self) -> None:
        """`kill -9` of the postmaster and all its children, then crash recovery. Only on Linux."""
        pid_file = self.data_dir / "postmaster.pid"
        postmaster = int(pid_file.read_text().split()[0])
        # Stopped first, so that it starts no further child.
        os.kill(postmaster, signal.SIGSTOP)
        processes = [*children(postmaster), postmaster]
        for pid in processes:
            os.kill(pid, signal.SIGKILL)
        wait_until(lambda: not any(map(is_running, processes)))
        # Where nobody reaps orphans, the dead postmaster still seems to hold these.
        for lock in pid_file, *self.socket_dir.glob("*.lock"):
            lock.unlink()
        user, group = self.server_user()
        start = ["start", "--silent", "-D", str(self.data_dir), "-l", str(self.log_path), "-o", f"-p {self.port}"]
        subprocess.run([self.bin_dir / "pg_ctl", *start], cwd="/", user=user, group=group, check=True)

    def assert_no_crash(self) -> None:
        """Fails if the log has shown a crash or a restart since the last call."""
        with self.log_path.open("rb") as log:
            log.seek(self._log_offset)
            text = log.read().decode(errors="replace")
            self._log_offset = log.tell()
        if crash := _CRASH.search(text):
            raise AssertionError(f"the server crashed:\n{text[max(0, crash.start() - 2000) : crash.end() + 2000]}")

    def _connect_when_ready(self) -> Database:
        """Waits out crash recovery, so that one crash fails one test and not all that follow."""
        deadline = time.monotonic() + _RECOVERY_SECONDS
        while True:
            try:
                return self.connect("postgres")
            except psycopg.OperationalError:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.1)
