from collections import Counter
from itertools import permutations, product

from tests.engine.table import cast, note
from tiltyard_engine.model.randomness import draw_below, pick_by_draws

DECK = {"shuffled": ["apple", "bean", "corn", "jab"] * 3}


def roll(**fields):
    return {"type": "GROUP", "children": [{"type": "ROLL", "name": "d", "sides": 10**9, **fields}, note("d")]}


def test_a_seed_gives_one_game_and_another_seed_another(table):
    first, again, other = (table(p1=DECK, seed=seed) for seed in "aab")
    assert first.state == again.state
    assert first.zone("p1", "deck") != other.zone("p1", "deck")


def test_one_seats_deck_has_no_bearing_on_anothers_shuffle(table):
    assert (
        table(p2=DECK).zone("p2", "deck")
        == table(p1=DECK, p2=DECK).zone("p2", "deck")
        != table(p1=DECK).zone("p1", "deck")
    )


def test_a_stream_moves_on_with_each_roll_and_leaves_the_others_alone():
    first, second = cast(roll(), roll()).notes
    assert first != second
    assert cast(roll(), roll(stream="loot"), roll()).notes[::2] == [first, second]


def test_a_chance_and_a_pick_roll_on_their_own_stream():
    aside = {"type": "GROUP", "target": "actors", "pick": 1, "chance": 0.5, "stream": "loot"}
    assert cast(aside, roll()).notes == cast(roll()).notes


def test_each_order_comes_from_exactly_one_list_of_draws():
    orders = [
        tuple(pick_by_draws("abcd", draws)) for draws in product(range(4), range(3), range(2), range(1))
    ]
    assert sorted(orders) == list(permutations("abcd"))


def test_a_die_is_fair():
    counts = Counter(draw_below("seed", "dice", 0, [6] * 6000)[0])
    assert set(counts) == set(range(6))
    assert all(900 < count < 1100 for count in counts.values())


def test_a_bound_that_does_not_divide_the_word_favours_no_numbers():
    """Plain remainders would fall in the lowest third half of the time."""
    draws = [draw_below(str(seed), "dice", 0, [3 * 2**62])[0][0] for seed in range(1500)]
    assert 430 < sum(draw < 2**62 for draw in draws) < 570
