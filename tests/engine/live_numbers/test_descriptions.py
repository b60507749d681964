"""What a placeholder stands for, and what the viewer is told of it."""

import pytest

from tests.engine.table import attack, gain, heal, hit, on, rules_of, set_table, skill
from tiltyard_engine.compiler.descriptions import unknown_placeholders
from tiltyard_engine.live_numbers import live_numbers, simulation
from tiltyard_engine.live_numbers.entities import numbers_of_entities
from tiltyard_engine.model.state import SPECTATOR

SHIELD = {
    "bindingId": "ward",
    "resourceId": "ward",
    "bucket": "mitigation",
    "requiredTags": ["effect.damage"],
    "settlement": {},
}
RULES = {
    "pipelines": {"amounts": {"resourceInfluenceBindings": [SHIELD]}},
    "statuses": {
        "might": {
            "description": "{stacks} more",
            "influences": [{"bucket": "flat", "value": "self.stacks", "requiredTags": ["effect.damage"]}],
        },
        "exposed": {"influences": [{"bucket": "increased", "scope": "Target", "value": 50}]},
    },
}
MIGHTY = {"statuses": {"might": 1}}


def table(card, p1=MIGHTY, **keywords):
    return set_table(cards={"spell": card}, p1=p1 | {"hand": ["spell"]}, **RULES | keywords)


def numbers(game, viewer="p1"):
    return live_numbers(game.rules, game.state, viewer)


def of_spell(game):
    return numbers(game).get("entities", {}).get(game.handle("p1", "spell"), {})


@pytest.mark.parametrize(
    ("card", "base", "live"),
    [
        (attack(hit(6), description="{damage}"), 6, 7),
        (attack(hit("values.blow"), values={"blow": 6}, description="{blow}"), 6, 7),
        (attack(hit("values.damage + round"), values={"damage": 6}, description="{damage}"), 6, 8),
        (attack(hit(1), hit("2 * round", tags=["splash"]), description="{splash}"), None, 3),
        (attack(hit("values.each * 3"), values={"each": 2}, description="{each}"), 2, 2),
        (skill(heal(4), description="{heal}"), 4, 4),
        (skill(gain("ward", "2 + round"), description="{ward}"), None, 3),
        (
            skill(
                {"type": "APPLY_STATUS", "statusId": "exposed", "stacks": "round + 1"},
                description="{exposed}",
            ),
            None,
            2,
        ),
        (skill({"type": "DRAW", "amount": "round * 2"}, description="{draw}"), None, 2),
        (skill(heal(1), numbers={"own": "count(enemies) * 5"}, description="{own}"), None, 5),
        (skill(heal(1), numbers={"own": "1 + (self != source)"}, description="{own}"), None, 2),
        (
            skill(
                heal(1),
                values={"size": 4},
                numbers={"own": "2 * definition('card', 'spell').values.size"},
                description="{own}",
            ),
            8,
            8,
        ),
        (skill(heal(1), attributes={"uses": 3}, description="{uses}"), 3, 3),
    ],
)
def test_placeholder_names_an_effect_a_value_a_formula_or_an_attribute(card, base, live):
    game = table(card)
    ((name, number),) = game.rules.definitions["card:spell"].numbers.items()
    assert (number.base, of_spell(game)) == (base, {} if live == base else {name: {"value": live}})


@pytest.mark.parametrize(
    ("amount", "p1", "live"),
    [
        ("2 + round", {}, {"damage": {"value": 3}}),
        ("2 + round", {"statuses": {"exposed": 1}}, {"damage": {"value": 3}}),
        (2, MIGHTY, {"damage": {"value": 3, "isEstimate": True}}),
        ("target.resources.vigor.current", {}, {}),
    ],
)
def test_card_with_no_target_has_the_numbers_that_need_none(amount, p1, live):
    card = skill(hit(amount), description="{damage}", targeting={"from": "source.units"})
    assert of_spell(table(card, p1)) == live


