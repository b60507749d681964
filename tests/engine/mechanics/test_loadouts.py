import msgspec
import pytest

from tests.engine.table import Table, refused, rules_of
from tiltyard_content.faults import InvalidPack
from tiltyard_content.schema.loadouts import Loadout
from tiltyard_engine import Sampler, Views, allowed_loadouts, is_unattended, loadout_faults, missing_loadouts
from tiltyard_engine.model.state import SPECTATOR, SYSTEM
from tiltyard_engine.saves import load_save, make_save, read_save

DECK = {"from": "definitions('card', 'food')", "min": 3, "max": 4, "copies": "1 if option == 'corn' else 2"}
FOOD = {"tags": ["food"], "values": {"price": 1}}
CARDS = {"apple": FOOD | {"upgrades": [{}, {}]}, "bean": FOOD, "corn": FOOD | {"values": {"price": 5}}}
LEGAL = ["apple", "apple", "bean"]


def rules_with(loadout=None, mode=None, **keywords):
    mode = {"loadout": {"deck": DECK} | (loadout or {}), "cards": {"openingHand": 1}} | (mode or {})
    return rules_of(mode=mode, cards=CARDS, **keywords)


def faults(rules, **loadout):
    return loadout_faults(rules, "tiny", msgspec.convert(loadout, Loadout))


def dealt(rules, **loadouts):
    game = Table(rules).start()
    for seat in missing_loadouts(game.state):
        game.send(SYSTEM, "SET_LOADOUT", seatId=seat, loadout=loadouts.get(seat))
    return game


def cards_of(game, seat):
    return sorted(game.zone(seat, "deck") + game.zone(seat, "hand"))


def test_nothing_is_dealt_until_every_seat_has_a_loadout():
    game = Table(rules_with()).start()
    game.send(SYSTEM, "SET_LOADOUT", seatId="p2", loadout={"deck": LEGAL})
    assert game.view()["run"]["awaitingLoadouts"] == ["p1"]
    assert (game.awaited, is_unattended(game.state), list(game.view()["zones"])) == (
        (),
        False,
        ["table/actors"],
    )
    for seat, type in ("p1", "END_TURN"), ("p2", "CONCEDE"), (SYSTEM, "ADVANCE"):
        with refused("has not begun"):
            game.send(seat, type)
    with refused("not waiting for that seat"):
        game.send(SYSTEM, "SET_LOADOUT", seatId="p2", loadout={"deck": LEGAL})
    game.send(SYSTEM, "SET_LOADOUT", seatId="p1", loadout={"deck": [{"cardId": "bean", "count": 2}, "corn"]})
    assert (cards_of(game, "p1"), cards_of(game, "p2")) == (["bean", "bean", "corn"], LEGAL)
    assert (game.awaited, game.view()["run"]["encounters"]) == (("p1",), 1)


def test_only_its_own_seat_sees_a_loadout():
    game = dealt(rules_with(), p1={"deck": LEGAL}, p2={"deck": ["bean", "bean", "corn"]})
    assert [item["cardId"] for item in game.view("p1")["loadout"]["deck"]] == LEGAL
    assert "corn" not in str([game.view("p1"), game.view(SPECTATOR)])


def test_every_broken_rule_is_named_at_once():
    budget = {
        "condition": "sum([definition('card', c).values.price for c in deck]) <= 9",
        "message": "too dear",
    }
    deck = ["corn", {"cardId": "corn", "count": 1}, "jab", "aple", {"cardId": "apple", "upgrade": 1}]
    assert faults(rules_with({"rules": [budget]}), deck=deck, relics=["cup"]) == [
        "the deck has 5 cards, and may have at most 4",
        "the card 'jab' is not allowed in this mode",
        "there is no card 'aple' (did you mean 'apple'?)",
        "the deck has 2 of 'corn', and may have at most 1",
        "'apple' has the upgrade 1, and may have at most 0",
        "this mode lets no player bring relics",
        "too dear",
    ]
    assert faults(rules_with(), deck=[]) == ["the deck has 0 cards, and needs at least 3"]
    assert faults(rules_with(), deck=[*LEGAL, {"cardId": "corn", "count": 0}]) == []


def test_huge_deck_is_refused_without_being_laid_out():
    rule = {"condition": "count(deck) < 5", "message": "long"}
    found = faults(rules_with({"rules": [rule]}), deck=[{"cardId": "apple", "count": 1000}] * 1000)
    assert found[0] == "the deck has 1000000 cards, and may have at most 4"


def test_field_that_a_loadout_cannot_have_is_malformed():
    game = Table(rules_with()).start()
    with refused("attributes", "malformed"):
        game.send(
            SYSTEM,
            "SET_LOADOUT",
            seatId="p1",
            loadout={"deck": [{"cardId": "apple", "attributes": {"x": 1}}]},
        )


