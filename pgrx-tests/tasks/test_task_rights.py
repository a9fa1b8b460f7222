"""A task has its caller's role and settings, and only that role sees it."""

import pytest

from background import START, TO_INTEGER, ended, prepare_sync, run, start_sleeping, task


@pytest.fixture
def roles(db):
    """Two roles that cannot log in, and are granted all tables."""
    names = f"{db.name}_ann", f"{db.name}_bob"
    for name in names:
        db.execute(f"CREATE ROLE {name}; GRANT ALL ON ALL TABLES IN SCHEMA public TO {name}")
    return names


def become(db, role, folder):
    db.execute(f"GRANT ALL ON t TO {role}; SET schema_profile.allowed_paths = '{folder}'; SET ROLE {role}")


def test_it_has_the_callers_role_and_settings(db, folder, roles):
    settings = "TimeZone", "search_path", "app.tenant", "schema_profile.memory_limit", "work_mem"
    seen = "ARRAY[current_user::text, " + ", ".join(f"current_setting('{name}')" for name in settings) + "]"
    arguments = prepare_sync(db, folder, f"INSERT INTO seen SELECT {seen}, session_user")
    db.execute("""
        CREATE SCHEMA other; CREATE TABLE other.seen (settings text[], login text);
        GRANT USAGE ON SCHEMA other TO PUBLIC; GRANT ALL ON other.seen TO PUBLIC;
        SET schema_profile.memory_limit = '200MB'""")
    become(db, roles[0], folder)
    db.execute("""
        BEGIN; SET LOCAL TimeZone = 'Asia/Tokyo'; SET LOCAL search_path = other, public; SET LOCAL app.tenant = 'é';
        SET LOCAL work_mem = '9MB'; SET LOCAL schema_profile.batch_run_num = 77""")
    expected, started = db.value(f"SELECT {seen}"), db.value(START, "sync_profile", arguments)
    db.execute("COMMIT")
    done = ended(db, started)
    assert (done["state"], done["started_by"]) == ("succeeded", roles[0]), done
    assert db.execute("TABLE other.seen").fetchall() == [(expected, roles[0])]
    assert db.column("SELECT batch_run_num FROM v_sql_profile_loaded_file") == [77]


def test_it_may_do_no_more_than_the_caller(db, folder, roles):
    arguments = prepare_sync(db, folder)
    db.execute(f"CREATE TABLE secret (a text); GRANT ALL ON t TO {roles[0]}; SET ROLE {roles[0]}")
    assert run(db, "validate_changes", target="secret", changes=TO_INTEGER)["sqlstate"] == "42501"
    assert run(db, "sync_profile", **arguments)["sqlstate"] == "42501"


@pytest.mark.parametrize("deferred", [False, True])
@pytest.mark.parametrize("statement", ["RESET ROLE", "RESET SESSION AUTHORIZATION", "SET ROLE postgres"])
def test_a_trigger_cannot_change_the_role(db, folder, roles, statement, deferred):
    arguments = prepare_sync(db, folder, statement, deferred)
    become(db, roles[0], folder)
    failed = run(db, "sync_profile", **arguments)
    assert failed["sqlstate"] == "42501" and "cannot set parameter" in failed["error"]


def test_editing_the_row_changes_nothing_that_runs(db, roles):
    db.execute(f"""
        CREATE TABLE t AS SELECT 'mine' AS a; CREATE TABLE secret AS SELECT 'hidden' AS a;
        GRANT SELECT ON t TO {roles[0]}; SET ROLE {roles[0]}""")
    db.execute("BEGIN")
    started = db.value(START, "validate_changes", {"target": "t", "changes": TO_INTEGER})
    db.execute("UPDATE t_sql_profile_task SET arguments = arguments || %s", {"target": "secret"})
    db.execute("COMMIT")
    assert [row["value"] for row in ended(db, started)["result"]] == ["mine"]
    assert db.fails("UPDATE t_sql_profile_task SET started_by = 'postgres'").sqlstate == "42501"


def test_only_its_role_sees_and_cancels_it(db, folder, roles):
    ann, bob = roles
    arguments = prepare_sync(db, folder, "PERFORM pg_sleep(600)")
    become(db, ann, folder)
    db.execute(f"RESET ROLE; GRANT pg_read_all_stats TO {ann}; SET ROLE {ann}")
    started = start_sleeping(db, arguments)

    db.execute(f"SET ROLE {bob}")
    assert db.rows("TABLE v_sql_profile_task") == db.rows("TABLE t_sql_profile_task") == []
    assert db.fails("SELECT cancel_task(%s)", started).sqlstate == "42704"

    db.execute(f"RESET ROLE; UPDATE t_sql_profile_task SET started_by = '{bob}'; SET ROLE {bob}")
    assert not db.value("SELECT cancel_task(%s)", started) and task(db, started)["progress"] is None

    db.execute(f"RESET ROLE; UPDATE t_sql_profile_task SET started_by = '{ann}'; GRANT {ann} TO {bob}; SET ROLE {bob}")
    assert db.value("SELECT cancel_task(%s)", started) and ended(db, started)["state"] == "cancelled"
