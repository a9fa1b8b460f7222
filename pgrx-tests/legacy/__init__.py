"""ELTMaestro's profile storage as it is before the extension. Its real column types are unknown, so there are two."""

import os
from pathlib import Path

from harness.database import Database

SHAPES = ["integer", "bigint"]


def install(db: Database, shape: str, rows: bool = True) -> None:
    """Creates the old tables, PL/pgSQL functions and views in the current schema.

    LEGACY_SQL_DIR names a folder with an initdb-<shape>.sql and a rows.sql to run in place of the ones here.
    """
    other = os.environ.get("LEGACY_SQL_DIR")
    folder = Path(other) if other else Path(__file__).parent
    scripts = [f"initdb-{shape}.sql"]
    if not other:
        scripts.append("views.sql")
    if rows:
        scripts.append("rows.sql")
    for script in scripts:
        db.execute((folder / script).read_text(encoding="utf-8"))
