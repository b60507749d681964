from collections import Counter
from functools import cache
from random import Random
from statistics import median

import pytest

from tests.engine.random_play import Opening, filled, play, shipped_openings
from tiltyard_engine import awaited_seats, legal_actions, run_status, seats, step
from tiltyard_engine.model.state import FLOW, STACK, SYSTEM
from tiltyard_engine.scenarios.staging import evaluate

DUEL = Opening("duel", "duel", "duel")
OPENINGS = [opening for opening in shipped_openings() if opening.pack == "duel"]


def started(opening, seed):
    """The first state in which a seat must move. Where the mode has loadouts, they come before it."""
    return next(moment.after for moment in opening.play(seed) if awaited_seats(moment.after))


@cache
def random_games():
    return [list(DUEL.play(seed)) for seed in range(40)]


def wins(automatic, games):
    """The winners of games in which the duelist's gambit plays these seats, and chance the others."""
    counted = Counter()
    for seed in range(games):
        state = started(DUEL, seed)
        for seat in automatic:
            state, _ = step(DUEL.rules, state, SYSTEM, "SET_CONTROLLER", {"seatId": seat, "automatic": True})
        *_, last = play(DUEL.rules, state, seed)
        counted.update(run_status(last.after).outcome["winners"])
    return counted


def test_p1_starts_against_p2():
    state = started(DUEL, 1)
    assert (seats(state), awaited_seats(state)) == (["p1", "p2"], ("p1",))


def test_random_games_mostly_take_60_to_120_commands():
    lengths = [len(game) for game in random_games()]
    assert 75 <= median(lengths) <= 105
    assert sum(60 <= length <= 120 for length in lengths) >= 30


def test_nearly_every_random_game_has_a_stack_three_deep():
    deep = [
        any(len(m.after[STACK].members) >= 3 for m in game if STACK in m.after) for game in random_games()
    ]
    assert sum(deep) >= 36


def test_random_games_play_every_card_in_the_deck():
    frames = (frame for game in random_games() for moment in game for frame in moment.frames)
    played = {frame.facts["definitionId"] for frame in frames if frame.type == "card.played"}
    assert played == {card.card_id for card in DUEL.rules.pack.cards} - {"curse"}
    assert len(played) >= 24


@pytest.mark.parametrize("seat", ["p1", "p2"])
def test_thought_beats_chance(seat):
    assert wins([seat], games=30)[seat] >= 25


def test_neither_seat_runs_away_with_it():
    assert 35 <= wins(["p1", "p2"], games=100)["p1"] <= 65


def test_bot_score_favours_the_eventual_winner():
    score = DUEL.rules.modes["duel"].spec.bot_score
    agreed = [
        (evaluate(DUEL.rules, game[-15].after, score) > 0)
        == (run_status(game[-1].after).outcome["winners"] == ["p1"])
        for game in random_games()
    ]
    assert sum(agreed) >= 28


@pytest.mark.parametrize("opening", OPENINGS, ids=str)
def test_random_games_end_long_before_the_turn_cap(opening):
    for seed in range(4):
        *_, last = opening.play(seed)
        assert last.after[FLOW].activation < opening.rules.modes[opening.mode].spec.turn_cap / 2


@pytest.mark.parametrize("opening", OPENINGS, ids=str)
def test_dusk_ends_a_game_in_which_the_players_only_wait(opening):
    state = started(opening, 1)
    while waiting := awaited_seats(state):
        action = legal_actions(opening.rules, state, waiting[0])[-1]
        state, _ = step(opening.rules, state, waiting[0], action["type"], filled(action, Random(0)))
    assert run_status(state).outcome["reason"] == "defeat"


def test_a_team_wins_together():
    *_, last = Opening("duel", "duel-teams", "duel-teams").play(1)
    outcome = run_status(last.after).outcome
    assert sorted(outcome["winners"] + outcome["losers"]) == ["moon", "sun"]
    assert [last.after[seat].actor.side for seat in seats(last.after)] == ["sun", "moon", "sun", "moon"]


def test_the_timed_and_sandbox_modes_are_the_same_game():
    plain = [moment.command for moment in DUEL.play(1)]
    for variant in ("duel-timed", "duel-sandbox"):
        assert [moment.command for moment in Opening("duel", variant, variant).play(1)] == plain
    assert DUEL.rules.modes["duel-timed"].spec.clock.turn_seconds
    assert DUEL.rules.modes["duel-sandbox"].spec.sandbox
