import pytest

from tests.engine.table import FALLS_WHEN_EMPTY, attack, cast, hit, refused


def costing(cost, **keywords):
    return cast(hit(1), spell={"cost": cost}, **keywords)


def option(id, *parts, **fields):
    return {"costOptionId": id, "parts": [{"resourceId": r, "amount": a} for r, a in parts], **fields}


@pytest.fixture
def pact(table):
    """A card that costs 2 spark, or else 5 vigor."""

    def build(p1=None, **blood):
        card = attack(hit(1), cost={"spark": 2}, costOptions=[option("blood", ("vigor", 5), **blood)])
        return table(cards={"pact": card}, p1={"hand": ["pact"], **(p1 or {})})

    return build


def test_every_part_of_a_cost_is_paid():
    assert costing({"spark": 3, "vigor": 4}).resources("p1") == {"vigor": 36, "spark": 0, "ward": 0}


def test_one_part_that_cannot_be_paid_refuses_the_card_by_name():
    with refused("not enough Ward: it costs 1"):
        costing({"spark": 1, "ward": 1}, resources={"ward": {"displayName": "Ward"}})


def test_a_cost_may_not_take_a_pool_below_its_minimum():
    assert costing({"spark": 2}, p1={"spark": {"min": 1}}).current("p1", "spark") == 1
    with refused("not enough spark"):
        costing({"spark": 3}, p1={"spark": {"min": 1}})


def test_a_resource_that_can_be_negative_gives_no_credit():
    with refused("not enough spark"):
        costing({"spark": 4}, resources={"spark": {"canBeNegative": True}})


def test_a_resource_that_the_actor_lacks_cannot_be_paid():
    with refused("not enough spark"):
        costing({"spark": 1}, p1={"spark": None})


def test_a_cost_is_its_amount_times_the_multiplier():
    assert costing({"spark": 1}, resources={"spark": {"costMultiplier": 1.5}}).current("p1", "spark") == 1.5
    with refused("it costs 4"):
        costing({"spark": 2}, resources={"spark": {"costMultiplier": 2}})


def test_a_negative_cost_is_free():
    assert costing({"spark": "-2"}).current("p1", "spark") == 3


def test_parts_that_name_one_resource_add_up_first():
    with refused("it costs 4"):
        cast(hit(1), spell={"costOptions": [option("twice", ("spark", 2), ("spark", 2))]})


def test_effects_read_what_was_paid():
    game = cast(
        hit("4 * paid.spark + paid.ward"), spell={"cost": {"spark": "source.resources.spark.current"}}
    )
    assert (game.current("p1", "spark"), game.current("p2")) == (0, 28)


def test_a_cost_can_depend_on_the_target():
    assert costing({"spark": "target.resources.ward.current"}, p2={"ward": 2}).current("p1", "spark") == 1


def test_paying_can_defeat_the_payer():
    game = costing({"spark": 3}, resources={"spark": {"thresholdPolicies": [FALLS_WHEN_EMPTY]}})
    assert game.outcome["losers"] == ["p1"]


def test_each_affordable_option_is_a_legal_action(pact):
    def options(game):
        return [action["payload"].get("costOptionId") for action in game.legal("p1")[:-1]]

    assert options(pact()) == ["spark", "blood"]
    assert options(pact({"spark": 1})) == ["blood"]


def test_the_named_option_alone_is_paid(pact):
    assert pact().play("p1", "pact", "p2", cost="blood").resources("p1") == {
        "vigor": 35,
        "spark": 3,
        "ward": 0,
    }


def test_with_no_option_named_the_first_affordable_one_is_paid(pact):
    assert pact().play("p1", "pact", "p2").current("p1", "spark") == 1
    assert pact({"spark": 1}).play("p1", "pact", "p2").current("p1") == 35


def test_an_unaffordable_option_does_not_fall_back_on_another(pact):
    with refused("not enough spark"):
        pact({"spark": 1}).play("p1", "pact", "p2", cost="spark")


