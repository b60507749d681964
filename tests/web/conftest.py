"""These fixtures last only a module, because Playwright occupies the thread's event loop while it runs."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.web.audit import Audit
from tests.web.pages import CHROMIUM_ARGUMENTS, PageOpener, TableServer


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=CHROMIUM_ARGUMENTS
        )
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
