"""Creating and widening a table keeps what the table has."""

from concurrent.futures import ThreadPoolExecutor
from datetime import date, datetime
from decimal import Decimal

import pyarrow as pa
import pytest

from calls import ddl, save
from samples.files import write
from tables import content, log, shape, wait_for_waiters

LOAD = "SELECT load_profile(%s, 't')"
DEFINITION = """SELECT format_type(atttypid, atttypmod), attcollation::regcollation::text, attstorage, attcompression
                  FROM pg_attribute WHERE attrelid = 't'::regclass AND attname = 'v'"""


def test_widening_keeps_collation_storage_and_compression(db, folder):
    db.execute(
        'CREATE TABLE t (v varchar(16) COMPRESSION pglz COLLATE "POSIX"); ALTER TABLE t ALTER v SET STORAGE MAIN'
    )
    db.execute(LOAD, save(db, write(folder / "a.parquet", {"v": ["x" * 20]})))
    assert db.execute(DEFINITION).fetchall() == [("character varying(32)", '"POSIX"', "m", "p")]


def test_render_alter_keeps_a_collation_that_it_knows(db, folder):
    db.execute('CREATE TABLE t (v varchar(16) COLLATE "POSIX")')
    save(db, write(folder / "a.parquet", {"v": ["x"]}))
    profile_id = save(db, write(folder / "a.parquet", {"v": ["x" * 20]}))
    [step] = db.rows("SELECT * FROM render_alter(%s, 'postgresql')", profile_id)
    assert "COLLATE" not in step["statement"] and "collation" in step["note"]
    known = {"from_profile": db.value("SELECT save_profile('as it is', 't', 'table')")}
    db.execute(db.value("SELECT statement FROM render_alter(%s, 'postgresql', NULL, 't', %s)", profile_id, known))
    assert db.execute(DEFINITION).fetchone()[:2] == ("character varying(32)", '"POSIX"')


def test_widening_keeps_values_under_any_settings(db, folder):
    db.execute("""CREATE TABLE t (d date, s timestamp(0), z timestamptz(0), n numeric(3,1), f real);
                  INSERT INTO t VALUES ('2024-02-01', '2024-02-01 03:00', '2024-02-01 03:00Z', 12.5, 0.1)""")
    moment = datetime(2024, 1, 1, 0, 0, 0, 1)
    columns = {"d": [moment], "s": [moment], "z": pa.array([moment], pa.timestamp("us", "UTC"))}
    profile_id = save(db, write(folder / "a.parquet", columns | {"n": [Decimal("0.125")], "f": [0.1]}))
    db.execute("SET TimeZone = 'Asia/Tokyo'; SET DateStyle = 'SQL, DMY'; SET extra_float_digits = -5")
    db.execute(LOAD, profile_id)
    assert db.value("SHOW TimeZone") == "Asia/Tokyo" and len(log(db)[0]) == 5
    kept = "(d, s, z, n, f) = ('2024-02-01', '2024-02-01 03:00', '2024-02-01 03:00Z', 12.5, 0.1::real)"
    assert db.value(f"SELECT count(*) FROM t WHERE {kept}") == 1


@pytest.mark.parametrize("ending", ["COMMIT", "ROLLBACK"])
@pytest.mark.parametrize("isolation", ["READ COMMITTED", "REPEATABLE READ"])
def test_two_loads_that_both_create(cluster, db, folder, ending, isolation):
    profile_id = save(db, write(folder / "a.parquet", {"id": [1]}))
    with cluster.connect(db.name) as second, ThreadPoolExecutor(1) as pool:
        second.execute("SET default_transaction_isolation = %s", isolation)
        db.execute(f"BEGIN; {LOAD}", profile_id)
        running = pool.submit(second.value, LOAD, profile_id)
        try:
            wait_for_waiters(db, 1)
        finally:
            db.execute(ending)
        assert running.result() == 1
    assert content(db) == ["(1)"] * (2 if ending == "COMMIT" else 1)


