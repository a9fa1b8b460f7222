"""What keeps a Parquet load from swapping, shifting, cutting or dropping values on targets that cannot run here."""

import re
from datetime import time
from uuid import UUID

import pyarrow as pa
import pytest
import sqlglot
from sqlglot import exp

from calls import alter_steps, ddl, decisions, save
from dialects.story import location, render
from engines.redshift import BUCKET, Redshift
from loading import Table
from samples.files import write, write_each

BY_POSITION = ["redshift", "synapse", "oracle", "exasol"]
INSTANT = pa.array([0], pa.timestamp("us", "UTC"))


def load(db, profile_id, dialect, place=None, **options):
    return render(db, "load", profile_id, dialect, place or location(dialect), None, options)


def test_a_column_that_arrives_between_two_others_keeps_its_values(db, folder, tmp_path):
    engine = Redshift(tmp_path)
    write(folder / "1" / "f.parquet", {"id": [1], "c": [13]})
    table = Table(db, engine, folder / "1").load(f"{BUCKET}{folder}/1")
    save(db, write(folder / "2" / "f.parquet", {"id": [2], "b": [22], "c": [23]}).parent)
    table.run([step["statement"] for step in alter_steps(db, table.profile_id, "redshift", None, None)])
    assert engine.columns("t") == ["id", "c", "b"]
    assert table.load(f"{BUCKET}{folder}/2").rows() == [{"id": 1, "b": None, "c": 13}, {"id": 2, "b": 22, "c": 23}]
    engine.close()


@pytest.mark.parametrize("dialect", BY_POSITION)
def test_a_copy_by_position_only_fills_a_staging_table(db, folder, dialect):
    profile_id = save(db, write(folder / "f.parquet", {"a": [1], "b": [2], "c": [3]}))
    *_, create, copy, insert, drop = (
        re.sub(r'["\[\]#]', "", each.lower()) for each in load(db, profile_id, dialect).statements
    )
    assert re.match(r"create (temporary )?table t_stage_1 \(\s+a .*\s+b .*\s+c ", create)
    assert "t_stage_1" in copy and drop == "drop table t_stage_1"
    assert insert == "insert into t (a, b, c)\nselect a, b, c\nfrom t_stage_1"


@pytest.mark.parametrize("dialect", BY_POSITION)
def test_partition_columns_are_not_left_out_in_silence(db, folder, dialect):
    write(folder / "year=2024" / "region=eu" / "f.parquet", {"a": [1]})
    profile_id = save(db, folder)
    warning = f'partition columns "year", "region" are left out for {dialect} without option "partitions"'
    for options, expected in [({}, True), ({"partitions": True}, False), ({"partitions": False}, False)]:
        assert (warning in render(db, "ddl", profile_id, dialect, None, options).warnings) == expected
        assert (warning in load(db, profile_id, dialect, **options).warnings) == expected


@pytest.mark.parametrize(("dialect", "setting"), [("snowflake", "TIMEZONE"), ("exasol", "TIME_ZONE")])
def test_the_zone_is_set_once_and_first(db, folder, dialect, setting):
    write(folder / "a.parquet", {"v": pa.array([0], pa.timestamp("us"))})
    write(folder / "b.parquet", {"v": pa.array([0], pa.timestamp("ns"))}, use_deprecated_int96_timestamps=True)
    first, *rest = load(db, save(db, folder), dialect).statements
    assert first == f"ALTER SESSION SET {setting} = 'UTC'" and rest and first not in rest


@pytest.mark.parametrize(
    ("dialect", "read", "value"),
    [
        ("oracle", '"v" TIMESTAMP(6)\n', "SELECT FROM_TZ(\"v\", 'UTC')\n"),
        ("sqlserver", "WITH ([v] DATETIME2(6))", "SELECT TODATETIMEOFFSET([v], 0)\n"),
        ("synapse", "[v] DATETIME2(6) NULL", "SELECT TODATETIMEOFFSET([v], 0)\n"),
    ],
)
def test_an_instant_is_read_without_a_zone_and_given_utc(db, folder, dialect, read, value):
    text = "\n".join(load(db, save(db, write_each(folder, INSTANT)), dialect).statements)
    assert read in text and value in text


def test_sqlserver_drops_no_row_and_warns_of_nanoseconds(db, folder):
    rendered = load(db, save(db, write_each(folder, pa.array([1], pa.timestamp("ns")))), "sqlserver")
    assert ", MAXERRORS = 0)" in rendered.statements[0]
    assert [warning for warning in rendered.warnings if "not known to read nanoseconds" in warning]


@pytest.mark.parametrize(
    ("place", "root"),
    [
        ("s3://lake/", ""),
        ("s3://lake/_raw/a+b (1)/", "_raw/a+b (1)/"),
        ("azure://a.blob.core.windows.net/lake/.raw/", ".raw/"),
        ("@stage/orders/", "_landing/orders/"),
    ],
)
def test_snowflake_skips_hidden_folders_only_below_the_location(db, folder, place, root):
    copy = load(db, save(db, write_each(folder, [1])), "snowflake", place).statements[-1]
    pattern = sqlglot.parse_one(re.search("PATTERN = (.*)", copy)[1], read="snowflake").this
    visible = ["a.parquet", "day=1/a.parquet", "_src=a/x/a.parquet"]
    hidden = ["_SUCCESS", ".a.crc", "_temporary/0/a.parquet", "day=1/.staging/a.parquet", "_temporary/day=1/a.parquet"]
    for start in ["", root, f"s3://lake/{root}"]:
        assert [path for path in visible + hidden if re.fullmatch(pattern, start + path)] == visible


