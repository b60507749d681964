import shutil

import pytest
from playwright.sync_api import expect
from typer.testing import CliRunner

from tests.web.audit import Audit
from tests.web.pages import INSECURE_HOST, TableServer, button, concede, legal, titled
from tiltyard_content.shipped import shipped_packs
from tiltyard_server.cli import app


@pytest.fixture(scope="module")
def pack(tmp_path_factory):
    duel = next(folder for folder in shipped_packs() if folder.name == "duel")
    return shutil.copytree(duel, tmp_path_factory.mktemp("packs") / "duel")


@pytest.fixture(scope="module")
def site(tmp_path_factory, pack):
    with TableServer(tmp_path_factory.mktemp("site"), "--content", pack, "--watch") as server:
        yield server


def expect_seat(page, name):
    expect(page.locator(".sandbox-bar [aria-current]")).to_have_text(name)


def set_resource(page, label, value):
    page.get_by_label(label).fill(str(value))
    page.get_by_label(label).press("Enter")


def test_one_tab_plays_every_seat_edits_the_position_and_saves_it(site, pack, open_page, tmp_path):
    page, audit = open_page(site.url), Audit()
    button(page, "Playtest: Duel sandbox").click()
    button(page, "Edit").click()
    first, second = page.locator(".sandbox-bar .seats button").all_text_contents()
    page.get_by_label("Find a card").fill("MÉTEO")
    button(page, "Add Meteor").click()
    set_resource(page, "Mana, current", 9)
    expect(page.get_by_label("Mana, maximum")).to_have_value("9")
    expect(page.get_by_label("Mana, current")).to_have_value("9")
    audit(page, ".pane.editor")

    for holder, card in (first, "Empower"), (second, "Spark"):
        page.get_by_role("combobox", name="To").select_option(label=holder)
        page.get_by_label("Find a card").fill(card)
        button(page, f"Add {card}").click()
    button(page, "Log").click()
    edits = page.locator(".log li", has_text="edits the sandbox")
    expect(edits).to_have_count(5)
    legal(page, "Empower").click()
    expect_seat(page, second)
    legal(page, "Pass").click()
    expect_seat(page, first)
    legal(page, "End turn").click()
    expect_seat(page, second)
    # The first two seats are left before they have connected.
    page.locator(".seats button").evaluate_all("([a, b]) => [a, b, a].forEach((seat) => seat.click())")
    expect_seat(page, first)
    assert page.locator(".notice.error").count() == 0
    expect(titled(page, "Meteor").first).to_be_visible()
    button(page, "Edit").click()
    set_resource(page, "Health, current", 7)
    page.get_by_label("The scenario's id").fill("my position")
    page.route("**/scenario?*", lambda route: route.abort(), times=1)
    button(page, "Save as a scenario").click()
    expect(page.locator(".notice.error")).to_contain_text("The server does not answer.")
    with page.expect_download() as download:
        button(page, "Save as a scenario").click()
    expect_seat(page, first)
    button(page, "Log").click()
    expect(edits).to_have_count(6)

    copy = shutil.copytree(pack, tmp_path / "duel")
    download.value.save_as(copy / "scenarios" / download.value.suggested_filename)
    assert '"p1.resources.health.current": 7' in (copy / "scenarios/my_position.json").read_text()
    assert (
        "1 scenario passed" in CliRunner().invoke(app, ["check", str(copy), "--only", "my_position"]).output
    )

    page.reload()
    expect_seat(page, second)
    concede(page)
    button(page, "Play again").click()
    expect(page.locator("[data-legal]").first).to_be_visible()
    expect_seat(page, first)
    assert audit.violations == []
    open_page.ignore_errors("net::ERR_FAILED")
    open_page.ignore_errors("closed before the connection is established")


def test_a_page_lists_a_broken_save_s_faults_and_says_when_it_is_mended(site, pack, open_page):
    page, friend = open_page(site.url), open_page(f"http://{INSECURE_HOST}:{site.port}")
    broken = pack / "cards/odd.json"
    broken.write_text("{odd: {'<b>': 1, effects: [{type: 'DRAW', amount: 'sorce.row'}]}}")
    expect(page.locator("#save-faults li")).to_contain_text(["duel/cards/odd.json", "did you mean 'source'?"])
    expect(page.locator("#save-faults li").first).to_contain_text("<b>")
    expect(friend.locator("#save-faults")).to_contain_text("2 faults")
    assert "odd" not in friend.locator("#save-faults").text_content()
    broken.unlink()
    expect(page.locator(".notice")).to_have_text("The pack is mended. New games use it.")
    expect(page.locator("#save-faults")).to_be_empty()
