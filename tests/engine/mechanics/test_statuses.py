import pytest

from tests.engine.table import cast, hit, note, on, refused, skill


def apply(id="hex", **fields):
    return {"type": "APPLY_STATUS", "statusId": id, **fields}


def remove(id="hex", **fields):
    return {"type": "REMOVE_STATUS", "statusId": id, **fields}


@pytest.mark.parametrize(
    ("policy", "expected"),
    [
        ("Stack", [("hex", 5, 4)]),
        ("Refresh", [("hex", 3, 4)]),
        ("Extend", [("hex", 3, 5)]),
        ("Replace", [("hex", 2, 4)]),
        ("Ignore", [("hex", 3, 1)]),
        ("Independent", [("hex", 3, 1), ("hex", 2, 4)]),
    ],
)
def test_each_policy_for_applying_a_status_again(policy, expected):
    game = cast(
        apply(stacks=3, duration=1), apply(stacks=2, duration=4), statuses={"hex": {"reapply": policy}}
    )
    assert game.statuses("p2") == expected


@pytest.mark.parametrize(("policy", "duration"), [("Stack", 4), ("Refresh", 4), ("Replace", 1)])
def test_only_replacing_shortens_a_status(policy, duration):
    game = cast(apply(duration=4), apply(duration=1), statuses={"hex": {"reapply": policy}})
    assert game.statuses("p2")[0][2] == duration


def test_stacks_stop_at_the_most():
    assert cast(apply(stacks=2, repeat=2), statuses={"hex": {"maxStacks": 3}}).statuses("p2") == [
        ("hex", 3, None)
    ]
    assert cast(apply(stacks=9), statuses={"hex": {"maxStacks": 3}}).statuses("p2") == [("hex", 3, None)]


@pytest.mark.parametrize("fields", [{"stacks": 0}, {"stacks": -2}, {"duration": 0}])
def test_no_stacks_or_no_duration_applies_nothing(fields):
    game = cast(apply(**fields, children=[note(1)]), statuses={"hex": {}})
    assert (game.statuses("p2"), game.notes) == ([], [])


def test_a_duration_runs_down_at_the_end_of_its_owners_turns():
    game = cast(apply(), statuses={"hex": {"duration": 2}})
    assert [game.end_turn().statuses("p2") for _ in range(4)] == [
        [("hex", 1, 2)],
        [("hex", 1, 1)],
        [("hex", 1, 1)],
        [],
    ]


def test_poison_bites_at_the_start_of_the_turn_and_then_fades():
    poison = {"decay": 1, "tick": "START_TURN", "rules": [on("turn.started", hit("self.stacks"))]}
    game = cast(apply(stacks=2), statuses={"hex": poison})
    assert (game.end_turn().current("p2"), game.statuses("p2")) == (38, [("hex", 1, None)])
    assert (game.end_turn(4).current("p2"), game.statuses("p2")) == (37, [])


def test_strength_adds_its_stacks_to_each_blow():
    strength = {"influences": [{"bucket": "flat", "value": "self.stacks", "requiredTags": ["effect.damage"]}]}
    assert (
        cast(apply(stacks=3, target="source"), hit(1, repeat=2), statuses={"hex": strength}).current("p2")
        == 32
    )


def test_a_stun_leaves_only_the_end_of_the_turn_until_it_wears_off():
    stun = {"duration": 1, "displayName": "Stun", "constraints": [{}]}
    game = cast(apply(), statuses={"hex": stun}, p2={"hand": ["jab"]}).end_turn()
    assert [action["type"] for action in game.legal("p2")] == ["END_TURN"]
    with refused("Stun forbids it"):
        game.play("p2", "jab", "p1")
    assert game.end_turn(2).play("p2", "jab", "p1").current("p1") == 34


@pytest.mark.parametrize(
    ("constraint", "left"),
    [
        ({"actionTypes": ["PLAY_CARD"]}, ["hum"]),
        ({"actionTypes": ["EXECUTE_ACTION"]}, ["apple", "bean"]),
        ({"tags": ["fruit", "song"]}, ["bean"]),
        ({"actionTypes": ["PLAY_CARD"], "tags": ["fruit", "song"]}, ["bean", "hum"]),
        ({"condition": "card.definitionId == 'bean' and self.stacks == 2"}, ["apple", "hum"]),
    ],
)
def test_a_constraint_forbids_what_it_matches(table, constraint, left):
    game = table(
        cards={"apple": {"tags": ["fruit"]}},
        abilities={"hum": skill(note(1), tags=["song"])},
        statuses={"hex": {"constraints": [constraint]}},
        p1={"hand": ["apple", "bean"], "abilities": ["hum"], "statuses": {"hex": 2}},
    )
    entities, payloads = game.view("p1")["entities"], [a["payload"] for a in game.legal("p1")[:-1]]
    assert [p.get("actionId") or entities[p["cardInstanceId"]]["definitionId"] for p in payloads] == left


