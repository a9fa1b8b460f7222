"""The extension's files in a cluster's private copy of PostgreSQL."""

import os
import subprocess
import tomllib
from pathlib import Path

from harness.cluster import CHECKOUT, Cluster

VERSION: str = tomllib.loads((CHECKOUT / "Cargo.toml").read_text())["workspace"]["package"]["version"]


def private_root(cluster: Cluster) -> Path:
    """The DESTDIR that installs into this cluster, and into no other."""
    return cluster.data_dir.parent / "postgresql"


def private_dir(cluster: Cluster, option: str) -> Path:
    """The cluster's copy of the folder that pg_config names for `option`."""
    folder = subprocess.check_output([os.environ.get("PG_CONFIG", "pg_config"), option], text=True)
    return private_root(cluster) / folder.strip().lstrip("/")


def extension_dir(cluster: Cluster) -> Path:
    return private_dir(cluster, "--sharedir") / "extension"


def worker_path(cluster: Cluster) -> Path:
    return private_dir(cluster, "--pkglibdir") / "schema-profile"


def remove_extension(cluster: Cluster) -> None:
    # os.walk does not follow the links that lead into the machine's own PostgreSQL.
    for folder, _, names in os.walk(private_root(cluster)):
        for name in names:
            if name.startswith(("schema_profile", "schema-profile")) or Path(folder).name == "schema_profile":
                Path(folder, name).unlink()
