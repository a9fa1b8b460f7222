"""Whatever the source of a `table` profile may hold, the rendered table takes."""

import sqlite3
from datetime import datetime
from decimal import Decimal

import duckdb
import pytest

from calls import alter_steps, ddl, decisions, warned

LABEL = "a label that no row has used yet, with é and 😀"
SOURCE = f"""
CREATE TYPE mood AS ENUM ('ok', '{LABEL}');
CREATE DOMAIN code AS varchar(40);
CREATE DOMAIN grid AS integer[][];
CREATE TABLE source (
    gone integer, id integer, region char(3), email varchar(254), amount numeric, price numeric(30,4), note text,
    cells integer[][], board grid, mood mood, moods mood[], code code, flags bit(70), seen timestamp(3), wait interval,
    amounts numeric[], PRIMARY KEY (region, id));
ALTER TABLE source DROP gone;
COMMENT ON COLUMN source.email IS 'It''s where we write';
INSERT INTO source (id, region, email, note, mood, code) VALUES (1, 'a', 'a@b.c', 'n', 'ok', 'c');
"""
EXTREMES = {
    "id": -(2**31),
    "region": "😀" * 3,
    "email": "😀" * 254,
    "amount": Decimal("9" * 20 + "." + "9" * 18),
    "price": Decimal("-" + "9" * 26 + ".9999"),
    "note": "n" * 200_000,
    "cells": [[1, None], [3, 2**31 - 1]],
    "board": [[1], [2]],
    "mood": LABEL,
    "moods": [LABEL, "ok"],
    "code": "é" * 40,
    "flags": "10" * 35,
    "seen": datetime(9999, 12, 31, 23, 59, 59, 999000),
}


@pytest.fixture
def source(db):
    db.execute(SOURCE)
    return save(db)


def save(db, table="source"):
    return db.value("SELECT save_profile(%s, %s, 'table')", table, table)


def types(db, profile, dialect, **options):
    return {name: row["target_type"] for name, row in decisions(db, profile, dialect, **options).items()}


def test_postgresql_takes_every_row_that_the_source_does(db, source):
    db.execute(";".join(ddl(db, source, "postgresql", "target", strict=True)))
    extremes = EXTREMES | {
        "amount": Decimal("9" * 3000 + "." + "9" * 2000),
        "wait": "-178000000 years -2147483648 days -0.000001 seconds",
        "amounts": [Decimal("1e1500"), Decimal("1e-1500")],
    }
    marks = ", ".join(["%s"] * len(extremes))
    db.connection.execute(f"INSERT INTO source ({', '.join(extremes)}) VALUES ({marks})", list(extremes.values()))
    db.execute("INSERT INTO target SELECT * FROM source")
    rows = "SELECT (to_jsonb(t) || jsonb_build_object('region', rtrim(region)))::text FROM {} t ORDER BY id"
    assert db.column(rows.format("target")) == db.column(rows.format("source"))
    assert db.value("SELECT col_description('target'::regclass, 3)") == "It's where we write"
    assert db.value(db.value("SELECT render_measure(%s, 'postgresql', 'target')", source))


def test_duckdb_takes_the_extremes(db, source):
    with duckdb.connect() as target:
        target.execute(";".join(ddl(db, source, "duckdb", "target")))
        names, values = ", ".join(EXTREMES), list(EXTREMES.values())
        target.execute(f"INSERT INTO target ({names}) VALUES ({', '.join('?' * len(values))})", values)
        assert target.execute(f"SELECT {names} FROM target").fetchall() == [tuple(values)]
        comments = target.execute("SELECT column_name, comment FROM duckdb_columns() WHERE comment IS NOT NULL")
        assert comments.fetchall() == [("email", "It's where we write")]
    assert warned(decisions(db, source, "duckdb")) == {"amount", "amounts"}


def test_widths_count_what_the_target_counts(db, source):
    redshift, snowflake = types(db, source, "redshift"), types(db, source, "snowflake")
    assert (redshift["email"], snowflake["email"]) == ("VARCHAR(1016)", "VARCHAR(254)")
    assert (snowflake["mood"], snowflake["flags"]) == (f"VARCHAR({len(LABEL)})", "VARCHAR(70)")
    assert (snowflake["code"], snowflake["amount"]) == ("VARCHAR(40)", "NUMBER(38,18)")
    assert "may not fit" in decisions(db, source, "redshift")["note"]["warning"]


def test_measured_sizes_are_those_of_a_query(db, source):
    query = db.value("SELECT save_profile('query', 'TABLE source', 'query')")
    for dialect in db.column("SELECT dialect FROM profile_dialects()"):
        assert types(db, source, dialect, sizes="measured") == types(db, query, dialect), dialect
    assert types(db, source, "snowflake", sizes="measured")["email"] == "VARCHAR(16)"


def test_values_decide_where_the_declaration_is_silent(db):
    db.execute("""
        CREATE TABLE t (big numeric, fine numeric, deep integer[], mixed integer[]);
        INSERT INTO t VALUES (1e29, 1e-25, '{{1}}', '{1}'), (1, 1, '{}', '{{1}}')""")
    profile = save(db, "t")
    expected = {"big": "DECIMAL(38,8)", "fine": "DECIMAL(38,25)", "deep": "INTEGER[][]", "mixed": "JSON"}
    assert types(db, profile, "duckdb") == expected
    assert warned(decisions(db, profile, "duckdb")) == {"big", "fine", "mixed"}


