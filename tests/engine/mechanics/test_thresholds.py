import pytest

from tests.engine.table import FALLS_WHEN_EMPTY, cast, gain, heal, hit, note, on, set_table


def falls_at(value, *policies):
    """Whether an actor is defeated with this value of a resource that runs from 0 to 10."""
    spark = {"canBeNegative": True, "canExceedMax": True, "thresholdPolicies": policies}
    game = set_table(resources={"spark": spark}, p1={"spark": None}, p2={"spark": value})
    return not game.is_alive("p2")


def policy(id="p", consequence="DefeatOwner", **fields):
    return {"policyId": id, "consequence": consequence, **fields}


def constant(value, **fields):
    return policy(thresholdSource="Constant", thresholdValue=value, **fields)


@pytest.mark.parametrize(
    ("comparison", "below_at_above"),
    [
        ("LessThan", [True, False, False]),
        ("LessThanOrEqual", [True, True, False]),
        ("Equal", [False, True, False]),
        ("NotEqual", [True, False, True]),
        ("GreaterThanOrEqual", [False, True, True]),
        ("GreaterThan", [False, False, True]),
    ],
)
def test_each_comparison_with_a_constant(comparison, below_at_above):
    assert [falls_at(value, constant(5, comparison=comparison)) for value in (4, 5, 6)] == below_at_above


def test_a_threshold_can_be_the_maximum():
    full = policy(comparison="GreaterThanOrEqual", thresholdSource="Maximum")
    assert [falls_at(value, full) for value in (0, 9, 10)] == [False, False, True]


def test_a_value_within_the_tolerance_is_equal():
    assert falls_at(2.25, constant(2, comparison="Equal", tolerance=0.25))
    assert not falls_at(2.5, constant(2, comparison="Equal", tolerance=0.25))
    assert not falls_at(1.75, constant(2, comparison="LessThan", tolerance=0.25))


def test_a_reached_policy_of_higher_priority_shields_from_defeat():
    shield = constant(0, id="shield", consequence="None", comparison="Equal", priority=1)
    assert [falls_at(value, policy(), shield) for value in (0, -1)] == [False, True]


def test_the_lowest_id_breaks_a_tie_of_priority():
    assert falls_at(0, policy("b", "None"), policy("a"))
    assert not falls_at(0, policy("b"), policy("a", "None"))


def test_a_shield_on_one_resource_does_not_cover_another():
    shield = policy(consequence="None", priority=99)
    assert not cast(hit(40), resources={"ward": {"thresholdPolicies": [shield]}}).is_alive("p2")


def test_any_resource_can_defeat():
    game = cast(gain("spark", -3), resources={"spark": {"thresholdPolicies": [FALLS_WHEN_EMPTY]}})
    assert game.outcome == {"winners": ["p1"], "losers": ["p2"], "reason": "defeat"}


def test_raising_the_minimum_to_the_current_value_defeats():
    assert not cast(gain("vigor", 40, field="Minimum")).is_alive("p2")


def test_an_actor_that_starts_past_a_threshold_is_defeated(table):
    assert table(p2={"vigor": 0}).outcome["losers"] == ["p2"]


def test_a_rule_can_save_a_falling_actor():
    rebirth = on("actor.falling", heal(10), limit={"per": "Encounter"})
    assert cast(hit(99), p2={"rules": [rebirth]}).current("p2") == 10
    assert not cast(hit(99, repeat=2), p2={"rules": [rebirth]}).is_alive("p2")


def test_a_defeat_is_told_with_who_caused_it():
    game = cast(hit(40), mode={"rules": [on("actor.defeated", note("[event.actor, event.source]"))]})
    assert game.frames("actor.defeated") == [{"type": "actor.defeated", "actorId": "p2", "sourceId": "p1"}]
    assert game.notes == [["p2", "p1"]]


def test_effects_pass_over_a_defeated_actor():
    assert cast(hit(40), heal(10), p3={}).current("p2") == 0
