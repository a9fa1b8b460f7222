"""Each way to install the command gives one that works outside the checkout, and none needs PostgreSQL."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pyarrow.dataset as ds
import pytest

from harness.cluster import CHECKOUT
from harness.command import output
from harness.installed import VERSION

pytestmark = pytest.mark.packaging

# Both tests, and later runs, share the built dependencies. They begin with those of the release build.
BUILDS = Path(os.environ.get("CARGO_TARGET_DIR", CHECKOUT / "target"), "command").resolve()


def build(*command):
    if not BUILDS.exists():
        shutil.copytree(BUILDS.with_name("release"), BUILDS / "release")
    without_postgresql = dict.fromkeys(["PG_CONFIG", "PGRX_PG_CONFIG_PATH"], "/nonexistent")
    subprocess.run(command, env=os.environ | without_postgresql | {"CARGO_TARGET_DIR": str(BUILDS)}, check=True)


def assert_works(prefix, db, cluster):
    def ask(*arguments):
        return subprocess.check_output([prefix / "bin/schema-profile", *arguments], cwd=prefix, env={}, text=True)

    shutil.copytree(CHECKOUT / "examples/orders", prefix / "orders")
    arguments = ("ddl", "orders", "--dialect", "snowflake")
    assert ask(*arguments) == output(*arguments, cwd=prefix)
    assert ask("--version") == f"schema-profile {VERSION}\n"
    server = f"host={cluster.socket_dir} port={cluster.port} user=postgres dbname={db.name}"
    for _ in range(2):
        ask("sync", "orders", "--into", server, "--table", "orders")
    assert db.value("SELECT count(*) FROM orders") == ds.dataset(prefix / "orders").count_rows()


@pytest.mark.skipif(not (CHECKOUT / ".git").exists(), reason="this is not a git checkout")
def test_from_git(tmp_path, empty_db, cluster):
    build("cargo", "install", "--locked", "--git", CHECKOUT.as_uri(), "--root", tmp_path)
    assert_works(tmp_path, empty_db, cluster)


def test_from_the_wheel(tmp_path, empty_db, cluster):
    build(CHECKOUT / "scripts/wheel.sh", tmp_path)
    (wheel,) = tmp_path.glob("*.whl")
    build(sys.executable, "-m", "venv", tmp_path / "venv")
    build(tmp_path / "venv/bin/pip", "install", "--no-index", wheel)
    assert_works(tmp_path / "venv", empty_db, cluster)
