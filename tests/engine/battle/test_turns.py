"""Boundaries, phases and action budgets."""

import pytest

from tests.engine.table import cast, gain, hit, note, on, refused, skill

BOUNDARIES = [
    "run.started",
    "encounter.started",
    "round.started",
    "round.ended",
    "turn.started",
    "turn.ended",
]


def phase(id, *actions, **fields):
    return {"phaseId": id, "actions": actions, "effects": [note("phase")], **fields}


def with_fight(**main):
    main = phase("main", "PLAY_CARD", "END_PHASE", "END_TURN", **main)
    return {"phases": [phase("start"), main, phase("fight", "EXECUTE_ACTION", "END_PHASE"), phase("end")]}


def test_boundaries_come_in_order(table):
    rules = [on(BOUNDARIES, note("event.name")), on("phase.started", note("event.phaseId"))]
    a_turn = ["turn.started", "start", "main", "end", "turn.ended"]
    assert table(mode={"rules": rules}).end_turn(2).notes == [
        *("run.started", "encounter.started", "round.started", *a_turn, *a_turn),
        *("round.ended", "round.started", *a_turn[:3]),
    ]


def test_the_new_order_is_made_after_the_round_ends_and_before_the_next_starts(table):
    rules = [on("round.ended", gain("spark", 5, target="actor('p2')")), on("round.started", note("queue"))]
    game = table(mode={"rules": rules, "turnOrder": {"kind": "Resource", "resourceId": "spark"}}).end_turn(2)
    assert game.notes == [["p1", "p2"], ["p2", "p1"]]


def test_a_turn_starts_with_regeneration_then_rules_then_the_draw(table):
    seen = note("[resources.spark.current, count(source.zones.hand)]")
    game = table(
        resources={"spark": {"regeneration": {"amountPerTurn": 1}}},
        mode={"cards": {"drawPerTurn": 1}},
        p1={"deck": ["apple"], "rules": [on("turn.started", seen)]},
    )
    assert (game.notes, game.zone("p1", "hand")) == ([[4, 0]], ["apple"])


def test_a_phase_allows_only_its_own_actions(table):
    game = table(
        mode=with_fight(), abilities={"hum": skill(hit(1))}, p1={"hand": ["apple"], "abilities": ["hum"]}
    )
    with refused("EXECUTE_ACTION is not possible now"):
        game.use("p1", "hum")
    game.send("p1", "END_PHASE")
    assert (game.flow["phase"], [action["type"] for action in game.legal("p1")]) == (
        "fight",
        ["EXECUTE_ACTION", "END_PHASE"],
    )
    with refused("END_TURN is not possible now"):
        game.end_turn()


def test_ending_each_phase_walks_the_list(table):
    game = table(mode=with_fight()).send("p1", "END_PHASE").send("p1", "END_PHASE")
    assert (game.notes, game.awaited) == (["start", "main", "fight", "end", "start", "main"], ("p2",))


def test_ending_the_turn_skips_to_the_last_phase(table):
    assert table(mode=with_fight()).end_turn().notes == ["start", "main", "end", "start", "main"]


@pytest.mark.parametrize(("ward", "expected"), [(0, "fight"), (1, "end"), (2, "start")])
def test_the_next_phase_is_the_first_transition_that_holds(table, ward, expected):
    ways = [
        {"to": "start", "when": "resources.ward.current > 1"},
        {"to": "end", "when": "resources.ward.current > 0"},
    ]
    assert table(mode=with_fight(next=ways), p1={"ward": ward}).send("p1", "END_PHASE").notes[2] == expected


def test_the_last_phase_can_wait_for_the_player_too(table):
    game = table(
        mode={
            "phases": [phase("start"), phase("main", "END_TURN"), phase("end", "END_TURN", displayName="End")]
        }
    )
    assert (game.end_turn().awaited, game.end_turn().awaited) == (("p1",), ("p2",))


def test_a_phase_with_no_way_to_yield_ends_when_no_action_is_left(table):
    game = table(
        mode={"phases": [phase("start"), phase("main", "PLAY_CARD"), phase("end")]},
        p1={"hand": ["apple"]},
        p2={"hand": ["bean"]},
    )
    assert game.play("p1", "apple").awaited == ("p2",)


def test_an_effect_changes_the_phase_once_the_card_is_done():
    game = cast({"type": "GOTO_PHASE", "phaseId": "fight"}, note("'rest'"), mode=with_fight())
    assert game.notes == ["start", "main", "rest", "fight"]


def test_a_rule_can_skip_a_turn(table):
    game = table(p2={"rules": [on("turn.started", {"type": "GOTO_PHASE", "phaseId": "end"})]}).end_turn()
    assert (game.awaited, game.flow["round"]) == (("p1",), 2)


def test_the_turn_of_an_actor_who_falls_in_it_ends():
    assert cast(hit(40, target="source"), p3={}).awaited == ("p2",)


def test_a_count_budget_allows_that_many_actions_a_turn(table):
    budget = {"kind": "Count", "amount": "resources.spark.current - 1"}
    game = (
        table(mode={"actionBudget": budget}, p1={"hand": ["apple"] * 3})
        .play("p1", "apple")
        .play("p1", "apple")
    )
    with refused("no action is left this turn"):
        game.play("p1", "apple")
    assert game.end_turn(2).play("p1", "apple").flow["actionsTaken"] == 1


def test_a_resource_budget_is_added_to_every_cost(table):
    game = table(
        mode={"actionBudget": {"kind": "Resource", "resourceId": "spark", "amount": 2}},
        cards={"apple": {"cost": {"spark": 1}}},
        p1={"hand": ["apple", "bean"]},
    )
    assert game.play("p1", "apple").current("p1", "spark") == 0
    with refused("not enough spark: it costs 2"):
        game.play("p1", "bean")
