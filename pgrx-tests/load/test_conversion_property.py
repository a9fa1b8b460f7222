"""Random values go through loads and conversions under random settings. Each arrives equal, or nothing changes."""

from random import Random

import psycopg
import pytest

from conversions import USER_TYPES, VALUES, set_at_random
from scanning import write_as
from tables import convert, shape

# Besides each type to itself, to text and back from text.
SAFE = {
    ("boolean", "integer"),
    ("smallint", "integer"),
    ("smallint", "real"),
    ("integer", "bigint"),
    ("integer", "float8"),
    ("bigint", "numeric"),
    ("bigint", "jsonb"),
    ("oid", "bigint"),
    ("real", "float8"),
    ("float8", "numeric"),
    ("numeric(6,2)", "numeric"),
    ("varchar(8)", "name"),
    ("char(8)", "varchar(8)"),
    ("date", "timestamp"),
    ("date", "timestamptz"),
    ("timestamp", "timestamptz"),
    ("timestamptz", "timestamp"),
    ("time", "timetz"),
    ("time", "interval"),
    ("interval(0)", "interval"),
    ("interval", "span"),
    ("json", "jsonb"),
    ("jsonb", "json"),
    ("cidr", "inet"),
    ("integer[]", "bigint[]"),
    ("integer[]", "float8[]"),
    ("bytea[]", "text[]"),
    ("timestamptz[]", "text[]"),
    ("jsonb[]", "json[]"),
    ("json[]", "jsonb[]"),
}
# PostgreSQL alone judges: the old value must come back from the new one, by one of these ways.
COMES_BACK = """
CREATE FUNCTION comes_back(old text, old_type text, new anyelement) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    way text;
    is_equal boolean;
BEGIN
    FOREACH way IN ARRAY ARRAY[
        '$2::text::%1$s::text = $1::%1$s::text',
        '$2::text::%1$s = $1::%1$s',
        '$2::%1$s = $1::%1$s',
        '$2::text::numeric::%1$s = $1::%1$s',
        '$2::integer::%1$s = $1::%1$s',
        '$2::text::jsonb = $1::%1$s::jsonb',
        '$2::text::jsonb[] = $1::%1$s::jsonb[]',
        'to_jsonb($2) = to_jsonb($1::%1$s) AND $1 NOT LIKE ''[%%=%%''',
        '$2 = ARRAY(SELECT jsonb_array_elements_text($1::jsonb))',
        '$2::float8::numeric::text::%1$s = $1::%1$s',
        '$2 = ARRAY(SELECT jsonb_array_elements_text($1::jsonb)::bytea)',
        'convert_from($2, ''UTF8'') = $1::%1$s::text',
        '(SELECT array_agg(convert_from(e, ''UTF8'')) FROM unnest($2) e) = ARRAY(SELECT unnest($1::%1$s)::text)',
        'extract(epoch FROM $2) = $1::numeric',
        '$2 = $1::time::interval'
    ] LOOP
        BEGIN
            EXECUTE 'SELECT ' || format(way, old_type) INTO is_equal USING old, new;
            IF is_equal THEN RETURN true; END IF;
        EXCEPTION WHEN OTHERS THEN NULL;
        END;
    END LOOP;
    RETURN false;
END $$"""


@pytest.fixture
def caller(cluster, db):
    """The connection whose settings vary. `db` keeps its own, to make the values and to judge them."""
    db.execute(f"{USER_TYPES}; {COMES_BACK}; SET TimeZone = 'UTC'")
    with cluster.connect(db.name) as connection:
        yield connection


