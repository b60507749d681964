"""No dead ends: the lobby, a browser's own games, invites, saves, endings and a server that is away."""

import json
import re

from playwright.sync_api import expect

from tests.web.pages import TableServer, button, concede, end_turn, legal, start_encounter, table_text
from tiltyard_client import complete

FORGET_SUMMARIES = """() => Object.keys(localStorage).forEach((key) => {
    localStorage[key] = JSON.stringify(JSON.parse(localStorage[key]), (name, value) =>
        name === "summary" ? undefined : value,
    );
})"""


def to_lobby(page):
    page.get_by_role("link", name="Lobby", exact=True).first.click()
    return page.locator(".own-games li")


def run_of(page):
    return re.search("run=([^&]+)", page.url)[1]


def load_file(page, content):
    page.set_input_files("[type=file]", {"name": "a.json", "mimeType": "application/json", "buffer": content})


def test_newcomer_starts_in_one_click_and_finds_every_game_again(site, open_page):
    page = open_page(site.url)
    first_game = button(page, "Start with Goblins")
    expect(first_game).to_be_in_viewport()
    first_game.click()
    end_turn(page)
    rows = to_lobby(page)
    expect(rows).to_have_text([re.compile("Goblins.*Against the AI · Round 2 · .*Your turn")])

    for _ in range(7):
        made = site.call("POST", "/runs", {"modeId": "clover"})
        page.goto(link := site.link(made["runId"], token=made["ownerToken"]))
        page.wait_for_selector("[data-legal]")
        to_lobby(page)
    expect(rows.first).to_contain_text("Ante 1, Small blind")
    button(page, "Show more (2)").click()
    expect(rows).to_have_count(8)

    page.evaluate("hash => { location.hash = '#elsewhere'; location.hash = hash; }", link.partition("#")[2])
    page.wait_for_selector("[data-legal]")
    to_lobby(page)

    site.call("DELETE", f"/runs/{made['runId']}")
    page.reload()
    button(page, "Show more (2)").click()
    expect(rows.last).to_contain_text("Cannot be opened")
    rows.last.get_by_role("link").click()
    expect(page.locator(".message-screen [role=alert]")).to_contain_text("no longer on the server")
    open_page.ignore_errors("status of 404")
    open_page.ignore_errors("closed before the connection is established")


def test_game_that_comes_late_is_listed_and_takes_nobody_from_another_screen(site, open_page):
    page, held = open_page(site.url), []
    page.route("**/combats", lambda route: held.append(route))
    page.click("[data-encounter=goblins]")
    page.locator("[data-decks=duel-constructed] a").click()
    expect(page.locator(".builder")).to_be_visible()
    held[0].continue_()
    page.wait_for_function("() => Object.keys(localStorage).some((key) => key.includes('/game/'))")
    assert "#decks=" in page.evaluate("location.hash")
    expect(to_lobby(page)).to_contain_text("Goblins")


def test_browser_that_blocks_storage_is_told_so_and_can_play_by_a_link(site, open_page):
    page = open_page("about:blank")
    page.add_init_script(
        "Object.defineProperty(window, 'localStorage', { get() { throw new DOMException(); } })"
    )
    game = site.call("POST", "/combats", {"encounterId": "goblins", "seat": "player"})
    page.goto(site.link(game["runId"], token=game["token"]))
    expect(page.locator(".notice.error")).to_contain_text("storage is full or blocked")
    end_turn(page)


def test_host_keeps_the_friend_s_link_sees_whose_turn_it_is_and_concedes_by_removing(site, open_page):
    host = open_page(site.url)
    button(host, "Invite: Duel").click()
    link = host.input_value(".invitations input")
    host.goto(link)
    expect(host.locator(".join h2")).to_have_text("This link is for your friend")
    host.get_by_role("link", name="Go to your game").click()
    legal(host, "End turn").click()
    expect(host.locator(".status")).to_contain_text("Waiting for")
    row = to_lobby(host)
    expect(row.locator(".state")).to_have_text("Waiting for players")

    run, invite = re.search("run=(.*)&invite=(.*)", link).groups()
    claim = {"invite": invite, "claimId": "friend"}
    site.call("POST", f"/runs/{run}/seats", claim)
    row.get_by_role("link").click()
    expect(host.locator(".status")).to_contain_text("Waiting for")
    assert host.locator(".invitations").count() == 0
    site.call("POST", f"/runs/{run}/seats", claim | {"profile": {"name": "Blue"}})
    expect(to_lobby(host)).to_contain_text(re.compile("Against Blue · Round 1.*Blue’s turn"))

    for answer, count in ("Cancel", 1), ("Concede", 0):
        button(host, "Remove Duel").click()
        button(host, answer).click()
        expect(row).to_have_count(count)
    assert site.call("GET", f"/runs/{run}")["left"] == {"p1": "conceded"}


