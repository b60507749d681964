"""Units and the bench. The scenarios of the pack `genres` have the usual cases."""

import pytest

from tests.engine.campaigning import march, node
from tests.engine.genres import genre
from tests.engine.table import attack, cast, gain, hit, note, on, refused, set_table, skill
from tiltyard_engine import evaluate_cards, run_status
from tiltyard_engine.kernel.transaction import state_bytes
from tiltyard_engine.live_numbers import live_numbers

WOLF = {"wolf": {"resources": {"vigor": {"current": 2}}}}
SUMMON = {"type": "SPAWN", "definitionId": "wolf", "commander": "source"}


def test_the_state_does_not_grow_with_the_units_that_have_gone():
    game, sizes = genre("minions", p1={"hand": ["churn"]}), []
    for _ in range(60):
        sizes.append((len(game.play("p1", "churn").state), state_bytes(game.rules, game.state)))
    # Only the digits of counters and ids are longer.
    assert sizes[-1][0] == sizes[4][0] and sizes[-1][1] - sizes[4][1] < 10


def test_a_unit_shares_the_boundaries_of_its_commanders_turn_and_the_mode_hears_them_once():
    unit = {"commander": "p1", "statuses": {"brief": 1}, "rules": [on("turn.ended", note("source"))]}
    game = set_table(
        mode={"rules": [on("turn.ended", note("'mode'"))]},
        resources={"spark": {"regeneration": {"amountPerTurn": 1}}},
        statuses={"brief": {"duration": 2}},
        pet=unit,
    ).end_turn(2)
    assert (game.notes, game.statuses("pet")) == (["mode", "pet", "mode"], [("brief", 1, 1)])
    assert game.current("pet", "spark") == 5


def test_only_its_commander_plays_a_unit_and_sees_its_hand():
    game = set_table(pet={"commander": "p1", "hand": ["jab"]})
    card = game.handle("pet", "jab")
    assert (card in game.view("p1")["entities"], card in game.view("p2")["entities"]) == (True, False)
    assert [one["playable"] for one in evaluate_cards(game.rules, game.state, "p1")] == [True]
    with refused("this seat plays p2", "forbidden"):
        game.send("p2", "END_TURN", actorId="pet")
    assert (
        game.send("p1", "PLAY_CARD", actorId="pet", cardInstanceId=card, targetIds=["p2"]).current("p2") == 34
    )


def test_a_stolen_units_hand_changes_viewer():
    game = cast(
        {"type": "ALTER", "target": "'pet'", "commander": "source"}, pet={"commander": "p2", "hand": ["jab"]}
    )
    assert ["ids" in game.view(seat)["zones"]["pet/hand"] for seat in ("p1", "p2")] == [True, False]


def test_a_unit_that_changes_over_to_a_full_line_is_defeated():
    steal = {"type": "ALTER", "target": "target.units", "commander": "source"}
    game = cast(steal, mode={"maxUnits": 1}, mine={"commander": "p1"}, theirs={"commander": "p2"})
    assert game.read("[p1.units, fallen]") == [["mine"], ["theirs"]]


def test_a_charmed_monster_goes_back_to_its_side():
    game = cast(
        {"type": "ALTER", "target": "'ogre'", "commander": "source"}, ogre={"ai": True, "side": "wild"}
    )
    assert game.read("[ogre.side, p1.units]") == ["p1", ["ogre"]]
    game.arrange({"type": "ALTER", "target": "ogre", "commander": "target"})
    assert game.read("[ogre.side, p1.units]") == ["wild", []]


def test_units_fall_with_their_commander_and_set_off_no_rules():
    game = cast(hit(99), pet={"commander": "p2", "rules": [on("actor.defeated", note("'last words'"))]})
    assert (game.is_alive("pet"), game.notes, game.outcome["winners"]) == (False, [], ["p1"])


def test_a_commander_off_the_field_falls_with_its_last_unit():
    unit = {"commander": "p2", "takesTurns": True}
    game = set_table(
        p1={"hand": ["jab", "jab"]}, p2={"onField": False}, a=unit | {"vigor": 1}, b=unit | {"vigor": 1}
    )
    assert game.play("p1", "jab", "a").outcome is None
    assert game.play("p1", "jab", "b").outcome["winners"] == ["p1"]


