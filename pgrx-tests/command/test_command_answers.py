"""The command answers as the SQL functions do."""

import json
import re
import shutil

import pyarrow as pa
import pytest

from harness.cluster import CHECKOUT
from harness.command import error, output, rows, run
from samples.small import write

ENDED = {"terminator": True}


@pytest.fixture
def orders(folder):
    return shutil.copytree(CHECKOUT / "examples/orders", folder / "orders")


@pytest.fixture
def days(folder):
    """One column widens, one grows, one shrinks, one leaves and one arrives."""
    old = write(folder / "monday", id=pa.array([1], pa.int32()), note=["a"], city=["c" * 99], fax=["1"])
    return old, write(folder / "tuesday", id=[2**40], note=["n" * 99], city=["c"], email=["e"])


def script(statements):
    assert statements
    return "".join(f"{statement}\n" for statement in statements)


def as_told(level, message, detail, hint):
    parts = {level: message, "detail": detail, "hint": hint}
    return "".join(f"{label}: {text}\n" for label, text in parts.items() if text)


def saved(source, *arguments):
    file = source.with_suffix(".profile.json")
    run("profile", source, "--save", file, *arguments)
    return file


def test_profile(db, orders):
    expected = db.rows("SELECT * FROM profile_source(%s)", orders)
    assert [list(row.items()) for row in rows("profile", orders)] == [list(row.items()) for row in expected]
    assert rows("profile", saved(orders)) == expected
    header, _, *lines = output("profile", orders).splitlines()
    assert header.split() == list(expected[0])
    assert [line.split()[1] for line in lines] == [row["column_name"] for row in expected]


def test_ddl_and_its_warnings_in_every_dialect(db, orders):
    id, file = db.value("SELECT save_profile('orders', %s)", orders), saved(orders)
    for dialect in db.column("SELECT dialect FROM profile_dialects()"):
        expected = script(db.column("SELECT render_ddl(%s, %s, NULL, %s)", id, dialect, ENDED))
        for given in (orders, file):
            done = run("ddl", given, "--dialect", dialect)
            assert (done.stdout, done.stderr.count("warning: ")) == (expected, len(db.warnings))


@pytest.mark.parametrize("dialect", ["duckdb", "redshift", "snowflake"])
def test_copy(db, orders, dialect):
    call = "SELECT render_load(save_profile('orders', %s), %s, 's3://lake/orders/', 'raw.o', %s)"
    expected = script(db.column(call, orders, dialect, ENDED))
    assert (
        output("copy", orders, "--dialect", dialect, "--location", "s3://lake/orders/", "--table", "raw.o") == expected
    )


def test_copy_for_postgresql_needs_a_stored_profile(orders):
    assert "stored profile" in error("copy", orders, "--dialect", "postgresql", "--location", orders)


def test_diff_of_each_pairing(db, days):
    old, new = days
    old_id, new_id = (db.value("SELECT save_profile(%s, %s)", day.name, day) for day in days)
    to_source = db.rows("SELECT * FROM diff_source(%s, %s)", old_id, new)
    to_profile = db.rows("SELECT * FROM diff_profiles(%s, %s)", old_id, new_id)
    assert {row["change"] for row in to_profile} - {row["change"] for row in to_source} == {"length_shrank"}
    options = {"renames": {"fax": "email"}, "reset": True}
    renamed = db.rows("SELECT * FROM diff_source(%s, %s, options => %s)", old_id, new, options)
    for before in (old, saved(old)):
        assert rows("diff", before, new) == to_source
        assert rows("diff", before, saved(new)) == to_profile
        assert rows("diff", before, new, "-o", 'renames={"fax": "email"}', "-o", "reset=true") == renamed


@pytest.mark.parametrize("dialect", ["postgresql", "redshift"])
def test_alter_of_each_pairing(db, days, dialect):
    old, new = days
    for day in days:
        id = db.value("SELECT save_profile('monday', %s)", day)
    options = ENDED | {"drop_columns": True}
    expected = db.rows("SELECT * FROM render_alter(%s, %s, options => %s)", id, dialect, options)
    arguments = ("--dialect", dialect, "--option", "drop_columns=true")
    for before in (old, saved(old)):
        for after in (new, saved(new)):
            assert rows("alter", before, after, *arguments) == expected
    assert output("alter", old, new, *arguments) == script([row["statement"] for row in expected])
    assert output("alter", old, old, *arguments) == ""


