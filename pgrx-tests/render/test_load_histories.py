"""Night after night the files drift, the table is altered and the rendered load runs. Every value arrives."""

import os
from datetime import UTC, datetime
from random import Random

import pyarrow as pa
import pytest

from altering import Follower
from calls import save
from engines import DIALECTS, open_engine
from engines.values import rows_of
from loading import load
from samples.drifting import random_history
from samples.files import write

SCHEMES = {"trino": "file://", "databend": "fs://"}
# They have no statement that reads Parquet, so the test inserts the rows.
WITHOUT_LOAD = {"mysql", "mariadb", "sqlite"}
# These take seconds for a history.
SLOW = {"spark", "trino", "databend"}
ZONES = {
    "postgresql": "SET TimeZone = '{}'",
    "duckdb": "SET TimeZone = '{}'",
    "clickhouse": "SET session_timezone = '{}'",
    "spark": "SET TIME ZONE '{}'",
}
# All of one type, so that nothing but their values shows a swap.
ALIKE = ["a", "b", "c", "d"]


@pytest.fixture(params=DIALECTS)
def engine(request, db, tmp_path):
    opened = open_engine(request.param, db.connection, tmp_path)
    yield opened
    opened.close()


def nights(seed):
    random = Random(seed)
    # For a multiple of three, every batch is one for save_profile.
    for batch in random_history(3 * seed, 4):
        columns = dict(zip(batch.rows.column_names, batch.rows.columns, strict=True))
        columns |= {name: [random.getrandbits(62)] for name in random.sample(ALIKE, 3)}
        columns["instant"] = [datetime.fromtimestamp(random.getrandbits(31), UTC)]
        yield pa.table(dict(random.sample(list(columns.items()), len(columns))))


def set_zone(engine, zone):
    if engine.dialect in ZONES:
        engine.execute(ZONES[engine.dialect].format(zone))


def play(db, table, folder, seed):
    dialect, version = table.engine.dialect, None
    for number, rows in enumerate(nights(seed)):
        night = write(folder / str(number) / "f.parquet", rows).parent
        table.profile_id = save(db, night, f"seed_{seed}")
        if version:
            table.alter(version)
        else:
            table.create()
        version = db.value("SELECT max(version) FROM v_sql_profile_version WHERE profile_id = %s", table.profile_id)
        if dialect in WITHOUT_LOAD:
            table.load(rows)
            continue
        table.run(load(db, table.profile_id, dialect, f"{SCHEMES.get(dialect, '')}{night}", "t"))
        rows = rows.select([field.name for field in rows.schema if field.type != pa.null()])
        table.written += rows_of(rows.rename_columns([name.lower() for name in rows.column_names]))


def test_drifting_nights(db, engine, folder):
    for seed in range(int(os.environ.get("ALTER_SEEDS", 1 if engine.dialect in SLOW else 4))):
        table = Follower(db, engine, 0)
        try:
            set_zone(engine, "Asia/Kathmandu")
            try:
                play(db, table, folder / f"seed_{seed}", seed)
            finally:
                set_zone(engine, "UTC")
            # What a night lacked is NULL.
            known = {name: None for row in table.written for name in row if name in ALIKE}
            table.written = [known | row for row in table.written]
            table.check()
        except Exception as error:
            error.add_note("\n".join([f"seed {seed}", *table.log]))
            raise
        engine.execute("DROP TABLE t")
