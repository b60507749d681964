from functools import partial

import pytest

from tests.bots.games import SHIPPED_GAMES, shipped_arena, tiny_arena, with_one_sharp_jab
from tests.engine.table import attack, gain, hit, skill
from tiltyard_bots import Greedy, RandomPolicy, Search, start
from tiltyard_bots.balance.series import play_series, schedule_games
from tiltyard_bots.balance.summary import summarise
from tiltyard_bots.moves import distinct_moves
from tiltyard_bots.registry import find_policy

LOOKAHEAD_POLICIES = [Greedy, Search]


def decide(policy, match, seed=0):
    seat = match.awaited[0]
    return policy(match.rules, seat, seed).act(match.view(seat), match.legal_actions(seat))


def card_of(match, action):
    entities = match.view(match.awaited[0])["entities"]
    return entities.get(action["payload"].get("cardInstanceId"), {}).get("definitionId")


@pytest.mark.parametrize("name", SHIPPED_GAMES)
def test_every_bot_plays_every_pack(name):
    match, bots = start(shipped_arena(name), seed=1), [RandomPolicy, Greedy, partial(Search, budget=30)]
    for number in range(18):
        if match.awaited:
            match = match.step(match.awaited[0], decide(bots[number % 3], match, number))
    assert len(match.commands) >= 18 or match.outcome


@pytest.mark.parametrize("policy", LOOKAHEAD_POLICIES)
@pytest.mark.parametrize("mode", [{}, {"priority": {}}])
def test_a_bot_finishes_off_the_enemy_that_it_can(policy, mode):
    match = start(tiny_arena(mode=mode, p1={"hand": ["apple", "jab"]}, p2={"vigor": 6}))
    while match.view()["flow"]["turn"] == 1 and not match.outcome:
        match = match.step(match.awaited[0], decide(policy, match))
    assert match.outcome["winners"] == ["p1"]


@pytest.mark.parametrize("policy", LOOKAHEAD_POLICIES)
def test_a_bot_follows_the_modes_score(policy):
    cards = {"jab": attack(hit(6), cost={"spark": 3}), "hoard": skill(gain("ward", 1), cost={"spark": 3})}
    choices = [
        card_of(match, decide(policy, match))
        for score in (None, "source.resources.ward.current")
        for match in [start(tiny_arena(mode={"botScore": score}, cards=cards, p1={"hand": ["jab", "hoard"]}))]
    ]
    assert choices == ["jab", "hoard"]


def test_search_sees_two_small_cards_outdo_a_big_one():
    cards = {"small": attack(hit(5), cost={"spark": 1}), "big": attack(hit(8), cost={"spark": 2})}
    match = start(
        tiny_arena(cards=cards, p1={"hand": ["big", "small", "small"], "spark": 2}, p2={"vigor": 10})
    )
    assert [card_of(match, decide(policy, match)) for policy in LOOKAHEAD_POLICIES] == ["big", "small"]


def test_search_guards_against_what_the_enemys_deck_must_hold():
    cards = {"jab": attack(hit(6), cost={"spark": 3}), "mend": skill(gain("vigor", 3), cost={"spark": 3})}
    enemy = {"shuffled": ["jab"] * 4, "participant": {"hand": 1}}
    match = start(tiny_arena(cards=cards, p1={"hand": ["jab", "mend"], "vigor": 5}, p2=enemy))
    assert [card_of(match, decide(policy, match)) for policy in LOOKAHEAD_POLICIES] == ["jab", "mend"]


def test_search_attacks_an_enemy_that_only_might_answer():
    """Every card of the enemy's stops a jab, for one of its many cards."""
    cards = {"parry": skill({"type": "COUNTER"}, targeting={"from": "stack"}, tags=["reaction"])}
    score = "-sum(e.resources.vigor.current for e in enemies) + 2 * count(source.zones.hand)"
    mode = {"priority": {}, "botScore": score}
    match = start(tiny_arena(mode=mode, cards=cards, p1={"hand": ["jab"]}, p2={"hand": ["parry"] * 5}))
    assert {card_of(match, decide(Search, match, seed)) for seed in range(5)} == {"jab"}


