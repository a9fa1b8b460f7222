"""Whatever the history, and wherever in it a table starts, its ALTERs run and it keeps every value."""

import os
from itertools import pairwise
from random import Random

import pytest

from altering import Follower
from calls import save, save_as_engine
from engines import open_engine
from samples.drifting import BIGINT, DATE, INT, MICROS, NULL, SHAPES, SMALLINT, batch, random_history
from samples.files import write

SEEDS = range(int(os.environ.get("ALTER_SEEDS", 6)))

# What becomes of one column. `None` is a version without it.
STORIES = {
    "narrows_then_widens": [BIGINT, SMALLINT, INT],
    "leaves_and_returns": [INT, None, BIGINT, None, SMALLINT],
    "date_to_timestamp": [DATE, MICROS, DATE],
    "gets_a_type": [NULL, INT],
    "returns_with_a_type": [NULL, None, INT],
    "becomes_a_struct": [NULL, *SHAPES["point"]],
    "gains_scale": SHAPES["amount"],
    "float_to_double": SHAPES["ratio"],
}


# These have ADD COLUMN IF NOT EXISTS, and seldom rebuild. Elsewhere a column that returns gets a guess and a warning.
ALTERS_IN_PLACE = ["postgresql", "duckdb", "clickhouse", "mariadb"]


@pytest.fixture(params=ALTERS_IN_PLACE)
def engine(request, db, tmp_path):
    opened = open_engine(request.param, db.connection, tmp_path)
    yield opened
    opened.close()


def record(db, folder, history, name):
    """Writes the history. Returns the profile's id, and each batch's version and rows."""
    versions = []
    for item in history:
        if item.engine_rows:
            profile_id = save_as_engine(db, item.engine_rows, name)
        else:
            profile_id = save(db, write(folder / "f.parquet", item.rows), name)
        newest = db.value("SELECT max(version) FROM v_sql_profile_version WHERE profile_id = %s", profile_id)
        versions.append((newest, item.rows))
    return profile_id, versions


def follow(db, engine, profile_id, stops, label, drop_columns=False, not_null=False):
    table = Follower(db, engine, profile_id, not_null=not_null)
    try:
        table.create(version=stops[0][0])
        table.load(stops[0][1], version=stops[0][0])
        for (start, _), (version, rows) in pairwise(stops):
            table.alter(start, version=version, drop_columns=drop_columns)
            if drop_columns:
                table.forget_all_but(rows.column_names)
            table.load(rows, version=version)
        table.check()
        if drop_columns:
            assert sorted(map(str.lower, engine.columns("t"))) == sorted(map(str.lower, stops[-1][1].column_names))
    except Exception as error:
        error.add_note("\n".join([f"{label}, {drop_columns=}, {not_null=}, {[stop[0] for stop in stops]}", *table.log]))
        raise
    engine.execute("DROP TABLE t")


@pytest.mark.parametrize("engine", [*ALTERS_IN_PLACE, "trino", "databend"], indirect=True)
@pytest.mark.parametrize("by_engine", [False, True], ids=["saved", "engine"])
def test_stories_of_one_column(db, engine, folder, by_engine):
    for name, shapes in STORIES.items():
        # It takes a rebuild there, which has to guess whether the table still has the column, and warns of that.
        if name == "returns_with_a_type" and engine.dialect not in ALTERS_IN_PLACE:
            continue
        history = [batch(number, {"v": shape} if shape else {}, by_engine) for number, shape in enumerate(shapes)]
        profile_id, versions = record(db, folder, history, name)
        for first in range(min(2, len(versions) - 1)):
            follow(db, engine, profile_id, versions[first:], name)


@pytest.mark.parametrize("drop_columns", [False, True], ids=["keeping", "dropping"])
def test_random_histories(db, engine, folder, drop_columns):
    for seed in SEEDS:
        random = Random(f"{seed} {drop_columns}")
        profile_id, versions = record(db, folder, random_history(seed), f"seed_{seed}")
        steps, jump = versions[random.randrange(3) :], [random.choice(versions[:-2]), versions[-1]]
        for stops in (steps, jump):
            follow(db, engine, profile_id, stops, f"seed {seed}", drop_columns, not_null=random.random() < 0.5)
