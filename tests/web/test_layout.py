"""Everything that a player needs is in view and can be read, on every size of screen."""

import os
import re

import pytest
from playwright.sync_api import expect

from tests.processes import ROOT
from tests.web import crowded_pack
from tests.web.geometry import SIZES, faults, faults_at_every_size, resize
from tests.web.pages import PHONE, PageOpener, button, launch_chromium, legal, shipped_pack

ACTORS = ".actor-name", ".actor-button .pool"
FULLEST_TABLE = (
    *ACTORS,
    ".actor .chip",
    ".actor .number",
    ".intent",
    ".zone-chip:not(.face-down)",
    ".pile",
    ".stack .card",
    ".briefing",
    ".controls .button",
)
SMALLEST_AND_LAPTOP = [(360, 640), (1280, 720)]


def open_combat(site, open_page, encounter, seat, **options):
    combat = site.call("POST", "/combats", {"encounterId": encounter, "seat": seat, "seed": "1"})
    return open_page(site.link(combat["runId"], token=combat["token"]), **options)


def open_map(site, open_page, campaign):
    """A shipped campaign, changed so that it can start at any node."""
    pack = shipped_pack(site, campaign)
    pack["maps"][0]["start"] = [node["nodeId"] for node in pack["maps"][0]["nodes"]]
    site.call("POST", "/content/publish", {"pack": pack})
    run = site.call("POST", "/runs", {"modeId": campaign, "seed": "3"})
    return open_page(site.link(run["runId"], token=run["ownerToken"]))


def put_tooltip_away(page):
    page.wait_for_selector("[data-legal]")
    page.mouse.move(0, 0)


@pytest.fixture(scope="module")
def crowded_site(site):
    site.call("POST", "/content/publish", {"pack": crowded_pack.PACK})
    return site


def cast_at_rival(page, times):
    """The rival answers each spell, so each adds two entries to the stack."""
    for _ in range(times):
        page.locator(".hand [data-legal]").first.click()
        page.click("[data-legal][data-entity=rival]")
    put_tooltip_away(page)


def test_eight_actors_a_side_their_zones_and_the_stack_fit_with_the_drawer_open_or_shut(
    crowded_site, open_page
):
    page = open_combat(crowded_site, open_page, "crowd", "hero")
    expect(page.locator(".turn-forecast")).to_be_visible()
    own_turn = [selector for selector in FULLEST_TABLE if selector != ".stack .card"]
    assert faults_at_every_size(page, *own_turn, sizes=SMALLEST_AND_LAPTOP) == []
    cast_at_rival(page, 2)
    for selector, count in (".actor", 16), (".hand .card", 10), (".stack .card", 4):
        expect(page.locator(selector)).to_have_count(count)
    assert faults_at_every_size(page, *FULLEST_TABLE, ".hand .title") == []
    page.keyboard.press("l")
    assert faults_at_every_size(page, *FULLEST_TABLE, ".drawer .tab") == []

    resize(page, 1280, 720)
    assert faults(page, ".stack .title", ".stack-caption") == []
    expect(page.locator(".stack-caption")).to_have_text(["You → Drowned Abbess", "Drowned Abbess → You"] * 2)
    cast_at_rival(page, 6)
    expect(page.locator(".stack .card")).to_have_count(16)
    assert faults_at_every_size(page, *FULLEST_TABLE, sizes=SMALLEST_AND_LAPTOP) == []


def test_an_opponent_s_public_zones_can_be_read_and_a_summon_stands_with_its_summoner(
    crowded_site, open_page
):
    page = open_combat(crowded_site, open_page, "crowd", "hero")
    expect(page.get_by_role("group", name="Drowned Abbess: Altar").get_by_label("Totem")).to_have_count(2)
    for zone, titles in ("Drowned Abbess: Discard", ["Chain Lightning"] * 3), ("Shared: Market", ["Totem"]):
        page.get_by_role("button", name=zone).click()
        expect(page.locator("dialog .title")).to_have_text(titles)
        page.keyboard.press("Escape")
    expect(page.locator(".actor-group:has([data-entity=hero]) .summon")).to_have_count(7)
    page.hover("[data-entity=minion_0] .portrait")
    expect(page.locator("#tooltip")).to_contain_text("It fights for The Chandler.")


