"""What the scenarios of `warband` cannot say: its texts, its deck rules and its stand-in AI."""

import re

import pytest

from tests.engine.random_play import shipped_rules
from tiltyard_bots import Match, arena
from tiltyard_bots.match import Command
from tiltyard_content.schema.loadouts import DeckItem, Loadout
from tiltyard_engine import loadout_faults
from tiltyard_engine.model.state import SYSTEM
from tiltyard_protocol.commands import SET_CONTROLLER
from tiltyard_protocol.numbers import PLACEHOLDER

RULES = shipped_rules("warband")
HEROES = ["bonewife", "marshal", "stormwright", "trapper"]


def definitions(kind):
    return {one.id: one for one in RULES.definitions.values() if one.kind == kind}


def test_decks_are_built_from_at_least_80_cards():
    assert (
        sum(not card.tags.isdisjoint([*HEROES, "sellsword"]) for card in definitions("card").values()) >= 80
    )


def test_each_hero_has_a_preset_and_a_power_of_its_own():
    assert sorted(preset.hero_id for preset in RULES.presets.values()) == HEROES
    assert len({definitions("actor")[hero].actor.abilities for hero in HEROES}) == len(HEROES)


def test_minions_and_their_cards_come_in_pairs():
    cards = {id for id, card in definitions("card").items() if "minion" in card.tags}
    assert cards == definitions("actor").keys() - set(HEROES)


def test_no_text_has_a_number_that_is_not_live():
    written = re.compile(r"\d|\b(two|three|four|five|six|seven|twice|double)\b", re.IGNORECASE)
    texts = [PLACEHOLDER.sub("", one.description) for one in RULES.definitions.values()]
    assert [text for text in texts if written.search(text)] == []


def test_a_minions_text_names_exactly_its_keywords():
    keywords = {one.display_name for one in definitions("status").values() if "keyword" in one.tags}
    for id, minion in definitions("actor").items():
        has = {trait.display_name for trait in minion.traits} | (
            {"Beast"} if "beast" in minion.tags else set()
        )
        assert set(re.split(r"\. ?", minion.description)) & {*keywords, "Beast"} == has, id


@pytest.mark.parametrize(
    ("swapped_in", "fault"),
    [
        (["flint_arrow", "ditch_rat"], "the card 'flint_arrow' is not allowed in this mode"),
        (["levy", "ditch_rat"], "the card 'levy' is not allowed in this mode"),
        (["dame_orla", "ditch_rat"], "the deck has 2 of 'dame_orla', and may have at most 1"),
        (["rook_queen", "tallow_the_liar"], "a deck may have at most two champions"),
        (["ditch_rat"], "the deck has 29 cards, and needs at least 30"),
    ],
)
def test_a_deck_that_breaks_a_rule_is_refused(swapped_in, fault):
    first, *rest = RULES.presets["marshal"].deck
    assert first == DeckItem("pike_cadet", 2)
    assert loadout_faults(RULES, "warband", Loadout(deck=(*swapped_in, *rest), hero_id="marshal")) == [fault]


@pytest.mark.parametrize("hero", HEROES)
def test_the_ai_that_stands_in_beats_a_player_who_only_passes(hero):
    match = Match.start(arena("warband", loadouts={"p2": {"presetId": hero}}), seed=1)
    match = match.apply(Command(SYSTEM, SET_CONTROLLER, {"seatId": "p2", "automatic": True}))
    match = match.step("p1", {"type": "CHOOSE", "payload": {"chosen": []}})
    while match.awaited:
        match = match.step("p1", {"type": "END_TURN", "payload": {}})
    assert match.outcome == {"winners": ["p2"], "losers": ["p1"], "reason": "defeat"}
    assert "p1/statuses" not in match.view("p1")["zones"], "it won only by fatigue"