def test_a_constraint_gives_its_own_reason():
    with refused("Not now"):
        cast(statuses={"hex": {"constraints": [{"reason": "Not now"}]}}, p1={"statuses": {"hex": 1}})


def test_a_status_removed_before_its_turn_does_not_fire(table):
    statuses = {
        "cure": {"rules": [on("turn.started", remove())]},
        "hex": {"rules": [on("turn.started", hit(5))]},
    }
    assert table(statuses=statuses, p1={"statuses": {"cure": 1, "hex": 1}}).current("p1") == 40


@pytest.mark.parametrize(
    ("event", "tick", "turns"), [("turn.ended", "END_TURN", 1), ("turn.started", "START_TURN", 0)]
)
def test_a_status_just_applied_loses_no_duration_at_that_boundary(table, event, tick, turns):
    game = table(
        statuses={"hex": {"duration": 1, "tick": tick}},
        p1={"rules": [on(event, apply(), limit={"per": "Run"})]},
    )
    assert game.end_turn(turns).statuses("p1") == [("hex", 1, 1)]
    assert game.end_turn(2).statuses("p1") == []


def test_removing_takes_some_stacks_or_all():
    hexed = {"statuses": {"hex": {}}, "p2": {"statuses": {"hex": 5}}}
    assert cast(remove(stacks=2), **hexed).statuses("p2") == [("hex", 3, None)]
    assert cast(remove(stacks=9), **hexed).statuses("p2") == cast(remove(), **hexed).statuses("p2") == []


def test_independent_copies_count_together_and_the_oldest_goes_first():
    effects = apply(stacks=2), apply(stacks=3), note("target.statuses.hex"), remove(stacks=3)
    game = cast(*effects, statuses={"hex": {"reapply": "Independent"}})
    assert (game.notes, game.statuses("p2")) == ([5], [("hex", 2, None)])


@pytest.mark.parametrize(
    ("fields", "left"),
    [
        ({}, ["curse"]),
        ({"count": 1}, ["boon", "curse", "rot"]),
        ({"statusTags": ["bad"]}, ["boon", "curse"]),
        ({"statusTags": ["bad", "wet"]}, ["ache", "boon", "curse"]),
    ],
)
def test_a_dispel_takes_the_oldest_dispellable_statuses_with_its_tags(fields, left):
    statuses = {"ache": {"tags": ["bad"]}, "boon": {}, "curse": {"tags": ["bad"], "dispellable": False}}
    statuses["rot"] = {"tags": ["bad", "wet"]}
    dispel = {"type": "DISPEL", "children": [note("result")], **fields}
    game = cast(dispel, statuses=statuses, p2={"statuses": dict.fromkeys(statuses, 1)})
    assert ([id for id, *_ in game.statuses("p2")], game.notes) == (left, [4 - len(left)])


def test_a_status_can_act_as_it_runs_out():
    bomb = {"duration": 1, "rules": [on("status.removed", hit(9), of="Self")]}
    assert cast(apply(), statuses={"hex": bomb}).end_turn(2).current("p2") == 31


def test_a_status_can_remember_who_applied_it():
    mark = {"type": "ALTER", "target": "result", "attributes": {"by": "source"}}
    leech = {"rules": [on("turn.started", note("self.attributes.by"))]}
    assert cast(apply(children=[mark]), statuses={"hex": leech}).end_turn().notes == ["p1"]


def test_destroying_a_status_removes_it():
    game = cast(apply(), {"type": "DESTROY", "target": "target.zones.statuses"}, statuses={"hex": {}})
    assert (game.statuses("p2"), len(game.frames("status.removed"))) == ([], 1)


def test_everyone_sees_stacks_and_duration_as_resources():
    game = cast(apply(stacks=2), statuses={"hex": {"duration": 3, "maxStacks": 5}})
    assert game.view()["entities"][game.handle("p2", "hex", "statuses")]["resources"] == {
        "stacks": {"current": 2, "minimum": 0, "maximum": 5},
        "duration": {"current": 3, "minimum": 0, "maximum": 3},
    }


def test_a_definition_and_a_participant_both_give_starting_statuses(table):
    game = table(
        statuses={"ache": {}, "boon": {}},
        entities={"p1_kind": {"statuses": {"ache": 1, "boon": 2}}},
        p1={"statuses": {"ache": 3}},
    )
    assert game.statuses("p1") == [("ache", 3, None), ("boon", 2, None)]


def test_the_frame_of_an_applied_status_names_its_cause():
    game = cast({"type": "APPLY_STATUS", "statusId": "hex"}, statuses={"hex": {}})
    assert game.frames("status.applied")[0]["causeId"] == game.handle("p1", "spell", "discard")
