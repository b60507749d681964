"""Playing with people: names, waiting, signals, absence, endings and rematches."""

import re

import pytest
from playwright.sync_api import expect

from tests.web.pages import PHONE, button, concede, legal

NAMES = {"p1": "Red", "p2": "Blue"}


def create(site, encounter="duel-constructed", names=NAMES, **fields):
    seats = {seat: {"profile": {"name": name}} for seat, name in names.items()}
    return site.call("POST", "/combats", {"encounterId": encounter, "seats": seats} | fields)


def link(site, game, seat):
    return site.link(game["runId"], token=game["tokens"][seat] if seat else game["spectatorToken"])


def arrive(site, game, seat):
    site.call("GET", f"/runs/{game['runId']}", token=game["tokens"][seat])


def expect_ending(page, result, sentence):
    expect(page.locator(f"[data-outcome={result}] .ending")).to_have_text(sentence)


def test_name_is_asked_once_of_a_friend_and_the_host_can_move_before_they_come(site, open_page):
    host = open_page(site.url)
    host.get_by_label("Your name").fill(" Red ")
    button(host, "Invite: Duel").click()
    expect(host.locator(".invitations p")).to_have_text("Duelist 2 has not come yet.")
    legal(host, "End turn").click()
    friend = open_page(host.input_value(".invitations input"))
    friend.get_by_label("Your name").press_sequentially("Melie")
    friend.keyboard.press("Enter")
    expect(host.locator(".player-name")).to_have_text(["Red", "Melie"])
    expect(host.locator(".status")).to_have_text("Waiting for Melie…")
    friend.reload()
    legal(friend, "End turn").click()
    expect(friend.locator(".name-prompt")).to_have_count(0)
    host.keyboard.press("l")
    expect(host.locator(".log .turn")).to_have_text(["Duelist 2", "Red"])
    expect(host.locator(".log")).to_contain_text("Red draws")


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("<img src=x onerror=a()>", "<img src=x onerror=a()>"),
        ("W" * 900, "W" * 23 + "…"),
        ("﷽" * 30, "\u2068" + "﷽" * 23 + "…\u2069"),
        ("\u202eab\n\tc" + "\u0301" * 99, "ab c" + "\u0301" * 3),
        ("\u3164 \u200b", "Duelist 1"),
        ("Blue", "Blue 1"),
    ],
    ids=["markup", "long", "wide", "controls", "invisible", "same"],
)
def test_odd_name_is_only_text_and_stays_on_a_phone_s_screen(site, open_page, name, shown):
    game = create(site, names=NAMES | {"p1": name})
    arrive(site, game, "p1")
    page = open_page(link(site, game, "p2"), **PHONE)
    sticks_out = """() => [...document.querySelectorAll(".actor, .name, .status, .outcome *")].some(
        (one) => one.getBoundingClientRect().right > innerWidth || one.scrollWidth > innerWidth)"""
    expect(page.locator(".status")).to_contain_text("Waiting for")
    assert page.text_content(".status") == f"Waiting for {shown}…"
    site.call("POST", f"/runs/{game['runId']}/end", {"winners": ["p1"]})
    expect_ending(page, "lost", "An administrator ended this game.")
    assert not page.evaluate(sticks_out)
    expect(page.locator("img[src=x]")).to_have_count(0)


def test_banner_names_the_player_whose_turn_begins(site, open_page):
    game = create(site, "duel")
    page = open_page(link(site, game, "p1"), reduced_motion="no-preference")
    page.evaluate(
        """() => new MutationObserver((changes) => {
            const added = changes.flatMap((change) => [...change.addedNodes]);
            window.banner ??= added.find((node) => node.matches(".banner"));
        }).observe(document.getElementById("effects"), { childList: true })"""
    )
    legal(page, "End turn").click()
    page.keyboard.press("l")
    expect(page.locator(".log .turn")).to_have_text(["Red", "Blue"])
    assert page.evaluate("window.banner.textContent") == "Blue’s turn"


def test_open_table_has_a_waiting_room_and_is_listed_with_its_player(site, open_page):
    host = open_page(site.url)
    host.get_by_label("Your name").fill("Red")
    button(host, "Open table: Duel").click()
    timer = host.locator(".waiting-room [role=timer]")
    expect(timer).to_have_text(re.compile(r"9:5\d"))
    expect(host.locator("[data-legal]")).to_have_count(0)
    button(host, "Go to the table now").click()
    expect(legal(host, "End turn")).to_be_visible()
    host.reload()
    expect(timer).to_be_visible()

    guest = open_page(site.url)
    guest.get_by_label("Your name").fill("Blue")
    guest.locator("li", has_text="Red · 1 of 2 seats taken").get_by_role("link", name="Join").click()
    expect(host.locator(".player-name")).to_have_text(["Red", "Blue"])
    expect(host.locator(".waiting-room, .invitations")).to_have_count(0)


def publish_standoff(site, **mode):
    """Two seats that choose at the same time whom to poke."""
    seats = [
        {"instanceId": id, "definitionId": "poker", "sideId": id, "controllerBinding": {"kind": "Player"}}
        for id in NAMES
    ]
    poke = {"abilityId": "poke", "targeting": {"from": "actors"}, "effects": [{"type": "DRAW"}]}
    pack = {
        "packId": "standoff",
        "abilities": [poke],
        "entities": [{"entityId": "poker", "abilities": ["poke"]}],
        "modes": [{"modeId": "standoff", "turnOrder": {"kind": "Simultaneous"}, **mode}],
        "encounters": [{"encounterId": "standoff", "modeId": "standoff", "participants": seats}],
    }
    site.call("POST", "/content/publish", {"pack": pack})


