"""A played card always leaves the hand and the play zone."""

import pytest

from tests.engine.table import cast, hit, on, refused, skill

OPEN = {"owner": "Order", "others": "Order"}
WIN = {"type": "END_ENCOUNTER", "result": "Win"}


def zone(id, capacity, **fields):
    return {"zoneId": id, "capacity": capacity, **OPEN, **fields}


def places(game):
    zones = ("hand", "play", "discard", "exhaust", "field")
    return {name: cards for name in zones if (cards := game.zone("p1", name))}


@pytest.mark.parametrize("cards", [{}, {"play": None}])
@pytest.mark.parametrize(
    ("zones", "expected"),
    [
        ([zone("field", 1), zone("play", 0)], {"field": ["spell"]}),
        ([zone("field", 0, overflowTo="exhaust")], {"exhaust": ["spell"]}),
        ([zone("field", 0)], {"discard": ["spell"]}),
        ([zone("field", 0, overflowTo="exhaust"), zone("exhaust", 0)], {"discard": ["spell"]}),
        ([zone("field", 0), zone("discard", 0)], {}),
    ],
)
def test_a_card_goes_to_the_first_place_with_room_or_else_leaves_the_game(cards, zones, expected):
    game = cast(hit(1), spell={"destination": "field"}, mode={"zones": zones, "cards": cards})
    assert (places(game), game.current("p2")) == (expected, 39)
    assert len(game.frames("entity.destroyed", "p1")) == (not expected)


def test_the_play_zone_keeps_only_as_many_as_it_holds_when_it_is_the_destination(table):
    game = table(
        cards={"stay": {"destination": "play"}}, mode={"zones": [zone("play", 1)]}, p1={"hand": ["stay"] * 2}
    )
    assert places(game.play("p1", "stay").play("p1", "stay")) == {"play": ["stay"], "discard": ["stay"]}


@pytest.mark.parametrize(
    "content",
    [{"effects": [WIN, hit(1)]}, {"effects": [hit(1)], "rules": [on("action.played", WIN, of="Self")]}],
)
def test_a_card_that_ends_the_encounter_reaches_its_destination(table, content):
    game = table(cards={"win": content | {"destination": "exhaust"}}, p1={"hand": ["win"]}).play("p1", "win")
    assert (places(game), game.current("p1"), game.outcome["winners"]) == ({"exhaust": ["win"]}, 40, ["p1"])


def test_a_card_that_waits_on_the_stack_or_for_a_choice_is_put_away_when_a_seat_concedes():
    for game in cast(hit(1), mode={"priority": {}}), cast({"type": "CHOOSE", "options": "[1]"}):
        assert places(game) == {"play": ["spell"]}
        assert places(game.send("p2", "CONCEDE")) == {"discard": ["spell"]}


def test_a_stall_puts_the_card_away_even_if_a_capacity_is_what_faults():
    game = cast(hit(1), mode={"priority": {}, "zones": [zone("discard", "1 / count(fallen)")]})
    with refused("capacity caused a division by zero", "content_fault"):
        game.pass_priority("p2")
    assert (game.system("STALL").outcome["reason"], places(game)) == ("stall", {"discard": ["spell"]})


def test_a_card_that_is_taken_back_to_a_full_hand_is_discarded(table):
    mode = {"priority": {"onFailure": "Reject", "responseTags": []}, "zones": [zone("hand", 1)]}
    spoil = skill(
        {"type": "CREATE", "id": "apple", "target": "enemies"}, {"type": "DESTROY", "target": "'p3'"}
    )
    game = table(
        mode=mode, cards={"spoil": spoil}, p1={"hand": ["jab"]}, p2={"hand": ["spoil"]}, p3={"side": "p2"}
    )
    game.play("p1", "jab", target="p3").play("p2", "spoil").pass_priority("p1", "p2")
    assert places(game) == {"hand": ["apple"], "discard": ["jab"]}
