from itertools import islice

import msgspec
import pytest

from tests.engine.random_play import Opening, play, shipped_rules
from tests.engine.visibility.test_secrecy import Spy
from tiltyard_content.schema.loadouts import Loadout
from tiltyard_engine import awaited_seats, legal_actions, preview, run_status, step
from tiltyard_engine.live_numbers import live_numbers
from tiltyard_engine.model.state import FLOW, SPECTATOR, SYSTEM
from tiltyard_engine.scenarios.staging import start_game

RULES = shipped_rules("tamers")
both_encounters = pytest.mark.parametrize("name", ["tamers", "tamers-doubles"])


def start(name="tamers", **loadouts):
    return start_game(RULES, encounter_id=name, loadouts=msgspec.convert(loadouts, dict[str, Loadout]))


def using(seat, move, target):
    return seat, "EXECUTE_ACTION", {"actorId": f"{seat}_1", "actionId": move, "targetIds": [target]}


def waiting(seat):
    return seat, "END_TURN", {"actorId": f"{seat}_1"}


def team(*members):
    return {
        "team": [{"definitionId": id, "abilities": moves, "relics": items} for id, moves, items in members]
    }


@pytest.mark.parametrize("viewer", ["p1", SPECTATOR])
def test_teams_that_differ_only_in_what_is_unused_send_the_same_bytes(viewer):
    def seen(loadout, last_commit):
        state = start(p2=loadout)
        spy = Spy(RULES, state, viewer)
        got = [spy.snapshot(state)]
        for command in using("p2", "shear", "p1_1"), using("p1", "gloom_claw", "p2_1"), last_commit:
            state, frames = step(RULES, state, *command)
            got += [spy.follow(state, frames), live_numbers(RULES, state, viewer)]
        return got

    one = team(
        ("kestrill", ["shear", "brace", "headlong"], ["lucky_knot"]),
        *[(id, ["brace"], []) for id in ("sootpaw", "drizzlet", "zipvole")],
    )
    other = team(
        ("kestrill", ["squall", "shear"], []),
        ("hoarhide", ["sleet", "cold_snap"], ["racing_bell"]),
        *[(id, ["brace"], []) for id in ("dozecap", "gloamcat")],
    )
    assert seen(one, using("p2", "switch_out", "p2_2")) == seen(other, waiting("p2"))


def test_a_moves_number_is_what_it_deals_if_nothing_hidden_interferes():
    state = start(p2={"presetId": "monsoon"})
    move = using("p1", "white_heat", "p2_1")
    ability = next(
        key for key in state["p1_1/abilities"].members if state[key].definition == "ability:white_heat"
    )
    # 40 * 0.7 against Tide * 1.25 for its own type * 0.75 in a Downpour. A hidden item may change it.
    number = live_numbers(RULES, state, "p1")["entities"][state[ability].handle]["damage"]
    assert number == {"value": 26, "isEstimate": True}
    assert preview(RULES, state, *move)["stoppedAt"] == "hidden"
    after = step(RULES, step(RULES, state, *move)[0], *waiting("p2"))[0]
    assert after["p2_1"].resources["health"].current == state["p2_1"].resources["health"].current - 26


@both_encounters
def test_weariness_ends_a_game_of_switching_alone(name):
    state = start(name)
    while seats := awaited_seats(state):
        actions = legal_actions(RULES, state, seats[0])
        action = next((one for one in actions if one["payload"].get("actionId") == "switch_out"), actions[-1])
        picks = {form["field"]: form["options"][: form["min"]] for form in action.get("choose", ())}
        state, _ = step(RULES, state, seats[0], action["type"], action["payload"] | picks)
    assert run_status(state).outcome["reason"] == "defeat"
    assert 20 < state[FLOW].round < 32


@both_encounters
def test_the_built_in_ai_plays_a_seat_to_the_end_and_beats_chance(name):
    for seed in range(3):
        *_, dealt = islice(Opening("tamers", name, name).play(seed), 3)
        state, _ = step(RULES, dealt.after, SYSTEM, "SET_CONTROLLER", {"seatId": "p1", "automatic": True})
        *_, last = play(RULES, state, seed)
        assert run_status(last.after).outcome["winners"] == ["p1"]
