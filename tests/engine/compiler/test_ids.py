"""Id fields that hold a formula."""

import pytest

from tests.engine.table import cast, hit, note, on, refused, rules_of, set_table, skill
from tiltyard_content.faults import InvalidPack
from tiltyard_engine.live_numbers import live_numbers

STATUSES = {"burn": {}, "on-fire": {}, "old.wound": {}, "x": {}}


def let(name, value):
    return {"type": "LET", "name": name, "value": value}


def apply(status_id, **fields):
    return {"type": "APPLY_STATUS", "statusId": status_id, **fields}


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("kept", "burn"),
        ("x", "x"),
        ("on-fire", "on-fire"),
        ("old.wound", "old.wound"),
        ("'old' + '.wound'", "old.wound"),
        ("kept if round else x", "burn"),
        ("self.attributes.gives", "on-fire"),
    ],
)
def test_a_known_id_is_that_id_and_any_other_formula_is_worked_out(text, status):
    effects = let("kept", "'burn'"), let("x", "'burn'"), apply(text)
    game = cast(*effects, statuses=STATUSES, spell={"attributes": {"gives": "on-fire"}})
    assert game.statuses("p2") == [(status, 1, None)]


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("brun", "unknown status 'brun'; did you mean 'burn'?"),
        ("on-fier", "unknown status 'on-fier'; did you mean 'on-fire'?"),
        ("on fire", "unknown status 'on fire'; did you mean 'on-fire'?"),
        ("old.wuond", "unknown status 'old.wuond'; did you mean 'old.wound'?"),
        ("'burn' if round else 'brun'", "unknown status 'brun'; did you mean 'burn'?"),
        ("slef.definitionId", "unknown variable 'slef'; did you mean 'self'?"),
        ("self.definitionID", "unknown property 'definitionID'; did you mean 'definitionId'?"),
        ("source", "wrong type: `source` gives an entity (an actor), and a text is needed here"),
    ],
)
def test_a_mistake_is_named(text, fault):
    with pytest.raises(InvalidPack) as caught:
        rules_of(statuses=STATUSES, cards={"apple": skill(apply(text))})
    assert [one.message for one in caught.value.faults] == [fault]


@pytest.mark.parametrize(
    "effect",
    [
        apply("id"),
        {"type": "REMOVE_STATUS", "statusId": "id"},
        hit(1, targetResource="id"),
        {"type": "CREATE", "id": "id"},
        {"type": "PERFORM", "id": "id"},
        {"type": "SPAWN", "definitionId": "id"},
        {"type": "MOVE", "target": "self", "zone": "id"},
        {"type": "GOTO_PHASE", "phaseId": "id"},
        {"type": "CALL", "macroId": "id"},
        {"type": "ALTER", "sideId": "id + ''"},
    ],
    ids=lambda effect: effect["type"],
)
@pytest.mark.parametrize("value", ["stack", ["stack"]])
def test_an_unknown_id_in_play_is_a_fault_of_content(effect, value):
    with refused("caused a", "content_fault") as caught:
        cast(let("id", "self.attributes.id"), effect, spell={"attributes": {"id": value}})
    assert "stack" not in caught.value.message


def test_only_the_designer_is_told_the_unknown_id():
    with refused("caused a use of an id that no status has", "content_fault") as caught:
        cast(apply("self.attributes.id"), spell={"attributes": {"id": "brun"}}, statuses=STATUSES)
    assert caught.value.detail == f"{caught.value.message} (unknown status 'brun'; did you mean 'burn'?)"
    assert "brun" not in caught.value.message


def test_cards_are_made_performed_and_moved_each_to_its_own_zone():
    game = cast(
        {"type": "CREATE", "id": "self.definitionId", "zone": "'de' + 'ck'"},
        {"type": "PERFORM", "id": "'j' + 'ab'", "targets": "targets"},
        {"type": "MOVE", "target": "source.zones.hand", "zone": "target.attributes.home"},
        {"type": "SHUFFLE", "zone": "first(source.zones.exhaust).zone"},
        cards={"apple": {"attributes": {"home": "deck"}}, "bean": {"attributes": {"home": "exhaust"}}},
        p1={"hand": ["apple", "bean"]},
    )
    assert (game.zone("p1", "deck"), game.zone("p1", "exhaust")) == (["spell", "apple"], ["bean"])
    assert (game.current("p2"), game.frames("zone.shuffled")[0]["zone"]) == (34, "p1/exhaust")


def test_a_card_summons_the_actor_of_its_own_id_on_a_side_that_a_formula_gives():
    game = cast(
        {"type": "SPAWN", "definitionId": "self.definitionId", "commander": "source"},
        {"type": "SPAWN", "definitionId": "self.definitionId", "sideId": "targets[0].side"},
        {"type": "SPAWN", "definitionId": "spell", "sideId": "enemies.north"},
        entities={"spell": {}},
    )
    assert game.read("[a.side for a in actors if a.definitionId == 'spell']") == ["p1", "p2", "enemies.north"]


def test_a_formula_picks_the_macro_the_phase_and_the_status_to_remove():
    game = cast(
        {"type": "CALL", "macroId": "'on_' + self.definitionId"},
        {"type": "REMOVE_STATUS", "statusId": "first(target.zones.statuses).definitionId"},
        {"type": "GOTO_PHASE", "phaseId": "'end' if round else phase"},
        macros={"on_spell": {"effects": [note(1)]}},
        statuses=STATUSES,
        p2={"statuses": {"burn": 2}},
    )
    assert (game.notes, game.statuses("p2"), game.awaited) == ([1], [], ("p2",))


def test_a_macro_that_takes_other_arguments_is_a_fault():
    with refused("takes other arguments", "content_fault"):
        cast({"type": "CALL", "macroId": "'m' + ''"}, macros={"m": {"parameters": ["n"], "effects": []}})


@pytest.mark.parametrize(
    ("event", "effect", "read"),
    [
        ("damage.taken", hit(2, targetResource="table.attributes.id"), "3 - p2.resources.spark.current"),
        ("status.applied", apply("table.attributes.id", stacks=2), "p2.statuses.spark"),
    ],
)
def test_the_id_is_worked_out_once_before_the_rules_that_act_first(event, effect, read):
    change = {"type": "ALTER", "target": "table", "attributes": {"id": "'ward'"}}
    rule = {"before": event, "effects": [change, {"type": "CHOOSE", "options": "[1, 2]"}]}
    statuses = {"spark": {}, "ward": {}}
    game = cast(effect, mode={"attributes": {"id": "spark"}}, statuses=statuses, p2={"rules": [rule]})
    assert game.choose("p2", 1).read(read) == 2


def test_the_resource_that_a_formula_gives_is_among_the_tags_in_play_and_in_live_numbers():
    hits = (
        hit(1, targetResource="'vi' + 'gor'"),
        hit(2, targetResource="'vi' + 'gor'", chance=0, tags=["rare"]),
    )
    p1 = {"hand": ["apple"], "rules": [on("damage.taken", note("[event.resourceId, event.amount]"))]}
    p1["influences"] = [{"bucket": "flat", "value": 5, "requiredTags": ["resource.vigor"]}]
    game = set_table(cards={"apple": skill(*hits, description="{damage} {rare}")}, p1=p1)
    (numbers,) = live_numbers(game.rules, game.state, "p1")["entities"].values()
    assert (numbers["damage"]["value"], numbers["rare"]["value"]) == (6, 7)
    assert game.play("p1", "apple").notes == [["vigor", 6]]
