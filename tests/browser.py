"""A page in the system's Chromium, so that Playwright need not download a browser.

def test_home(program):
    with browser_page(program) as page:
        page.goto(...)
"""

from contextlib import closing, contextmanager

from playwright.sync_api import sync_playwright

_PATIENCE_MILLISECONDS = 600_000


@contextmanager
def browser_page(program, **options):
    """`program` is the fixture of that name, and `options` are those of Playwright's `Browser.new_page`."""
    chromium = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright, closing(playwright.chromium.launch(executable_path=chromium)) as browser:
        page = browser.new_page(**{"viewport": {"width": 1400, "height": 900}} | options)
        page.set_default_timeout(_PATIENCE_MILLISECONDS)
        yield page
