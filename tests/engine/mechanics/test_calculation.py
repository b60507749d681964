import pytest

from tests.engine.table import FALLS_WHEN_EMPTY, cast, gain, heal, hit, note, on

BARRIER = {
    "bindingId": "barrier",
    "resourceId": "ward",
    "bucket": "mitigation",
    "requiredTags": ["effect.damage"],
    "settlement": {},
}


def influence(bucket, value, **fields):
    return {"bucket": bucket, "value": value, **fields}


def bearing(*influences):
    return {"influences": influences}


def bound(*bindings):
    return {"amounts": {"resourceInfluenceBindings": bindings}}


def dealt(*effects, **keywords):
    return 40 - cast(*effects, **keywords).current("p2")


def trace(game, viewer="p1"):
    (frame,) = [f for f in game.frames("resource.changed", viewer, details=True) if f["reason"] == "damage"]
    return frame["calculations"][0]


def heavy_blow(ward):
    return cast(
        hit(10),
        pipelines=bound(BARRIER),
        statuses={"might": bearing(influence("flat", "self.stacks"))},
        relics={"horn": bearing(influence("increased", 50))},
        p1={"statuses": {"might": 2}, "relics": ["horn"]},
        p2={"ward": ward},
    )


@pytest.mark.parametrize(("ward", "vigor", "left"), [(0, 22, 0), (5, 27, 0), (30, 40, 12)])
def test_a_barrier_spends_only_what_it_absorbed(ward, vigor, left):
    assert heavy_blow(ward).resources("p2") == {"vigor": vigor, "spark": 3, "ward": left}


def test_the_trace_says_why_a_card_dealt_13():
    shown = trace(heavy_blow(5))
    assert (shown["pipelineId"], shown["base"], shown["value"]) == ("amounts", 10, 13)
    assert [(c["bucket"], c["sourceKind"], c["sourceId"], c["value"]) for c in shown["contributions"]] == [
        ("flat", "status", "might", 2),
        ("increased", "relic", "horn", 50),
        ("mitigation", "resource", "barrier", 5),
    ]
    assert [(b["operation"], b["value"]) for b in shown["buckets"]] == [
        ("Add", 12),
        ("AddPercent", 18),
        ("Subtract", 13),
    ]


def test_the_trace_tells_what_was_offered_from_what_was_used():
    barrier = trace(heavy_blow(30))["contributions"][-1]
    assert (barrier["value"], barrier["effectiveValue"]) == (30, 18)


def test_details_name_each_application_and_come_only_when_asked_for():
    game = heavy_blow(5)
    assert [f["applications"] for f in game.frames("resource.changed", "p1", details=True)] == [
        [
            {
                "mutationId": id,
                "resourceId": r,
                "field": "Current",
                "operation": "Subtract",
                "value": v,
                "before": b,
                "after": a,
            }
        ]
        for id, r, v, b, a in [("barrier", "ward", 5, 5, 0), ("card:spell.effects[0]", "vigor", 13, 40, 27)]
    ]
    assert not any("calculations" in frame for frame in game.frames(viewer="p1"))


def test_the_default_buckets_add_percentages_multiply_factors_and_round_last():
    influences = [
        influence("more", 1.5),
        influence("increased", 20),
        influence("flat", 1),
        influence("increased", 30),
    ]
    assert dealt(hit(4), p1=bearing(*influences, influence("more", 2), influence("mitigation", 2))) == 21


@pytest.mark.parametrize(("amount", "expected"), [(2.5, 3), (2.49, 2), (-2.5, -3), (-0.4, 0)])
def test_the_final_bucket_rounds_half_away_from_zero(amount, expected):
    assert (
        cast(gain("ward", amount, channel="effect_amount"), p2={"ward": 9}).current("p2", "ward")
        == 9 + expected
    )


def test_mitigation_stops_at_zero():
    assert dealt(hit(4), p1=bearing(influence("mitigation", 9), influence("final", 1))) == 1


@pytest.mark.parametrize(
    ("bucket", "values", "expected"),
    [
        ({"operation": "Add"}, [2, 3], 15),
        ({"operation": "AddPercent"}, [20, 30], 15),
        ({"operation": "Multiply"}, [2, 1.5], 30),
        ({"operation": "Subtract"}, [2, 3], 5),
        ({"operation": "Subtract", "minimum": 1}, [20], 1),
        ({"operation": "Set"}, [7, 3], 7),
        ({"operation": "Minimum"}, [7, 3], 3),
        ({"operation": "Minimum"}, [17], 10),
        ({"operation": "Maximum"}, [17, 13], 17),
        ({"operation": "Maximum"}, [7], 10),
        ({"maximum": 11}, [5], 11),
        ({"maximum": 8}, [], 8),
        ({"minimum": 12}, [], 12),
        ({"rounding": "None"}, [0.5], 10.5),
        ({"rounding": "Floor"}, [0.9], 10),
        ({"rounding": "Ceil"}, [0.1], 11),
        ({"rounding": "Round"}, [0.5], 11),
    ],
)
def test_each_kind_of_bucket_on_a_base_of_ten(bucket, values, expected):
    pipelines = {"amounts": {"buckets": [{"bucketId": "only", **bucket}]}}
    assert (
        dealt(hit(10), pipelines=pipelines, p1=bearing(*[influence("only", v) for v in values])) == expected
    )


