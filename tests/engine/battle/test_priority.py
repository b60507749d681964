import pytest

from tests.engine.table import attack, gain, heal, hit, note, on, refused, set_table, skill
from tiltyard_engine.model.state import SPECTATOR, STACK

REACTION = {"tags": ["reaction"]}
CARDS = {
    "bolt": attack(
        note("'bolt'"), hit(6), cost={"spark": 2}, tags=["spell"], targeting={"from": "front(enemies)"}
    ),
    "storm": attack(hit(6), targeting={"from": "enemies", "max": 3}),
    "quip": skill(note("'quip'"), **REACTION),
    "deny": skill({"type": "COUNTER"}, targeting={"from": "stack"}, **REACTION),
    "duck": skill(
        {"type": "COUNTER", "spare": "source"},
        targeting={"from": "[p for p in stack if source in p.targets]"},
        **REACTION,
    ),
    "retreat": skill({"type": "ALTER", "row": 1}, **REACTION),
    "drain": attack(gain("spark", -9), **REACTION),
    "slay": attack(hit(99), **REACTION),
}


def duel(priority=None, mode=None, cards=None, **keywords):
    """Everyone holds every card."""
    cards = CARDS | (cards or {})
    actors = {
        id: {"hand": [*cards, "quip"]} | keywords.pop(id, {})
        for id in ("p1", "p2", "p3")
        if id != "p3" or id in keywords
    }
    return set_table(mode={"priority": priority or {}, **(mode or {})}, cards=cards, **actors, **keywords)


def top(game):
    return game.view()["zones"]["table/stack"]["ids"][-1]


def settle(game):
    while game.flow.get("window"):
        game.pass_priority(*game.awaited)
    return game


def reactions(game):
    return [
        (f["type"], f.get("definitionId", f.get("actorId")))
        for f in game.frames()
        if "reaction" in f["type"] or "passed" in f["type"]
    ]


def test_an_action_waits_on_the_stack_until_the_opponent_passes():
    game = duel().play("p1", "bolt", "p2")
    assert (reactions(game), game.awaited, game.current("p2")) == (
        [("combat.reaction.proposed", "bolt")],
        ("p2",),
        40,
    )
    game.pass_priority("p2")
    assert reactions(game) == [("combat.priority.passed", "p2"), ("combat.reaction.resolved", "bolt")]
    assert (game.awaited, game.current("p2"), game.zone("p1", "discard")) == (("p1",), 34, ["bolt"])


def test_everyone_sees_the_pending_action():
    game = duel().play("p1", "bolt", "p2")
    shown = game.view(SPECTATOR)["entities"][top(game)]
    assert (shown["kind"], shown["definitionId"], shown["pending"]["targetIds"]) == (
        "pending",
        "bolt",
        ["p2"],
    )
    assert game.read("[[p.owner, p.targets, p.card.zone, p.tags] for p in stack]") == [
        ["p1", ["p2"], "play", ["spell"]]
    ]


def test_a_window_waits_for_a_player_who_has_no_response():
    assert [a["type"] for a in duel(p2={"hand": []}).play("p1", "bolt", "p2").legal("p2")] == [
        "PASS_PRIORITY"
    ]


def test_only_the_holder_acts_in_a_window_and_only_with_a_response():
    game = duel().play("p1", "bolt", "p2")
    with refused("the game is not waiting for p1"):
        game.pass_priority("p1")
    with refused("it cannot answer a pending action"):
        game.play("p2", "bolt", "p1")
    with refused("END_TURN is not possible now"):
        game.end_turn()


def test_there_is_no_passing_without_a_window():
    with refused("PASS_PRIORITY is not possible now"):
        duel().pass_priority("p1")


def test_a_proposed_card_cannot_be_proposed_again():
    game = duel().play("p1", "quip").play("p2", "quip")
    with refused("p1 has nothing with that cardInstanceId"):
        game.send("p1", "PLAY_CARD", cardInstanceId=game.handle("p1", "quip", "play"))


