"""Stats and auras. The scenarios of the pack `genres` have the usual cases."""

import pytest

from tests.engine.genres import genre
from tests.engine.table import attack, cast, hit, note, refused, rules_of, set_table
from tiltyard_content.faults import InvalidPack
from tiltyard_engine import preview
from tiltyard_engine.model.state import SPECTATOR

BUFF = {"buff": {"influences": [{"stat": "might", "value": "self.stacks"}]}}


def test_a_change_of_a_stat_is_in_the_view_and_has_a_frame():
    game = genre("minions", p1={"hand": ["bless"]}).play("p1", "bless", "mine")
    assert game.view()["entities"]["mine"]["stats"] == {"attack": 4, "maxHealth": 8}
    assert [(f["statId"], f["before"], f["after"]) for f in game.frames("stat.changed")] == [
        ("attack", 2, 4),
        ("maxHealth", 6, 8),
    ]


def test_the_frame_that_brings_a_unit_in_has_its_stats():
    game = genre("minions", p1={"hand": ["wolf"]})
    game.send("p1", "PLAY_CARD", **game.playing("p1", "wolf"), place=0)
    (frame,) = [frame for frame in game.update.frames(SPECTATOR) if frame["type"] == "actor.spawned"]
    wolf = frame["patch"]["entities"]["wolf_1"]
    assert (wolf["stats"]["attack"], wolf["resources"]["health"]["current"], wolf["cardId"]) == (1, 2, "wolf")


def test_a_stat_is_current_between_two_targets_of_one_effect():
    rage = {"stats": {"might": "41 - self.resources.vigor.current"}}
    game = cast(hit("source.stats.might", target="[source, source, target]"), p1=rage)
    assert [game.current("p1"), game.current("p2")] == [37, 36]


@pytest.mark.parametrize(
    ("formula", "effect", "after"),
    [
        ("table.attributes.n", {"type": "ALTER", "target": "table", "attributes": {"n": 4}}, 4),
        ("sum(e.statuses.hex for e in enemies)", {"type": "APPLY_STATUS", "statusId": "hex", "stacks": 2}, 2),
        ("count(self.zones.discard)", {"type": "GROUP"}, 1),
        ("first(enemies).resources.vigor.current", hit(5), 35),
        ("round", {"type": "GOTO_PHASE", "phaseId": "end"}, 2),
    ],
)
def test_a_stat_follows_whatever_it_reads(formula, effect, after):
    game = cast(
        effect,
        mode={"attributes": {"n": 0}},
        statuses={"hex": {}},
        p1={"stats": {"might": formula}},
        p2={"ai": True},
    )
    assert game.view()["entities"]["p1"]["stats"] == {"might": after}


def test_a_stat_has_buckets_and_can_read_another():
    influences = [{"stat": "might", "value": 1.5, "bucket": "more"}, {"stat": "might", "value": 2}]
    game = set_table(p1={"stats": {"reach": "self.stats.might + 1", "might": 3}, "influences": influences})
    assert game.read("[p1.stats.might, p1.stats.reach]") == [8, 9]


def test_a_buff_on_a_card_in_hand_lasts_until_a_zone_resets_it():
    game = cast(
        {"type": "APPLY_STATUS", "target": "source.zones.hand", "statusId": "buff", "stacks": 2},
        note("first(source.zones.hand).stats.might"),
        {"type": "EXHAUST", "target": "source.zones.hand"},
        note("first(source.zones.exhaust).stats.might"),
        mode={"zones": [{"zoneId": "exhaust", "owner": "Order", "others": "Order", "resets": True}]},
        cards={"apple": {"stats": {"might": 1}}},
        statuses=BUFF,
        p1={"hand": ["apple"]},
    )
    assert game.notes == [3, 1]


@pytest.mark.parametrize(("others", "might"), [("Order", 2), ("Count", 1)])
def test_a_hidden_card_gives_no_aura(others, might):
    game = set_table(
        mode={"zones": [{"zoneId": "field", "owner": "Order", "others": others, "active": True}]},
        cards={"apple": {"influences": [{"stat": "might", "value": 1, "affects": "allies"}]}},
        p1={"field": ["apple"], "stats": {"might": 1}},
    )
    assert game.read("p1.stats.might") == might


def test_a_hidden_card_that_an_attribute_names_counts_for_nothing():
    mark = {"type": "ALTER", "target": "source", "attributes": {"mark": "first(source.zones.hand)"}}
    p1 = {"hand": ["apple"], "attributes": {"mark": ""}}
    p1["stats"] = {"might": "self.attributes.mark.values.size if self.attributes.mark else 1"}
    game = cast(mark, cards={"apple": {"values": {"size": 7}}}, p1=p1)
    assert game.read("p1.stats.might") == 0


def test_an_aura_can_reach_a_whole_hidden_zone():
    aura = {
        "stat": "might",
        "value": 1,
        "affects": "source.zones.hand",
        "condition": "'fruit' in target.tags",
    }
    cards = {"apple": {"tags": ["fruit"], "stats": {"might": 1}}, "bean": {"stats": {"might": 1}}}
    game = set_table(cards=cards, p1={"hand": ["apple", "bean"], "influences": [aura]})
    assert game.read("[card.stats.might for card in p1.zones.hand]") == [2, 1]


