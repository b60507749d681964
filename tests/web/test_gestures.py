"""One gesture is one action, and what costs something for good asks first."""

import re

import pytest
from playwright.sync_api import expect

from tests.web.pages import PHONE, button, legal
from tests.web.small_campaign import FAIR


@pytest.fixture(scope="module", autouse=True)
def fair(site):
    site.call("POST", "/content/publish", {"pack": FAIR})


class Game:
    def __init__(self, site, open_page, path, body, **options):
        created = site.call("POST", path, body)
        self._site, self._path = site, f"/runs/{created['runId']}"
        self._token = created.get("token") or created["ownerToken"]
        self.page = open_page(site.link(created["runId"], token=self._token), **options)
        self.page.wait_for_selector("[data-legal]")

    @property
    def commands(self):
        """The player's, once the table waits for the next."""
        self.page.wait_for_selector("[data-legal]")
        items = self._site.call("GET", f"{self._path}/timeline", token=self._token)["items"]
        return [item["type"] for item in items if item["type"] not in ("CREATE_RUN", "START_ENCOUNTER")]


def goblins(site, open_page, **options):
    return Game(site, open_page, "/combats", {"encounterId": "goblins", "seat": "player"}, **options)


def click_twice(page, locator, between):
    """A double click whose second half comes once `between` is on the page."""
    locator.hover()
    for count in 1, 2:
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        expect(between).to_be_visible()


def test_double_click_and_double_press_end_one_turn_and_open_one_menu(site, open_page):
    game = goblins(site, open_page)
    page = game.page
    click_twice(page, legal(page, "End turn"), page.locator(".table:has([data-legal])", has_text="Round 2"))
    assert game.commands == ["END_TURN"]

    page.evaluate("performance.now = () => 1e9")
    for _ in range(2):
        page.keyboard.press("e")
        expect(page.locator(".table:has([data-legal])", has_text="Round 3")).to_be_visible()
    assert game.commands == ["END_TURN"] * 2

    click_twice(page, button(page, "Menu"), page.locator("dialog"))
    page.locator("dialog").get_by_role("link", name="Lobby").click()
    expect(page.locator(".lobby")).to_be_visible()


def test_skip_is_not_where_end_turn_appears(site, open_page):
    page = goblins(site, open_page, reduced_motion="no-preference").page
    end_turn = legal(page, "End turn").bounding_box()
    page.clock.install()
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 600)
    page.keyboard.press("e")
    skip = page.locator(".skip").bounding_box()
    assert skip["x"] + skip["width"] <= end_turn["x"]


def test_leaving_a_reward_buying_and_paying_ask_first(site, open_page):
    game = Game(site, open_page, "/runs", {"modeId": "fair"})
    page, status = game.page, game.page.locator(".controls .status")
    legal(page, "Chest").click()
    expect(legal(page, "Move on")).to_be_visible()
    for key in "ee":
        page.keyboard.press(key)
    expect(status).to_have_text("There is still something here for you. Leave it behind?")
    assert game.commands == ["ENTER_NODE"]
    legal(page, "Leave it").click()

    legal(page, "Stall").click()
    legal(page, "Apple").dblclick()
    expect(status).to_have_text("Buy New apple for 10 Gold?")
    page.keyboard.press("1")
    assert game.commands == ["ENTER_NODE", "LEAVE_NODE", "ENTER_NODE"]
    legal(page, re.compile("^Buy")).click()
    legal(page, "Burn").click()
    expect(status).to_have_text("Pay 7 Gold for “Burn”? There is no way back.")
    legal(page, "Pay").click()

    expect(page.locator(".picker")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator(".picker")).to_have_count(0)
    button(page, "Back to the choice").click()
    page.locator(".picker [data-legal]").first.click()
    legal(page, "Confirm").click()
    # Nothing free is left, so this does not ask.
    legal(page, "Move on").click()
    expect(legal(page, "Home")).to_be_visible()
    assert game.commands[3:] == ["TAKE_OFFER", "TAKE_OFFER", "CHOOSE", "LEAVE_NODE"]


def test_second_tap_plays_a_card_and_finds_its_only_target(site, open_page):
    body = {"encounterId": "bench-duel", "seat": "p1", "seed": "1"}
    game = Game(site, open_page, "/combats", body, **PHONE)
    for played, name in enumerate(["Defend", "Strike"]):
        id = legal(game.page, name).get_attribute("data-entity")
        card = game.page.locator(f".hand [data-entity='{id}']")
        card.tap(position={"x": 15, "y": 40})
        expect(card).to_have_attribute("aria-pressed", "true")
        assert game.commands == ["PLAY_CARD"] * played
        card.tap()
        expect(card).to_have_count(0)
    assert game.commands == ["PLAY_CARD"] * 2


def test_arrow_keys_go_on_from_a_card_that_has_been_picked(site, open_page):
    page = Game(site, open_page, "/runs", {"modeId": "clover"}).page
    page.keyboard.press("p")
    cards = page.locator(".hand .card")
    expect(page.locator(".hand [data-legal]")).to_have_count(8)
    cards.nth(3).focus()
    for key in "Enter", "ArrowRight":
        page.keyboard.press(key)
    expect(cards.nth(4)).to_be_focused()
    page.keyboard.press("ArrowLeft")
    expect(cards.nth(3)).to_be_focused()
    expect(cards.nth(3)).to_have_attribute("aria-pressed", "true")