def test_every_kind_of_source_contributes_in_order_of_priority_kind_and_id():
    one = bearing(influence("flat", 1))
    game = cast(
        hit(1),
        spell=one,
        abilities={"knack": one},
        statuses={"zeal": one, "anger": one},
        relics={"ring": one, "crown": bearing(influence("flat", 1, priority=5))},
        pipelines=bound({"bindingId": "charge", "resourceId": "spark", "scope": "Source", "bucket": "flat"}),
        mode=one,
        encounter=one,
        p1={"abilities": ["knack"], "statuses": {"zeal": 1, "anger": 1}, "relics": ["ring", "crown"], **one},
    )
    assert [line["sourceId"] for line in trace(game)["contributions"]] == [
        *("crown", "spell", "knack", "anger", "zeal", "ring", "p1_kind", "charge", "tiny", "bout")
    ]
    assert game.current("p2") == 40 - 13


@pytest.mark.parametrize(("scope", "expected"), [("Source", 1), ("Target", 2), ("Any", 7)])
def test_an_influence_counts_when_its_holder_is_in_its_scope(scope, expected):
    actors = {id: bearing(influence("flat", v, scope=scope)) for id, v in [("p1", 1), ("p2", 2), ("p3", 4)]}
    assert dealt(hit(0), **actors) == expected


def test_a_card_in_the_hand_influences_nothing():
    assert dealt(hit(5), cards={"apple": bearing(influence("flat", 9))}, p1={"hand": ["apple"]}) == 5


def test_a_card_in_an_active_zone_does():
    zones = [{"zoneId": "field", "owner": "Order", "others": "Order", "active": True}]
    cards = {"apple": bearing(influence("flat", 9))}
    assert dealt(hit(5), cards=cards, mode={"zones": zones}, p1={"field": ["apple"]}) == 14


def test_tags_come_from_the_verb_the_resource_the_effect_and_the_card():
    needy = influence("flat", 5, requiredTags=["effect.damage", "resource.vigor", "fire", "sword"])
    assert dealt(hit(1, tags=["fire"]), hit(1), spell={"tags": ["sword"]}, p1=bearing(needy)) == 7


def test_an_excluded_tag_keeps_an_influence_out():
    assert dealt(hit(1, tags=["pure"]), hit(1), p1=bearing(influence("flat", 5, excludedTags=["pure"]))) == 7


def test_an_influence_reads_the_source_the_target_and_the_cause():
    finisher = influence("more", 2, condition="target.resources.vigor.percent < 90 and cause.owner == source")
    assert dealt(hit(5, repeat=2), p1=bearing(finisher)) == 15


def test_an_effect_with_no_channel_skips_the_pipeline():
    game = cast(hit(2.5, channel=None), pipelines=bound(BARRIER), p2={"ward": 9})
    assert (game.current("p2"), game.current("p2", "ward")) == (37.5, 9)


def test_each_channel_has_its_own_influences():
    p1 = bearing(influence("flat", 1), influence("flat", 10, channel="spells"))
    assert dealt(hit(2, channel="spells"), pipelines={"magic": {"channel": "spells"}}, p1=p1) == 12


def test_pipelines_of_one_channel_share_their_bindings():
    pipelines = {
        "a": {"channel": "other", "resourceInfluenceBindings": [BARRIER | {"channel": "effect_amount"}]}
    }
    pipelines["b"] = {"resourceInfluenceBindings": [BARRIER | {"bindingId": "grit", "resourceId": "spark"}]}
    assert dealt(hit(10), pipelines=pipelines, p2={"ward": 2}) == 5


def test_a_barrier_does_not_absorb_healing():
    game = cast(heal(5), pipelines=bound(BARRIER), p2={"vigor": 20, "ward": 3})
    assert (game.current("p2"), game.current("p2", "ward")) == (25, 3)


