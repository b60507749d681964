import json
import re
import uuid
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect
from websockets.sync.client import connect

from tests.processes import ROOT
from tests.server import sample_pack, timed_pack
from tests.server.harness import card_payload
from tests.web.pages import ADMIN_KEY, TableServer
from tiltyard_web import FOLDER

CREATOR_KEY = "a-creator-key-for-the-tests-of-the-console"
PHONE = {"viewport": {"width": 390, "height": 780}, "has_touch": True, "is_mobile": True}
MARKUP = '<img src=x onerror="alert(1)"><i id="injected">'
# Chromium itself writes this line for each request that is refused or gets no answer.
FAILED_REQUEST = "Failed to load resource"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("console")
    shipped = [ROOT / "content/tiltyard_content/packs" / name for name in ("duel", "clover")]
    content = [f"--content={pack}" for pack in (timed_pack.write(folder / "yard"), *shipped)]
    with TableServer(folder, "--creator-key", CREATOR_KEY, *content) as server:
        yield server


class Game:
    """A game between Red and Blue, with ids of their own. Commands 1 and 2 create and start it."""

    def __init__(self, site, encounter="spar", p1=None, p2=None, **fields):
        self.site = site
        self.seats = {
            seat: {"playerId": str(uuid.uuid4()), "profile": {"name": name}} | (given or {})
            for seat, name, given in [("p1", "Red", p1), ("p2", "Blue", p2)]
        }
        body = {"encounterId": encounter, "seats": self.seats, "joinSeconds": 3600} | fields
        created = site.call("POST", "/combats", body)
        self.id, self.tokens = created["runId"], created["tokens"]
        self.red_id = self.seats["p1"]["playerId"]

    def read(self, path=""):
        return self.site.call("GET", f"/runs/{self.id}{path}")

    def send(self, seat, type, card=None):
        head = self.read(f"?as={seat}")
        command = {
            "commandId": str(uuid.uuid4()),
            "expectedSequence": head["sequence"],
            "expectedStep": head["step"],
            "type": type,
            "payload": card_payload(head["view"], card, None if card == "vote" else "p2") if card else {},
        }
        self.site.call("POST", f"/runs/{self.id}/commands", command, self.tokens[seat])
        return self

    def results(self):
        return [seat.get("result") for seat in self.read("/summary")["seats"].values()]


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def sign_in(page, key=ADMIN_KEY):
    page.get_by_label("Admin key").fill(key)
    page.keyboard.press("Enter")


def open_console(open_page, site, fragment=None, **options):
    page = open_page(f"{site.url}/admin#{urlencode(fragment or {})}", **options)
    sign_in(page)
    expect(button(page, "Sign out")).to_be_visible()
    return page


def search(page, player_id="", encounter="", state="Live or finished"):
    page.get_by_label("Player id").fill(player_id)
    page.get_by_label("Encounter").fill(encounter)
    page.get_by_label("State").select_option(label=state)
    button(page, "Search").click()


def found(page):
    return page.locator(".found-games > li")


def error(page):
    return page.locator(".console-message.error")


def expect_command(page, sequence, last):
    expect(page.locator(".stepper output")).to_have_text(f"Command {sequence} of {last}")


def vigour(page):
    return page.locator("[data-pool='p2/vigour'] .amount")


def hand(page):
    return page.locator(".hand .title")


def record_writes(page):
    writes = []
    page.on("request", lambda request: request.method != "GET" and writes.append(request.url))
    return writes


def expect_to_fit(page):
    assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]


def test_no_class_is_styled_by_both_the_console_and_the_table():
    sheets = re.findall(r'href="web/(.+\.css)"', (FOLDER / "admin.html").read_text())

    def classes(folder):
        text = "".join((FOLDER / sheet).read_text() for sheet in sheets if sheet.startswith(folder))
        return set(re.findall(r"^\.([\w-]+) \{", text, re.MULTILINE))

    assert classes("admin") and classes("admin") & classes("style") == set()