def test_snowflake_selects_with_functions_that_a_copy_allows(db, folder):
    write(folder / "day=1" / "f.parquet", {"v": [[1]]})
    copy = load(db, save(db, folder), "snowflake", "@s").statements[-1]
    called = set(re.findall(r"(\w+)\(", copy.split("\n")[1]))
    of_text = {"REPLACE", "RTRIM", "SPLIT", "SPLIT_PART"}
    assert called == {"ARRAY_SIZE", "CAST", "GET", "IFF", "IS_NULL_VALUE", "NULLIF"} | of_text


def test_snowflake_reads_from_china(db, folder):
    rendered = load(db, save(db, write_each(folder, [1])), "snowflake", "s3china://b/p/", storage_integration="i")
    assert "FROM 's3china://b/p/' STORAGE_INTEGRATION = \"I\"" in rendered.statements[-1] and rendered.warnings == []


def test_snowflake_has_a_uuid_type(db, folder):
    profile_id = save(db, write_each(folder, pa.array([UUID(int=1).bytes], pa.uuid())))
    warning = decisions(db, profile_id, "snowflake")["v"]["warning"]
    assert warning == "snowflake's type UUID is not known to load from Parquet, so it becomes text"


def test_oracle_warns_of_long_text_and_not_of_times(db, folder):
    rows = {"fits": ["x" * 4000], "long": ["é" * 2500], "at": [time(1)]}
    [warning] = load(db, save(db, write(folder / "f.parquet", rows)), "oracle").warnings
    assert 'column "long": its values take up to 5000 bytes' in warning and "VARCHAR2(4000)" in warning


def test_redshift_warns_of_long_strings_in_super(db, folder):
    rows = {"long": [{"s": "x" * 70_000}], "short": [{"s": "x"}], "numbers": [list(range(20_000))]}
    profile_id = save(db, write(folder / "f.parquet", rows))
    for rendered in (render(db, "ddl", profile_id, "redshift"), load(db, profile_id, "redshift")):
        [warning] = rendered.warnings
        assert 'column "long"' in warning and "enable_large_strings_opt_in" in warning


@pytest.mark.parametrize(("size", "count"), [(2 << 20, 0), (2_500_000, 1)])
def test_redshift_warns_of_a_long_row(db, folder, size, count):
    profile_id = save(db, write(folder / "f.parquet", {"a": [b"x" * size], "b": [b"x" * size]}))
    warning = f"a row can take {2 * size} bytes, and redshift may refuse to load one of over 4 MB"
    assert load(db, profile_id, "redshift").warnings == [warning] * count


def test_synapse_warns_of_a_codec_that_it_does_not_list(db, folder):
    for codec in ("snappy", "gzip", "none"):
        write(folder / f"{codec}.parquet", {"v": [1]}, compression=codec)
    assert load(db, save(db, folder), "synapse").warnings == []
    write(folder / "zstd.parquet", {"v": [1]}, compression="zstd")
    assert load(db, save(db, folder), "synapse").warnings == ["synapse is not known to read Parquet in zstd"]


def test_synapse_needs_the_dfs_endpoint_for_a_managed_identity(db, folder):
    profile_id, blob = save(db, write_each(folder, [1])), "https://a.blob.core.windows.net/lake/"
    warning = f'synapse cannot read from "{blob}" with a managed identity'
    assert load(db, profile_id, "synapse", blob).warnings == [warning]
    assert load(db, profile_id, "synapse", blob, identity="Storage Account Key").warnings == []
    assert load(db, profile_id, "synapse", blob.replace(".blob.", ".dfs.")).warnings == []


def test_bigquery_maps_the_characters_that_it_does_not_allow(db, folder):
    profile_id = save(db, write(folder / "f.parquet", {"price($)": [1], "a b": [2]}))
    _, copy, insert, _ = load(db, profile_id, "bigquery").statements
    assert "column_name_character_map = 'V2'" in copy
    tree = sqlglot.parse_one(insert, read="bigquery")
    assert [column.name for column in tree.expression.find_all(exp.Column)] == ["price___", "a b"]
    assert all(f"`{name.name}`" in ddl(db, profile_id, "bigquery")[0] for name in tree.this.expressions)


@pytest.mark.parametrize("rows", [{"a.b": [1]}, {"s": [{"a.b": 1}]}, {"a_": [1], "A$": [2]}])
def test_bigquery_refuses_names_that_it_cannot_load(db, folder, rows):
    refusal = load(db, save(db, write(folder / "f.parquet", rows)), "bigquery").refusal
    assert f'bigquery cannot refer to the files\' column "{list(rows)[-1]}"' in refusal
