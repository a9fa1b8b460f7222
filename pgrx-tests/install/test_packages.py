"""Each way to install gives an extension that does the main job, once what it came from is gone."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from calls import ddl
from harness.cluster import CHECKOUT, Cluster
from harness.installed import VERSION, private_root, remove_extension
from history import ID, NAME, NOTE, TXID, engine
from releases.build import built_release, own_target

pytestmark = pytest.mark.packaging


def run(*command, **variables):
    # MAKEFLAGS would carry the outer make's variables, DESTDIR among them, into an inner one.
    env = {name: value for name, value in os.environ.items() if name != "MAKEFLAGS"} | variables
    return subprocess.run(command, env=env, check=True, stdout=subprocess.PIPE, text=True).stdout


@pytest.fixture
def bare():
    with Cluster() as running:
        remove_extension(running)
        with running.connect("postgres") as db:
            db.fails("CREATE EXTENSION schema_profile")
        yield running


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")
    run(CHECKOUT / "scripts/package.sh", folder)
    return folder


@pytest.fixture
def installer(packages, tmp_path):
    run("tar", "-xzf", *packages.glob("*.tar.gz"), "-C", tmp_path)
    return next(tmp_path.glob("*/install.sh"))


def assert_main_job_runs(cluster):
    orders = shutil.copytree(CHECKOUT / "examples/orders", cluster.make_folder() / "orders")
    with cluster.connect("postgres") as db:
        db.execute("CREATE EXTENSION schema_profile")
        db.execute("SELECT setup_profile_storage()")
        for statement in db.column("SELECT render_ddl(save_profile('orders', %s), 'postgresql')", orders):
            db.execute(statement)
        assert db.rows("SELECT order_id, customer, order_date FROM orders") == []
        added = [db.value("SELECT rows_added FROM sync_profile(find_profile('orders'), 'orders')") for _ in range(2)]
        assert added == [db.value("SELECT count(*) FROM orders"), 0] != [0, 0]
    assert list(private_root(cluster).rglob("schema_profile/uninstall.sql"))
    assert run(cluster.bin_dir / "schema-profile", "--version").split() == ["schema-profile", VERSION]


@pytest.mark.skipif(not shutil.which("dpkg-deb"), reason="dpkg-deb is missing")
def test_from_the_deb(bare, packages):
    (deb,) = packages.glob("*.deb")
    assert run("dpkg-deb", "--show", deb).split() == [f"postgresql-{bare.major}-schema-profile", VERSION]
    install_deb(bare, deb)
    assert_main_job_runs(bare)


def install_deb(cluster, deb):
    """dpkg itself, with a database of its own in the cluster's private copy of PostgreSQL."""
    root = private_root(cluster)
    (root / "var/lib/dpkg").mkdir(parents=True, exist_ok=True)
    forced = "--force-depends,not-root,bad-path"
    run("dpkg", f"--root={root}", f"--log={root}/dpkg.log", forced, "--install", deb)


@pytest.mark.skipif(not shutil.which("dpkg"), reason="dpkg is missing")
@pytest.mark.skipif(not (CHECKOUT / ".git").exists(), reason="this is not a git checkout")
def test_an_upgrade_by_deb_with_a_connection_open(bare, packages, tmp_path):
    older = built_release()
    run(older / "scripts/package.sh", tmp_path, **own_target(older))
    install_deb(bare, *tmp_path.glob("*.deb"))
    orders = shutil.copytree(CHECKOUT / "examples/orders", bare.make_folder() / "orders")
    refresh = "SELECT refresh_profile(find_profile('orders'))"
    with bare.connect("postgres") as open_before:
        open_before.execute("CREATE EXTENSION schema_profile; SELECT setup_profile_storage()")
        assert open_before.value("SELECT extversion FROM pg_extension WHERE extname = 'schema_profile'") == "0.1.0"
        rows = open_before.value("SELECT load_profile(save_profile('orders', %s), 'loaded')", orders)
        profile_id = engine(open_before, ID, TXID)
        stored = ddl(open_before, open_before.value(refresh), "redshift")

        install_deb(bare, *packages.glob("*.deb"))
        assert ddl(open_before, open_before.value(refresh), "redshift") == stored
        assert engine(open_before, ID, NAME, TXID) == profile_id
        with bare.connect("postgres") as db:
            assert ddl(db, db.value(refresh), "redshift") == stored
            db.execute("ALTER EXTENSION schema_profile UPDATE; SELECT setup_profile_storage()")
            assert engine(open_before, ID, NAME, NOTE, TXID) == profile_id
            assert open_before.fails(refresh).sqlstate == "55000"

            assert db.value("SELECT rows_added FROM sync_profile(find_profile('orders'), 'synced')") == rows
            assert ddl(db, db.value(refresh), "redshift") == stored
            assert db.column("SELECT column_name FROM v_sql_profile_drift ORDER BY 1") == ["name", "note"]


def test_from_the_tarball(bare, installer):
    run(installer, DESTDIR=private_root(bare))
    shutil.rmtree(installer.parent)
    assert_main_job_runs(bare)


def test_the_tarball_refuses_another_major(installer, tmp_path):
    pg_config = tmp_path / "pg_config"
    pg_config.write_text("#!/bin/sh\necho PostgreSQL 14.1\n")
    pg_config.chmod(0o755)
    with pytest.raises(subprocess.CalledProcessError):
        run(installer, PG_CONFIG=pg_config, DESTDIR=tmp_path / "root")
    assert not (tmp_path / "root").exists()


@pytest.mark.skipif(not (CHECKOUT / ".git").exists(), reason="this is not a git checkout")
def test_from_a_clone(bare, tmp_path):
    clone = tmp_path / "clone"
    run("git", "clone", "--quiet", CHECKOUT.as_uri(), clone)
    # Spares compiling the dependencies again. The clone's own crates are built anew.
    target = clone / "target"
    shutil.copytree(Path(os.environ.get("CARGO_TARGET_DIR", CHECKOUT / "target"), "release"), target / "release")
    for built in target.glob("release/libschema_profile.*"):
        built.unlink()
    run("make", "-C", clone, "install", f"DESTDIR={private_root(bare)}", CARGO_TARGET_DIR=target)
    shutil.rmtree(clone)
    assert_main_job_runs(bare)
