"""Values that PostgreSQL's own input would change in silence, and settings that would have a say in it."""

import pytest

from calls import figures
from scanning import query, write_as
from tables import content, convert, shape

APPLY = "SELECT apply_changes('t', %s)"
TYPES = """CREATE TYPE stay AS (day date, took interval[], price money, code varchar(2), doc jsonb);
           CREATE DOMAIN span AS interval; CREATE EXTENSION hstore; CREATE TABLE named ()"""
ODD_SETTINGS = """SET TimeZone = 'Asia/Tokyo'; SET DateStyle = 'SQL, DMY'; SET IntervalStyle = sql_standard;
                  SET timezone_abbreviations = 'India'; SET array_nulls = off; SET xmloption = document;
                  SET bytea_output = escape; SET extra_float_digits = -10; SET quote_all_identifiers = on"""

# A type, a text, and how the value that it is read as prints; None where it is refused.
TEXTS = [
    ("interval", "1.0000004 seconds", None),
    ("interval", "1.05 years", None),
    ("interval", "0.5 microseconds", None),
    ("interval", "00:00:01.0000004", None),
    ("interval", "PT1e-7S", None),
    ("interval", "P1.05Y", None),
    ("interval", "1.5 years 0.25 days 1.000001 seconds ago", "-1 years -6 mons -06:00:01.000001"),
    ("interval", "1.1 months", "1 mon 3 days"),
    ("interval", "PT0.50000000S", "00:00:00.5"),
    ("interval", "-1 2:03:04", "-1 days +02:03:04"),
    *[("interval", text, None) for text in ("[1,)", "(,infinity]", "{5}", ">1 day", "1,5 hours", "1 day; 2 hours")],
    ("interval", "1 day, 2:00:00", "1 day 02:00:00"),
    ("interval", "@ 1 min ago", "-00:01:00"),
    ("interval year", "14 months", None),
    ("span", "1.05 years", None),
    ("timetz", "10:00", "10:00:00+00"),
    ("timetz", "10:00 IST", "10:00:00+02"),
    ("timetz", "10:00:00.0000004+01", None),
    ("timetz", "2024-01-01 10:00+01", None),
    ("timetz", "now", None),
    ("date", "today", None),
    ("date", "0044-03-15 BC", "0044-03-15 BC"),
    ("daterange", "[today,)", None),
    ("daterange", "[01/02/2024,)", None),
    ("daterange", "[2024-01-01 10:00,)", None),
    ("daterange", "[2024-01-01, 2024-01-31]", "[2024-01-01,2024-02-01)"),
    ("daterange", "EMPTY", "empty"),
    ("tsrange", "[2024-01-01 10:00+02,)", None),
    ("tstzrange", "[2024-01-01 10:00,)", '["2024-01-01 10:00:00+00",)'),
    ("tstzrange", "[2024-01-01 10:00:00.0000004,)", None),
    ("tsmultirange", '{[2020-01-01,2021-01-01), ["2024-01-01 10:00:00.0000004",)}', None),
    ("int4multirange", "{[1,2], empty, [3,4)}", "{[1,4)}"),
    ("stay", '(2024-1-2,"{1.5 days,NULL}",1,ab,)', '(2024-01-02,"{""1 day 12:00:00"",NULL}",$1.00,ab,)'),
    ("stay", "(yesterday,,,,)", None),
    ("stay", "(,{1.05 years},,,)", None),
    ("stay", "(,,1.005,,)", None),
    ("stay", '(,,,"ab ",)', None),
    ("stay", '(,,,,"{""a"":1,""a"":2}")', None),
    ("point", "( 1.50, 2e3 )", "(1.5,2000)"),
    ("point", "(0.12345678901234567890,1)", None),
    ("line", "[(0,0),(3,1)]", None),
    ("oid", "-1", None),
    ("xid", "4294967297", None),
    ("cidr", "10", None),
    ("cidr", "10.1.2.3/8", None),
    ("bit(3)", "1010", None),
    ("xml", "a <b/>", "a <b/>"),
    ("hstore", "b=>1, a=>2", '"a"=>"2", "b"=>"1"'),
    ("hstore", "a=>1, a=>2", None),
    ("regclass", "public.named", "named"),
    ("regclass", "named", None),
    ("jsonb", '[{"a": {"b": 1, "\\u0062": 2}}]', None),
    ("jsonb", '{"a": {"a": "\\":"}, "b": [{"a": 1}]}', '{"a": {"a": "\\":"}, "b": [{"a": 1}]}'),
    ("float8", "-0." + "0" * 400 + "1", None),
    ("integer[]", "{1,2}", "{1,2}"),
    ("integer[]", '[0:1][2]={ {1, null}, {"3",4} }', "[0:1][1:2]={{1,NULL},{3,4}}"),
    ("text[]", '{"NULL", a\\,b ,"",N\\ULL}', '{"NULL","a,b","","NULL"}'),
    *[("integer[]", text, None) for text in ("{1.5}", "{1,}", "{{1},2}", "{{1},{2,3}}", "[0:2]={1}", "{1}}", "{{}}")],
]
# The same for a value of one type that is converted to another.
VALUES = [
    ("bytea", "\\x00ff", "bytea", "\\x00ff"),
    ("bytea", "\\x00ff", "text", "\\x00ff"),
    ("integer[]", "[0:1]={7,8}", "bigint[]", "[0:1]={7,8}"),
    ("integer[]", "[0:1]={7,8}", "jsonb", None),
    ("jsonb[]", '{"null",NULL}', "json[]", '{"null",NULL}'),
    ("jsonb[]", '{"null",NULL}', "jsonb", None),
    ("jsonb[]", "{{1},{2}}", "json[]", "{{1},{2}}"),
    ("text[]", "{a}", "jsonb[]", '{"\\"a\\""}'),
    ("boolean[]", "{t}", "integer[]", "{1}"),
    ("jsonb", "{}", "integer[]", None),
    ("real", "1073741824", "integer", "1073741824"),
    ("float8[]", "{4611686018427387904,NULL}", "bigint[]", "{4611686018427387904,NULL}"),
    ("float8", "1e19", "bigint", None),
    ("numrange", "(1,2)", "int4range", None),
    ("numrange", "[1,2)", "int4range", "[1,2)"),
    ("integer", "110001100", "real", None),
    ("bigint[]", "{4611686018427388000}", "float8[]", None),
    ("int4multirange", "{[1,2)}", "text[]", None),
    ("text", "a ", "char(3)", None),
    ("text[]", '{"a "}', "char(3)[]", None),
    ("regclass", "named", "text", "public.named"),
    ("money", "1.5", "text", "$1.50"),
]


