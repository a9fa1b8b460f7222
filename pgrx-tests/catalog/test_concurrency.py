"""Eight writers at once. An error in any of them, a deadlock included, fails the test."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import psycopg
import pytest

from calls import save
from legacy import flow
from samples.small import write

WRITERS, ROUNDS = 8, 4


def columns_of(writer):
    return (f"a{writer}", f"b{writer}", f"c{writer}", "eltm_txid")


def in_autocommit(db, name, writer, _):
    return flow.save(db, name, columns_of(writer))


def in_one_transaction(db, name, writer, _):
    with db.connection.transaction():
        return flow.save(db, name, columns_of(writer))


def by_save_profile(db, name, writer, folder):
    return save(db, folder / f"{writer}.parquet", name)


def race(cluster, db, folder, ways):
    """Each round has one new name for all, then the same name again, then a name for each writer."""
    for writer in range(WRITERS):
        write(folder, f"{writer}.parquet", **{column: [1] for column in columns_of(writer)})
    start = Barrier(WRITERS, timeout=30)

    def work(writer):
        saved = set()
        with cluster.connect(db.name) as own:
            for turn in range(ROUNDS):
                for name in f"race {turn}", f"race {turn}", f"race {turn} of {writer}":
                    start.wait()
                    try:
                        saved.add((name, ways[writer % len(ways)](own, name, writer, folder)))
                    except psycopg.Error as error:
                        saved.add((name, repr(error)))
                    # A deadlock in the side tables would only warn.
                    saved |= {(name, warning) for warning in own.warnings if "could not write" in warning}
        return saved

    with ThreadPoolExecutor(WRITERS) as pool:
        saved = set().union(*pool.map(work, range(WRITERS)))
    headers = "SELECT profile_name, profile_id FROM v_sql_profile_table WHERE profile_name ^@ 'race '"
    assert saved == set(db.execute(headers).fetchall())
    assert len(saved) == ROUNDS * (1 + WRITERS)
    return dict(saved)


@pytest.mark.parametrize(
    ("setup", "ways"),
    [
        (False, [in_one_transaction]),
        (True, [in_one_transaction]),
        (True, [by_save_profile]),
        (True, [in_autocommit]),
        (True, [in_autocommit, in_one_transaction, by_save_profile]),
    ],
    ids=["before setup", "transaction", "save_profile", "autocommit", "mixed"],
)
def test_writers_leave_one_profile_and_each_order_once(cluster, old_db, folder, setup, ways):
    flow.adopt(old_db, setup)
    for name, profile_id in race(cluster, old_db, folder, ways).items():
        orders = old_db.column("SELECT column_order FROM t_sql_profile_column WHERE profile_id = %s", profile_id)
        assert sorted(orders) == [1, 2, 3, 4]
        if " of " in name:
            assert flow.names(old_db, profile_id) == columns_of(name[-1])
        elif in_autocommit not in ways:
            # Only calls in transactions of their own can interleave two writers' columns.
            assert flow.names(old_db, profile_id) in map(columns_of, range(WRITERS))


PLAIN_INSERT = "INSERT INTO t_sql_profile_column VALUES ({}, 3, 'eA==', 'eA==')"
BETWEEN = [
    "nothing",
    "another writer",
    "their insert",
    "our insert",
    "rollback",
    "savepoint",
    "vacuum",
    "moved",
    "drop",
]


@pytest.mark.parametrize("between", BETWEEN)
def test_an_add_notices_what_happened_since_the_last(cluster, db, between):
    profile_id = flow.save(db, "t", ["a", "b", "c", "eltm_txid"])

    def add(through, order, name, then=""):
        call = "SELECT add_t_sql_profile_column(%s, %s, %s, %s, '', 16, 0);" + then
        through.execute(call, profile_id, order, flow.base64(name), flow.base64("-5|BIGINT"))

    db.execute("SELECT clear_t_sql_profile_columns(%s)", profile_id)
    add(db, 1, "a")
    add(db, 2, "b", then=PLAIN_INSERT.format(profile_id) if between == "our insert" else "")
    with cluster.connect(db.name) as other:
        if between == "another writer":
            add(other, 3, "theirs")
        elif between == "their insert":
            other.execute(PLAIN_INSERT.format(profile_id))
        elif between == "moved":
            other.execute("UPDATE t_sql_profile_table SET updated_by = 'other'")
            other.execute("VACUUM t_sql_profile_table")
        elif between == "rollback":
            with db.connection.transaction(force_rollback=True):
                add(db, 3, "undone")
        elif between == "savepoint":
            with db.connection.transaction(), db.connection.transaction(force_rollback=True):
                add(db, 3, "undone")
        elif between == "vacuum":
            other.execute("VACUUM FULL t_sql_profile_table")
        elif between == "drop":
            other.execute("SELECT drop_profile(%s)", profile_id)
            other.execute("VACUUM t_sql_profile_table")
            with pytest.raises(psycopg.errors.UndefinedObject):
                add(db, 3, "c")
            return
    add(db, 3, "c")
    add(db, 4, "eltm_txid")
    assert flow.names(db, profile_id) == ("a", "b", "c", "eltm_txid")
    assert db.value("SELECT count(*) FROM v_sql_profile_drift") == 0


def test_each_add_locks_its_own_header_even_where_another_has_taken_its_place(cluster, db):
    ours = flow.save(db, "ours", ["a"])
    add = "SELECT add_t_sql_profile_column(%s, %s, 'eA==', 'eA==', '', 16, 0)"
    place = "SELECT profile_id FROM t_sql_profile_table WHERE ctid = '(0,1)'"
    with cluster.connect(db.name) as other:
        assert other.value(place) == ours
        theirs = flow.save(other, "theirs")
        other.execute("CREATE INDEX newest ON t_sql_profile_table (profile_id DESC)")
        other.execute("CLUSTER t_sql_profile_table USING newest")
        assert other.value(place) == theirs
        for order in 2, 3:
            with db.connection.transaction():
                db.execute(add, ours, order)
                assert other.column("SELECT profile_id FROM t_sql_profile_table FOR UPDATE SKIP LOCKED") == [theirs]
