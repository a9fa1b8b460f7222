"""The exact loads for Redshift and Snowflake, which cannot run here, and what render_load refuses."""

import re

import pyarrow as pa
import pytest

from calls import ddl, save, save_as_engine, wording
from loading import MAY_MISS, load
from samples.files import write, write_each
from samples.week import write_week

S3 = "s3://lake/t"
PARQUET = (
    "\nPATTERN\nFILE_FORMAT = (TYPE = PARQUET USE_VECTORIZED_SCANNER = TRUE"
    " USE_LOGICAL_TYPE = TRUE BINARY_AS_TEXT = FALSE NULL_IF = ())"
)
BY_NAME = f"{PARQUET}\nMATCH_BY_COLUMN_NAME = CASE_INSENSITIVE"


def copy(table, below):
    return f"COPY \"{table}\" FROM '{S3}/{below}' IAM_ROLE default FORMAT AS PARQUET"


def staged(definition, extras=""):
    """The load of one column `v`."""
    return [
        f'CREATE TEMPORARY TABLE "t_stage_1" (\n    "v" {definition}\n)',
        copy("t_stage_1", "") + extras,
        'INSERT INTO "t" ("v")\nSELECT "v"\nFROM "t_stage_1"',
        'DROP TABLE "t_stage_1"',
    ]


def snowflake(db, profile_id, *arguments, **options):
    """Without the session's zone and the text of the pattern, which have tests of their own."""
    statements = load(db, profile_id, "snowflake", *arguments, **options)[1:]
    return [re.sub("\nPATTERN = .*", "\nPATTERN", statement) for statement in statements]


def headlines(db):
    return [warning.splitlines()[0] for warning in db.warnings]


@pytest.fixture
def two_layouts(db, folder):
    write(folder / "1.parquet", {"a": [1], "c": ["x"]})
    write(folder / "2.parquet", {"a": [1], "b": [0.5], "c": ["x"]})
    write(folder / "3.parquet", {"a": [1], "c": ["x"]})
    return save(db, folder)


@pytest.fixture
def partitioned(db, folder):
    for day in (1, 2):
        write(folder / f"dt=2024-01-0{day}" / "f.parquet", {"a": [day]})
    return save(db, folder)


def test_redshift_has_a_copy_for_each_layout(db, two_layouts):
    assert load(db, two_layouts, "redshift", S3) == [
        'CREATE TEMPORARY TABLE "t_stage_1" (\n    "a" BIGINT,\n    "c" VARCHAR(16)\n)',
        copy("t_stage_1", "1.parquet"),
        copy("t_stage_1", "3.parquet"),
        'INSERT INTO "t" ("a", "c")\nSELECT "a", "c"\nFROM "t_stage_1"',
        'DROP TABLE "t_stage_1"',
        'CREATE TEMPORARY TABLE "t_stage_2" (\n    "a" BIGINT,\n    "b" DOUBLE PRECISION,\n    "c" VARCHAR(16)\n)',
        copy("t_stage_2", "2.parquet"),
        'INSERT INTO "t" ("a", "c", "b")\nSELECT "a", "c", "b"\nFROM "t_stage_2"',
        'DROP TABLE "t_stage_2"',
    ]


def test_a_split_load_warns_unless_it_is_accepted(db, two_layouts):
    statements = load(db, two_layouts, "redshift", S3)
    assert headlines(db) == [f'{MAY_MISS} that have arrived at "{S3}" since the last save']
    assert MAY_MISS in wording(
        db.fails("SELECT render_load(%s, 'redshift', %s, NULL, %s)", two_layouts, S3, {"strict": True})
    )
    assert load(db, two_layouts, "redshift", S3, strict=True, saved_files_only=True) == statements


def test_redshift_partitions(db, partitioned):
    assert (load(db, partitioned, "redshift", S3, partitions=False)[1], db.warnings) == (copy("t_stage_1", ""), [])
    insert = 'INSERT INTO "t" ("a", "dt")\nSELECT "a", CAST(\'2024-01-0{}\' AS DATE)\nFROM "t_stage_1"'
    assert load(db, partitioned, "redshift", S3, partitions=True)[1:-1] == [
        copy("t_stage_1", "dt=2024-01-01/"),
        insert.format(1),
        'DELETE FROM "t_stage_1" WHERE 1 = 1',
        copy("t_stage_1", "dt=2024-01-02/"),
        insert.format(2),
    ]


def test_redshift_warns_of_partitions_that_it_cannot_know(db, folder, partitioned):
    write(folder / "dt=2024-01-03" / "f.parquet", {"a": [1], "b": [1]})
    load(db, save(db, folder), "redshift", S3, partitions=True, version=1)
    assert headlines(db) == ['column "dt" stays NULL: redshift cannot read it from a path']


def test_redshift_super_gets_its_option(db, folder):
    profile_id = save(db, write_each(folder, [{"a": 1}]))
    assert load(db, profile_id, "redshift", S3) == staged("SUPER", " SERIALIZETOJSON")


def test_redshift_turns_conflicting_types_into_text_without_cutting_them(db, folder):
    statements = load(db, save(db, write_each(folder, [0.5], [True], [[1]])), "redshift", S3)
    assert [statement.splitlines()[1] for statement in statements if statement.startswith("INSERT")] == [
        'SELECT CAST("v" AS VARCHAR(65535))',
        "SELECT CASE WHEN \"v\" THEN 'true' WHEN NOT \"v\" THEN 'false' END",
        'SELECT JSON_SERIALIZE("v")',
    ]


