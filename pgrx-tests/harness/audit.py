"""A real ExecutorCheckPerms_hook, as auditing extensions have. `SET audit.deny = 't'` makes it refuse table t."""

import functools
import subprocess
import sys
from pathlib import Path

from harness.cluster import Cluster
from harness.database import Database


def install(cluster: Cluster, db: Database) -> None:
    """Hooks this connection until it ends."""
    db.execute("LOAD %s", _library(cluster))


def seen(db: Database, table: str) -> list[str]:
    """Each check of `table` in the last statement: privileges as in an ACL, then inserted columns, such as "a id v"."""
    prefix = f"audit: {table} "
    return [notice.removeprefix(prefix) for notice in db.notices if notice.startswith(prefix)]


@functools.cache
def _library(cluster: Cluster) -> Path:
    headers = subprocess.check_output([cluster.bin_dir / "pg_config", "--includedir-server"], text=True).strip()
    library, source = cluster.make_folder() / "audit.so", Path(__file__).with_suffix(".c")
    linking = ["-undefined", "dynamic_lookup"] if sys.platform == "darwin" else []
    subprocess.run(["cc", "-shared", "-fPIC", *linking, "-I", headers, "-o", library, source], check=True)
    return library
