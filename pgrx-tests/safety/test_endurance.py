"""A connection that lives long does not grow, and a server that dies loses no profile."""

import itertools
import os
import random
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psycopg
import pytest

from avro_orc import write_table
from calls import ddl, save
from harness.cluster import Cluster
from harness.process import HAS_PROC, memory_bytes, open_files_below, threads, wait_until
from samples import lakes
from samples.files import write
from tables import wait_for_waiters

pytestmark = pytest.mark.skipif(not HAS_PROC, reason="processes are inspected in /proc")

CONVERT = """'[{"change": "convert", "column": "name", "type": "%s"}]'"""
SUCCEEDING = [
    "profile_parquet('ROOT/good')",
    "profile_source('ROOT/f.csv', 'csv')",
    "profile_source('ROOT/f.json', 'ndjson')",
    "profile_source('ROOT/f.avro')",
    "profile_source('ROOT/f.orc')",
    "profile_source('ROOT/delta')",
    "scan_source('ROOT/iceberg', 'auto', '{\"limit\": 1}') AS t (id int)",
    "profile_source('target', 'table')",
    "profile_source('SELECT 1 AS v', 'query')",
    "save_profile('t', 'ROOT/good')",
    "refresh_profile(ID)",
    "find_profile('t')",
    "render_ddl(ID, 'redshift')",
    "render_columns(ID, 'mysql')",
    "render_alter(ID, 'oracle')",
    "render_load(ID, 'snowflake', '@stage/')",
    "render_measure(ID, 'spark')",
    "render_schema(ID, 'avro')",
    "render_sync(ID, 'duckdb', '/data/')",
    "mark_synced(ID, 'clickhouse', 1)",
    """render_report(ID, '{"dialect": "duckdb"}')""",
    'import_profile(export_profile(ID), \'{"profile_name": "copy"}\')',
    "diff_source(ID, 'ROOT/good')",
    "diff_files('ROOT/good')",
    "diff_table(ID, 'target')",
    "diff_versions(ID)",
    "v_sql_profile_drift",
    "scan_source_as(NULL::target, 'ROOT/good')",
    "load_profile(ID, 'loaded')",
    "sync_profile(ID, 'synced')",
    "discover_sources('ROOT')",
    f"validate_changes('target', {CONVERT % 'int'})",
    "upsert_t_sql_profile_table(0, 'PARQUET', 'ZQ==', 'ZQ==', 'ZQ==', 'e', 'e', '')",
    "clear_t_sql_profile_columns(find_profile('e'))",
    "add_t_sql_profile_column(find_profile('e'), 1, 'YQ==', 'eA==', NULL, 16, 0)",
]
FAILING = [
    "profile_parquet('ROOT/absent')",
    "profile_parquet('ROOT/f.csv')",
    "profile_parquet('ROOT/good', '{\"unknown\": 1}')",
    "profile_source('ROOT/good', 'ndjson')",
    "profile_source('ROOT/good', 'xlsx')",
    "profile_source('ROOT/good', 'iceberg')",
    "profile_source('SELECT 1 / 0 AS v', 'query')",
    "save_profile('t', 'ROOT')",
    "save_profile('t', 'id date', 'columns', '{\"refuse\": \"alter\"}')",
    "find_profile('tt')",
    "render_ddl(ID, 'unknown')",
    "import_profile('[]')",
    "scan_source('ROOT/good') AS t (name int)",
    "load_profile(ID, 'checked')",
    "sync_profile(ID, 'checked')",
    f"apply_changes('target', {CONVERT % 'date'})",
    "add_t_sql_profile_column(find_profile('e'), 2, 'YQ==', 'eA==', NULL, -1, 0)",
]


