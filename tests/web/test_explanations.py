"""What the table says about a game: changed numbers, intents, keywords, limits and the lines of the log."""

import re

import pytest
from playwright.sync_api import expect

from tests.web.pages import end_turn, legal, titled

CRYPT_HAND = ["cudgel", "notched_pick", "raise_bones", "toll_the_bell", "kindle", "iron_railings"]


@pytest.fixture(scope="module")
def shipped(site):
    """Each pack's revision, before any test publishes another."""
    return {pack["packId"]: pack["revision"] for pack in site.call("GET", "/content")["packs"]}


@pytest.fixture
def stage(site, shipped, open_page):
    """Opens a game of a shipped pack whose hero has other fields, or whose map has another start."""

    def start(name, encounter=None, node=None, hero=None, **page_options):
        pack = site.call("GET", f"/content/revisions/{shipped[name]}") | {"scenarios": []}
        (mode,) = [mode for mode in pack["modes"] if mode["modeId"] == name]
        mode["party"][0] |= hero or {}
        if node:
            (road,) = pack["maps"]
            (first,) = [one for one in road["nodes"] if one["nodeId"] == node]
            road |= {"start": [node], "nodes": [first | {"next": []}], "bossBattlePlan": None}
        site.call("POST", "/content/publish", {"pack": pack})
        route, game = ("/combats", {"encounterId": encounter}) if encounter else ("/runs", {"modeId": name})
        run = site.call("POST", route, game | {"seed": "1", "seat": "player"})
        page = open_page(site.link(run["runId"], token=run["token"]), **page_options)
        if node:
            page.click("[data-legal]")
        return page

    return start


def sexton(health=62, **fields):
    resources = {"energy": {"current": 9, "max": 9}, "health": {"current": health, "max": 62}}
    return {"zones": {"hand": CRYPT_HAND}, "resources": resources, **fields}


def play(page, card, target=None):
    legal(page, card).dispatch_event("click")
    if target:
        legal(page, target).dispatch_event("click")
    expect(page.locator(".hand .title").get_by_text(card, exact=True)).to_have_count(0)
    page.wait_for_selector("[data-legal]")


def tooltip_of(control):
    control.focus()
    return control.page.locator("#tooltip")


def open_log(page):
    page.keyboard.press("l")
    return page.locator(".log")


def test_the_player_picks_an_x_cost(stage):
    page = stage("crypt", "crypt-gate", hero=sexton() | {"zones": {"hand": ["landslide"]}})
    legal(page, "Landslide").dispatch_event("click")
    page.get_by_role("button", name="1", exact=True).dispatch_event("click")
    expect(page.locator(".hand [aria-label='Landslide']")).to_have_count(0)
    expect(open_log(page)).to_contain_text("Landslide")


def test_a_changed_number_is_coloured_and_keywords_are_explained(stage):
    page = stage("crypt", "crypt-gate", hero=sexton(statuses={"might": 1}, relics=["bell_clapper"]))
    expect(legal(page, "Cudgel").locator(".raised")).to_have_text("7")
    expect(tooltip_of(legal(page, "Cudgel"))).to_contain_text("Now 7 instead of 6.")
    expect(tooltip_of(legal(page, "Iron Railings"))).to_contain_text("Spikes. Each attack that hits")
    expect(tooltip_of(legal(page, "Toll the Bell"))).to_contain_text(
        re.compile("Bury. A buried.*Dazed. Does")
    )

    play(page, "Cudgel", "Crypt Rat 1")
    expect(titled(page, "Bell Clapper").locator("b")).to_have_text("1")
    open_log(page).get_by_role("button", name="Crypt Rat 1: −7 Health from Cudgel, now 5").click()
    rows = ["Base amountCudgel6", "Might+1→ 7", "Result7", "Health12 → 5"]
    expect(page.locator(".trace tr")).to_have_text(rows)


