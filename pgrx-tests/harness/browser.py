"""The system's Chromium and Firefox, for pages in files. They are kept off the network."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, sync_playwright

OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--disable-sync",
    "--no-pings",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]


@contextmanager
def chromium() -> Iterator[Browser]:
    executable = shutil.which("chromium") or shutil.which("chromium-browser")
    if not executable:
        raise RuntimeError("Chromium is not on the PATH; `scripts/deps.sh browser` installs it")
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=executable, args=OFFLINE) as browser,
    ):
        yield browser


def find_firefox() -> str | None:
    return shutil.which("firefox-esr") or shutil.which("firefox")


@contextmanager
def firefox() -> Iterator[Browser]:
    """Playwright's channel `moz-firefox` drives an unpatched Firefox, through WebDriver BiDi."""
    offline: dict[str, str | float | bool] = {"network.dns.disabled": True, "network.proxy.type": 0}
    with (
        sync_playwright() as playwright,
        playwright.firefox.launch(
            channel="moz-firefox", executable_path=find_firefox(), firefox_user_prefs=offline, timeout=60_000
        ) as browser,
    ):
        yield browser