@pytest.mark.parametrize(
    ("order", "expected"), [("LastInFirstOut", ["quip", "bolt"]), ("FirstInFirstOut", ["bolt", "quip"])]
)
def test_one_action_resolves_and_the_window_reopens_for_the_next(order, expected):
    game = duel({"order": order}).play("p1", "bolt", "p2").play("p2", "quip").pass_priority("p1")
    assert (game.notes, len(game.awaited), game.flow["window"]) == (expected[:1], 1, list(game.awaited))
    assert settle(game).notes == expected


@pytest.mark.parametrize(
    ("eligible", "window"),
    [("AllLiving", ["p2", "p3", "pal", "p1"]), ("Opponents", ["p2", "p3"]), ("Targets", ["p3"])],
)
def test_the_mode_says_who_may_respond(eligible, window):
    assert (
        duel({"eligible": eligible}, p3={}, pal={"side": "p1"}).play("p1", "bolt", "p3").flow["window"]
        == window
    )


def test_an_action_that_nobody_may_answer_resolves_at_once():
    assert duel({"eligible": "Targets"}).play("p1", "quip").notes == ["quip"]


def test_passes_count_only_in_a_row():
    game = (
        duel(p3={}).play("p1", "bolt", "p2").pass_priority("p2").play("p3", "quip").pass_priority("p1", "p2")
    )
    assert (game.notes, game.flow["window"]) == (["quip"], ["p2", "p3"])


def test_a_response_that_skips_the_stack_also_breaks_the_row_of_passes():
    game = (
        duel({"openTags": ["spell"]}, p3={}).play("p1", "bolt", "p2").pass_priority("p2").play("p3", "quip")
    )
    assert (game.notes, sorted(game.flow["window"])) == (["quip"], ["p2", "p3"])


def test_a_counterspell_fizzles_its_target_and_nothing_is_refunded():
    game = duel(
        {"onFailure": "FizzleAndRefund"},
        p1={"rules": [on("action.fizzled", note("[event.actionId, event.reason]"))]},
    )
    game.play("p1", "bolt", "p2").play("p2", "deny", top(game)).pass_priority("p1")
    assert reactions(game)[1:] == [("combat.reaction.resolved", "deny"), ("combat.reaction.fizzled", "bolt")]
    assert (game.notes, game.current("p1", "spark"), game.zone("p1", "discard")) == (
        [["bolt", "countered"]],
        1,
        ["bolt"],
    )


def test_a_counterspell_can_be_countered():
    game = duel().play("p1", "bolt", "p2")
    settle(game.play("p2", "deny", top(game)).play("p1", "deny", top(game)))
    assert game.current("p2") == 34


def test_a_counterspell_whose_target_is_gone_fizzles():
    game = duel(p3={}).play("p1", "bolt", "p2")
    bolt = top(game)
    game.play("p2", "deny", bolt).play("p3", "deny", bolt).pass_priority("p1", "p2", "p3", "p1")
    assert [frame["reason"] for frame in game.frames("combat.reaction.fizzled")] == ["no_target"]


@pytest.mark.parametrize(("targets", "third"), [(["p2", "p3"], 34), (["p2"], 40)])
def test_sparing_takes_one_target_off_an_action(targets, third):
    game = duel(p3={}).play("p1", "storm", targets)
    settle(game.play("p2", "duck", top(game)))
    assert (game.current("p2"), game.current("p3")) == (40, third)


@pytest.mark.parametrize(("targets", "vigor"), [("Locked", 34), ("Rechecked", 40)])
def test_a_target_that_slips_away_is_hit_only_if_targets_are_locked(targets, vigor):
    game = duel({"targets": targets}, p3={"side": "p2"}).play("p1", "bolt", "p2").play("p2", "retreat")
    assert settle(game).current("p2") == vigor


