import json
from collections import Counter
from itertools import islice

import pytest

from tests.engine.random_play import play, sample_games, shipped_openings
from tests.engine.table import attack, decode_state, hit, on, skill
from tiltyard_engine import Sampler, Views, awaited_seats, legal_actions, sample, seats, step
from tiltyard_engine.model.references import encode_rows
from tiltyard_engine.model.state import PENDING_EFFECTS, RUN, SPECTATOR


def assert_agrees(rules, state, viewer):
    """Returns the sample, drawn from the view as it would come off a socket."""
    views = Views(rules, state)
    drawn = sample(rules, json.loads(json.dumps(views.view(viewer), sort_keys=True)), seed=7)
    assert Views(rules, drawn).view(viewer) == views.view(viewer)
    assert Views(rules, drawn).hash(viewer) == views.hash(viewer)
    assert awaited_seats(drawn) == awaited_seats(state)
    assert legal_actions(rules, drawn, viewer) == legal_actions(rules, state, viewer)
    assert decode_state(encode_rows(drawn)) == drawn
    return drawn


def cards_in(state, zone):
    return [state[card].definition.removeprefix("card:") for card in state[zone].members]


@pytest.mark.parametrize("opening", shipped_openings(), ids=str)
def test_a_sample_shows_the_same_view_and_plays_on(opening):
    states = [moment.after for game in sample_games(opening) for moment in game]
    unusual = [state for state in states if PENDING_EFFECTS in state or state[RUN].stage in ("map", "offers")]
    for number, state in enumerate(states[::13] + unusual[:12]):
        viewers = [*awaited_seats(state)[:1], [SPECTATOR, *seats(state)][number % (len(seats(state)) + 1)]]
        for viewer in dict.fromkeys(viewers):
            drawn = assert_agrees(opening.rules, state, viewer)
            moments = list(islice(play(opening.rules, drawn, number), 3))
            assert moments or drawn[RUN].outcome


def test_hidden_cards_are_the_deck_less_what_is_in_sight(table):
    deck = ["jab", "jab", "apple", "bean", "corn"]
    game = table(mode={"cards": {"openingHand": 2}}, p1={"shuffled": deck}, p2={"shuffled": deck})
    sampler, hands = Sampler(game.rules, game.view("p1")), set()
    for seed in range(100):
        drawn = sampler.draw(seed)
        assert cards_in(drawn, "p1/hand") == game.zone("p1", "hand")
        assert Counter(cards_in(drawn, "p1/deck")) == Counter(game.zone("p1", "deck"))
        assert Counter(cards_in(drawn, "p2/hand") + cards_in(drawn, "p2/deck")) == Counter(deck)
        hands.add(tuple(sorted(cards_in(drawn, "p2/hand"))))
    assert len(hands) == 7


def test_a_seed_fixes_the_sample_and_its_future_luck(table):
    game = table(p1={"shuffled": ["jab", "apple", "bean"]})
    first, again, other = (sample(game.rules, game.view("p1"), seed) for seed in (1, 1, 2))
    assert first == again
    assert len({first[RUN].seed, other[RUN].seed, game.state[RUN].seed}) == 3


def test_a_pending_card_resolves_in_a_sample(table):
    game = table(mode={"priority": {}}, p1={"hand": ["jab"]}).play("p1", "jab", target="p2")
    drawn = assert_agrees(game.rules, game.state, "p2")
    after, _ = step(game.rules, drawn, "p2", "PASS_PRIORITY", {})
    assert after["p2"].resources["vigor"].current == 34
    assert cards_in(after, "p1/discard") == ["jab"]


def test_a_choice_plays_on_though_its_variables_are_withheld(table):
    keep = {"type": "MOVE", "target": "chosen", "zone": "hand"}
    drop = {"type": "DISCARD", "target": "[card for card in seen if card not in chosen]"}
    peek = skill(
        {"type": "LET", "name": "seen", "value": "source.zones.deck[:2]"},
        {"type": "CHOOSE", "options": "seen", "children": [keep, drop]},
    )
    game = table(cards={"peek": peek}, p1={"hand": ["peek"], "deck": ["apple", "bean", "corn"]})
    game.play("p1", "peek")
    drawn = assert_agrees(game.rules, game.state, "p1")
    after, _ = step(game.rules, drawn, "p1", "CHOOSE", {"chosen": [game.handle("p1", "bean", "deck")]})
    zones = [cards_in(after, f"p1/{zone}") for zone in ("hand", "deck", "discard")]
    assert zones == [["bean"], ["corn"], ["apple", "peek"]]


@pytest.mark.parametrize("viewer", ["p1", "p2", SPECTATOR])
@pytest.mark.parametrize("p1_has_answered", [False, True])
def test_a_choice_of_several_seats_closes_in_anyones_sample(table, viewer, p1_has_answered):
    discard = {"type": "DISCARD", "target": "chosen"}
    purge = skill(
        {"type": "CHOOSE", "target": "actors", "options": "target.zones.hand", "children": [discard]}
    )
    game = table(cards={"purge": purge}, p1={"hand": ["purge", "apple"]}, p2={"hand": ["bean", "corn"]})
    game.play("p1", "purge")
    if p1_has_answered:
        game.choose("p1", "apple")
    drawn = assert_agrees(game.rules, game.state, viewer)
    *_, last = islice(play(game.rules, drawn, 0), 2 - p1_has_answered)
    assert PENDING_EFFECTS not in last.after


def test_a_choice_set_off_by_a_hidden_card_closes(table):
    ask = {"type": "CHOOSE", "target": "enemies", "options": "[1, 2]"}
    trap = {"rules": [on("damage.taken", ask, zones=["hand"])]}
    game = table(cards={"trap": trap, "poke": attack(hit(1))}, p1={"hand": ["poke"]}, p2={"hand": ["trap"]})
    game.play("p1", "poke", target="p2")
    drawn = assert_agrees(game.rules, game.state, "p1")
    assert PENDING_EFFECTS not in step(game.rules, drawn, "p1", "CHOOSE", {"chosen": [2]})[0]


@pytest.mark.parametrize("declared", [{}, {"mark": ""}, {"mark": [], "other": 1}])
def test_an_attribute_that_names_a_card_stays_out_of_the_view(table, declared):
    mark = skill({"type": "ALTER", "target": "source", "attributes": {"mark": "source.zones.deck"}})
    game = table(cards={"mark": mark}, p1={"hand": ["mark"], "deck": ["apple"], "attributes": declared})
    assert_agrees(game.rules, game.play("p1", "mark").state, "p1")
