"""Two connections, put in order by their locks."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from calls import base64, save
from harness.cluster import Cluster
from history import TXID, drift, engine, engine_calls, versions
from legacy import flow
from samples.small import write
from tables import wait_for_waiters

CREATE = """SELECT count(upsert_t_sql_profile_table(0, 'P', encode(('p' || n)::bytea, 'base64'), '', '', 'e', 'e', ''))
              FROM generate_series(%s, %s) n"""


@pytest.fixture
def other(cluster, db):
    with cluster.connect(db.name) as connection:
        yield connection


@pytest.fixture
def pool():
    with ThreadPoolExecutor(1) as threads:
        yield threads


def test_a_refresh_does_not_undo_a_save_from_another_source(db, other, pool, folder):
    profile_id = save(db, write(folder / "old", a=[1]))
    with db.connection.transaction():
        save(db, write(folder / "new", b=[1]))
        refresh = pool.submit(other.value, "SELECT refresh_profile(%s)", profile_id)
        wait_for_waiters(db, 1)
    assert refresh.result() == profile_id
    assert flow.names(db, profile_id) == ("b",)
    assert db.value("SELECT agent_arg_data FROM t_sql_profile_table").endswith("/new")
    assert len(versions(db)) == 2


def test_a_save_does_not_undo_one_that_saw_newer_files(db, other, pool, folder):
    profile_id = save(db, write(folder, a=[1]))
    with db.connection.transaction():
        db.execute("SELECT FROM t_sql_profile_table FOR UPDATE")
        slow = pool.submit(save, other, folder)
        wait_for_waiters(db, 1)
        save(db, write(folder, "later.parquet", a=[1], b=[1]))
    assert slow.result() == profile_id
    assert drift(db) == [(2, "b", "added")]


def test_either_connection_may_send_the_last_column(db, other):
    payloads = []
    db.connection.add_notify_handler(payloads.append)
    db.execute("LISTEN schema_profile_drift")
    for data_type, first, last in ("4|INTEGER", db, other), ("-5|BIGINT", other, db):
        *_, profile_id = engine_calls(first, [("a", data_type, 16, 0)])
        last.execute("SELECT add_t_sql_profile_column(%s, 2, %s, %s, '', 16, 0)", profile_id, *map(base64, TXID[:2]))
    assert db.column("SELECT version FROM t_sql_profile_version ORDER BY 1") == [1, 2]
    assert (drift(db), len(payloads)) == ([(2, "a", "type_widened")], 1)


def test_many_new_profiles_take_few_locks_and_no_scans(db):
    with db.connection.transaction():
        assert db.value(CREATE, 1, 20_000) == 20_000
        assert db.value("SELECT count(*) FROM pg_locks WHERE pid = pg_backend_pid()") < 100
        scanned = db.value("SELECT sum(seq_tup_read) FROM pg_stat_xact_user_tables")
    # Scans of the whole table would read 400 million rows.
    assert scanned < 2_000_000


@pytest.mark.parametrize("first, second", [((1, 100), (90, 90)), ((90, 90), (1, 100)), ((1, 100), (60, 160))])
def test_a_name_is_created_once_beside_a_transaction_of_many(db, other, pool, first, second):
    with db.connection.transaction():
        db.execute(CREATE, *first)
        waiting = pool.submit(other.execute, CREATE, *second)
        wait_for_waiters(db, 1)
    waiting.result()
    assert db.value("SELECT count(*) FROM t_sql_profile_table") == max(first + second)


def test_a_few_new_profiles_block_no_other_name(db, other):
    with db.connection.transaction():
        db.execute(CREATE, 1, 20)
        assert other.value(f"SET lock_timeout = '5s'; {CREATE}", 21, 40) == 20


def test_a_transaction_that_drifts_can_be_prepared_without_notify():
    with Cluster({"max_prepared_transactions": 1}) as cluster, cluster.connect("postgres") as db:
        flow.adopt(db)
        engine(db, TXID)
        db.execute("SET schema_profile.notify = off; BEGIN")
        engine(db, ("a", "4|INTEGER", 16, 0), TXID)
        db.execute("PREPARE TRANSACTION 'x'")
        db.execute("COMMIT PREPARED 'x'")
        assert drift(db) == [(2, "a", "added")]


@pytest.mark.parametrize("keeps_time", [False, True])
def test_a_file_overwritten_during_its_load_loads_nothing(db, other, pool, folder, keeps_time):
    file, rows = folder / "a.csv", 200_000
    file.write_text("v\n" + ("a" * 99 + "\n") * rows)
    profile_id = db.value("SELECT save_profile('t', %s, 'csv', %s)", file, {"header": True})
    db.execute("""CREATE TABLE t (v text);
                  CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql AS
                      'BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NEW; END';
                  CREATE TRIGGER hold BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION hold()""")
    with db.connection.transaction():
        db.execute("SELECT pg_advisory_xact_lock(1)")
        load = pool.submit(other.fails, "SELECT load_profile(%s, 't')", profile_id)
        wait_for_waiters(db, 1)
        before = file.stat()
        with file.open("r+") as text:
            text.write("v\n" + ("b" * 99 + "\n") * rows)
        if keeps_time:
            os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    error = load.result()
    assert (error.sqlstate, error.message_primary) == ("58030", f'file "{file}" changed while it was being read')
    assert db.value("SELECT count(*) FROM t") == 0
