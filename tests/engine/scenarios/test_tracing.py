import msgspec
import pytest

from tests.engine.random_play import shipped_rules
from tests.engine.table import attack, gain, heal, hit, on, pack_of, skill
from tiltyard_content.schema.scenarios import Scenario
from tiltyard_engine.scenarios import run_scenarios
from tiltyard_engine.scenarios.playing import play_scenario
from tiltyard_engine.scenarios.tracing import Tracer

JAB = {"play": "jab", "target": "p2"}
SPARK = gain("spark", 1)


def trace(*steps, **keywords):
    """The lines of the steps, without their indents."""
    keywords["p1"] = {"hand": ["jab", "jab"]} | keywords.get("p1", {})
    tracer = Tracer(pack_of(**keywords))
    scenario = msgspec.convert({"scenarioId": "it", "encounterId": "bout", "steps": steps or [JAB]}, Scenario)
    play_scenario(tracer.rules, scenario, {}, print)
    return [line.strip() for line in tracer.lines]


def marked(*rules, **keywords):
    """The keywords of a game in which p2 has a status with these rules."""
    statuses = {"mark": {"rules": rules}} | keywords.pop("statuses", {})
    return keywords | {"statuses": statuses, "p2": {"statuses": {"mark": 1}} | keywords.get("p2", {})}


def test_a_trace_follows_a_play_from_its_cost_to_the_rules_that_it_triggers():
    thorns = on("damage.taken", hit("event.amount / 2", target="event.source"), condition="event.amount > 2")
    rage = {"influences": [{"bucket": "flat", "value": "self.stacks"}]}
    game = marked(
        thorns, statuses={"rage": rage}, p1={"statuses": {"rage": 2}}, cards={"jab": {"cost": {"spark": 1}}}
    )
    assert trace(**game)[2:] == [
        "steps[0]: PLAY_CARD by p1",
        "p1 plays card:jab on p2",
        "p1: spark 3 -> 2",
        "p1/hand -> p1/play: jab",
        "status:rage.influences[0].value: `self.stacks` is 2",
        "effect_amount of p1's jab on p2, with tags [effect.damage, resource.vigor]: 6 -> 8",
        "flat: Add status:rage 2 -> 8",
        "p2: vigor 40 -> 32",
        "event damage.taken: actor = p2, resourceId = 'vigor', amount = 8, absorbed = 0, "
        "tags = ['effect.damage', 'resource.vigor'], source = p1, target = p2, cause = jab",
        "status:mark.rules[0].condition: `event.amount > 2` is true, where event.amount = 8",
        "status:mark.rules[0] of p2 fires on damage.taken",
        "status:mark.rules[0].effects[0].target: `event.source` is [p1]",
        "status:mark.rules[0].effects[0].amount: `event.amount / 2` is 4, where event.amount = 8",
        "effect_amount of p2's mark on p1, with tags [effect.damage, resource.vigor]: 4 -> 4",
        "p1: vigor 40 -> 36",
        "event damage.taken: actor = p1, resourceId = 'vigor', amount = 4, absorbed = 0, "
        "tags = ['effect.damage', 'resource.vigor'], source = p2, target = p1, cause = mark",
        "status:mark.rules[0] of p2 is not listening: `of` is Owner, and the event concerns p1",
        "p1/play -> p1/discard: jab",
    ]


HEARS = on("damage.taken", SPARK)
REMOVES = on("damage.taken", {"type": "REMOVE_STATUS", "statusId": "mark"}, priority=1)
UNIT = {"commander": "p2", "rules": [HEARS | {"of": "Anyone"}]}
SILENCE = {"silence": {"suppresses": True}}
SKIPPED = "does not fire on damage.taken: "


