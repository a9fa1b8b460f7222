"""The formats `table`, `query` and `columns`."""

import pytest

from calls import alter_steps, ddl, decisions, figures

# For each declaration: a value, and the logical type.
TYPES = {
    "boolean": ("t", "boolean"),
    "smallint": ("-1", "int16"),
    "bigint": ("1", "int64"),
    "oid": ("4000000000", "uint32"),
    "real": ("1.5", "float"),
    "float8": ("NaN", "double"),
    "numeric(10,2)": ("1", "decimal(10,2)"),
    "numeric": ("-123.4567", "decimal(7,4)"),
    "numeric[]": ("{1.5,NULL,100}", "list<decimal(4,1)>"),
    "varchar(9)": ("é", "string"),
    "char(3)": ("a", "string"),
    '"char"': ("a", "string"),
    "name": ("a", "string"),
    "bytea": ("abc", "binary"),
    "date": ("0044-03-15 BC", "date"),
    "time": ("24:00", "time(us)"),
    "timestamp(3)": ("2024-01-31", "timestamp(ms)"),
    "timestamptz": ("2024-01-31", "timestamp(us,utc)"),
    "interval": ("1 day", "interval"),
    "uuid": ("0" * 32, "uuid"),
    "json": ('{"a":  "b c"}', "variant"),
    "jsonb": ("[1, 2]", "variant"),
    "int[]": ("{1,NULL}", "list<int32>"),
    "int2vector": ("1 2", "list<int16>"),
    "mood": ("happy", "string"),
    "mood[]": ("{happy}", "list<string>"),
    "code": ("ab", "string"),
    "codes": ("{ab}", "list<string>"),
    "pair": ("(1,x)", "variant"),
    "pair[]": ('{"(1,x)"}', "list<variant>"),
    "inet": ("10.0.0.1", "string"),
    "point": ("(1,2)", "string"),
    "bit(3)": ("101", "string"),
    "money": ("1", "string"),
    "int4range": ("[1,2)", "string"),
}


def measure(db, source, source_format="table"):
    rows = db.rows("SELECT * FROM profile_source(%s, %s)", source, source_format)
    return {row["column_name"]: row for row in rows}


def save(db, name, source, source_format):
    return db.value("SELECT save_profile(%s, %s, %s)", name, source, source_format)


def test_every_type_maps_and_renders_in_every_dialect(db):
    db.execute("""
        CREATE TYPE mood AS ENUM ('happy'); CREATE TYPE pair AS (n int, t text);
        CREATE DOMAIN code AS varchar(5); CREATE DOMAIN codes AS code[]""")
    names = {declared: f"c{number}" for number, declared in enumerate(TYPES)}
    db.execute(f"CREATE TABLE t ({', '.join(f'{name} {declared}' for declared, name in names.items())})")
    empty = save(db, "empty", "t", "table")
    db.execute(f"INSERT INTO t VALUES ({', '.join(['%s'] * len(TYPES))})", *[value for value, _ in TYPES.values()])
    db.execute("INSERT INTO t DEFAULT VALUES")
    measured = measure(db, "t")
    columns = {declared: measured[name] for declared, name in names.items()}
    assert figures(columns, "logical_type") == {declared: logical for declared, (_, logical) in TYPES.items()}
    assert set(figures(columns, "null_count", "row_count").values()) == {(1, 2)}
    lengths = figures(columns, "max_length", "declared_length")
    assert [lengths[declared] for declared in ("varchar(9)", "code", "int[]")] == [(2, 9), (2, 5), (8, None)]
    assert columns["uuid"]["column_length"] == 64
    full = save(db, "full", "t", "table")
    for dialect in db.column("SELECT dialect FROM profile_dialects()"):
        assert ddl(db, empty, dialect) and ddl(db, full, dialect)
    db.execute(";".join(ddl(db, full, "postgresql", "copy")))


def test_every_kind_of_relation(db, folder):
    (folder / "f.csv").write_text("abc\n")
    db.execute(f"""
        CREATE TABLE "Parts" (gone int, v text NOT NULL) PARTITION BY LIST (v); ALTER TABLE "Parts" DROP gone;
        CREATE TABLE part PARTITION OF "Parts" DEFAULT; INSERT INTO part SELECT 'abc' FROM generate_series(1, 300);
        CREATE VIEW v AS TABLE part; CREATE MATERIALIZED VIEW m AS TABLE part; CREATE TEMP TABLE tmp AS TABLE part;
        CREATE SEQUENCE s; CREATE EXTENSION file_fdw; CREATE SERVER files FOREIGN DATA WRAPPER file_fdw;
        CREATE FOREIGN TABLE f (v text) SERVER files OPTIONS (filename '{folder}/f.csv')""")
    expected = {'"Parts"': (300, False), "v": (300, True), "m": (300, True), "tmp": (300, True), "f": (1, True)}
    for name, (rows, nullable) in expected.items():
        assert figures(measure(db, name), "max_length", "row_count", "nullable") == {"v": (3, rows, nullable)}
    assert '"public"."s"' in db.fails("SELECT profile_source('s', 'table')").message_primary
    assert db.fails("SELECT profile_source('absent', 'table')").sqlstate == "42P01"


