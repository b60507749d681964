import json
import re

import pytest
from playwright.sync_api import expect

from tests.web.pages import (
    INSECURE_HOST,
    PHONE,
    TableServer,
    concede,
    end_turn,
    legal,
    press_at_random,
    start_encounter,
    table_text,
    titled,
)
from tiltyard_bots import Greedy, arena, start
from tiltyard_client import complete


def hand(match, seat):
    view = match.view(seat)
    return [view["entities"][id]["definitionId"] for id in view["zones"][f"{seat}/hand"]["ids"]]


def seed_where(game, condition):
    loaded = arena(game)
    return next(str(seed) for seed in range(500) if condition(start(loaded, str(seed))))


def goblins_with(site, *cards):
    seed = seed_where("goblins", lambda match: set(cards) <= set(hand(match, "player")))
    combat = site.call("POST", "/combats", {"encounterId": "goblins", "seat": "player", "seed": seed})
    return site.link(combat["runId"], token=combat["token"])


def health(page, actor):
    return page.locator(f".bar[data-pool='{actor}/health'] .amount")


def test_goblins_is_played_to_its_end_by_clicking_what_is_legal_on_a_plain_http_host(site, open_page):
    url = site.url.replace("127.0.0.1", INSECURE_HOST)
    page = start_encounter(open_page(url), "goblins")
    assert page.evaluate("crypto.subtle") is None
    while (next := page.wait_for_selector("[data-legal], [data-outcome]")).get_attribute(
        "data-outcome"
    ) is None:
        cards = page.locator("[data-legal]:not(.button)")
        (cards.first if cards.count() else next).click()
    assert next.get_attribute("data-outcome") in ("won", "lost")
    expect(page.locator("[data-legal]")).to_have_count(0)
    assert [request for request in open_page.requests if not request.startswith(url)] == []


def test_two_pages_duel_with_a_counterspell_while_a_third_watches(site, open_page):
    seed = seed_where(
        "duel", lambda match: "firebolt" in hand(match, "p1") and "counterspell" in hand(match, "p2")
    )
    combat = site.call("POST", "/combats", {"encounterId": "duel", "seed": seed})
    spectator = open_page(site.link(combat["runId"], token=combat["spectatorToken"]))
    expect(spectator.locator(".hand .back").first).to_be_visible()
    p1, p2 = (open_page(site.link(combat["runId"], invite=combat["invites"][seat])) for seat in ("p1", "p2"))
    full_health = health(spectator, "p2").text_content()

    legal(p1, "Firebolt").click()
    legal(p1, "Duelist 2").click()
    expect(spectator.locator(".priority-holder")).to_have_text("Duelist 2 may answer")
    expect(p1.locator("[data-legal]")).to_have_count(0)
    legal(p2, "Counterspell").click()
    p2.click(".stack [data-legal]")
    legal(p2, re.compile("Pay.*Mana")).click()
    expect(spectator.locator(".stack .title")).to_have_text(["Firebolt", "Counterspell"])
    legal(p1, "Pass").click()

    for page in p1, p2, spectator:
        expect(page.locator(".stack .card")).to_have_count(0)
        page.keyboard.press("l")
        expect(page.locator(".log")).to_contain_text("Firebolt fizzles")
        expect(health(page, "p2")).to_have_text(full_health)
    expect(spectator.locator("[data-legal], .hand .title")).to_have_count(0)
    concede(p2)
    for page, result in (p1, "won"), (p2, "lost"), (spectator, "decided"):
        expect(page.locator("[data-outcome]")).to_have_attribute("data-outcome", result)


def moves_to_a_joker():
    """A seed, and greedy's moves from there to a shop in which a joker can be bought."""
    clover = arena("clover")
    for seed in map(str, range(50)):
        match, moves = start(clover, seed), []
        bot = Greedy(match.rules, "player", 1)
        while not match.outcome and (view := match.view("player"))["flow"]["phase"] != "shop":
            actions = [action for action in match.legal_actions("player") if action["type"] != "skip_blind"]
            moves.append(complete(bot.act(view, actions)))
            match = match.step("player", moves[-1])
        for action in [] if match.outcome else match.legal_actions("player"):
            if action["type"] == "buy" and "sell_value" in view["entities"][action["payload"]["slot"]].get(
                "resources", {}
            ):
                return seed, moves, action["payload"]["slot"], view["entities"]["player"]["resources"]
    raise AssertionError("greedy never reaches a joker")


