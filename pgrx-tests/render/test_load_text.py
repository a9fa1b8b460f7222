"""The rendered load of CSV and NDJSON runs on real engines, and ends with the values that scan_source gives."""

import gzip
import json
import random

import pytest
import sqlglot

from calls import decisions
from engines import open_engine
from engines.values import differences, from_python, same
from loading import MAY_MISS, Table, load

JSON_ENGINES = {"clickhouse", "duckdb", "spark"}


@pytest.fixture(params=["duckdb", "clickhouse", "mariadb", "spark"])
def engine(request, db, tmp_path):
    opened = open_engine(request.param, db.connection, tmp_path)
    yield opened
    opened.close()


def saved(db, folder, files, format="csv", **options):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(text.encode() if isinstance(text, str) else text)
    return db.column("SELECT save_profile('t', %s, %s, %s)", folder, format, options)[0]


def changes(db, table, folder, format="csv", **options):
    columns = decisions(db, table.profile_id, "postgresql")
    declared = ", ".join(f'"{name}" {column["target_type"]}' for name, column in columns.items())
    query = f"SELECT * FROM scan_source(%s, %s, %s) AS t({declared}) ORDER BY id"
    rows = db.execute(query, folder, format, options).fetchall()
    assert rows
    return differences([dict(zip(columns, map(from_python, row), strict=True)) for row in rows], table.rows())


def awkward(seed, ids, names):
    pick = random.Random(seed).choice
    values = {
        "note": ['"a;b"', '"say ""hi"""', '"two\nlines"', " blanks ", "", "\\N", "NULL", "é😀", "back\\", "'x'"],
        "code": ["007", "12", ""],
        "amount": ["1.234,50", "-0,05", "12", " 7,5 ", '""', "\u22123"],
        "day": ["25/03/2024", "1/2/2024", "2024-02-29", "3.4.2024", "5-Mar-2024", "March 25, 2024", ""],
        "at": ["2024-03-31T02:30:00.5", "25/03/2024 1:05 PM", "2024-01-02", "13/1/2024 12:00:01 am", ""],
        "instant": ["2024-03-31T02:30:00Z", "2024-03-31 02:30:00.123456+0530", "2050-01-01 00:00-03", ""],
        "flag": ["true", "False", "TRUE", ""],
        "real": ["1,5e10", "-2,25", ""],
        "big": ["9223372036854775807", "-1", ""],
    }
    rows = [[str(id) if name == "id" else pick(values[name]) for name in names] for id in ids]
    return "".join(";".join(row) + "\r\n" for row in [names, *rows, [""] * len(names)])


NAMES = ["id", "note", "code", "amount", "day", "at", "instant", "flag", "real", "big"]


def test_awkward_files(db, engine, folder):
    files = {
        "p=1/a.csv": "\ufeff" + awkward(1, range(60), NAMES),
        "p=02/it's.csv": awkward(2, range(60, 90), NAMES[:0:-1][1:] + NAMES[:1]),
    }
    table = Table(db, engine, saved(db, folder, files)).load(folder)
    assert changes(db, table, folder) == {}
    assert [warning.startswith(MAY_MISS) for warning in table.warnings] == [True]


READINGS = {
    "empty text": ({"a.csv": 'id,v\n1,""\n2,\n3,x\n'}, {}, {"mariadb"}),
    "one header": ({"a.csv": "id,v\n1,a\n", "b.csv": "2,b\n3,c\n"}, {"header": "first"}, set()),
    "nulls": ({"a.csv": "id,v,n\n1,NA,-\n2,x,5\n"}, {"null": ["NA", "-"]}, set()),
    "quoted null": ({"a.csv": 'id,v\n1,NA\n2,"NA"\n3,\n'}, {"null": "NA"}, {"spark", "mariadb"}),
    "titles": ({"a.csv": "Report\n\nid,v,n\n1,a,2\n2,b,3\n"}, {}, {"spark"}),
    "escapes": ({"a.csv": 'id,v\n1,"say \\"hi\\" \\\\ ok"\n'}, {"escape": "\\"}, {"clickhouse", "mariadb"}),
    "no quotes": ({"a.tsv": 'id\tv\n1\t"a\n2\t b"\n'}, {"quote": ""}, set()),
    "long delimiter": ({"a.csv": "id||v\n1||a|b\n"}, {"delimiter": "||"}, {"clickhouse"}),
    "gzip": ({"a.csv.gz": gzip.compress(b"id,v\n1,a\n")}, {}, {"mariadb"}),
    "latin": ({"a.csv": "id,v\n1,café\n".encode("cp1252")}, {"encoding": "latin1"}, {"clickhouse", "spark"}),
}


@pytest.mark.parametrize("case", READINGS)
def test_a_reading_is_kept_or_refused(db, engine, folder, case):
    files, options, refusing = READINGS[case]
    profile_id = saved(db, folder, files, **options)
    if engine.dialect in refusing:
        error = db.fails("SELECT render_load(%s, %s, %s)", profile_id, engine.dialect, folder)
        assert (error.sqlstate, "rightly: it has" in error.message_primary) == ("0A000", True)
    else:
        assert changes(db, Table(db, engine, profile_id).load(folder), folder, **options) == {}


