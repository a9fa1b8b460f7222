"""What is peculiar to these two: Athena's two spellings, and SQLite's habit of converting values."""

import sqlite3
from decimal import Decimal

import pyarrow as pa
import pytest
import sqlglot

from altering import Follower
from calls import alter_steps, ddl, save
from engines.sqlite import SQLite
from samples.files import write


def test_athena_spells_ddl_and_queries_differently(db, folder):
    save(db, write(folder / "f.parquet", {"v": [1.5]}))
    profile_id = save(db, write(folder / "f.parquet", {"v": ["x"]}))
    place = {"table_location": "s3://lake/tables"}
    steps = [step["statement"] for step in alter_steps(db, profile_id, "athena", allow_breaking=True, **place)]
    queries = [step for step in steps if step.startswith("INSERT")]
    assert queries and "`v` STRING" in steps[0]
    for query in [*queries, db.value("SELECT render_measure(%s, 'athena')", profile_id)]:
        assert "`" not in query and "STRING" not in query
        sqlglot.parse_one(query, read="trino")
    # Dropping the old table deletes its folder.
    created = [steps[0], *ddl(db, profile_id, "athena", version=1, **place)]
    assert len({statement.split("LOCATION 's3://lake/tables/")[1] for statement in created}) == 2


def test_sqlite_keeps_what_looks_like_a_number(db, folder, tmp_path):
    exact = {"amount": [Decimal("12345678901234567890.10")], "big": pa.array([2**64 - 1], pa.uint64())}
    rows = pa.table({"id": [1], "code": ["007"], "power": ["1e5"], **exact})
    table = Follower(db, SQLite(tmp_path), save(db, write(folder / "f.parquet", rows)))
    table.create()
    table.load(rows)
    assert table.engine.read("t") == [{name: str(value) for name, value in rows.to_pylist()[0].items()} | {"id": 1}]
    table.engine.close()


def test_sqlite_converts_exactly_or_fails(db, folder, tmp_path):
    rows = pa.table({"id": [1], "ratio": [0.1 + 0.2], "code": ["2.8"]})
    table = Follower(db, SQLite(tmp_path), save(db, write(folder / "f.parquet", rows)))
    table.create()
    table.load(rows)
    save(db, write(folder / "f.parquet", {"id": [2], "ratio": ["x"], "code": ["x"]}))
    table.alter(1, allow_breaking=True)
    assert float(table.engine.read("t")[0]["ratio"]) == 0.1 + 0.2
    save(db, write(folder / "f.parquet", {"id": [3], "ratio": ["x"], "code": [3]}))
    with pytest.raises(sqlite3.IntegrityError):
        table.alter(2, allow_breaking=True)
    table.engine.close()
