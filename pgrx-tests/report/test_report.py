"""What `render_report` puts on the page."""

import re

import pytest

from calls import save_as_engine, wording

ID, NOTE, END = ("id", "INTEGER", 10, 0), ("note", "VARCHAR", 20, 0), ("eltm_txid", "BIGINT", 19, 0)


def report(db, profile_id=None, **options):
    return db.value("SELECT render_report(%s, %s)", profile_id, options)


def listed(html):
    return re.findall(r'<tr data-id="\d+"><th scope="row">(?:<a [^>]*>)?(.*?)<', html)


def test_an_empty_database_says_how_to_begin(empty_db):
    empty_db.execute("CREATE EXTENSION schema_profile")
    assert "setup_profile_storage()" in report(empty_db)
    empty_db.execute("SELECT setup_profile_storage()")
    assert "No profiles yet" in report(empty_db)


def test_the_engines_rows_before_and_after_setup(old_db):
    old_db.execute("CREATE EXTENSION schema_profile")
    before = report(old_db, dialect="redshift")
    assert len(listed(before)) == old_db.value("SELECT count(*) FROM t_sql_profile_table") > 0
    assert all(text in before for text in ("No history is kept yet", "<i>unknown</i>", "CREATE TABLE"))
    old_db.execute("SELECT setup_profile_storage()")
    assert "Nothing needs you" not in before
    assert listed(report(old_db, dialect="redshift")) == listed(before)


def test_one_profile(db):
    save_as_engine(db, [ID], "other")
    html = report(db, save_as_engine(db, [NOTE], "chosen"))
    assert ">chosen</h2>" in html and ">other<" not in html and 'id="overview"' not in html
    assert "999" in wording(db.fails("SELECT render_report(999)"))


@pytest.mark.parametrize(("name", "found"), [("SALES", ["eu_sales", "sales_us"]), ("eu*les", ["eu_sales"]), ("z", [])])
def test_option_name(db, name, found):
    for each in ("sales_us", "eu_sales", "stock"):
        save_as_engine(db, [ID], each)
    html = report(db, name=name)
    assert listed(html) == found
    assert ("No profile has such a name" in html) == (not found)


def test_option_dialect(db):
    save_as_engine(db, [ID])
    html = report(db, dialect=["snowflake", "redshift", "snowflake"])
    assert re.findall("<option>(.*?)<", html) == ["snowflake", "redshift"]
    assert report(db).count("<option>") == db.value("SELECT count(*) FROM profile_dialects()")
    for bad in ({"dialect": "nope"}, {"dialect": []}, {"dialect": 1}, {"nmae": "x"}):
        assert db.fails("SELECT render_report(NULL, %s)", bad).sqlstate != "XX000"


def test_breaking_changes_come_first_then_other_changes(db):
    for name, later in (("z_broken", [ID, END]), ("m_grown", [ID, NOTE, ("more", "INTEGER", 10, 0), END]), ("a", None)):
        save_as_engine(db, [ID, NOTE, END], name)
        if later:
            save_as_engine(db, later, name)
    assert listed(report(db)) == ["z_broken", "m_grown", "a"]


def test_a_profile_whose_details_do_not_fit_keeps_its_lines(db):
    for name in "abc":
        save_as_engine(db, [ID, NOTE, END], name)
        save_as_engine(db, [ID, END], name)
    # Digests do not compress, so a long source fills the page cheaply.
    text = "(SELECT string_agg(md5(n::text), '') FROM generate_series(1, 170000) n)"
    path = f"translate(encode(convert_to({text}, 'UTF8'), 'base64'), E'\\n', '')"
    db.execute(f"UPDATE t_sql_profile_table SET data_object_path = {path}")
    html = report(db, dialect="redshift")
    assert len(html) < 10_000_000 and listed(html) == ["c", "b", "a"]
    assert html.count("<article") == 2 and "The details of 1 of 3 profiles are left out" in html
    assert "<b>a</b>" in html and "<code>note</code> is gone" in html
