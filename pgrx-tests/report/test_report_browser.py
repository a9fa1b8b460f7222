"""The report in Chromium. Every test also fails on a request, a dialog or an error in the console."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from playwright.sync_api import expect

from calls import ddl, save

pytestmark = pytest.mark.browser

HOSTILE = "</pre></script>\"'><img src=x onerror=alert(1)>&amp;佐"


@pytest.fixture
def show(open_report, db, folder):
    """Saves three profiles. Gives a function that opens their page."""
    for name, columns in (
        ("orders", {"id": [1], "note": ["short"], "gone": [1]}),
        ("orders", {"id": [1], "note": ["x" * 63]}),
        ("stock_" + "w" * 90, {"warehouse_" + "w" * 90: ["a"]}),
        (HOSTILE, {"id": [1]}),
        (HOSTILE, {"id": [1], HOSTILE: ["a"]}),
    ):
        path = folder / f"<b>{len(list(folder.iterdir()))}.parquet"
        pq.write_table(pa.table(columns), path)
        save(db, path, name)
    return open_report


def test_search_open_switch_dialect_and_copy(show, db):
    page = show()
    for words, count in (("WAREHOUSE", 1), ("nothing such", 0), ("", 3), ("orders note", 1)):
        page.fill("#search", words)
        expect(page.locator("#profiles a:visible")).to_have_count(count)
    page.click("#profiles a:visible")
    profile = page.locator(".profile:visible")
    expect(profile.locator(".full")).to_contain_text("63 of 64 nearly full")
    expect(profile.locator(".changes")).to_contain_text("gone is gone")
    profile.locator("select").select_option("snowflake")
    expect(profile.locator("pre:visible").last).to_contain_text("ALTER TABLE")
    profile.locator(".copy:visible").first.click()
    expect(profile.locator(".copy:visible").first).to_have_text("Copied")
    (statement,) = ddl(db, db.value("SELECT find_profile('orders')"), "snowflake")
    assert page.evaluate("navigator.clipboard.readText()") == statement + ";"


def test_keyboard(show):
    page = show()
    for key in ("Tab", "Tab", "o", "r", "d", "e", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("h2:focus")).to_have_text("orders")
    for key in ("Shift+Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#profiles a:focus")).to_have_text("orders")


@pytest.mark.parametrize("is_packed", [False, True])
def test_hostile_names_stay_text(show, db, folder, is_packed):
    if is_packed:
        # So wide that it cannot go in the plain part of the page.
        columns = {f"{n}{'<' * 50}": [1] for n in range(150)} | {"id": [1], HOSTILE: ["a"]}
        pq.write_table(pa.table(columns), folder / "<b>wide.parquet")
        save(db, folder / "<b>wide.parquet", HOSTILE)
    page = show()
    hostile = page.locator(f"#profile-{db.value('SELECT find_profile(%s)', HOSTILE)}")
    assert bool(hostile.get_attribute("data-pack")) == is_packed
    page.locator("#profiles").get_by_role("link", name=HOSTILE).click()
    expect(hostile.locator("h2")).to_have_text(HOSTILE)
    expect(hostile.locator(".columns tbody th").last).to_have_text(HOSTILE)
    expect(hostile.locator(".changes code").last).to_have_text(HOSTILE)
    assert (page.locator("img, .source b").count(), page.locator("script").count()) == (0, 1)


def test_a_phone_does_not_scroll_sideways(show):
    page = show()
    page.set_viewport_size({"width": 360, "height": 700})
    for address in ("#", "#profile-1", "#profile-2", "#profile-3"):
        page.evaluate("address => { location.hash = address }", address)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, address


def test_one_profile_opens_at_once(show):
    expect(show(1).locator("h2:visible")).to_have_text("orders")