def printed(db, kind, random):
    return db.value(f"SELECT %s::{kind}::text", VALUES[kind](random))


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_each_conversion(db, caller, seed):
    random, faults = Random(seed), []
    for source in VALUES:
        cases = [(source, target) for target in VALUES] + [(source, source), (source, "text"), ("text", source)] * 2
        cases += [pair for pair in sorted(SAFE) if pair[0] == source] * 3
        values = [printed(db, source, random) for _ in cases]
        columns = ", ".join(f"c{n} {held}" for n, (held, _) in enumerate(cases))
        db.execute(f"DROP TABLE IF EXISTS t; CREATE TABLE t ({columns}); INSERT INTO t DEFAULT VALUES")
        db.execute(f"INSERT INTO t VALUES ({', '.join(['%s'] * len(values))})", *values)
        changes = [convert(f"c{n}", target) for n, (_, target) in enumerate(cases)]
        settings, before = set_at_random(caller, random), (shape(db), db.column("SELECT t::text FROM t"))
        refused = set(caller.column("SELECT column_name FROM validate_changes('t', %s)", changes))
        with pytest.raises(psycopg.DataError):
            caller.execute("SELECT apply_changes('t', %s)", changes)
        assert (shape(db), db.column("SELECT t::text FROM t")) == before
        caller.execute("SELECT apply_changes('t', %s)", [each for each in changes if each["column"] not in refused])
        assert db.column("SELECT t IS NULL FROM t") == [True, False]
        for n, ((held, target), value) in enumerate(zip(cases, values, strict=True)):
            if f"c{n}" in refused:
                if target in (source, "text") or (held, target) in SAFE:
                    faults.append((held, value, target, "refused", settings))
                continue
            sql = f"SELECT comes_back(%s, %s, c{n}), c{n}::text FROM t WHERE NOT t IS NULL"
            is_equal, arrived = db.execute(sql, value, source).fetchone()
            if not is_equal or (target == "text" and arrived != value):
                faults.append((held, value, target, arrived, settings))
    assert faults == [], "\n".join(map(str, faults))


@pytest.mark.parametrize("format", ["parquet", "csv", "ndjson"])
def test_each_type_loads_and_scans(db, caller, folder, format):
    random = Random(format)
    # In NDJSON, a string is a JSON value already.
    kinds = [kind for kind in VALUES if format != "ndjson" or kind not in ("json", "jsonb")]
    if format != "csv":
        # Only in CSV does text stand for hexadecimal.
        kinds.remove("bytea")
    columns = ", ".join(f"c{n} {kind}" for n, kind in enumerate(kinds))
    db.execute(f"CREATE TABLE t ({columns}); CREATE TABLE scanned (LIKE t)")
    profile_id = db.value("SELECT save_profile('t', 't', 'table')")
    options = {"header": True} if format == "csv" else {}
    for _ in range(6):
        values = {f"c{n}": [printed(db, kind, random) for _ in range(5)] for n, kind in enumerate(kinds)}
        file, settings = write_as(format, folder, **values), set_at_random(caller, random)
        db.execute("TRUNCATE t, scanned")
        caller.execute("SELECT load_profile(%s, 't', %s, %s)", profile_id, file, {"format": format, **options})
        caller.execute("INSERT INTO scanned SELECT * FROM scan_source_as(NULL::t, %s, %s, %s)", file, format, options)
        for table in ("t", "scanned"):
            assert shape(db, table) == shape(db, "scanned")
            [arrived] = db.rows(f"SELECT {', '.join(f'array_agg({c}::text) {c}' for c in values)} FROM {table}")
            assert arrived == values, settings


def test_a_table_measures_the_same_under_any_settings(db, caller):
    random = Random(7)
    db.execute(f"CREATE TABLE t ({', '.join(f'c{n} {kind}' for n, kind in enumerate(VALUES))})")
    for _ in range(3):
        values = [make(random) for make in VALUES.values()]
        db.execute(f"INSERT INTO t VALUES ({', '.join(['%s'] * len(values))})", *values)
    db.execute("CREATE TABLE measured AS SELECT 0 AS run, * FROM profile_source('t', 'table')")
    for run in range(1, 11):
        settings = set_at_random(caller, random)
        caller.execute("INSERT INTO measured SELECT %s, * FROM profile_source('t', 'table')", run)
        figures = "SELECT to_jsonb(m) - 'run' FROM measured m WHERE run = %s"
        assert db.column(figures, run) == db.column(figures, 0), settings