def test_an_unknown_option_is_refused_with_the_real_ones(pact):
    with refused("its cost options are ['spark', 'blood']"):
        pact().play("p1", "pact", "p2", cost="gold")


def test_an_option_is_open_only_while_its_condition_holds(pact):
    with refused("that way to pay is not open"):
        pact(condition="round > 1").play("p1", "pact", "p2", cost="blood")


@pytest.mark.parametrize(("cost", "id"), [({}, "free"), ({"vigor": 1, "spark": 1}, "spark+vigor")])
def test_the_usual_cost_is_named_after_its_resources(table, cost, id):
    game = table(cards={"jab": {"cost": cost}}, p1={"hand": ["jab"]}).play("p1", "jab", "p2", cost=id)
    assert game.current("p2") == 34


def test_the_cost_channel_discounts_by_tag_and_resource():
    discount = {"channel": "cost", "bucket": "flat", "value": -2, "requiredTags": ["fire", "resource.spark"]}
    game = cast(
        spell={"cost": {"spark": 4, "vigor": 4}, "tags": ["fire"]},
        pipelines={"prices": {"channel": "cost"}},
        p1={"influences": [discount]},
    )
    assert game.resources("p1") == {"vigor": 36, "spark": 1, "ward": 0}


def test_a_binding_on_the_cost_channel_is_spent_only_when_the_card_is_played(table):
    coupon = {"bindingId": "coupon", "resourceId": "ward", "scope": "Source", "bucket": "mitigation"}
    game = table(
        cards={"jab": {"cost": {"spark": 4}}},
        pipelines={"prices": {"channel": "cost", "resourceInfluenceBindings": [coupon | {"settlement": {}}]}},
        p1={"hand": ["jab"], "ward": 3},
    )
    assert len(game.legal("p1")) == 2
    assert game.play("p1", "jab", "p2").resources("p1") == {"vigor": 40, "spark": 2, "ward": 0}


def taxed(table, influence, **keywords):
    mode = {"influences": [{"channel": "cost", "bucket": "flat", "value": 1, **influence}]}
    cards = {"sparky": {"cost": {"spark": 1}}, "bloody": {"costOptions": [BLOOD]}}
    hand = {"hand": ["apple", "bloody"]} | keywords.pop("p1", {})
    return table(pipelines={"costs": {"channel": "cost"}}, mode=mode, cards=cards, p1=hand, **keywords)


BLOOD = {"costOptionId": "blood", "parts": [{"resourceId": "vigor", "amount": 4}]}


@pytest.mark.parametrize(
    ("influence", "card", "left"),
    [
        ({"requiredTags": ["resource.spark"]}, "apple", (2, 40)),
        ({"requiredTags": ["resource.spark"]}, "bloody", (2, 36)),
        ({}, "apple", (2, 40)),
        ({}, "bloody", (3, 35)),
        ({"requiredTags": ["resource.spark"], "value": -1}, "apple", (3, 40)),
    ],
)
def test_a_cost_that_does_not_name_a_resource_is_a_cost_of_none_of_it(table, influence, card, left):
    game = taxed(table, influence).play("p1", card)
    assert (game.current("p1", "spark"), game.current("p1")) == left


def test_an_actor_without_the_pool_is_not_taxed_in_it(table):
    game = taxed(table, {"requiredTags": ["resource.spark"]}, p1={"spark": None})
    assert game.play("p1", "apple").zone("p1", "discard") == ["apple"]


def test_a_tax_on_a_shop_s_money_does_not_fall_on_cards(table):
    wares = {"ware": {"cardId": "apple", "price": {"ward": 5}}}
    game = taxed(table, {"requiredTags": ["resource.ward"]}, rewards=wares, p1={"ward": 9})
    assert game.play("p1", "apple").current("p1", "ward") == 9
