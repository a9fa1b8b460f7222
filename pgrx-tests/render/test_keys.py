"""Keys and partitions become each target's clause or a warning, hold on real engines, and outlast changes."""

import sqlite3
from datetime import date, timedelta

import duckdb
import psycopg
import pyarrow as pa
import pytest
from test_dialect_parsing import grammar, parses

from altering import Follower
from calls import alter_steps, ddl, save, wording
from dialects import listed
from engines import clickhouse, open_engine
from engines.values import same
from samples.files import write

DAY = date(2024, 1, 9)
OPTIONS = ["primary_key", "sort_key", "distribution_key", "partition_by"]
DUPLICATE = (psycopg.errors.UniqueViolation, duckdb.ConstraintException, sqlite3.IntegrityError)


@pytest.fixture(params=["postgresql", "duckdb", "clickhouse", "sqlite"])
def engine(request, db, tmp_path):
    opened = open_engine(request.param, db.connection, tmp_path)
    yield opened
    opened.close()


def rows(number, bits=32, **more):
    keys = {"id": pa.array([number], f"int{bits}"), "zone": pa.array([number % 3], f"int{bits}")}
    return pa.table({**keys, "name": ["007"], **more})


@pytest.fixture
def orders(db, folder):
    return save(db, write(folder / "f.parquet", rows(1, day=[DAY], tags=[["a"]], note=["x" * 800], gap=[None])))


def test_each_option_is_a_clause_or_a_warning(db, folder):
    profile_id = save(db, write(folder / "f.parquet", rows(1, day=[DAY])))
    unparsed = set()
    for dialect in listed(db):
        plain = ddl(db, profile_id, dialect)
        for option in OPTIONS:
            statements = ddl(db, profile_id, dialect, **{option: ["day"]})
            is_left_out = any(f'"{option}" is left out' in warning for warning in db.warnings)
            assert is_left_out == (statements == plain), (dialect, option)
            assert is_left_out or statements[0].lower().count("day") > 1, statements
            if grammar(dialect) and not all(parses(statement, dialect) for statement in statements):
                unparsed.add((dialect, option))
    # sqlglot has no grammar for these.
    gaps = {"oracle": ["sort_key", "partition_by"], "exasol": ["distribution_key", "partition_by"]}
    assert unparsed == {("mysql", "partition_by"), *((name, option) for name in gaps for option in gaps[name])}


@pytest.mark.parametrize(
    ("dialect", "options", "why"),
    [
        ("redshift", {"distribution_key": ["id", "zone"]}, "the limit is 1"),
        ("redshift", {"sort_key": ["tags"]}, "of type SUPER"),
        ("redshift", {"primary_key": ["id"]}, "wrong answers"),
        ("snowflake", {"primary_key": ["id"]}, "not enforced"),
        ("bigquery", {"partition_by": ["name"]}, "of type STRING"),
        ("mysql", {"primary_key": ["note"]}, "the limit is 3072"),
        ("sqlserver", {"primary_key": ["note"]}, "the limit is 900"),
        ("postgresql", {"primary_key": ["id"], "partition_by": ["day"]}, 'would have to include "day"'),
        ("postgresql", {"primary_key": ["gap"]}, "NULL in 1 of the measured rows"),
        ("greenplum", {"primary_key": ["id"], "distribution_key": ["zone"]}, 'would have to include "zone"'),
        ("clickhouse", {"primary_key": ["id"], "sort_key": ["day"]}, "would have to begin with it"),
        ("databricks", {"partition_by": ["day"], "sort_key": ["id"]}, "cannot have both"),
    ],
)
def test_limits_are_told(db, orders, dialect, options, why):
    ddl(db, orders, dialect, **options)
    assert why in "\n".join(db.warnings)


def test_a_tables_own_key_is_the_default(db):
    db.execute("CREATE TABLE source (a int, b int, c text, PRIMARY KEY (b, a))")
    profile_id = db.value("SELECT save_profile('copy', 'source', 'table')")
    assert 'PRIMARY KEY ("b", "a")' in ddl(db, profile_id, "duckdb")[0]
    assert "PRIMARY KEY" not in ddl(db, profile_id, "duckdb", primary_key=[])[0]


def test_a_greenplum_table_is_distributed_by_its_key(db, orders):
    assert ddl(db, orders, "greenplum", primary_key=["id"])[0].endswith('DISTRIBUTED BY ("id")')


