"""The page for 1,000 profiles of 50 columns: its size, and how soon Chromium can use it."""

import statistics
import time
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from playwright.sync_api import Browser

from bench.context import Context
from bench.report import milliseconds, print_table
from harness.browser import chromium
from harness.database import Database

PROFILES = 1000
COLUMNS = 50
MAX_BYTES = 10_000_000


def run(context: Context) -> None:
    profiles, folder = max(1, round(PROFILES * context.scale)), context.cluster.make_folder()
    with context.new_database() as database:
        for growth in (0, 8):
            columns = {f"field_{n}": ["x" * (n + growth + 1) if n % 2 else n] for n in range(COLUMNS)}
            source = folder / f"{growth}.parquet"
            pq.write_table(pa.table(columns), source)
            for number in range(profiles):
                database.value("SELECT save_profile(%s, %s)", f"feed_{number:04}", source)
        html, render_ms = _render(database, {})
        one_dialect_ms = _render(database, {"dialect": "redshift"})[1]
        quiet_ms = _render(database, {"since": "0 seconds"})[1]
    if len(html) >= MAX_BYTES:
        raise SystemExit(f"the page has {len(html):,} bytes")
    path = folder / "profiles.html"
    path.write_text(html)
    shown = html.count('<article class="profile"')

    with chromium() as browser:
        visits = [_visit(browser, path, shown) for _ in range(context.runs)]
    usable_ms, open_ms = (statistics.median(times) * 1000 for times in zip(*visits, strict=True))
    figures = {"profiles": f"{profiles:,}", "left out": f"{profiles - shown:,}", "size": f"{len(html) / 1e6:.1f} MB"}
    times = {"render_report": render_ms, "one dialect": one_dialect_ms, "a quiet period": quiet_ms}
    times |= {"usable": usable_ms, "open": open_ms}
    print_table([figures | {name: milliseconds(value) for name, value in times.items()}])


def _render(database: Database, options: dict[str, str]) -> tuple[str, float]:
    start = time.perf_counter()
    html = database.value("SELECT render_report(NULL, %s)", options)
    return html, (time.perf_counter() - start) * 1000


def _visit(browser: Browser, path: Path, shown: int) -> tuple[float, float]:
    """Seconds until a search is answered, and until the last profile is open. Starting the tab is not counted."""
    with browser.new_page() as page:
        start = time.perf_counter()
        page.goto(path.as_uri())
        page.fill("#search", page.locator("#profiles a").last.inner_text())
        page.locator("#matches", has_text=f"1 of {shown} profiles match").wait_for()
        usable = time.perf_counter() - start
        page.click("#profiles a:visible")
        page.wait_for_selector(".profile:target h2")
        return usable, time.perf_counter() - start
