"""Zones, and the verbs that draw, move, make, alter and destroy cards."""

import pytest

from tests.engine.table import cast, note
from tiltyard_content.faults import InvalidPack

THREE = ["apple", "bean", "corn"]
TOP = "source.zones.deck[:2]"


def draw(amount, **fields):
    return {"type": "DRAW", "amount": amount, **fields}


def move(target, zone, **fields):
    return {"type": "MOVE", "target": target, "zone": zone, **fields}


def create(**fields):
    return {"type": "CREATE", **fields}


def zones(*specs):
    return {"zones": specs}


def test_a_deck_is_shuffled_and_dealt_by_the_mode(table):
    mode = {"cards": {"openingHand": 2, "drawPerTurn": "round"}}
    game = table(mode=mode, p1={"shuffled": THREE * 3}, p2={"shuffled": THREE * 3})
    assert [len(game.zone(seat, "hand")) for seat in ("p1", "p2")] == [3, 2]
    assert [len(game.end_turn(2).zone("p1", "hand")), len(game.zone("p2", "hand"))] == [5, 3]
    assert sorted(game.zone("p1", "hand") + game.zone("p1", "deck")) == sorted(THREE * 3)


def test_a_participant_can_have_an_opening_hand_of_its_own_size(table):
    game = table(mode={"cards": {"openingHand": 1}}, p1={"shuffled": THREE, "participant": {"hand": 3}})
    assert sorted(game.zone("p1", "hand")) == THREE


def test_a_draw_takes_the_top_cards_for_the_source():
    game = cast(draw(2, children=[note("[c.definitionId for c in result]")]), p1={"deck": THREE})
    assert (game.zone("p1", "hand"), game.zone("p1", "deck"), game.notes) == (
        THREE[:2],
        ["corn"],
        [THREE[:2]],
    )


def test_an_empty_deck_is_refilled_from_the_discard_pile():
    game = cast(draw(2), p1={"deck": ["jab"], "discard": THREE})
    assert game.zone("p1", "hand")[0] == "jab"
    assert sorted(game.zone("p1", "hand")[1:] + game.zone("p1", "deck")) == THREE


def test_a_draw_stops_when_no_card_is_left():
    assert cast(draw(1e15), p1={"deck": ["apple"]}).zone("p1", "hand") == ["apple"]


def test_a_deck_with_no_refill_stays_empty():
    assert cast(draw(1), mode=zones({"zoneId": "deck"}), p1={"discard": THREE}).zone("p1", "hand") == []


def test_a_full_hand_draws_no_more():
    game = cast(
        draw(3), mode=zones({"zoneId": "hand", "owner": "Order", "capacity": "1 + 1"}), p1={"deck": THREE}
    )
    assert (game.zone("p1", "hand"), game.zone("p1", "deck")) == (THREE[:2], ["corn"])


@pytest.mark.parametrize(
    "effect", [draw(3), move("source.zones.deck", "hand"), create(copyOf="source.zones.deck")]
)
def test_what_does_not_fit_overflows(effect):
    hand = {"zoneId": "hand", "owner": "Order", "capacity": 2, "overflowTo": "exhaust"}
    game = cast(effect, mode=zones(hand), p1={"deck": THREE})
    assert (game.zone("p1", "hand"), game.zone("p1", "exhaust")) == (THREE[:2], ["corn"])


def test_with_no_overflow_what_does_not_fit_stays_or_is_not_made():
    effects = move("source.zones.deck", "belt"), create(id="jab", zone="belt")
    game = cast(*effects, mode=zones({"zoneId": "belt", "capacity": 2}), p1={"deck": THREE})
    assert (game.zone("p1", "belt"), game.zone("p1", "deck")) == (THREE[:2], ["corn"])


@pytest.mark.parametrize(("verb", "zone"), [("DISCARD", "discard"), ("EXHAUST", "exhaust")])
def test_cards_are_put_away_in_their_owners_zone(verb, zone):
    assert cast({"type": verb, "target": "target.zones.hand"}, p2={"hand": THREE}).zone("p2", zone) == THREE