def test_a_bad_row_fails_the_load(db, engine, folder):
    header = "id,n,d\n"
    table = Table(db, engine, saved(db, folder, {"a.csv": header + "1,1.25,2024-01-02\n"}))
    rows = ["5000000000,1,", "1.5,1,", "2,1.255,", "2,x,", "2,1,2024-02-30", "2,1,01/02/2024", "2,1", "2,1,,x"]
    swapped = [] if engine.dialect == "mariadb" else ["n,id,d\n1,2,\n"]
    for text in [*(f"{header}{row}\n" for row in rows), *swapped]:
        (folder / "a.csv").write_text(text)
        statements = table.render(folder)
        with pytest.raises(Exception, match=r"(?i)value|convert|header|column|malformed|parse|subquery|truncated"):
            table.run(statements)
        assert table.rows() == [], text
        if engine.dialect == "mariadb":
            table.run(statements[-1:])
    (folder / "a.csv").write_text(header + "2,1,\n")
    assert len(table.load(folder).rows()) == 1


def test_ndjson(db, engine, folder):
    first = (
        '{"id": 1, "n": 12345678901234567890.123, "v": "a\\n\\"1\\"", "s": {"x": 1, "t": ["a", null]}, '
        '"l": [{"k": true}]}\n\n'
        '{"v": "", "id": 2, "s": {"x": null, "t": []}, "l": [], "d": "25/03/2024", "mixed": 1.50}\n'
    )
    second = '{"ID": 3, "s": {"t": ["é"], "X": 9007199254740993}, "l": [], '
    second += '"at": "2024-01-02T03:04:05+02:00", "mixed": "x"}\n'
    profile_id = saved(db, folder, {"a.ndjson": first, "b.ndjson": second}, "ndjson")
    if engine.dialect not in JSON_ENGINES:
        assert db.fails("SELECT render_load(%s, %s, %s)", profile_id, engine.dialect, folder).sqlstate == "0A000"
        return
    table = Table(db, engine, profile_id).load(folder)
    # As jsonb a key keeps its file's case. A struct has one name for it.
    [(scanned, loaded)] = (changed := changes(db, table, folder, "ndjson")).pop("s")
    assert same({key.lower(): value for key, value in scanned.items()}, loaded)
    assert changed == {}
    for row in [{"id": 2**40}, {"id": 1.5}, {"id": 4, "s": {"x": "y"}}, {"id": 4, "l": 1}]:
        (folder / "a.ndjson").write_text(json.dumps(row))
        statements = table.render(folder)
        with pytest.raises(Exception, match=r"(?i)value|convert|array|malformed|parse"):
            table.run(statements)


def test_a_sync_loads_each_file_once(db, engine, folder):
    profile_id = saved(db, folder, {"a.csv": "id,v\n1,a\n"})
    for name, text in [("b.csv", "id,v\n2,b\n"), ("c.csv", "id,v\n3,c\n")]:
        (folder / name).write_text(text)
        db.execute("SELECT refresh_profile(%s)", profile_id)
        steps = db.execute("SELECT statement, run FROM render_sync(%s, %s, %s)", profile_id, engine.dialect, folder)
        for statement, _ in (steps := steps.fetchall()):
            engine.execute(statement)
        db.execute("SELECT mark_synced(%s, %s, %s)", profile_id, engine.dialect, steps[0][1])
    assert sorted(row["id"] for row in engine.read("t")) == [1, 2, 3]


@pytest.mark.parametrize(
    ("text", "options"),
    [("id\tv\n1\t\\N\n", {"quote": "", "escape": "\\"}), ("id,v\n1,a\n2,b,c\n3,d\n", {"max_rejects": 1})],
)
def test_what_no_engine_reads(db, folder, text, options):
    profile_id = saved(db, folder, {"a.csv": text}, **options)
    for dialect in ["duckdb", "snowflake", "mysql"]:
        error = db.fails("SELECT render_load(%s, %s, '@s/')", profile_id, dialect)
        assert (error.sqlstate, '"a.csv"' in error.message_primary) == ("0A000", True)


@pytest.mark.parametrize("dialect", ["redshift", "snowflake", "bigquery", "databricks", "mysql"])
@pytest.mark.parametrize("format", ["csv", "ndjson"])
def test_the_inserts_parse(db, folder, dialect, format):
    if (dialect, format) == ("mysql", "ndjson"):
        format = "csv"
    text = awkward(3, range(40), NAMES) if format == "csv" else '{"id": 1, "s": {"l": [1.5]}, "d": "2024-01-02"}\n'
    location = "gs://b/x/" if dialect == "bigquery" else "s3://b/x/"
    statements = load(db, saved(db, folder, {f"a.{format}": text}, format), dialect, location)
    [insert] = [statement for statement in statements if statement.startswith("INSERT")]
    assert isinstance(sqlglot.parse_one(insert, read=dialect), sqlglot.exp.Insert)