def test_seat_that_brings_nothing_gets_the_default_preset_or_its_definitions_deck():
    presets = {"usual": {"deck": LEGAL}, "beans": {"deck": ["bean", "bean", "corn"]}}
    game = dealt(rules_with({"defaultPresetId": "usual"}, loadouts=presets), p2={"presetId": "beans"})
    assert (cards_of(game, "p1"), cards_of(game, "p2")) == (LEGAL, ["bean", "bean", "corn"])
    assert cards_of(dealt(rules_with(p1={"shuffled": ["jab"]})), "p1") == ["jab"]
    assert faults(game.rules, presetId="bens") == ["unknown preset 'bens'; did you mean 'beans'?"]


def test_hero_relics_and_upgrades_come_from_the_modes_options():
    options = {
        "deck": DECK | {"maxUpgrade": "1 if hero == 'cook' else 0"},
        "hero": {"from": "['cook']"},
        "relics": {"from": "['cup', 'pan']"},
    }
    cook = {"resources": {"vigor": {"current": 7}}}
    rules = rules_with(options, entities={"cook": cook}, relics={"cup": {}, "pan": {}, "pot": {}})
    deck = [{"cardId": "apple", "count": 2, "upgrade": 1}, "bean"]
    game = dealt(rules, p1={"heroId": "cook", "relics": ["pan"], "deck": deck})
    assert (game.current("p1"), game.zone("p1", "relics")) == (7, ["pan"])
    assert (
        sum(row.definition == "card:apple+1" for row in game.state.values() if hasattr(row, "definition"))
        == 2
    )
    assert faults(rules, heroId="p2_kind") == ["the hero 'p2_kind' is not allowed; the heroes are ['cook']"]
    assert faults(rules, deck=deck, relics=["cup", "pot"]) == [
        "'apple' has the upgrade 1, and may have at most 0",
        "the loadout has 2 relics, and may have at most 1",
        "the relic 'pot' is not allowed in this mode",
    ]


def test_what_is_allowed_is_worked_out_for_the_hero():
    deck = DECK | {"max": "5 if hero == 'cook' else 4", "maxUpgrade": "9 if hero == 'cook' else 0"}
    options = {"deck": deck, "hero": {"from": "['cook']"}, "relics": {"from": "['cup']"}}
    rules = rules_with(
        options, entities={"cook": {}}, relics={"cup": {}}, loadouts={"usual": {"deck": LEGAL}}
    )
    cards = [("apple", 2, 2), ("bean", 2, 0), ("corn", 1, 0)]
    assert allowed_loadouts(rules, "tiny", "cook") == {
        "presetIds": ["usual"],
        "heroIds": ["cook"],
        "relics": {"relicIds": ["cup"], "min": 0, "max": 1},
        "deck": {
            "cards": [{"cardId": id, "copies": copies, "maxUpgrade": level} for id, copies, level in cards],
            "min": 3,
            "max": 5,
        },
    }
    plain = allowed_loadouts(rules, "tiny")["deck"]
    assert (plain["max"], plain["cards"][0]["maxUpgrade"]) == (4, 0)
    with refused("unknown hero 'cok'; did you mean 'cook'"):
        allowed_loadouts(rules, "tiny", "cok")


def test_preset_is_offered_only_where_it_is_legal():
    mode = {"options": [{"optionId": "size", "values": ["small", "large"]}]}
    deck = DECK | {"min": "4 if options.size == 'large' else 3"}
    presets = {"three": {"deck": LEGAL}, "four": {"deck": [*LEGAL, "corn"]}}
    rules = rules_with({"deck": deck}, mode, loadouts=presets)
    assert allowed_loadouts(rules, "tiny", options={"size": "large"})["presetIds"] == ["four"]


def test_campaign_begins_with_the_deck_that_its_hero_brings():
    hero = {
        "instanceId": "hero",
        "definitionId": "p1_kind",
        "sideId": "a",
        "controllerBinding": {"kind": "Player"},
    }
    road = {"start": ["inn"], "nodes": [{"nodeId": "inn", "kind": "Story"}]}
    game = Table(rules_with(mode={"mapId": "road", "party": [hero]}, maps={"road": road}))
    assert (missing_loadouts(game.state), game.awaited) == (("hero",), ())
    game.send(SYSTEM, "SET_LOADOUT", seatId="hero", loadout={"deck": LEGAL})
    assert (game.zone("hero", "library"), game.awaited) == (LEGAL, ("hero",))