def test_the_players_of_a_melee_have_portraits_of_their_own(site, open_page):
    game = site.call("POST", "/combats", {"encounterId": "duel-melee"})
    page = open_page(site.link(game["runId"], token=game["spectatorToken"]))
    expect(page.locator(".portrait .initials")).to_have_text(["1", "2", "3", "4"])
    fills = page.locator(".shield-fill").evaluate_all("(all) => all.map((one) => getComputedStyle(one).fill)")
    assert len(set(fills)) == 4
    assert faults_at_every_size(page, *ACTORS, ".zone-chip.held", sizes=SMALLEST_AND_LAPTOP) == []


def test_a_shop_can_be_read_and_opens_the_map_and_the_deck(site, open_page):
    page = open_map(site, open_page, "crypt")
    page.locator(".map-node", has_text="Ferry").click()
    expect(page.locator(".offer-kind")).to_have_text(["Relic"] * 2)
    put_tooltip_away(page)
    assert faults_at_every_size(page, *ACTORS, ".choice", ".controls .button", sizes=SIZES[:2]) == []
    assert faults_at_every_size(page, *ACTORS, ".choice", ".card .text", ".price b", sizes=SIZES[2:]) == []

    resize(page, 1280, 720)
    button(page, "Map").click()
    expect(page.locator("dialog .map-node.current")).to_contain_text("The Ferry Landing")
    assert faults(page, ".map-node .name") == []
    page.keyboard.press("Escape")
    button(page, "Deck").click()
    expect(page.locator("dialog .card")).to_have_count(10)


def test_a_battle_s_own_rule_is_told_on_the_map_and_in_the_battle(site, open_page):
    page = open_map(site, open_page, "crypt")
    rule, node = "Burn deals 50% more to everyone.", page.locator(".map-node", has_text="The Drain")
    node.hover()
    expect(page.locator("#tooltip")).to_contain_text(rule)
    node.click()
    expect(page.locator(".briefing")).to_contain_text(rule)
    put_tooltip_away(page)
    assert faults_at_every_size(page, *ACTORS, ".intent", ".hand .title", ".briefing-text") == []


def test_what_blocks_a_victory_is_told_until_it_has_happened(site, open_page):
    pack = shipped_pack(site, "warlords")
    pack["encounters"][0]["battlePlan"]["rules"][0]["when"]["round"] = 2
    pack["modes"][0]["cards"]["openingHand"] = 2
    site.call("POST", "/content/publish", {"pack": pack})
    page = open_map(site, open_page, "warlords")
    blocker = "You cannot win before round 2: A straggler joins the ambush."
    page.locator(".map-node", has_text="Dark Woods").click()
    expect(legal(page, "Give chase")).to_contain_text(blocker)
    legal(page, "Give chase").click()
    legal(page, "Confirm").click()
    page.locator(".briefing", has_text=blocker).click()
    expect(page.locator(".rules")).to_contain_text(f"Defeat every enemy.{blocker}")
    expect(page.locator(".named-rule dd")).to_contain_text(["Round 2 has come.", "Brigand joins the enemy."])
    page.keyboard.press("Escape")

    while page.wait_for_selector("[data-legal]") and page.text_content(".turn-order b") == "Round 1":
        page.locator(".controls .primary[data-legal]").click()
    button(page, "Rules").click()
    expect(page.locator(".named-rule h4").first).to_contain_text("Has happened")
    expect(page.locator(".rules")).not_to_contain_text(blocker)


def test_a_pack_s_own_layout_fits(site, open_page):
    run = site.call("POST", "/runs", {"modeId": "clover", "seed": "3"})
    page = open_page(site.link(run["runId"], token=run["ownerToken"]))
    page.wait_for_selector("[data-legal]")
    assert (
        faults_at_every_size(page, ".card", ".card-zone h3", ".zone-fill", ".tile", sizes=SMALLEST_AND_LAPTOP)
        == []
    )
    legal(page, "Play blind").click()
    page.wait_for_selector(".playing-card")
    put_tooltip_away(page)
    assert faults_at_every_size(page, ".hand .corner:first-child", ".tile", sizes=SMALLEST_AND_LAPTOP) == []


