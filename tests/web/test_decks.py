"""The deck builder, and the ways in which a chosen deck reaches a game."""

import re

from playwright.sync_api import expect

from tests.server import team_pack
from tests.web.pages import PHONE, button, concede

BUILDER = "/#decks=duel-constructed"
HERO = {"instanceId": "me", "definitionId": "cook", "sideId": "us", "controllerBinding": {"kind": "Player"}}
KITCHEN = {
    "packId": "kitchen",
    "entities": [{"entityId": "cook"}, {"entityId": "baker", "description": "Rises early."}],
    "relics": [{"relicId": "pan", "description": "Heavy."}, {"relicId": "cup"}],
    "cards": [{"cardId": "apple", "upgrades": [{}]}, {"cardId": "bread"}],
    "maps": [{"mapId": "road", "start": ["inn"], "nodes": [{"nodeId": "inn", "kind": "Story"}]}],
    "modes": [
        {
            "modeId": "kitchen",
            "solo": True,
            "mapId": "road",
            "party": [HERO],
            "loadout": {
                "deck": {
                    "from": "['apple', 'bread'] if hero == 'baker' else ['apple']",
                    "max": 5,
                    "maxUpgrade": 1,
                },
                "hero": {"from": "['cook', 'baker']"},
                "relics": {"from": "['pan', 'cup']"},
            },
        }
    ],
}


def deck_list(page):
    return page.locator("[data-decks=duel-constructed], .deck-pane").get_by_role("combobox", name="Deck")


def chosen(page):
    return deck_list(page).locator("option:checked")


def faults(page):
    return page.locator(".verdict[aria-busy=false] p")


def add(page, card):
    page.locator(".card-choices").get_by_role("button", name=f"Add {card}", exact=True).click()


def brought(site, page):
    """The loadout that the server has for the page's seat."""
    page.wait_for_url(re.compile("seat="))
    run, seat = re.search("run=(.*)&seat=(.*)", page.url).groups()
    loadout = site.call("GET", f"/runs/{run}?as={seat}")["view"]["loadout"]
    return loadout | {
        "deck": {(item["cardId"], item.get("upgrade", 0)): item["count"] for item in loadout["deck"]}
    }


def test_editing_a_preset_shows_each_broken_rule_and_keeps_a_copy_that_plays_the_bot(site, open_page):
    page = open_page(site.url)
    page.get_by_role("link", name="Edit decks: Constructed duel").click()
    expect(faults(page)).to_have_text(["This deck is legal."])
    page.get_by_role("searchbox").fill("METE")
    expect(page.locator(".card-choice")).to_have_count(1)
    add(page, "Meteor")
    expect(faults(page)).to_have_text(
        [
            "The deck has 31 cards, and may have at most 30.",
            "The deck has 2 of Meteor, and may have at most 1.",
        ]
    )
    for name in "Remove Meteor", "Remove Meteor":
        button(page.locator(".deck-items"), name).click()
    page.get_by_role("searchbox").fill("copy answer")
    add(page, "Mimic")
    page.get_by_label("Name").fill("<b>Mine</b>")
    page.keyboard.press("Enter")
    page.reload()
    expect(faults(page)).to_have_text(["This deck is legal."])
    expect(deck_list(page).locator("option")).to_have_text(
        ["Wildfire", "Deep Frost", "Gathering Storm", "<b>Mine</b>"]
    )

    page.get_by_role("link", name="Done").click()
    page.click("[data-encounter=duel-constructed]")
    page.wait_for_selector("[data-legal]")
    first, address = brought(site, page), page.url
    assert (first["deck"]["mimic", 0], ("meteor", 0) in first["deck"]) == (1, False)
    concede(page)
    button(page, "Play again").click()
    expect(page).not_to_have_url(address)
    page.wait_for_selector("[data-legal]")
    assert brought(site, page) == first


def test_late_verdict_does_not_replace_a_newer_one(site, open_page):
    page, held = open_page(site.url + BUILDER), []
    expect(faults(page)).to_have_text(["This deck is legal."])
    page.route("**/loadouts/check", lambda route: route.continue_() if held else held.append(route))
    add(page, "Mimic")
    add(page, "Mimic")
    newest = ["The deck has 32 cards, and may have at most 30."]
    expect(faults(page)).to_have_text(newest)
    with page.expect_request_finished():
        held[0].continue_()
    # One more round trip lets the page read the late answer first.
    page.evaluate("fetch('/healthz').then((answer) => answer.text())")
    assert faults(page).all_text_contents() == newest