@pytest.mark.parametrize(
    ("policy", "spark", "zone"),
    [("Reject", 3, "hand"), ("Fizzle", 1, "discard"), ("FizzleAndRefund", 3, "discard")],
)
def test_each_policy_for_an_action_that_fails(policy, spark, zone):
    game = settle(
        duel({"onFailure": policy}, p3={"side": "p2"}).play("p1", "bolt", "p2").play("p2", "retreat")
    )
    assert (game.notes, game.current("p1", "spark"), "bolt" in game.zone("p1", zone)) == ([], spark, True)


def test_a_rejected_action_uses_up_neither_the_budget_nor_its_limit():
    cards = {"bolt": CARDS["bolt"] | {"limit": {}}}
    game = duel({"onFailure": "Reject"}, {"actionBudget": {"kind": "Count"}}, cards, p3={"side": "p2"})
    settle(game.play("p1", "bolt", "p2").play("p2", "retreat"))
    assert settle(game.play("p1", "bolt", "p3")).current("p3") == 34


@pytest.mark.parametrize(("timing", "pending"), [("Proposal", 1), ("Resolution", 3)])
def test_a_cost_is_paid_once_at_proposal_or_at_resolution(timing, pending):
    game = duel({"costTiming": timing}).play("p1", "bolt", "p2")
    assert (game.current("p1", "spark"), settle(game).current("p1", "spark")) == (pending, 1)


def test_a_cost_due_at_resolution_can_have_become_too_high():
    game = settle(duel({"costTiming": "Resolution"}).play("p1", "bolt", "p2").play("p2", "drain", "p1"))
    assert (game.current("p2"), game.frames("combat.reaction.fizzled")[0]["reason"]) == (40, "unaffordable")


@pytest.mark.parametrize("timing", ["Proposal", "Resolution"])
def test_a_resource_budget_is_paid_for_an_action_and_not_for_a_response(timing):
    game = duel({"costTiming": timing}, {"actionBudget": {"kind": "Resource", "resourceId": "spark"}})
    settle(game.play("p1", "quip").play("p2", "quip").play("p1", "quip"))
    assert (game.current("p1", "spark"), game.current("p2", "spark")) == (2, 3)


def test_a_count_budget_does_not_bar_a_response():
    game = (
        duel(mode={"actionBudget": {"kind": "Count"}})
        .play("p1", "quip")
        .play("p2", "quip")
        .play("p1", "quip")
    )
    assert settle(game).notes == ["quip"] * 3


def test_a_full_stack_takes_no_more():
    with refused("the stack is full"):
        duel({"maxDepth": 2}).play("p1", "quip").play("p2", "quip").play("p1", "quip")


def test_only_an_action_with_an_open_tag_opens_a_window():
    game = duel({"openTags": ["spell"]})
    assert (game.play("p1", "quip").awaited, game.play("p1", "bolt", "p2").awaited) == (("p1",), ("p2",))


@pytest.mark.parametrize("tags", [["spell"], []])
def test_the_mode_says_which_tags_answer(tags):
    assert settle(duel({"responseTags": tags}).play("p1", "quip").play("p2", "bolt", "p1")).notes == [
        "bolt",
        "quip",
    ]


def test_a_phase_can_allow_no_priority():
    main = {"phaseId": "main", "actions": ["PLAY_CARD", "END_TURN"], "allowsPriority": False}
    game = duel(mode={"phases": [{"phaseId": "start"}, main, {"phaseId": "end"}]})
    assert game.play("p1", "bolt", "p2").current("p2") == 34


def test_an_ability_goes_on_the_stack_and_can_answer():
    game = duel(
        abilities={"hum": skill(note("source"), **REACTION)},
        p1={"abilities": ["hum"]},
        p2={"abilities": ["hum"]},
    )
    assert settle(game.use("p1", "hum").use("p2", "hum")).notes == ["p2", "p1"]


def test_the_action_of_a_defeated_actor_fizzles_and_its_turn_ends():
    game = settle(duel(p3={}).play("p1", "bolt", "p2").play("p2", "slay", "p1"))
    assert (game.frames("combat.reaction.fizzled")[0]["reason"], game.awaited) == ("actor_defeated", ("p2",))