def test_discarding_an_actor_is_a_fault_that_asks_for_a_target():
    with pytest.raises(InvalidPack, match="is `target` missing"):
        cast({"type": "DISCARD"})


@pytest.mark.parametrize(
    ("placement", "expected"), [("Top", ["apple", "bean", "jab"]), ("Bottom", ["jab", "apple", "bean"])]
)
def test_a_move_keeps_the_cards_order(placement, expected):
    game = cast(move(TOP, "exhaust", placement=placement), p1={"deck": THREE, "exhaust": ["jab"]})
    assert game.zone("p1", "exhaust") == expected


def test_a_random_placement_can_be_any_place():
    effect = create(id="jab", zone="deck", placement="Random")
    games = [cast(effect, p1={"deck": THREE[:2]}, seed=str(seed)) for seed in range(12)]
    assert {game.zone("p1", "deck").index("jab") for game in games} == {0, 1, 2}


def test_a_move_within_a_zone_reorders_it():
    assert cast(move(TOP, "deck"), p1={"deck": THREE}).zone("p1", "deck") == ["corn", "apple", "bean"]


def test_a_stolen_card_is_the_thiefs_to_play():
    game = cast(move("target.zones.hand", "hand", holder="source"), p2={"hand": ["jab"]}).play(
        "p1", "jab", "p2"
    )
    assert (game.current("p2"), game.zone("p1", "discard")) == (34, ["spell", "jab"])


@pytest.mark.parametrize(("holder", "given"), [("enemies", ["apple"]), ("first(fallen)", []), ("fallen", [])])
def test_the_holder_is_the_first_that_a_selector_gives(holder, given):
    game = cast(move("source.zones.hand", "hand", holder=holder), p1={"hand": ["apple"]})
    assert (game.zone("p2", "hand"), len(game.zone("p1", "hand"))) == (given, 1 - len(given))


def test_a_card_as_the_target_of_a_creation_stands_for_its_owner():
    assert cast(create(id="apple", target="self")).zone("p1", "hand") == ["apple"]


def test_a_shuffle_keeps_the_cards_and_changes_their_order():
    deck = cast({"type": "SHUFFLE", "zone": "deck"}, p1={"deck": sorted(THREE * 4)}).zone("p1", "deck")
    assert deck != sorted(deck) == sorted(THREE * 4)


def test_new_cards_go_to_the_sources_hand_with_their_attributes():
    game = cast(create(id="apple", count=2, attributes={"born": "round"}, children=[note("count(result)")]))
    assert (game.read("[c.attributes.born for c in p1.zones.hand]"), game.notes) == ([1, 1], [2])


def test_several_cards_made_at_random_are_all_different():
    assert sorted(cast(create(oneOf=str(THREE), count=5)).zone("p1", "hand")) == THREE


def test_a_copy_has_the_upgrade_and_attributes_of_its_original():
    original = {"cardId": "apple", "upgrade": 1, "attributes": {"suit": "cups"}}
    game = cast(
        create(copyOf="targets[0].zones.discard"),
        cards={"apple": {"upgrades": [{}]}},
        p2={"discard": [original]},
    )
    assert game.read("[[c.upgrade, c.attributes.suit] for c in p1.zones.hand]") == [[1, "cups"]]


@pytest.mark.parametrize(("lifetime", "shown"), [(None, None), ("Encounter", None), ("Run", "Run")])
def test_what_a_battle_creates_lasts_for_it_unless_told_otherwise(lifetime, shown):
    game = cast(create(id="apple", lifetime=lifetime))
    assert game.view("p1")["entities"][game.handle("p1", "apple")].get("lifetime") == shown


