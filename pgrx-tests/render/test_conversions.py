"""A conversion keeps each value or fails, whatever the connection's zone, and a rebuild proves its copy."""

from datetime import UTC, date, datetime
from decimal import Decimal

import pyarrow as pa
import pytest

from altering import Follower
from calls import alter_steps, save, wording
from engines import open_engine
from engines.values import rows_of, same
from loading import Table, load
from samples.files import write

NOON = datetime(2024, 1, 2, 12, 0, 0, 123456)
ZONES = {
    "postgresql": "SET TimeZone = 'Asia/Tokyo'",
    "duckdb": "SET TimeZone = 'Asia/Tokyo'",
}
# A value, and what it becomes in a column of that value's type.
KEPT = [
    (date(2024, 1, 2), "2024-01-02"),
    (NOON.replace(tzinfo=UTC), "2024-01-02 12:00:00.123456+00:00"),
    (NOON, NOON.replace(tzinfo=UTC)),
    (NOON.replace(tzinfo=UTC), NOON),
    ("2024-01-02 12:00:00.123456", NOON.replace(tzinfo=UTC)),
    (1234567.89, "1234567.89"),
    ("a\\x41é", "a\\x41é".encode()),
    ("12", 12),
    ("1.50", Decimal("1.5")),
    ("true", True),
]
LOST = [("2.8", 1), (2.5, 2**60), ("1.25", Decimal("1.5")), ("maybe", True), ("2024-01-02 03:04:05", date.min)]


@pytest.fixture
def engine(request, db, tmp_path):
    opened = open_engine(request.param, db.connection, tmp_path)
    yield opened
    opened.close()


def on(*dialects):
    return pytest.mark.parametrize("engine", dialects, indirect=True)


def saved(db, folder, *versions):
    return [save(db, write(folder / "f.parquet", columns)) for columns in versions][-1]


def changed(db, engine, folder, old, new):
    """A table with the old values, whose profile has the new."""
    old, new = (pa.table({"id": [1], **{f"c{n}": [value] for n, value in enumerate(row)}}) for row in (old, new))
    table = Follower(db, engine, saved(db, folder, old))
    table.create()
    table.load(old)
    saved(db, folder, new)
    return table, rows_of(new)[0]


def script(db, folder, dialect, old, new, **options):
    steps = alter_steps(db, saved(db, folder, {"c": [old]}, {"c": [new]}), dialect, allow_breaking=True, **options)
    return [step["statement"] for step in steps]


@on("postgresql", "duckdb", "clickhouse", "spark")
def test_values_are_kept(db, engine, folder):
    table, wanted = changed(db, engine, folder, *zip(*KEPT, strict=True))
    if engine.dialect in ZONES:
        engine.execute(ZONES[engine.dialect])
    table.alter(allow_breaking=True)
    [row] = engine.read("t")
    assert {name: row[name] for name in wanted if not same(wanted[name], row[name])} == {}


@on("postgresql", "duckdb", "clickhouse")
@pytest.mark.parametrize(("old", "new"), LOST)
def test_a_loss_fails_and_leaves_the_table(db, engine, folder, old, new):
    table, _ = changed(db, engine, folder, [old], [new])
    with pytest.raises(Exception, match=r"would lose digits|not in ISO form|not a date|maybe"):
        table.alter(allow_breaking=True)
    table.check()


@on("duckdb", "clickhouse")
def test_an_empty_list_gains_a_level(db, engine, folder):
    table, _ = changed(db, engine, folder, [{"a": []}], [{"a": [[1]]}])
    table.alter()
    table.load(pa.table({"id": [2], "c0": [{"a": [[1]]}]}))
    table.check()


@on("duckdb", "clickhouse")
@pytest.mark.parametrize("name", ["A", ""])
def test_a_renamed_field_loads(db, engine, folder, name):
    write(folder / "f.parquet", {"id": [1], "s": [{"a": 1, name: 2}]})
    assert list(Table(db, engine, folder).load(folder).rows()[0]["s"].values()) == [1, 2]


@on("clickhouse")
def test_a_rebuild_of_no_values_keeps_the_rows_and_proves_it(db, engine, folder):
    table = Follower(db, engine, saved(db, folder, {"c": pa.nulls(1)}))
    table.create()
    engine.execute("INSERT INTO t VALUES (NULL), (NULL)")
    create, copy, proof, *rest = (
        it["statement"] for it in alter_steps(db, saved(db, folder, {"c": [[1]]}), "clickhouse")
    )
    engine.execute(create)
    with pytest.raises(Exception, match="the copy is incomplete"):
        engine.execute(proof)
    table.run([copy, proof, *rest])
    assert len(engine.read("t")) == 2


@pytest.mark.parametrize(
    ("dialect", "old", "new", "expected"),
    [
        ("redshift", [1], "x", 'JSON_SERIALIZE("c")'),
        ("redshift", True, "x", """CASE WHEN "c" THEN 'true' WHEN NOT "c" THEN 'false' END"""),
        ("redshift", "x", True, "'neither true nor false' END AS INTEGER) = 1"),
        ("sqlserver", 0.5, "x", "CONVERT(NVARCHAR(MAX), [c], 3)"),
        ("snowflake", NOON, "x", """TO_CHAR("C", 'YYYY-MM-DD HH24:MI:SS.FF9')"""),
        ("snowflake", NOON, NOON.replace(tzinfo=UTC), "|| ' +00:00'"),
        ("snowflake", "2.8", 1, "would lose digits"),
        ("snowflake", "cafe", b"\xff", """TO_BINARY("C", 'UTF-8')"""),
        ("oracle", NOON.date(), "x", """TO_CHAR("C", 'YYYY-MM-DD')"""),
        ("oracle", "cafe", b"\xff", 'UTL_RAW.CAST_TO_RAW("C")'),
        ("bigquery", [1], "x", "IF(source.`c` IS NULL, NULL, TO_JSON_STRING(source.`c`))"),
        ("bigquery", [1], [Decimal("1.5")], "ARRAY(SELECT CAST(item_1 AS NUMERIC) FROM UNNEST(source.`c`)"),
    ],
)
def test_the_warehouses_forms(db, folder, dialect, old, new, expected):
    assert expected in "\n".join(script(db, folder, dialect, old, new))


def test_a_missing_pair_is_refused(db, folder):
    profile_id = saved(db, folder, {"c": [[1]]}, {"c": [1]})
    error = db.fails("SELECT render_alter(%s, 'redshift', NULL, NULL, %s)", profile_id, {"allow_breaking": True})
    assert error.sqlstate == "0A000"
    assert 'column "c" from list<int64> to int64' in wording(error)


@pytest.mark.parametrize("dialect", ["snowflake", "databricks"])
def test_a_table_that_remembers_its_files_is_kept(db, folder, dialect):
    statements = script(db, folder, dialect, 1, Decimal("1.25"))
    assert {statement.split()[0] for statement in statements} == {"ALTER", "UPDATE", "SELECT"}
    assert "DROP COLUMN" in statements[-1]


def test_bigquery_adds_columns_at_once(db, folder):
    [step] = alter_steps(db, saved(db, folder, {"a": [1]}, {name: [1] for name in "abcdefg"}), "bigquery")
    assert step["statement"].count("ADD COLUMN") == 6


def test_a_cast_takes_no_attributes(db, folder):
    profile_id = saved(db, folder, {"n": pa.array([1], pa.int32())})
    statements = load(db, profile_id, "redshift", "s3://b/p/", column_types={"n": "BIGINT ENCODE az64"})
    assert 'CAST("n" AS BIGINT)' in "\n".join(statements)
