"""A status can be on a card, a relic or an ability, and goes wherever that goes."""

import pytest

from tests.engine.table import hit, note, on, refused
from tiltyard_engine import Views, sample

SHARP = {"influences": [{"bucket": "flat", "value": "self.stacks"}]}


def apply(target="p1.zones.hand[0]", **fields):
    return {"type": "APPLY_STATUS", "statusId": "sharp", "target": target, **fields}


@pytest.fixture
def sharpened(table):
    def make(status=SHARP, stacks=2, **keywords):
        content = {"statuses": {"sharp": status}, "p1": {"hand": ["jab", "jab"]}}
        return table(**content | keywords).arrange(apply(stacks=stacks))

    return make


def statuses_seen(game, viewer):
    view = game.view(viewer)
    return [entity["zone"] for entity in view["entities"].values() if entity["kind"] == "status"]


@pytest.mark.parametrize("zone", ["hand", "relics", "abilities"])
@pytest.mark.parametrize("removal", [{"type": "REMOVE_STATUS", "statusId": "sharp"}, {"type": "DISPEL"}])
def test_a_status_goes_on_and_comes_off_the_target_and_not_its_owner(table, zone, removal):
    p1 = {"hand": ["apple"], "relics": ["urn"], "abilities": ["calm"]}
    game = table(statuses={"sharp": {}}, relics={"urn": {}}, abilities={"calm": {}}, p1=p1)
    bearer = f"p1.zones.{zone}[0]"
    game.arrange(apply(bearer), apply(bearer))
    stacks = f"[{bearer}.statuses.sharp, p1.statuses.sharp]"
    assert (game.read(stacks), game.read(f"{bearer}.zones.statuses[0].bearer == {bearer}")) == ([2, 0], True)
    assert game.arrange(removal | {"target": bearer}).read(stacks) == [0, 0]


def test_it_is_seen_only_with_its_card_and_follows_it(sharpened):
    game = sharpened()
    assert (statuses_seen(game, "p1"), statuses_seen(game, "p2")) == (["p1@1/statuses"], [])
    assert game.view("p1")["zones"]["p1@1/statuses"] == {"count": 1, "ids": ["p1@3"]}
    game.play("p1", "jab", target="p2")
    assert statuses_seen(game, "p1") == statuses_seen(game, "p2") == ["@1/statuses"]
    game.arrange({"type": "MOVE", "target": "p1.zones.discard", "zone": "deck"})
    assert statuses_seen(game, "p1") == []
    game.arrange({"type": "MOVE", "target": "p1.zones.deck", "zone": "hand", "holder": "p2"})
    assert (statuses_seen(game, "p2"), game.read("p2.zones.hand[0].zones.statuses[0].owner")) == (
        ["p2@1/statuses"],
        "p2",
    )


def test_its_frames_reach_only_those_who_see_the_card(table):
    hone = {"effects": [apply("source.zones.hand")]}
    game = table(statuses={"sharp": {}}, cards={"hone": hone}, p1={"hand": ["hone", "jab"]}).play(
        "p1", "hone"
    )
    assert [frame["targetId"] for frame in game.frames("status.applied", "p1")] == ["p1@2"]
    assert game.frames("status.applied", "p2") == []


def test_its_influences_and_constraints_bear_on_its_own_card_only(sharpened):
    game = sharpened()
    assert game.send("p1", "PLAY_CARD", cardInstanceId="p1@2", targetIds=["p2"]).current("p2") == 34
    assert game.play("p1", "jab", target="p2").current("p2") == 26
    game = sharpened({"constraints": [{"reason": "Frozen"}]})
    with refused("Frozen"):
        game.play("p1", "jab", target="p2")
    assert [action["payload"].get("cardInstanceId") for action in game.legal("p1")] == ["p1@2", None]


def test_its_rules_work_where_its_card_s_would(sharpened):
    rules = [on("turn.ended", note("'anywhere'")), on("turn.ended", note("self.bearer.zone"), zones=["hand"])]
    assert sharpened({"rules": rules}).end_turn().notes == ["hand"]


def test_it_ticks_in_the_turn_of_its_card_s_owner(sharpened):
    game = sharpened({"decay": 1})
    assert [game.end_turn().read("p1.zones.hand[0].statuses.sharp") for _ in range(3)] == [1, 1, 0]


def test_it_leaves_the_game_with_its_card(sharpened):
    game = sharpened().arrange({"type": "DESTROY", "target": "p1.zones.hand"}, hit(0))
    assert (statuses_seen(game, "p1"), "p1@1/statuses" in game.view("p1")["zones"]) == ([], False)


def test_a_sample_has_it_too(sharpened):
    game = sharpened()
    game.state = sample(game.rules, game.view("p1"))
    assert Views(game.rules, game.state).view("p1") == game.view("p1")
    assert game.read("p1.zones.hand[0].statuses.sharp") == 2
