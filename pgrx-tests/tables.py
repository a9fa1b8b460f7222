"""What the tests of loading and changing ask about a table."""

from harness.database import Database
from harness.process import wait_until


def shape(db: Database, table: str = "t") -> list[str]:
    sql = """SELECT attname || ' ' || format_type(atttypid, atttypmod) || CASE WHEN attnotnull THEN '!' ELSE '' END
               FROM pg_attribute WHERE attrelid = %s::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum"""
    return db.column(sql, table)


def content(db: Database, table: str = "t") -> list[str]:
    return sorted(db.column(f"SELECT whole::text FROM {table} whole"))


def log(db: Database) -> list[object]:
    return db.column("SELECT changes FROM v_sql_profile_change_log")


def convert(column: str, to: str) -> dict[str, str]:
    return {"change": "convert", "column": column, "type": to}


def wait_for_waiters(db: Database, count: int) -> None:
    wait_until(lambda: db.value("SELECT count(*) FROM pg_locks WHERE NOT granted") == count)
