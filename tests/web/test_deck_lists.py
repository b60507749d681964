"""The deck builder's reading and writing of lists as text."""

import asyncio
from random import Random

import pytest

from tests.web.node import evaluate
from tiltyard_web import FOLDER

NAMES = {
    "spark": "Spark",
    "frost_lance": "Frost Lance",
    "kings_gambit": "King's Gambit",
    "seven": "7 Seas",
    "catch": "Catch 22",
    "year": "1984",
    "xray": "X Ray",
    "hex": "Hex",
    "wishes": "Wishes",
    "three_wishes": "3 Wishes",
    "fan": "#1 Fan",
    "elan": "Élan",
    "twin_a": "Twin",
    "twin_b": "Twin",
    "curse": "Curse",
    "jo": "Jo, the Bold (II)",
}
APPLE = {"cardId": "apple", "upgrades": [{"displayName": "Golden Apple"}, {}]}
PACK = {
    "packId": "words",
    "cards": [APPLE, *({"cardId": id, "displayName": name, "tags": ["spell"]} for id, name in NAMES.items())],
    "traits": [{"traitId": "answer", "tags": ["reaction", "curse"]}],
    "entities": [{"entityId": "cook"}],
    "relics": [{"relicId": "pan"}],
}
ALLOWED = {"heroIds": ["cook"], "relics": {"relicIds": ["pan"]}}
SET_UP = """
    const { Catalogue } = await import(`${folder}/table/catalogue.js`);
    const { DeckLists } = await import(`${folder}/table/decks/deck-list.js`);
    const lists = new DeckLists(new Catalogue(pack), allowed);
"""

THREE_SPARKS = [
    *("3 Spark", "3x spark", "3 x Spark", "3xSpark", "3X SPARK", "3× Spark", "x3 Spark", "(3) Spark"),
    *("Spark x3", "Spark ×3", "Spark x 3", "Spark (3)", "Spark [x3]", "Spark 3", "Spark 3x", "Spark: 3"),
    *("Spark - 3", "Spark – 3", "3 - Spark", "Spark,3", "3;Spark", '"Spark",3', "３ Spark"),
    *("- 3 Spark", "* Spark x3", "•\t3 Spark", "1. 3x Spark", "  3   Spark  ", "3\u00a0Spark"),
    *("3\tSpark", "Spark\t3", "\tSpark\t3\t", "\ufeff3 Spark", "3 Spark # cheap", "3 Spark // cheap"),
    *("2 Spark\r\n\r\nspark\r\n", "Spark\rSpark\rSpark", "3 Spark\n0 Hex", "```\n3 Spark\n---\n```"),
    *('"3"\t"Spark"', "3.0\tSpark", "```text\n3 Spark\n```"),
    "# Reactions\n// 2 Hex\n3 Spark",
]
READ = {text: {"spark": 3} for text in THREE_SPARKS} | {
    "2 frost_lance\nFROST LANCE\nfrostlance\nFrost-Lance": {"frost_lance": 5},
    "2 King’s Gambit\nkings gambit": {"kings_gambit": 3},
    "7 Seas": {"seven": 1},
    "2 7 Seas\n7 Seas x3": {"seven": 5},
    "Catch 22": {"catch": 1},
    "2 Catch 22\nCatch 22 (3)\nCatch 22\t4": {"catch": 9},
    "1984\n2 1984": {"year": 3},
    "3 X Ray\n2x X Ray": {"xray": 5},
    "Hex 2\nHex x2": {"hex": 4},
    "3x Wishes\n1 3 Wishes": {"wishes": 3, "three_wishes": 1},
    "3\tWishes": {"wishes": 3},
    "#1 Fan\n2 #1 Fan": {"fan": 3},
    "elan\nE\u0301lan": {"elan": 2},
    "2 twin_b": {"twin_b": 2},
    "2 Jo, the Bold (II)": {"jo": 2},
    "Apple\n2 Apple +1\nApple+\ngolden apple\nApple +2 x2": {"apple": 1, "apple+1": 4, "apple+2": 2},
}
HEADINGS = [
    *("Deck", "Main deck", "Spells (12)", "Reactions:", "REACTIONS", "[Spells]", "**Spells**", "Spells: 12"),
    *("Count\tName", "Total: 30", "30 cards", "Early pressure:"),
]
# Each with the lines that are offered in its place.
UNREAD = {
    "3 Sprak": ["3 Spark"],
    "Sparc": ["1 Spark"],
    "Sparc (3)": ["3 Spark"],
    "Sparc:": ["1 Spark"],
    "Spark:": ["1 Spark"],
    "- frost lanse x2": ["2 Frost Lance"],
    "Curses (2)": ["2 Curse"],
    "Hero: Cok": ["Hero: Cook"],
    "3. Spark": ["1 Spark"],
    "3 Wishes": ["3x Wishes", "1 3 Wishes"],
    "2 Twin": ["2 twin_a", "2 twin_b"],
    "Blizzard": [],
    "Blizzard (3)": [],
    "3 Blizzard:": [],
    "3 Spells": [],
    "Sideboard:": [],
    "12": [],
    "#REF!\tSpark": [],
    "3\tSpark\tHex": [],
    "1001 Spark": [],
    "2 Pan": [],
    "x" * 5000: [],
}


