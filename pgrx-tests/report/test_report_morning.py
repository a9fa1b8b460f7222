"""What the report says needs a person, read in Chromium."""

import re
from uuid import uuid4

import pytest
from playwright.sync_api import expect

from calls import save, save_as_engine
from samples.files import write

pytestmark = pytest.mark.browser

ID, NOTE, END = ("id", "INTEGER", 10, 0), ("note", "VARCHAR", 20, 0), ("eltm_txid", "BIGINT", 19, 0)
MORE = ("more", "INTEGER", 10, 0)


def versions(db, name, *lists):
    return [save_as_engine(db, [*columns, END], name) for columns in lists][-1]


def age(db, interval):
    """Moves all that has happened into the past."""
    for table, column in ("version", "created_at"), ("change", "changed_at"), ("run", "run_at"):
        db.execute(f"UPDATE t_sql_profile_{table} SET {column} = {column} - %s::interval", interval)


def lines(page, section="#recent"):
    return [" ".join(text.split()) for text in page.locator(f"{section} li").all_inner_texts()]


def topics(page):
    return page.locator("#recent .badge").all_inner_texts()


def scripts(page, profile_id, dialect):
    page.goto(f"{page.url.split('#')[0]}#profile-{profile_id}")
    page.locator(".profile:visible select").select_option(dialect)
    return page.locator(".script:visible")


def test_a_break_is_not_hidden_by_the_saves_after_it(db, open_report):
    versions(db, "t", [ID, NOTE], [ID], *[[ID, MORE], [MORE, ID]] * 17)
    page = open_report(dialect="redshift")
    expect(page.locator(".tally")).to_contain_text("1 breaking")
    expect(page.locator("#profiles .last .badge")).to_have_text("breaking")
    page.locator("#recent").get_by_role("link", name="note").click()
    expect(page.locator(".sought")).to_contain_text("note is gone")
    expect(page.locator(".sought")).to_be_in_viewport()


def test_older_matters_stand_apart_and_since_moves_the_period(db, open_report):
    db.execute("SET TimeZone = 'Asia/Tokyo'")
    versions(db, "old", [ID, NOTE], [ID])
    age(db, "720 hours")
    page = open_report()
    expect(page.locator("#calm h2")).to_have_text("Nothing needs you")
    expect(page.locator("#period")).to_have_text(re.compile("from .* JST to .* JST"))
    versions(db, "new", [ID, MORE], [ID])
    page = open_report()
    [recent], [older] = lines(page), lines(page, "#older")
    assert re.fullmatch("breaking new more is gone.* JST", recent)
    assert re.fullmatch("breaking old note is gone.* 30 days ago, .* JST", older)
    expect(page.locator(".tally")).to_contain_text("1 breaking")
    for since in "40 days", "2020-01-01", "-infinity":
        assert topics(open_report(since=since)) == ["breaking", "breaking"]
    for bad in "soon", 3, "2999-01-01":
        assert db.fails("SELECT render_report(NULL, %s)", {"since": bad}).sqlstate == "22023"


def test_limits_and_unfinished_profiles_are_seen_from_the_list(db, folder, open_report):
    save(db, write(folder / "a.parquet", {"near": ["x" * 63]}), "near")
    save(db, write(folder / "b.parquet", {"past": ["x" * 70_000]}), "past")
    versions(db, "half", [ID, NOTE])
    save_as_engine(db, [ID], "half")
    page = open_report()
    assert page.locator("#profiles .needs").all_inner_texts() == ["unfinished", "past the cap", "nearly full"]
    assert lines(page)[1:] == ["past the cap past past 70,000 of 65,532 bytes", "nearly full near near 63 of 64 bytes"]
    page.click("#profiles a:text-is('past')")
    expect(page.locator(".profile:visible")).not_to_contain_text("nearly full")


def test_runs_alerts_rejects_and_targets(db, folder, open_report):
    write(folder / "1.parquet", {"id": ["1", "2"], "note": ["a", None]})
    profile_id = save(db, folder)
    db.execute("SELECT mark_synced(%s, 'redshift', 1)", profile_id)
    write(folder / "2.parquet", {"id": ["3", "secret"]})
    db.execute("CREATE TABLE t (id integer, note text)")
    db.execute("SELECT sync_profile(%s, 't', %s)", profile_id, {"max_rejects": 1})
    (folder / "3.parquet").write_bytes(b"PAR1 cut short")
    db.execute("CALL refresh_profiles()")
    page = open_report()
    assert topics(page) == ["column missing", "failed run", "rejects", "target behind"]
    missing, failed, rejects, behind = lines(page)
    assert " t note " in missing and "3.parquet" in failed and "t id \u2013 1 row left out of t" in rejects
    assert "t on redshift is" in behind and "1 file behind" in behind
    assert "secret" not in page.content()
    page.click("#profiles a")
    expect(page.locator(".runs tbody tr").last).to_contain_text("25.0%")
    assert [chart.locator("span").count() for chart in page.locator(".chart").all()] == [3, 3]


def test_a_role_without_history_is_told_so(db, open_report):
    versions(db, "t", [ID, NOTE], [ID])
    role = f"reader_{uuid4().hex}"
    db.execute(f"CREATE ROLE {role}; GRANT SELECT ON t_sql_profile_table, t_sql_profile_column TO {role}")
    db.execute(f"SET ROLE {role}")
    page = open_report()
    expect(page.locator("#sight")).to_contain_text(re.compile(f"not visible to role {role}.*postgres", re.DOTALL))
    expect(page.locator("#profiles .last")).to_have_text("not visible")
    page.click("#profiles a")
    expect(page.locator(".profile")).to_contain_text("may have left them unfinished")
    assert not re.search("breaking|Nothing|setup_profile_storage", page.locator("main").text_content())