def test_a_binding_feeds_any_field_times_its_scale_plus_its_offset():
    size = {
        "bindingId": "size",
        "resourceId": "spark",
        "scope": "Source",
        "bucket": "flat",
        "field": "Maximum",
    }
    game = cast(hit(1), pipelines=bound(size | {"scale": 0.5, "offset": 2}))
    assert (game.current("p2"), game.current("p1", "spark")) == (32, 3)


@pytest.mark.parametrize(
    ("settlement", "pool"),
    [
        ({"scale": 0.5}, (6, 0, 20)),
        ({"scale": 0, "offset": 1}, (9, 0, 20)),
        ({"useEffectiveValue": False, "scale": 0.25}, (5, 0, 20)),
        ({"operation": "Add"}, (18, 0, 20)),
        ({"operation": "Set", "scale": 0}, (0, 0, 20)),
        ({"field": "Maximum"}, (10, 0, 12)),
    ],
)
def test_a_settlement_converts_what_was_used_into_the_resource(settlement, pool):
    """Ten ward offer 20, and the blow uses 8."""
    binding = BARRIER | {"scale": 2, "settlement": settlement}
    game = cast(hit(8), pipelines=bound(binding), p2={"ward": {"current": 10, "max": 20}})
    assert game.pool("p2", "ward") == pool


def test_a_binding_that_was_not_used_is_not_settled():
    binding = BARRIER | {"settlement": {"offset": 1}}
    assert cast(hit(0), pipelines=bound(binding), p2={"ward": 5}).current("p2", "ward") == 5


def test_the_barrier_of_higher_priority_is_spent_first():
    grit = BARRIER | {"bindingId": "grit", "resourceId": "spark", "priority": 1}
    game = cast(hit(5), pipelines=bound(BARRIER, grit), p2={"ward": 9})
    assert game.resources("p2") == {"vigor": 40, "spark": 0, "ward": 7}


@pytest.mark.parametrize("id", ["barrier", "ward"])
def test_a_relic_with_the_id_of_a_binding_or_its_resource_spends_nothing(id):
    game = cast(
        hit(4),
        pipelines=bound(BARRIER),
        relics={id: bearing(influence("mitigation", 4, scope="Target"))},
        p2={"ward": 9, "relics": [id]},
    )
    assert (game.current("p2"), game.current("p2", "ward")) == (40, 9)


def test_a_settlement_can_defeat():
    grit = BARRIER | {"resourceId": "spark"}
    game = cast(hit(3), pipelines=bound(grit), resources={"spark": {"thresholdPolicies": [FALLS_WHEN_EMPTY]}})
    assert (game.current("p2"), game.is_alive("p2")) == (40, False)


def test_a_damage_event_tells_what_was_lost_and_what_was_absorbed():
    watch = on("damage.taken", note("[event.amount, event.absorbed]"))
    assert cast(hit(8), pipelines=bound(BARRIER), p2={"ward": 5, "rules": [watch]}).notes == [[3, 5]]


def test_a_named_value_can_pass_a_pipeline():
    let = {"type": "LET", "name": "reach", "value": 2, "channel": "range", "tags": ["far"]}
    longbow = influence("flat", 3, channel="range", requiredTags=["far"])
    assert cast(let, note("reach"), pipelines={"range": {"channel": "range"}}, p1=bearing(longbow)).notes == [
        5
    ]


def test_a_trace_leaves_out_a_card_that_the_viewer_cannot_see():
    game = cast(
        hit(6),
        mode={"zones": [{"zoneId": "traps", "owner": "Order", "active": True}]},
        cards={"net": bearing(influence("mitigation", 4, scope="Target"))},
        p2={"traps": ["net"]},
    )
    assert [line["sourceId"] for line in trace(game, "p2")["contributions"]] == ["net"]
    assert (trace(game, "p1")["contributions"], trace(game, "p1")["buckets"]) == ([], [])


@pytest.mark.parametrize(
    ("influence", "ward", "left"),
    [
        ({"bucket": "more", "value": 0.5}, 7, (40, 4)),
        ({"bucket": "more", "value": 0.5}, 2, (39, 0)),
        ({"bucket": "increased", "value": -55}, 7, (40, 5)),
        ({"bucket": "mitigation", "value": 1.5, "priority": 1}, 7, (40, 3)),
    ],
)
def test_the_default_buckets_spend_whole_amounts_of_a_shield(influence, ward, left):
    shield = {"bindingId": "ward", "resourceId": "ward", "bucket": "mitigation", "settlement": {}}
    pipelines = {"amounts": {"resourceInfluenceBindings": [shield]}}
    game = cast(hit(5), pipelines=pipelines, mode={"influences": [influence]}, p2={"ward": ward})
    assert (game.current("p2"), game.current("p2", "ward")) == left