def test_other_seat_s_move_keeps_the_selection_in_a_timed_game(site, open_page):
    publish_standoff(site, clock={"turnSeconds": 600})
    game = create(site, "standoff")
    arrive(site, game, "p2")
    page = open_page(link(site, game, "p1"))
    legal(page, "Poke").click()
    now = site.call("GET", f"/runs/{game['runId']}", token=game["tokens"]["p2"])
    command = {"commandId": "c", "expectedSequence": now["sequence"], "expectedStep": now["step"]}
    site.call("POST", f"/runs/{game['runId']}/commands", command | {"type": "END_TURN"}, game["tokens"]["p2"])
    expect(page.locator(".table:has([data-legal]) .enemies .commit")).to_have_text("✓Ready")
    assert page.locator(".status").text_content() == "Poke: choose a target"


def test_delayed_spectator_takes_a_new_name_for_no_sign_of_absence(site, open_page):
    publish_standoff(site, spectatorDelaySeconds=0.01)
    game = site.call("POST", "/combats", {"encounterId": "standoff", "seat": "p1"})
    page = open_page(link(site, game, None))
    expect(page.locator(".actor")).to_have_count(2)
    claim = {"invite": game["invites"]["p2"], "claimId": "blue", "profile": {"name": "Blue"}}
    site.call("POST", f"/runs/{game['runId']}/seats", claim)
    expect(page.locator(".player-name")).to_have_text(["Blue"])
    assert page.locator(".away").count() == 0


def test_signals_appear_by_their_sender_until_they_are_muted(site, open_page):
    def send(page, name):
        button(page, "Signals").click()
        button(page, name).click()

    game = create(site)
    red, blue = (open_page(link(site, game, seat)) for seat in NAMES)
    expect(blue.locator(".you")).to_be_visible()
    send(red, "Hello")
    for page in red, blue:
        expect(page.locator("[data-entity=p1] .signal")).to_have_text("Hello")
    button(blue, "Signals").click()
    blue.get_by_role("switch", name="Mute").click()
    blue.reload()
    expect(blue.locator(".you")).to_be_visible()
    send(red, "Oops")
    concede(red)
    expect_ending(blue, "won", "Red conceded.")
    assert blue.locator(".signal").count() == 0
    send(blue, "Well played")
    expect(red.locator(".other-signals")).to_contain_text("Blue: Well played")
    # The backend did not allow one.
    assert button(red, "Rematch").count() == 0


def test_absent_opponent_is_handed_to_the_ai_and_then_loses_by_a_claim(site, open_page):
    game = create(site, absenceSeconds=0.2)
    arrive(site, game, "p1")
    page = open_page(link(site, game, "p2"))
    expect(page.locator(".absence p")).to_have_text("Red has kept the game waiting too long.")
    button(page, "Let the AI play for them").click()
    expect(page.locator(".absence p")).to_have_text(
        ["The AI plays for Red.", re.compile("waited long for you")]
    )
    button(page, "Claim victory").click()
    expect_ending(page, "won", "Red stayed away too long.")
    page.reload()
    expect_ending(page, "won", "Red stayed away too long.")
    expect(page.locator(".absence")).to_have_count(0)


def test_victory_cannot_be_claimed_over_a_partner(site, open_page):
    game = create(site, "duel-teams", NAMES | {"p3": "Green", "p4": "Gold"}, absenceSeconds=0.2)
    for seat in game["tokens"]:
        arrive(site, game, seat)
    active = site.call("GET", f"/runs/{game['runId']}")["view"]["flow"]["activeId"]
    page = open_page(link(site, game, {"p1": "p3", "p3": "p1", "p2": "p4", "p4": "p2"}[active]))
    expect(page.locator(".absence button")).to_have_text(["Let the AI play for them"])


def test_game_that_nobody_came_to_or_everyone_left_has_no_result(site, open_page):
    undealt = create(site, names={"p1": "Red"}, joinSeconds=1)
    arrive(site, undealt, "p1")
    left = create(site, abandonSeconds=0.2)
    page = open_page(link(site, undealt, "p1"))
    expect_ending(page, "void", "Duelist 2 did not come in time. The game was called off.")
    page.goto(link(site, left, None))
    expect_ending(page, "void", "Every player had left, so the game was closed.")


def test_rematch_shows_who_has_asked_and_opens_when_all_have(site, open_page):
    game = create(site, allowRematch=True)
    red, blue = (open_page(link(site, game, seat)) for seat in NAMES)
    concede(red)
    expect_ending(red, "lost", "You conceded.")
    button(red, "Rematch").click()
    expect(blue.locator(".rematch-status")).to_have_text("Red wants a rematch.")
    red.reload()
    expect(red.locator(".rematch-status")).to_have_text("Waiting for Blue to agree.")
    button(blue, "Rematch").click()
    expect(legal(red, "End turn")).to_be_visible()
    expect(blue.locator(".status")).to_have_text("Waiting for Red…")
    assert red.url.split("&")[0] == blue.url.split("&")[0] and game["runId"] not in red.url

    red.go_back()
    expect(button(red, "Go to the rematch")).to_be_visible()
    button(red, "Menu").click()
    expect(red.locator("dialog .row > *")).to_have_text(["Lobby"])
