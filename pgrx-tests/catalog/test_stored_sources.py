"""What a writer stores lends no rights, and what is stored shows no value from a file."""

import pytest

from calls import base64, wording
from history import ID, NAME, TXID, engine, versions
from legacy import flow
from samples.small import write

READS = ["SELECT refresh_profile(%s, %s)", "SELECT load_profile(%s, 'loaded', NULL, %s)"]
FORGERIES = {
    "import": """SELECT import_profile(export_profile(find_profile('t'))
                                       || jsonb_build_object('agent_args', %s::text, 'updated_by', 'postgres'))""",
    "upsert": f"SELECT upsert_t_sql_profile_table(0, 'PARQUET', '{base64('t')}', '', '', 'postgres', 'postgres', %s)",
    "update": "UPDATE t_sql_profile_table SET agent_arg_data = %s, updated_by = 'postgres'",
}


@pytest.fixture
def writer(db):
    role = flow.new_role(db, "writer")
    db.execute(f"""GRANT SELECT, INSERT, UPDATE, DELETE ON t_sql_profile_table, t_sql_profile_column TO {role};
                   GRANT USAGE ON SEQUENCE seq_profile_id TO {role}; SELECT setup_profile_storage()""")
    return role


@pytest.fixture
def profile_id(db, folder):
    write(folder, "private/0.parquet", a=[7], salary=[1])
    return db.value("SELECT save_profile('t', %s)", write(folder / "open", a=[1]))


def assert_refused(db, profile_id):
    for read in READS:
        error = db.fails(read, profile_id, {})
        assert (error.sqlstate, "allow_source" in error.message_hint) == ("42501", True), wording(error)


@pytest.mark.parametrize("way", FORGERIES)
def test_a_path_that_its_storer_may_not_read_is_read_only_on_trust(cluster, db, folder, writer, profile_id, way):
    with cluster.connect(db.name, writer) as own:
        own.execute(FORGERIES[way], f"fileFormat=Parquet;source={folder}/private")
    db.execute("SELECT setup_profile_storage()")
    assert_refused(db, profile_id)
    assert flow.names(db, profile_id) == ("a",)
    for read in READS:
        db.execute(read, profile_id, {"allow_source": True})
    assert db.rows("SELECT * FROM loaded") == [{"a": 7, "salary": 1}]
    assert_refused(db, profile_id)


def test_a_writer_cannot_name_another_storer_or_change_how_a_trusted_source_is_read(cluster, db, writer, profile_id):
    db.execute(f"GRANT ALL ON ALL TABLES IN SCHEMA public TO {writer}")
    with cluster.connect(db.name, writer) as own:
        for change in "agent_arg_data = 'source=/private'", "stored_by = NULL", "profile_id = 0":
            assert own.fails(f"UPDATE t_sql_profile_source SET {change}").sqlstate == "23514"
        assert own.fails("INSERT INTO t_sql_profile_format (format) VALUES (3)").sqlstate == "23514"
        own.execute("UPDATE t_sql_profile_table SET agent_arg_data = replace(agent_arg_data, 'Parquet', 'Csv')")
    assert_refused(db, profile_id)


def test_a_storers_own_source_is_read_within_its_rights(cluster, db, folder, writer, profile_id):
    db.execute(f"ALTER ROLE {writer} SET schema_profile.allowed_paths = %s", folder / "open")
    with cluster.connect(db.name, writer) as own:
        own.execute("SELECT save_profile('t', %s)", folder / "open")
    for read in READS:
        db.execute(read, profile_id, {})
    (folder / "open/link").symlink_to(folder / "private")
    assert_refused(db, profile_id)
    (folder / "open/link").unlink()
    db.execute(f"ALTER ROLE {writer} RESET ALL")
    assert_refused(db, profile_id)
    db.execute(f"GRANT pg_read_server_files TO {writer}")
    db.execute(READS[0], profile_id, {})


def test_the_callers_own_allowed_paths_do_not_count_for_the_storer(cluster, db, folder, writer, profile_id):
    reader = flow.new_role(db, "reader")
    db.execute(f"GRANT {writer} TO {reader}; ALTER ROLE {reader} SET schema_profile.allowed_paths = %s", folder)
    with cluster.connect(db.name, writer) as own:
        own.execute(FORGERIES["upsert"], f"fileFormat=Parquet;source={folder}/private")
    with cluster.connect(db.name, reader) as own:
        assert writer in own.fails(READS[0], profile_id, {}).message_detail


def test_storers_outlast_a_dump(cluster, db, folder, writer, profile_id):
    with cluster.connect(db.name, writer) as own:
        own.execute(FORGERIES["upsert"], f"fileFormat=Parquet;source={folder}/private")
    with cluster.connect(cluster.create_database()) as copy:
        dump = cluster.run("pg_dump", db.name).stdout
        assert cluster.run("psql", "-v", "ON_ERROR_STOP=1", copy.name, input=dump).returncode == 0
        copy.execute("SELECT setup_profile_storage()")
        assert writer in copy.fails(READS[0], profile_id, {}).message_detail


def test_a_warning_is_stored_without_its_value(db, folder):
    (folder / "a.csv").write_text("n\n1\n2\nhunter2\n")
    profile_id = db.value("SELECT save_profile('t', %s, 'csv')", folder)
    (told,) = db.warnings
    assert '"hunter2" at line 4' in told
    assert "hunter2" not in str(flow.stored(db))
    db.execute(READS[0], profile_id, {})
    assert db.warnings == [told.replace('"hunter2"', "the one")]


def test_only_the_owner_changes_the_format(cluster, db, writer):
    with cluster.connect(db.name, writer) as own:
        for change in "INSERT INTO t_sql_profile_format (format) VALUES (3)", "DELETE FROM t_sql_profile_format":
            assert own.fails(change).sqlstate == "42501"


def test_pruning_leaves_what_row_security_hides(cluster, db, writer, profile_id):
    engine(db, ID, TXID, name="hidden")
    engine(db, NAME, TXID, name="hidden")
    db.execute("""ALTER TABLE t_sql_profile_table ENABLE ROW LEVEL SECURITY;
                  CREATE POLICY own ON t_sql_profile_table USING (created_by = current_user)""")
    before = flow.stored(db)
    with cluster.connect(db.name, writer) as own:
        assert [own.value("SELECT prune_profile_history(%s)", age) for age in ("100 years", "0")] == [0, 0]
    assert flow.stored(db) == before
    assert len(versions(db)) == 3
