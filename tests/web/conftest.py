"""These last a module and no longer, since Playwright holds the thread's event loop while it runs."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.web.visiting import QUIET, Site, Visits


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        yield launched
        launched.close()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("site")) as server:
        yield server


@pytest.fixture
def visit(browser):
    """Opens an address in a browser profile of its own. A console error fails the test."""
    visits = Visits(browser)
    yield visits
    visits.close()
    assert visits.errors == []
