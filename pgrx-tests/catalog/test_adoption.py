"""CREATE EXTENSION in a database that already holds ELTMaestro's profiles."""

import pytest

import legacy
from legacy import flow

FUNCTIONS = ["add_t_sql_profile_column", "clear_t_sql_profile_columns", "upsert_t_sql_profile_table"]
VIEWS = ["v_sql_profile_column", "v_sql_profile_table"]


def test_rows_and_users_views_read_as_before(old_db):
    old_db.execute("CREATE VIEW mine AS SELECT * FROM v_sql_profile_column JOIN v_sql_profile_table USING (profile_id)")

    def read():
        return flow.shown(old_db), old_db.rows("SELECT * FROM mine ORDER BY profile_id, column_order")

    before, stored = read(), flow.stored(old_db)
    assert before[1]
    for step in ("CREATE EXTENSION schema_profile", "SELECT setup_profile_storage()"):
        old_db.execute(step)
        assert read() == before
        assert flow.stored(old_db).items() >= stored.items()
        for header in before[0][0]:
            assert old_db.value("SELECT find_profile(%s)", header["profile_name"]) == header["profile_id"]
            assert old_db.value("SELECT render_ddl(%s, 'postgresql')", header["profile_id"]).startswith("CREATE TABLE")
    profile_id = flow.save(old_db, "new")
    assert old_db.value("SELECT count(*) FROM mine WHERE profile_id = %s", profile_id) == len(flow.COLUMNS)


def test_no_old_overload_is_reached(old_db):
    old_db.execute("CREATE FUNCTION clear_t_sql_profile_columns(smallint) RETURNS void LANGUAGE sql AS ''")
    old_db.execute("CREATE PROCEDURE add_t_sql_profile_column(integer) LANGUAGE sql AS ''")
    flow.adopt(old_db, setup=False)
    languages = (
        "SELECT DISTINCT lanname FROM pg_proc p JOIN pg_language l ON l.oid = prolang WHERE proname IN (%s,%s,%s)"
    )
    assert old_db.column(languages, *FUNCTIONS) == ["c"]

    old_db.execute("SET track_functions = 'pl'; BEGIN")
    profile_id = flow.save(old_db, "new")
    assert flow.names(old_db, profile_id) == flow.COLUMNS
    old_db.execute("SELECT clear_t_sql_profile_columns(%s::smallint)", profile_id)
    assert flow.names(old_db, profile_id) == ()
    assert old_db.column("SELECT funcname FROM pg_stat_xact_user_functions") == []


def test_each_rename_is_announced(old_db):
    old_db.execute("CREATE TABLE v_sql_profile_table_legacy ()")
    flow.adopt(old_db, setup=False)
    new_names = sorted(warning.splitlines()[0].rpartition(" to ")[2] for warning in old_db.warnings)
    expected = [f"{name}_legacy" for name in FUNCTIONS] + [
        "v_sql_profile_column_legacy",
        "v_sql_profile_table_legacy_2",
    ]
    assert new_names == sorted(expected)


def test_those_who_lose_access_are_named(old_db):
    reader, engine = flow.new_role(old_db, "reader"), flow.engine_role(old_db)
    old_db.execute(f"GRANT SELECT ON v_sql_profile_column TO {reader}, {engine}")
    old_db.execute("ALTER FUNCTION clear_t_sql_profile_columns SECURITY DEFINER")
    flow.adopt(old_db, setup=False)
    assert sorted(w.splitlines()[1] for w in old_db.warnings if "uninstall.sql" not in w) == [
        "It ran with its owner's rights; callers now need their own on the tables.",
        f"These roles could read it, and now need SELECT on t_sql_profile_column: {reader}.",
    ]
    old_db.execute(f"SET ROLE {reader}")
    assert [old_db.fails(f"TABLE {view}").sqlstate for view in VIEWS] == ["42501", "42501"]


def test_the_wrong_schema_is_pointed_out(old_db):
    old_db.execute("CREATE SCHEMA other; CREATE EXTENSION schema_profile SCHEMA other")
    assert old_db.warnings == [
        "profiles exist in schema public, but the extension keeps its own in schema other\n\n"
        "To use them, drop the extension and run CREATE EXTENSION schema_profile SCHEMA public."
    ]
    assert flow.names(old_db, flow.save(old_db, "new")) == flow.COLUMNS


@pytest.mark.parametrize("shape", legacy.SHAPES)
def test_an_ordinary_owner_in_a_schema_with_an_odd_name(empty_db, shape):
    db, schema = empty_db, '"ELT.maëstro == 100%s"'
    owner = flow.new_role(db, "owner")
    db.execute(f"CREATE SCHEMA {schema} AUTHORIZATION {owner}; SET search_path = {schema}; SET ROLE {owner}")
    legacy.install(db, shape)
    before = flow.shown(db)
    db.execute(f"RESET ROLE; RESET search_path; CREATE EXTENSION schema_profile SCHEMA {schema}")
    assert len(db.warnings) == len(FUNCTIONS + VIEWS)

    db.execute(f"SET search_path = {schema}; SET ROLE {owner}")
    assert flow.shown(db) == before
    first = flow.save(db, "new")
    db.execute("SELECT setup_profile_storage()")
    assert db.warnings == []
    assert flow.save(db, "new", ["a", "eltm_txid"]) == first
    assert (db.warnings, flow.names(db, first)) == ([], ("a", "eltm_txid"))
    owners = "SELECT DISTINCT relowner::regrole::text FROM pg_class WHERE relname ^@ 't_sql_profile_'"
    assert db.column(owners) == [owner]


@pytest.mark.parametrize("setup", [False, True])
def test_the_old_grants_are_enough(cluster, old_db, setup):
    with cluster.connect(old_db.name, flow.engine_role(old_db)) as engine:
        # The engine's connection outlives the install.
        known = flow.save(engine, "known")
        flow.adopt(old_db, setup)
        for name, columns in [("known", ("a", "eltm_txid")), ("new", flow.COLUMNS), ("new", ("b", "eltm_txid"))]:
            profile_id = flow.save(engine, name, columns)
            assert (engine.warnings, flow.names(engine, profile_id)) == ([], columns)
            assert (profile_id == known) == (name == "known")


@pytest.mark.parametrize("begin", ["SELECT", "BEGIN"])
def test_history_that_cannot_be_written_costs_no_profile(cluster, old_db, begin):
    flow.adopt(old_db)
    with cluster.connect(old_db.name, flow.engine_role(old_db)) as engine:
        engine.execute(begin)
        profile_id = flow.save(engine, "new")
        assert {warning.partition(":")[0] for warning in engine.warnings} == {
            f"could not write the history of profile {profile_id}"
        }
        assert all("setup_profile_storage()" in warning for warning in engine.warnings)
        engine.connection.commit()
        assert flow.names(old_db, profile_id) == flow.COLUMNS

        old_db.execute("SELECT setup_profile_storage()")
        flow.save(engine, "new")
        assert engine.warnings == []
