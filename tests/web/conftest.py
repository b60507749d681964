"""These fixtures last only a module, because Playwright occupies the thread's event loop while it runs."""

import pytest
from playwright.sync_api import sync_playwright

from tests.web.audit import Audit
from tests.web.pages import PageOpener, TableServer, launch_chromium


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        launched = launch_chromium(playwright.chromium)
        yield launched
        launched.close()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with TableServer(tmp_path_factory.mktemp("site")) as server:
        yield server


@pytest.fixture
def open_page(browser):
    """Opens an address in a browser profile of its own. A console error fails the test."""
    opener = PageOpener(browser)
    yield opener
    opener.close()
    assert opener.errors == []


@pytest.fixture
def audit():
    return Audit()
