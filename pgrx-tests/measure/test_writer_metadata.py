"""What a Parquet file's footer says about its values is honoured, or warned of."""

from datetime import UTC, datetime, timedelta

import pandas
import polars
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from calls import alter_steps, decisions, figures, profile, save
from engines import open_engine, spark
from loading import Table
from samples.files import replace_once, write, write_each
from samples.writers import duckdb_query, spark_query
from scanning import query, scan

SPAN = timedelta(seconds=90)


def spans(*units):
    return [pa.array([SPAN], pa.duration(unit)) for unit in units]


def loaded(db, source, select="v::text"):
    db.execute("SET TimeZone = 'UTC'")
    db.execute("SELECT load_profile(save_profile('t', %s), 't')", source)
    return db.execute(f"SELECT {select} FROM t").fetchall()


def test_durations_of_any_unit_are_one_interval(db, folder):
    write_each(folder, *spans("s", "ms"), pa.array([-(2**62) - 1], pa.duration("us")))
    polars.DataFrame({"v": [SPAN]}).write_parquet(folder / "d.parquet")
    assert figures(profile(db, folder), "logical_type") == {"v": "duration(us)"}
    assert loaded(db, folder, "extract(epoch FROM v) * 1000000") == [(9e7,), (9e7,), (-(2**62) - 1,), (9e7,)]
    assert "count of microseconds" in decisions(db, save(db, folder), "mysql")["v"]["warning"]


def test_nested_durations_and_instants_say_their_unit_and_zone(db, folder):
    kind = pa.struct([("d", pa.list_(pa.duration("ms"))), ("t", pa.timestamp("us", "Asia/Tokyo"))])
    write_each(folder, pa.array([{"d": [SPAN], "t": datetime(2024, 1, 1, 12, tzinfo=UTC)}], kind))
    text = '{"d":["PT1M30S"],"t":"2024-01-01 12:00:00+00:00"}'
    assert scan(db, folder, "parquet", "v text") == [(text,)]
    assert profile(db, folder)["v"]["max_length"] == len(text)


def test_counts_are_read_in_one_named_unit(db, folder):
    write_each(folder, *spans("ms", "us"))
    assert scan(db, folder / "a.parquet", "parquet", "v bigint") == [(90000,)]
    assert "milliseconds" in db.warnings[0]
    assert "microseconds" in db.fails(query("v bigint"), folder, "parquet", {}).message_primary
    db.execute("CREATE TABLE t (v bigint)")
    assert "interval" in db.fails("SELECT load_profile(save_profile('t', %s), 't')", folder / "a.parquet").message_hint


def test_a_stored_count_becomes_a_duration_and_a_new_unit_is_told(db, folder):
    save(db, write_each(folder, [90000]))
    profile_id = save(db, write_each(folder, *spans("ms")))
    assert decisions(db, profile_id, "postgresql")["v"]["target_type"] == "INTERVAL"
    alter_steps(db, save(db, write_each(folder, *spans("us"))), "mysql", 2)
    assert any("to the new unit" in warning for warning in db.warnings)


@pytest.mark.parametrize("engine", ["duckdb", "clickhouse", "spark"])
def test_a_rendered_load_mixes_no_units(db, folder, tmp_path, engine):
    for unit, span in zip(["ms", "us"], spans("ms", "us"), strict=True):
        write(folder / f"{unit}.parquet", {"v": span, "l": pa.ListArray.from_arrays([0, 1], span)})
    target, expected = open_engine(engine, db.connection, tmp_path), {"clickhouse": 90_000_000}.get(engine, SPAN)
    try:
        Table(db, target, folder).load(folder)
        target.execute(
            "CREATE TABLE same "
            + ("ENGINE = Memory " if engine == "clickhouse" else "USING parquet " if engine == "spark" else "")
            + f"AS SELECT 1 AS n FROM t WHERE v = l[{int(engine != 'spark')}] AND v = "
            + ("INTERVAL '90' SECOND" if expected == SPAN else str(expected))
        )
        assert len(target.read("same")) == 2
    finally:
        target.close()


def test_what_pandas_keeps_in_the_footer_is_warned_of(db, folder):
    file = folder / "f.parquet"
    pandas.DataFrame({"v": [1, 2, 3]}).to_parquet(file)
    assert (list(profile(db, file)), db.warnings) == (["v"], [])
    months = pandas.period_range("2024-01", periods=3, freq="M")
    pandas.DataFrame({"v": months}, pandas.RangeIndex(100, 103, name="id")).to_parquet(file)
    for read in (lambda: profile(db, file), lambda: scan(db, file, "parquet", "id int, v bigint")):
        read()
        index, period = db.warnings
        assert 'index "id"' in index and "pandas.period" in period


def test_a_key_that_cannot_be_read_is_warned_of(db, folder):
    file = write(folder / "f.parquet", {"v": spans("ms")[0]})
    replace_once(file, pq.read_metadata(file).metadata[b"ARROW:schema"][:24], b"/" * 24)
    assert profile(db, file)["v"]["logical_type"] == "int64"
    assert "ARROW:schema" in db.warnings[0]


