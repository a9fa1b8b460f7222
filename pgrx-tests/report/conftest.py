import pytest

from harness.browser import chromium


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def open_report(browser, db, cluster):
    """Gives a function that opens the report. The test fails on a request, a dialog or an error in the console."""
    file, faults = cluster.make_folder() / "page.html", []
    with browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:
        page = context.new_page()
        page.set_default_timeout(15_000)
        page.on("request", lambda request: request.url.startswith(file.as_uri()) or faults.append(request.url))
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))

        def open_page(profile_id=None, **options):
            file.write_text(db.value("SELECT render_report(%s, %s)", profile_id, options))
            page.goto(file.as_uri())
            return page

        yield open_page
    assert not faults
