import pytest

from tests.engine.table import attack, cast, hit, note, refused, skill
from tiltyard_engine.model.state import OWNER, SPECTATOR

UPGRADE = {"type": "ALTER", "target": "source.zones.hand[:1]", "upgrade": 1}


def test_a_played_card_is_in_play_while_it_resolves_and_then_discarded():
    game = cast(note("self.zone"))
    assert (game.notes, game.zone("p1", "hand"), game.zone("p1", "discard")) == (["play"], [], ["spell"])


def test_without_a_play_zone_a_card_goes_straight_to_its_destination():
    assert cast(note("self.zone"), mode={"cards": {"play": None}}).notes == ["discard"]


def test_a_card_can_name_its_destination():
    assert cast(spell={"destination": "exhaust"}).zone("p1", "exhaust") == ["spell"]


def test_a_card_that_moved_itself_stays_there():
    assert cast({"type": "MOVE", "target": "self", "zone": "hand"}).zone("p1", "hand") == ["spell"]


def test_a_card_can_destroy_itself_and_still_be_read():
    game = cast({"type": "DESTROY", "target": "self"}, note("[self.definitionId, exists(self)]"))
    assert (game.notes, game.zone("p1", "discard")) == ([["spell", False]], [])


def test_a_card_needs_its_condition(table):
    game = table(
        cards={"jab": {"condition": "target.resources.ward.current > 0"}},
        p1={"hand": ["jab"]},
        p3={"ward": 1},
    )
    assert [action["payload"].get("targetIds") for action in game.legal("p1")] == [["p3"], None]
    with refused("its condition does not hold"):
        game.play("p1", "jab", "p2")


def test_each_copy_has_its_own_identity_and_history(table):
    grow = {"type": "ALTER", "target": "self", "attributes": {"plays": "self.attributes.plays + 1"}}
    game = table(
        cards={"yoyo": skill(grow, note("self.attributes.plays"), destination="hand")},
        p1={"hand": ["yoyo"] * 2},
    )
    for _ in range(3):
        game.play("p1", "yoyo")
    assert game.notes == [1, 1, 2]


def test_a_limit_counts_for_each_copy(table):
    game = table(cards={"yoyo": {"destination": "hand", "limit": {}}}, p1={"hand": ["yoyo"] * 2})
    game.play("p1", "yoyo").play("p1", "yoyo")
    with refused("it is used up for this turn"):
        game.play("p1", "yoyo")


def test_a_list_of_cards_can_give_copies_their_own_state(table):
    copies = {
        "cardId": "apple",
        "count": 2,
        "attributes": {"suit": "cups"},
        "resources": {"spark": {"current": 1}},
    }
    game = table(p1={"hand": [copies, "apple"]})
    assert game.read("[[c.attributes.suit, c.resources.spark.current] for c in p1.zones.hand]") == [
        *(["cups", 1], ["cups", 1], [0, 0])
    ]


def test_an_upgrade_changes_the_base_value_of_one_copy(table):
    blade = attack(hit("values.edge"), values={"edge": 6}, upgrades=[{"values": {"edge": 9}}])
    game = table(cards={"blade": blade}, p1={"hand": ["blade", "blade"]}).arrange(UPGRADE)
    game.play("p1", "blade", "p2")
    assert game.frames("resource.changed", details=True)[0]["calculations"][0]["base"] == 9
    assert game.play("p1", "blade", "p2").current("p2") == 25


def test_each_level_builds_on_the_one_below(table):
    levels = [
        {"values": {"a": 2}, "cost": {"spark": 1}},
        {"values": {"b": 3}, "displayName": "Best", "description": "!"},
    ]
    card = skill(note("[values.a, values.b]"), values={"a": 1, "b": 1}, cost={"spark": 3}, upgrades=levels)
    game = table(cards={"c": card}, p1={"hand": [{"cardId": "c", "upgrade": 2}]}).play("p1", "c")
    assert (game.notes, game.current("p1", "spark")) == ([[2, 3]], 2)


def test_an_upgrade_can_replace_tags_targeting_effects_and_destination(table):
    level = {"tags": ["kind"], "targeting": {"from": "allies"}, "effects": [note("[target, self.tags]")]}
    jab = {"tags": ["cruel"], "upgrades": [level | {"destination": "exhaust"}]}
    game = table(cards={"jab": jab}, p1={"hand": ["jab"]}).arrange(UPGRADE).play("p1", "jab", "p1")
    assert (game.notes, game.current("p1"), game.zone("p1", "exhaust")) == ([["p1", ["kind"]]], 40, ["jab"])


@pytest.mark.parametrize(("levels", "expected"), [(5, 2), (-5, 0)])
def test_a_level_stays_among_those_that_the_card_has(table, levels, expected):
    game = table(cards={"apple": {"upgrades": [{}, {}]}}, p1={"hand": [{"cardId": "apple", "upgrade": 1}]})
    assert game.arrange(UPGRADE | {"upgrade": levels}).read("p1.zones.hand[0].upgrade") == expected


@pytest.mark.parametrize(
    ("change", "code", "words"),
    [
        ({"cardInstanceId": "p1@99"}, "illegal", "p1 has nothing with that cardInstanceId"),
        ({"cardInstanceId": "#1"}, "illegal", "p1 has nothing with that cardInstanceId"),
        ({"cardInstanceId": 7}, "malformed", "PLAY_CARD needs the text cardInstanceId"),
        ({"actorId": "p2"}, "forbidden", "this seat plays p1"),
        ({"targetIds": ["p1"]}, "illegal", "among the options"),
        ({"targetIds": ["nobody"]}, "illegal", "among the options"),
        ({"targetIds": [["p2"]]}, "illegal", "among the options"),
        ({"targetIds": []}, "illegal", "targetIds must hold 1 of the options"),
        ({"targetIds": "p2"}, "malformed", "targetIds must be a list"),
        ({"amount": 99}, "malformed", "PLAY_CARD has no field 'amount'"),
    ],
)
def test_a_bad_play_is_refused_with_its_reason(table, change, code, words):
    game = table(p1={"hand": ["jab"]})
    with refused(words, code):
        game.send("p1", "PLAY_CARD", **game.playing("p1", "jab", "p2") | change)


def test_a_card_with_no_targeting_takes_an_empty_list_and_no_other(table):
    game = table(p1={"hand": ["apple"]})
    with refused("it takes no target"):
        game.play("p1", "apple", "p2")
    assert game.play("p1", "apple", []).zone("p1", "discard") == ["apple"]


def test_a_seat_plays_only_its_own_cards_in_its_own_turn(table):
    game = table(p2={"hand": ["apple"]})
    with refused("the game is not waiting for p2"):
        game.play("p2", "apple")
    with refused("p1 has nothing with that cardInstanceId"):
        game.send("p1", "PLAY_CARD", **game.playing("p2", "apple"))


@pytest.mark.parametrize("sender", [SPECTATOR, OWNER, "table", "nobody", "p2"])
def test_only_a_seat_can_act(table, sender):
    with refused("only a seat can do that", "forbidden"):
        table(p2={"ai": True}).send(sender, "END_TURN")


def test_an_unknown_command_is_malformed(table):
    with refused("unknown type of command 'DANCE'", "malformed"):
        table().send("p1", "DANCE")
