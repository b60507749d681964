import pytest

from tests.engine.table import cast, gain, heal, hit, note, on
from tiltyard_engine.kernel.events import EVENTS

FIELD = {"zones": [{"zoneId": "field", "owner": "Order", "others": "Order", "active": True}]}


def saying(word, event="round.started", **fields):
    return {"rules": [on(event, note(repr(word)), **fields)]}


def test_rules_run_by_priority_then_seat_zone_position_and_index(table):
    twice = {"rules": saying("relic, first rule")["rules"] + saying("relic, second rule")["rules"]}
    game = table(
        mode=FIELD | saying("mode"),
        encounter=saying("encounter"),
        abilities={"knack": saying("ability")},
        relics={"urn": twice, "crown": saying("high", priority=1), "boot": saying("low", priority=-1)},
        statuses={"hex": saying("status")},
        cards={"apple": saying("second card"), "bean": saying("first card")},
        p1={
            "field": ["bean", "apple"],
            "statuses": {"hex": 1},
            "relics": ["boot", "urn"],
            "abilities": ["knack"],
            **saying("p1"),
        },
        p2={"relics": ["crown"], **saying("p2")},
    )
    assert game.notes == [
        *("high", "mode", "encounter", "p1", "ability", "relic, first rule", "relic, second rule", "status"),
        *("first card", "second card", "p2", "low"),
    ]


def test_a_rule_runs_between_the_effect_that_set_it_off_and_the_next():
    assert cast(hit(1), note("'next'"), p2=saying("rule", "damage.taken")).notes == ["rule", "next"]


def test_what_a_rule_sets_off_runs_before_the_next_rule():
    rules = [on("damage.taken", heal(1)), on("damage.taken", note(2)), on("healing.received", note(1))]
    assert cast(hit(1), p2={"rules": rules}).notes == [1, 2]


@pytest.mark.parametrize(
    ("of", "heard"),
    [
        ("Owner", ["p1"]),
        ("Allies", ["p1", "pal"]),
        ("Enemies", ["p2"]),
        ("Anyone", ["p1", "p2", "pal", "monk"]),
        ("Self", []),
    ],
)
def test_a_rule_hears_events_that_concern_whom_it_names(of, heard):
    game = cast(
        hit(1, target="actors"),
        relics={"ear": {"rules": [on("damage.taken", note("event.actor"), of=of)]}},
        mode={"relations": [{"sides": ["p1", "monk"], "relation": "Neutral"}]},
        p1={"relics": ["ear"]},
        pal={"side": "p1"},
        monk={},
    )
    assert game.notes == heard


def test_a_card_hears_about_itself_wherever_it_is():
    cards = {"apple": {"rules": [on("card.drawn", note("self.index"), of="Self")]}}
    assert cast(
        {"type": "DRAW", "amount": 2}, cards=cards, p1={"deck": ["bean", "apple", "apple"]}
    ).notes == [1]


@pytest.mark.parametrize(("zones", "heard"), [([], ["field"]), (["hand", "discard"], ["discard", "hand"])])
def test_a_cards_rule_works_in_active_zones_or_in_those_that_it_lists(table, zones, heard):
    apple = {"rules": [on("turn.started", note("self.zone"), zones=zones)]}
    everywhere = {zone: ["apple"] for zone in ("field", "hand", "discard", "deck")}
    assert sorted(table(mode=FIELD, cards={"apple": apple}, p1=everywhere).notes) == heard


def test_a_rule_can_hear_several_events(table):
    game = table(p1={"rules": [on(["turn.started", "turn.ended"], note("event.name"))]}).end_turn()
    assert game.notes == ["turn.started", "turn.ended"]


def test_a_rule_acts_for_its_owner_and_a_modes_for_whom_the_event_concerns():
    rule = {"rules": [on("damage.taken", note("[owner, source, target]"), of="Anyone")]}
    assert cast(hit(1), mode=rule, p1=rule).notes == [["table", "p2", "p2"], ["p1", "p1", "p1"]]


def test_a_condition_is_tested_when_the_rules_turn_comes():
    rule = on("damage.taken", gain("ward", 1), condition="resources.ward.current == 0")
    assert cast(hit(1), p2={"rules": [rule, rule]}).current("p2", "ward") == 1


def test_a_limit_counts_only_the_times_that_a_rule_fired():
    rule = on("damage.taken", note("event.amount"), condition="event.amount > 1", limit={"times": 2})
    game = cast(hit(1), hit(2), hit(3), hit(4), p1={"hand": ["jab"]}, p2={"rules": [rule]})
    assert game.end_turn(2).play("p1", "jab", "p2").notes == [2, 3, 6]


def test_a_fallen_actors_rules_hear_only_of_its_fall():
    rules = [on(["actor.defeated", "turn.ended"], note("event.name"), of="Anyone")]
    assert cast(hit(40), p2={"rules": rules}, p3={}).end_turn().notes == ["actor.defeated"]


def test_a_fired_rule_is_told_by_its_id_and_name():
    game = cast(hit(1), p2=saying("ow", "damage.taken", ruleId="cry", name="Cry out"))
    assert game.frames("rule.triggered") == [
        {"type": "rule.triggered", "ruleId": "cry", "name": "Cry out", "entityId": "p2"}
    ]


def test_dealing_the_cards_raises_no_events(table):
    mode = {
        "cards": {"openingHand": 1},
        "rules": [on(["card.drawn", "zone.shuffled", "entity.created"], note(1))],
    }
    assert table(mode=mode, p1={"shuffled": ["apple"]}).notes == []


