"""The engine's whole flow on the real driver, against a twin database that keeps the PL/pgSQL functions."""

from itertools import product

import pytest

import jdbc
import legacy
from jdbc import Style

ROLE = "jdbc_engine"
# No more than the old functions and the engine's two look-ups need.
OLD_GRANTS = f"""
    GRANT SELECT, INSERT, UPDATE ON t_sql_profile_table TO {ROLE};
    GRANT SELECT, INSERT, DELETE ON t_sql_profile_column TO {ROLE};
    GRANT SELECT ON v_sql_profile_column TO {ROLE};
    GRANT USAGE ON seq_profile_id TO {ROLE}
"""
STYLES = [Style(*fields) for fields in product([False, True], ["INT", "LONG", "MIXED"], [False, True], [False, True])]
# The old functions take only the binding that matches their parameters.
OLD_BINDING = {"integer": "INT", "bigint": "MIXED"}


@pytest.fixture(scope="session")
def engine(cluster, tmp_path_factory):
    with cluster.connect("postgres") as admin:
        admin.execute(f"CREATE ROLE {ROLE} LOGIN")
    with jdbc.start(tmp_path_factory.mktemp("classes")) as running:
        yield running


@pytest.fixture
def twin(cluster):
    name = cluster.create_database()
    with cluster.connect(name) as database:
        yield database
    cluster.drop_database(name)


def stored(db):
    """Every column of both tables. Of the clock values, only whether the row was touched after its creation."""
    row = "to_jsonb(t) - 'create_ts' - 'last_upd_ts', to_jsonb(t) -> 'last_upd_ts' > to_jsonb(t) -> 'create_ts'"
    return [
        db.execute(f"SELECT {row} FROM t_sql_profile_table t ORDER BY profile_id").fetchall(),
        db.execute(f"SELECT {row} FROM t_sql_profile_column t ORDER BY profile_id, column_order").fetchall(),
    ]


def save_in_both(engine, ours, twin, shape, job, run, style):
    saved = engine.save(ours, ROLE, job, run, style)
    expected = engine.save(twin, ROLE, job, run, style._replace(binding=OLD_BINDING[shape]))
    assert saved.profile_id == expected.profile_id, (style, run)
    assert stored(ours) == stored(twin), (style, run)
    return saved


@pytest.mark.parametrize("set_up", [False, True], ids=["before_setup", "after_setup"])
@pytest.mark.parametrize("shape", legacy.SHAPES)
def test_every_style_leaves_the_rows_of_the_old_functions(engine, empty_db, twin, shape, set_up):
    for database in (empty_db, twin):
        legacy.install(database, shape)
        database.execute(OLD_GRANTS)
    empty_db.execute("CREATE EXTENSION schema_profile")
    if set_up:
        empty_db.execute("SELECT setup_profile_storage()")
    # A call that still reached an old function would leave the same rows, and prove nothing.
    for old in empty_db.column("SELECT oid::regprocedure FROM pg_proc WHERE proname ~ '_t_sql_profile_.*_legacy$'"):
        empty_db.execute(f"REVOKE EXECUTE ON FUNCTION {old} FROM PUBLIC")

    for number, style in enumerate(STYLES):
        first, second = (save_in_both(engine, empty_db, twin, shape, f"job{number}", run, style) for run in (1, 2))
        assert first == second == (first.profile_id, []), style

    lengths = "SELECT column_length FROM v_sql_profile_column WHERE profile_id = %s ORDER BY column_order"
    assert empty_db.column(lengths, second.profile_id) == [16, 128, 256, None, 65532, 64, 16]


@pytest.mark.parametrize("shape", legacy.SHAPES)
def test_a_role_that_cannot_write_history_is_warned_and_loses_nothing(engine, empty_db, twin, shape):
    for database in (empty_db, twin):
        legacy.install(database, shape)
    empty_db.execute("CREATE EXTENSION schema_profile; SELECT setup_profile_storage()")
    for database in (empty_db, twin):
        database.execute(OLD_GRANTS)

    for autocommit, run in product([False, True], [1, 2]):
        style = Style(escape=True, binding="LONG", batch=True, autocommit=autocommit)
        saved = save_in_both(engine, empty_db, twin, shape, f"job_{autocommit}", run, style)
        assert any("history" in warning for warning in saved.warnings)