@pytest.mark.parametrize(
    ("names", "why"), [(["nope"], "not in the profile"), (["id", "id"], "twice"), ("id", "arrays")]
)
def test_bad_names(db, orders, names, why):
    for option in OPTIONS:
        error = db.fails("SELECT render_ddl(%s, 'redshift', NULL, %s)", orders, {option: names})
        assert (error.sqlstate, why in wording(error)) == ("22023", True)


def test_keys_outlast_changes(db, engine, folder):
    file = folder / "f.parquet"
    keys = {"primary_key": ["id", "zone"], "sort_key": ["id", "zone"], "partition_by": ["zone"]}
    table = Follower(db, engine, save(db, write(file, rows(1, gone=[1]))), **keys)
    table.create()
    table.load(rows(1))
    last = rows(4, 64).set_column(1, "zone", [["far"]])
    for version, batch in enumerate([rows(2, added=[1]), rows(2**40, 64, added=[2])], 1):
        save(db, write(file, batch))
        table.alter(version, drop_columns=True)
        table.load(batch)
    table.check()
    save(db, write(file, last))
    table.alter(3, allow_breaking=True, drop_columns=True)
    table.load(last)
    read = sorted(engine.read("t"), key=lambda row: row["id"])
    assert same(["1", "2", "far", "1"], [row["zone"] for row in read])

    if engine.dialect == "clickhouse":
        query = "SELECT primary_key, partition_key FROM system.tables WHERE name = 't' AND database = currentDatabase()"
        assert clickhouse.session().query(query, "TSVRaw").bytes() == b"id, zone\tzone\n"
        return
    if engine.dialect == "postgresql":
        assert db.value("SELECT pg_get_partkeydef('t'::regclass)") == "LIST (zone)"
    with pytest.raises(DUPLICATE):
        table.load(last)


@pytest.mark.parametrize("engine", ["spark", "mariadb", "mysql", "trino", "databend"], indirect=True)
def test_other_engines_take_every_key(db, engine, folder):
    file, keys = folder / "f.parquet", {option: ["zone"] for option in OPTIONS}
    table = Follower(db, engine, save(db, write(file, rows(1))), **keys)
    table.create()
    table.load(rows(1))
    save(db, write(file, rows(2, 64, added=[1])))
    table.alter(1)
    table.load(rows(2, 64, added=[1]))
    table.check()
    assert sum("zone" in line for line in table.log[0].split("\n")) > 1


@pytest.mark.parametrize("engine", ["sqlite"], indirect=True)
def test_sqlite_makes_up_no_key(db, engine, orders):
    Follower(db, engine, orders, primary_key=["id"]).create()
    with pytest.raises(sqlite3.IntegrityError):
        engine.execute("INSERT INTO t (id) VALUES (NULL)")


@pytest.mark.parametrize("engine", ["clickhouse"], indirect=True)
def test_clickhouse_takes_null_keys_and_a_year_of_days(db, engine, folder):
    year = pa.table({"id": range(366), "day": [None, *(DAY + timedelta(days) for days in range(365))]})
    profile_id = save(db, write(folder / "f.parquet", year))
    table = Follower(db, engine, profile_id, sort_key=["day"], partition_by=["day"])
    table.create()
    table.load(year)
    table.check()


def test_a_key_that_outgrows_its_limit_is_told(db, folder):
    save(db, write(folder / "f.parquet", {"name": ["x"]}))
    profile_id = save(db, write(folder / "f.parquet", {"name": ["x" * 800]}))
    steps = alter_steps(db, profile_id, "mysql", primary_key=["name"])
    assert "the limit is 3072" in "\n".join(db.warnings)
    assert {step["cost"] for step in steps} == {"rebuild"}


@pytest.mark.parametrize("call", ["load_profile(%s, 'kept', NULL, %s)", "sync_profile(%s, 'kept', options => %s)"])
def test_loads_create_keyed_tables(db, folder, call):
    for day in (1, 2):
        write(folder / f"day=2024-01-0{day}" / "f.parquet", rows(day))
    db.execute(f"SELECT * FROM {call}", save(db, folder), {"primary_key": ["id", "day"], "partition_by": ["day"]})
    assert db.column("SELECT id FROM kept_default ORDER BY id") == [1, 2]
    key = "SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid = 'kept'::regclass AND contype = 'p'"
    assert db.value(key) == "PRIMARY KEY (id, day)"
