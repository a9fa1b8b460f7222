"""Option `external` gives a table that reads the measured files where they are."""

import re
from datetime import date
from decimal import Decimal

import pyarrow as pa
import pytest
from test_dialect_parsing import parses, texts

from calls import ddl, save, wording
from engines import open_engine
from engines.values import differences
from samples import lakes
from samples.files import write

PLACES = {"bigquery": "gs://lake/orders", "snowflake": "@lake/orders"}
NEVER_RUN = ["athena", "redshift", "bigquery", "snowflake", "databricks", "trino"]
ROWS = [
    {"id": 1, "total": Decimal("1.50"), "coupon": None, "day": date(2024, 1, 1), "shop": "a/b c"},
    {"id": 2**40, "total": Decimal("2.25"), "coupon": "007", "day": date(2024, 1, 2), "shop": None},
]


@pytest.fixture(params=["duckdb", "clickhouse", "spark"])
def engine(request, db, tmp_path):
    opened = open_engine(request.param, db.connection, tmp_path)
    yield opened
    opened.close()


@pytest.fixture
def orders(db, folder):
    first = {"id": pa.array([1], pa.int32()), "total": [Decimal("1.50")]}
    write(folder / "day=2024-01-01" / "shop=a%2Fb c" / "a.parquet", first)
    second = {"coupon": ["007"], "total": [Decimal("2.25")], "id": [2**40]}
    write(folder / "day=2024-01-02" / "shop=__HIVE_DEFAULT_PARTITION__" / "a.parquet", second)
    write(folder / "_temporary" / "0" / "a.parquet", second)
    return save(db, folder)


def refusal(db, profile_id, dialect, location, **options):
    error = db.fails("SELECT render_ddl(%s, %s, NULL, %s)", profile_id, dialect, {"external": location, **options})
    return f"{error.sqlstate} {wording(error)}"


def test_it_reads_drifting_partitions(db, engine, folder, orders):
    for statement in ddl(db, orders, engine.dialect, external=str(folder)):
        engine.execute(statement)
    assert differences(ROWS, sorted(engine.read("t"), key=lambda row: row["id"])) == {}


@pytest.mark.parametrize("dialect", NEVER_RUN)
def test_the_others_parse_and_keep_their_text(db, orders, dialect):
    place = PLACES.get(dialect, "s3://lake/orders")
    created, *registered = ddl(db, orders, dialect, "raw.orders", external=place)
    # sqlglot has no grammar for BigQuery's partition columns.
    assert parses(re.sub(r"\nWITH PARTITION COLUMNS .*", "", created), dialect), created
    assert {"day", "shop", "coupon"} <= {text.lower() for text in texts([created], dialect)}
    assert len(registered) == {"redshift": 2, "bigquery": 0, "snowflake": 0}.get(dialect, 1)
    if dialect == "redshift":
        assert texts(registered[:1], dialect)[-3:] == ["shop", "a/b c", f"{place}/day=2024-01-01/shop=a%2Fb c/"]


def test_what_cannot_be_read_is_left_out(db, folder):
    write(folder / "f.parquet", {"id": [1], "a b": [1], "big": pa.array([2**63], pa.uint64())})
    [created] = ddl(db, save(db, folder), "athena", external="s3://lake/t", sort_key=["id"])
    assert "(\n    `id` BIGINT\n)" in created
    told = "\n".join(db.warnings)
    assert all(f'"{name}" is left out' in told for name in ("a b", "big", "sort_key"))


def test_refusals(db, folder, orders, tmp_path):
    assert "0A000 cannot render an external table for mysql" in refusal(db, orders, "mysql", "s3://lake/t")
    assert "temporary" in refusal(db, orders, "duckdb", "s3://lake/t", temporary=True)
    assert "starts with @" in refusal(db, orders, "snowflake", "s3://lake/t")
    assert "22023" in refusal(db, orders, "snowflake", "@lake; DROP TABLE t")
    assert "password" in refusal(db, orders, "duckdb", "s3://user:word@lake/t")
    write(folder / "stray.parquet", {"id": [3]})
    assert "would miss the files" in refusal(db, save(db, folder, "uneven"), "athena", "s3://lake/t")


def test_never_over_a_lake_table(db, folder):
    lakes.delta(folder / "t")
    assert "dead files" in refusal(db, save(db, folder / "t"), "duckdb", str(folder / "t"))


def test_snowflake_leaves_out_hidden_folders(db, orders):
    [created] = ddl(db, orders, "snowflake", external="@lake/orders")
    pattern = re.search(r"PATTERN = '(.*)'", created)[1]
    assert re.fullmatch(pattern, "orders/day=2024-01-01/a.parquet")
    assert not re.fullmatch(pattern, "orders/_temporary/0/a.parquet")