def test_only_the_admin_key_opens_the_console_and_only_for_its_tab(site, open_page):
    page = open_page(f"{site.url}/admin")
    expect(page.get_by_label("Admin key")).to_be_focused()
    assert [url for url in open_page.requests if "/api/" in url] == []
    for key in "wrong", CREATOR_KEY, "ключ":
        sign_in(page, " ")
        expect(error(page)).to_have_text("Enter the admin key.")
        sign_in(page, key)
        expect(error(page)).to_contain_text("That is not the admin key, and a creator key is not enough.")
    sign_in(page, f" {ADMIN_KEY} ")
    expect(page.get_by_label("Player id")).to_be_focused()
    page.reload()
    expect(page.get_by_label("Player id")).to_be_visible()
    other_tab = page.context.new_page()
    other_tab.goto(page.url)
    expect(other_tab.get_by_label("Admin key")).to_be_visible()
    assert ADMIN_KEY not in json.dumps([page.url, open_page.requests, page.context.storage_state()])
    button(page, "Sign out").click()
    expect(page.get_by_label("Admin key")).to_have_value("")
    assert page.evaluate("sessionStorage.length") == 0
    open_page.ignore_errors(FAILED_REQUEST)


def test_a_key_that_stops_working_is_asked_for_again(site, open_page):
    page = open_console(open_page, site)
    page.evaluate("key => sessionStorage.setItem(sessionStorage.key(0), key)", CREATOR_KEY)
    page.get_by_role("link", name="Packs").click()
    expect(error(page)).to_contain_text("Enter the current admin key.")
    sign_in(page)
    expect(button(page, "Reload the folders")).to_be_visible()
    open_page.ignore_errors(FAILED_REQUEST)


def test_games_are_found_filtered_and_paged(site, open_page):
    oldest = Game(site, "joust", metadata={"season": 4}).send("p2", "CONCEDE")
    newer = [Game(site, p1={"playerId": oldest.red_id}) for _ in range(21)]
    page = open_console(open_page, site)
    search(page, f" {oldest.red_id} ")
    expect(found(page)).to_have_count(20)
    button(page, "More games").dblclick()
    expect(found(page)).to_contain_text([game.id for game in [*reversed(newer), oldest]])
    expect(found(page)).to_have_count(22)
    expect(button(page, "More games")).to_have_count(0)
    search(page, oldest.red_id, state="Finished")
    expect(found(page)).to_have_count(1)
    for text in "Ended by concession", f"Red (p1){oldest.red_id}Won", "Lost, conceded", '"season": 4':
        expect(found(page)).to_contain_text(text)
    expect(found(page).locator("time")).to_have_count(2)
    search(page, oldest.red_id, "joust", "Live")
    expect(page.get_by_text("No game matches.")).to_be_visible()
    page.go_back()
    expect(page.get_by_label("State")).to_have_value("finished")
    found(page).get_by_role("link", name="joust").click()
    expect_command(page, 3, 3)


def test_each_mistake_and_failure_says_what_to_do(site, open_page):
    game, page = Game(site), open_console(open_page, site)
    search(page)
    expect(error(page)).to_have_text("Enter a player's id or an encounter, or choose Live or Finished.")
    search(page, "x" * 129)
    expect(error(page)).to_have_text("An id has at most 128 characters. Check what you pasted.")
    for run_id in "missing", "a/b?c%":
        page.get_by_label("Run id").fill(run_id)
        button(page, "Open").click()
        expect(error(page)).to_contain_text("No run has this id, or it has been deleted. Check the id")
        page.get_by_role("link", name="Games").click()
    page.get_by_label("Run id").fill(f" {game.id}.1 ")
    button(page, "Open").click()
    expect_command(page, 2, 2)
    page.context.set_offline(True)
    expect(error(page)).to_contain_text("The server did not answer. Check your connection, and try again.")
    game.send("p1", "END_TURN")
    page.context.set_offline(False)
    expect_command(page, 3, 3)
    expect(error(page)).to_have_count(0)
    open_page.ignore_errors(FAILED_REQUEST)


