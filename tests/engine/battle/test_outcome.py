"""Sides, their relations, and how an encounter ends."""

import pytest

from tests.engine.table import cast, hit, note, on, refused
from tiltyard_engine import is_unattended, run_status


def result(game):
    return game.outcome and (game.outcome["winners"], game.outcome["losers"], game.outcome["reason"])


def relations(relation, *sides):
    return {"relations": [{"sides": sides, "relation": relation}]}


def test_the_last_side_standing_wins_and_the_run_is_over():
    game = cast(hit(40))
    assert (
        run_status(game.state).run_outcome
        == game.outcome
        == {"winners": ["p1"], "losers": ["p2"], "reason": "defeat"}
    )
    assert (game.awaited, is_unattended(game.state), game.legal("p1")) == ((), False, [])
    with refused("the game is over"):
        game.send("p1", "END_TURN")


def test_sides_that_fall_to_one_card_draw():
    assert result(cast(hit(40), hit(40, target="source"))) == ([], [], "defeat")


def test_a_free_for_all_goes_on_until_one_is_left():
    game = cast(hit(40), p1={"hand": ["jab"]}, p3={"vigor": 1})
    assert result(game) is None
    assert result(game.play("p1", "jab", "p3")) == (["p1"], ["p2", "p3"], "defeat")


def test_a_side_stands_while_one_of_its_actors_does():
    assert result(cast(hit(40), p3={"side": "p2"})) is None


@pytest.mark.parametrize("where", ["mode", "encounter"])
def test_allied_sides_win_together_even_when_one_has_fallen(where):
    game = cast(hit(40, target="actors[1:]"), p3={}, **{where: relations("Ally", "p1", "p3")})
    assert result(game) == (["p1", "p3"], ["p2"], "defeat")


def test_a_neutral_side_is_neither_ally_nor_enemy_and_need_not_fall():
    game = cast(hit(40), mode=relations("Neutral", "p1", "p3"), p3={})
    assert (game.read("[allies, enemies]"), game.outcome["losers"]) == ([["p1"], []], ["p2"])


def test_an_encounters_relation_overrides_its_modes(table):
    game = table(mode=relations("Ally", "p1", "p2", "p3"), encounter=relations("Enemy", "p1", "p3"), p3={})
    assert game.read("[allies, enemies]") == [["p1", "p2"], ["p3"]]


def test_winning_over_the_last_enemy_wins():
    assert cast({"type": "ALTER", "sideId": "p1"}).outcome["winners"] == ["p1"]


@pytest.mark.parametrize(
    ("falls_with", "expected"), [("Everyone", None), ("Players", (["p1"], ["p2"], "defeat"))]
)
def test_a_side_can_fall_with_its_players(falls_with, expected):
    assert (
        result(cast(hit(40), mode={"sideFallsWith": falls_with}, pet={"side": "p2", "ai": True})) == expected
    )


def test_a_side_can_fall_with_its_leader():
    king = {"rules": [on("actor.defeated", {"type": "END_ENCOUNTER", "result": "Lose"})]}
    assert result(cast(hit(40), p2=king, pawn={"side": "p2"})) == (["p1"], ["p2"], "rule")


@pytest.mark.parametrize(
    ("verdict", "winners", "losers"),
    [("Win", ["p1"], ["p2", "p3"]), ("Lose", ["p2", "p3"], ["p1"]), ("Draw", [], [])],
)
def test_an_effect_can_end_the_encounter_and_drops_what_was_to_come(verdict, winners, losers):
    game = cast({"type": "END_ENCOUNTER", "result": verdict}, note(1), p3={})
    assert (result(game), game.notes) == ((winners, losers, "rule"), [])


def test_a_game_of_one_side_goes_on_until_a_rule_ends_it(table):
    out_of_time = on(
        "round.started",
        {"type": "END_ENCOUNTER", "target": "actors", "result": "Lose"},
        condition="round > 2",
    )
    game = table(p2=None, mode={"rules": [out_of_time]}).end_turn()
    assert (result(game), result(game.end_turn())) == (None, ([], ["p1"], "rule"))


def test_a_rule_that_blocks_victory_holds_it_back_until_it_has_fired():
    wave = on("round.started", note("round"), condition="round >= 2", blocksVictory=True)
    game = cast(hit(40), encounter={"rules": [wave]})
    assert result(game) is None
    assert (result(game.end_turn()), game.notes) == ((["p1"], ["p2"], "defeat"), [2])


@pytest.mark.parametrize(
    ("winner", "expected"), [(None, ([], [], "turn_cap")), ("p2", (["p2"], ["p1"], "turn_cap"))]
)
def test_the_turn_cap_ends_a_game_with_the_stall_outcome(table, winner, expected):
    game = table(mode={"turnCap": 3, "stallWinner": winner}).end_turn(2)
    assert (result(game), result(game.end_turn())) == (None, expected)


def test_extra_turns_count_towards_the_cap(table):
    game = table(mode={"turnCap": 3}, p1={"rules": [on("turn.ended", {"type": "EXTRA_TURN"})]})
    assert game.end_turn(3).outcome["reason"] == "turn_cap"
