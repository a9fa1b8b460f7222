"""Table names, column names, legacy rows and the options of render_ddl."""

import pytest

from calls import ddl, decisions, figures, save, save_as_engine, warned
from samples.small import write

TEXT = ("12|VARCHAR", 16, 0)


@pytest.fixture
def simple(db):
    return save_as_engine(db, [("id", "4|INTEGER", 16, 0), ("Name", *TEXT)], "a.b")


@pytest.mark.parametrize(
    ("dialect", "given", "expected"),
    [
        ("postgres", None, '"a.b"'),
        ("POSTGRESQL", "Sales.Orders", '"sales"."orders"'),
        ("snowflake", 'db . "my ""s""".t', '"DB"."my ""s"""."T"'),
        ("clickhouse", "[Db].`a``b`", "`Db`.`a\\`b`"),
    ],
)
def test_table_names(db, simple, dialect, given, expected):
    assert ddl(db, simple, dialect, given)[0].startswith(f"CREATE TABLE {expected} (")


@pytest.mark.parametrize("given", ["", "a.", "a b", "a.b.c.d", '"open', "t; DROP TABLE u"])
def test_invalid_table_names(db, simple, given):
    assert db.fails("SELECT render_ddl(%s, 'postgresql', %s)", simple, given).sqlstate == "42602"


def test_options_in_the_place_of_a_name(db, simple):
    for call in ("render_ddl(1, 'duckdb', '{\"temporary\": true}')", "profile_source('/x', '{}')"):
        assert "options =>" in db.fails(f"SELECT {call}").message_hint


def test_options_together(db, simple):
    options = {"temporary": True, "if_not_exists": True, "terminator": True, "name_case": "upper"}
    assert ddl(db, simple, "postgresql", "t", comments={"name": "it's"}, column_types={"ID": "int8"}, **options) == [
        'CREATE TEMPORARY TABLE IF NOT EXISTS "T" (\n    "ID" int8,\n    "NAME" VARCHAR(16)\n);',
        "COMMENT ON COLUMN \"T\".\"NAME\" IS 'it''s';",
    ]
    assert "COMMENT 'x'" in ddl(db, simple, "snowflake", comments=True)[0]


@pytest.mark.parametrize(
    "options", [{"column_types": {"id": "int); DROP TABLE t; --"}}, {"comments": {"nope": "x"}}, {"terminator": "x"}]
)
def test_wrong_options(db, simple, options):
    assert db.fails("SELECT render_ddl(%s, 'postgresql', options => %s)", simple, options).sqlstate == "22023"


def test_partitions_can_be_left_out(db, folder):
    profile_id = save(db, write(folder, "day=1/data.parquet", a=[1]))
    assert list(decisions(db, profile_id, "duckdb")) == ["a", "day"]
    assert list(decisions(db, profile_id, "duckdb", partitions=False)) == ["a"]


def test_replacement_names_are_distinct_and_stable(db):
    names = ["é" * 40 + "a", "é" * 40 + "b", "ID", "id", "xmin", ""]
    first = figures(decisions(db, save_as_engine(db, [(name, *TEXT) for name in names]), "postgresql"), "target_name")
    assert len(set(first.values())) == len(names)
    assert all(len(name.encode()) <= 63 for name in first.values())
    other = save_as_engine(db, [(name, *TEXT) for name in ["new", *names[1:]]], "other")
    second = figures(decisions(db, other, "postgresql"), "target_name")
    assert all(second[name] == first[name] for name in names[1:])


def test_legacy_rows(db):
    rows = {
        "tiny": (("-6|TINYINT", 16, 0), "SMALLINT"),
        "total": (("3|DECIMAL", 16, 4), "DECIMAL(16,4)"),
        "small": (("3|DECIMAL", 16, 20), "DECIMAL(21,20)"),
        "clamped": (("2|NUMERIC", 64, 18), "DECIMAL(38,18)"),
        "unset": (("2|NUMERIC", 16, -127), "DECIMAL(32,16)"),
        "hundreds": (("2|NUMERIC", 16, 2046), "DECIMAL(16,0)"),
        "offset": (("-155|DATETIMEOFFSET", 64, 7), "TIMESTAMPTZ"),
        "capped": (("2011|NCLOB", 65532, 0), "VARCHAR(65535)"),
        "blanked": (("-3|VARBINARY", 0, 0), "VARBYTE(16777216)"),
        "unknown": (("4242|NEW", 32, None), "VARCHAR(32)"),
    }
    columns = decisions(db, save_as_engine(db, [(name, *row[0]) for name, row in rows.items()]), "redshift")
    assert figures(columns, "target_type") == {name: row[1] for name, row in rows.items()}
    assert warned(columns) == {"clamped", "offset", "capped", "unknown"}


def test_too_many_and_no_columns(db, folder):
    wide = save(db, write(folder, **{f"c{n}": [1] for n in range(1601)}))
    assert db.fails("SELECT render_ddl(%s, 'redshift')", wide).sqlstate == "54011"
    assert db.fails("SELECT render_ddl(%s, 'redshift')", save_as_engine(db, [], "empty")).sqlstate == "55000"
