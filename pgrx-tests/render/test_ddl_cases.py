"""Types and warnings for inputs that other tools got wrong, also for warehouses that cannot be run here."""

from datetime import date
from decimal import Decimal

import pyarrow as pa
import pytest

from calls import ddl, decisions, figures, save, warned
from samples.files import write, write_each
from samples.week import write_week

INSTANT = pa.array([0], pa.timestamp("us", "UTC"))
NANOSECONDS = pa.array([1], pa.timestamp("ns"))
PAST_38_DIGITS = [pa.array([Decimal("9" * 38)]), pa.array([Decimal("0.25")], pa.decimal128(38, 10))]
RESCALED = [pa.array([1], pa.decimal128(12, 2)), pa.array([1], pa.decimal128(20, 10))]

# Each file's column; then, by dialect, the type and a word of its warning.
CASES = {
    "two-letter codes": (
        [["de", "fr"]],
        dict.fromkeys(("postgresql", "redshift", "snowflake"), ("VARCHAR(16)", None)),
    ),
    "70,000 bytes": ([["x" * 70_000]], {"postgresql": ("TEXT", None), "redshift": ("VARCHAR(65535)", "65535")}),
    "65,535 bytes": ([["x" * 65_535]], {"redshift": ("VARCHAR(65535)", None)}),
    "struct": ([[{"a": 1}]], {"redshift": ("SUPER", None), "postgresql": ("JSONB", None)}),
    "rescaled decimal": (RESCALED, {"redshift": ("DECIMAL(20,10)", None), "snowflake": ("NUMBER(20,10)", None)}),
    "past 38 digits": (
        PAST_38_DIGITS,
        {
            "postgresql": ("NUMERIC(48,10)", None),
            "redshift": ("VARCHAR(64)", "decimal(48,10)"),
            "snowflake": ("VARCHAR(64)", "decimal(48,10)"),
            "spark": ("STRING", "decimal(48,10)"),
        },
    ),
    "nanoseconds": ([NANOSECONDS], {"redshift": ("TIMESTAMP", "year"), "snowflake": ("TIMESTAMP_NTZ(9)", None)}),
    "instant": (
        [INSTANT],
        {
            "postgresql": ("TIMESTAMPTZ(6)", None),
            "redshift": ("TIMESTAMPTZ", None),
            "snowflake": ("TIMESTAMP_TZ(6)", None),
            "clickhouse": ("Nullable(DateTime64(6, 'UTC'))", None),
            "duckdb": ("TIMESTAMPTZ", None),
            "spark": ("TIMESTAMP", None),
        },
    ),
    "far dates": ([[date(1900, 1, 1), date(9999, 12, 31)]], {"clickhouse": ("Nullable(Date32)", "2299")}),
    "early date": ([[date(1899, 12, 31)]], {"clickhouse": ("Nullable(Date32)", "1900")}),
    "dates in range": ([[date(1900, 1, 1), date(2299, 12, 31)]], {"clickhouse": ("Nullable(Date32)", None)}),
}


@pytest.mark.parametrize(("case", "dialect"), [(case, dialect) for case in CASES for dialect in CASES[case][1]])
def test_type_and_warning(db, folder, case, dialect):
    arrays, expected = CASES[case]
    target_type, word = expected[dialect]
    profile_id = save(db, write_each(folder, *arrays))
    column = decisions(db, profile_id, dialect)["v"]
    assert column["target_type"] == target_type

    [statement] = ddl(db, profile_id, dialect)
    assert target_type in statement
    if word is None:
        assert (column["warning"], db.warnings) == (None, [])
        assert ddl(db, profile_id, dialect, strict=True) == [statement]
    else:
        [warning] = db.warnings
        assert word in column["warning"] and word in warning and '"v"' in warning
        strict = db.fails("SELECT render_ddl(%s, %s, options => %s)", profile_id, dialect, {"strict": True})
        assert strict.sqlstate == "22001"


WEEK = {
    "redshift": """CREATE TABLE "orders" (
        "id" BIGINT, "name" VARCHAR(32), "note" VARCHAR(64), "amount" DECIMAL(10,2), "ts" TIMESTAMPTZ,
        "qty" INTEGER, "coupon" VARCHAR(16) )""",
    "snowflake": """CREATE TABLE "ORDERS" (
        "ID" BIGINT, "NAME" VARCHAR(32), "NOTE" VARCHAR(64), "AMOUNT" NUMBER(10,2), "TS" TIMESTAMP_TZ(6),
        "QTY" INTEGER, "COUPON" VARCHAR(16), "DT" DATE )""",
}


@pytest.mark.parametrize("dialect", WEEK)
def test_the_week_in_one_call(db, folder, dialect):
    statement = db.value("SELECT render_ddl(save_profile('orders', %s), %s)", write_week(folder), dialect)
    assert statement.split() == WEEK[dialect].split()
    assert ['column "dt" is left out' in warning for warning in db.warnings] == [True] * (dialect == "redshift")


def test_snowflake_finds_plain_names_unquoted(db, folder):
    profile_id = save(db, write(folder / "f.parquet", {"start_at": [1], "EndAt": [1], "a b": [1]}))
    targets = figures(decisions(db, profile_id, "snowflake"), "target_name")
    assert targets == {"start_at": "START_AT", "EndAt": "EndAt", "a b": "a b"}


def test_postgresql_replaces_only_the_system_column(db, folder):
    profile_id = save(db, write(folder / "f.parquet", {"user": [1], "order": [2], "xmin": [3]}))
    columns = decisions(db, profile_id, "postgresql")
    assert warned(columns) == {"xmin"}
    db.execute(*ddl(db, profile_id, "postgresql"))
    inserted = db.rows("INSERT INTO t VALUES (1, 2, 3) RETURNING *")
    assert inserted == [{"user": 1, "order": 2, columns["xmin"]["target_name"]: 3}]


def test_redshift_names_stay_distinct_after_it_folds_and_cuts_them(db, folder):
    names = ["Twin", "tWin", "é" * 64 + "1", "é" * 64 + "2"]
    columns = decisions(db, save(db, write(folder / "f.parquet", {name: [1] for name in names})), "redshift")
    stored = {target.encode().lower() for target in figures(columns, "target_name").values()}
    assert len(stored) == 4 and max(map(len, stored)) <= 127
    assert warned(columns) == set(names[1:])
