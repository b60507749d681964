"""The step limit, and other faults of content in the middle of a game."""

import pytest

from tests.engine.table import cast, gain, hit, note, on, refused, skill
from tiltyard_engine.kernel.transaction import Transaction

BROKEN = "1 / 0"
TOO_LONG = "more than 2000 steps in one command"


def emit(event, **fields):
    return {"type": "EMIT", "event": event, **fields}


def test_two_rules_that_feed_each_other_stop_and_are_named():
    relics = {"ping": {"rules": [on("ping", emit("pong"))]}, "pong": {"rules": [on("pong", emit("ping"))]}}
    with refused(TOO_LONG, "content_fault") as caught:
        cast(emit("ping"), relics=relics, p2={"relics": list(relics)})
    assert caught.value.message.startswith(("relic:ping.rules[0]", "relic:pong.rules[0]"))


@pytest.mark.parametrize(
    ("event", "effect"),
    [
        ("echo", emit("echo", repeat=2)),
        ("status.applied", {"type": "APPLY_STATUS", "statusId": "hex"}),
        ("echo", emit("echo", to="[self for n in range(1000)]")),
    ],
)
def test_a_rule_that_doubles_stops_before_it_has_laid_out_much_work(monkeypatch, event, effect):
    scheduled, schedule = [], Transaction.schedule
    monkeypatch.setattr(
        Transaction, "schedule", lambda game, *task: (scheduled.append(None), schedule(game, *task))
    )
    statuses = {"hex": {"reapply": "Independent", "rules": [on(event, effect)]}}
    with refused(TOO_LONG, "content_fault") as caught:
        cast({"type": "APPLY_STATUS", "statusId": "hex"}, emit("echo"), statuses=statuses)
    assert caught.value.message.startswith("status:hex.rules[0]")
    assert len(scheduled) < 10_000


@pytest.mark.parametrize("effect", [hit(0, repeat=1e15), {"type": "CREATE", "id": "apple", "count": 1e15}])
def test_a_huge_count_is_refused_at_once(effect):
    with refused(TOO_LONG, "content_fault"):
        cast(effect)


def test_a_macro_that_never_returns_is_named():
    call = {"type": "CALL", "macroId": "again"}
    with refused(f"macro:again caused {TOO_LONG}", "content_fault"):
        cast(call, macros={"again": {"effects": [call]}})


def test_phases_that_go_round_for_ever_stop(table):
    phases = [
        {"phaseId": "a"},
        {"phaseId": "b", "actions": ["END_TURN"]},
        {"phaseId": "c", "next": [{"to": "c"}]},
    ]
    with refused(TOO_LONG, "content_fault"):
        table(mode={"phases": phases}).end_turn()


def test_a_value_that_doubles_stops():
    twice = "[table.attributes.notes, table.attributes.notes]"
    grow = {"type": "ALTER", "target": "table", "attributes": {"notes": twice}}
    with refused("a value of more than 1000 items", "content_fault"):
        cast(grow | {"repeat": 100})


def test_a_finite_combo_of_200_steps_resolves():
    rules = [
        on("resource.changed", emit("again"), condition="event.after < 200"),
        on("again", gain("ward", 1, children=[{"type": "GROUP"}])),
    ]
    assert cast(gain("ward", 1), p2={"rules": rules}).current("p2", "ward") == 200


def test_the_mode_sets_the_limit():
    assert cast(gain("ward", 1, repeat=30), mode={"maxAutomaticSteps": 50}).current("p2", "ward") == 30
    with refused("more than 50 steps", "content_fault"):
        cast(gain("ward", 1, repeat=60), mode={"maxAutomaticSteps": 50})


def test_a_fault_undoes_the_whole_command_and_the_game_goes_on(table):
    game = table(cards={"dud": skill(hit(5), hit(BROKEN), cost={"spark": 1})}, p1={"hand": ["dud"]})
    with refused("card:dud.effects", "content_fault") as caught:
        game.play("p1", "dud")
    assert ("a division by zero" in caught.value.message, caught.value.stalls) == (True, False)
    assert (game.resources("p1"), game.zone("p1", "hand")) == ({"vigor": 40, "spark": 3, "ward": 0}, ["dud"])
    assert game.end_turn().awaited == ("p2",)


@pytest.mark.parametrize(
    ("culprit", "content"),
    [
        ("relic:urn", {"relics": {"urn": {"influences": [{"bucket": "flat", "value": BROKEN}]}}}),
        ("relic:urn", {"relics": {"urn": {"constraints": [{"condition": BROKEN}]}}}),
        ("card:spell", {"spell": {"cost": {"spark": BROKEN}}}),
        ("card:spell", {"spell": {"condition": BROKEN}}),
        ("ward", {"resources": {"ward": {"regeneration": {"formula": BROKEN, "timing": "END_TURN"}}}}),
        ("mode:tiny", {"mode": {"turnOrder": {"kind": "Formula", "formula": "1 / (1 - round)"}}}),
    ],
)
def test_a_fault_names_the_content_whose_formula_failed(culprit, content):
    innocent = {"rules": [on("round.ended", note(1))]}
    with refused(culprit, "content_fault"):
        cast(hit(1), **{"relics": {"urn": innocent}} | content, p1={"relics": ["urn"]}).end_turn(2)


