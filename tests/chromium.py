"""The system's Chromium, kept from calling home."""

import shutil
from contextlib import contextmanager
from importlib.util import find_spec

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]
PROGRAM = shutil.which("chromium") or shutil.which("chromium-browser")
IS_AT_HAND = bool(PROGRAM and find_spec("playwright"))


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=PROGRAM, args=QUIET)
        try:
            yield browser
        finally:
            browser.close()
