"""`scan_source` and `scan_source_as`: how files are adjusted to the declared columns."""

from datetime import UTC, date, datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from calls import save, wording
from samples.files import write
from scanning import FORMATS, query, scan, write_as

every_format = pytest.mark.parametrize("format", FORMATS)
TYPES = """CREATE DOMAIN positive AS int NOT NULL CHECK (VALUE > 0); CREATE DOMAIN code AS varchar(2);
           CREATE DOMAIN whole AS interval(0); CREATE TYPE mood AS ENUM ('ok', 'sad'); SET TimeZone = 'UTC'"""

# The type, the text in the file, and what PostgreSQL prints.
FITS = [
    ("smallint", "-32768", "-32768"),
    ("int", "+007", "7"),
    ("bigint", "1.50e3", "1500"),
    ("numeric(5,2)", "-999.990", "-999.99"),
    ("numeric(2,-2)", "1200", "1200"),
    ("numeric", "1e-40", "0." + "0" * 39 + "1"),
    ("real", "0.1", "0.1"),
    ("float8", "5.684341886080802e-14", "5.684341886080802e-14"),
    ("float8", "-1.7976931348623157e308", "-1.7976931348623157e+308"),
    ("float8", "-0.0", "-0"),
    ("float8", "-Infinity", "-Infinity"),
    ("boolean", "Yes", "true"),
    ("varchar(2)", "日本", "日本"),
    ("date", "25.03.2024", "2024-03-25"),
    ("time(3)", "23:59:59.999", "23:59:59.999"),
    ("timestamptz", "2024-03-25T01:02:03+02:00", "2024-03-24 23:02:03+00"),
    ("uuid", "00112233-4455-6677-8899-AABBCCDDEEFF", "00112233-4455-6677-8899-aabbccddeeff"),
    ("jsonb", '{"b":1.50,"a":[null]}', '{"a": [null], "b": 1.50}'),
    ("int[]", "[[1,2],[3,null]]", "{{1,2},{3,NULL}}"),
    ("mood[]", '["sad"]', "{sad}"),
    ("positive", "1", "1"),
    ("code", "ab", "ab"),
    ("inet", "10.0.0.0/8", "10.0.0.0/8"),
    ("interval(1)", "1.5 seconds", "00:00:01.5"),
]
# The type, a value that fits, one that does not, and the SQLSTATE.
MISFITS = [
    ("smallint", 1, 32768, "22003"),
    ("int", 1, 3_000_000_000, "22003"),
    ("int", 1.0, 1.5, "22003"),
    ("int", "1", "one", "22P02"),
    ("real", 1, 2**24 + 1, "22003"),
    ("float8", 1, 2**53 + 1, "22003"),
    ("numeric(4,2)", 1.0, 0.125, "22003"),
    ("numeric(4,2)", 1, 100, "22003"),
    ("boolean", 1, 2, "22P02"),
    ("varchar(2)", "ab", "abc", "22001"),
    ("code", "ab", "ab ", "22001"),
    ("name", "a", "a" * 64, "42622"),
    ("text", "a", "a\0b", "22021"),
    ("jsonb", "{}", '["\\u0000"]', "22021"),
    ("date", "2024-01-01", "2023-02-29", "22P02"),
    ("date", "2024-01-01", "2024-01-01 00:00:01", "22003"),
    ("timestamp(0)", "2024-01-01", "2024-01-01 00:00:00.5", "22003"),
    ("uuid", "0" * 32, "00", "22P02"),
    ("int[]", "[]", "[[1],[2,3]]", "22P02"),
    ("varchar(1)[]", "[]", '["ab"]', "22001"),
    ("positive", 1, 0, "23514"),
    ("positive", 1, None, "23502"),
    ("mood", "ok", "glad", "22P02"),
    ("inet", "::1", "nowhere", "22P02"),
    ("interval(0)", "1 second", "1.5 seconds", "22003"),
    ("interval day", "1 day", "1 day 2 hours", "22003"),
    ("whole", "1 second", "1.5 seconds", "22003"),
    ("timetz(0)", "01:00:00+02", "01:00:00.5+02", "22003"),
]