@pytest.fixture
def caller(cluster, db):
    db.execute(TYPES)
    with cluster.connect(db.name) as connection:
        connection.execute(ODD_SETTINGS)
        yield connection


def outcome(db, caller, sql, *params):
    """What the statement leaves in `t`, or None if it fails, which must leave `t` as it was."""
    before = shape(db), content(db)
    try:
        caller.execute(sql, *params)
    except caller.connection.DatabaseError as error:
        assert (error.sqlstate[:2] in ("22", "42"), shape(db), content(db)) == (True, *before), error
        return None
    return db.value("SELECT v::text FROM t")


def test_conversions_keep_values_whole_or_fail(db, caller):
    cases, found = VALUES + [("text", text, kind, expected) for kind, text, expected in TEXTS], []
    for before, value, after, _ in cases:
        db.execute(f"DROP TABLE IF EXISTS t; CREATE TABLE t (v {before}); INSERT INTO t VALUES (%s)", value)
        offenders = caller.rows("SELECT * FROM validate_changes('t', %s)", [convert("v", after)])
        found.append((before, value, after, outcome(db, caller, APPLY, [convert("v", after)])))
        assert bool(offenders) == (found[-1][-1] is None)
    assert [case for case in found if case not in cases] == []


@pytest.mark.parametrize("way", ["scan", "load"])
def test_files_are_read_by_the_same_rules(db, caller, folder, way):
    found = []
    for kind, text, _ in TEXTS:
        db.execute(f"DROP TABLE IF EXISTS t; CREATE TABLE t (v {kind})")
        file = write_as("parquet", folder, v=[text])
        if way == "scan":
            call = f"INSERT INTO t {query(f'v {kind}')}", file, "parquet", {}
        else:
            profile_id = db.value("SELECT save_profile(%s, 't', 'table')", kind)
            call = "SELECT load_profile(%s, 't', %s, %s)", profile_id, file, {"format": "parquet"}
        found.append((kind, text, outcome(db, caller, *call)))
    assert [case for case in found if case not in TEXTS] == []


def test_queries_and_defaults_see_the_callers_settings(db, caller, folder):
    seen = "SELECT current_setting('TimeZone') AS zone, n * interval '1 day' AS took FROM generate_series(1, 2) n"
    rows = caller.rows("SELECT * FROM profile_source(%s, 'query')", f"{seen} OFFSET 1")
    assert figures({row["column_name"]: row for row in rows}, "max_length")["zone"] == len("Asia/Tokyo")
    db.execute("CREATE TABLE t (v timetz, zone text DEFAULT current_setting('TimeZone'))")
    file = write_as("parquet", folder, v=["10:00"])
    caller.execute("SELECT load_profile(save_profile('t', %s), 't')", file)
    assert content(db) == ["(10:00:00+00,Asia/Tokyo)"]

    caller.execute("BEGIN; SET LOCAL TimeZone = 'Asia/Dubai'")
    caller.execute(APPLY, [convert("v", "text"), convert("v", "timetz")])
    assert caller.rows("SELECT current_setting('TimeZone') z, current_setting('bytea_output') b") == [
        {"z": "Asia/Dubai", "b": "escape"}
    ]
    caller.execute("COMMIT")
    caller.fails(APPLY, [convert("zone", "interval")])
    assert caller.value("SHOW TimeZone") == "Asia/Tokyo"
