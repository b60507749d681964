import pytest

from tests.engine.table import gain, hit, note, on, skill


def regenerating(**regenerations):
    return {id: {"regeneration": regeneration} for id, regeneration in regenerations.items()}


def test_a_pool_regenerates_at_the_start_of_its_owners_turn_only(table):
    game = table(resources=regenerating(spark={"amountPerTurn": 2}))
    assert (game.current("p1", "spark"), game.current("p2", "spark")) == (5, 3)
    game.end_turn()
    assert (game.current("p1", "spark"), game.current("p2", "spark")) == (5, 5)


def test_a_pool_can_regenerate_at_the_end_of_the_turn(table):
    game = table(resources=regenerating(spark={"amountPerTurn": 2, "timing": "END_TURN"}))
    assert game.current("p1", "spark") == 3
    assert (game.end_turn().current("p1", "spark"), game.current("p2", "spark")) == (5, 3)


@pytest.mark.parametrize("fields", [{"enabled": False}, {"timing": "OUT_OF_COMBAT"}])
def test_a_disabled_or_out_of_combat_regeneration_does_nothing_in_a_battle(table, fields):
    game = table(resources=regenerating(spark={"amountPerTurn": 2, **fields})).end_turn(2)
    assert game.current("p1", "spark") == 3


def test_regeneration_stops_at_the_maximum(table):
    assert table(resources=regenerating(spark={"amountPerTurn": 99})).current("p1", "spark") == 10


@pytest.mark.parametrize(
    ("formula", "gained"),
    [
        ("current", 4),
        ("minimum", 2),
        ("maximum - current", 18),
        ("percent", 10),
        ("resources.vigor.current * 0.25", 10),
        ("source.resources.spark.current * 0.125", 0.5),
    ],
)
def test_a_formula_takes_the_place_of_the_amount_and_has_local_aliases(table, formula, gained):
    resources = regenerating(spark={"amountPerTurn": 1, "formula": formula})
    game = table(resources=resources, p1={"spark": {"current": 4, "min": 2, "max": 22}})
    assert game.current("p1", "spark") == 4 + gained


def test_regenerations_of_one_timing_read_the_same_snapshot_in_order_of_id(table):
    resources = regenerating(
        ward={"formula": "resources.spark.current"}, spark={"formula": "resources.ward.current"}
    )
    game = table(resources=resources, p1={"spark": 3, "ward": 1})
    assert [(f["resourceId"], f["after"]) for f in game.frames("resource.changed")] == [
        ("spark", 4),
        ("ward", 4),
    ]


def test_block_lasts_through_the_opponents_turn_and_is_gone_at_its_owners_next(table):
    block = {"bindingId": "block", "resourceId": "ward", "bucket": "mitigation", "settlement": {}}
    game = table(
        resources=regenerating(ward={"formula": "source.resources.ward.current * -1"}),
        pipelines={"blows": {"resourceInfluenceBindings": [block]}},
        cards={"brace": skill(gain("ward", 10)), "jab": {"effects": [hit(6)]}},
        p1={"hand": ["brace"]},
        p2={"hand": ["jab"]},
    )
    game.play("p1", "brace").end_turn().play("p2", "jab", "p1")
    assert (game.current("p1"), game.current("p1", "ward")) == (40, 4)
    assert game.end_turn().current("p1", "ward") == 0


def test_a_drain_can_defeat_before_the_turns_rules_fire(table):
    game = table(
        resources=regenerating(vigor={"amountPerTurn": -5}),
        p2={"vigor": 5, "rules": [on("turn.started", note(1))]},
    )
    assert (game.end_turn().outcome["losers"], game.notes) == (["p2"], [])


def test_regeneration_passes_no_pipeline(table):
    game = table(
        resources=regenerating(spark={"amountPerTurn": 1}),
        p1={"influences": [{"bucket": "flat", "value": 5}]},
    )
    assert game.current("p1", "spark") == 4


def test_the_pool_of_a_relic_regenerates_with_its_owners(table):
    game = table(
        resources=regenerating(spark={"formula": "maximum - current", "timing": "END_TURN"}),
        relics={"battery": {"resources": {"spark": {"current": 1, "max": 4}}}},
        p1={"relics": ["battery"]},
    )
    assert game.end_turn().read("p1.zones.relics[0].resources.spark.current") == 4
