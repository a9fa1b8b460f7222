"""What each target is told to run for the usual changes, and whether `cost` and `transactional` are true."""

import pyarrow as pa
import pytest

from altering import Follower
from calls import alter_steps, save
from engines import DIALECTS, open_engine
from samples.drifting import BIGINT, DATE, INT, MICROS, MILLIS, SHAPES, batch, decimal, text
from samples.files import write
from samples.week import DAYS, day_table


@pytest.fixture(params=DIALECTS)
def engine(request, db, tmp_path):
    opened = open_engine(request.param, db.connection, tmp_path)
    yield opened
    opened.close()


def save_rows(db, folder, rows):
    return save(db, write(folder / "f.parquet", rows))


def save_shapes(db, folder, *shapes):
    return [save_rows(db, folder, batch(0, {"v": shape} if shape else {}, False).rows) for shape in shapes][-1]


def brief(steps):
    assert [step["step"] for step in steps] == list(range(1, len(steps) + 1))
    return [(" ".join(step["statement"].split()), step["cost"], step["transactional"]) for step in steps]


def week_steps(db, folder, dialect):
    """The steps of each day that has any."""
    days, version = {}, 1
    for day in DAYS:
        profile_id = save_rows(db, folder, day_table(day))
        days[day] = brief(alter_steps(db, profile_id, dialect, version))
        version = db.value("SELECT max(version) FROM v_sql_profile_version")
    return {day: steps for day, steps in days.items() if steps}


def test_the_week(db, engine, folder):
    table = Follower(db, engine, save_rows(db, folder, day_table(1)))
    table.create()
    costs, version = {}, 1
    for day in DAYS:
        save_rows(db, folder, day_table(day))
        for step in table.alter(version):
            costs[day] = step["cost"]
        version = db.value("SELECT max(version) FROM v_sql_profile_version")
        table.load(day_table(day))
    table.check()
    assert engine.columns("t") == ["id", "name", "note", "amount", "ts", "qty", "coupon"]
    later = {"postgresql": {3: "rewrite", 4: "metadata"}, "spark": {3: "rebuild"}, "trino": {3: "metadata"}}
    later["sqlite"] = {}
    later["mysql"] = later["mariadb"] = {3: "rewrite", 4: "rewrite"}
    assert costs == {2: "metadata", **later.get(engine.dialect, {3: "rewrite"})}


def ending(column):
    """The steps of a rebuild after the copy."""
    counts = f'(SELECT COUNT(*) AS count_0, COUNT(CASE WHEN "{column}" IS NULL THEN 1 END) AS count_1 FROM'
    return [
        "SELECT CAST(CASE WHEN had.count_0 <> has.count_0 OR had.count_1 <> has.count_1 THEN 'the copy is incomplete' "
        f"""ELSE '1' END AS INTEGER) FROM {counts} "t") had CROSS JOIN {counts} "t_rebuild") has""",
        'ALTER TABLE "t" RENAME TO "t_replaced"',
        'ALTER TABLE "t_rebuild" RENAME TO "t"',
        'DROP TABLE "t_replaced"',
    ]


def test_the_week_on_redshift(db, folder):
    names = '"id", "name", "note", "amount", "ts", "qty", "coupon"'
    rebuild = [
        'CREATE TABLE "t_rebuild" ( "id" BIGINT, "name" VARCHAR(32), "note" VARCHAR(32), "amount" DECIMAL(10,2), '
        '"ts" TIMESTAMPTZ, "qty" INTEGER, "coupon" VARCHAR(16) )',
        f'INSERT INTO "t_rebuild" ({names}) SELECT CAST("id" AS BIGINT){names[4:]} FROM "t"',
        *ending("id"),
    ]
    assert week_steps(db, folder, "redshift") == {
        2: [('ALTER TABLE "t" ADD COLUMN "coupon" VARCHAR(16)', "metadata", True)],
        3: [(statement, "rebuild", True) for statement in rebuild],
        4: [('ALTER TABLE "t" ALTER COLUMN "note" TYPE VARCHAR(64)', "metadata", False)],
    }


def test_the_week_on_snowflake(db, folder):
    assert week_steps(db, folder, "snowflake") == {
        2: [('ALTER TABLE "T" ADD COLUMN "COUPON" VARCHAR(16)', "metadata", False)],
        4: [('ALTER TABLE "T" ALTER COLUMN "NOTE" SET DATA TYPE VARCHAR(64)', "metadata", False)],
    }


def test_a_rebuild_on_redshift(db, folder):
    statements = [
        'CREATE TABLE "t_rebuild" ( "id" INTEGER, "v" DECIMAL(20,10) )',
        'INSERT INTO "t_rebuild" ("id", "v") SELECT "id", CAST("v" AS DECIMAL(20,10)) FROM "t"',
        *ending("v"),
    ]
    steps = alter_steps(db, save_shapes(db, folder, decimal(10, 2, 16), decimal(10, 10, 32)), "redshift")
    assert brief(steps) == [(statement, "rebuild", True) for statement in statements]


CHANGES = [
    (None, INT, "metadata"),
    (INT, None, "metadata"),
    (text(3, 16), text(30, 32), "metadata"),
    (text(3, 16), text(70_000, 65532), "metadata"),
    (decimal(8, 2, 16), decimal(20, 2, 32), "metadata"),
    (MILLIS, MICROS, "metadata"),
    (INT, BIGINT, "rewrite"),
    (INT, decimal(20, 0, 32), "rewrite"),
    (decimal(10, 2, 16), decimal(10, 10, 32), "rewrite"),
    (*SHAPES["ratio"], "rewrite"),
    (DATE, MICROS, "rewrite"),
    (INT, text(3, 16), "rewrite"),
]


def test_cost_and_transactional_are_true_on_postgresql(db, folder, tmp_path):
    engine = open_engine("postgresql", db.connection, tmp_path)
    file = "SELECT pg_relation_filenode('t')"
    columns = "SELECT attname, atttypid, atttypmod FROM pg_attribute WHERE attrelid = 't'::regclass ORDER BY attnum"
    for old, new, cost in CHANGES:
        table = Follower(db, engine, save_shapes(db, folder, old))
        table.create()
        table.load(batch(0, {"v": old} if old else {}, False).rows)
        save_shapes(db, folder, new)
        first_file, first_columns = db.value(file), db.rows(columns)
        with db.connection.transaction(force_rollback=True):
            steps = table.alter(drop_columns=True, allow_breaking=True)
            assert [(step["cost"], step["transactional"]) for step in steps] == [(cost, True)], steps
            assert (db.value(file) != first_file) == (cost == "rewrite"), steps
            assert db.rows(columns) != first_columns
        assert (db.value(file), db.rows(columns)) == (first_file, first_columns)
        table.check()
        db.execute("DROP TABLE t; SELECT drop_profile(%s)", table.profile_id)


def test_nested_values_survive_growth(db, engine, folder):
    first = pa.table({"id": [1], "v": [{"a": 1, "b": "x"}], "late": pa.nulls(1)})
    second = pa.table({"id": [2], "v": [{"a": 2, "b": "y", "c": 0.5}], "late": [[1, 2]]})
    table = Follower(db, engine, save_rows(db, folder, first))
    table.create()
    table.load(first)
    save_rows(db, folder, second)
    table.alter()
    table.load(second)
    table.check()
