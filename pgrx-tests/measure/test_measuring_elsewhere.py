"""The query from render_measure finds on real engines what the extension finds, and save_measurements folds it in."""

import json

import pyarrow as pa
import pytest

from calls import ddl, decisions, figures, profile, save, save_as_engine
from engines import clickhouse, open_engine, spark
from samples.every_type import write_every_type
from samples.files import write

ODD = 'it\'s "é" \\ ${x} {value}'
LAKE = {
    "id": [1, 2, 3],
    "text": ["é😀" * 20 + "  ", "a" * 50, None],
    "bytes": [b"\xff\0" * 40, None, b""],
    "Long Text": ["x" * 70_000, "", ""],
    "empty": pa.array([None] * 3, pa.string()),
}


@pytest.fixture(params=["postgresql", "duckdb", "clickhouse", "spark", "sqlite"])
def engine(request, db, tmp_path):
    opened = open_engine(request.param, db.connection, tmp_path)
    yield opened
    opened.close()


def measure(db, engine, profile_id, table=None, **options):
    query = db.value("SELECT render_measure(%s, %s, %s, %s)", profile_id, engine.dialect, table, options)
    if engine.dialect == "spark":
        return json.loads(spark.session().sql(query).first()[0])
    if engine.dialect == "clickhouse":
        return json.loads(clickhouse.session().query(query, "TSVRaw").bytes())
    return json.loads(engine.connection.execute(query).fetchone()[0])


def create(db, engine, profile_id):
    for statement in ddl(db, profile_id, engine.dialect):
        engine.execute(statement)
    return figures(decisions(db, profile_id, engine.dialect), "target_name")


def fold(db, profile_id, measurements):
    assert db.value("SELECT save_measurements(%s, %s)", profile_id, measurements) == profile_id
    return db.value("SELECT export_profile(%s)", profile_id)


def test_lengths_equal_our_own(db, engine, folder):
    rows = pa.table({**LAKE, ODD: ["abc", None, None]})
    lake = write(folder / "lake.parquet", rows)
    profile_id = save(db, lake)
    engine.insert("t", rows.rename_columns(list(create(db, engine, profile_id).values())))
    before, measured = db.value("SELECT export_profile(%s)", profile_id), measure(db, engine, profile_id)
    ours = profile(db, lake)
    assert measured["row_count"] == 3
    assert [column["name"] for column in measured["columns"]] == list(ours)
    for column in measured["columns"][1:]:
        for key in ("null_count", "max_length", "max_chars"):
            assert column.get(key, 0) == (ours[column["name"]][key] or 0), (column, key)
    assert fold(db, profile_id, measured) == before


def test_every_type_can_be_measured(db, engine, folder):
    profile_id = save(db, write_every_type(folder))
    engine.load("t", folder, create(db, engine, profile_id))
    fold(db, profile_id, measure(db, engine, profile_id))


def test_many_columns(db, engine):
    count = {"postgresql": 1500, "sqlite": 666}.get(engine.dialect, 700)
    listed = ", ".join(f"c{number} text" for number in range(count))
    profile_id = db.value("SELECT save_profile('t', %s, 'columns')", listed)
    create(db, engine, profile_id)
    assert len(measure(db, engine, profile_id)["columns"]) == count


@pytest.mark.parametrize("engine", ["spark"], indirect=True)
def test_one_file_here_and_the_lake_in_spark(db, engine, folder):
    first = write(folder / "a.parquet", pa.table(LAKE).slice(2))
    write(folder / "b.parquet", LAKE)
    profile_id = save(db, first)
    before = db.value("SELECT export_profile(%s)", profile_id)
    engine.execute(f"CREATE OR REPLACE TEMPORARY VIEW lake USING parquet OPTIONS (path '{folder}')")
    after = fold(db, profile_id, measure(db, engine, profile_id, "lake", names="source"))
    assert ddl(db, profile_id, "redshift", "t") == ddl(db, save(db, folder, "whole"), "redshift", "t")
    assert after["agent_args"] == before["agent_args"]
    assert db.value("SELECT export_profile(%s, '{\"version\": 2}')", profile_id) == after


def test_the_engines_rows_only_grow(db):
    profile_id = save_as_engine(db, [("a", "12|VARCHAR", 20, 0), ("b", "12|VARCHAR", 64, 0), ("n", "3|DECIMAL", 16, 2)])
    before = db.value("SELECT export_profile(%s)", profile_id)["columns"]
    columns = [{"name": name, "null_count": 0, "max_length": size} for name, size in [("a", 100), ("b", 3), ("n", 4)]]
    after = fold(db, profile_id, {"row_count": 5, "columns": columns})["columns"]
    assert after == [{**before[0], "length": 128}, *before[1:]]
    assert "NOT NULL" not in ddl(db, profile_id, "postgresql", not_null=True)[0]


def test_bad_measurements(db):
    profile_id = save_as_engine(db, [("a", "12|VARCHAR", 16, 0)])
    good = {"name": "a", "null_count": 0, "max_length": 3}
    cases = [([], "must be a JSON object"), ({"columns": [good]}, '"row_count" is missing'), ('"{"', "could not read")]
    cases += [
        ({"row_count": 1, "columns": columns}, message)
        for columns, message in [
            ([], "no columns"),
            ([good, good], "twice"),
            ([{**good, "name": "b"}], '"b" is not in the profile'),
            ([{**good, "null_count": 2}], '"null_count"'),
            ([{**good, "max_length": -1}], '"max_length"'),
            ([{**good, "max_length": 10**30}], '"max_length"'),
            ([{**good, "max_chars": 4}], "exceeds"),
            ([{**good, "bytes": 4}], "unrecognized key"),
        ]
    ]
    for measurements, message in cases:
        error = db.fails("SELECT save_measurements(%s, %s)", profile_id, measurements)
        assert message in error.message_primary and error.message_hint, measurements