def test_ten_thousand_calls_do_not_grow_a_connection(db, folder):
    write(folder / "good/f.parquet", {"id": [1, 2], "name": ["one", "two"], "tags": [["a"], []]})
    (folder / "f.csv").write_text("id,name\n1,one\n")
    (folder / "f.json").write_text('{"id": 1}\n')
    for ending in "avro", "orc":
        write_table(folder / f"f.{ending}", lakes.ROWS)
    lakes.delta(folder / "delta")
    lakes.iceberg(folder / "iceberg")
    profile_id = save(db, folder / "good")
    db.execute("CREATE TABLE target AS SELECT 1::bigint AS id, 'one' AS name")
    db.execute("CREATE TABLE checked (id bigint CHECK (id < 2), name text, tags jsonb)")
    db.execute("ALTER TABLE t_sql_profile_column ADD CHECK (column_length >= 0)")

    def run(count):
        for call in itertools.islice(itertools.cycle(SUCCEEDING + FAILING), count):
            sql = "SELECT * FROM " + call.replace("ID", str(profile_id)).replace("ROOT", str(folder))
            (db.fails if call in FAILING else db.execute)(sql)
        in_contexts = db.value("SELECT sum(used_bytes) FROM pg_backend_memory_contexts")
        # PostgreSQL itself keeps tables' files open.
        descriptors = Path(f"/proc/{db.connection.info.backend_pid}/fd").iterdir()
        return memory_bytes(db, "RssAnon"), in_contexts, sum("/base/" not in os.readlink(it) for it in descriptors)

    # Plans, catalog caches and the allocator's arenas fill first.
    before, *_, after = states = [run(2000), *(run(1000) for _ in range(10))]
    # A leak shows in every stretch, whereas the allocator takes a step now and then.
    steps = [later[0] - earlier[0] for earlier, later in itertools.pairwise(states)]
    assert statistics.median(steps) < 32 << 10 and sum(steps) < 2 << 20, steps
    assert after[1] - before[1] < 64 << 10, (before, after)
    assert after[2] <= before[2] + 2, (before, after)
    wait_until(lambda: threads(db) == 1)
    assert open_files_below(db, folder) == []


def test_killing_the_server_during_a_save_leaves_the_old_profile_or_the_new():
    with Cluster() as cluster, ThreadPoolExecutor(1) as pool:
        name, folder, dice = cluster.create_database(), cluster.make_folder(), random.Random(4)
        sources = [
            write(folder / side / "f.parquet", {f"{side}{number}": [side] for number in range(width)}).parent
            for side, width in [("a", 300), ("b", 400)]
        ]

        def save_anew(db, source):
            return db.value("SELECT save_profile('t', %s, options => '{\"reset\": true}')", source)

        def state(db):
            profile_id = db.value("SELECT find_profile('t')")
            return (
                ddl(db, profile_id, "duckdb"),
                db.column("SELECT render_load(%s, 'duckdb', '/data/')", profile_id),
                db.column("SELECT agent_arg_data FROM t_sql_profile_table"),
                db.column("SELECT column_name FROM t_sql_profile_column ORDER BY column_order"),
                db.column("SELECT column_count FROM v_sql_profile_version ORDER BY version DESC LIMIT 1"),
            )

        def save_until_killed():
            with cluster.connect(name) as db, pytest.raises(psycopg.OperationalError):
                for source in itertools.cycle(sources):
                    save_anew(db, source)

        with cluster.connect(name) as db:
            db.execute("CREATE EXTENSION schema_profile; SELECT setup_profile_storage()")
            whole = [save_anew(db, source) and state(db) for source in sources]

        # First at a known place: the columns are written and on disk, and the files are not.
        with cluster.connect(name) as blocker, cluster.connect(name) as watcher:
            blocker.execute("BEGIN; LOCK t_sql_profile_file IN SHARE MODE")
            saving = pool.submit(save_until_killed)
            wait_for_waiters(watcher, 1)
            assert watcher.value("SELECT count(*) FROM pg_stat_activity WHERE backend_xid IS NOT NULL")
            watcher.execute("CHECKPOINT")
            cluster.kill_and_restart()
            saving.result()
        with cluster.connect(name) as db:
            assert state(db) == whole[1]

        for _ in range(5):
            saving = pool.submit(save_until_killed)
            time.sleep(0.2 + dice.random() / 5)
            cluster.kill_and_restart()
            saving.result()
            with cluster.connect(name) as db:
                assert state(db) in whole
