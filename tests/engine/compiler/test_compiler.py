"""What `compile_pack` says of a pack with mistakes."""

import pytest

from tests.engine.table import hit, note, on, pack_of, rules_of, skill
from tiltyard_content.faults import InvalidPack
from tiltyard_engine import compile_pack


def faults(**keywords):
    with pytest.raises(InvalidPack) as caught:
        rules_of(**keywords)
    return [str(fault) for fault in caught.value.faults]


def card(**fields):
    return {"cards": {"jab": fields}}


def effect(type, **fields):
    return card(effects=[{"type": type, **fields}])


def spark(**fields):
    return {"resources": {"spark": fields}}


def binding(*changes):
    bindings = [{"bindingId": "b", "resourceId": "ward", "bucket": "flat", **change} for change in changes]
    return {"pipelines": {"main": {"resourceInfluenceBindings": bindings}}}


def mode(**fields):
    return {"mode": fields}


def phases(**main):
    return mode(
        phases=[{"phaseId": "a"}, {"phaseId": "main", "actions": ["END_TURN"], **main}, {"phaseId": "c"}]
    )


def rule(event, *effects, **fields):
    return mode(rules=[on(event, *effects, **fields)])


JAB, TINY, MAIN = "$.cards[0]", "$.modes[0]", "$.pipelines[0]"
FIRST, BOUND = f"{JAB}.effects[0]", f"{MAIN}.resourceInfluenceBindings"
BUCKETS = {"buckets": [{"bucketId": "flat"}]}
# A pack with one mistake, where that is, and what is said of it.
MISTAKES = [
    (
        {"resources": {"x": {"defaultMin": 1, "defaultMax": 0}}, "p1": {"x": None}, "p2": {"x": None}},
        "$.resources[3].defaultMin",
        "above",
    ),
    ({"resources": {"a.b": {}}}, "$.resources[3].resourceId", "may hold no dot"),
    (
        spark(thresholdPolicies=[{"policyId": "p"}] * 2),
        "$.resources[1].thresholdPolicies[1]",
        "duplicate policyId 'p'",
    ),
    (
        spark(thresholdPolicies=[{"policyId": "p", "thresholdSource": "Constant"}]),
        "$.resources[1]",
        "thresholdValue goes with",
    ),
    (
        spark(regeneration={"formula": "curent", "enabled": False}),
        "$.resources[1].regeneration.formula",
        "unknown variable 'curent'",
    ),
    ({"p1": {"spark": {"min": 11}}}, "$.entities[1].resources.spark", "above its maximum"),
    (
        {"entities": {"elf": {"resources": {"vigour": {}}}}},
        "$.entities[2].resources.vigour",
        "did you mean 'vigor'?",
    ),
    (binding({"resourceId": "wart"}), f"{BOUND}[0].resourceId", "did you mean 'ward'?"),
    (binding({"channel": "effect_amont"}), f"{BOUND}[0].channel", "did you mean 'effect_amount'?"),
    (binding({"bucket": "flatt"}), f"{BOUND}[0].bucket", "did you mean 'flat'?"),
    (
        binding({"requiredTags": ["effect.damag"]}),
        f"{BOUND}[0].requiredTags[0]",
        "did you mean 'effect.damage'?",
    ),
    (
        binding({"requiredTags": ["effect.heal"], "excludedTags": ["effect.heal"]}),
        BOUND,
        "both required and excluded",
    ),
    (binding({}, {}), f"{BOUND}[1].bindingId", "duplicate bindingId 'b'"),
    ({"pipelines": {"a": BUCKETS, "b": BUCKETS}}, "$.pipelines[1].buckets", "a already lists the buckets"),
    (
        {"pipelines": {"a": {"buckets": [{"bucketId": "x", "minimum": 2, "maximum": 1}]}}},
        MAIN,
        "minimum is above maximum",
    ),
    (card(influences=[{"bucket": "mor", "value": 1}]), f"{JAB}.influences[0].bucket", "did you mean 'more'?"),
    (card(cost={"sparc": 1}), f"{JAB}.cost.sparc", "did you mean 'spark'?"),
    (
        card(cost={"spark": 1}, costOptions=[{"costOptionId": "spark"}]),
        f"{JAB}.costOptions[0]",
        "duplicate costOptionId",
    ),
    (card(destination="exaust"), f"{JAB}.destination", "did you mean 'exhaust'?"),
    (card(traits=["shiny"]), f"{JAB}.traits[0]", "unknown trait 'shiny'"),
    (card(targeting={"from": 1}), f"{JAB}.targeting.from", "must be a formula that gives an entity"),
    (
        card(upgrades=[{"effects": [hit("values.x")]}]),
        f"{JAB}.upgrades[0].effects[0].amount",
        "unknown value 'x'",
    ),
    (card(effects=[hit("edg")], upgrades=[{}, {}]), f"{FIRST}.amount", "unknown variable 'edg'"),
    (card(effects=[hit("result")]), f"{FIRST}.amount", "unknown variable 'result'"),
    (card(effects=[hit(float("inf"))]), f"{FIRST}.amount", "not finite"),
    (card(effects=[hit(1, channel="spells")]), f"{FIRST}.channel", "unknown channel 'spells'"),
    (card(effects=[hit(1, targetResource="hp")]), f"{FIRST}.targetResource", "unknown resource 'hp'"),
    (card(effects=[hit(1, otherwise=[hit(2)])]), FIRST, "otherwise"),
    (
        card(constraints=[{"actionTypes": ["END_TURN"]}]),
        f"{JAB}.constraints[0].actionTypes",
        "nothing can forbid ending a turn",
    ),
    (effect("APPLY_STATUS", statusId="hex"), f"{FIRST}.statusId", "unknown status 'hex'"),
    (effect("MOVE", target="self", zone="dek"), f"{FIRST}.zone", "did you mean 'deck'?"),
    (effect("MOVE", target="self", zone="statuses"), f"{FIRST}.zone", "statuses"),
    (effect("CREATE"), FIRST, "exactly one of id, oneOf and copyOf"),
    (effect("CREATE", kind="Relic", id="apple"), f"{FIRST}.id", "unknown relic 'apple'"),
    (effect("CREATE", oneOf="['bean', 'aple']"), f"{FIRST}.oneOf", "did you mean 'apple'?"),
    (effect("SPAWN", definitionId="imp"), f"{FIRST}.definitionId", "unknown actor 'imp'"),
    (effect("SPAWN"), FIRST, "either definitionId or copyOf"),
    (effect("SPAWN", copyOf="source", resources={"vigor": {}}), f"{FIRST}.copyOf", "the original's pools"),
    (effect("ROLL", name="d"), FIRST, "either sides or options"),
    (effect("ROLL", name="d", sides=6, count=2), f"{FIRST}.count", "count goes with options"),
    (effect("LET", name="enemies", value=1), f"{FIRST}.name", "cannot name a variable"),
    (effect("LET", name="class", value=1), f"{FIRST}.name", "cannot name a variable"),
    (effect("EMIT", event="turn.ended"), f"{FIRST}.event", "is raised by the engine"),
    (effect("EMIT", event="bell", values={"patch": 1}), f"{FIRST}.values.patch", "cannot name a value"),
    (effect("GOTO_PHASE", phaseId="mian"), f"{FIRST}.phaseId", "did you mean 'main'?"),
    (
        effect("CALL", macroId="m") | {"macros": {"m": {"parameters": ["n"], "effects": []}}},
        FIRST,
        "takes the arguments ['n']",
    ),
    ({"formulas": {"f": {"formula": "f()"}}}, "$.formulas[0].formula", "cannot recurse"),
    ({"formulas": {"min": {"formula": 1}}}, "$.formulas[0].formulaId", "is a built-in function"),
    ({"abilities": {"hum": {"cost": {"spark": 1}}}}, "$.abilities[0]", "needs effects"),
    ({"actions": {"CONCEDE": {}}}, "$.actions[0].actionId", "is a command of the engine"),
    (
        {"actions": {"a": {"parameters": [{"field": "n", "from": "[1]", "min": 0}]}}},
        "$.actions[0]",
        "min needs max",
    ),
    ({"gambits": {"gambit": {"rows": []}}}, "$.gambits[0].policyId", "stands for an actor's own rows"),
    ({"p2": {"gambit": [{"action": "jabb"}]}}, "$.entities[0].gambit[0].action", "did you mean 'jab'?"),
    ({"p2": {"publishesIntent": True, "gambit": [{}]}}, "$.entities[0].gambit[0]", "needs `action`"),
    (
        {"p2": {"shuffled": [{"cardId": "jab", "upgrade": 1}]}},
        "$.entities[0].deck[0].upgrade",
        "unknown upgrade",
    ),
    ({"p2": {"hand": ["aple"]}}, "$.encounters[0].participants[1].zones.hand[0]", "did you mean 'apple'?"),
    ({"encounter": {"modeId": "tiy"}}, "$.encounters[0].modeId", "did you mean 'tiny'?"),
    (
        {"encounter": {"relations": [{"sides": ["p1", "pp2"]}]}},
        "$.encounters[0].relations[0]",
        "did you mean 'p2'?",
    ),
    (rule("turn.start", note("event.actor")), f"{TINY}.rules[0].on", "did you mean 'turn.started'?"),
    (rule([]), f"{TINY}.rules[0].on", "a rule needs an event"),
    (rule("damage.taken", condition="event.amont"), f"{TINY}.rules[0].condition", "did you mean 'amount'?"),
    (
        rule(["damage.taken", "turn.ended"], condition="event.amount"),
        f"{TINY}.rules[0]",
        "field of turn.ended",
    ),
    (
        rule("damage.taken", condition="event.resourceId == 'vigr'"),
        f"{TINY}.rules[0].condition",
        "did you mean 'vigor'?",
    ),
    (
        rule("phase.started", condition="event.phaseId in ['end', 'mian']"),
        f"{TINY}.rules[0].condition",
        "did you mean 'main'?",
    ),
    (rule("turn.ended", blocksVictory=True), f"{TINY}.rules[0].blocksVictory", "only an encounter's rule"),
    (phases(actions=["PLAY_CARDS"]), f"{TINY}.phases[1].actions[0]", "did you mean 'PLAY_CARD'?"),
    (phases(actions=[]), f"{TINY}.phases", "no phase allows an action"),
    (phases(next=[{"to": "z"}]), f"{TINY}.phases[1].next[0].to", "unknown phase 'z'"),
    (phases(phaseId="a"), f"{TINY}.phases[1]", "duplicate phaseId 'a'"),
    (mode(turnOrder={"kind": "Gauge"}), f"{TINY}.turnOrder", "resourceId goes with"),
    (mode(turnOrder={"die": 6}), f"{TINY}.turnOrder.die", "goes with the kind Initiative"),
    (mode(turnOrder={"threshold": 6}), f"{TINY}.turnOrder.threshold", "goes with the kind Gauge"),
    (mode(zones=[{"zoneId": "z", "refillFrom": "hand"}]), f"{TINY}.zones[0].refillFrom", "is refilled"),
    (rule("turn.ended", of="Allies"), f"{TINY}.rules[0].of", "the table is on no side"),
    (mode(turnOrder={"formula": 1}), f"{TINY}.turnOrder", "formula goes with the kinds Formula"),
    (mode(actionBudget={"kind": "Resource"}), f"{TINY}.actionBudget", "resourceId goes with"),
    (mode(priority={"openTags": ["spell"]}), f"{TINY}.priority.openTags[0]", "unknown tag 'spell'"),
    (mode(priority={}, cards={"play": None}), f"{TINY}.cards.play", "needs a play zone"),
    (mode(cards={"hand": "rack"}), f"{TINY}.cards.hand", "unknown zone 'rack'"),
    (mode(zones=[{"zoneId": "stack"}]), f"{TINY}.zones[0].zoneId", "is a zone of the engine"),
    (mode(zones=[{"zoneId": "z", "others": "Set"}]), f"{TINY}.zones[0].others", "cannot see more"),
    (mode(zones=[{"zoneId": "z", "cards": ["jab"]}]), f"{TINY}.zones[0].cards", "only a shared zone"),
    (
        mode(zones=[{"zoneId": "z", "overflowTo": "z"}]),
        f"{TINY}.zones[0].overflowTo",
        "cannot overflow itself",
    ),
    (mode(openingEncounterId="bot"), f"{TINY}.openingEncounterId", "did you mean 'bout'?"),
    (mode(stallWinner="pp2"), f"{TINY}.stallWinner", "did you mean 'p2'?"),
    (mode(botScore="sorce"), f"{TINY}.botScore", "did you mean 'source'?"),
    (mode(maxSeats=1), "$.encounters[0].participants", "1 to 1 seats, not 2"),
    (mode(solo=True), "$.encounters[0].participants", "is solo"),
]


