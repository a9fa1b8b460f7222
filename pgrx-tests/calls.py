"""The extension's calls, in the shapes that tests compare."""

from base64 import b64encode
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from psycopg.errors import Diagnostic

from harness.database import Database

Columns = dict[str, dict[str, Any]]


def profile(db: Database, source: Path | str, **options: object) -> Columns:
    """The rows of `profile_parquet` by column name, in order."""
    return {row["column_name"]: row for row in db.rows("SELECT * FROM profile_parquet(%s, %s)", source, options)}


def refusal(db: Database, source: Path | str, **options: object) -> Diagnostic:
    return db.fails("SELECT * FROM profile_parquet(%s, %s)", source, options)


def figures(columns: Columns, *keys: str) -> dict[str, Any]:
    """One figure of each column, or a tuple of several."""
    if len(keys) == 1:
        return {name: row[keys[0]] for name, row in columns.items()}
    return {name: tuple(row[key] for key in keys) for name, row in columns.items()}


def save(db: Database, source: Path, name: str = "t") -> int:
    return int(db.value("SELECT save_profile(%s, %s)", name, source))


def save_as_engine(db: Database, columns: Iterable[tuple[str, str, int | None, int | None]], name: str = "t") -> int:
    """Writes (name, type, length, scale) rows through the engine's own calls."""
    header = "SELECT upsert_t_sql_profile_table(0, 'PARQUET', %s, %s, %s, 'engine', 'engine', '')"
    profile_id = int(db.value(header, *[base64(name)] * 3))
    db.execute("SELECT clear_t_sql_profile_columns(%s)", profile_id)
    for order, (column, data_type, length, scale) in enumerate(columns, 1):
        arguments = (profile_id, order, base64(column), base64(data_type), base64("x"), length, scale)
        db.execute("SELECT add_t_sql_profile_column(%s, %s, %s, %s, %s, %s, %s)", *arguments)
    return profile_id


def ddl(db: Database, profile_id: int, dialect: str, table: str | None = None, **options: object) -> list[str]:
    return db.column("SELECT * FROM render_ddl(%s, %s, %s, %s)", profile_id, dialect, table, options)


def alter_steps(
    db: Database, profile_id: int, dialect: str, start: int | None = None, table: str | None = None, **options: object
) -> list[dict[str, Any]]:
    return db.rows("SELECT * FROM render_alter(%s, %s, %s, %s, %s)", profile_id, dialect, start, table, options)


def decisions(db: Database, profile_id: int, dialect: str, **options: object) -> Columns:
    """The rows of `render_columns` by column name, in order."""
    rows = db.rows("SELECT * FROM render_columns(%s, %s, %s)", profile_id, dialect, options)
    return {row["column_name"]: row for row in rows}


def warned(columns: Columns) -> set[str]:
    return {name for name, row in columns.items() if row["warning"]}


def wording(error: Diagnostic) -> str:
    """All that the user is told."""
    return "\n".join(part or "" for part in (error.message_primary, error.message_detail, error.message_hint))


def base64(text: str) -> str:
    return b64encode(text.encode()).decode()