def test_alters_start_from_the_targets_version_or_the_periods(db, folder, open_report):
    def night(**columns):
        return save(db, write(folder / f"{len(list(folder.iterdir()))}.parquet", {"id": [1], **columns}).parent)

    profile_id = night(note=["a"])
    db.execute("SELECT mark_synced(%s, 'snowflake', 1, 'raw.t')", profile_id)
    night(note=["a"], early=[1])
    age(db, "3 days")
    night(note=["a"], early=[1], late=[1])
    night(note=["a" * 100], early=[1], late=[1])
    page = open_report()
    of_period = scripts(page, profile_id, "redshift").last.inner_text()
    assert "from version 2" in of_period and '"late"' in of_period and '"note"' in of_period
    assert "early" not in of_period
    of_target = scripts(page, profile_id, "snowflake").last.inner_text()
    assert "raw.t from version 1" in of_target and '"RAW"."T"' in of_target and '"EARLY"' in of_target


@pytest.mark.parametrize(
    ("later", "told", "step"),
    [({"id": [1]}, "Gone from the source: note", "DROP"), ({"id": ["x"], "note": ["a"]}, "No type holds", "TYPE")],
)
def test_the_call_that_a_decision_needs_runs(db, folder, open_report, later, told, step):
    save(db, write(folder / "a.parquet", {"id": [1], "note": ["a"]}))
    profile_id = save(db, write(folder / "b.parquet", later))
    script = scripts(open_report(), profile_id, "postgresql").last
    expect(script).to_contain_text(told)
    expect(script).not_to_contain_text("needs no change")
    assert step in " ".join(db.column(script.locator(".call").inner_text()))


def test_search_and_dialect_outlast_a_reload_and_travel_with_a_link(db, open_report):
    versions(db, "orders", [ID])
    versions(db, "stock", [NOTE])
    page = open_report()
    page.fill("#search", "orders")
    page.click("#profiles a:visible")
    page.locator("select:visible").select_option("mysql")
    link = page.url
    for come_back in page.go_back, lambda: page.goto(link):
        page.goto("about:blank")
        come_back()
        expect(page.locator("select:visible")).to_have_value("mysql")
        page.locator(".copy:visible").click()
        assert page.evaluate("navigator.clipboard.readText()").startswith("CREATE TABLE `orders`")
    page.click(".back:visible")
    page.reload()
    expect(page.locator("#search")).to_have_value("orders")
    expect(page.locator("#profiles a:visible")).to_have_text("orders")


def test_a_search_names_and_marks_its_match(db, folder, open_report):
    wide = {f"c{number}": [1] for number in range(300)} | {"address": [{"zip": "1"}]}
    save(db, write(folder / "a.parquet", wide | {"coupon": [1]}))
    save(db, write(folder / "b.parquet", wide))
    page = open_report(dialect="redshift")
    for words, name in ("C287", "c287"), ("coupon", "coupon"), ("zip", "address.zip"):
        page.fill("#search", words)
        expect(page.locator("#profiles mark")).to_have_text(name)
        page.click("#profiles a")
        marked = page.locator(".profile :is(.match, mark)").first
        expect(marked).to_have_text(name)
        expect(marked).to_be_in_viewport()
        page.go_back()
    page.click("#profiles a")
    page.click("nav a:text-is('Statements')")
    expect(page.locator("select")).to_be_in_viewport()
    expect(page).to_have_title(re.compile("^t . Schema profiles"))


def test_the_newest_versions_come_first_and_all_print(db, open_report):
    name = "n" * 70
    profile_id = versions(db, "t", *[[(name, "VARCHAR", 10 + number, 0)] for number in range(32)])
    page = open_report(profile_id, dialect="redshift")
    page.set_viewport_size({"width": 360, "height": 2000})
    newest = page.locator(".timeline thead th").nth(1)
    expect(newest).to_have_text("32")
    expect(newest).to_be_in_viewport(ratio=1)
    # A4 within its margins.
    page.set_viewport_size({"width": 718, "height": 1000})
    page.emulate_media(media="print")
    assert page.evaluate("document.querySelector('.timeline').getBoundingClientRect().right") <= 718


def test_a_link_to_a_profile_that_is_not_there(db, open_report):
    versions(db, "t", [ID])
    page = open_report()
    expect(page.locator("#missing")).to_be_hidden()
    page.goto(f"{page.url}#profile-999")
    expect(page.locator("#missing")).to_be_visible()


def test_plain_dml_says_why_it_has_no_time(db, open_report):
    profile_id = versions(db, "t", [ID, NOTE])
    db.execute("UPDATE t_sql_profile_column SET column_length = 200 WHERE column_length = 20")
    drift = open_report(profile_id).locator(".version")
    expect(drift).to_contain_text(re.compile(r"time unknown.*Plain DML.*record_profile_versions\(\)", re.DOTALL))


def test_profiles_that_share_a_pack_each_open_whole(db, folder, open_report):
    def columns(number):
        return {f"p{number}_c{index}": [1] for index in range(40)}

    ids = [save(db, write(folder / f"{n}.parquet", columns(n)), f"p{n:02}") for n in range(12)]
    save_as_engine(db, [], "p99_without_columns")
    page = open_report()
    assert page.locator("[data-pack='0']").count() > 2
    for number, profile_id in enumerate(ids):
        for dialect in "postgresql", "sqlite":
            assert set(re.findall(r"p\d+_c\d+", scripts(page, profile_id, dialect).inner_text())) == set(
                columns(number)
            )