def test_altering_changes_one_cards_tags_and_attributes():
    alter = {"type": "ALTER", "target": "source.zones.hand[0]", "addTags": ["ripe"], "removeTags": ["green"]}
    game = cast(
        alter | {"attributes": {"age": 2}}, cards={"apple": {"tags": ["green"]}}, p1={"hand": ["apple"] * 2}
    )
    assert game.read("[[c.tags, c.attributes.age] for c in p1.zones.hand]") == [[["ripe"], 2], [["green"], 0]]


def test_a_destroyed_card_leaves_the_state():
    game = cast({"type": "DESTROY", "target": "target.zones.discard"}, p2={"discard": ["apple"]})
    assert "card:apple" not in [getattr(row, "definition", "") for row in game.state.values()]


def test_everyone_draws_from_a_shared_deck(table):
    mode = zones({"zoneId": "deck", "sharedBy": "Everyone", "cards": THREE}) | {"cards": {"openingHand": 1}}
    game = table(mode=mode)
    assert sorted(game.zone("p1", "hand") + game.zone("p2", "hand") + game.zone("table", "deck")) == THREE


def test_a_zone_can_be_shared_by_the_ai_alone(table):
    mode = zones({"zoneId": "deck", "sharedBy": "AI", "cards": ["bean"] * 2}) | {"cards": {"openingHand": 1}}
    game = table(mode=mode, p1={"shuffled": ["apple"]}, p2={"ai": True}, p3={"ai": True})
    assert [game.zone(actor, "hand") for actor in ("p1", "p2", "p3")] == [["apple"], ["bean"], ["bean"]]


def test_a_mode_can_put_its_own_zones_in_each_role(table):
    roles = {
        "deck": "bag",
        "hand": "rack",
        "discard": "bin",
        "exhaust": "void",
        "play": "board",
        "library": "box",
    }
    mode = zones(*[{"zoneId": id, "owner": "Order", "displayName": id} for id in roles.values()]) | {
        "cards": roles
    }
    jab = {"effects": [note("self.zone"), draw(1), {"type": "EXHAUST", "target": "source.zones.bag"}]}
    game = table(mode=mode, cards={"jab": jab}, p1={"rack": ["jab"], "bag": THREE[:2]})
    game.send("p1", **{"type": "PLAY_CARD"} | game.legal("p1")[0]["payload"])
    assert [game.notes, *[game.zone("p1", id) for id in ("rack", "bin", "void")]] == [
        ["board"],
        ["apple"],
        ["jab"],
        ["bean"],
    ]


@pytest.mark.parametrize(
    ("owner", "others", "own_keys", "other_keys"),
    [
        ("Count", "Count", set(), set()),
        ("Set", "Count", {"unorderedIds"}, set()),
        ("Order", "Count", {"ids"}, set()),
        ("Order", "Set", {"ids", "unorderedIds"}, {"unorderedIds"}),
        ("Order", "Order", {"ids"}, {"ids"}),
    ],
)
def test_a_zone_shows_a_count_a_set_or_an_order(table, owner, others, own_keys, other_keys):
    game = table(mode=zones({"zoneId": "belt", "owner": owner, "others": others}), p1={"belt": THREE})
    assert set(game.view("p1")["zones"]["p1/belt"]) == {"count", *own_keys}
    assert set(game.view("p2")["zones"]["p1/belt"]) == {"count", *other_keys}


def test_a_card_that_becomes_another_keeps_its_id_and_its_own_attributes(table):
    game = table(p1={"hand": [{"cardId": "apple", "attributes": {"suit": "cups"}}]})
    apple = game.handle("p1", "apple")
    game.arrange({"type": "ALTER", "target": "source.zones.hand", "become": "'jab'"})
    assert (game.handle("p1", "jab"), game.read("p1.zones.hand[0].attributes.suit")) == (apple, "cups")
    assert game.play("p1", "jab", "p2").current("p2") == 34


def test_a_deck_can_be_refilled_from_any_zone():
    mode = zones({"zoneId": "deck", "refillFrom": "exhaust"})
    assert cast(draw(2), mode=mode, p1={"exhaust": ["apple"], "discard": THREE}).zone("p1", "hand") == [
        "apple"
    ]
