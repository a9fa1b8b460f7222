"""What release 0.1.0 stored opens whole: upgraded in place or restored, before and after setup."""

import json
import shutil

import pyarrow as pa
import pytest

import releases
from calls import ddl
from harness.catalog import definitions
from harness.cluster import CHECKOUT, Cluster
from harness.installed import extension_dir
from history import ID, NAME, NOTE, TXID, drift, engine
from legacy import flow
from samples.small import write

OLD = "0.1.0"
UPDATE, SETUP = "ALTER EXTENSION schema_profile UPDATE", "SELECT setup_profile_storage()"
REFRESH = "SELECT refresh_profile(find_profile(%s), %s)"
FILE_PROFILES = ["orders", "waits", "mixed", "people", "events", "imported"]


@pytest.fixture(scope="module")
def cluster():
    with Cluster() as running:
        shutil.copy(CHECKOUT / f"sql/releases/schema_profile--{OLD}.sql", extension_dir(running))
        yield running


@pytest.fixture
def sources(cluster):
    return releases.place_sources(cluster, OLD)


@pytest.fixture
def old_catalog(cluster, empty_db, sources):
    """The catalog and the data of 0.1.0 under the new library."""
    empty_db.execute("CREATE EXTENSION schema_profile VERSION %s", OLD)
    releases.restore(cluster, empty_db, OLD)
    return empty_db


@pytest.fixture
def restored(cluster, empty_db, sources):
    releases.restore(cluster, empty_db, OLD)
    return empty_db


def test_an_upgrade_keeps_all_that_users_see(old_catalog):
    for statement in "SELECT", UPDATE, SETUP:
        old_catalog.execute(statement)
        assert releases.observe(old_catalog) == releases.observed(OLD), statement


def test_a_dump_restores_to_the_same_profiles(restored):
    for statement in "SELECT", SETUP:
        restored.execute(statement)
        assert releases.observe(restored) == releases.observed(OLD), statement


def test_an_upgrade_gives_the_catalog_of_a_new_install(cluster, old_catalog):
    old_catalog.execute(f"{UPDATE}; {SETUP}")
    with cluster.connect(cluster.create_database()) as fresh:
        fresh.execute(f"CREATE EXTENSION schema_profile; {SETUP}")
        wanted = definitions(fresh)
    # ELTMaestro's own tables keep their types.
    legacy = ("t_sql_profile_table", "t_sql_profile_column", "seq_profile_id")
    wanted = {name: text for name, text in wanted.items() if not any(own in name for own in legacy)}
    upgraded = definitions(old_catalog)
    assert {name: upgraded.get(name) for name in wanted} == wanted


def test_the_engine_works_at_each_stage(old_catalog):
    db = old_catalog
    for number, statement in enumerate(("SELECT", UPDATE, SETUP)):
        db.execute(statement)
        for columns in [ID, NAME, TXID], [ID, NAME, NOTE, TXID]:
            profile_id = engine(db, *columns, name=f"stage {number}")
        assert db.column("SELECT column_name FROM v_sql_profile_drift WHERE profile_id = %s", profile_id) == ["note"]


def test_a_sync_asks_for_setup_first(old_catalog):
    db, sync = old_catalog, "SELECT rows_added FROM sync_profile(find_profile('orders'), 'synced')"
    db.execute(UPDATE)
    assert "setup_profile_storage" in db.fails(sync).message_hint
    db.execute(SETUP)
    assert db.value(sync) == db.value("SELECT count(*) FROM synced") > 0


def test_an_exported_profile_imports(db):
    exported = json.loads((releases.FOLDER / OLD / "orders.profile.json").read_text())
    profile_id = db.value("SELECT import_profile(%s)", exported)
    assert db.value("SELECT export_profile(%s)", profile_id) == exported
    (recorded,) = (seen for seen in releases.observed(OLD).values() if "export" in seen and seen["export"] == exported)
    assert ddl(db, profile_id, "redshift") == recorded["redshift"]


def measured(db, name):
    columns = db.value("SELECT export_profile(find_profile(%s))", name)["columns"]
    return {column["name"]: (column["measured"]["logical_type"], column["length"]) for column in columns}


@pytest.mark.parametrize("statement", ["SELECT", SETUP])
def test_files_are_measured_again_without_drift(restored, statement):
    db = restored
    db.execute(statement)
    before = drift(db), db.column("SELECT version FROM v_sql_profile_version ORDER BY profile_id, version")
    assert db.rows("SELECT * FROM diff_source(find_profile('waits'), %s)", f"{releases.SOURCES}/waits/") == []
    for name in FILE_PROFILES:
        db.execute(REFRESH, name, {})
        assert any("not drift" in notice for notice in db.notices) == (name == "waits")
    assert (drift(db), db.column("SELECT version FROM v_sql_profile_version ORDER BY profile_id, version")) == before
    assert measured(db, "waits") == {"took": ("duration(ms)", 16), "step": ("struct<began:timestamp(us,utc)>", 64)}
    assert measured(db, "mixed") == {"n": ("string", 16)}


def test_a_new_files_drift_shows_beside_a_correction(restored, sources):
    db = restored
    write(sources, "waits/1.parquet", took=pa.array([1], pa.duration("ms")), reason=["late"])
    added, missing = db.fails(REFRESH, "waits", {}).message_detail.splitlines()
    assert added == 'Column "reason": added (string).' and missing.startswith('Column "step": column_missing')
    db.execute(REFRESH, "waits", {"refuse": None})
    changes = "SELECT (column_name, change)::text FROM v_sql_profile_drift WHERE profile_name = 'waits'"
    assert db.column(changes) == ["(reason,added)"]


def test_setup_removes_stored_values_and_the_writers_hold_on_the_format(old_catalog):
    db, writer = old_catalog, flow.engine_role(old_catalog)
    db.execute(SETUP)
    assert db.value("SELECT has_table_privilege(%s, 't_sql_profile_format', 'INSERT')", writer)
    assert "hunter2" in str(flow.stored(db))
    db.execute(f"{UPDATE}; {SETUP}")
    assert "hunter2" not in str(flow.stored(db))
    assert db.fails(f"SET ROLE {writer}; INSERT INTO t_sql_profile_format (format) VALUES (3)").sqlstate == "42501"
