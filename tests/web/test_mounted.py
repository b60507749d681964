"""The table, the console and the three libraries, on a server that is mounted under a prefix."""

import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.clients.processes import ADMIN_KEY, ClientProcess, launchers
from tests.processes import ROOT, HostProcess
from tests.web.pages import button


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    app = f"{ROOT / 'tests/server/host_app.py'}:app"
    hypercorn = Path(sys.executable).with_name("hypercorn"), "--workers", 0, app, "--bind", "127.0.0.1:PORT"
    with HostProcess(tmp_path_factory.mktemp("host"), "/studio/game", *hypercorn) as host:
        yield host


def test_the_table_and_the_console_ask_for_nothing_outside_the_prefix(site, open_page):
    host = open_page(site.url)
    button(host, "Invite: Constructed duel").click()
    link = host.input_value(".waiting-room input")
    assert link.startswith(f"{site.url}/#")
    # Only the socket says who is there.
    expect(host.locator(".waiting-room li")).to_contain_text(["You", "Awaited"])

    console = open_page(f"{site.url}/admin")
    console.get_by_label("Admin key").fill(ADMIN_KEY)
    console.keyboard.press("Enter")
    console.get_by_label("State").select_option(label="Live")
    button(console, "Search").click()
    console.get_by_role("link", name="duel-constructed").click()
    expect(console.locator(".stepper output")).to_contain_text("Command")
    assert [url for url in open_page.requests if not url.startswith(site.url)] == []


def test_each_library_plays(site, tmp_path):
    for language, launcher in launchers(tmp_path).items():
        with ClientProcess(language, launcher, f"{site.url}/") as client:
            combat = client("createCombat", id="duel", seed="1", options={})
            token = client("claim", runId=combat["runId"], invite=combat["invites"]["p1"])["token"]
            connection = client("connect", runId=combat["runId"], token=token)
            sequence = client("send", connection=connection, type="CONCEDE", payload={})["sequence"]
            assert client("read", connection=connection, sequence=sequence)["runOutcome"]["winners"] == ["p2"]
