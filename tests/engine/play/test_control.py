"""Who plays a seat: ADVANCE, EXPIRE, SET_CONTROLLER and CONCEDE."""

import pytest

from tests.engine.table import cast, gain, hit, note, on, refused, skill
from tiltyard_engine import Rejection, is_unattended, seats

AI = {"ai": True}
EVERYONE_PICKS = {
    "type": "CHOOSE",
    "target": "actors",
    "options": "[1, 2]",
    "children": [note("[target] + chosen")],
}


def expire(game, seat, action):
    return game.system("EXPIRE", seatId=seat, action=action)


def test_the_ai_takes_its_turns_within_the_players_command(table):
    game = table(p2=AI, p3=AI).end_turn()
    assert [frame["actorId"] for frame in game.frames("turn.started")] == ["p2", "p3", "p1"]


def test_with_no_player_each_advance_is_one_activation(table):
    game = table(p1=AI, p2=AI)
    assert (seats(game.state), is_unattended(game.state), game.frames("turn.started")) == ([], True, [])
    turns = [[frame["actorId"] for frame in game.system("ADVANCE").frames("turn.started")] for _ in range(3)]
    assert turns == [["p1"], ["p2"], ["p1"]]


def test_a_game_goes_on_unattended_once_its_players_have_fallen():
    assert is_unattended(cast(hit(40, target="source"), p2=AI, p3=AI).state)


def test_an_unattended_game_ends_at_the_turn_cap(table):
    game = table(mode={"turnCap": 4}, p1=AI, p2=AI)
    for _ in range(5):
        game.system("ADVANCE")
    assert (game.outcome["reason"], is_unattended(game.state)) == ("turn_cap", False)


def test_an_unattended_turn_that_would_never_end_stalls(table):
    hummer = AI | {"abilities": ["hum"], "gambit": [{"action": "hum"}]}
    game = table(mode={"maxAutomaticSteps": 50}, abilities={"hum": skill(gain("ward", 1))}, p1=hummer, p2=AI)
    with pytest.raises(Rejection) as caught:
        for _ in range(10):
            game.system("ADVANCE")
    assert caught.value.stalls


def test_a_game_that_waits_for_a_seat_does_not_advance(table):
    with refused("the game is waiting for a seat"):
        table().system("ADVANCE")


@pytest.mark.parametrize("type", ["ADVANCE", "STALL", "EXPIRE", "SET_CONTROLLER"])
def test_a_seat_cannot_send_the_servers_commands(table, type):
    with refused("only the server can do that", "forbidden"):
        table().send("p1", type, seatId="p2", action="Forfeit")


def test_expiry_can_end_the_turn(table):
    game = expire(table(p1={"hand": ["jab"]}), "p1", "Pass")
    assert (game.awaited, game.zone("p1", "hand")) == (("p2",), ["jab"])


@pytest.mark.parametrize(("disconnected", "reason"), [(False, "timed_out"), (True, "disconnected")])
def test_expiry_says_whether_the_clock_or_the_grace_ran_out(table, disconnected, reason):
    game = table().system("EXPIRE", seatId="p1", action="Pass", disconnected=disconnected)
    assert [frame["reason"] for frame in game.frames("seat.expired")] == [reason]


def test_expiry_can_pass_a_window():
    assert expire(cast(hit(6), mode={"priority": {}}), "p2", "Pass").current("p2") == 34


def test_expiry_can_make_a_choice_with_the_fewest_and_first_options():
    assert expire(cast(EVERYONE_PICKS), "p2", "Pass").choose("p1", 2).notes == [["p1", 2], ["p2", 1]]


def test_expiry_takes_an_action_where_a_phase_cannot_be_passed(table):
    phases = [{"phaseId": "start"}, {"phaseId": "main", "actions": ["PLAY_CARD"]}, {"phaseId": "end"}]
    assert expire(table(mode={"phases": phases}, p1={"hand": ["jab"] * 2}), "p1", "Pass").current("p2") == 34


def test_a_seat_that_is_not_awaited_has_nothing_to_pass(table):
    with refused("the game is not waiting for p2"):
        expire(table(), "p2", "Pass")


def test_expiry_can_forfeit(table):
    assert expire(table(), "p1", "Forfeit").outcome == {
        "winners": ["p2"],
        "losers": ["p1"],
        "reason": "concession",
    }


def test_a_seat_that_is_handed_over_is_played_by_the_ai_until_it_resumes(table):
    game = expire(table(p1={"hand": ["jab"]}), "p1", "HandOver")
    assert (game.current("p2"), game.end_turn().awaited, seats(game.state)) == (34, ("p2",), ["p1", "p2"])
    assert game.send("p1", "RESUME_CONTROL").end_turn().awaited == ("p1",)


def test_handing_a_seat_over_answers_its_open_choice():
    assert cast(EVERYONE_PICKS).system("SET_CONTROLLER", seatId="p1", automatic=True).awaited == ("p2",)


def test_a_seat_that_resumes_in_an_unattended_game_gets_its_next_turn(table):
    game = table(p2=AI).system("SET_CONTROLLER", seatId="p1", automatic=True)
    assert is_unattended(game.state)
    assert game.system("SET_CONTROLLER", seatId="p1", automatic=False).awaited == ("p1",)


def test_control_changes_only_for_a_seat_and_only_to_the_other_controller(table):
    with refused("its player already plays p1"):
        table().send("p1", "RESUME_CONTROL")
    with refused("seatId must name a seat"):
        table(p2=AI).system("SET_CONTROLLER", seatId="p2", automatic=False)


@pytest.mark.parametrize("seat", ["p1", "p2"])
@pytest.mark.parametrize(
    "moment",
    [
        pytest.param(lambda: cast(), id="turn"),
        pytest.param(lambda: cast(hit(1), mode={"priority": {}}), id="window"),
        pytest.param(lambda: cast(EVERYONE_PICKS), id="choice"),
        pytest.param(lambda: cast().system("SET_CONTROLLER", seatId="p1", automatic=True), id="handed over"),
    ],
)
def test_either_seat_can_concede_at_any_moment(moment, seat):
    game = moment().send(seat, "CONCEDE")
    assert (game.outcome["losers"], game.outcome["reason"], game.awaited) == ([seat], "concession", ())


def test_the_others_play_on_when_the_active_seat_concedes(table):
    game = table(p3={}).send("p1", "CONCEDE")
    assert (game.outcome, game.awaited) == (None, ("p2",))


def test_priority_moves_on_when_its_holder_concedes():
    assert cast(hit(1), mode={"priority": {}}, p3={}).send("p2", "CONCEDE").awaited == ("p3",)


def test_what_a_concession_sets_off_waits_for_the_open_choices():
    mode = {"rules": [on("actor.defeated", note("'fell'"))]}
    game = cast(EVERYONE_PICKS, mode=mode, p3={}).choose("p1", 2).send("p2", "CONCEDE")
    assert (game.awaited, game.notes) == (("p3",), [])
    assert game.choose("p3", 2).notes == [["p1", 2], ["p2", 1], ["p3", 2], "fell"]


def test_no_rule_saves_a_seat_that_concedes(table):
    rebirth = on("actor.falling", gain("vigor", 1))
    wave = on("round.started", note(1), condition="round > 5", blocksVictory=True)
    assert table(p2={"rules": [rebirth]}, encounter={"rules": [wave]}).send("p2", "CONCEDE").outcome[
        "winners"
    ] == ["p1"]


def test_a_fallen_seat_cannot_concede():
    game = cast(hit(40), p3={})
    with refused("p2 is out of the game already"):
        game.send("p2", "CONCEDE")