def test_a_game_is_stepped_through_as_each_viewer(site, open_page):
    game = Game(site)
    for card in "jab", "jab", "finisher":
        game.send("p1", "PLAY_CARD", card)
    page = open_console(open_page, site, {"run": game.id})
    expect_command(page, 5, 5)
    expect(button(page, "End game…")).to_have_count(0)
    button(page, "First").click()
    expect_command(page, 1, 5)
    button(page, "Forward").click()
    expect(page.locator(".hand .card.back")).to_have_count(5)
    expect(hand(page)).to_have_count(0)
    page.get_by_role("group", name="View as").get_by_text("Blue").click()
    expect(hand(page)).to_have_text(["Jab"] * 3)
    page.get_by_role("group", name="View as").get_by_text("Red").click()
    expect(hand(page)).to_have_text(["Jab", "Jab", "Finisher", "Costly", "Vote"])
    button(page, "Forward").dblclick()
    expect(vigour(page)).to_contain_text("18")
    expect(hand(page)).to_have_text(["Finisher", "Costly", "Vote"])
    expect(page.get_by_role("list", name="What happened")).to_contain_text(
        re.compile("Red plays Jab on Blue.*now 18")
    )
    button(page, "Back").click()
    expect(vigour(page)).to_contain_text("19")
    for key, sequence in ("End", 5), ("ArrowRight", 5), ("ArrowLeft", 4), ("Home", 1), ("ArrowRight", 2):
        page.keyboard.press(key)
        expect_command(page, sequence, 5)
    page.get_by_role("slider").press("ArrowRight")
    expect_command(page, 3, 5)
    page.get_by_role("button", name=re.compile("Discard")).click()
    expect(page.get_by_role("dialog").locator(".title")).to_have_text(["Jab"])
    page.keyboard.press("Escape")
    page.locator(".command", has_text="plays Finisher").click()
    expect_command(page, 5, 5)
    page.reload()
    expect(hand(page)).to_have_text(["Costly", "Vote"])


def test_a_long_game_is_stepped_through_across_pages_of_commands(site, open_page):
    game = Game(site, "bout")
    for turn in range(50):
        game.send(("p1", "p2")[turn % 2], "END_TURN")
    game.send("p1", "PLAY_CARD", "jab")
    page = open_console(open_page, site, {"run": game.id})
    expect_command(page, 53, 53)
    expect(vigour(page)).to_contain_text("19")
    button(page, "Earlier commands").click()
    expect_command(page, 50, 53)
    expect(page.locator(".command[aria-current]")).to_be_in_viewport()
    expect(page.locator(".turn-order b")).to_have_text("Round 25")
    page.keyboard.press("ArrowRight")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".turn-order b")).to_have_text("Round 26")
    page.get_by_role("slider").fill("7")
    expect_command(page, 7, 53)


def test_watching_live_is_no_arrival_and_leaves_the_players_socket_alone(site, open_page):
    game = Game(site)
    with connect(f"{site.url.replace('http', 'ws')}/api/v1/runs/{game.id}/ws", proxy=None) as socket:
        socket.send(json.dumps({"kind": "hello", "token": game.tokens["p1"]}))
        socket.recv(30)
        page = open_console(open_page, site, {"run": game.id, "as": "p2"})
        writes = record_writes(page)
        expect(page.get_by_text("Blue (p2) has not arrived.")).to_be_visible()
        button(page, "Red (p1)").click()
        expect(hand(page)).to_have_count(5)
        page.locator(".hand .card").first.click(force=True)
        game.send("p1", "PLAY_CARD", "jab")
        expect(vigour(page)).to_contain_text("19")
        button(page, "Back").click()
        game.send("p1", "PLAY_CARD", "jab")
        expect_command(page, 2, 4)
        button(page, "Last").click()
        expect(vigour(page)).to_contain_text("18")
        while json.loads(socket.recv(30)).get("sequence") != 4:
            pass
    assert (game.read()["waitingFor"], writes) == (["p2"], [])
    reads = [url for url in open_page.requests if f"/runs/{game.id}" in url and not url.endswith("/summary")]
    assert {re.search("[?&]as=(.*)", url)[1] for url in reads} == {"p1", "p2"}