def test_a_card_that_is_reset_keeps_its_stats():
    game = set_table(cards={"apple": {"stats": {"might": 2}}}, p1={"hand": ["apple"]})
    game.arrange({"type": "ALTER", "target": "p1.zones.hand", "reset": True})
    assert game.read("p1.zones.hand[0].stats.might") == 2


@pytest.mark.parametrize(
    ("p1", "message"),
    [
        ({"stats": {"a": "self.stats.b", "b": "self.stats.a"}}, "stats read each other in a circle"),
        ({"stats": {"a": 1}, "influences": [{"stat": "a", "value": "self.stats.a"}]}, "circle: a reads a"),
        (
            {"stats": {"a": "count([c for c in self.zones.hand if c.upgrade])"}},
            "hidden cards of the zone 'hand'",
        ),
        ({"stats": {"a": "self.committed != ''"}}, "cannot read what an actor has committed"),
        ({"stats": {"a": "top()"}}, "hidden cards of the zone 'deck'"),
        ({"stats": {"a": 1}, "influences": [{"stat": "b", "value": 1}]}, "unknown stat 'b'"),
        ({"influences": [{"value": 1}]}, "needs a bucket, or a stat"),
    ],
)
def test_the_check_refuses(p1, message):
    with pytest.raises(InvalidPack, match=message):
        rules_of(p1=p1, formulas={"top": {"formula": "first(source.zones.deck).upgrade"}})


def test_an_effect_cannot_set_a_maximum_that_is_a_stat():
    with refused("which is a stat", "content_fault"):
        cast(
            {"type": "MODIFY_RESOURCE", "targetResource": "vigor", "field": "Maximum", "amount": 1},
            resources={"vigor": {"maximumStat": "bulk"}},
            p2={"stats": {"bulk": 9}},
        )


def test_a_stat_follows_the_tags_of_the_table():
    storm = {"type": "ALTER", "target": "table", "addTags": ["storm"]}
    game = cast(storm, p1={"stats": {"might": "5 if 'storm' in table.tags else 1"}})
    assert game.view()["entities"]["p1"]["stats"] == {"might": 5}


def test_a_status_on_a_hidden_card_does_not_change_what_a_stat_reads_of_a_public_one():
    game = cast(
        {"type": "APPLY_STATUS", "target": "source.zones.discard + target.zones.hand", "statusId": "hex"},
        cards={"apple": {"stats": {"might": "1 + self.statuses.hex"}}},
        statuses={"hex": {}},
        p1={"discard": ["apple"]},
        p2={"hand": ["bean"]},
    )
    assert game.read("first(p1.zones.discard).stats.might") == 2


def test_a_preview_reads_a_stat_of_an_unordered_zone():
    game = set_table(
        mode={"zones": [{"zoneId": "field", "owner": "Set", "others": "Set"}]},
        cards={"jab": attack(hit("source.stats.might"))},
        p1={"hand": ["jab"], "field": ["apple", "bean"], "stats": {"might": "count(self.zones.field)"}},
    )
    frames = preview(game.rules, game.state, "p1", "PLAY_CARD", game.playing("p1", "jab", "p2"))["frames"]
    assert [frame["after"] for frame in frames if frame.get("resourceId") == "vigor"] == [38]


def test_a_cards_stat_does_not_tell_its_owner_the_order_of_a_zone():
    def places(field):
        game = set_table(
            mode={"zones": [{"zoneId": "field", "owner": "Set"}]},
            cards={id: {"stats": {"place": "self.index"}} for id in ("apple", "bean")},
            p1={"field": ["apple", "bean"]},
        )
        game.arrange({"type": "MOVE", "target": field, "zone": "field"})
        return game.view("p1")

    assert places("p1.zones.field[0]") == places("p1.zones.field[1]")


def test_a_stat_does_not_tell_where_a_card_that_a_choice_shows_lies_in_the_deck():
    game = cast(
        {"type": "CHOOSE", "options": "source.zones.deck"},
        cards={id: {"stats": {"place": "1 + self.index"}} for id in ("apple", "bean")},
        p1={"deck": ["apple", "bean"]},
    )
    view = game.view("p1")
    assert [view["entities"][id]["stats"] for id in view["choice"]["options"]] == [{"place": 0}] * 2


def test_a_preview_has_the_aura_on_a_zone_that_only_its_owner_sees_and_in_no_order():
    game = set_table(
        mode={"zones": [{"zoneId": "field", "owner": "Set"}]},
        cards={"apple": {"stats": {"might": 1}}, "jab": attack(hit("source.attributes.mark.stats.might"))},
        p1={
            "hand": ["jab"],
            "field": ["apple"],
            "stats": {"cards": "count(self.zones.hand)"},
            "attributes": {"mark": ""},
            "influences": [{"stat": "might", "value": 1, "affects": "source.zones.field"}],
        },
    ).arrange({"type": "ALTER", "attributes": {"mark": "first(p1.zones.field)"}})
    frames = preview(game.rules, game.state, "p1", "PLAY_CARD", game.playing("p1", "jab", "p2"))["frames"]
    assert [frame["after"] for frame in frames if frame.get("resourceId") == "vigor"] == [38]
