"""The caller's search_path captures nothing of the extension's, yet still serves the caller's own triggers."""

from pathlib import Path

import pytest

import legacy
from calls import base64, save
from harness.cluster import CHECKOUT
from legacy import flow
from samples.small import write

DECOYS = (Path(legacy.__file__).parent / "decoys.sql").read_text()


@pytest.mark.parametrize("path", ["public", "pg_temp, public, pg_catalog"])
def test_decoys_capture_nothing(cluster, old_db, folder, path):
    db, before = old_db, flow.shown(old_db)
    db.execute(DECOYS)
    db.execute(f"SET search_path = {path}")
    db.execute("CREATE EXTENSION schema_profile SCHEMA public")
    assert len(db.warnings) == 5
    views = [f"SELECT * FROM public.v_sql_profile_{view} ORDER BY 1, 2" for view in ("table", "column")]
    assert [db.rows(view) for view in views] == before

    profile_id = flow.write(db, 0, base64("engine"))
    db.execute("SELECT setup_profile_storage()")
    for known in 0, profile_id:
        assert (flow.write(db, known, base64("engine")), db.warnings) == (profile_id, [])
    db.execute("SELECT add_t_sql_profile_column(%s, 1, %s, %s, NULL, 16, 0)", profile_id, *map(base64, ["k", "4|INT"]))
    measured = save(db, write(folder, a=[1]))
    assert db.value("SELECT refresh_profile(find_profile('t'))") == measured
    assert db.column("SELECT render_ddl(%s, 'postgresql')", measured) == ['CREATE TABLE "t" (\n    "a" BIGINT\n)']
    db.execute("SELECT drop_profile(%s)", measured)

    db.execute((CHECKOUT / "sql/uninstall.sql").read_text())
    assert db.value("SHOW search_path") == path
    with cluster.connect(db.name) as other:
        query = "SELECT column_name FROM v_sql_profile_column WHERE profile_id OPERATOR(pg_catalog.>=) %s"
        assert other.column(query + " ORDER BY column_order", profile_id) == ["k", "name", "eltm_txid"]


@pytest.mark.parametrize("setup", [False, True])
def test_a_users_trigger_keeps_the_callers_path(old_db, folder, setup):
    old_db.execute("""
        CREATE SCHEMA audit;
        SET search_path = public, audit;
        CREATE TABLE audit.trail (n serial, what text);
        CREATE FUNCTION audit.note() RETURNS trigger LANGUAGE plpgsql AS
            $$ BEGIN INSERT INTO trail (what) VALUES (TG_OP || ' ' || TG_ARGV[0]); RETURN NULL; END $$;
        CREATE TRIGGER note AFTER INSERT OR UPDATE OR DELETE ON t_sql_profile_table
            FOR EACH ROW EXECUTE FUNCTION note('header');
        CREATE TRIGGER note AFTER INSERT OR UPDATE OR DELETE ON t_sql_profile_column
            FOR EACH ROW EXECUTE FUNCTION note('column')""")

    def trail_of_two(write_once):
        old_db.execute("TRUNCATE trail")
        write_once()
        write_once()
        return old_db.column("SELECT what FROM trail ORDER BY n")

    expected = ["INSERT header", "INSERT column", "UPDATE header", "DELETE column", "INSERT column"]
    assert trail_of_two(lambda: flow.save(old_db, "old", ["eltm_txid"])) == expected
    flow.adopt(old_db, setup)
    assert trail_of_two(lambda: flow.save(old_db, "new", ["eltm_txid"])) == expected
    if setup:
        values = iter(["short", "a value that is a good deal longer"])
        assert trail_of_two(lambda: save(old_db, write(folder, a=[next(values)]))) == expected
        assert trail_of_two(lambda: save(old_db, folder)) == ["UPDATE header"] * 2