def test_two_tabs_in_quick_match_are_one_player(site, open_page):
    first = open_page(site.url)
    second = first.context.new_page()
    second.goto(site.url)
    for tab in first, second:
        with tab.expect_request("**/matches"):
            button(tab, "Quick match: Timed duel").click()
    stranger = site.call(
        "POST", "/matches", {"encounterId": "duel-timed", "claimId": "a-stranger-s-long-claim"}
    )
    for tab in first, second:
        tab.wait_for_url(re.compile(stranger["runId"]))
    assert first.url == second.url and f"seat={stranger['seatId']}" not in first.url


def test_first_point_can_be_branched_and_an_earlier_point_saved(site, open_page):
    page = start_encounter(open_page(site.url), "goblins")
    opening = table_text(page)
    end_turn(page)
    page.keyboard.press("i")
    page.get_by_role("slider").fill("2")
    expect(page.locator(".status")).to_have_text("Looking back at command 2")
    button(page, "Menu").click()
    button(page, "Save in this browser").click()
    expect(page.locator(".notice.success")).to_be_visible()
    page.get_by_role("slider").fill("1")
    button(page, "Branch from here").dblclick()
    expect(page.locator("h1 small")).to_have_text("Branch")
    assert table_text(page) == opening

    expect(to_lobby(page).locator("b")).to_have_text(["GoblinsBranch", "Goblins"])
    button(page, "Load").click()
    assert table_text(page) == opening
    button(page, "Menu").click()
    expect(button(page, "Save to a file")).to_be_visible()
    assert button(page, "Download the replay").count() == 0


def test_branch_of_a_duel_s_first_point_keeps_its_seat(site, open_page):
    game = site.call("POST", "/combats", {"encounterId": "duel-sandbox", "seat": "p2"})
    page = open_page(site.link(game["runId"], token=game["token"]))
    button(page, "Inspect").click()
    page.get_by_role("slider").fill("1")
    button(page, "Branch from here").click()
    page.wait_for_url(re.compile("seat=p2"))
    expect(page.locator(".hand .title").first).to_be_visible()


def test_file_that_is_no_save_is_named_for_what_it_is(site, open_page):
    game = site.call("POST", "/combats", {"encounterId": "goblins", "seat": "player"})
    save, replay = (
        site.call("GET", f"/runs/{game['runId']}/{what}", token=game["token"]) for what in ("save", "replay")
    )
    page = open_page(site.url)
    for content, sentence in [
        (json.dumps(replay).encode(), "This file is a replay, not a save."),
        (page.screenshot(), "This file is not a save."),
        (json.dumps(save).encode()[:500], "This file is cut off or damaged."),
        (json.dumps(save | {"revision": "0" * 64}).encode(), "that this server lacks."),
        (json.dumps(save | {"entities": 3}).encode(), "This save has been changed"),
    ]:
        load_file(page, content)
        expect(page.locator(".notice.error")).to_contain_text(sentence)
    open_page.ignore_errors("status of 40")


def play_over_http(site, run, token, choose):
    while not (state := site.call("GET", f"/runs/{run}", token=token)).get("runOutcome"):
        stamp = {
            "commandId": f"c{state['sequence']}",
            "expectedSequence": state["sequence"],
            "expectedStep": state["step"],
        }
        site.call("POST", f"/runs/{run}/commands", stamp | choose(state["prompt"]["legalActions"]), token)


def test_ending_says_why_and_offers_another_game(site, open_page):
    def play_one_card(actions):
        return complete(next(one for one in actions if one["type"] in ("select_blind", "play")))

    goblins = site.call("POST", "/combats", {"encounterId": "goblins", "seat": "player"})
    play_over_http(site, goblins["runId"], goblins["token"], lambda _: {"type": "END_TURN"})
    page = open_page(site.link(goblins["runId"], token=goblins["token"]))
    expect(page.locator(".ending")).to_have_text(re.compile(r"^Goblin \d felled you in round \d+\.$"))

    clover = site.call("POST", "/runs", {"modeId": "clover"})
    play_over_http(site, clover["runId"], clover["ownerToken"], play_one_card)
    page.goto(site.link(clover["runId"], token=clover["ownerToken"]))
    expect(page.locator(".ending")).to_have_text(
        re.compile(r"^Small blind of ante 1 asked for 300, .* at \d+\.$")
    )
    expect(page.locator(".outcome .tile small")).to_have_text(["Ante", "Score", "Target", "Money"])
    button(page, "Play again").click()
    page.wait_for_selector("[data-legal]")
    assert run_of(page) != clover["runId"]