HAND = "target.zones.hand"
BLOW = {"resourceId": "vigor", "amount": 5, "absorbed": 0, "source": "p1", "target": "p2"}
PLAY = {"actionId": "spell", "tags": [], "targets": ["p2"]}
# An effect on p2, and then whom the event concerns, the definition of its entity, and its fields.
RAISED = {
    "action.played": (hit(1), "p1", "spell", PLAY),
    "action.resolved": (hit(1), "p1", "spell", PLAY),
    "damage.dealt": (hit(5), "p1", "spell", BLOW | {"tags": ["effect.damage", "resource.vigor"]}),
    "damage.taken": (hit(5), "p2", "p2_kind", BLOW | {"cause.definitionId": "spell"}),
    "healing.received": (heal(50), "p2", "p2_kind", BLOW | {"amount": 10}),
    "resource.changed": (
        hit(5),
        "p2",
        "p2_kind",
        {"field": "Current", "before": 30, "after": 25, "source": "p1"},
    ),
    "status.applied": (
        {"type": "APPLY_STATUS", "statusId": "hex", "stacks": 2},
        "p2",
        "hex",
        {"statusId": "hex", "stacks": 2, "source": "p1"},
    ),
    "status.removed": ({"type": "DISPEL"}, "p2", "hex", {"statusId": "hex"}),
    "card.drawn": ({"type": "DRAW", "target": "target"}, "p2", "bean", {}),
    "card.discarded": ({"type": "DISCARD", "target": HAND}, "p2", "apple", {}),
    "card.exhausted": ({"type": "EXHAUST", "target": HAND}, "p2", "apple", {}),
    "zone.changed": ({"type": "DESTROY", "target": HAND}, "p2", "p2_kind", {"zoneId": "hand"}),
    "zone.shuffled": (
        {"type": "SHUFFLE", "target": "target", "zone": "deck"},
        "p2",
        "p2_kind",
        {"zoneId": "deck"},
    ),
    "entity.created": (
        {"type": "CREATE", "target": "target", "id": "corn"},
        "p2",
        "corn",
        {"zoneId": "hand"},
    ),
    "entity.moved": (
        {"type": "MOVE", "target": HAND, "zone": "deck"},
        "p2",
        "apple",
        {"zoneId": "deck", "fromZoneId": "hand"},
    ),
    "entity.altered": ({"type": "ALTER", "target": HAND, "addTags": ["ripe"]}, "p2", "apple", {}),
    "entity.destroyed": ({"type": "DESTROY", "target": HAND}, "p2", "apple", {"zoneId": "hand"}),
    "actor.spawned": ({"type": "SPAWN", "definitionId": "p1_kind"}, "p1_kind_1", "p1_kind", {}),
    "actor.falling": (hit(99), "p2", "p2_kind", {"source": "p1"}),
    "actor.defeated": ({"type": "DESTROY"}, "p2", "p2_kind", {"source": "p1"}),
    "actor.revived": (
        {"type": "DESTROY", "children": [{"type": "REVIVE"}]},
        "p2",
        "p2_kind",
        {"source": "p1"},
    ),
    "draw.failed": ({"type": "DRAW", "target": "target", "amount": 2}, "p2", "p2_kind", {"reason": "empty"}),
    "field.left": ({"type": "ALTER", "onField": False}, "p2", "p2_kind", {}),
    "field.entered": (
        {"type": "ALTER", "onField": False, "children": [{"type": "ALTER", "onField": True}]},
        "p2",
        "p2_kind",
        {},
    ),
    "encounter.ended": (hit(99), "", None, {"winners": ["p1"]}),
}


@pytest.mark.parametrize("event", RAISED)
def test_an_event_is_raised_once_with_its_fields(event):
    effect, actor, definition, fields = RAISED[event]
    fields = fields | ({"entity.definitionId": definition} if definition else {})
    watch = on(
        event,
        note(f"[{', '.join(f'event.{name}' for name in fields)}]"),
        condition=f"event.actor == {actor!r}",
    )
    p2 = {"vigor": 30, "hand": ["apple"], "deck": ["bean"], "statuses": {"hex": 1}}
    assert cast(effect, mode={"rules": [watch]}, statuses={"hex": {}}, p2=p2).notes == [list(fields.values())]


def test_the_other_events_are_those_of_the_flow_the_stack_and_the_map():
    assert set(EVENTS) - set(RAISED) == {
        *("run.started", "encounter.started", "round.started", "round.ended", "turn.started", "turn.ended"),
        *("phase.started", "action.fizzled", "node.entered"),
    }


@pytest.mark.parametrize(("quiet", "told"), [(False, [None, "Cry out"]), (True, ["Cry out"])])
def test_a_mode_can_keep_unnamed_rules_quiet(quiet, told):
    rules = [on("damage.taken"), on("damage.taken", name="Cry out")]
    game = cast(hit(1), mode={"quietRules": quiet}, p2={"rules": rules})
    assert [frame.get("name") for frame in game.frames("rule.triggered")] == told


def test_a_change_of_a_resource_gives_its_reason():
    game = cast(
        hit(1),
        heal(1),
        spell={"cost": {"spark": 1}},
        mode={"rules": [on("resource.changed", note("event.reason"))]},
    )
    assert game.notes == ["cost", "damage", "heal"]