def test_a_fallen_unit_can_summon_another_in_its_place():
    again = on("actor.defeated", SUMMON | {"index": "self.index"})
    game = cast(
        hit(99, target="'b'"), entities=WOLF, **{id: {"commander": "p2", "rules": [again]} for id in "abc"}
    )
    assert game.read("p2.units") == ["a", "wolf_1", "c"]


def test_a_unit_that_falls_in_its_own_turn_leaves_when_that_ends():
    entities = {"wolf": WOLF["wolf"] | {"abilities": ["burst"]}}
    summon = SUMMON | {"takesTurns": True, "actsThisRound": True}
    game = cast(summon, entities=entities, abilities={"burst": skill(hit(9, target="source"))}).end_turn(2)
    assert (game.awaited, game.flow["activeId"]) == (("p1",), "wolf_1")
    assert "wolf_1" not in game.use("p1", "burst").state and game.flow["activeId"] == "p1"


def test_the_ai_plays_its_units_before_it_ends_its_turn():
    unit = {"commander": "p2", "abilities": ["bite"]}
    game = set_table(
        abilities={"bite": attack(hit(1), limit={})},
        p2={"ai": True, "gambit": [{"action": "END_TURN"}]},
        a=unit,
        b=unit,
    )
    assert game.end_turn().current("p1") == 38


def test_a_seat_that_is_handed_over_takes_its_units_along():
    game = set_table(pet={"commander": "p1", "takesTurns": True}).system(
        "SET_CONTROLLER", seatId="p1", automatic=True
    )
    assert game.end_turn().awaited == ("p2",)
    assert game.send("p1", "RESUME_CONTROL").view()["entities"]["pet"]["controller"] == "Player"


def test_a_seat_answers_for_its_units_one_after_another():
    ask = {
        "type": "CHOOSE",
        "target": "source.units",
        "options": "[1, 2]",
        "children": [note("[target] + chosen")],
    }
    game = cast(ask, a={"commander": "p1"}, b={"commander": "p1"})
    assert game.choose("p1", 2).choose("p1", 1).notes == [["a", 2], ["b", 1]]


def test_a_seat_that_has_conceded_cannot_be_revived():
    game = set_table(p3={}).send("p3", "CONCEDE")
    assert not game.arrange({"type": "REVIVE", "target": "fallen"}).is_alive("p3")


def test_an_actor_that_is_healed_before_the_action_is_done_does_not_fall():
    game = cast(hit(99), gain("vigor", 1), mode={"defeats": "AfterAction"})
    assert (game.is_alive("p2"), run_status(game.state).outcome) == (True, None)


def test_both_heroes_falling_together_is_a_draw():
    game = genre(
        "minions", p1={"hand": ["sweep"], "resources": {"health": 2}}, p2={"resources": {"health": 2}}
    )
    assert game.play("p1", "sweep").outcome == {"winners": [], "losers": [], "reason": "defeat"}


def test_the_extra_turn_of_a_unit_without_turns_is_its_commanders():
    game = cast(
        {"type": "EXTRA_TURN", "target": "source.units"}, p1={"hand": ["jab"]}, pet={"commander": "p1"}
    )
    assert game.end_turn().play("p1", "jab", "p2").flow["activeId"] == "p1"


def test_a_unit_stays_in_the_state_while_a_pending_action_names_it():
    mark = skill(note("prey.definitionId"), parameters=[{"field": "prey", "from": "enemies"}])
    cull = skill({"type": "DESTROY", "target": "source.units"}, tags=["reaction"])
    game = set_table(
        mode={"priority": {"targets": "Locked"}},
        entities=WOLF,
        cards={"mark": mark, "cull": cull},
        p1={"hand": ["mark"]},
        p2={"hand": ["cull"]},
    ).arrange(SUMMON | {"commander": "p2"})
    game.send("p1", "PLAY_CARD", **game.playing("p1", "mark"), prey="wolf_1").play("p2", "cull")
    while "window" in game.flow:
        game.pass_priority(*game.awaited)
    assert (game.notes, "wolf_1" in game.state) == (["wolf"], False)


