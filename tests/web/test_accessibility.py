"""axe-core finds no serious violation on any screen of the table or the console."""

from tests.web.pages import ADMIN_KEY, PHONE, button, concede, end_turn, legal
from tests.web.small_campaign import FAIR
from tiltyard_bots import arena, start


def create(site, encounter, **fields):
    seats = {seat: {"profile": {"name": name}} for seat, name in [("p1", "Red"), ("p2", "Blue")]}
    return site.call("POST", "/combats", {"encounterId": encounter, "seats": seats} | fields)


def test_audit_reports_a_button_with_no_name(site, open_page, audit):
    page = open_page(site.link("none", seat="p1"))
    audit(page, ".message-screen [role=alert]")
    assert audit.violations == []
    page.evaluate("document.querySelector('main').append(document.createElement('button'))")
    audit(page, "main")
    assert ["button-name" in violation for violation in audit.violations] == [True]


def test_lobby_deck_builder_and_invites(site, open_page, audit):
    page = open_page(site.url)
    audit(page, ".first-game")
    button(page, "Open table: Constructed duel").click()
    audit(page, ".waiting-room")
    page.goto(page.input_value(".waiting-room input"))
    audit(page, ".join .share-link")
    button(page, "Play this seat too").click()
    audit(page, ".join .verdict .legal")
    page.get_by_role("link", name="Edit decks").click()
    button(page, "Duplicate").click()
    page.get_by_role("button", name="Add Meteor").first.click()
    audit(page, ".verdict[aria-busy=false] .fault")
    page.get_by_role("tab", name="As text").click()
    page.get_by_label("Paste a list").fill("Frost Lanse")
    audit(page, ".unread-lines li")
    page.get_by_role("link", name="Lobby").click()
    button(page, "Quick match: Duel").click()
    audit(page, ".lobby:has(.own-games):has(.public-games) .lobby-status")
    button(page, "Remove Constructed duel").click()
    audit(page, "dialog")
    assert audit.violations == []


def test_battle_with_its_drawer_dialogs_and_ending(site, open_page, audit):
    page = open_page(site.url)
    page.click("[data-encounter=goblins]")
    end_turn(page)
    page.locator(".hand [data-legal]").first.hover()
    audit(page, "#tooltip")
    page.keyboard.press("l")
    audit(page, ".log li")
    page.locator(".trace-link").first.click()
    audit(page, ".trace")
    page.keyboard.press("Escape")
    page.get_by_role("tab", name="Messages").click()
    audit(page, ".drawer")
    page.get_by_role("tab", name="Timeline").click()
    page.get_by_role("slider").fill("3")
    audit(page, ".timeline .log li")
    page.keyboard.press("Escape")
    page.locator(".pile").last.click()
    audit(page, "dialog .card")
    page.keyboard.press("Escape")
    button(page, "Menu").click()
    audit(page, "dialog .keys")
    page.keyboard.press("Escape")
    concede(page)
    audit(page, ".outcome")
    assert audit.violations == []


def seed_with_a_firebolt():
    def has_firebolt(view):
        return any(entity["definitionId"] == "firebolt" for entity in view["entities"].values())

    duel = arena("duel-timed")
    return next(seed for seed in map(str, range(99)) if has_firebolt(start(duel, seed).view("p1")))


def test_timed_duel_on_a_phone(site, open_page, audit):
    game = create(site, "duel-timed", seed=seed_with_a_firebolt())
    site.call("GET", f"/runs/{game['runId']}", token=game["tokens"]["p2"])
    page = open_page(site.link(game["runId"], token=game["tokens"]["p1"]), **PHONE)
    audit(page, ".table:has([role=timer]) [data-legal]")
    button(page, "Rules").click()
    audit(page, "dialog")
    page.keyboard.press("Escape")
    legal(page, "Firebolt").dispatch_event("click")
    legal(page, "Blue").dispatch_event("click")
    audit(page, ".stack .card")
    assert audit.violations == []


def test_map_offers_picker_and_custom_layout(site, open_page, audit):
    site.call("POST", "/content/publish", {"pack": FAIR})
    page = open_page(site.url)
    page.click("[data-mode=crypt]")
    audit(page, ".map [data-legal]")
    page.go_back()
    page.click("[data-mode=fair]")
    for name in "Chest", "Apple", "Stall", "Burn":
        legal(page, name).click()
    audit(page, ".offers [aria-pressed]")
    legal(page, "Pay").click()
    audit(page, ".picker")
    page.go_back()
    page.click("[data-encounter=clover]")
    audit(page, ".custom-layout")
    legal(page, "Play blind").click()
    page.locator(".hand [data-legal]").last.click()
    audit(page, ".hand [aria-pressed]")
    assert audit.violations == []


def test_console(site, open_page, audit):
    create(site, "duel", seats={"p1": {"playerId": "red", "profile": {"name": "Red"}}})
    page = open_page(f"{site.url}/admin#playerId=red")
    audit(page, "input")
    page.get_by_label("Admin key").fill(ADMIN_KEY)
    page.keyboard.press("Enter")
    audit(page, ".found-games > li")
    page.locator(".found-games > li a").first.click()
    audit(page, ".stepper output")
    button(page, "End game…").click()
    audit(page, "dialog")
    button(page, "Cancel").click()
    page.get_by_role("link", name="Packs").click()
    audit(page, "main section li")
    assert audit.violations == []
