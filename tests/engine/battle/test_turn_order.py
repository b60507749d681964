import pytest

from tests.engine.table import gain, note, on, refused, set_table

BY_SPARK = {"kind": "Resource", "resourceId": "spark"}
GAUGE = {"kind": "Gauge", "resourceId": "spark", "threshold": 12}


def ordered(order, sparks=(3, 3, 3), **keywords):
    """Actors a, b, c ... with these sparks, who note their turns."""
    actors = {id: {"spark": spark} for id, spark in zip("abcd", sparks, strict=False)}
    mode = {"turnOrder": order, "rules": [on("turn.started", note("source"))]}
    return set_table(mode=mode, p1=None, p2=None, **actors, **keywords)


def turns(game, count):
    """Who has had the first `count` turns."""
    return "".join(game.end_turn(count - len(game.notes)).notes)


def test_a_fixed_order_is_the_order_of_the_seats():
    assert turns(ordered({}, (1, 2, 3)), 6) == "abcabc"


@pytest.mark.parametrize("order", [BY_SPARK, {"kind": "Formula", "formula": "resources.spark.current * 2"}])
def test_the_highest_score_acts_first(order):
    assert turns(ordered(order, (2, 1, 3)), 6) == "cabcab"


def test_a_formula_can_reverse_the_order_each_round():
    order = {"kind": "Formula", "formula": "source.index * (1 if round % 2 else -1)"}
    assert turns(ordered(order), 9) == "abccbaabc"


@pytest.mark.parametrize(
    ("order", "expected"),
    [
        ({"tieBreak": "ReverseSeat"}, "cba"),
        (BY_SPARK | {"tieBreak": "Seat"}, "bac"),
        (BY_SPARK | {"tieBreak": "ReverseSeat"}, "bca"),
        (GAUGE | {"tieBreak": "Seat"}, "bac"),
        (GAUGE | {"tieBreak": "ReverseSeat"}, "bca"),
    ],
)
def test_ties_break_by_seat_or_against_it(order, expected):
    assert turns(ordered(order, (3, 4, 3)), 3) == expected


def test_a_random_tie_break_follows_the_seed_and_only_breaks_ties():
    order = BY_SPARK | {"tieBreak": "Random"}
    assert {turns(ordered(order, (3, 4, 3), seed=seed), 3) for seed in "abcdef"} == {"bac", "bca"}


@pytest.mark.parametrize(
    ("recompute", "expected"), [("Encounter", "abcabc"), ("Round", "abccab"), ("Turn", "acbcab")]
)
def test_a_change_of_score_counts_from_the_next_recomputation(recompute, expected):
    game = ordered(BY_SPARK | {"recompute": recompute}, (3, 2, 1)).arrange(gain("spark", 8, target="c"))
    assert turns(game, 6) == expected


def test_initiative_is_a_resource_plus_a_roll_that_the_view_shows():
    order = {"kind": "Initiative", "resourceId": "spark", "die": 2}
    games = [ordered(order, (0, 5), seed=seed) for seed in "abcdefgh"]
    assert {game.flow["scores"]["a"] for game in games} == {1, 2}
    assert {game.flow["scores"]["b"] for game in games} == {6, 7}
    assert {game.flow["activeId"] for game in games} == {"b"}


@pytest.mark.parametrize(("recompute", "same"), [("Encounter", True), ("Round", False)])
def test_initiative_is_rolled_once_or_each_round(recompute, same):
    game = ordered({"kind": "Initiative", "die": 100_000, "recompute": recompute})
    first = game.flow["scores"]
    assert (game.end_turn(3).flow["scores"] == first) == same


def test_under_gauges_twice_the_speed_acts_twice_as_often():
    assert turns(ordered(GAUGE, (3, 6)), 9) == "babbabbab"


def test_a_gauge_keeps_what_ran_over_and_the_view_shows_it():
    assert ordered(GAUGE, (3, 5)).flow["gauges"] == {"a": 9, "b": 3}


def test_under_gauges_the_queue_is_a_true_forecast():
    game = ordered(GAUGE, (2, 7, 3, 4))
    assert "".join([game.flow["activeId"], *game.flow["queue"]]) == turns(game, 4)


def test_an_actor_with_no_speed_never_acts():
    assert turns(ordered(GAUGE, (0, 1)), 4) == "bbbb"


def test_gauges_that_cannot_fill_are_a_fault_of_content():
    with refused("no actor whose speed is above 0", "content_fault"):
        ordered(GAUGE, (0, 0))


@pytest.mark.parametrize("order", [{}, BY_SPARK, GAUGE])
def test_a_defeated_actor_loses_its_place(order):
    assert turns(ordered(order).arrange({"type": "DESTROY", "target": "b"}), 4) == "acac"


def test_an_extra_turn_comes_next_and_is_not_counted():
    game = ordered({}).arrange({"type": "EXTRA_TURN", "target": "c"}).end_turn()
    assert game.read("[active, turn, isExtraTurn]") == ["c", 1, True]
    assert (turns(game, 5), game.read("[round, turn]")) == ("acbca", [2, 4])


def test_the_table_gets_no_extra_turn():
    assert turns(ordered({}).arrange({"type": "EXTRA_TURN", "target": "table"}), 3) == "abc"