def test_rounding_is_part_of_the_base_number():
    game = table(attack(hit(7.5), description="{damage}"), {})
    assert (game.rules.definitions["card:spell"].numbers["damage"].base, of_spell(game)) == (8, {})


def test_unknown_word_in_braces_is_a_warning_and_a_symbol_is_none():
    rules = rules_of(cards={"spell": attack(hit(6), description="{T}, {RR}, {2}: {damag} {damage} {}")})
    assert list(unknown_placeholders(rules)) == [
        "the description of card:spell has an unknown number 'damag'; did you mean 'damage'?"
    ]


def test_number_counts_what_happens_before_it_and_not_what_block_takes():
    expose = {"type": "APPLY_STATUS", "statusId": "exposed"}
    game = table(attack(expose, hit(6), description="{damage}"), p2={"ward": 4})
    assert of_spell(game) == {"damage": {"value": 11}}


def test_targets_that_would_get_different_amounts_are_told_apart():
    for card in attack(hit(6)), skill(hit(6, target="enemies")), skill(hit(6, target="enemies", pick=1)):
        game = table(card | {"description": "{damage}"}, p3={"side": "p2", "statuses": {"exposed": 1}})
        assert of_spell(game) == {"damage": {"byTarget": {"p2": 7, "p3": 11}}}


def test_card_that_cannot_be_played_now_has_its_numbers_all_the_same():
    game = table(attack(hit("paid.spark"), cost={"spark": 9}, description="{damage}")).end_turn()
    assert of_spell(game) == {"damage": {"value": 10}}


@pytest.mark.parametrize(
    ("effects", "expected"),
    [
        ([{"type": "ROLL", "name": "pips", "sides": 6}, hit("pips")], {}),
        ([hit("first(target.zones.hand).resources.spark.current")], {}),
        ([hit("1 / (round - 1)")], {}),
        (
            [{"type": "APPLY_STATUS", "statusId": "exposed", "chance": 0.5}, hit(6)],
            {"value": 7, "isEstimate": True},
        ),
    ],
)
def test_what_cannot_be_known_is_marked(effects, expected):
    game = table(attack(*effects, description="{damage}"), p2={"hand": ["apple"]})
    assert of_spell(game) == {"damage": expected}


def test_others_get_only_the_numbers_of_what_they_see():
    game = table(attack(hit(6), description="{damage}"))
    (status,) = [id for id, row in game.view(SPECTATOR)["entities"].items() if row["kind"] == "status"]
    assert numbers(game, "p2") == numbers(game, SPECTATOR) == {"entities": {status: {"stacks": {"value": 1}}}}


def test_numbers_past_the_budget_are_unknown(monkeypatch):
    monkeypatch.setattr(simulation, "MAX_NUMBERS_WORK", 1)
    game = table(attack(hit(6), description="{damage}"))
    assert (of_spell(game), numbers(game)["endTurn"]) == ({"damage": {}}, {"changes": {}, "isEstimate": True})


def test_formula_that_fails_is_charged_to_the_budget():
    def work_for(count):
        amount = f"sum(x for x in range({count})) / (round - 1)"
        game = table(attack(hit(amount, condition="round > 1"), description="{damage}"))
        knowledge = simulation.Knowledge(game.rules, game.state, "p1")
        assert numbers_of_entities(knowledge)[game.handle("p1", "spell")] == {"damage": {}}
        return simulation.MAX_NUMBERS_WORK - knowledge.work_left

    assert work_for(500) > work_for(1) + 400


def monster(side="foes", **fields):
    gambit = [{"action": "bite", "target": "front(enemies)"}]
    return {
        "ai": True,
        "side": side,
        "publishesIntent": True,
        "abilities": ["bite"],
        "gambit": gambit,
    } | fields


def ambush(p1=None, bite=None, **keywords):
    bite = bite or attack(hit(5, repeat=2), description="{damage}", targeting={"from": "front(enemies)"})
    statuses = RULES["statuses"] | keywords.pop("statuses", {})
    return set_table(
        **RULES | {"statuses": statuses, "abilities": {"bite": bite}, "p1": p1 or {}, "p2": None} | keywords
    )


