import pytest

from tests.engine.table import gain, on, refused, set_table, skill
from tiltyard_engine.model.state import OWNER, SYSTEM

ADD, SET = "SANDBOX_ADD_CARD", "SANDBOX_SET_RESOURCE"
EDITS = [(ADD, {"cardId": "jab"}), (SET, {"resourceId": "spark", "value": 9})]


def sandbox(mode=None, **keywords):
    return set_table(mode={"sandbox": True, **(mode or {})}, **keywords)


@pytest.mark.parametrize(("type", "payload"), EDITS)
@pytest.mark.parametrize(
    "mode", [{}, {"solo": True}, {"allowsParticipants": True, "allowsRevisionChange": True}]
)
def test_no_other_mode_takes_an_edit(mode, type, payload):
    game = set_table(mode=mode, p2={"ai": True})
    with refused("only a sandbox mode", "forbidden"):
        game.send("p1", type, **payload)
    with refused("only a seat", "forbidden"):
        game.send(OWNER, type, **payload)
    with refused("unknown type", "malformed"):
        game.send(SYSTEM, type, **payload)


def test_any_seat_adds_a_card_that_only_its_holder_sees():
    game = sandbox(cards={"jab": {"upgrades": [{}]}})
    game.send("p2", ADD, cardId="jab", upgrade=1, holderId="p1")
    assert game.frames(viewer="p2") == [
        {"type": "sandbox.edited", "actorId": "p2"},
        {"type": "entity.created", "to": "p1/hand", "count": 1},
    ]
    assert game.read("first(p1.zones.hand).upgrade") == 1
    game.send("p2", ADD, cardId="apple", zoneId="deck").play("p1", "jab", "p2")
    assert (game.zone("p2", "deck"), game.current("p2")) == (["apple"], 34)


def test_a_resource_is_set_within_its_bounds_and_its_rules_and_thresholds_apply():
    heard = on("resource.changed", gain("ward", 1), condition="event.resourceId == 'spark'")
    game = sandbox(p2={"rules": [heard]})
    game.send("p1", SET, entityId="p2", resourceId="spark", value=50)
    assert game.resources("p2") == {"vigor": 40, "spark": 10, "ward": 1}
    game.send("p2", SET, resourceId="spark", field="Maximum", value=20)
    assert game.pool("p2", "spark") == (10, 0, 20)
    game.send("p1", SET, entityId="p2", resourceId="vigor", value=0)
    assert game.outcome["winners"] == ["p1"]


@pytest.mark.parametrize(
    ("type", "payload", "words"),
    [
        (ADD, {"cardId": "jabb"}, "did you mean 'jab'?"),
        (ADD, {"cardId": "jab", "upgrade": -1}, "jab has no upgrade -1"),
        (ADD, {"cardId": "jab", "zoneId": "statuses"}, "unknown zone for cards"),
        (ADD, {"cardId": "jab", "holderId": "p1@1"}, "only an actor or the table"),
        (ADD, {"cardId": "jab", "holderId": "$run"}, "sees nothing"),
        (ADD, {"cardId": "jab"}, "that zone is full"),
        (SET, {"resourceId": "sprak", "value": 1}, "did you mean 'spark'?"),
        (SET, {"entityId": "p2@1", "resourceId": "spark", "value": 1}, "sees nothing"),
        (SET, {"entityId": "p3", "resourceId": "vigor", "value": 1}, "p3 is defeated"),
    ],
)
def test_a_bad_edit_is_refused(type, payload, words):
    mode = {"zones": [{"zoneId": "hand", "owner": "Order", "capacity": 1}]}
    game = sandbox(mode, p1={"hand": ["jab"]}, p2={"hand": ["jab"]}, p3={"vigor": 0})
    with refused(words):
        game.send("p1", type, **payload)


@pytest.mark.parametrize(("type", "payload"), EDITS)
def test_an_edit_waits_for_an_open_choice(type, payload):
    game = sandbox(cards={"ask": skill({"type": "CHOOSE", "options": "[1, 2]"})}, p1={"hand": ["ask"]})
    with refused("a choice must be made first"):
        game.play("p1", "ask").send("p1", type, **payload)
