"""What a release stored, as record.py wrote it down, and the ways to bring it back."""

import json
import os
import shutil
from pathlib import Path
from typing import Any

from harness.cluster import Cluster
from harness.database import Database

FOLDER = Path(__file__).parent
# A backend works in its data folder, so this names the same files in every cluster, as a remembered file needs.
SOURCES = "/proc/self/cwd/sources"
MODIFIED = 1_700_000_000
DIALECTS = ["postgresql", "duckdb", "redshift", "snowflake", "mysql"]
VIEWS = ["table", "column", "version", "drift", "change_log"]


def place_sources(cluster: Cluster, release: str) -> Path:
    """Copies the release's files to SOURCES, with the size and time that it remembers."""
    placed = cluster.data_dir / "sources"
    shutil.rmtree(placed, ignore_errors=True)
    shutil.copytree(FOLDER / release / "sources", placed)
    for path in placed.rglob("*"):
        path.chmod(0o755 if path.is_dir() else 0o644)
        os.utime(path, (MODIFIED, MODIFIED))
    return placed


def restore(cluster: Cluster, db: Database, release: str) -> None:
    dump = FOLDER / release / "dump.sql"
    restored = cluster.run("psql", "-qv", "ON_ERROR_STOP=1", "-d", db.name, "-f", "-", input=dump.read_text("utf-8"))
    assert restored.returncode == 0, restored.stderr


def observe(db: Database) -> dict[str, Any]:
    """All that users see of the stored profiles."""
    seen: dict[str, Any] = {
        view: db.column(f'SELECT to_jsonb(v) FROM v_sql_profile_{view} v ORDER BY to_jsonb(v)::text COLLATE "C"')
        for view in VIEWS
    }
    seen["users' views"] = [
        db.column(f"SELECT to_jsonb(v) FROM {view} v ORDER BY 1") for view in ("watched", "scripts")
    ]
    for profile_id in db.column("SELECT DISTINCT profile_id FROM v_sql_profile_column ORDER BY 1"):
        seen[f"profile {profile_id}"] = {
            "export": db.value("SELECT export_profile(%s)", profile_id),
            **{dialect: db.column("SELECT render_ddl(%s, %s)", profile_id, dialect) for dialect in DIALECTS},
        }
    return seen


def observed(release: str) -> dict[str, Any]:
    """What `observe` gave under the release itself."""
    return dict(json.loads((FOLDER / release / "observed.json").read_text("utf-8")))
