"""Storage on a new database, the engine's three calls, the decode views, find_profile and drop_profile."""

import pytest

from calls import base64, save_as_engine
from samples.small import write

UPSERT = "SELECT upsert_t_sql_profile_table(%s, 'PARQUET', %s, %s, %s, %s, %s, 'a=b')"
ADD = "SELECT add_t_sql_profile_column(%s, %s, %s, %s, %s, %s, %s)"
OBJECTS = """
    SELECT c.oid, c.relname, c.relacl::text FROM pg_class c WHERE relnamespace = 'public'::regnamespace ORDER BY 1"""


def upsert(db, profile_id, name, user="engine"):
    return db.value(UPSERT, profile_id, base64(name), base64("path"), base64("object"), user, user)


def test_setup_can_be_repeated_and_owns_no_table(db):
    before = db.rows(OBJECTS)
    db.execute("SELECT setup_profile_storage()")
    assert db.rows(OBJECTS) == before
    members = """SELECT DISTINCT c.relkind FROM pg_depend d JOIN pg_class c ON c.oid = d.objid
                  WHERE d.deptype = 'e' AND d.classid = 'pg_class'::regclass"""
    assert db.column(members) == ["v"]


def test_every_table_has_a_key_and_the_audit_columns(db):
    tables = db.rows("""
        SELECT EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid AND indisprimary) AS keyed,
               (SELECT count(*) FROM pg_attribute WHERE attrelid = c.oid
                   AND attname IN ('create_ts', 'last_upd_ts', 'created_by_user', 'upd_by_user')) AS audit
          FROM pg_class c WHERE relkind = 'r' AND relnamespace = 'public'::regnamespace""")
    assert len(tables) > 2
    assert all(table == {"keyed": True, "audit": 4} for table in tables)


@pytest.mark.parametrize("call", ["find_profile('x')", "save_profile('x', '/x')", "render_ddl(1, 'duckdb')"])
def test_missing_storage_is_named(empty_db, call):
    empty_db.execute("CREATE EXTENSION schema_profile")
    error = empty_db.fails(f"SELECT {call}")
    assert error.sqlstate == "55000"
    assert "setup_profile_storage" in error.message_hint


def test_storage_of_a_newer_release_is_left_alone(db):
    db.execute("INSERT INTO t_sql_profile_format (format) VALUES (999)")
    for call in ("setup_profile_storage()", "save_profile('x', '/x')"):
        assert "format 999" in db.fails(f"SELECT {call}").message_primary


def test_upsert_creates_once_and_keeps_the_creator(db):
    first = upsert(db, 0, "job.orders", "ann")
    assert upsert(db, 0, "job.orders", "bo") == first
    assert upsert(db, first, "job.renamed", "cy") == first
    assert db.rows("SELECT * FROM v_sql_profile_table") == [
        {
            "profile_id": first,
            "profile_type": "PARQUET",
            "profile_name": "job.renamed",
            "data_object_path": "path",
            "data_object_name": "object",
            "created_by": "ann",
            "updated_by": "cy",
            "agent_arg_data": "a=b",
        }
    ]
    assert db.fails(UPSERT, first + 1, "eA==", None, None, None, None).sqlstate == "42704"


def test_upsert_returns_the_type_of_its_id(db):
    for kind in ("integer", "bigint"):
        call = f"upsert_t_sql_profile_table(0::{kind}, 't', 'eA==', NULL, NULL, NULL, NULL, NULL)"
        assert db.value(f"SELECT pg_typeof({call})::text") == kind


@pytest.mark.parametrize("begin", ["", "BEGIN"])
def test_a_repeated_order_replaces_its_row(db, begin):
    profile_id = upsert(db, 0, "p")
    db.execute(begin or "SELECT")
    db.execute("SELECT clear_t_sql_profile_columns(%s)", profile_id)
    for order, name in [(1, "a"), (2, "b"), (1, "c")]:
        db.execute(ADD, profile_id, order, base64(name), base64("12|VARCHAR"), None, None, None)
    # Neither a row from plain DML nor one that a rollback brought back may be missed.
    db.execute("INSERT INTO t_sql_profile_column VALUES (%s, 3, 'eA==', 'eA==')", profile_id)
    db.execute(ADD, profile_id, 3, base64("d"), base64("12|VARCHAR"), None, None, None)
    if begin:
        db.execute("SAVEPOINT s; SELECT clear_t_sql_profile_columns(%s); ROLLBACK TO s", profile_id)
    db.execute(ADD, profile_id, 2, base64("e"), base64("12|VARCHAR"), None, None, None)
    assert db.column("SELECT column_name FROM v_sql_profile_column ORDER BY column_order") == ["c", "e", "d"]


def test_bad_calls_of_the_engine_are_errors(db):
    profile_id = upsert(db, 0, "p")
    assert db.fails(ADD, profile_id, None, "eA==", "eA==", None, 1, 0).sqlstate == "22004"
    assert db.fails(ADD, profile_id, 2**40, "eA==", "eA==", None, 1, 0).sqlstate == "22003"
    assert db.fails(ADD, profile_id + 1, 1, "eA==", "eA==", None, 1, 0).sqlstate == "42704"
    assert db.value("SELECT count(*) FROM t_sql_profile_column") == 0


def test_find_profile_suggests_near_names(db):
    profile_id = save_as_engine(db, [("a", "4|INTEGER", 16, 0)], "sales.orders")
    assert db.value("SELECT find_profile('sales.orders')") == profile_id
    for near in ("sales.ordres", "Orders"):
        error = db.fails("SELECT find_profile(%s)", near)
        assert (error.sqlstate, error.message_hint) == ("42704", 'Perhaps you meant "sales.orders".')
    assert "v_sql_profile_table" in db.fails("SELECT find_profile('zzz')").message_hint


def test_drop_profile_removes_one_profile_from_every_table(db, folder):
    write(folder, a=[1])
    kept, dropped = (db.value("SELECT save_profile(%s, %s)", name, folder) for name in "ab")
    db.execute("SELECT drop_profile(%s)", dropped)
    tables = db.column("""SELECT DISTINCT table_name FROM information_schema.columns
                           WHERE column_name = 'profile_id' AND table_name LIKE 't\\_sql%'""")
    left = {found for table in tables for found in db.column(f"SELECT profile_id FROM {table}")}
    assert left == {kept}
    assert db.fails("SELECT drop_profile(%s)", dropped).sqlstate == "42704"