def hits(*amounts, target="p1"):
    return [{"targetId": target, "resourceId": "vigor", "amount": amount} for amount in amounts]


def test_intents_count_each_other_and_ending_the_turn_shows_their_sum():
    bite = attack(hit(5), {"type": "APPLY_STATUS", "statusId": "exposed"}, description="{damage}")
    told = numbers(ambush({"ward": 3}, bite, rat=monster(), bat=monster(**MIGHTY)))
    assert told["intents"] == {
        "rat": {"order": 1, "targetIds": ["p1"], "hits": [hits(5)[0] | {"absorbed": 3}]},
        "bat": {"order": 2, "targetIds": ["p1"], "hits": hits(9), "numbers": {"damage": {"value": 9}}},
    }
    assert told["endTurn"] == {"changes": {"p1": {"ward": -3, "vigor": -11}}}


def test_intent_has_its_real_target_when_another_has_stepped_in_front():
    game = ambush({"row": 1}, rat=monster(), entities={"wall": {"resources": {"vigor": {}}}})
    game.arrange({"type": "SPAWN", "definitionId": "wall", "target": "p1"})
    (wall,) = numbers(game)["intents"]["rat"]["targetIds"]
    assert (game.view("p1")["entities"]["rat"]["intent"]["targetIds"], wall != "p1") == (["p1"], True)
    assert numbers(game)["intents"]["rat"]["hits"] == hits(5, 5, target=wall)


def test_intent_of_an_actor_that_is_prevented_or_falls_first_is_skipped():
    statuses = {"dazed": {"constraints": [{}]}, "doom": {"rules": [on("turn.started", hit(99))]}}
    game = ambush(
        statuses=statuses,
        rat=monster(statuses={"dazed": 1}),
        bat=monster(statuses={"doom": 1}),
        cat=monster(),
    )
    told = numbers(game)
    assert [told["intents"][actor].get("isSkipped") for actor in ("rat", "bat", "cat")] == [True, True, None]
    assert told["endTurn"]["defeatedIds"] == ["bat"]


def test_blows_after_a_lethal_one_still_have_numbers():
    told = numbers(ambush({"vigor": 4}, rat=monster(), bat=monster()))
    assert (told["endTurn"]["defeatedIds"], told["intents"]["bat"]["hits"]) == (["p1"], hits(5, 5))
    assert told["intents"]["bat"]["isEstimate"]


def test_intent_after_another_players_turn_is_an_estimate():
    game = ambush(p2={"side": "p1"}, rat=monster())
    assert numbers(game)["intents"]["rat"]["isEstimate"]
    assert "isEstimate" not in numbers(game.end_turn(), SPECTATOR)["intents"]["rat"]


def test_a_pending_action_has_its_numbers_for_everyone_and_is_an_estimate_beside_another():
    spell = attack(hit(6), description="{damage}", tags=["quick"])
    game = table(spell, mode={"priority": {"responseTags": ["quick"]}}, p2={"hand": ["spell"]})
    (pending,) = game.play("p1", "spell", target="p2").views.view(SPECTATOR)["zones"]["table/stack"]["ids"]
    assert numbers(game, SPECTATOR)["entities"][pending] == {"damage": {"value": 7}}
    game.play("p2", "spell", target="p1")
    assert numbers(game, "p2")["entities"][pending] == {"damage": {"value": 7, "isEstimate": True}}


def test_the_turn_order_is_told_when_the_queue_is_not_the_real_one():
    order = {"kind": "Formula", "formula": "resources.spark.current", "recompute": "Turn"}
    haste = skill(gain("spark", 2, target="actor('p3')"))
    actors = {"p2": {"ai": True, "spark": 2}, "p3": {"ai": True, "spark": 1}}
    game = table(haste, p1={"spark": 9}, mode={"turnOrder": order}, **actors)
    assert "turnOrder" not in numbers(game)
    assert numbers(game.play("p1", "spell"))["turnOrder"] == ["p3", "p2"]
