import pytest

from tests.engine.table import Table, cast, hit, on, refused, rules_of
from tiltyard_engine import run_status, seat_results
from tiltyard_engine.model.state import SYSTEM


def results(game, field):
    return {seat: result.get(field) for seat, result in seat_results(game.rules, game.state).items()}


@pytest.mark.parametrize(
    ("sender", "type", "payload", "left"),
    [
        ("p2", "CONCEDE", {}, "conceded"),
        (SYSTEM, "EXPIRE", {"seatId": "p2", "action": "Forfeit"}, "timed_out"),
        (SYSTEM, "EXPIRE", {"seatId": "p2", "action": "Forfeit", "disconnected": True}, "disconnected"),
        ("p1", "CLAIM_VICTORY", {"seatId": "p2"}, "disconnected"),
    ],
)
def test_result_says_how_the_loser_left(table, sender, type, payload, left):
    game = table()
    assert results(game, "result") == {}
    game.send(sender, type, **payload)
    assert (results(game, "result"), results(game, "left")) == (
        {"p1": "won", "p2": "lost"},
        {"p1": None, "p2": left},
    )


@pytest.mark.parametrize("absent", ["p1", "p3"])
def test_victory_is_claimed_only_over_an_opponent(table, absent):
    with refused("only over an opponent"):
        table(p3={"side": "p1"}).send("p1", "CLAIM_VICTORY", seatId=absent)


def test_ai_commands_are_counted_and_a_player_who_returns_has_not_left(table):
    game = table(p2={"hand": ["jab", "jab"]})
    game.send(SYSTEM, "EXPIRE", seatId="p2", action="HandOver").end_turn()
    game.send("p2", "RESUME_CONTROL").send("p1", "CONCEDE")
    assert (results(game, "aiCommands"), results(game, "left")["p2"]) == ({"p1": 0, "p2": 3}, None)


def test_report_has_the_modes_formulas_but_for_one_that_faults():
    report = {
        "vigor": "resources.vigor.current",
        "odd": "1 / resources.vigor.current",
        "cards": "source.zones.discard",
    }
    game = cast(hit(99), mode={"report": report})
    assert results(game, "report") == {"p1": {"vigor": 40, "odd": 0.025}, "p2": {"vigor": 0, "cards": []}}


@pytest.mark.parametrize(
    ("payload", "expected"),
    [
        ({"reason": "admin", "winners": ["p2"]}, {"p1": "lost", "p2": "won"}),
        ({"reason": "admin"}, {"p1": "void", "p2": "void"}),
        ({"reason": "abandoned", "absent": ["p1", "p2"]}, {"p1": "void", "p2": "void"}),
    ],
)
def test_server_ends_a_run_in_the_middle_of_a_choice_and_no_rule_runs(payload, expected):
    game = cast(
        {"type": "CHOOSE", "options": "[1, 2]"},
        mode={"rules": [on("encounter.ended", hit("1 / count(fallen)"))]},
    )
    game.send(SYSTEM, "END_RUN", **payload)
    status = run_status(game.state)
    assert (results(game, "result"), status.outcome["reason"]) == (expected, payload["reason"])
    assert (status.run_outcome, game.awaited, game.zone("p1", "discard")) == (status.outcome, (), ["spell"])


def test_game_that_waits_for_loadouts_can_end_as_a_no_show():
    game = Table(rules_of(mode={"loadout": {}})).start()
    game.send(SYSTEM, "SET_LOADOUT", seatId="p1").send(SYSTEM, "END_RUN", reason="no_show", absent=["p2"])
    assert (results(game, "result"), results(game, "left")) == (
        {"p1": "void", "p2": "void"},
        {"p1": None, "p2": "no_show"},
    )


def test_only_the_server_ends_a_run_and_only_for_a_side_that_is_there(table):
    with refused("only the server", "forbidden"):
        table().send("p1", "END_RUN", winners=["p1"])
    with refused("unknown side 'p9'"):
        table().send(SYSTEM, "END_RUN", winners=["p9"])


def test_pack_keeps_an_action_that_has_the_name_of_a_newer_command(table):
    phases = [{"phaseId": "a"}, {"phaseId": "b", "actions": ["CLAIM_VICTORY", "END_TURN"]}, {"phaseId": "c"}]
    game = table(mode={"phases": phases}, actions={"CLAIM_VICTORY": {"effects": [hit(1, target="enemies")]}})
    assert game.send("p1", "CLAIM_VICTORY").current("p2") == 39