def test_redshift_warns_of_a_name_that_begins_another(db, folder):
    write(folder / "part-1", {"a": [1]})
    write(folder / "part-10", {"b": [1]})
    load(db, save(db, folder), "redshift", S3, saved_files_only=True)
    assert headlines(db) == ['redshift loads "part-10" along with "part-1" too']


def test_the_temporary_table_of_the_engine_is_staged_in_its_own_types(db):
    profile_id = save_as_engine(db, [("id", "-5|BIGINT", 32, 0), ("Name", "12|VARCHAR", 64, 0)])
    options = {"temporary": True, "column_types": {"id": "INTEGER"}}
    assert ddl(db, profile_id, "redshift", "tmp", **options) == [
        'CREATE TEMPORARY TABLE "tmp" (\n    "id" INTEGER,\n    "Name" VARCHAR(64)\n)'
    ]
    assert load(db, profile_id, "redshift", S3, "tmp", iam_role="arn:aws:iam::1:role/r", **options) == [
        'CREATE TEMPORARY TABLE "tmp_stage_1" (\n    "id" INTEGER,\n    "Name" VARCHAR(64)\n)',
        f"COPY \"tmp_stage_1\" FROM '{S3}/' IAM_ROLE 'arn:aws:iam::1:role/r' FORMAT AS PARQUET",
        'INSERT INTO "tmp" ("id", "Name")\nSELECT CAST("id" AS INTEGER), "Name"\nFROM "tmp_stage_1"',
        'DROP TABLE "tmp_stage_1"',
    ]
    assert db.warnings == []


def test_nanoseconds(db, folder):
    profile_id = save(db, write_each(folder, pa.array([1], pa.timestamp("ns"))))
    assert load(db, profile_id, "redshift", S3) == staged("TIMESTAMP")
    assert headlines(db) == [
        'column "v": redshift cannot load timestamp(ns): COPY turns nanoseconds into wrong years, without an error'
    ]
    assert (snowflake(db, profile_id, "@s/t"), db.warnings) == ([f"COPY INTO \"T\" FROM '@s/t/'{BY_NAME}"], [])


def test_snowflake_takes_the_week_at_once_without_partitions(db, folder):
    profile_id = save(db, write_week(folder))
    assert snowflake(db, profile_id, S3, "raw.t", partitions=False, storage_integration="lake") == [
        f'COPY INTO "RAW"."T" FROM \'{S3}/\' STORAGE_INTEGRATION = "LAKE"{BY_NAME}'
    ]
    assert db.warnings == []

    days = snowflake(db, profile_id, "@s")
    assert len(days) == 7 and MAY_MISS in db.warnings[0]
    assert "CAST(GET($1, 'Name') AS VARCHAR)" in days[6]
    assert "TO_DATE('2024-01-07', 'YYYY-MM-DD') FROM '@s/dt=2024-01-07/')" in days[6]


def test_snowflake_reads_partitions_from_the_path(db, partitioned):
    path = "'/' || METADATA$FILENAME"
    text = f"IFF(ARRAY_SIZE(SPLIT({path}, '/dt=')) > 1, SPLIT_PART(SPLIT_PART({path}, '/dt=', -1), '/', 1), NULL)"
    text = f"NULLIF({text}, '__HIVE_DEFAULT_PARTITION__')"
    day = f"CASE WHEN {text} NOT LIKE '____-__-__' THEN 'not in ISO form' ELSE {text} END"
    values = f"CAST(GET($1, 'a') AS BIGINT), TO_DATE({day}, 'YYYY-MM-DD')"
    assert snowflake(db, partitioned, S3) == [
        f"CREATE OR REPLACE TEMPORARY STAGE \"T_STAGE_1\" URL = '{S3}/'",
        f'COPY INTO "T" ("A", "DT")\nFROM (SELECT {values} FROM @"T_STAGE_1"){PARQUET}',
    ]
    assert db.warnings == []


def test_snowflake_selects_columns_that_names_would_confuse(db, folder):
    write(folder / "f.parquet", {"it's": ["x"], "It's": [[1]]})
    nested = "IFF(IS_NULL_VALUE(GET($1, 'It''s')), NULL, GET($1, 'It''s'))"
    assert snowflake(db, save(db, folder), "@s") == [
        'COPY INTO "T" ("it\'s", "It\'s")\n'
        f"FROM (SELECT CAST(GET($1, 'it''s') AS VARCHAR), {nested} FROM '@s/'){PARQUET}"
    ]


def test_locations_and_credentials_stay_text(db, folder):
    profile_id, hostile, escaped = save(db, write_each(folder, [1])), "\\'; {table} \"", "\\\\''; {table} \""
    assert load(db, profile_id, "redshift", f"{S3}/{hostile}", iam_role=hostile, terminator=True)[1:2] == [
        f"COPY \"t_stage_1\" FROM '{S3}/{escaped}/' IAM_ROLE '{escaped}' FORMAT AS PARQUET;"
    ]
    assert snowflake(db, profile_id, f"{S3}/{hostile}", storage_integration=hostile) == [
        f'COPY INTO "T" FROM \'{S3}/{escaped}/\' STORAGE_INTEGRATION = "{hostile}""{BY_NAME}'
    ]


def test_locations_that_will_not_do(db, partitioned):
    for location in [" ", "s3://id:hunter2@lake/t", "azure://a.blob.core.windows.net/t?sv=1&sig=hunter2"]:
        error = db.fails("SELECT render_load(%s, 'snowflake', %s)", partitioned, location)
        assert error.sqlstate == "22023" and "hunter2" not in wording(error)
    load(db, partitioned, "redshift", "/data/t", partitions=False)
    assert headlines(db) == ['redshift cannot read from "/data/t"']