@pytest.mark.parametrize(
    ("game", "line"),
    [
        (marked(HEARS, REMOVES), f"status:mark.rules[0] of p2 {SKIPPED}its holder has been moved or removed"),
        (
            marked(HEARS | {"limit": {"per": "Turn"}}),
            f"status:mark.rules[0] of p2 {SKIPPED}its limit is used up",
        ),
        (
            marked(HEARS | {"condition": "round > 1"}),
            f"status:mark.rules[0] of p2 {SKIPPED}its condition is false",
        ),
        (
            marked(HEARS | {"condition": "round > 1 or count(source.zones.hand)"}),
            "status:mark.rules[0].condition: `round > 1 or count(source.zones.hand)` is false, "
            "where round = 1, source.zones.hand = [], count(source.zones.hand) = 0",
        ),
        (
            marked(HEARS | {"of": "Self"}),
            "status:mark.rules[0] of p2 is not listening: `of` is Self, and the event is about p2",
        ),
        (
            {"cards": {"apple": {"rules": [HEARS]}}, "p2": {"deck": ["apple", "apple"]}},
            "card:apple.rules[0] of p2 is not listening: it is in deck, and works only in ",
        ),
        (
            {"statuses": SILENCE, "p2": {"rules": [HEARS], "statuses": {"silence": 1}}},
            f"actor:p2_kind.rules[0] of p2 {SKIPPED}a status suppresses it",
        ),
        (
            {"pet": UNIT | {"onField": False}},
            f"actor:pet_kind.rules[0] of pet {SKIPPED}its actor is on the bench",
        ),
        (
            {"p3": {"vigor": 0, "rules": [HEARS | {"of": "Anyone"}]}},
            f"actor:p3_kind.rules[0] of p3 {SKIPPED}its actor is defeated",
        ),
        (
            marked(
                on(
                    "damage.taken",
                    {"type": "END_ENCOUNTER", "result": "Draw"},
                    condition="source.resources.vigor.current < 30",
                ),
                HEARS,
            ),
            "status:mark.rules[1] of p2 is not tried: the encounter ended first",
        ),
    ],
)
def test_a_trace_says_why_a_rule_did_not_fire(game, line):
    lines = trace(JAB, JAB, **game)
    assert any(one.startswith(line) for one in lines), lines


def test_a_trace_shows_each_commit():
    lines = trace(JAB, {"do": "END_TURN"}, mode={"turnOrder": {"kind": "Simultaneous"}})
    assert [line for line in lines if " commits " in line] == [
        "p1 commits card:jab on p2",
        "p2 commits END_TURN",
    ]


def test_a_trace_shows_a_change_of_commander():
    lines = trace(
        {"effects": [{"type": "ALTER", "target": "pet", "commander": "p1"}]}, pet={"commander": "p2"}
    )
    assert "pet: commander p2 -> p1" in lines


def test_a_trace_shows_what_rules_that_act_first_do():
    def before(*effects, **fields):
        return {"before": "damage.taken", "effects": effects, **fields}

    halves = before({"type": "AMEND", "values": {"amount": "event.amount / 2"}})
    rules = (
        before(SPARK, condition="event.amount > 9"),
        halves,
        before(hit(0), {"type": "CANCEL"}),
        before(SPARK),
    )
    lines = trace(**marked(*rules))
    for line in (
        "status:mark.rules[0] of p2 does not fire before damage.taken: its condition is false",
        "status:mark.rules[1] of p2 fires before damage.taken",
        "damage.taken is amended: amount = 3",
        "status:mark.rules[2] of p2 is not tried: its own effects caused this",
        "damage.taken is cancelled",
        "status:mark.rules[3] of p2 is not tried",
    ):
        assert line in lines


def test_a_trace_has_the_cost_that_was_paid_and_not_those_of_other_moves():
    cheap = {
        "influences": [
            {"channel": "cost", "bucket": "flat", "value": -1},
            {"bucket": "flat", "value": 1, "requiredTags": ["fire"]},
        ]
    }
    cards = {"jab": {"cost": {"spark": 2}}, "apple": skill(heal(1), cost={"spark": 3}, tags=["fire"])}
    pipelines = {"price": {"channel": "cost", "buckets": [{"bucketId": "flat", "operation": "Add"}]}}
    lines = trace(
        statuses={"cheap": cheap},
        cards=cards,
        pipelines=pipelines,
        p1={"hand": ["apple", "jab"], "statuses": {"cheap": 1}},
    )
    assert [line for line in lines if line.startswith("cost of")] == [
        "cost of p1's jab on p2, with tags [resource.spark]: 2 -> 1"
    ]
    assert "status:cheap of p1 is left out: it requires the tag fire" in lines


def test_a_trace_has_the_values_behind_a_refusal_and_a_fault():
    cards = {"jab": {"condition": "source.row > 0"}, "apple": attack(hit("1 / source.row"))}
    steps = JAB | {"refused": True}, {"play": "apple", "refused": "content_fault"}
    lines = trace(*steps, cards=cards, p1={"hand": ["jab", "apple"]})
    assert "card:jab.condition: `source.row > 0` is false, where source.row = 0" in lines
    assert "card:apple.effects[0].amount: `1 / source.row` fails, where source.row = 0" in lines


@pytest.mark.parametrize("pack", ["duel", "crypt", "warlords"])
def test_a_traced_scenario_still_passes(pack):
    tracer = Tracer(shipped_rules(pack).pack)
    results = run_scenarios(tracer.rules)
    assert results == {scenario.scenario_id: [] for scenario in tracer.rules.pack.scenarios}