def test_clover_hands_are_scored_and_a_joker_is_bought_and_not_sold_by_a_slip(site, open_page):
    seed, moves, joker, resources = moves_to_a_joker()
    run = site.call("POST", "/runs", {"modeId": "clover", "seed": seed})
    page = open_page(site.link(run["runId"], token=run["ownerToken"]))
    buttons = {"select_blind": "Play blind", "play": "Play hand", "discard": "Discard"}
    for move in moves:
        for card in move["payload"].get("cards", []):
            page.click(f".playing-card[data-legal][data-entity='{card}']")
        legal(page, buttons[move["type"]]).click()
    money = page.locator("[data-pool='player/money'] .amount")
    expect(page.locator("[data-pool='player/score'] .amount")).to_have_text(
        f"{resources['score']['current']:,}"
    )
    expect(money).to_have_text(str(resources["money"]["current"]))

    price = int(page.text_content(f"[data-entity='{joker}'] .price b"))
    page.click(f"[data-legal][data-entity='{joker}']")
    legal(page, "Buy").click()
    expect(page.locator(f"[data-zone='player/jokers'] [data-entity='{joker}']")).to_be_visible()
    expect(money).to_have_text(str(resources["money"]["current"] - price))

    page.wait_for_selector(f"[data-legal][data-entity='{joker}']")
    for key in "11":
        page.keyboard.press(key)
    legal(page, "Sell joker").click()
    expect(page.locator(".controls .status")).to_have_text(re.compile(r"Sell \w.*\? You cannot buy it back."))
    expect(money).to_have_text(str(resources["money"]["current"] - price))


def test_a_duel_with_the_bot_survives_a_refresh_and_a_kill_of_the_server(tmp_path, open_page):
    with TableServer(tmp_path) as server:
        page = start_encounter(open_page(server.url), "bench-duel")
        end_turn(page)
        before = table_text(page)
        page.reload()
        assert table_text(page) == before
        assert open_page.errors == []

        server.kill()
        expect(page.get_by_role("alert").get_by_text("Reconnecting")).to_be_visible()
        expect(page.locator("[data-legal]")).to_have_count(0)
        server.start()
        assert table_text(page) == before
        end_turn(page)
        expect(page.locator(".turn-order b")).to_have_text("Round 3")
        page.close()
    open_page.ignore_errors("net::ERR_")


@pytest.mark.parametrize(
    "start", ["data-mode=crypt", "data-mode=warlords", "data-encounter=clover", "data-encounter=duel-solo"]
)
def test_whatever_is_marked_legal_is_accepted_and_animated(site, open_page, start):
    page = open_page(site.url, reduced_motion="no-preference")
    page.evaluate(
        "import('/web/table/storage.js').then(({ storedSettings }) => storedSettings.put('speed', 1000))"
    )
    page.click(f"[{start}]")
    assert press_at_random(page, 30) > 5


def test_a_card_shows_its_preview_or_why_it_cannot_be_played(site, open_page):
    page = open_page(goblins_with(site, "bash", "strike", "defend"))
    legal(page, "Strike").hover()
    expect(page.locator("#tooltip")).to_contain_text("Goblin 2: −6 Health, now 24")
    expect(page.locator("[data-pool='enemy_2/health'] .preview-value")).to_have_text("→24")

    legal(page, "Bash").click()
    assert [one.get_attribute("data-entity") for one in page.locator("[data-legal]").all()] == [
        "enemy_1",
        "enemy_2",
    ]
    legal(page, "Goblin 1").click()
    legal(page, "Defend").click()
    expect(page.locator(".hand .card")).to_have_count(3)
    titled(page, "Strike").first.hover()
    expect(page.locator("#tooltip .reason")).to_contain_text("not enough Energy")


def test_the_keyboard_plays_a_card_and_ends_the_turn(site, open_page):
    page = open_page(goblins_with(site, "strike"))
    page.wait_for_selector("[data-legal]")
    strike = str(page.locator(".hand .title").all_text_contents().index("Strike") + 1)
    for key in strike, "Escape", strike, "2":
        page.keyboard.press(key)
    expect(health(page, "enemy_2")).to_have_text("24")
    page.wait_for_selector("[data-legal]")
    page.keyboard.press("e")
    expect(page.locator(".turn-order b")).to_have_text("Round 2")


def test_a_touch_on_a_phone_asks_before_it_plays(site, open_page):
    page = open_page(goblins_with(site, "defend"), **PHONE)
    legal(page, "Defend").tap(position={"x": 25, "y": 50})
    expect(page.locator("[data-legal]")).to_have_count(1)
    legal(page, "Confirm").tap()
    expect(page.locator("[data-pool='player/block'] .amount")).to_have_text("5")
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]