def test_progress_has_live_numbers_and_the_ending_names_the_rule_that_decided_it(site, open_page):
    seat = {"instanceId": "a", "definitionId": "sage", "sideId": "a", "controllerBinding": {"kind": "Player"}}
    rule = {"on": "turn.ended", "effects": [{"type": "END_ENCOUNTER", "result": "Win"}]}
    participants = [
        seat | {"statuses": {"wisdom": 1}},
        {"instanceId": "b", "definitionId": "sage", "sideId": "b"},
    ]
    pack = {
        "packId": "sages",
        "presentation": {"progress": "Age {age}"},
        "entities": [{"entityId": "sage", "description": "{age}", "numbers": {"age": "round + 69"}}],
        "statuses": [{"statusId": "wisdom", "rules": [rule]}],
        "modes": [{"modeId": "sages", "solo": True}],
        "encounters": [{"encounterId": "sages", "modeId": "sages", "participants": participants}],
    }
    site.call("POST", "/content/publish", {"pack": pack})
    page = start_encounter(open_page(site.url), "sages")
    button(page, "Menu").click()
    button(page, "Save in this browser").click()
    expect(page.locator(".notice.success")).to_be_visible()
    row = to_lobby(page)
    expect(page.locator(".saves li")).to_contain_text("Age 70")
    page.evaluate(FORGET_SUMMARIES)
    page.reload()
    expect(row.locator(".state")).to_have_text("Your turn")
    assert "Age 70" in row.text_content()
    row.get_by_role("link").click()
    legal(page, "End turn").click()
    expect(page.locator(".ending")).to_have_text("Wisdom decided the game in round 1.")


def test_fallen_player_cannot_concede_and_learns_who_won(site, open_page):
    seats = {f"p{number}": {"profile": {"name": name}} for number, name in enumerate("ABCD", 1)}
    game = site.call("POST", "/combats", {"encounterId": "duel-melee", "seats": seats})
    page = open_page(site.link(game["runId"], token=game["tokens"]["p1"]))
    concede(page)
    expect(page.locator(".controls").get_by_role("link", name="To the lobby")).to_be_visible()
    button(page, "Menu").click()
    expect(page.locator("dialog .row > *")).to_have_text(["Lobby"])
    page.keyboard.press("Escape")
    command = {"commandId": "c", "expectedSequence": 1, "expectedStep": 1, "type": "CONCEDE"}
    for seat in "p2", "p4":
        site.call("POST", f"/runs/{game['runId']}/commands", command, game["tokens"][seat])
    expect(page.locator(".winners")).to_have_text("C wins.")
    expect(button(page, "Play the AI")).to_be_visible()


def test_server_with_a_creator_key_offers_no_start_and_says_when_it_is_away(tmp_path, open_page):
    with TableServer(tmp_path, "--creator-key", "a-creator-key-for-the-tests-of-the-table") as server:
        page = open_page(server.url)
        expect(page.locator(".lobby-note")).to_contain_text("only its own app can start a game")
        assert page.locator(".start-buttons, .first-game, [type=file]").count() == 0
        game = server.call("POST", "/combats", {"encounterId": "goblins", "seat": "player"})
        page.goto(server.link(game["runId"], token=game["token"]))
        page.wait_for_selector("[data-legal]")

        page.clock.install()
        server.freeze()
        legal(page, "End turn").click()
        expect(page.locator(".status")).to_have_text("Sending your move…")
        page.clock.run_for(4000)
        expect(page.locator(".notice.slow")).to_contain_text("The server is slow to answer.")
        server.thaw()
        expect(page.locator(".notice.slow")).to_have_count(0)
        concede(page)
        expect(page.locator(".outcome .button")).to_have_text(["To the lobby", "Look back"])

        expect(to_lobby(page)).to_contain_text("Defeat")
        server.kill()
        page.clock.run_for(4000)
        expect(page.locator(".lobby-status")).to_contain_text("The server does not answer.")
        page.evaluate("location.hash = '#decks=duel-constructed'")
        expect(page.locator(".message-screen")).to_contain_text("Check your connection, and try again.")
        expect(button(page, "Try again")).to_be_visible()
    open_page.ignore_errors("net::ERR_")