def test_search_spends_what_it_can_spare_and_keeps_the_price_of_an_answer():
    parry = skill({"type": "COUNTER"}, targeting={"from": "stack"}, tags=["reaction"], cost={"spark": 2})
    cards = {"jab": attack(hit(6), cost={"spark": 1}), "parry": parry, "doom": attack(hit(99))}
    match = start(
        tiny_arena(
            mode={"priority": {}}, cards=cards, p1={"hand": [*["jab"] * 3, "parry"]}, p2={"hand": ["doom"]}
        )
    )
    while match.view()["flow"]["turn"] == 1:
        match = match.step(match.awaited[0], decide(Search, match))
    assert match.view()["entities"]["p2"]["resources"]["vigor"]["current"] == 34


def test_greedy_is_not_fooled_by_one_lucky_roll():
    """One sample would pick the gamble 30 times in 100."""
    cards = {"gamble": attack(hit(8, chance=0.3)), "jab": attack(hit(6))}
    match = start(tiny_arena(cards=cards, p1={"hand": ["gamble", "jab"]}))
    assert [card_of(match, decide(Greedy, match, seed)) for seed in range(100)].count("gamble") < 18


def test_greedy_finds_the_best_of_many_lists_without_trying_them_all():
    worth = "sum(card.values.worth for card in source.zones.discard)"
    cards = {f"c{n}": {"values": {"worth": n - 8.5}} for n in range(12)}
    toss = skill({"type": "DISCARD"}, targeting={"from": "source.zones.hand", "min": 1, "max": 6})
    match = start(
        tiny_arena(mode={"botScore": worth}, cards=cards | {"toss": toss}, p1={"hand": ["toss", *cards]})
    )
    entities, picks = match.view("p1")["entities"], decide(Greedy, match)["payload"]["targetIds"]
    assert {entities[id]["definitionId"] for id in picks} == {"c9", "c10", "c11"}


@pytest.mark.parametrize("policy", LOOKAHEAD_POLICIES)
def test_a_bot_discards_a_poor_hand_in_clover(policy):
    match = start(shipped_arena("clover"), seed=0)
    match = match.step("player", decide(policy, match))
    assert decide(policy, match)["type"] == "discard"


def test_a_seed_fixes_a_search():
    match = start(shipped_arena("duel"), seed=2)
    assert decide(Search, match, seed=4) == decide(Search, match, seed=4)


def test_copies_of_a_card_are_one_move():
    toss = skill({"type": "DISCARD"}, targeting={"from": "source.zones.hand", "min": 2, "max": 2})
    match = start(tiny_arena(cards={"toss": toss}, p1={"hand": ["toss", "jab", "jab", "jab", "apple"]}))
    moves = distinct_moves(match.state, match.legal_actions("p1"), None, 8).values()
    assert [card_of(match, move) for move in moves] == ["toss", "toss", "jab", "apple", None]


@pytest.mark.parametrize("policy", LOOKAHEAD_POLICIES)
def test_a_bot_plays_the_copy_of_a_card_that_has_a_status(policy):
    match = start(with_one_sharp_jab())
    match = match.step("p1", match.legal_actions("p1")[0])
    match = match.step("p1", decide(policy, match))
    assert match.outcome["winners"] == ["p1"]


def test_search_beats_random_at_the_duel():
    arena = shipped_arena("duel")
    records = list(play_series(arena, schedule_games(arena, ["search:100", "random"], 6, seed=0)))
    assert summarise(arena, records).wins["search:100"] >= 5


@pytest.mark.parametrize(
    "name, message",
    [
        ("serch", "unknown bot 'serch'; did you mean 'search'"),
        ("nowhere:Bot", "cannot load the bot 'nowhere:Bot': No module named 'nowhere'"),
        ("json:loads", "not a subclass of tiltyard_bots.Policy"),
    ],
)
def test_a_wrong_name_is_explained(name, message):
    with pytest.raises(ValueError, match=message):
        find_policy(name)


@pytest.mark.parametrize("policy", LOOKAHEAD_POLICIES)
def test_a_bot_tires_of_a_card_that_comes_back_for_free(policy):
    match = start(tiny_arena(cards={"yoyo": {"destination": "hand"}}, p1={"hand": ["yoyo"]}))
    make_policy = partial(Search, budget=50) if policy is Search else policy
    assert "END_TURN" in (decide(make_policy, match, seed)["type"] for seed in range(200))