def test_frames_are_shown_in_order_until_they_are_skipped(site, open_page):
    page = open_page(goblins_with(site), reduced_motion="no-preference")
    page.wait_for_selector("[data-legal]")
    page.clock.install()
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 600)
    legal(page, "End turn").click()
    page.wait_for_selector(".skip")
    seen = []
    while len(seen) < 2:
        page.clock.run_for(100)
        if (now := page.get_attribute(".bar[data-pool='player/health']", "aria-label")) not in seen:
            seen.append(now)
    assert seen == ["Health 40 of 40", "Health 35 of 40"]
    expect(page.locator("[data-legal]")).to_have_count(0)
    page.keyboard.press("s")
    expect(page.locator(".turn-order b")).to_have_text("Round 2")
    expect(legal(page, "End turn")).to_be_visible()


def test_a_save_comes_back_from_the_browser_and_from_its_file(site, open_page, tmp_path):
    page = start_encounter(open_page(site.url), "goblins")
    end_turn(page)
    saved = table_text(page)
    page.keyboard.press("m")
    page.get_by_role("button", name="Save in this browser").click()
    expect(page.locator(".notice.success")).to_be_visible()
    page.keyboard.press("m")
    with page.expect_download() as download:
        page.get_by_role("button", name="Save to a file").click()
    end_turn(page)
    page.get_by_role("link", name="Lobby").click()
    page.get_by_role("button", name="Load", exact=True).click()
    assert table_text(page) == saved

    other = open_page(site.url)
    as_notepad_saves_it = tmp_path / "save.json"
    as_notepad_saves_it.write_text(
        json.dumps(json.loads(download.value.path().read_text()), indent=2), "utf-8-sig"
    )
    other.set_input_files("[type=file]", as_notepad_saves_it)
    assert table_text(other) == saved


def test_the_inspector_scrubs_traces_branches_and_shows_messages(site, open_page):
    page = open_page(goblins_with(site, "strike"))
    opening, address = table_text(page), page.url
    legal(page, "Strike").click()
    legal(page, "Goblin 1").click()
    end_turn(page)
    page.keyboard.press("i")
    page.get_by_role("tab", name="Messages").click()
    page.get_by_role("button", name="command PLAY_CARD").click()
    assert json.loads(page.text_content("dialog pre"))["payload"]["targetIds"] == ["enemy_1"]
    page.keyboard.press("Escape")

    page.get_by_role("tab", name="Timeline").click()
    page.get_by_role("slider").fill("3")
    page.get_by_role("button", name="Goblin 1: −6 Health").click()
    expect(page.locator(".trace")).to_contain_text(re.compile("Base.*6.*Result.*6.*30 → 24"))
    page.keyboard.press("Escape")
    page.get_by_role("slider").fill("2")
    expect(health(page, "enemy_1")).to_have_text("30")
    expect(page.locator("[data-legal]")).to_have_count(0)
    page.get_by_role("button", name="Branch from here").click()
    expect(page).not_to_have_url(address)
    assert table_text(page) == opening


def test_a_friend_joins_by_a_link_that_works_once_and_both_see_the_clock(site, open_page):
    host = open_page(site.url)
    host.get_by_role("button", name="Invite: Timed duel").click()
    link = host.input_value(".invitations input")
    expect(host.locator(".away")).to_be_visible()
    friend = open_page(link)
    expect(friend.get_by_role("timer")).to_have_text(re.compile(r"0:\d\d \+1:00"))
    expect(host.locator(".invitations, .away")).to_have_count(0)
    secret = link.partition("invite=")[2]
    assert secret not in friend.url and not any(secret in url.partition("#")[0] for url in open_page.requests)

    friend.goto(link)
    expect(friend.locator(".you")).to_be_visible()
    expect(open_page(link).locator(".message-screen [role=alert]")).to_contain_text(
        "Someone has used this invite already."
    )
    open_page.ignore_errors("status of 409")


def test_quick_match_seats_two_strangers_at_one_table(site, open_page):
    pages = [open_page(site.url) for _ in range(2)]
    for page in pages:
        page.get_by_role("button", name="Quick match: Benchmark duel").click()
    for page in pages:
        expect(page.locator(".hand .title")).to_have_count(5)
    (run, seat), (other_run, other_seat) = (page.url.split("&") for page in pages)
    assert run == other_run and {seat, other_seat} == {"seat=p1", "seat=p2"}