def test_intents_show_their_real_order_target_and_damage_and_the_plays_are_shown_without_motion(stage):
    page = stage("crypt", "crypt-gate", hero=sexton())
    expect(page.locator("[data-forecast]")).to_contain_text("−10")
    play(page, "Raise Bones")
    play(page, "Toll the Bell", "Crypt Rat 2")
    play(page, "Kindle", "Crypt Rat 3")
    expect(page.locator("[data-intent=rat_3] .order")).to_have_text("3")
    expect(page.locator(".turn-order li").nth(1)).to_have_attribute("aria-label", "Skeleton")
    expect(tooltip_of(page.locator("[data-intent=rat_1]"))).to_contain_text("Hits Skeleton for 3.")
    expect(page.locator(".intent.skipped")).to_have_attribute("data-intent", "rat_2")
    expect(page.locator("[data-forecast]")).to_have_count(0)

    end_turn(page)
    expect(page.locator(".missed-name b")).to_have_text(["Rattle", "Gnaw", "Gnaw"])
    expect(page.locator(".missed-play .loss")).to_have_text(["−3", "−3", "−2"])
    expect(open_log(page)).to_contain_text(re.compile(r"Crypt Rat 3: −\d Health from Burn"))


def test_the_bar_tells_what_is_happening_and_a_used_relic_shows_it(stage):
    hero = sexton(health=5, relics=["widows_ring"])
    page = stage("crypt", "crypt-gate", hero=hero, reduced_motion="no-preference")
    page.wait_for_selector("[data-legal]")
    page.get_by_role("button", name="Speed").click()
    page.keyboard.press("f")
    play(page, "Kindle", "Crypt Rat 1")
    page.evaluate("""() => {
        window.told = [];
        const note = () => told.push(document.querySelector(".status").textContent);
        new MutationObserver(note).observe(document.body, { subtree: true, characterData: true });
    }""")
    end_turn(page)
    expect(titled(page, "Widow's Ring")).to_have_class(re.compile("spent"))
    told = " | ".join(page.evaluate("told"))
    assert "from Burn" in told and "Kindle" not in told
    expect(tooltip_of(titled(page, "Widow's Ring"))).to_contain_text("Used up for good.")
    expect(page.locator(".missed-plays")).to_have_count(0)


def test_an_upgrade_picker_shows_what_each_card_becomes(stage):
    page = stage("crypt", node="alcove")
    legal(page, "Hone").click()
    legal(page, "Confirm").click()
    expect(legal(page, "Cudgel").locator(".text")).to_have_text("Deal 6→9 damage in the front row.")


def test_a_ware_shows_the_text_of_its_card(stage):
    page = stage("warlords", node="market")
    texts = page.locator(".offers .card .text")
    expect(texts.first).to_be_visible()
    assert len(set(texts.all_text_contents())) == texts.count()


def gardener(jokers, **zones):
    deck = ["2S", "KS", "2H", "KH", "2C", "KC", "2D", "KD"]
    return {"zones": {"deck": deck, "jokers": jokers, **zones}}


def pick(page, *cards):
    for card in cards:
        legal(page, card).dispatch_event("click")


def test_clover_shows_the_present_facts_and_says_that_a_forecast_is_partial(stage):
    page = stage("clover", hero=gardener(["weathervane", "early_bird", "crowd"], boss=["scarecrow"]))
    expect(page.locator(".zone-fill")).to_have_text(["3/5", "0/2"])
    expect(page.locator(".rows")).to_contain_text("It pays 3")
    expect(page.locator(".tile", has_text="Discards").locator("b")).to_have_text("4")
    expect(titled(page, "Rookery")).to_contain_text("Now +9.")
    pick(page, "Play blind")
    expect(tooltip_of(legal(page, "King of Spades"))).to_contain_text(re.compile("Spades0 chips.*Muted"))
    expect(tooltip_of(legal(page, "2 of Spades"))).to_contain_text("2 chips.")

    pick(page, "2 of Spades", "2 of Hearts")
    expect(page.locator(".factor.partial b")).to_have_text(["≈14", "≈2"])
    expect(page.locator(".is-product")).to_contain_text("Partial: chance decides the rest.")
    legal(page, "Play hand").click()
    log = open_log(page)
    expect(log).to_contain_text("Pair, level 1: 10 chips × 2 mult")
    expect(log).to_contain_text("Early Bird: ×2 Mult")
    pick(page, "Rookery", "Sell joker", "Sell joker")
    expect(log).to_contain_text("Sell joker (Rookery)")
