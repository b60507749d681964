"""Simultaneous turns."""

import pytest

from tests.engine.genres import genre, received
from tests.engine.table import attack, hit, note, on, refused, set_table, skill
from tiltyard_engine import Views, preview, sample
from tiltyard_engine.model.state import SPECTATOR

TOGETHER = {"turnOrder": {"kind": "Simultaneous", "formula": "card.values.speed"}}


def duel(**keywords):
    cards = {
        "slow": attack(hit(5), note("'slow'"), cost={"spark": 1}, values={"speed": 1}),
        "drain": attack({**hit(3), "targetResource": "spark"}, values={"speed": 9}),
        "fast": attack(hit(2), note("'fast'"), values={"speed": 5}),
    }
    hands = {seat: {"hand": list(cards)} | keywords.pop(seat, {}) for seat in ("p1", "p2")}
    return set_table(mode=TOGETHER | keywords.pop("mode", {}), cards=cards, **hands, **keywords)


@pytest.mark.parametrize("viewer", ["p2", SPECTATOR])
def test_others_get_the_same_bytes_for_any_commit(viewer):
    moves = [("tackle", "b1"), ("switch", "a2"), ("protect", None)]
    games = [genre("teams").use("p1", *move) for move in moves] + [genre("teams").send("p1", "END_TURN")]
    assert len({received(game, viewer) for game in games}) == 1
    assert len({received(game, "p1") for game in games}) == len(games)


def test_a_commit_pays_nothing_and_is_final():
    game = duel().play("p1", "slow", "p2")
    assert (game.current("p1", "spark"), len(game.zone("p1", "hand")), game.awaited) == (3, 3, ("p2",))
    assert (game.flow["committed"], game.view("p1")["commits"]["p1"]["definitionId"]) == (["p1"], "slow")
    with refused("not waiting for p1"):
        game.play("p1", "fast", "p2")
    assert game.play("p2", "fast", "p1").notes == ["fast", "slow"]
    assert ("commits" in game.view("p1"), game.awaited, game.flow["round"]) == (False, ("p1", "p2"), 2)


def test_a_commit_that_can_no_longer_be_paid_fizzles_unnamed():
    game = duel().play("p1", "slow", "p2").play("p2", "drain", "p1")
    assert game.frames("action.fizzled") == [
        {"type": "action.fizzled", "actorId": "p1", "reason": "unaffordable"}
    ]
    assert b"slow" not in received(game, SPECTATOR)
    assert "slow" in game.zone("p1", "hand")


def test_an_expiry_commits_end_turn_which_goes_last():
    game = duel(mode={"rules": [on("turn.started", note("event.actor"))]})
    game.system("EXPIRE", seatId="p1", action="Pass").play("p2", "slow", "p1")
    assert game.notes == ["p2", "slow", "p1"]


def test_a_limit_of_once_a_turn_allows_the_same_commit_in_each_round():
    game = duel(abilities={"shout": skill(note("round"), limit={})}, p2={"abilities": ["shout"]})
    for _ in range(2):
        game.send("p1", "END_TURN").use("p2", "shout")
    assert game.notes == [1, 2]


def test_the_ai_commits_once_the_players_have():
    game = duel(p2={"ai": True})
    assert (game.awaited, game.flow["committing"]) == (("p1",), ["p1", "p2"])
    assert game.play("p1", "fast", "p2").notes == ["fast", "slow"]


def test_one_seat_commits_for_two_units_in_any_order():
    unit = {"commander": "p1", "takesTurns": True, "abilities": ["poke"]}
    game = duel(abilities={"poke": attack(note("source"))}, p1={"onField": False}, a=unit, b=unit)
    assert {action["payload"]["actorId"] for action in game.legal("p1")} == {"a", "b"}
    for actor in "b", "a":
        game.send("p1", "EXECUTE_ACTION", actorId=actor, actionId="poke", targetIds=["p2"])
    assert game.send("p2", "END_TURN").notes == ["a", "b"]


def test_a_preview_plays_the_round_as_if_the_others_passed():
    games = [duel().play("p2", card, "p1") for card in ("drain", "fast")]
    one, other = (preview(g.rules, g.state, "p1", "PLAY_CARD", g.playing("p1", "slow", "p2")) for g in games)
    assert one == other
    assert (one["stoppedAt"], [f["after"] for f in one["frames"] if f.get("resourceId") == "vigor"]) == (
        "opponent",
        [35],
    )


@pytest.mark.parametrize("viewer", ["p1", "p2", SPECTATOR])
def test_a_guessed_state_shows_the_view_and_has_a_commit_and_a_bench_for_everyone(viewer):
    game = genre("teams").use("p1", "tackle", "b1")
    guessed = sample(game.rules, game.view(viewer), 1)
    assert Views(game.rules, guessed).view(viewer) == game.view(viewer)
    assert {"$commits:p1", "a2", "b2"} <= guessed.keys()
