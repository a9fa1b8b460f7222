"""Writing versions as the engine does, call by call, and reading history back."""

from collections.abc import Iterator, Sequence
from typing import Any

from calls import base64
from harness.database import Database

Row = tuple[str, str, int | None, int | None]

ID: Row = ("id", "-5|BIGINT", 16, 0)
NAME: Row = ("name", "12|VARCHAR", 16, 0)
NOTE: Row = ("note", "12|VARCHAR", 32, 0)
TXID: Row = ("eltm_txid", "-5|BIGINT", 16, 0)

CHANGE = "column_name, change, old_value, new_value, severity"


def engine_calls(db: Database, columns: Sequence[Row], name: str = "t") -> Iterator[int]:
    """Makes one of the engine's calls at each step, and yields the profile's id."""
    header = "SELECT upsert_t_sql_profile_table(0, 'PARQUET', %s, %s, %s, 'maria', 'engine', '')"
    profile_id = int(db.value(header, *[base64(name)] * 3))
    yield profile_id
    db.execute("SELECT clear_t_sql_profile_columns(%s)", profile_id)
    yield profile_id
    for order, (column, data_type, length, scale) in enumerate(columns, 1):
        arguments = (profile_id, order, base64(column), base64(data_type), base64("x"), length, scale)
        db.execute("SELECT add_t_sql_profile_column(%s, %s, %s, %s, %s, %s, %s)", *arguments)
        assert db.warnings == []
        yield profile_id


def engine(db: Database, *columns: Row, name: str = "t") -> int:
    return list(engine_calls(db, columns, name))[-1]


def tuples(db: Database, sql: str, *params: object) -> list[tuple[Any, ...]]:
    return db.execute(sql, *params).fetchall()


def versions(db: Database, fields: str = "version, column_count") -> list[tuple[Any, ...]]:
    return tuples(db, f"SELECT {fields} FROM v_sql_profile_version ORDER BY profile_id, version")


def drift(db: Database, fields: str = "to_version, column_name, change") -> list[tuple[Any, ...]]:
    return tuples(db, f"SELECT {fields} FROM v_sql_profile_drift ORDER BY profile_id, to_version, column_name, change")


def changes(db: Database, call: str, *params: object) -> list[tuple[Any, ...]]:
    """The rows of a `diff_*` call, without their files."""
    return tuples(db, f"SELECT {CHANGE} FROM {call}", *params)
