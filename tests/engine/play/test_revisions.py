import pytest

from tests.engine.table import attack, cast, hit, refused, rules_of
from tiltyard_engine.model.state import OWNER

LIVE = {"allowsRevisionChange": True}


def move(game, sender=OWNER, mode=None, **keywords):
    return game.send(sender, "CHANGE_REVISION", rules=rules_of(mode=LIVE | (mode or {}), **keywords))


def test_a_card_in_the_hand_follows_the_new_revision(table):
    game = move(table(mode=LIVE, p1={"hand": ["jab"]}), cards={"jab": attack(hit(9))})
    assert game.play("p1", "jab", "p2").current("p2") == 31


def test_pools_keep_their_values_and_bounds(table):
    assert move(table(mode=LIVE), resources={"spark": {"defaultMax": 2}}).pool("p1", "spark") == (3, 0, 10)


def test_views_are_patched_to_what_the_new_definitions_show(table):
    assert move(table(mode=LIVE), p1={"attributes": {"title": "Sir"}}).view()["entities"]["p1"][
        "attributes"
    ] == {"title": "Sir"}


@pytest.mark.parametrize(
    "order", [{"kind": "Gauge", "resourceId": "spark"}, {"kind": "Initiative", "recompute": "Turn"}]
)
def test_a_game_goes_on_under_another_turn_order(table, order):
    assert move(table(mode=LIVE), mode={"turnOrder": order}).end_turn(3).flow["turn"] == 4


def test_a_mode_must_allow_the_change(table):
    with refused("does not let this sender change the revision", "forbidden"):
        move(table(), mode={"allowsRevisionChange": False})


def test_a_seat_may_ask_only_in_a_solo_mode(table):
    with refused("does not let this sender change the revision", "forbidden"):
        move(table(mode=LIVE), "p1")
    alone = {"mode": LIVE | {"solo": True}, "p2": {"ai": True}}
    assert move(table(**alone), "p1", **alone).frames() == [{"type": "revision.changed"}]


@pytest.mark.parametrize(
    ("old", "lack"),
    [
        ({"cards": {"gem": {}}, "p1": {"discard": ["gem"]}}, "card:gem"),
        ({"cards": {"gem": {}}, "p2": {"hand": ["gem"]}}, "a hidden card"),
        ({"resources": {"grit": {}}}, "actor:p1_kind or its resources"),
        ({"gambits": {"sly": {"rows": []}}, "p2": {"ai": "sly"}}, "the gambit 'sly'"),
        ({"mode": {"zones": [{"zoneId": "belt"}]}, "p1": {"belt": ["apple"]}}, "the zone 'belt'"),
        (
            {"mode": {"zones": [{"zoneId": "hand"}]}, "p1": {"hand": ["apple"]}},
            "the same visibility for the zone 'hand'",
        ),
        ({"mode": {"phases": [{"phaseId": id, "actions": ["END_TURN"]} for id in "abc"]}}, "the phase 'a'"),
    ],
)
def test_a_revision_that_lacks_what_the_game_holds_is_refused(table, old, lack):
    with refused(f"the revision lacks {lack}"):
        move(table(**old))


@pytest.mark.parametrize("mode", [{"priority": {}}, {}])
def test_the_revision_stays_while_an_action_or_a_choice_is_pending(mode):
    with refused("while a choice or an action is pending"):
        move(cast({"type": "CHOOSE", "options": "[1]"}, mode=LIVE | mode))