def test_a_defeated_actor_loses_its_place_in_the_window():
    game = duel(p3={}).play("p1", "bolt", "p2").play("p2", "slay", "p3").pass_priority("p3", "p1")
    assert game.flow["window"] == ["p2"]


def test_a_victory_ends_the_game_with_actions_still_pending():
    game = duel().play("p1", "bolt", "p2").play("p2", "slay", "p1").pass_priority("p1")
    assert (game.outcome["winners"], game.notes, game.awaited) == (["p2"], [], ())


def test_a_choice_in_a_response_is_made_before_the_next_window():
    ask = skill({"type": "CHOOSE", "options": "[1, 2]"}, **REACTION)
    game = duel(cards={"ask": ask}).play("p1", "bolt", "p2").play("p2", "ask").pass_priority("p1")
    assert (game.legal("p2")[0]["type"], game.flow.get("window")) == ("CHOOSE", None)
    assert game.choose("p2", 1).flow["window"] == ["p2"]


def test_a_packs_action_fizzles_when_what_it_names_is_destroyed():
    burn = skill(
        {"type": "EXHAUST", "target": "what"},
        parameters=[{"field": "what", "from": "enemies[0].zones.discard"}],
    )
    phases = [
        {"phaseId": "start"},
        {"phaseId": "main", "actions": ["burn", "PLAY_CARD", "END_TURN"]},
        {"phaseId": "end"},
    ]
    eat = skill({"type": "DESTROY", "target": "source.zones.discard"}, **REACTION)
    game = duel(
        mode={"phases": phases}, cards={"eat": eat}, actions={"burn": burn}, p2={"discard": ["apple"]}
    )
    settle(game.send("p1", "burn", what=game.handle("p2", "apple", "discard")).play("p2", "eat"))
    assert game.frames("combat.reaction.fizzled")[0]["reason"] == "no_target"


def test_the_ai_passes_or_responds_in_the_same_command():
    assert duel(p2={"ai": True}).play("p1", "bolt", "p2").current("p2") == 34
    game = duel(p2={"ai": True, "gambit": [{"action": "deny"}]}).play("p1", "bolt", "p2")
    assert (game.awaited, game.pass_priority("p1").current("p2")) == (("p1",), 40)


def test_the_ais_action_waits_for_a_players_window():
    game = duel(p2={"ai": True, "gambit": [{"action": "bolt"}]}).end_turn()
    assert (game.flow["activeId"], game.awaited, game.current("p1")) == ("p2", ("p1",), 40)
    assert (game.pass_priority("p1").flow["activeId"], game.current("p1")) == ("p1", 34)


@pytest.mark.parametrize("selector", ["enemies", "[e for e in enemies if e.alive]", "enemies + fallen"])
def test_action_fizzles_if_its_locked_target_falls_on_the_stack(table, selector):
    game = table(
        mode={"priority": {"targets": "Locked", "responseTags": []}},
        cards={
            "drain": {"targeting": {"from": selector}, "effects": [heal(5, target="source")]},
            "kill": {"effects": [{"type": "DESTROY", "target": "'p3'"}]},
        },
        p1={"hand": ["drain"], "vigor": 10},
        p2={"hand": ["kill"]},
        p3={"side": "p2"},
    )
    game.play("p1", "drain", target="p3").play("p2", "kill")
    while game.state[STACK].members:
        game.pass_priority(*game.awaited)
    assert game.current("p1") == 10


def test_action_resolves_on_a_target_that_had_fallen_before(table):
    game = table(
        mode={"priority": {"targets": "Locked", "openTags": ["slow"]}},
        cards={
            "mourn": {
                "tags": ["slow"],
                "targeting": {"from": "fallen"},
                "effects": [heal(5, target="source")],
            },
            "kill": {"effects": [{"type": "DESTROY", "target": "'p3'"}]},
        },
        p1={"hand": ["kill", "mourn"], "vigor": 10},
        p3={"side": "p2"},
    )
    game.play("p1", "kill").play("p1", "mourn", target="p3").pass_priority("p2")
    assert game.current("p1") == 15