def test_a_fault_does_not_name_a_card_in_another_hand():
    trap = {"rules": [on("damage.taken", hit(BROKEN), zones=["hand"])]}
    with refused("a hidden card caused a division by zero", "content_fault") as caught:
        cast(hit(1), cards={"trap": trap}, p2={"hand": ["trap"]})
    assert "trap" not in caught.value.message


def test_a_fault_does_not_name_a_hidden_influence():
    zones = [{"zoneId": "traps", "owner": "Order", "active": True}]
    net = {"influences": [{"bucket": "flat", "scope": "Target", "value": BROKEN}]}
    with refused("a hidden card caused", "content_fault"):
        cast(hit(1), mode={"zones": zones}, cards={"net": net}, p2={"traps": ["net"]})


def test_a_fault_does_not_name_a_card_that_only_the_undone_command_showed(table):
    game = table(cards={"dud": skill(hit(BROKEN))}, p2={"ai": True, "hand": ["dud"]})
    with refused("a hidden card caused a division by zero", "content_fault"):
        game.end_turn()


@pytest.mark.parametrize(("winner", "winners"), [(None, []), ("p2", ["p2"])])
def test_a_fault_in_an_unavoidable_command_stalls_the_game(table, winner, winners):
    game = table(mode={"rules": [on(["turn.ended", "encounter.ended"], hit(BROKEN))], "stallWinner": winner})
    with refused("mode:tiny.rules[0]", "content_fault") as caught:
        game.end_turn()
    assert caught.value.stalls
    assert (game.system("STALL").outcome["winners"], game.outcome["reason"]) == (winners, "stall")


@pytest.mark.parametrize(
    ("first", "command"),
    [
        (None, lambda game: game.pass_priority("p2")),
        (None, lambda game: game.system("EXPIRE", seatId="p2", action="Pass")),
        (None, lambda game: game.system("SET_CONTROLLER", seatId="p2", automatic=True)),
        ({"type": "CHOOSE", "options": "[1]"}, lambda game: game.pass_priority("p2").choose("p1", 1)),
    ],
)
def test_a_pass_a_timeout_and_a_choice_are_unavoidable_too(first, command):
    game = cast(first or hit(1), hit(BROKEN), mode={"priority": {}})
    with refused("a division by zero", "content_fault") as caught:
        command(game)
    assert caught.value.stalls
    assert (game.system("STALL").outcome["reason"], game.awaited) == ("stall", ())


def test_copying_a_hand_again_and_again_stops():
    with refused(TOO_LONG, "content_fault"):
        cast({"type": "CREATE", "copyOf": "source.zones.hand", "repeat": 12}, p1={"hand": ["apple"]})


def test_a_stall_whose_rewards_fault_ends_the_run(table):
    hero = {
        "instanceId": "hero",
        "definitionId": "p1_kind",
        "sideId": "a",
        "controllerBinding": {"kind": "Player"},
    }
    nodes = [{"nodeId": "ford", "kind": "Encounter", "encounterId": "bout", "rewardPools": ["loot"]}]
    game = table(
        mode={"mapId": "road", "party": [hero], "stallWinner": "a", "rules": [on("turn.ended", hit(BROKEN))]},
        maps={"road": {"start": ["ford"], "nodes": nodes}},
        rewards={"odd": {"cardId": "apple", "condition": BROKEN}},
        reward_pools={"loot": {"rewards": ["odd"]}},
    )
    with refused("a division by zero", "content_fault"):
        game.end_turn()
    assert game.system("STALL").view()["run"]["outcome"]["reason"] == "stall"


def test_a_party_that_falls_as_the_run_starts_has_lost(table):
    hero = {
        "instanceId": "hero",
        "definitionId": "p1_kind",
        "sideId": "a",
        "controllerBinding": {"kind": "Player"},
    }
    game = table(
        mode={
            "mapId": "road",
            "party": [hero],
            "rules": [on("run.started", {"type": "DESTROY", "target": "actors"})],
        },
        maps={"road": {"start": ["inn"], "nodes": [{"nodeId": "inn", "kind": "Reward"}]}},
        start=False,
    )
    assert game.system("ADVANCE").view()["run"]["outcome"] == {
        "winners": [],
        "losers": ["a"],
        "reason": "defeat",
    }