def test_lobby_shows_an_open_table_and_offers_strangers_no_sandbox(site, open_page):
    combat = site.call("POST", "/combats", {"encounterId": "duel", "public": True})
    page = open_page(site.url)
    buttons = page.locator(".start-buttons", has=page.locator("[data-encounter=duel-sandbox]")).get_by_role(
        "button"
    )
    expect(buttons).to_have_text(["Invite", "Playtest", "Play the AI"])
    page.click(f"a[href*='{combat['runId']}']:text('Watch')")
    expect(page.locator(".hand .back").first).to_be_visible()


def test_statuses_are_shown_on_cards_relics_and_abilities_and_follow_a_card_to_the_stack(site, open_page):
    def sharpen(target, stacks):
        return {"type": "APPLY_STATUS", "statusId": "sharp", "target": target, "stacks": stacks}

    seat = {"definitionId": "smith", "controllerBinding": {"kind": "Player"}}
    sharp = {"statusId": "sharp", "description": "Cuts deeper.", "presentation": {"icon": "🗡️"}}
    zones = {"hand": 3, "relics": 2, "abilities": 4}
    pack = {
        "packId": "smithy",
        "entities": [{"entityId": "smith", "relics": ["anvil"], "abilities": ["stoke"]}],
        "statuses": [sharp],
        "relics": [{"relicId": "anvil"}],
        "abilities": [{"abilityId": "stoke"}],
        "cards": [
            {"cardId": "blade"},
            {"cardId": "hone", "effects": [sharpen(f"source.zones.{zone}", n) for zone, n in zones.items()]},
        ],
        "modes": [{"modeId": "smithy", "priority": {}}],
        "encounters": [
            {
                "encounterId": "smithy",
                "modeId": "smithy",
                "participants": [
                    seat | {"instanceId": "a", "sideId": "a", "zones": {"hand": ["hone", "blade"]}},
                    seat | {"instanceId": "b", "sideId": "b"},
                ],
            }
        ],
    }
    site.call("POST", "/content/publish", {"pack": pack})
    combat = site.call("POST", "/combats", {"encounterId": "smithy"})
    own, other = (open_page(site.link(combat["runId"], invite=combat["invites"][seat])) for seat in "ab")
    legal(own, "Hone").click()
    legal(other, "Pass").click()

    for bearer, stacks in ("Blade", 3), ("Anvil", 2), ("Stoke", 4):
        expect(titled(own, bearer).locator(".status-badge")).to_have_text(f"🗡️{stacks}")
    own.hover(".hand .status-badge")
    expect(own.locator("#tooltip")).to_have_text("🗡️SharpCuts deeper.Stacks: 3")
    legal(own, "Blade").focus()
    expect(own.locator("#tooltip")).to_contain_text("🗡️ Sharp. Cuts deeper.")
    expect(other.locator(".status-badge")).to_have_text(["🗡️2", "🗡️4"])

    legal(own, "Blade").click()
    expect(other.locator(".stack .status-badge")).to_have_text("🗡️3")


def test_a_pack_s_names_stay_text_and_one_without_presentation_is_playable(site, open_page):
    markup = "<img src=x onerror=alert(1)>"
    look = {"displayName": markup, "description": markup}
    look["presentation"] = {"icon": markup, "color": "url(/stolen)"}
    seat = {"definitionId": "knight", "zones": {"hand": ["riddle"]}}
    pick = {"type": "CHOOSE", "text": markup, "options": f"[{markup!r}, 7]"}
    pack = look | {
        "packId": "markup",
        "entities": [look | {"entityId": "knight"}],
        "cards": [{"cardId": "riddle", "effects": [pick]}],
        "modes": [look | {"modeId": "markup"}],
        "encounters": [
            {
                "encounterId": "markup",
                "modeId": "markup",
                "participants": [
                    seat | {"instanceId": "a", "sideId": "a", "controllerBinding": {"kind": "Player"}},
                    seat | {"instanceId": "b", "sideId": "b"},
                ],
            }
        ],
    }
    site.call("POST", "/content/publish", {"pack": pack})
    page = open_page(site.url)
    expect(page.get_by_role("heading", name=markup)).to_be_visible()
    legal(start_encounter(page, "markup"), "Riddle").click()
    expect(page.locator(".status")).to_contain_text(markup)
    legal(page, markup).click()
    legal(page, "Confirm").click()
    expect(legal(page, "End turn")).to_be_visible()
    expect(page.locator("img[src=x], [style*=stolen]")).to_have_count(0)


def test_warband_starts_against_the_bot_in_one_click(site, open_page):
    page = open_page(site.url)
    page.click("[data-encounter=warband]")
    expect(page.get_by_text("Pick any cards to swap for new ones").first).to_be_visible()
    assert press_at_random(page, 6) > 2
