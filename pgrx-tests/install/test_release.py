"""The SQL surface is documented, and changes only with a new version and an upgrade script."""

import os
import shutil
import subprocess

import pytest

from harness.catalog import definitions
from harness.cluster import CHECKOUT, Cluster
from harness.installed import VERSION, extension_dir

RELEASES = CHECKOUT / "sql/releases"
SCRIPT = f"schema_profile--{VERSION}.sql"


def catalog_after(cluster, *statements):
    with cluster.connect(cluster.create_database()) as db:
        for statement in statements:
            db.execute(statement)
        return definitions(db)


def upgrade_faults(cluster, releases):
    setup = "SELECT setup_profile_storage()"
    fresh = catalog_after(cluster, "CREATE EXTENSION schema_profile", setup)
    faults = []
    for script in sorted(releases.glob("schema_profile--*.sql")):
        old = script.stem.removeprefix("schema_profile--")
        if old == VERSION:
            continue
        shutil.copy(script, extension_dir(cluster))
        with cluster.connect("postgres") as db:
            paths = "SELECT path FROM pg_extension_update_paths('schema_profile') WHERE (source, target) = (%s, %s)"
            if not db.value(paths, old, VERSION):
                faults.append(f"{old}: no upgrade path; ship sql/schema_profile--{old}--{VERSION}.sql")
                continue
        create = f"CREATE EXTENSION schema_profile VERSION '{old}'"
        upgraded = catalog_after(cluster, create, setup, "ALTER EXTENSION schema_profile UPDATE", setup)
        faults += [f"{old}: {name} differs" for name in fresh | upgraded if fresh.get(name) != upgraded.get(name)]
    return faults


@pytest.fixture
def own_cluster():
    """Older scripts are copied into it, which other tests must not see."""
    with Cluster() as running:
        yield running


def test_the_installed_script_is_the_released_one(cluster):
    assert (RELEASES / SCRIPT).exists(), f'version {VERSION} has no recorded script; run "make release-sql"'
    assert (extension_dir(cluster) / SCRIPT).read_text() == (RELEASES / SCRIPT).read_text(), (
        f"sql/extension no longer gives the script of {VERSION}. Bump the version in Cargo.toml, ship "
        f'sql/schema_profile--{VERSION}--<new>.sql and run "make release-sql". '
        f'If {VERSION} is not released yet, run "make release-sql FORCE=1".'
    )


def test_cargo_pgrx_gets_the_current_script():
    assert f"sql/releases/{SCRIPT}" in (CHECKOUT / "src/lib.rs").read_text()


def test_upgrading_each_release_equals_installing(own_cluster):
    assert upgrade_faults(own_cluster, RELEASES) == []


def test_a_missing_or_incomplete_upgrade_is_noticed(own_cluster, tmp_path):
    installed = extension_dir(own_cluster)
    older = (installed / SCRIPT).read_text() + "ALTER FUNCTION find_profile STRICT; CREATE VIEW gone AS SELECT 1;"
    (tmp_path / "schema_profile--0.0.0.sql").write_text(older)
    (fault,) = upgrade_faults(own_cluster, tmp_path)
    assert "no upgrade path" in fault

    upgrade = installed / f"schema_profile--0.0.0--{VERSION}.sql"
    upgrade.write_text("")
    faults = upgrade_faults(own_cluster, tmp_path)
    assert {"0.0.0: function find_profile(text) differs", "0.0.0: view gone differs"} <= set(faults)

    upgrade.write_text("ALTER FUNCTION find_profile CALLED ON NULL INPUT; DROP VIEW gone;")
    assert upgrade_faults(own_cluster, tmp_path) == []


def test_a_recorded_script_is_overwritten_only_by_force(tmp_path):
    for folder in ("scripts", "sql"):
        shutil.copytree(CHECKOUT / folder, tmp_path / folder)
    shutil.copy(CHECKOUT / "Cargo.toml", tmp_path)
    recorded = tmp_path / "sql/releases" / SCRIPT
    recorded.write_text("released")
    for force, status in (("", 1), ("1", 0)):
        done = subprocess.run([tmp_path / "scripts/release_sql.sh"], env={**os.environ, "FORCE": force})
        assert (done.returncode, recorded.read_text() == "released") == (status, not force)


def test_every_function_view_and_table_has_a_comment(db):
    bare = db.column("""
        SELECT oid::regprocedure::text FROM pg_proc
         WHERE pronamespace = 'public'::regnamespace AND obj_description(oid, 'pg_proc') IS NULL
        UNION ALL
        SELECT relname FROM pg_class
         WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'p', 'v', 'm', 'S')
           AND obj_description(oid, 'pg_class') IS NULL""")
    assert bare == []


def test_every_c_function_has_its_symbol(db):
    functions = db.column("SELECT oid FROM pg_proc WHERE probin = '$libdir/schema_profile'")
    assert functions
    for function in functions:
        # The validator loads the library, and looks up the symbol and its pg_finfo record.
        db.execute("SELECT fmgr_c_validator(%s)", function)
