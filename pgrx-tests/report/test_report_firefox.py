"""The report's main paths in Firefox."""

import pytest
from playwright.sync_api import expect

from calls import save
from harness.browser import find_firefox, firefox
from samples.files import write

pytestmark = [pytest.mark.browser, pytest.mark.skipif(not find_firefox(), reason="Firefox is not on the PATH")]


def test_follow_a_line_search_and_keep_the_dialect(db, folder):
    wide = {f"c{number}": [1] for number in range(300)}
    save(db, write(folder / "a.parquet", wide | {"coupon": [1]}), "orders")
    save(db, write(folder / "b.parquet", wide), "orders")
    save(db, write(folder / "c.parquet", {"sku": ["a"]}), "stock")
    (folder / "page.html").write_text(db.value("SELECT render_report()"))
    with firefox() as browser:
        # Debian's Firefox has no command to emulate these.
        page = browser.new_page(color_scheme="null", reduced_motion="null", forced_colors="null", contrast="null")
        page.goto((folder / "page.html").as_uri())
        assert page.locator("[data-pack]").count()
        page.fill("#search", "coupon")
        expect(page.locator("#profiles a:visible")).to_have_text("orders")
        page.locator("#recent").get_by_role("link", name="coupon").click()
        expect(page.locator(".sought")).to_contain_text("coupon is gone")
        page.locator("select:visible").select_option("mysql")
        page.reload()
        expect(page.locator("select:visible")).to_have_value("mysql")
        expect(page.locator("pre:visible").first).to_contain_text("CREATE TABLE `orders`")
        page.click(".back:visible")
        expect(page.locator("#search")).to_have_value("coupon")
