import pytest

from tests.engine.table import cast, gain, heal, hit, note, on, refused
from tiltyard_content.schema.resources import PoolValues, Resource
from tiltyard_engine.model.errors import ContentFault
from tiltyard_engine.model.frames import AppliedMutation
from tiltyard_engine.model.resources import apply_mutations, percent, starting_pool
from tiltyard_engine.model.rows import Mutation, Pool

POISE = Resource("poise", default_max=12, default_current=8)
RESOURCES = {"poise": POISE}


def mutation(field, operation, value, resource="poise"):
    return Mutation("audit", resource, field, operation, value)


@pytest.mark.parametrize(
    ("field", "operation", "value", "expected"),
    [
        ("Current", "Add", 3, Pool(11, 0, 12)),
        ("Current", "Subtract", 3, Pool(5, 0, 12)),
        ("Current", "Set", 3, Pool(3, 0, 12)),
        ("Current", "Add", 30, Pool(12, 0, 12)),
        ("Current", "Subtract", 30, Pool(0, 0, 12)),
        ("Minimum", "Subtract", 3, Pool(8, -3, 12)),
        ("Minimum", "Add", 10, Pool(10, 10, 12)),
        ("Minimum", "Set", 12, Pool(12, 12, 12)),
        ("Maximum", "Add", 3, Pool(8, 0, 15)),
        ("Maximum", "Subtract", 7, Pool(5, 0, 5)),
        ("Maximum", "Set", 0, Pool(0, 0, 0)),
    ],
)
def test_the_reducer_changes_a_field_and_normalises_the_pool(field, operation, value, expected):
    pools, _ = apply_mutations(RESOURCES, {"poise": Pool(8, 0, 12)}, [mutation(field, operation, value)])
    assert pools == {"poise": expected}


def test_the_reducer_records_each_mutation_and_leaves_its_input_alone():
    before = {"poise": Pool(8, 0, 12)}
    first, second = mutation("Current", "Add", 9), mutation("Current", "Subtract", 1)
    _, records = apply_mutations(RESOURCES, before, [first, second])
    assert records == [
        AppliedMutation(first, Pool(8, 0, 12), Pool(12, 0, 12)),
        AppliedMutation(second, Pool(12, 0, 12), Pool(11, 0, 12)),
    ]
    assert before == {"poise": Pool(8, 0, 12)}


@pytest.mark.parametrize(
    "invalid",
    [
        mutation("Minimum", "Set", 13),
        mutation("Maximum", "Set", -1),
        mutation("Current", "Add", float("inf")),
        mutation("Maximum", "Set", float("nan")),
        mutation("Current", "Add", 1, resource="grit"),
    ],
)
def test_one_invalid_mutation_fails_the_whole_batch(invalid):
    before = {"poise": Pool(8, 0, 12)}
    with pytest.raises(ContentFault):
        apply_mutations(RESOURCES, before, [mutation("Current", "Add", 1), invalid])
    assert before == {"poise": Pool(8, 0, 12)}


def test_a_starting_pool_lays_each_override_over_the_defaults_and_is_normalised():
    assert starting_pool(POISE) == Pool(8, 0, 12)
    assert starting_pool(POISE, PoolValues(max=5)) == Pool(5, 0, 5)
    assert starting_pool(POISE, PoolValues(current=20, max=5), PoolValues(min=1, max=30)) == Pool(20, 1, 30)


@pytest.mark.parametrize(
    ("pool", "expected"),
    [
        (Pool(5, 0, 20), 25),
        (Pool(0, -10, 10), 50),
        (Pool(3, 3, 3), 0),
        (Pool(30, 0, 20), 100),
        (Pool(-1, 0, 9), 0),
    ],
)
def test_percent_runs_from_the_minimum_to_the_maximum(pool, expected):
    assert percent(pool) == expected


def test_an_entity_has_only_the_resources_that_it_lists(table):
    assert table(p1={"ward": None, "spark": {"current": 8, "max": 9}}).view()["entities"]["p1"][
        "resources"
    ] == {
        "spark": {"current": 8, "minimum": 0, "maximum": 9},
        "vigor": {"current": 40, "minimum": 0, "maximum": 40},
    }


def test_a_participant_overrides_its_definition_field_by_field(table):
    game = table(p1={"spark": {"current": 8, "max": 9}, "participant": {"resources": {"spark": {"min": 2}}}})
    assert game.pool("p1", "spark") == (8, 2, 9)


def test_the_default_minimum_holds_a_pool_up():
    assert cast(gain("spark", -9), resources={"spark": {"defaultMin": 1}}).current("p2", "spark") == 1


def test_a_resource_that_can_be_negative_goes_below_its_minimum():
    assert cast(gain("spark", -9), resources={"spark": {"canBeNegative": True}}).current("p2", "spark") == -6


def test_a_resource_that_can_exceed_its_maximum_does():
    assert cast(heal(9), resources={"vigor": {"canExceedMax": True}}).pool("p2", "vigor") == (49, 0, 40)


def test_damage_and_healing_reach_any_resource():
    game = cast(hit(2, targetResource="spark"), heal(5, targetResource="ward"))
    assert game.resources("p2") == {"vigor": 40, "spark": 1, "ward": 5}


def test_negative_damage_does_not_heal_and_negative_healing_does_not_hurt():
    assert cast(hit(-5), heal(-7), p2={"vigor": 20}).current("p2") == 20


def test_lowering_a_maximum_brings_the_current_value_down():
    assert cast(gain("vigor", 15, field="Maximum", operation="Subtract")).pool("p2", "vigor") == (25, 0, 25)


def test_a_minimum_above_the_maximum_undoes_the_command():
    with refused("a minimum of 'vigor' above its maximum", "content_fault"):
        cast(hit(1), gain("vigor", 41, field="Minimum", operation="Set"))


def test_a_target_without_the_resource_is_passed_over():
    assert cast(gain("ward", 1, children=[note(1)]), p2={"ward": None}).notes == []


def test_children_read_how_much_really_changed():
    result = {"children": [note("result")]}
    game = cast(heal(50, **result), gain("spark", -2, **result), hit(50, **result), p2={"vigor": 30})
    assert game.notes == [10, 2, 40]


def test_a_name_and_a_category_carry_no_rule():
    health = {"category": "VITAL", "shortName": "HP", "tags": ["primary"], "defaultCurrent": 5}
    game = cast(hit(5, targetResource="health"), resources={"health": health})
    assert (game.current("p2", "health"), game.is_alive("p2")) == (0, True)


def test_a_change_is_told_with_its_cause_and_both_values():
    game = cast(hit(6))
    assert game.frames("resource.changed") == [
        {
            "type": "resource.changed",
            "reason": "damage",
            "resourceId": "vigor",
            "before": 40,
            "after": 34,
            "sourceId": "p1",
            "targetId": "p2",
            "causeId": game.handle("p1", "spell", "discard"),
        }
    ]


def test_a_change_of_nothing_raises_no_event():
    watch = on("resource.changed", note("[event.resourceId, event.field, event.before, event.after]"))
    game = cast(heal(5), gain("spark", 2, field="Maximum"), mode={"rules": [watch]})
    assert game.notes == [["spark", "Maximum", 10, 12]]


def test_cards_and_the_table_can_hold_resources():
    game = cast(
        gain("spark", -1, target="self"),
        gain("ward", 4, target="table"),
        note("[self.resources.spark.current, table.resources.ward.current]"),
        spell={"resources": {"spark": {"current": 7}}},
        mode={"resources": {"ward": {}}},
    )
    assert game.notes == [[6, 4]]
