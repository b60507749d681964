"""Games with units at the table: aiming, places in the line, secret choices, and the fullest fields."""

import re

import pytest
from playwright.sync_api import expect

from tests.web import unit_games
from tests.web.geometry import SIZES, faults_at_every_size, resize
from tests.web.pages import PageOpener, button, legal, titled
from tests.web.unit_games import Game

HAND = ["levy", "empty_the_sky", "leafy_pit", *["copper_weathercock"] * 6]
ALWAYS_IN_VIEW = ".actor-name", ".actor :is(.chip, .stat, .pool)", ".controls .button"
SMALLEST_AND_LAPTOP = [(360, 640), (1280, 720)]


@pytest.fixture(scope="module")
def warband(site):
    unit_games.publish_warband(site, HAND)


@pytest.fixture(scope="module")
def opener(browser):
    opener = PageOpener(browser)
    yield opener, opener("about:blank", has_touch=True)
    opener.close()


@pytest.fixture
def open_page(opener):
    """These tests share one page, since loading the table takes longer than most of them."""
    opener, page = opener

    def go_to(url):
        resize(page, 360, 640)
        page.evaluate("document.getElementById('app')?.replaceChildren()")
        page.goto(url)
        return page

    yield go_to
    assert opener.errors == []


def unit(page, id):
    return page.locator(f"[data-entity={id}]")


def middle_of(locator):
    box = locator.bounding_box()
    return {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}


def drag(page, source, target):
    source.hover()
    page.mouse.down()
    page.mouse.move(**middle_of(target), steps=2)
    page.mouse.up()


def drag_finger(page, source, target):
    devtools, start, end = page.context.new_cdp_session(page), middle_of(source), middle_of(target)
    halfway = {axis: (start[axis] + end[axis]) / 2 for axis in "xy"}
    for type, points in ("Start", [start]), ("Move", [halfway]), ("Move", [end]), ("End", []):
        devtools.send("Input.dispatchTouchEvent", {"type": f"touch{type}", "touchPoints": points})


def test_a_minion_attacks_by_two_clicks_or_by_a_drag_and_then_rests(site, open_page, warband):
    game = Game(site, "skirmish").keep_hands()
    page = open_page(game.link())
    expect(page.locator(".unit.ready")).to_have_count(3)
    unit(page, "p1_0").click()
    unit(page, "p2_0").hover()
    expect(page.locator(".aim path")).to_have_count(2)
    expect(unit(page, "p2_0").locator(".preview-value")).to_be_visible()
    unit(page, "p2_0").click()
    expect(page.locator(".unit.ready")).to_have_count(2)
    expect(unit(page, "p2_0").locator(".vital")).to_have_class(re.compile("lowered"))

    drag(page, unit(page, "p1_1"), page.locator(".status"))
    expect(page.locator(".status")).to_have_text("Your turn")
    drag(page, unit(page, "p1_1"), unit(page, "p2"))
    expect(page.locator(".unit.ready")).to_have_count(1)
    page.keyboard.press("l")
    expect(page.locator(".log .action")).to_have_text(
        [
            re.compile("Levy 1 uses Attack on Enemy Old Gnarl$"),
            re.compile("Levy 2 uses Attack on The Marshal 2$"),
        ]
    )


def test_a_finger_drags_a_minion_to_its_place_and_a_parameter_comes_before_the_target(
    site, open_page, warband
):
    game = Game(site, "skirmish").keep_hands()
    page = open_page(game.link())
    page.wait_for_selector("[data-legal]")
    drag_finger(page, page.locator(".hand .card").first, unit(page, "p1_1").locator(".vital"))
    expect(page.locator(".allies .unit")).to_have_count(4)
    assert game.snapshot("p1")["view"]["entities"]["p1"]["unitIds"] == ["p1_0", "p1_1", "levy_1", "p1_2"]

    legal(page, "Empty the Sky").dispatch_event("click")
    expect(page.locator(".status")).to_have_text("Empty the Sky: How much do you spend?")
    button(page, "3").dispatch_event("click")
    unit(page, "p2").dispatch_event("click")
    expect(page.locator(".cost-resource .amount")).to_have_text("6")


def test_a_mulligan_is_secret_and_a_trap_is_face_down_until_it_springs(site, open_page, warband):
    game = Game(site, "skirmish")
    game.send("p1", "CHOOSE", chosen=[])
    page = open_page(game.link("p2"))
    expect(page.locator(".enemies .commit")).to_have_text("✓Ready")
    page.locator(".picker .card").first.click()
    legal(page, "Confirm").click()
    expect(page.locator(".status")).to_have_text("Waiting for The Marshal 1…")

    game.send("p1", "PLAY_CARD", cardInstanceId=game.card("p1", "leafy_pit"))
    game.send("p1", "END_TURN")
    expect(page.locator(".enemies").get_by_role("img", name="Face-down card")).to_have_count(1)
    expect(page.locator(".missed-play")).to_contain_text(["Face-down card"])
    drag(page, unit(page, "p2_0"), unit(page, "p1"))
    expect(page.locator(".missed-play")).to_contain_text(["Leafy Pit"])
    page.keyboard.press("l")
    expect(page.locator(".log")).to_contain_text(
        re.compile("The Marshal 1 plays a card face down.*Leafy Pit is revealed.*Leafy Pit springs!")
    )


