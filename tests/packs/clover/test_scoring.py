import json
import os
from collections import Counter
from itertools import combinations_with_replacement
from math import comb, prod
from pathlib import Path

from tests.packs.clover.dealing import SEAT, handles, play_first, round_with, rules, score_case, scored
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.mechanics import moving

RANKS, SUITS = "23456789TJQKA", "SHCD"


def test_poker_cases():
    path = Path(os.environ.get("POKER_CASES") or Path(__file__).with_name("poker-scores.jsonl"))
    lines = enumerate(path.read_text(encoding="utf-8-sig").splitlines(), 1)
    cases = {number: json.loads(line) for number, line in lines if line.strip()}
    assert cases
    wrong = {
        f"line {number}": {"got": got, "expected": case["expect"]}
        for number, case in cases.items()
        if (got := score_case(case)) != case["expect"]
    }
    assert wrong == {}


def patterns():
    """One hand for each set of ranks with and without a flush, and how many hands are like it."""
    for ranks in combinations_with_replacement(RANKS, 5):
        ways = prod(comb(4, count) for count in Counter(ranks).values())
        if len(set(ranks)) == 5:
            yield [f"{rank}S" for rank in ranks], 4
            ways -= 4
        if ways:
            yield [rank + SUITS[index % 4] for index, rank in enumerate(ranks)], ways


def test_all_patterns_give_the_known_count_of_each_hand():
    start = round_with([{"card": rank + suit} for rank in RANKS for suit in SUITS])
    game = Transaction(rules(), start)
    cards = {game.definition(card).id: card for card in game.members(f"{SEAT}/hand")}
    moving.move(game, list(cards.values()), SEAT, "exhaust")
    empty_handed = game.close(start)
    counts, hands = Counter(), list(patterns())
    for hand, ways in hands:
        game = Transaction(rules(), empty_handed)
        moving.move(game, [cards[card] for card in hand], SEAT, "hand")
        counts[scored(play_first(game.close(empty_handed), 5))["hand"]] += ways
    assert len(hands) == 7462
    assert counts == {
        "straight_flush": 40,
        "four_of_a_kind": 624,
        "full_house": 3744,
        "flush": 5108,
        "straight": 10200,
        "three_of_a_kind": 54912,
        "two_pair": 123552,
        "pair": 1098240,
        "high_card": 1302540,
    }


def test_scoring_streams_one_frame_per_step_in_order():
    hand = [
        {"card": "KH", "enhancement": "glass", "edition": "foil"},
        {"card": "2C"},
        {"card": "KS", "seal": "red"},
        {"card": "3D", "enhancement": "steel"},
    ]
    jokers = [{"id": "heart_mult"}, {"id": "flat_mult", "edition": "polychrome"}]
    state = round_with(hand, jokers)
    names = dict(zip(handles(state, "hand"), ["KH", "2C", "KS", "3D"], strict=True))
    names |= dict(zip(handles(state, "jokers"), ["heart_mult", "flat_mult"], strict=True))
    frames = play_first(state, 3)
    types = [frame.type for frame in frames]
    steps = [
        (names.get(facts["causeId"], "the hand"), facts["resourceId"], facts["after"])
        if "causeId" in facts
        else (names[facts["entityId"]], facts["name"])
        for frame in frames[types.index("hand.named") + 1 : types.index("hand.scored")]
        for facts in [frame.facts]
    ]
    assert steps == [
        ("the hand", "chips", 10),
        ("the hand", "mult", 2),
        ("KH", "chips", 20),
        ("KH", "mult", 4),
        ("KH", "chips", 70),
        ("heart_mult", "mult", 7),
        ("KS", "chips", 80),
        ("KS", "Again"),
        ("KS", "chips", 90),
        ("3D", "mult", 10.5),
        ("flat_mult", "mult", 14.5),
        ("flat_mult", "mult", 21.75),
    ]
    assert scored(frames) == {"hand": "pair", "chips": 90, "score": 1957}