def test_comments_can_be_replaced_or_left_out(db, source):
    assert "where we write" not in "".join(ddl(db, source, "duckdb", comments=False))
    given = "".join(ddl(db, source, "duckdb", comments={"id": "The number"}))
    assert "where we write" in given and "The number" in given


def test_a_document_keeps_the_declarations(db, source):
    document = db.value("SELECT export_profile(%s)", source)
    measured = {column["name"]: column["measured"] for column in document["columns"]}
    assert {name: it["key_position"] for name, it in measured.items() if "key_position" in it} == {"region": 1, "id": 2}
    assert measured["mood"]["declaration"]["labels"] == ["ok", LABEL]
    copy = db.value("SELECT import_profile(%s, %s)", document, {"profile_name": "copy"})
    for dialect in ("postgresql", "duckdb", "redshift"):
        assert ddl(db, copy, dialect, "t") == ddl(db, source, dialect, "t")


def test_gaining_the_declarations_is_no_drift(db, source):
    document = db.value("SELECT export_profile(%s)", source)
    for column in document["columns"]:
        for key in ("key_position", "comment", "declaration"):
            column["measured"].pop(key, None)
    old = db.value("SELECT import_profile(%s, %s)", document, {"profile_name": "old"})
    assert types(db, old, "duckdb") == types(db, source, "duckdb", sizes="measured")
    db.execute("SELECT save_profile('old', 'source', 'table')")
    assert db.column("SELECT version FROM v_sql_profile_version WHERE profile_id = %s", old) == [1]
    assert ddl(db, old, "duckdb", "t") == ddl(db, source, "duckdb", "t")


def test_alters_follow_the_declarations(db, source):
    db.execute(";".join(ddl(db, source, "postgresql", "target")))
    db.execute(f"ALTER TYPE mood ADD VALUE '{'x' * 63}'")
    save(db)
    assert db.rows("SELECT column_name, change FROM v_sql_profile_drift") == [
        {"column_name": "mood", "change": "length_grew"}
    ]
    [step] = alter_steps(db, source, "postgresql", table="target")
    db.execute(step["statement"])
    db.execute("INSERT INTO target (id, region, mood) VALUES (1, 'a', %s)", "x" * 63)


def test_a_real_table_need_only_hold_the_values(db):
    db.execute("""
        CREATE TABLE wide (a varchar(254), n numeric); INSERT INTO wide VALUES ('a', 1.5);
        CREATE TABLE narrow (a varchar(20), n numeric(5,2)); INSERT INTO narrow VALUES ('a', 1.5)""")
    wide, narrow = save(db, "wide"), save(db, "narrow")
    assert db.rows("SELECT * FROM diff_table(%s, 'narrow')", wide) == []
    assert alter_steps(db, wide, "postgresql", from_profile=narrow) == []


def test_sqlite_takes_what_it_has_no_type_for_as_text(db, source):
    target = sqlite3.connect(":memory:")
    target.executescript(";".join(ddl(db, source, "sqlite", "target")))
    amount = "9" * 100 + "." + "9" * 100
    target.execute("INSERT INTO target (id, region, amount) VALUES (1, 'a', ?)", [amount])
    assert target.execute("SELECT amount FROM target").fetchall() == [(amount,)]
    target.close()


@pytest.mark.parametrize("dialect", ["mysql", "sqlserver", "oracle", "db2"])
def test_a_key_of_unlimited_text_is_left_out_where_it_cannot_be_indexed(db, dialect):
    db.execute("CREATE TABLE t (k text PRIMARY KEY)")
    assert "PRIMARY KEY" not in "".join(ddl(db, save(db, "t"), dialect))
    assert any("key" in warning for warning in db.warnings)


@pytest.mark.parametrize(
    ("before", "after", "value"),
    [
        ("numeric(10,2)", "numeric", "1" + "0" * 40 + ".001"),
        ("integer[]", "bigint[]", "{9223372036854775807}"),
        ("varchar(3)", "text", "x" * 99),
        ("bit(1)", "varbit(40)", "1" * 40),
    ],
)
def test_postgresql_follows_a_wider_declaration(db, before, after, value):
    first = "{1}" if before.endswith("]") else "1"
    db.execute(f"CREATE TABLE t (a {before}); INSERT INTO t VALUES ('{first}')")
    profile = save(db, "t")
    db.execute(";".join([*ddl(db, profile, "postgresql", "target"), "INSERT INTO target TABLE t"]))
    db.execute(f"ALTER TABLE t ALTER a TYPE {after}")
    save(db, "t")
    for step in alter_steps(db, profile, "postgresql", table="target"):
        db.execute(step["statement"])
    db.execute("INSERT INTO target VALUES (%s)", value)
    assert set(db.column("SELECT a::text FROM target")) == {db.value("SELECT a::text FROM t"), value}