@pytest.mark.foreign_engine
def test_sparks_intervals_and_legacy_calendar(db, folder):
    days = ["0001-01-01", "0100-02-28", "0100-03-01", "1000-03-01", "1582-10-04", "1582-10-15", "2024-02-29"]
    modes = [f"spark.sql.parquet.{kind}RebaseModeInWrite" for kind in ("datetime", "int96")]
    select = f"""SELECT date(s) AS d, timestamp(s || ' 01:02:03') AS t, array(date(s)) AS l,
                        INTERVAL '90' SECOND AS i, INTERVAL '-1-2' YEAR TO MONTH AS m
                 FROM explode(array({str(days)[1:-1]})) AS x(s)"""
    session = spark.session()
    try:
        for mode in modes:
            session.conf.set(mode, "LEGACY")
        spark_query(folder / "utc", select)
        session.conf.set("spark.sql.session.timeZone", "America/Los_Angeles")
        spark_query(folder / "west", select)
    finally:
        session.conf.set("spark.sql.session.timeZone", "UTC")
        for mode in modes:
            session.conf.unset(mode)
    rows = loaded(db, folder / "utc", "d::text, t::text, l->>0, i::text, m::text")
    assert rows == [(day, f"{day} 01:02:03", day, "00:01:30", "-1 years -2 mons") for day in days]
    profile(db, folder / "utc", strict=True)
    profile(db, folder / "west")
    assert ["America/Los_Angeles" in warning for warning in db.warnings] == [True]


@pytest.mark.parametrize("kind", ["DATE", "TIMESTAMP", "TIMESTAMPTZ", "TIMESTAMP_NS"])
def test_duckdbs_infinities(db, folder, kind):
    values = "unnest(['infinity', '-infinity', '2024-01-01']) AS x(s)"
    duckdb_query(folder / "f.parquet", f"SELECT s::{kind} AS v, [s::{kind}] AS l FROM {values}")
    rows = loaded(db, folder, "left(v::text, 10), left(l->>0, 10)")
    assert rows == [(text, text) for text in ("infinity", "-infinity", "2024-01-01")]
    profile_id = save(db, folder)
    assert "outside" not in (decisions(db, profile_id, "postgresql")["v"]["warning"] or "")
    assert all("infinite" in row["warning"] for row in decisions(db, profile_id, "bigquery").values())


@pytest.mark.parametrize("statistics", [True, False])
@pytest.mark.parametrize(("number", "fits"), [(2, True), (-(2**53), True), (2**53 + 1, False)])
def test_integers_that_fit_merge_with_doubles(db, folder, number, fits, statistics):
    numbers = [-(10**15), number]
    write(folder / "a.parquet", {"v": numbers, "l": [numbers, None]}, write_statistics=statistics)
    save(db, folder)
    write(folder / "b.parquet", {"v": [0.5], "l": [[0.5]]})
    expected = {"v": "double", "l": "list<double>"} if fits else {"v": "string", "l": "string"}
    assert (figures(profile(db, folder), "logical_type"), bool(db.warnings)) == (expected, not fits)
    assert (decisions(db, save(db, folder), "duckdb")["v"]["target_type"] == "DOUBLE") == fits


@pytest.mark.parametrize("days", [([1], [0.5]), ([0.5], [1])])
def test_integers_and_doubles_in_separate_saves(db, folder, days):
    for values in days:
        profile_id = save(db, write_each(folder, values))
    assert decisions(db, profile_id, "duckdb")["v"]["target_type"] == "DOUBLE"
    assert "type_changed" not in str(db.rows("SELECT change FROM v_sql_profile_drift"))


def test_a_mixed_column_that_is_stored_as_text_stays_so(db, folder):
    save(db, write_each(folder, ["x"]))
    assert decisions(db, save(db, write_each(folder, [1], [0.5])), "duckdb")["v"]["target_type"] == "VARCHAR"


def test_a_partition_stored_as_an_integer_takes_leading_zeros(db, folder):
    write(folder / "month=12" / "f.parquet", {"v": [1]})
    profile_id = save(db, folder)
    write(folder / "month=01" / "f.parquet", {"v": [1]})
    db.execute("SELECT refresh_profile(%s)", profile_id)
    assert decisions(db, profile_id, "postgresql")["month"]["target_type"] == "INTEGER"
    assert loaded(db, folder, "month") == [(1,), (12,)]
    assert profile(db, folder)["month"]["logical_type"] == "string"


def test_null_counts_of_polars_are_not_trusted(db, folder):
    file = folder / "f.parquet"
    polars.DataFrame({"v": [None] * 37 + [1] * 20}).write_parquet(file)
    # Statistics begin with the null count, in zigzag. The footer has the last of them.
    before, _, after = file.read_bytes().rpartition(bytes([0x36, 2 * 37]))
    file.write_bytes(before + bytes([0x36, 2 * 57]) + after)
    assert pq.read_metadata(file).row_group(0).column(0).statistics.null_count == 57
    assert profile(db, file)["v"]["null_count"] == 37