@pytest.mark.parametrize(("pack", "path", "words"), MISTAKES, ids=[words for *_, words in MISTAKES])
def test_a_mistake_is_reported_once_at_its_place(pack, path, words):
    (fault,) = faults(**pack)
    assert fault.startswith(path)
    assert words in fault


def test_all_mistakes_are_reported_at_once():
    assert (
        len(faults(cards={"a": skill(hit("x"), hit("y")), "b": {"cost": {"z": 1}}}, mode={"maxSeats": 1}))
        == 4
    )


def test_an_id_may_stand_once_in_its_kind_and_again_in_another():
    pack = pack_of(relics={"jab": {}})
    assert "relic:jab" in compile_pack(pack).definitions
    with pytest.raises(InvalidPack, match="duplicate relic id 'jab'"):
        compile_pack(type(pack)("twice", relics=pack.relics * 2))


@pytest.mark.parametrize(
    ("pack", "fault"),
    [
        (effect("DRAW", chance=25), "effects[0].chance: chance runs from 0 to 1"),
        (effect("DRAW", repeat=-1), "effects[0].repeat: repeat is never below 0"),
        (effect("CHOOSE", options="[1, 2]", min=2), "effects[0].min: min runs from 0 to max"),
        (card(targeting={"from": "enemies", "min": 2}), "targeting.min: min runs from 0 to max"),
        (card(cost={"spark": -1}), "cost.spark: a cost is never below 0"),
    ],
)
def test_a_constant_that_cannot_be_meant_is_a_fault(pack, fault):
    [found] = faults(**pack)
    assert fault in found
