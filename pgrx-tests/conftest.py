"""Fixtures for the tests through SQL. They use the last release build, and never run cargo."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

import pytest

import legacy
from engines import SERVERS
from harness.cluster import CHECKOUT, Cluster
from harness.database import Database


def pytest_configure() -> None:
    # The server may run as another user, who must be able to read what the tests write.
    os.umask(0o022)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    """Marks the cases that run on a foreign engine or start Spark to write their files, before -m selects."""
    for item in items:
        params = item.callspec.params if hasattr(item, "callspec") else {}
        if params.get("engine", "postgresql") != "postgresql" or params.get("writer") == "spark":
            item.add_marker(pytest.mark.foreign_engine)
        if params.get("engine") in SERVERS:
            item.add_marker(pytest.mark.server_engine)


@pytest.fixture(scope="session")
def cluster() -> Iterator[Cluster]:
    with Cluster() as running:
        yield running


@pytest.fixture(autouse=True)
def _no_crash(request: pytest.FixtureRequest) -> Iterator[None]:
    """A backend that aborts restarts all the others, so it fails the test whatever the test expected."""
    running = request.getfixturevalue("cluster") if "cluster" in request.fixturenames else None
    yield
    if running:
        running.assert_no_crash()


@pytest.fixture
def empty_db(cluster: Cluster) -> Iterator[Database]:
    """A new database without the extension."""
    yield from _new_database(cluster)


@pytest.fixture
def db(cluster: Cluster) -> Iterator[Database]:
    """A new database with the extension and its storage."""
    for database in _new_database(cluster):
        database.execute("CREATE EXTENSION schema_profile")
        database.execute("SELECT setup_profile_storage()")
        yield database


@pytest.fixture(params=legacy.SHAPES)
def old_db(cluster: Cluster, request: pytest.FixtureRequest) -> Iterator[Database]:
    """A new database with ELTMaestro's own storage and some profiles, without the extension. Once for each shape."""
    for database in _new_database(cluster):
        legacy.install(database, request.param)
        yield database


@pytest.fixture
def folder(cluster: Cluster) -> Iterator[Path]:
    """An empty folder that the server can read."""
    path = cluster.make_folder()
    yield path
    shutil.rmtree(path, ignore_errors=True)


@pytest.fixture(scope="session")
def public_files(cluster: Cluster) -> Path:
    """Parquet files from many writers, with their expected figures. They are not part of the repository."""
    path = CHECKOUT.parent / "shared" / "parquet"
    if not path.is_dir():
        pytest.skip(f"the public Parquet files are not at {path}")
    return path if cluster.can_read(path) else shutil.copytree(path, cluster.make_folder() / path.name)


def _new_database(cluster: Cluster) -> Iterator[Database]:
    name = cluster.create_database()
    with cluster.connect(name) as database:
        yield database
    cluster.drop_database(name)
