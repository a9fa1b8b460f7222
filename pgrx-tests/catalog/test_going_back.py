"""Nothing is lost by dropping the extension, by uninstall.sql, or by a dump and its restore."""

import pytest

from calls import ddl, save
from harness.cluster import CHECKOUT
from legacy import flow
from samples.small import write

UNINSTALL = (CHECKOUT / "sql/uninstall.sql").read_text()
CODE = """SELECT oid, oid::regprocedure::text FROM pg_proc WHERE pronamespace = 'public'::regnamespace
          UNION SELECT oid, relname FROM pg_class WHERE relnamespace = 'public'::regnamespace AND relkind = 'v'
          ORDER BY 1"""
RELATIONS = """SELECT relname, relowner::regrole::text, array(SELECT unnest(relacl)::text ORDER BY 1) AS grants
                 FROM pg_class WHERE relnamespace = 'public'::regnamespace AND relkind::text <> %s ORDER BY 1"""


def customize_and_use(db, folder):
    """Adopts tables that have a user's own additions, and writes in both ways. Gives the engine's role."""
    role = flow.engine_role(db)
    db.execute(f"""
        ALTER TABLE t_sql_profile_table ADD steward text DEFAULT 'nobody';
        ALTER TABLE t_sql_profile_column ADD is_secret boolean NOT NULL DEFAULT false;
        UPDATE t_sql_profile_table SET steward = 'ann';
        CREATE INDEX by_steward ON t_sql_profile_table (steward);
        GRANT SELECT ON v_sql_profile_table, v_sql_profile_column TO {role}""")
    flow.adopt(db)
    flow.save(db, "by the engine")
    save(db, write(folder, tags=[[1, 2]]), "measured")
    return role


def test_drop_cascade_keeps_every_row(old_db, folder):
    customize_and_use(old_db, folder)
    old_db.execute("CREATE VIEW on_ours AS TABLE v_sql_profile_table")

    def state():
        return flow.stored(old_db), old_db.rows(RELATIONS, "v")

    before, shown = state(), flow.shown(old_db)
    old_db.execute("DROP EXTENSION schema_profile CASCADE")
    assert state() == before
    flow.adopt(old_db)
    assert (state(), flow.shown(old_db)) == (before, shown)


@pytest.mark.parametrize("first", ["SELECT", "DROP EXTENSION schema_profile"])
def test_uninstall_gives_the_engine_its_old_functions(cluster, old_db, folder, first):
    code = old_db.rows(CODE)
    with cluster.connect(old_db.name, customize_and_use(old_db, folder)) as engine:
        profile_id = flow.save(engine, "by the engine")
        stored, shown = flow.stored(old_db), flow.shown(old_db)
        old_db.execute(first)
        for _ in range(2):
            old_db.execute(UNINSTALL)
            assert (old_db.rows(CODE), flow.stored(old_db), flow.shown(old_db)) == (code, stored, shown)
        assert flow.save(engine, "by the engine", ["a", "eltm_txid"]) == profile_id
        assert flow.names(engine, profile_id) == ("a", "eltm_txid")


def test_uninstall_stops_at_a_users_view(old_db):
    flow.adopt(old_db)
    old_db.execute("CREATE VIEW on_ours AS TABLE v_sql_profile_table")
    code = old_db.rows(CODE)
    error = old_db.fails(UNINSTALL)
    assert error.message_detail == "view public.on_ours depends on view public.v_sql_profile_table"
    assert old_db.rows(CODE) == code


@pytest.mark.parametrize(
    ("dump", "restore"), [("-Fp", ["psql", "-v", "ON_ERROR_STOP=1", "-f"]), ("-Fc", ["pg_restore", "-1"])]
)
def test_a_restore_has_everything(cluster, old_db, empty_db, folder, tmp_path, dump, restore):
    old_db.execute("CREATE VIEW on_theirs AS TABLE v_sql_profile_table")
    role = customize_and_use(old_db, folder)
    old_db.execute("CREATE VIEW on_ours AS TABLE v_sql_profile_table")
    file = tmp_path / "dump"
    for command in ["pg_dump", dump, "-f", file, old_db.name], [*restore, file, "-d", empty_db.name]:
        result = cluster.run(*command)
        assert (result.returncode, result.stderr) == (0, "")

    def state(db):
        mine = [db.rows(f"TABLE {view} ORDER BY 1") for view in ("on_theirs", "on_ours")]
        measured = ddl(db, db.value("SELECT find_profile('measured')"), "duckdb")
        return flow.stored(db), flow.shown(db), db.rows(RELATIONS, ""), mine, measured

    assert state(empty_db) == state(old_db)
    with cluster.connect(empty_db.name, role) as engine:
        assert flow.save(engine, "next") == flow.save(old_db, "next")
        assert engine.warnings == []
        empty_db.execute("DROP VIEW on_ours")
        empty_db.execute(UNINSTALL)
        assert flow.names(engine, flow.save(engine, "last")) == flow.COLUMNS