def read(*texts):
    body = SET_UP + "return texts.map((text) => lists.read(text));"
    return asyncio.run(evaluate(body, folder=FOLDER.as_uri(), pack=PACK, allowed=ALLOWED, texts=texts))


def cards(reading):
    return {
        item["cardId"] + (f"+{item['upgrade']}" if "upgrade" in item else ""): item["count"]
        for item in reading["loadout"]["deck"]
    }


@pytest.fixture(scope="module")
def readings():
    texts = [*READ, *(f"{line}\n3 Spark" for line in [*HEADINGS, *UNREAD])]
    return dict(zip([*READ, *HEADINGS, *UNREAD], read(*texts), strict=True))


@pytest.mark.parametrize("text", READ)
def test_list_is_read_as_players_write_it(readings, text):
    reading = readings[text]
    assert (cards(reading), reading["unread"], reading["headings"]) == (READ[text], [], [])


@pytest.mark.parametrize("line", HEADINGS)
def test_heading_is_skipped_and_reported(readings, line):
    reading = readings[line]
    assert (cards(reading), reading["unread"]) == ({"spark": 3}, [])
    assert reading["headings"] == [line.replace("\t", " ")]


@pytest.mark.parametrize("line", UNREAD, ids=lambda line: line[:20])
def test_line_that_cannot_be_read_is_named_with_what_it_may_mean(readings, line):
    reading = readings[line]
    assert (cards(reading), reading["headings"]) == ({"spark": 3}, [])
    assert [(one["number"], one["text"], one["fixes"]) for one in reading["unread"]] == [
        (1, line, UNREAD[line])
    ]


def test_lines_keep_their_numbers_and_no_number_is_guessed():
    (reading,) = read(
        "Deck\r\n\r\n-1 Spark\r\n# note\r\n1.5 Spark\r\n3 Spark x2\r\nSpark\t3\t1\r\nCook\r\nCook"
    )
    assert [line["number"] for line in reading["unread"]] == [3, 5, 6, 7, 9]
    assert reading["loadout"] == {"deck": [], "heroId": "cook"}


def test_cell_that_is_no_count_is_named_and_no_count_is_offered():
    (reading,) = read("n/a\tSpark\nSpark\tabout 3\n3E+00\tSpark")
    assert [(line["problem"], line["fixes"]) for line in reading["unread"]] == [
        (f"The count must be in digits, and is “{cell}”.", []) for cell in ("n/a", "about 3", "3E+00")
    ]


def test_list_past_the_limit_is_refused_whole():
    (reading,) = read("Spark\n" * 2001)
    assert (cards(reading), [line["problem"] for line in reading["unread"]]) == (
        {},
        ["A list may have at most 2,000 lines, so none was read."],
    )


def test_any_loadout_reads_back_as_it_was_written():
    random, loadouts = Random(1), []
    for _ in range(200):
        deck = [{"cardId": id, "count": random.choice([1, 2, 3, 7, 22])} for id in random.sample([*NAMES], 6)]
        deck += [{"cardId": "apple", "count": 2, "upgrade": level} for level in random.sample([1, 2], 2)]
        loadouts.append({"deck": deck} | random.choice([{}, {"heroId": "cook", "relics": ["pan"]}]))
    body = SET_UP + "return loadouts.map((loadout) => lists.read(lists.write(loadout)));"
    readings = asyncio.run(
        evaluate(body, folder=FOLDER.as_uri(), pack=PACK, allowed=ALLOWED, loadouts=loadouts)
    )
    assert readings == [{"loadout": loadout, "unread": [], "headings": []} for loadout in loadouts]
