"""Writes down what the built release stores: `PYTHONPATH=pgrx-tests python -m releases.record`. Run once a release."""

import datetime
import decimal
import json
import re
from pathlib import Path

import pyarrow as pa

import legacy
from harness.cluster import Cluster
from harness.database import Database
from harness.installed import VERSION
from history import ID, NAME, NOTE, TXID, engine
from releases import FOLDER, SOURCES, observe, place_sources
from samples.small import write

NOON = datetime.datetime(2024, 1, 1, 12, tzinfo=datetime.UTC)

SAVES = f"""
SELECT save_profile('orders', '{SOURCES}/orders/day=1/');
SELECT save_profile('orders', '{SOURCES}/orders/', options => '{{"refuse": "breaking"}}');
SELECT save_profile('waits', '{SOURCES}/waits/', options => '{{"refuse": "alter"}}');
SELECT save_profile('mixed', '{SOURCES}/mixed/');
SELECT save_profile('people', '{SOURCES}/people/', 'csv', '{{"modified_after": "2020-01-01 10:00"}}');
SELECT save_profile('events', '{SOURCES}/events/', 'ndjson');
CREATE TABLE items (id int NOT NULL, label varchar(20), price numeric(8,2));
INSERT INTO items VALUES (1, '12', 1.5);
SELECT save_profile('items', 'items', 'table');
SELECT save_profile('totals', 'SELECT sum(price) AS total FROM items', 'query');
SELECT save_profile('declared', 'a int, b varchar(10)', 'columns');
SELECT import_profile(export_profile(find_profile('orders')), '{{"profile_name": "imported"}}');
SELECT apply_changes('items', '[{{"change": "convert", "column": "label", "type": "integer"}}]');
CREATE VIEW watched AS
SELECT t.profile_name, c.column_name, d.change
  FROM v_sql_profile_table t JOIN v_sql_profile_column c USING (profile_id)
  JOIN v_sql_profile_drift d USING (profile_id, column_name);
CREATE VIEW scripts AS SELECT statement FROM render_ddl(find_profile('orders'), 'postgresql')
UNION ALL SELECT column_name FROM profile_source('a int', 'columns')
"""


def write_sources(folder: Path) -> None:
    total = pa.array([decimal.Decimal("1.50")], pa.decimal128(10, 2))
    write(folder, "orders/day=1/0.parquet", required="id", id=pa.array([1], pa.int32()), note=["a"], total=total)
    write(folder, "orders/day=2/0.parquet", id=[2**40], note=["é" * 20], total=total, tags=[["x"]], at=[NOON])
    # Later releases know the duration, and print the zone, which takes the struct past 32 bytes.
    write(folder, "waits/0.parquet", took=pa.array([90_000], pa.duration("ms")), step=[{"began": NOON}])
    write(folder, "mixed/0.parquet", n=[1, 2])
    write(folder, "mixed/1.parquet", n=[0.5])
    for name, text in {
        "people/0.csv": "id,pin\n1,1\n2,2\n3,hunter2\n",
        "events/0.ndjson": '{"id": 1, "user": {"name": "Ann"}, "on": "2024-01-01"}\n',
    }.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)


def fill(db: Database) -> None:
    legacy.install(db, "integer")
    db.execute("CREATE EXTENSION schema_profile; SELECT setup_profile_storage()")
    db.execute("SET schema_profile.batch_run_num = 4711")
    engine(db, ID, NAME, TXID, name="job.customers")
    engine(db, ID, NOTE, TXID, name="job.customers")
    for statement in SAVES.split(";\n"):
        db.execute(statement)


def main() -> None:
    folder = FOLDER / VERSION
    folder.mkdir()
    write_sources(folder / "sources")
    with Cluster() as cluster, cluster.connect(cluster.create_database()) as db:
        place_sources(cluster, VERSION)
        fill(db)
        dump = cluster.run("pg_dump", db.name)
        dump.check_returncode()
        # Not every psql knows \restrict, and the comments name the machine's server.
        (folder / "dump.sql").write_text(re.sub(r"(?m)^(\\(un)?restrict|--).*\n+", "", dump.stdout), "utf-8")
        for name, value in {
            "observed.json": observe(db),
            "orders.profile.json": db.value("SELECT export_profile(find_profile('orders'))"),
        }.items():
            (folder / name).write_text(json.dumps(value, indent=1, ensure_ascii=False) + "\n", "utf-8")


if __name__ == "__main__":
    main()