@every_format
def test_columns_go_by_name_and_folders_give_values(db, folder, format):
    write_as(format, folder, "dt=2024-01-01/f", id=[1], name=["a"], extra=[0])
    write_as(format, folder, "dt=2024-01-02/f", Name=["b"], id=[2])
    write_as(format, folder, "dt=__HIVE_DEFAULT_PARTITION__/f", id=[3], extra=[0])
    columns, expected = "name text, dt date, id bigint", [("a", date(2024, 1, 1), 1), ("b", date(2024, 1, 2), 2)]
    assert scan(db, folder, format, columns) == [*expected, (None, None, 3)]
    assert db.warnings == []
    error = db.fails(query(columns), folder, format, {"strict": True})
    assert (error.sqlstate, '"extra"' in error.message_primary) == ("42703", True)

    db.execute("CREATE TABLE shape (name text, gone int, id int); ALTER TABLE shape DROP gone")
    rows = db.execute("SELECT * FROM scan_source_as(NULL::shape, %s, %s)", folder, format).fetchall()
    assert rows == [("a", 1), ("b", 2), (None, 3)]


def test_csv_without_a_header_goes_by_position(db, folder):
    (folder / "f.csv").write_text("1,x,a\n2,y,b\n")
    rows = scan(db, folder, "csv", "id int, _skip int, name text, more int", header=False)
    assert rows == [(1, None, "a", None), (2, None, "b", None)]
    assert db.fails(query("id int"), folder, "csv", {"header": False, "strict": True}).sqlstate == "42703"


def test_the_rest_of_a_file_settles_decimal_commas_and_dates(db, folder):
    (folder / "f.csv").write_text("n;d\n1.234;01/02/2024\n1.234,5;25/02/2024\n0,125;\n")
    assert scan(db, folder, "csv", "n numeric, d date") == [
        (1234, date(2024, 2, 1)),
        (Decimal("1234.5"), date(2024, 2, 25)),
        (Decimal("0.125"), None),
    ]
    (folder / "f.csv").write_text("id;n\n1;1,234\n")
    assert "decimal_separator" in wording(db.fails(query("n numeric"), folder, "csv", {}))
    assert scan(db, folder, "csv", "n numeric", decimal_separator=",") == [(Decimal("1.234"),)]


@every_format
def test_text_goes_straight_to_the_declared_type(db, folder, format):
    db.execute(TYPES)
    write_as(format, folder, **{f"c{n}": [text] for n, (_, text, _) in enumerate(FITS)})
    columns = ", ".join(f"c{n} {kind}" for n, (kind, _, _) in enumerate(FITS))
    printed = query(columns).replace("*", ", ".join(f"c{n}::text" for n in range(len(FITS))))
    assert list(db.execute(printed, folder, format, {}).fetchone()) == [expected for _, _, expected in FITS]


@every_format
def test_every_misfit_names_file_row_and_column(db, folder, format):
    db.execute(TYPES)
    found = []
    for kind, good, bad, _ in MISFITS:
        file = write_as(format, folder, id=[1, 2], v=[good, bad])
        error = db.fails(query(f"id int, v {kind}"), file, format, {"header": True} if format == "csv" else {})
        is_placed = all(part in error.message_primary for part in (str(file), "row 2", 'column "v"'))
        found.append((kind, good, bad, error.sqlstate if is_placed else error.message_primary))
    assert found == MISFITS


def test_types_whose_input_cuts_values_are_refused(db, folder):
    write_as("parquet", folder, v=["1.005"])
    for kind in ("money", '"char"', "inet[]"):
        assert db.fails(query(f"v {kind}"), folder, "parquet", {}).sqlstate == "0A000"