def test_alter_from_an_exported_table(db, days, folder):
    db.execute("CREATE TABLE t (id integer, note varchar(500), city text NOT NULL)")
    file = folder / "table.profile.json"
    file.write_text(db.value("SELECT export_profile(save_profile('t', 't', 'table'))::text"))
    call = "SELECT * FROM render_alter(save_profile('new', %s), 'postgresql', NULL, 't', %s)"
    expected = db.rows(call, days[1], ENDED | {"from_profile": "t"})
    assert expected and rows("alter", file, days[1], "--dialect", "postgresql") == expected


def test_report(db, days):
    def articles(page):
        """Without the times and authors of versions, which only a server has."""
        return re.findall(r"<pre.*?</pre>", page, re.DOTALL)

    old, new = days
    page = db.value("SELECT render_report(save_profile('monday', %s), %s)", old, {"dialect": "redshift"})
    assert articles(page) and articles(output("report", old, "-o", "dialect=redshift")) == articles(page)
    namesake = write(new / "monday", other=[1])
    assert re.findall(r'href="#profile-\d+">(\w+)', output("report", old, namesake)) == ["monday", "monday_2"]
    file = saved(old)
    write(old, "later.parquet", coupon=["x"])
    assert "was added as" in output("report", file, old)


def test_a_saved_file_is_the_export_of_the_same_saves(db, days, folder):
    file = folder / "kept.profile.json"
    for day in days:
        assert rows("profile", day, "--save", file) == db.rows("SELECT * FROM profile_source(%s)", day)
        exported = db.value("SELECT export_profile(save_profile('monday', %s)) - 'created_by' - 'updated_by'", day)
        assert json.loads(file.read_text()) == exported


def test_a_saved_file_is_imported_and_refreshed(db, folder):
    (folder / "people.csv").write_text("id;score\n1;0\n")
    options = ("--format", "csv", "-o", "delimiter=;", "-o", "null=0")
    run("profile", "people.csv", *options, "--save", "p.profile.json", cwd=folder)
    (folder / "people.csv").write_text("id;score\n1;0\n2;0\n")
    id = db.value("SELECT refresh_profile(import_profile(%s))", (folder / "p.profile.json").read_text())
    profile = db.value("SELECT export_profile(%s)", id)
    assert (profile["profile_name"], profile["columns"][1]["measured"]["null_count"]) == ("people", 2)


def test_an_export_of_the_first_release(db):
    file = CHECKOUT / "pgrx-tests/releases/0.1.0/orders.profile.json"
    expected = db.column("SELECT render_ddl(import_profile(%s), 'snowflake', NULL, %s)", file.read_text(), ENDED)
    assert output("ddl", file, "--dialect", "snowflake") == script(expected)


@pytest.mark.parametrize(
    "typed, reading, rendering",
    [
        (["delimiter=;", "skip=1", "header=false"], {"delimiter": ";", "skip": 1, "header": False}, {}),
        (["null=0"], {"null": "0"}, {}),
        (["null=null"], {"null": "null"}, {}),
        (['null=["0", "null"]', "skip=null"], {"null": ["0", "null"]}, {}),
        (["quote=", 'delimiter=";"'], {"quote": "", "delimiter": ";"}, {}),
        (['column_types={"a": "text"}', "terminator=false"], {}, {"column_types": {"a": "text"}, "terminator": False}),
    ],
)
def test_options(db, folder, typed, reading, rendering):
    (file := folder / "t.csv").write_text("a;b;c\n1;0;null\n2;0;7\n")
    call = "SELECT render_ddl(save_profile('t', %s, 'csv', %s), 'duckdb', NULL, %s)"
    expected = script(db.column(call, file, reading, ENDED | rendering))
    assert output("ddl", file, "--format=csv", "--dialect=duckdb", *(f"--option={pair}" for pair in typed)) == expected


def test_errors_and_warnings_have_the_same_words(db, folder):
    (broken := folder / "broken.parquet").write_bytes(b"PAR1 and no more")
    mixed = write(write(folder / "mixed", "a.parquet", v=[1]), "b.parquet", v=["x"])
    for source, options in [(broken, {}), (mixed, {"strict": True}), (mixed, {"threads": 0}), (mixed, {"x": 1})]:
        told = db.fails("SELECT * FROM profile_source(%s, options => %s)", source, options)
        typed = [f"--option={key}={json.dumps(value)}" for key, value in options.items()]
        expected = as_told("error", told.message_primary, told.message_detail, told.message_hint)
        assert error("profile", source, *typed) == expected
    db.execute("SELECT * FROM profile_source(%s)", mixed)
    (warning,) = db.warnings
    assert run("profile", mixed).stderr == as_told("warning", *warning.split("\n"))