@pytest.mark.parametrize(
    ("first", "second", "actors"),
    [
        (SUMMON | {"instanceId": "rex"}, SUMMON | {"instanceId": "rex"}, []),
        (SUMMON, {"type": "SPAWN", "definitionId": "wolf"}, ["wolf_3"]),
        (SUMMON | {"commander": "''"}, SUMMON, ["wolf_2"]),
    ],
)
def test_the_id_of_a_unit_that_has_left_is_not_used_again(first, second, actors):
    game = cast(
        first, {"type": "DISMISS", "target": "source.units"}, entities=WOLF, wolf_1={"commander": "p1"}
    )
    assert game.arrange(second).read("actors") == ["p1", "p2", *actors]


def test_a_unit_with_a_large_deck_can_leave():
    pet = {"commander": "p2", "deck": [{"cardId": "apple", "count": 750}] * 2}
    assert "pet" not in cast({"type": "DISMISS", "target": "target.units"}, pet=pet).state


def test_a_unit_that_is_selected_twice_for_a_full_line_falls_once():
    steal = {"type": "ALTER", "target": "target.units + target.units", "commander": "source"}
    game = cast(steal, mode={"maxUnits": 1}, mine={"commander": "p1"}, theirs={"commander": "p2"})
    assert len(game.frames("actor.defeated")) == 1


def test_the_credit_for_a_fall_goes_to_whoever_last_brought_it_to_the_threshold():
    effects = hit(99), gain("vigor", 1), hit(1, source="'p3'"), hit(1)
    game = cast(*effects, mode={"defeats": "AfterAction"}, p3={})
    assert game.frames("actor.defeated")[0]["sourceId"] == "p3"


def test_nobody_falls_or_leaves_once_the_game_is_over():
    doom = SUMMON | {"children": [{"type": "DESTROY", "target": "result"}]}
    game = cast(
        doom,
        hit(99),
        {"type": "END_ENCOUNTER", "result": "Draw"},
        mode={"defeats": "AfterAction"},
        entities=WOLF,
    )
    assert (game.frames()[-1]["type"], game.is_alive("p2")) == ("run.ended", True)


def party(*units):
    seats = [
        {"instanceId": id, "definitionId": "hero", "sideId": "us", "controllerBinding": {"kind": "Player"}}
        for id in ("player", "mate")
    ]
    return {"party": [*seats, *units]}


def test_a_dismissed_member_of_the_party_does_not_come_back_for_the_next_battle():
    pet = {"instanceId": "pet", "definitionId": "grunt", "commander": "player"}
    farewell = node("farewell", "Story", effects=[{"type": "DISMISS", "target": "source.units"}])
    assert "pet" not in march(farewell, node("fight"), mode=party(pet)).enter("farewell").enter("fight").state


def test_a_battle_gives_no_unit_to_a_hero_that_has_fallen():
    cast = [
        {"instanceId": "foe", "definitionId": "grunt", "sideId": "enemy"},
        {"instanceId": "guide", "definitionId": "grunt", "commander": "mate"},
    ]
    game = march(
        node("fight", encounterId="ambush"),
        mode=party(),
        encounters={"ambush": {"modeId": "tiny", "participants": cast}},
        encounter={"participants": cast},
    )
    assert game.send("mate", "CONCEDE").enter("fight").read("actors") == ["player", "foe"]


def test_a_unit_that_goes_back_to_a_fallen_hero_after_a_battle_falls_too():
    pet = {"instanceId": "pet", "definitionId": "grunt", "commander": "mate"}
    game = march(node("fight"), node("end"), mode=party(pet)).enter("fight")
    game.arrange({"type": "ALTER", "target": "pet", "commander": "player"}).send("mate", "CONCEDE").win()
    assert game.read("[pet.commander, pet.alive]") == ["mate", False]


def test_a_forecast_outlives_a_unit_whose_deck_a_choice_is_showing():
    aura = {"stats": {"might": 1}, "influences": [{"stat": "might", "value": 1, "affects": "allies"}]}
    peek = {"type": "CHOOSE", "options": "source.units[0].zones.deck"}
    game = cast(
        peek,
        cards={"apple": aura},
        pet={"commander": "p1", "deck": ["apple"], "rules": [on("turn.ended", {"type": "DISMISS"})]},
        p2={"ai": True, "abilities": ["bite"], "publishesIntent": True, "gambit": [{"action": "bite"}]},
        abilities={"bite": attack(hit(2), limit={})},
    )
    assert list(live_numbers(game.rules, game.state, "p1")["intents"]) == ["p2"]
