"""What is listed is what is accepted, and a fault that keeps a move off the list is reported."""

import pytest

from tests.engine.table import attack, hit, note, refused, skill
from tiltyard_engine import evaluate_cards, legal_actions, step
from tiltyard_engine.scenarios.unplayable import find_unplayable

BY_WARD = "6 / target.resources.ward.current"


def aims(game):
    return [action["payload"]["targetIds"] for action in game.legal("p1") if action["type"] == "PLAY_CARD"]


@pytest.mark.parametrize("field", [{"condition": BY_WARD}, {"cost": {"spark": BY_WARD}}])
def test_a_fault_at_one_target_leaves_the_others(table, field):
    game = table(cards={"odd": attack(hit(1), **field)}, p1={"hand": ["odd"]}, p3={"ward": 3})
    assert aims(game) == [["p3"]]
    with refused("a division by zero", "content_fault"):
        game.play("p1", "odd", target="p2")
    assert game.play("p1", "odd", target="p3").current("p3") == 39


@pytest.mark.parametrize("cost", [None, "blood"])
def test_a_fault_in_one_way_to_pay_leaves_the_others(table, cost):
    blood = {"costOptionId": "blood", "parts": [{"resourceId": "vigor", "amount": 4}]}
    game = table(cards={"odd": skill(cost={"spark": "1 / 0"}, costOptions=[blood])}, p1={"hand": ["odd"]})
    assert [action["payload"].get("costOptionId") for action in game.legal("p1")] == ["blood", None]
    assert game.play("p1", "odd", cost=cost).current("p1") == 36


def test_a_fault_in_the_options_after_one_value_leaves_the_other_values(table):
    parameters = [{"field": "a", "from": "[0, 2]"}, {"field": "b", "from": "[4 / a]"}]
    phases = [{"phaseId": "a"}, {"phaseId": "b", "actions": ["dial"]}, {"phaseId": "c"}]
    game = table(
        mode={"phases": phases}, actions={"dial": {"parameters": parameters, "effects": [note("b")]}}
    )
    assert game.legal("p1") == [{"type": "dial", "payload": {"actorId": "p1", "a": 2, "b": 2}}]
    assert game.send("p1", "dial", a=2, b=2).notes == [2]


def test_the_second_copy_of_an_ability_is_accepted_once_the_first_is_used_up(table):
    game = table(abilities={"shout": skill(note(1), limit={})}, p1={"abilities": ["shout"]})
    game.arrange({"type": "CREATE", "kind": "Ability", "id": "shout"})
    assert game.use("p1", "shout").use("p1", "shout").notes == [1, 1]
    assert [action["type"] for action in game.legal("p1")] == ["END_TURN"]


def test_a_card_that_its_owner_cannot_see_is_not_listed(table):
    game = table(mode={"zones": [{"zoneId": "hand"}]}, p1={"hand": ["apple"]})
    assert [action["type"] for action in game.legal("p1")] == ["END_TURN"]


def test_the_listener_hears_why_a_card_is_not_listed_even_in_the_ai_s_hand(table):
    odd = {"condition": "1 / count(fallen)"}
    game, heard = table(cards={"odd": odd}, p1={"hand": ["odd"]}, p2={"ai": True, "hand": ["odd"]}), []
    legal_actions(game.rules, game.state, "p1", heard.append)
    step(game.rules, game.state, "p1", "END_TURN", {}, on_fault=heard.append)
    assert heard == ["card:odd.condition caused a division by zero"] * 2
    assert evaluate_cards(game.rules, game.state, "p1")[0]["reason"] == heard[0]


def test_a_trial_names_a_faulty_card_that_lies_in_a_deck(table):
    game = table(cards={"odd": {"cost": {"spark": "1 / count(fallen)"}}}, p2={"shuffled": ["odd", "jab"]})
    assert find_unplayable(game.rules).moves == ["card:odd.cost.spark caused a division by zero"]


@pytest.mark.parametrize("mode", [{}, {"priority": {"targets": "Locked"}}, {"priority": {}}])
def test_a_card_that_asks_for_the_fallen_can_aim_at_them(table, mode):
    mourn = {
        "targeting": {"from": "[a for a in gone() if a.side == source.side]"},
        "effects": [note("targets")],
    }
    content = {"cards": {"mourn": mourn}, "formulas": {"gone": {"formula": "fallen"}}, "mode": mode}
    game = table(**content, p1={"hand": ["mourn"]}, p3={"side": "p1"}).arrange(
        {"type": "DESTROY", "target": "p3"}
    )
    assert aims(game) == [["p3"]]
    game.play("p1", "mourn", target="p3")
    assert (game.pass_priority("p2") if mode else game).notes == [["p3"]]


def test_other_cards_still_pass_over_the_fallen(table):
    game = table(cards={"delay": {"targeting": {"from": "queue"}}}, p1={"hand": ["delay"]}, p3={})
    assert aims(game.arrange({"type": "DESTROY", "target": "p3"})) == [["p2"]]