def test_the_callers_rights_and_row_security_hold(db):
    role = f"reader_{db.name}"
    db.execute(f"""
        CREATE ROLE {role}; CREATE TABLE closed (v text); CREATE TABLE t AS VALUES ('a'), ('hidden');
        ALTER TABLE t ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON t USING (column1 = 'a');
        GRANT SELECT ON t TO {role}; SET ROLE {role}""")
    for source_format, prefix in (("table", ""), ("query", "TABLE ")):
        assert figures(measure(db, f"{prefix}t", source_format), "max_length", "row_count") == {"column1": (1, 1)}
        assert db.fails("SELECT profile_source(%s, %s)", f"{prefix}closed", source_format).sqlstate == "42501"


def test_a_query_cannot_write(db):
    db.execute("""
        CREATE TABLE t AS SELECT 1 v; CREATE TEMP TABLE tmp AS TABLE t; CREATE SEQUENCE s;
        CREATE FUNCTION wipe() RETURNS int LANGUAGE sql AS 'DELETE FROM t RETURNING v'""")
    writers = ["DELETE FROM t RETURNING v", "WITH d AS (DELETE FROM t RETURNING v) TABLE d", "SELECT wipe()"]
    writers += ["SELECT nextval('s')", "SELECT 1; DROP TABLE t", "SELECT 1 INTO u", "COMMIT", "", "SELECT $1"]
    for query in writers:
        assert db.fails("SELECT profile_source(%s, 'query')", query).sqlstate != "XX000", query
    measure(db, "DELETE FROM tmp RETURNING set_config('work_mem', '77MB', false)", "query")
    assert db.value("SELECT count(*) FROM t, tmp") == 1
    assert db.value("SHOW work_mem") != "77MB"


def test_unusual_values(db):
    columns = measure(db, "SELECT 'NaN'::numeric n, 'infinity'::date d, ROW(1, 'x') r, 1e3000 big, NULL z", "query")
    assert len(db.warnings) == 2
    assert figures(columns, "logical_type", "max_length")["big"] == ("string", 3001)
    twice = db.fails("SELECT save_profile('t', 'SELECT 1 a, 2 a', 'query')")
    assert "more than once" in twice.message_primary


def test_a_refresh_runs_sql_only_under_allow_query(db):
    db.execute("CREATE TABLE t AS SELECT 1 v")
    for source, source_format in (("t", "table"), ("TABLE t", "query")):
        profile_id = save(db, source_format, source, source_format)
        db.execute("SELECT refresh_profile(%s, %s)", profile_id, {"allow_query": True})
        assert "allow_query" in db.fails("SELECT refresh_profile(%s)", profile_id).message_hint
    db.execute("SELECT refresh_profile(%s)", save(db, "list", "v int", "columns"))


def test_lengths_are_in_utf8_in_a_latin1_database(cluster):
    name = cluster.create_database("LATIN1")
    with cluster.connect(name) as latin:
        latin.execute("CREATE EXTENSION schema_profile; CREATE TABLE é AS SELECT 'éé'::text ü, ARRAY['é'] a")
        assert figures(measure(latin, "é"), "max_length", "max_chars") == {"ü": (4, 2), "a": (6, None)}
    cluster.drop_database(name)


def test_a_column_list_renders_its_declared_widths(db):
    profile_id = save(db, "t", 'id bigint not null, "a, b" varchar(40), n numeric(10, 2)', "columns")
    for dialect, width in (("postgresql", "(40)"), ("snowflake", "(40)"), ("redshift", "(160)")):
        assert width in decisions(db, profile_id, dialect)["a, b"]["target_type"]
    assert figures(measure(db, "id int primary key, v text", "columns"), "nullable") == {"id": False, "v": True}
    for text in ("", "a", "a point", "a numeric", "a int, a int", '"a int', "a varchar(", "a numeric(1,-2147483648)"):
        assert db.fails("SELECT profile_source(%s, 'columns')", text).sqlstate == "22023", text


@pytest.mark.parametrize(("source", "source_format"), [("t", "table"), ("id int, v varchar(5)", "columns")])
def test_alter_starts_from_a_described_table(db, source, source_format):
    db.execute("CREATE TABLE t (id int, v varchar(5)); INSERT INTO t VALUES (1, 'a')")
    query = "SELECT 5000000000 id, repeat('x', 10) v, true extra"
    old, new = save(db, "old", source, source_format), save(db, "new", query, "query")
    for step in alter_steps(db, new, "postgresql", table="t", from_profile=old):
        db.execute(step["statement"])
    db.execute(f"INSERT INTO t {query}")