def test_a_name_that_is_erased_leaves_a_watched_games_log(site, open_page):
    game = Game(site).send("p1", "PLAY_CARD", "jab")
    page = open_console(open_page, site, {"run": game.id})
    expect(page.locator(".command").last).to_contain_text("Red plays Jab")
    site.call("DELETE", f"/players/{game.red_id}")
    expect(page.locator(".command").last).to_contain_text("Knight 1 plays Jab")


def test_a_seats_open_choice_is_shown_with_its_options(site, open_page):
    game = Game(site).send("p1", "PLAY_CARD", "vote")
    page = open_console(open_page, site, {"run": game.id, "as": "p1"})
    expect(page.get_by_text("Options: 1, 2")).to_be_visible()


def test_a_delayed_spectator_is_behind_and_a_seat_is_not(site, open_page):
    game = Game(site, "screened").send("p1", "END_TURN")
    page = open_console(open_page, site, {"run": game.id})
    expect(page.get_by_text("This mode delays spectators.")).to_be_visible()
    button(page, "Red (p1)").click()
    expect_command(page, 3, 3)


@pytest.mark.parametrize("mode", ["duel-constructed", "clover", "quest", "plain"])
def test_runs_with_other_layouts_or_no_seats_yet_are_drawn_for_every_viewer(site, open_page, mode):
    run_id = site.call("POST", "/runs", {"modeId": mode})["runId"]
    page = open_console(open_page, site, {"run": run_id})
    expect(page.locator(".game-table .stage")).to_be_visible()
    for viewer in page.get_by_role("group", name="View as").get_by_role("button").all():
        viewer.click()
        expect(viewer).to_have_attribute("aria-pressed", "true")
    button(page, "End game…").click()
    page.get_by_label("Nobody").check()
    button(page, "End the game").click()
    expect(page.get_by_text("Ended by support")).to_be_visible()
    expect(page.locator(".command[aria-current]")).to_contain_text("End run")
    expect(error(page)).to_have_count(0)


@pytest.mark.parametrize(
    ("choice", "consequence", "results"),
    [
        ("Blue (p2)", "Red (p1) will lose. Blue (p2) will win.", ["lost", "won"]),
        ("Nobody", "The game will be void: nobody wins, and nobody loses.", ["void", "void"]),
    ],
)
def test_a_game_is_ended_once_after_a_confirmation(site, open_page, choice, consequence, results):
    game = Game(site)
    page = open_console(open_page, site, {"run": game.id})
    writes, dialog = record_writes(page), page.get_by_role("dialog")
    button(page, "End game…").dblclick()
    button(page, "End the game").click()
    expect(error(page)).to_have_text("Choose who wins, or that the game is void.")
    dialog.get_by_label("Red").check()
    button(page, "Cancel").click()
    expect(dialog).to_have_count(0)
    expect(button(page, "End game…")).to_be_focused()
    page.keyboard.press("Enter")
    dialog.get_by_label(choice).press("Space")
    expect(dialog.get_by_role("status")).to_have_text(consequence)
    assert writes == []
    button(page, "End the game").evaluate("button => { button.click(); button.click(); }")
    expect(page.get_by_text("Ended by support")).to_be_visible()
    assert (game.results(), len(writes)) == (results, 1)


def test_a_game_that_ends_during_the_confirmation_keeps_its_result(site, open_page):
    game = Game(site)
    page = open_console(open_page, site, {"run": game.id})
    button(page, "End game…").click()
    page.get_by_role("dialog").get_by_label("Blue").check()
    game.send("p2", "CONCEDE")
    button(page, "End the game").click()
    expect(error(page)).to_have_text("The game has already ended. Press Cancel to see its result.")
    assert game.results() == ["won", "lost"]
    open_page.ignore_errors(FAILED_REQUEST)


def test_a_double_click_does_not_confirm_what_its_first_click_asked(site, open_page):
    game = Game(site)
    page = open_console(open_page, site, {"playerId": game.red_id})
    writes = record_writes(page)
    button(page, "Erase player…").click()
    button(page, "Erase the player").dispatch_event("click", {"detail": 2})
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert writes == []


