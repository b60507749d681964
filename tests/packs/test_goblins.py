from collections import Counter
from itertools import pairwise

from tests.engine.random_play import Opening, play
from tiltyard_content.schema.effects import Effect
from tiltyard_content.schema.scenarios import Scenario
from tiltyard_content.validation import convert
from tiltyard_engine import Views, awaited_seats, legal_actions, new_run, run_status, seats, step
from tiltyard_engine.model.state import OWNER, SYSTEM
from tiltyard_engine.scenarios.setups import set_up
from tiltyard_engine.scenarios.staging import run_effects

GOBLINS = Opening("goblins", "goblins", "goblins")
START = {
    "participants": [
        {
            "instanceId": "player",
            "definitionId": "player_warrior",
            "sideId": "player",
            "controllerBinding": {"kind": "Player"},
        },
        {
            "instanceId": "enemy_1",
            "definitionId": "enemy_goblin",
            "sideId": "opposition",
            "controllerBinding": {"kind": "AI", "policyId": "gambit"},
        },
    ],
    "initialResourceValues": {"player": {"energy": 3}},
}


def test_a_run_starts_with_the_callers_participants_and_takes_energy_as_a_cost_option():
    rules = GOBLINS.rules
    state, _ = step(rules, new_run(rules, "goblins", "2")[0], OWNER, "START_ENCOUNTER", START)
    assert seats(state) == list(awaited_seats(state)) == ["player"]
    entities = Views(rules, state).view("player")["entities"]
    assert "enemy_2" not in entities
    strike = next(id for id, row in entities.items() if row["definitionId"] == "strike")
    payload = {
        "cardInstanceId": strike,
        "actorId": "player",
        "targetIds": ["enemy_1"],
        "costOptionId": "energy",
    }
    state, _ = step(rules, state, "player", "PLAY_CARD", payload)
    assert state["enemy_1"].resources["health"].current == 24
    assert state["player"].resources["energy"].current == 2


def test_each_turn_deals_a_new_hand_of_five():
    state, _ = step(GOBLINS.rules, GOBLINS.begin(1), OWNER, "START_ENCOUNTER", {})
    first = set(state["player/hand"].members)
    state, _ = step(GOBLINS.rules, state, "player", "END_TURN", {})
    assert len(first) == len(state["player/hand"].members) == 5
    assert first == set(state["player/discard"].members)
    assert len(legal_actions(GOBLINS.rules, state, "player")) > 5


def test_a_goblin_does_what_it_showed_and_smashes_only_after_winding_up():
    used = set()
    for seed in range(20):
        shown, done = [], []
        for frame in (frame for moment in GOBLINS.play(seed) for frame in moment.frames):
            if frame.facts.get("actorId") == "enemy_1":
                shown += [frame.facts["actionId"]] if frame.type == "intent.published" else []
                done += [frame.facts["definitionId"]] if frame.type == "action.taken" else []
        assert done in (shown, shown[:-1])
        assert all((a == "wind_up") == (b == "smash") for a, b in pairwise(done))
        used.update(done)
    assert used == {"stab", "wind_up", "smash", "cower"}


def winners(automatic):
    counted = Counter()
    for seed in range(40):
        state, _ = step(GOBLINS.rules, GOBLINS.begin(seed), OWNER, "START_ENCOUNTER", {})
        if automatic:
            state, _ = step(
                GOBLINS.rules, state, SYSTEM, "SET_CONTROLLER", {"seatId": "player", "automatic": True}
            )
        *_, last = play(GOBLINS.rules, state, seed)
        counted.update(run_status(last.after).outcome["winners"])
    return counted


def test_a_careless_warrior_may_lose_and_a_careful_one_wins():
    assert 10 <= winners(automatic=False)["player"] <= 30
    assert winners(automatic=True)["player"] >= 38


def test_initial_energy_holds_for_the_first_turn_and_is_refilled_for_the_second():
    rules, start = GOBLINS.rules, START | {"initialResourceValues": {"player": {"energy": 1}}}
    first, _ = step(rules, new_run(rules, "goblins", "2")[0], OWNER, "START_ENCOUNTER", start)
    second, _ = step(rules, first, "player", "END_TURN", {})
    assert [state["player"].resources["energy"].current for state in (first, second)] == [1, 3]


def test_half_of_a_stab_takes_whole_block():
    start = {"scenarioId": "it", "encounterId": "goblins", "actors": {"player": {"hand": ["trip"]}}}
    rules, state = set_up(GOBLINS.rules, convert(start, Scenario), {}, print)
    block = {"type": "MODIFY_RESOURCE", "targetResource": "block", "amount": 7, "channel": None}
    rules, state = run_effects(
        rules, state, convert([block, {"type": "DESTROY", "target": "enemy_2"}], tuple[Effect, ...])
    )
    state, _ = step(
        rules, state, "player", "PLAY_CARD", {"cardInstanceId": "player@1", "targetIds": ["enemy_1"]}
    )
    _, frames = step(rules, state, "player", "END_TURN", {})
    assert [frame.facts["after"] for frame in frames if frame.facts.get("reason") == "settlement"] == [4]