def test_no_deck_is_overwritten_by_a_name_and_deleting_asks_first(site, open_page):
    page = open_page(site.url + BUILDER)
    for _ in range(2):
        button(page, "New deck").click()
    page.get_by_label("Name").fill("New deck")
    page.keyboard.press("Enter")
    expect(page.locator(".notice.error")).to_contain_text("You have a deck called “New deck” already.")
    expect(page.get_by_label("Name")).to_have_value("New deck 2")
    button(page, "Delete").click()
    button(page, "Cancel").click()
    expect(chosen(page)).to_have_text("New deck 2")
    button(page, "Delete").click()
    button(page.locator("dialog"), "Delete").click()
    expect(deck_list(page).locator("[label=Yours] option")).to_have_text(["New deck"])


def test_each_tab_edits_and_deletes_the_deck_that_it_shows(site, open_page):
    page = open_page(site.url + BUILDER)
    button(page, "New deck").click()
    other = page.context.new_page()
    other.goto(site.url + BUILDER)
    button(other, "New deck").click()
    expect(chosen(other)).to_have_text("New deck 2")
    add(page, "Spark")
    expect(page.locator(".deck-status h2")).to_have_text("New deck1 card (needs 30)")
    button(other, "New deck").click()
    button(page, "Delete").click()
    button(page.locator("dialog"), "Delete").click()
    expect(deck_list(page).locator("[label=Yours] option")).to_have_text(["New deck 2", "New deck 3"])


def test_pasted_hero_or_relic_does_not_overwrite_those_of_a_deck_without_cards(site, open_page):
    site.call("POST", "/content/publish", {"pack": KITCHEN})
    page = open_page(site.url + "/#decks=kitchen")
    button(page, "New deck").click()
    for text, name in [
        ("Hero: Cook", "New deck"),
        ("Hero: Baker\nRelic: Pan", "Pasted deck"),
        ("Relic: Cup", "Pasted deck 2"),
    ]:
        page.get_by_role("tab", name="As text").click()
        page.get_by_label("Paste a list").fill(text)
        button(page, "Use this list").click()
        expect(chosen(page)).to_have_text(name)


def test_team_stays_through_an_edit_a_pasted_list_and_playing_again(site, open_page):
    site.call("POST", "/content/publish", {"pack": team_pack.PACK})
    page = open_page(site.url + "/#decks=kennel")
    add(page, "Bone")
    page.get_by_role("tab", name="As text").click()
    page.get_by_label("Paste a list").fill("3 Bone")
    button(page, "Use this list").click()
    expect(page.locator(".team-list .name")).to_have_text(["Dog Starts", "Cat Starts"])
    page.get_by_role("link", name="Done").click()
    page.click("[data-encounter=kennel]")
    page.wait_for_selector("[data-legal]")
    first, address = brought(site, page), page.url
    assert (first["deck"], first["team"]) == ({("bone", 0): 3}, team_pack.TEAM)
    concede(page)
    button(page, "Play again").click()
    expect(page).not_to_have_url(address)
    page.wait_for_selector("[data-legal]")
    assert brought(site, page) == first