@pytest.mark.parametrize("default", [{}, {"defaultPresetId": "short"}])
def test_check_refuses_a_preset_that_is_not_legal(default):
    with pytest.raises(InvalidPack, match=r"loadouts\[0\]: in mode 'tiny', the deck has 1 card, and needs"):
        rules_with(default, loadouts={"short": {"deck": ["apple"]}})


def test_bot_guesses_an_opponents_cards_from_what_is_legal():
    game = dealt(rules_with(p2={"shuffled": ["jab"] * 3}), p1={"deck": LEGAL}, p2={"deck": LEGAL})
    sampler, guesses = Sampler(game.rules, game.view("p1")), set()
    for seed in range(30):
        guess = Table(game.rules)
        guess.state = sampler.draw(seed)
        assert Views(game.rules, guess.state).view("p1") == game.view("p1")
        assert cards_of(guess, "p1") == LEGAL
        assert faults(game.rules, deck=cards_of(guess, "p2")) == []
        guesses.add(tuple(cards_of(guess, "p2")))
    assert len(guesses) > 2


def test_save_keeps_the_loadouts():
    game = dealt(rules_with(), p1={"deck": LEGAL}, p2={"deck": LEGAL})
    game.send(SYSTEM, "EXPIRE", seatId="p2", action="HandOver")
    document = msgspec.json.decode(msgspec.json.encode(make_save(game.rules, "0" * 64, game.state)))
    assert load_save(game.rules, read_save(document)) == game.state
    with refused("has not begun"):
        make_save(game.rules, "0" * 64, Table(game.rules).start().state)


TEAM = {
    "from": "['cat', 'dog']",
    "min": 2,
    "abilities": {"from": "['purr'] if unit == 'cat' else ['bark', 'dig']", "min": 1},
    "onField": 1,
    "takesTurns": True,
}
PETS = [{"definitionId": "dog", "abilities": ["dig"]}, {"definitionId": "cat", "abilities": ["purr"]}]


def team_rules(**keywords):
    abilities = {id: {} for id in ("purr", "bark", "dig")}
    mode = {"loadout": {"team": TEAM}, "hidesUnits": True}
    return rules_of(mode=mode, entities={"cat": {}, "dog": {}}, abilities=abilities, **keywords)


def test_a_team_replaces_its_seats_units_and_starts_on_the_bench():
    game = dealt(team_rules(old={"commander": "p1"}, kept={"commander": "p2"}), p1={"team": PETS})
    assert game.read("[p1.units, p2.units, [u.onField for u in p1.units]]") == [
        ["p1_1", "p1_2"],
        ["kept"],
        [1, 0],
    ]
    assert game.zone("p1_1", "abilities") == ["dig"]
    assert not any(word in str(game.view("p2")) for word in ("'cat'", "'dig'"))


def test_every_broken_rule_of_a_team_is_named():
    team = [{"definitionId": "cat", "abilities": ["bark"], "relics": ["urn"]}, "cat", "cot"]
    assert faults(team_rules(), team=team) == [
        "there is no unit 'cot' (did you mean 'cat'?)",
        "the team has 2 of 'cat', and may have at most 1",
        "the ability 'bark' is not allowed for the unit 'cat'",
        "this mode lets no player bring relics for the unit 'cat'",
        "the unit 'cat' has 0 abilities, and needs at least 1",
    ]


def test_a_builder_is_told_what_each_unit_may_have():
    (_, dog) = allowed_loadouts(team_rules(), "tiny")["team"]["units"]
    assert dog == {
        "definitionId": "dog",
        "copies": 1,
        "abilities": {"ids": ["bark", "dig"], "min": 1, "max": 1},
    }


def test_an_opponents_hidden_team_is_guessed_from_what_is_legal():
    game = dealt(team_rules(), p1={"team": PETS}, p2={"team": PETS})
    sampler = Sampler(game.rules, game.view("p2"))
    guesses = [sampler.draw(seed) for seed in range(8)]
    assert all(Views(game.rules, state).view("p2") == game.view("p2") for state in guesses)
    assert {state["p1_2"].definition for state in guesses} == {"actor:cat"}
    moves = {state[state["p1_1/abilities"].members[0]].definition for state in guesses}
    assert moves == {"ability:bark", "ability:dig"}


def test_a_deck_or_a_team_that_is_left_out_comes_from_the_default_preset():
    rules = rules_with(
        {"team": {"from": "['cat', 'dog']"}, "defaultPresetId": "usual"},
        entities={"cat": {}, "dog": {}},
        loadouts={"usual": {"deck": LEGAL, "team": ["cat"]}},
    )
    game = dealt(rules, p1={"deck": ["bean", "bean", "corn"]}, p2={"team": ["dog"]})
    assert (game.read("[u.definitionId for u in p1.units]"), cards_of(game, "p2")) == (["cat"], LEGAL)