def test_a_commit_shows_its_move_only_to_its_player_and_a_switch_brings_in_the_bench(site, open_page):
    game = Game(site, "tamers-doubles")
    page = open_page(game.link())
    expect(page.locator(".commit")).to_have_text(["…Choosing"] * 4)
    game.send("p2", "EXECUTE_ACTION", actorId="p2_1", actionId="switch_out", targetIds=["p2_3"])
    expect(page.locator(".enemies .commit")).to_have_text(["✓Ready", "…Choosing"])
    expect(page.get_by_role("img", name="Not seen yet")).to_have_count(2)

    unit(page, "p1_2").click()
    titled(page, "Switch").click()
    unit(page, "p1_4").click()
    expect(page.locator(".allies .commit")).to_have_text(["…Choosing", "✓Switch"])
    legal(page, "Do nothing").click()
    expect(page.locator(".status")).to_have_text("Waiting for Tamer 2…")
    game.send("p2", "END_TURN", actorId="p2_2")
    expect(page.locator(".fighters [data-entity=p1_4], .fighters [data-entity=p2_3]")).to_have_count(2)
    expect(page.locator(".bench [data-entity=p1_2], .bench [data-entity=p2_1]")).to_have_count(2)
    expect(page.get_by_role("img", name="Not seen yet")).to_have_count(1)


def test_a_revealed_move_can_be_pressed_again_and_the_log_has_what_came_before(site, open_page):
    """The second round has the same legal actions as the first, but the used move has a new id."""
    game = Game(site, "tamers")
    game.send("p2", "END_TURN")
    page = open_page(game.link())
    legal(page, "Do nothing").wait_for()
    game.send("p1", "EXECUTE_ACTION", actionId="gloom_claw", targetIds=["p2_1"])
    expect(page.locator(".turn-order b")).to_have_text("Round 2")
    expect(page.locator(".hand [data-legal]")).to_have_count(5)
    expect(page.locator(".picker")).to_have_count(0)
    page.keyboard.press("l")
    expect(page.locator(".log li")).to_contain_text(["Enemy Sootpaw has chosen", "uses Gloom Claw"])


def test_seven_minions_a_side_fit_and_pass_axe(site, open_page, warband, audit):
    game = Game(site, "full-lines")
    page = open_page(game.link())
    audit(page, ".picker [data-legal]")
    game.keep_hands()
    audit(page, ".unit.ready")
    page.mouse.move(0, 0)
    shown = *ALWAYS_IN_VIEW, ".unit", ".unit .stat", ".unit .status-badge", ".abilities .chip"
    shown += (".commander .zone-chip",)
    assert faults_at_every_size(page, *shown, ".hand .title", ".hand .stat") == []
    page.keyboard.press("l")
    assert faults_at_every_size(page, *shown, sizes=SMALLEST_AND_LAPTOP) == []
    assert audit.violations == []


def test_two_teams_with_every_status_fit_and_pass_axe(site, open_page, audit):
    unit_games.publish_ailing_doubles(site)
    page = open_page(Game(site, "ailing-doubles").link())
    legal(page, "Do nothing").click()
    audit(page, ".table:has([data-commit=made]) [data-legal]")
    page.mouse.move(0, 0)
    shown = *ALWAYS_IN_VIEW, ".commit", ".bench .unit", ".bench .stat", ".shared .chip"
    assert faults_at_every_size(page, *shown, ".hand .title", sizes=SIZES[::2]) == []
    page.keyboard.press("l")
    assert faults_at_every_size(page, *shown, sizes=SMALLEST_AND_LAPTOP) == []
    assert audit.violations == []


def test_a_team_is_built_with_its_moves_and_items_and_a_card_explains_its_keywords(site, open_page, audit):
    page = open_page(site.url + "/#decks=tamers")
    page.get_by_role("tab", name="Add members").click()
    button(page, "Add Gloamcat").click()
    audit(page, ".verdict[aria-busy=false] .fault")
    page.get_by_role("tab", name="Your team").click()
    page.locator(".team-list").get_by_role("button", name="Remove").first.click()
    button(page.get_by_role("dialog"), "Remove").click()
    expect(page.locator(".team-list li")).to_have_count(4)
    button(page, "Move Gloamcat up").click()
    page.get_by_role("tab", name="Moves and items").click()
    gloamcat = page.get_by_role("listitem", name="Gloamcat")
    gloamcat.get_by_role("checkbox").first.uncheck()
    gloamcat.get_by_role("combobox", name="Item").select_option(label="Blinkers")
    audit(page, ".verdict[aria-busy=false] .legal")

    stored = page.evaluate("JSON.parse(localStorage['tiltyard/deck/tamers/My High Noon']).item.loadout")
    member = stored["team"][2]
    assert (member["definitionId"], len(member["abilities"])) == ("gloamcat", 3)
    assert member["relics"] == ["blinkers"]
    assert audit.violations == []

    page = open_page(site.url + "/#decks=warband")
    page.locator(".card-choice", has_text="Pot-Lid Page").hover()
    expect(page.locator("#tooltip")).to_contain_text("Guard. While you have a Guard")