@pytest.mark.parametrize("player_id", ["a/../b?c=1&d=%2F%#e+f", "..", " spaced "])
def test_a_player_with_any_id_is_found_and_erased_alone(site, open_page, player_id):
    game = Game(site, p1={"playerId": player_id}, p2={"playerId": f"{player_id.strip()}/"})
    page = open_console(open_page, site)
    writes = record_writes(page)
    search(page, player_id)
    found(page).get_by_role("link", name="spar").click()
    page.get_by_role("region", name="Seat p1").get_by_role("link").click()
    expect(found(page)).to_contain_text([game.id])
    button(page, "Erase player…").click()
    expect(page.get_by_role("dialog")).to_contain_text("It cannot be undone.")
    button(page, "Erase the player").dblclick()
    expect(page.get_by_text("The player is erased from 1 game.")).to_be_visible()
    expect(found(page)).to_have_count(0)
    seats = game.read("/summary")["seats"]
    assert (seats["p1"], seats["p2"]["profile"], len(writes)) == ({"sideId": "p1"}, {"name": "Blue"}, 1)


def test_stored_text_stays_text_and_fits_a_phone(site, open_page):
    tree = {"selector": "i.injected", "props": {"id": "injected"}, "children": []}
    player = {"playerId": f"id{MARKUP}{'w' * 60}", "profile": {"name": f"name{MARKUP}", MARKUP: tree}}
    game = Game(site, p1=player, metadata=tree | {"note": MARKUP + "w" * 2000})
    page = open_console(open_page, site, {"playerId": player["playerId"]}, **PHONE)

    def expect_as_text(place, *texts):
        for text in texts:
            expect(place).to_contain_text(text)
        expect(page.locator("#injected, img[src=x]")).to_have_count(0)
        expect_to_fit(page)

    in_json = json.dumps(MARKUP)[1:-1]
    expect_as_text(found(page), f"id{MARKUP}", f"name{MARKUP}", in_json)
    found(page).get_by_role("link", name="spar").tap()
    game.send("p1", "END_TURN")
    expect_as_text(page.get_by_role("list", name="Commands"), f"name{MARKUP}")
    expect_as_text(page.locator(".game-table"), "name<img src=x")
    expect_as_text(page.get_by_role("region", name="Seat p1"), f"id{MARKUP}", f"name{in_json}")
    button(page, "End game…").tap()
    expect_as_text(page.get_by_role("dialog"), f"name{MARKUP}")
    button(page, "Cancel").tap()
    button(page, "Erase player…").first.tap()
    expect_as_text(page.get_by_role("dialog"), f"id{MARKUP}")


def test_a_pack_is_reloaded_published_and_rolled_back(site, open_page):
    def jab():
        return site.call("GET", "/content/cards/jab?pack=yard")["effects"][0]["amount"]

    def reload(cards):
        cards_file.write_text(json.dumps(cards))
        button(page, "Reload the folders").dblclick()

    cards_file = site.folder / "yard/cards/all.json"
    page = open_console(open_page, site, {"packs": ""}, **PHONE)
    writes, rows = record_writes(page), page.get_by_role("region", name="yard").get_by_role("listitem")
    expect(rows).to_contain_text(["Current"])
    first_revision = rows.locator("code").text_content()
    reload([*sample_pack.pack()["cards"], {"cardId": "odd", "cost": {"<i id=injected>": 1}}])
    expect(page.get_by_role("list", name="Faults")).to_contain_text("all.json")
    expect(button(page, "Publish…")).to_have_count(0)
    expect(page.locator("#injected")).to_have_count(0)
    expect_to_fit(page)
    reload(sample_pack.pack(jab=5)["cards"])
    button(page, "Publish…").click()
    expect(page.get_by_role("dialog")).to_contain_text(f"in place of {first_revision}")
    assert jab() == 1
    button(page, "Publish").dblclick()
    expect(rows).to_contain_text(["Current", "Roll back"])
    assert jab() == 5
    expect_to_fit(page)
    button(page, "Roll back…").click()
    button(page, "Roll back").click()
    expect(rows.filter(has_text="Current")).to_contain_text(first_revision)
    assert (jab(), [url.rpartition("/")[2] for url in writes]) == (1, ["reload"] * 2 + ["publish"] * 2)
    open_page.ignore_errors(FAILED_REQUEST)