def test_a_tooltip_on_a_phone_covers_no_target_and_nobody_s_health(site, open_page):
    page = open_combat(site, open_page, "goblins", "player", **PHONE)
    legal(page, "Bash").tap()
    expect(page.locator("#tooltip")).to_be_visible()
    expect(page.locator(".actor [data-legal]")).to_have_count(2)
    # A tooltip lets the pointer through, and so would not count as covering.
    page.evaluate("document.getElementById('tooltip').style.pointerEvents = 'auto'")
    assert faults(page, *ACTORS, ".actor [data-legal]", ".controls .button") == []


def test_clocks_tell_the_bank_and_an_absent_player_s_grace(site, open_page):
    pack = shipped_pack(site, "duel")
    [timed] = [mode for mode in pack["modes"] if mode["modeId"] == "duel-timed"]
    timed["clock"] |= {"turnSeconds": 0.1, "bankSeconds": 600, "graceSeconds": 300}
    site.call("POST", "/content/publish", {"pack": pack})
    game = site.call("POST", "/combats", {"encounterId": "duel-timed"})
    page, other = (open_page(site.link(game["runId"], invite=game["invites"][seat])) for seat in ("p1", "p2"))
    expect(page.get_by_role("timer")).to_have_text(re.compile(r"^Bank 9:\d\d$"))
    other.close()
    grace = page.locator(".actor:has([data-entity=p2])").get_by_role("timer")
    expect(grace).to_have_text(re.compile(r"^Away 4:\d\d$"))
    assert faults_at_every_size(page, *ACTORS, ".clock", sizes=SMALLEST_AND_LAPTOP) == []
    grace.hover()
    expect(page.locator("#tooltip")).to_contain_text("the AI takes over")


def test_a_machine_without_an_emoji_font_downloads_one_that_has_every_shipped_icon(site, browser, tmp_path):
    (tmp_path / "fonts.conf").write_text(
        f"""<fontconfig><dir>/usr/share/fonts</dir><cachedir>{tmp_path}</cachedir>
        <selectfont><rejectfont><glob>*Emoji*</glob></rejectfont></selectfont></fontconfig>"""
    )
    files = [*ROOT.glob("content/**/*.json"), *ROOT.glob("clients/web/tiltyard_web/**/*.js")]
    icons = {char for file in files for char in file.read_text("utf-8") if char >= "\U0001f000"}
    environment = os.environ | {"FONTCONFIG_FILE": str(tmp_path / "fonts.conf")}
    with launch_chromium(browser.browser_type, env=environment) as bare_browser:
        page = PageOpener(bare_browser)(site.url)
        page.locator(".icon").first.evaluate(
            """async (icon, text) => {
                Object.assign(icon, { id: "sample", textContent: text }).getBoundingClientRect();
                await document.fonts.ready;
            }""",
            "".join(sorted(icons)),
        )
        assert fonts_of(page, "#sample") == ["Twemoji Mozilla"]


def fonts_of(page, selector):
    devtools = page.context.new_cdp_session(page)
    root = devtools.send("DOM.getDocument")["root"]["nodeId"]
    devtools.send("CSS.enable")
    node = devtools.send("DOM.querySelector", {"nodeId": root, "selector": selector})
    return [font["familyName"] for font in devtools.send("CSS.getPlatformFontsForNode", node)["fonts"]]


def test_a_machine_with_an_emoji_font_downloads_none(site, open_page):
    page = open_combat(site, open_page, "goblins", "player")
    page.wait_for_selector("[data-legal]")
    page.evaluate("document.fonts.ready")
    if fonts_of(page, ".portrait .icon") == ["Twemoji Mozilla"]:
        pytest.skip("this machine has no emoji font")
    assert [url for url in open_page.requests if url.endswith(".woff2")] == []