def test_pasted_list_names_its_bad_lines_and_a_copied_one_reads_back(site, open_page):
    page = open_page(site.url + BUILDER, **PHONE)
    page.get_by_role("tab", name="As text").click()
    written = page.get_by_label("This deck as text").input_value()
    typed = "Spells (7)\n\n3x spark\nFrost Lanse x2\n# later\nSpark\nCurse"
    page.get_by_label("Paste a list").fill(typed)
    expect(page.locator(".unread-lines p")).to_have_text(
        ["Line 4: Frost Lanse x2 The nearest name is Frost Lance."]
    )
    page.reload()
    page.get_by_role("tab", name="As text").click()
    button(page, "Change it to “2 Frost Lance”").click()
    expect(page.get_by_label("Paste a list")).to_have_value(typed.replace("Frost Lanse x2", "2 Frost Lance"))
    expect(page.locator(".list-summary")).to_have_text("7 cards read. Taken as headings: “Spells (7)”.")
    button(page, "Use this list").click()
    expect(page.locator(".deck-items li")).to_have_text(
        [re.compile(text) for text in ("Spark.4", "Lance.2", "Curse.1")]
    )
    expect(faults(page)).to_have_text(
        [
            "The deck has 7 cards, and needs at least 30.",
            "The card Curse is not allowed in this mode.",
            "The deck has 4 of Spark, and may have at most 3.",
        ]
    )

    page.get_by_role("tab", name="As text").click()
    page.get_by_label("Paste a list").fill(written)
    button(page, "Use this list").click()
    expect(chosen(page)).to_have_text("Pasted deck 2")
    expect(faults(page)).to_have_text(["This deck is legal."])
    page.get_by_role("tab", name="As text").click()
    expect(page.get_by_label("This deck as text")).to_have_value(written)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]


def test_invite_waits_for_a_legal_deck_while_its_host_is_in_the_waiting_room(site, open_page):
    host = open_page(site.url)
    host.get_by_label("Your name").fill("Red")
    deck_list(host).select_option(label="Deep Frost")
    button(host, "Invite: Constructed duel").click()
    expect(host.locator(".waiting-room li")).to_have_text(
        [re.compile("RedYou"), re.compile("Duelist 2Awaited")]
    )
    friend = open_page(host.input_value(".waiting-room input"))
    expect(friend.locator(".join")).to_contain_text("At the table: Red.")
    friend.get_by_label("Your name").fill("Blue")
    friend.get_by_role("link", name="Edit decks").click()
    button(friend, "New deck").click()
    friend.get_by_role("link", name="Done").click()
    button(friend, "Take the seat").click()
    expect(friend.locator(".join [role=alert]")).to_contain_text("The deck has 0 cards")
    open_page.ignore_errors("status of 422")

    deck_list(friend).select_option(label="Gathering Storm")
    button(friend, "Take the seat").click()
    expect(host.locator(".player-name")).to_have_text(["Red", "Blue"])
    assert ("frost_lance", 0) in brought(site, host)["deck"]
    assert ("summon_wisp", 0) in brought(site, friend)["deck"]


def test_quick_match_takes_each_player_s_deck_and_name(site, open_page):
    pages = [open_page(site.url) for _ in range(2)]
    for page, name in zip(pages, ("Deep Frost", "Gathering Storm"), strict=True):
        page.get_by_label("Your name").fill(name.split()[1])
        deck_list(page).select_option(label=name)
        button(page, "Quick match: Constructed duel").click()
    expect(pages[1].locator(".player-name")).to_have_text(["Storm", "Frost"])
    assert [("frost_lance", 0) in brought(site, page)["deck"] for page in pages] == [True, False]


def test_hero_relics_and_upgrades_are_chosen_for_a_campaign_of_another_pack(site, open_page):
    site.call("POST", "/content/publish", {"pack": KITCHEN})
    page = open_page(site.url)
    page.click("[data-decks=kitchen] a")
    expect(page.locator(".card-choice h3")).to_have_text(["Apple"])
    page.get_by_role("combobox", name="Hero").select_option(label="Baker")
    for card in "Bread", "Apple", "Apple":
        add(page, card)
    button(page, "Upgrade one Apple").click()
    for relic in "Pan", "Cup":
        page.get_by_role("checkbox", name=relic).check()
    expect(faults(page)).to_have_text(["The loadout has 2 relics, and may have at most 1."])
    page.get_by_role("checkbox", name="Cup").uncheck()
    page.get_by_role("tab", name="As text").click()
    expect(page.get_by_label("This deck as text")).to_have_value(
        "Hero: Baker\nRelic: Pan\n1 Bread\n1 Apple\n1 Apple +1"
    )

    page.get_by_role("link", name="Done").click()
    page.click("[data-mode=kitchen]")
    page.wait_for_selector("[data-legal]")
    deck = {("bread", 0): 1, ("apple", 0): 1, ("apple", 1): 1}
    assert brought(site, page) == {"actorId": "me", "heroId": "baker", "relics": ["pan"], "deck": deck}
