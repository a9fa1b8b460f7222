"""What only ORC can say, and ORC files that are refused."""

from datetime import datetime

import pyarrow as pa
import pyarrow.orc
import pytest

from avro_orc import forge_orc, measure, refusal, saved_columns, texts, write_table
from avro_orc import orc_field as field
from avro_orc import orc_kind as kind
from calls import figures, wording
from engines import spark

STRUCT, LIST, INT = 12, 10, 3


def test_far_years_and_small_integers(db, folder):
    stamps = [datetime(9999, 12, 31, 23, 59, 59, 999999), datetime(1, 1, 1), datetime(1969, 7, 20, 20, 17, 40, 500000)]
    table = pa.table({"at": stamps, "tiny": pa.array([-128, None, 1], pa.int8())})
    file = write_table(folder / "f.orc", table)
    assert figures(measure(db, file), "logical_type") == {"at": "timestamp(ns)", "tiny": "int8"}
    rows = db.execute("SELECT * FROM scan_source(%s, 'orc') AS t(at timestamp, tiny int)", file).fetchall()
    assert rows == list(zip(stamps, [-128, None, 1], strict=True))


def test_a_union_is_a_struct_of_its_branches(db, folder):
    union = pa.UnionArray.from_sparse(
        pa.array([0, 1, 0], pa.int8()), [pa.array([5, 6, None]), pa.array(["a", "b", "c"])]
    )
    assert texts(db, write_table(folder / "f.orc", pa.table({"u": union}))) == [
        ('{"member0":5,"member1":null}',),
        ('{"member0":null,"member1":"b"}',),
        (None,),
    ]


def test_hives_numbered_columns_get_a_warning(db, folder):
    file = write_table(folder / "f.orc", pa.table({"_col0": [1], "_col1": [2]}))
    assert list(measure(db, file)) == ["_col0", "_col1"]
    assert [warning.split("\n")[0] for warning in db.warnings] == [f'file "{file}" does not name its columns']


def test_an_unknown_zone_matters_only_to_timestamps(db, folder):
    file = write_table(folder / "f.orc", pa.table({"n": [1], "at": [datetime(2020, 1, 1)]}))
    file.write_bytes(file.read_bytes().replace(b"GMT", b"XYZ").replace(b"UTC", b"XYZ"))
    error = refusal(db, file)
    assert (error.sqlstate, '"XYZ"' in wording(error)) == ("0A000", True)
    assert db.column("SELECT * FROM scan_source(%s, 'orc') AS t(n int)", file) == [1]


PLAIN = kind(STRUCT, 1) + kind(INT)
REFUSED = {
    "cycle": (kind(STRUCT, 1) + kind(LIST, 1), b"", "22P04", "schema is not valid"),
    "deep": (b"".join(kind(LIST, at + 1) for at in range(5000)) + kind(INT), b"", "54000", "levels of nesting"),
    "new type": (kind(STRUCT, 1) + kind(77), b"", "0A000", "unrecognized type"),
    "new codec": (PLAIN, field(2, 77), "0A000", "unrecognized codec"),
    "encrypted": (PLAIN + field(10, field(3, field(1, 1))), b"", "0A000", "encryption"),
    "lost stripe": (PLAIN + field(6, 5), b"", "22P04", "do not hold the rows"),
    "long stripe": (PLAIN + field(3, field(3, 2**60)), b"", "22P04", "lies outside"),
    "long footer": (PLAIN, field(1, 2**60), "22P04", "ORC footer"),
    "long chunks": (PLAIN, field(2, 4) + field(3, 2**50), "22P04", "chunks are larger"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_refusals(db, folder, case):
    footer, more, sqlstate, words = REFUSED[case]
    error = refusal(db, forge_orc(folder / "f.orc", footer, more))
    assert (error.sqlstate, words in wording(error)) == (sqlstate, True), wording(error)


@pytest.mark.parametrize("writer", ["spark"])
def test_files_from_spark(db, folder, writer):
    session = spark.session()
    zones = session._jvm.java.util.TimeZone
    stamps = ["1000-01-01 00:00:00", "1890-01-01 01:00:00", "1969-07-20 20:17:40.5", "2024-07-01 12:00:00.000001"]
    stamps.append("9999-07-01 23:59:59.999999")
    query = f"""SELECT s::timestamp AS at, s::timestamp_ntz AS local, left(s, 10)::date AS day, 'é' AS same,
        INTERVAL 14 MONTHS AS months, map(1, array(1.50)) AS nested FROM explode(array{tuple(stamps)}) AS t(s)"""
    expected = [(at, at, at[:10], "é", "P14M", '{"1":[1.50]}') for at in stamps]
    cases = [("UTC", "lzo"), ("America/Los_Angeles", "zstd"), ("GMT+05:30", "snappy"), ("Australia/Sydney", "zlib")]
    before = zones.getDefault()
    try:
        for zone, codec in cases:
            zones.setDefault(zones.getTimeZone(zone))
            session.conf.set("spark.sql.session.timeZone", zone)
            session.sql(query).write.orc(str(folder / codec), compression=codec)
            assert texts(db, folder / codec) == expected, zone
    finally:
        zones.setDefault(before)
        session.conf.set("spark.sql.session.timeZone", "UTC")
    session.sql(f"CREATE TABLE sized (c char(3), v varchar(5)) USING orc LOCATION '{folder}/sized'")
    session.sql("INSERT INTO sized VALUES ('a', 'b')")
    session.sql("DROP TABLE sized")
    assert texts(db, folder / "sized") == [("a  ", "b")]


@pytest.mark.parametrize("writer", ["spark"])
def test_the_footer_of_a_large_file_from_spark_gives_what_its_rows_give(db, folder, writer):
    rows = spark.session().sql(
        """SELECT md5(id::string) AS filler, nullif(id % 7, 0) * -1000000000000000 AS n, id % 2 = 0 AS flag,
        (id * -1234567.5)::decimal(18, 4) AS price, (id / 3)::decimal(38, 20) AS wide,
        date_from_unix_date(id::int) AS day, timestamp_micros(id * 3600000001 + 1000) AS at
        FROM range(0, 40000, 1, 1)"""
    )
    rows.write.orc(str(folder / "orc"), compression="none")
    [file] = (folder / "orc").glob("*.orc")
    assert file.stat().st_size > 1 << 20
    table = pa.orc.read_table(file)
    twin = write_table(folder / "twin.parquet", table.set_column(6, "at", table["at"].cast(pa.timestamp("us"))))
    assert saved_columns(db, file) == saved_columns(db, twin)
