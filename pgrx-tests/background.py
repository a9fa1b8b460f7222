"""Background tasks, and a table whose sync a test can hold up."""

from pathlib import Path
from typing import Any

from calls import save
from harness.database import Database
from harness.process import wait_until
from scanning import write_as

START = "SELECT start_task(%s, %s)"
TO_INTEGER = [{"change": "convert", "column": "a", "type": "integer"}]
WORKERS = "SELECT pid FROM pg_stat_activity WHERE backend_type = 'schema_profile task' AND datname = current_database()"


def task(db: Database, task_id: int) -> dict[str, Any]:
    (row,) = db.rows("SELECT * FROM v_sql_profile_task WHERE task_id = %s", task_id)
    return row


def ended(db: Database, task_id: int) -> dict[str, Any]:
    wait_until(lambda: task(db, task_id)["state"] not in ("queued", "running"))
    return task(db, task_id)


def run(db: Database, kind: str, **arguments: object) -> dict[str, Any]:
    return ended(db, db.value(START, kind, arguments))


def wait_for_no_worker(db: Database) -> None:
    wait_until(lambda: not db.column(WORKERS))


def prepare_sync(db: Database, folder: Path, trigger: str = "NULL", deferred: bool = False) -> dict[str, object]:
    """The arguments of a sync of one row into `t`, which runs the PL/pgSQL statements `trigger` for it."""
    write_as("parquet", folder, "a", id=[1])
    save(db, folder)
    db.execute(f"""
        CREATE TABLE t (id bigint);
        CREATE FUNCTION on_row() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN {trigger}; RETURN NULL; END $$;
        CREATE CONSTRAINT TRIGGER on_row AFTER INSERT ON t {"INITIALLY DEFERRED" if deferred else ""}
           FOR EACH ROW EXECUTE FUNCTION on_row()""")
    return {"profile_id": db.value("SELECT find_profile('t')"), "table_name": "t"}


def start_sleeping(db: Database, arguments: dict[str, object]) -> int:
    """Starts a sync whose trigger sleeps, and waits until it does."""
    task_id: int = db.value(START, "sync_profile", arguments)
    wait_until(lambda: db.column(WORKERS + " AND wait_event = 'PgSleep'"))
    return task_id