@pytest.mark.parametrize("format", ["parquet", "ndjson"])
def test_nested_values_are_jsonb_or_arrays(db, folder, format):
    lists, structs = [[1.5, None, 1e-300], [], None], [{"a": ['é"']}, {"a": None}, None]
    write_as(format, folder, a=lists, b=lists, s=structs, many=[structs[:2], [], None])
    rows = scan(db, folder, format, "a float8[], b jsonb, s jsonb, many jsonb[]")
    assert rows == list(zip(lists, lists, structs, [structs[:2], [], None], strict=True))


def test_nanoseconds_get_one_warning_and_no_zone_means_utc(db, folder):
    for name in "ab":
        write(folder / f"{name}.parquet", {"v": pa.array([1999, -1], pa.timestamp("ns"))})
    db.execute("SET TimeZone = 'Asia/Tokyo'")
    expected = [(datetime(1970, 1, 1, 0, 0, 0, 1, UTC),), (datetime(1969, 12, 31, 23, 59, 59, 999999, UTC),)]
    assert scan(db, folder, "parquet", "v timestamptz") == expected * 2
    [warning] = db.warnings
    assert "microsecond" in warning and "a.parquet" in warning
    assert "microsecond" in db.fails(query("v timestamptz"), folder, "parquet", {"strict": True}).message_primary


def test_only_declared_columns_are_read(db, folder):
    file = write(folder / "f.parquet", {"id": [1, 2], "broken": ["a", "b"]}, use_dictionary=False)
    chunk = pq.read_metadata(file).row_group(0).column(1)
    with file.open("r+b") as out:
        out.seek(chunk.data_page_offset)
        out.write(b"\xff" * chunk.total_compressed_size)
    assert scan(db, file, "parquet", "id int") == [(1,), (2,)]
    assert '"broken"' in db.fails(query("broken text"), file, "parquet", {}).message_primary


@every_format
@pytest.mark.parametrize(("server", "client"), [("LATIN1", "UTF8"), ("UTF8", "LATIN1"), ("LATIN1", "LATIN1")])
def test_latin1(cluster, folder, format, server, client):
    file = write_as(format, folder, id=[1], é=["ñu"], j=['["ü"]'])
    name = cluster.create_database(server)
    with cluster.connect(name) as db:
        db.execute(f"CREATE EXTENSION schema_profile; SELECT setup_profile_storage(); SET client_encoding = {client}")
        assert scan(db, file, format, "é varchar(2), j jsonb") == [("ñu", db.value("""SELECT '["ü"]'::jsonb"""))]
        assert scan(db, file, format, "j text[]") == [(["ü"],)]
        # Messages escape what is not ASCII, unless the database is in UTF-8.
        shown = '"ñu"' if server == "UTF8" else '"\\u{f1}u"'
        assert shown in db.fails(query("é int"), file, format, {}).message_detail
        db.execute("SELECT load_profile(save_profile('t', %s, %s), 't')", file, format)
        assert db.column("SELECT é FROM t") == ["ñu"]
        if server == "LATIN1":
            error = db.fails(query("é text"), write_as(format, folder, id=[1, 2], é=["a", "日"]), format, {})
            assert error.sqlstate == "22P05" and 'column "\\u{e9}" in row 2' in error.message_primary
    cluster.drop_database(name)


def test_access_rules_are_those_of_measuring(db, folder):
    allowed, closed = (write_as("parquet", folder, name, v=[1]) for name in ("open/f", "closed/f"))
    profile_id, role = save(db, closed), f"reader_{db.name}"
    db.execute(f"CREATE TABLE t (v bigint); CREATE ROLE {role}; GRANT ALL ON ALL TABLES IN SCHEMA public TO {role}")
    db.execute(f"SET schema_profile.allowed_paths = %s; SET ROLE {role}", allowed.parent)
    assert scan(db, allowed, "parquet", "v int") == [(1,)]
    errors = [
        *(db.fails(query("v int"), closed, format, {}) for format in FORMATS),
        db.fails("SELECT * FROM scan_source_as(NULL::t, %s)", allowed.parent / "../closed"),
        db.fails("SELECT load_profile(%s, 't')", profile_id),
    ]
    assert {(error.sqlstate, "allowed_paths" in wording(error)) for error in errors} == {("42501", True)}