def test_a_load_that_waits_for_a_swap_fills_the_new_table(cluster, db, folder):
    profile_id = save(db, write(folder / "a.parquet", {"id": [1]}))
    db.execute("CREATE TABLE t (id bigint)")
    with cluster.connect(db.name) as second, ThreadPoolExecutor(1) as pool:
        db.execute("BEGIN; ALTER TABLE t RENAME TO old; CREATE TABLE t (id bigint)")
        running = pool.submit(second.value, LOAD, profile_id)
        try:
            wait_for_waiters(db, 1)
        finally:
            db.execute("COMMIT")
        assert running.result() == 1
    assert (content(db), content(db, "old")) == (["(1)"], [])


def null_then(db, folder, value):
    """Loads a column of the null type, and saves the next day's file."""
    db.execute(LOAD, save(db, write(folder / "a.parquet", {"v": pa.nulls(1)})))
    return save(db, write(folder / "a.parquet", {"v": [value]}))


@pytest.mark.parametrize(
    ("value", "sql_type"), [(7, "bigint"), (date(2024, 1, 1), "date"), ([1], "jsonb"), (b"x", "bytea")]
)
def test_a_column_of_the_null_type_takes_the_real_one(db, folder, value, sql_type):
    db.execute(LOAD, null_then(db, folder, value))
    assert (shape(db), db.column("SELECT v FROM t ORDER BY v")) == ([f"v {sql_type}"], [value, None])


@pytest.mark.parametrize(
    "use", ["INSERT INTO t VALUES ('007')", "CREATE VIEW w AS TABLE t", "ALTER TABLE t ALTER v SET DEFAULT 'x'"]
)
def test_a_column_that_is_in_use_stays_text(db, folder, use):
    profile_id = null_then(db, folder, 7)
    db.execute(use)
    before = content(db)
    db.execute(LOAD, profile_id)
    assert (shape(db), content(db)) == (["v character varying(16)"], [*before, "(7)"])


def test_a_declared_column_stays_text(db, folder):
    db.execute("CREATE TABLE t (v varchar(16))")
    db.execute(LOAD, save(db, write(folder / "a.parquet", {"v": [7]})))
    assert shape(db) == ["v character varying(16)"]


def test_a_value_that_arrives_while_the_load_waits_is_kept(cluster, db, folder):
    profile_id = null_then(db, folder, 7)
    with cluster.connect(db.name) as second, ThreadPoolExecutor(1) as pool:
        second.execute("SET default_transaction_isolation = 'repeatable read'")
        db.execute("BEGIN; INSERT INTO t VALUES ('007')")
        running = pool.submit(second.value, LOAD, profile_id)
        try:
            wait_for_waiters(db, 1)
        finally:
            db.execute("COMMIT")
        assert running.result() == 1
    assert content(db) == ["()", "(007)", "(7)"]


@pytest.mark.parametrize(
    ("values", "most"),
    [([[1]], 1017), ([[True], [1]], 1016), ([[1, None]], 1002), ([["x" * 16]], 478), ([["x" * 23]], 339)],
)
def test_a_row_that_may_not_fit_a_page_is_warned_of(db, folder, values, most):
    for count in most, most + 2 if len(values) > 1 else most + 1:
        columns = {f"c{number}": values[number % len(values)] for number in range(count)}
        if None in values[0]:
            columns |= {name: [1, 1] for name in list(columns)[1:]}
        profile_id = db.value("SELECT save_profile(%s, %s)", str(count), write(folder / f"{count}.parquet", columns))
        ddl(db, profile_id, "postgresql")
        assert ["postgresql allows 8160" in warning for warning in db.warnings] == [True] * (count > most)
        load = f"SELECT load_profile({profile_id}, 't{count}')"
        assert db.fails(load).sqlstate == "54000" if count > most else db.value(load) == len(values[0])
