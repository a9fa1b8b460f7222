"""The engine's save, and the ways in which tests see what it left."""

from collections.abc import Sequence
from typing import Any

from calls import base64
from harness.database import Database

COLUMNS = ("id", "name", "eltm_txid")

# The old functions take these literals too. JDBC sends its strings as varchar.
_UPSERT = """SELECT upsert_t_sql_profile_table(
    %s, 'PARQUET'::varchar, %s::varchar, 'cA=='::varchar, 'dA=='::varchar, 'e'::varchar, 'e'::varchar, ''::varchar)"""
_ADD = "SELECT add_t_sql_profile_column(%s, %s, %s::varchar, %s::varchar, 'eA=='::varchar, 16, 0)"
_LOOKUP = "SELECT profile_id FROM t_sql_profile_table WHERE profile_name = %s"


def save(db: Database, name: str, columns: Sequence[str] = COLUMNS) -> int:
    """Looks the name up, then upserts, clears and adds. `db.warnings` are those of all the calls."""
    known = db.column(_LOOKUP, base64(name))
    return write(db, max(known, default=0), base64(name), columns)


def write(db: Database, known_id: int, stored_name: str, columns: Sequence[str] = COLUMNS) -> int:
    """A save without the look-up, of a name that is in base64 already."""
    profile_id = int(db.value(_UPSERT, known_id, stored_name))
    warnings = list(db.warnings)
    db.execute("SELECT clear_t_sql_profile_columns(%s)", profile_id)
    warnings += db.warnings
    for order, column in enumerate(columns, 1):
        db.execute(_ADD, profile_id, order, base64(column), base64("-5|BIGINT"))
        warnings += db.warnings
    db.warnings = warnings
    return profile_id


def names(db: Database, profile_id: int) -> tuple[str, ...]:
    query = "SELECT column_name FROM v_sql_profile_column WHERE profile_id = %s ORDER BY column_order"
    return tuple(db.column(query, profile_id))


def shown(db: Database) -> list[list[dict[str, Any]]]:
    """All that the two decode views show."""
    return [db.rows(f"SELECT * FROM {view} ORDER BY 1, 2") for view in ("v_sql_profile_table", "v_sql_profile_column")]


def stored(db: Database) -> dict[str, list[str]]:
    """Every row of every profile table, and the sequence."""
    tables = db.column("SELECT relname FROM pg_class WHERE relkind = 'r' AND relname ^@ 't_sql_profile_'")
    rows = {table: db.column(f"SELECT to_jsonb(t)::text FROM {table} t ORDER BY 1") for table in tables}
    return rows | {"seq_profile_id": db.column("SELECT (last_value, is_called)::text FROM seq_profile_id")}


def new_role(db: Database, purpose: str) -> str:
    """Roles belong to the cluster, so the name includes the database's."""
    role = f"{purpose}_{db.name}"
    db.execute(f"CREATE ROLE {role} LOGIN")
    return role


def engine_role(db: Database) -> str:
    """A new role with only what the old functions need."""
    role = new_role(db, "engine")
    db.execute(f"""
        GRANT SELECT, INSERT, UPDATE ON t_sql_profile_table TO {role};
        GRANT SELECT, INSERT, DELETE ON t_sql_profile_column TO {role};
        GRANT USAGE ON SEQUENCE seq_profile_id TO {role}""")
    return role


def adopt(db: Database, setup: bool = True) -> None:
    db.execute("CREATE EXTENSION schema_profile")
    if setup:
        db.execute("SELECT setup_profile_storage()")
