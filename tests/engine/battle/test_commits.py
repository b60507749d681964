"""Simultaneous turns."""

import pytest

from tests.engine.genres import genre, received
from tests.engine.table import attack, hit, note, on, refused, set_table, skill
from tiltyard_engine import Views, preview, sample
from tiltyard_engine.model.state import SPECTATOR

TOGETHER = {"turnOrder": {"kind": "Simultaneous", "formula": "card.values.speed"}}


def duel(**keywords):
    cards = {
        "slow": attack(hit(5), note("'slow'"), cost={"spark": 1}, values={"speed": 1}),
        "drain": attack({**hit(3), "targetResource": "spark"}, values={"speed": 9}),
        "fast": attack(hit(2), note("'fast'"), values={"speed": 5}),
    }
    hands = {seat: {"hand": list(cards)} | keywords.pop(seat, {}) for seat in ("p1", "p2")}
    return set_table(mode=TOGETHER | keywords.pop("mode", {}), cards=cards, **hands, **keywords)


@pytest.mark.parametrize("viewer", ["p2", SPECTATOR])
def test_others_get_the_same_bytes_for_any_commit(viewer):
    moves = [("tackle", "b1"), ("switch", "a2"), ("protect", None)]
    games = [genre("teams").use("p1", *move) for move in moves] + [genre("teams").send("p1", "END_TURN")]
    assert len({received(game, viewer) for game in games}) == 1
    assert len({received(game, "p1") for game in games}) == len(games)


def test_a_commit_cannot_be_read_before_all_have_committed():
    def game_after(move):
        peek = attack(hit(1), condition="enemies[0].committed != 'fast'")
        cards = {"peek": peek, "fast": attack(hit(2)), "slow": attack(hit(1))}
        hands = {seat: {"hand": list(cards)} for seat in ("p1", "p2")}
        return set_table(mode={"turnOrder": {"kind": "Simultaneous"}}, cards=cards, **hands).play(
            "p1", move, "p2"
        )

    assert game_after("fast").legal("p2") == game_after("slow").legal("p2")


def test_a_preview_does_not_read_what_another_has_committed():
    def previews(*move):
        game = genre("league", b1={"abilities": ["pursuit"]}).use("p1", *move)
        return preview(
            game.rules, game.state, "p2", "EXECUTE_ACTION", {"actionId": "pursuit", "targetIds": ["a1"]}
        )

    assert previews("switch", "a2") == previews("tackle", "b1")
    assert previews("switch", "a2")["stoppedAt"] == "hidden"


def test_a_commit_pays_nothing_and_is_final():
    game = duel().play("p1", "slow", "p2")
    assert (game.current("p1", "spark"), len(game.zone("p1", "hand")), game.awaited) == (3, 3, ("p2",))
    assert (game.flow["committed"], game.view("p1")["commits"]["p1"]["definitionId"]) == (["p1"], "slow")
    with refused("not waiting for p1"):
        game.play("p1", "fast", "p2")
    assert game.play("p2", "fast", "p1").notes == ["fast", "slow"]
    assert ("commits" in game.view("p1"), game.awaited, game.flow["round"]) == (False, ("p1", "p2"), 2)


def test_a_commit_that_can_no_longer_be_paid_fizzles_unnamed():
    game = duel().play("p1", "slow", "p2").play("p2", "drain", "p1")
    assert game.frames("action.fizzled") == [
        {"type": "action.fizzled", "actorId": "p1", "reason": "unaffordable"}
    ]
    assert b"slow" not in received(game, SPECTATOR)
    assert "slow" in game.zone("p1", "hand")


def test_an_expiry_commits_end_turn_which_goes_last():
    game = duel(mode={"rules": [on("turn.started", note("event.actor"))]})
    game.system("EXPIRE", seatId="p1", action="Pass").play("p2", "slow", "p1")
    assert game.notes == ["p2", "slow", "p1"]


def test_a_limit_of_once_a_turn_allows_the_same_commit_in_each_round():
    game = duel(abilities={"shout": skill(note("round"), limit={})}, p2={"abilities": ["shout"]})
    for _ in range(2):
        game.send("p1", "END_TURN").use("p2", "shout")
    assert game.notes == [1, 2]


def test_the_ai_commits_once_the_players_have():
    game = duel(p2={"ai": True})
    assert (game.awaited, game.flow["committing"]) == (("p1",), ["p1", "p2"])
    assert game.play("p1", "fast", "p2").notes == ["fast", "slow"]


def test_one_seat_commits_for_two_units_in_any_order():
    unit = {"commander": "p1", "takesTurns": True, "abilities": ["poke"]}
    game = duel(abilities={"poke": attack(note("source"))}, p1={"onField": False}, a=unit, b=unit)
    assert {action["payload"]["actorId"] for action in game.legal("p1")} == {"a", "b"}
    for actor in "b", "a":
        game.send("p1", "EXECUTE_ACTION", actorId=actor, actionId="poke", targetIds=["p2"])
    assert game.send("p2", "END_TURN").notes == ["a", "b"]


def test_a_preview_plays_the_round_as_if_the_others_passed():
    games = [duel().play("p2", card, "p1") for card in ("drain", "fast")]
    one, other = (preview(g.rules, g.state, "p1", "PLAY_CARD", g.playing("p1", "slow", "p2")) for g in games)
    assert one == other
    assert (one["stoppedAt"], [f["after"] for f in one["frames"] if f.get("resourceId") == "vigor"]) == (
        "opponent",
        [35],
    )


@pytest.mark.parametrize("viewer", ["p1", "p2", SPECTATOR])
def test_a_guessed_state_shows_the_view_and_has_a_commit_and_a_bench_for_everyone(viewer):
    game = genre("teams").use("p1", "tackle", "b1")
    guessed = sample(game.rules, game.view(viewer), 1)
    assert Views(game.rules, guessed).view(viewer) == game.view(viewer)
    assert {"$commits:p1", "a2", "b2"} <= guessed.keys()


def fizzles(game):
    return [(frame["actorId"], frame["reason"]) for frame in game.frames("action.fizzled")]


@pytest.mark.parametrize(("takes_turns", "committer"), [(True, "pet"), (False, "p1")])
def test_a_unit_that_is_stolen_first_does_not_do_what_its_old_commander_committed(takes_turns, committer):
    steal = skill({"type": "ALTER", "target": "'pet'", "commander": "source"}, values={"speed": 9})
    game = duel(
        abilities={"steal": steal, "howl": skill(note("source"))},
        p2={"abilities": ["steal"]},
        pet={"commander": "p1", "takesTurns": takes_turns, "abilities": ["howl"]},
    ).send("p1", "EXECUTE_ACTION", actorId="pet", actionId="howl")
    if takes_turns:
        game.send("p1", "END_TURN")
    assert (game.use("p2", "steal").notes, fizzles(game)) == ([], [(committer, "no_turn")])


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"condition": "resources.spark.current"}, "forbidden"),
        ({"condition": "1 / resources.spark.current"}, "forbidden"),
        ({"constraints": [{"condition": "1 / resources.spark.current > 1"}]}, "forbidden"),
        ({"targeting": {"from": "enemies[:3 / resources.spark.current]"}}, "forbidden"),
        ({"cost": {"spark": 1}}, "unaffordable"),
    ],
)
def test_a_commit_that_is_no_longer_legal_fizzles_even_if_its_formula_now_fails(fields, reason):
    game = duel(abilities={"poke": attack(hit(1), **fields)}, p1={"abilities": ["poke"]})
    assert fizzles(game.use("p1", "poke", "p2").play("p2", "drain", "p1")) == [("p1", reason)]


def test_a_fault_does_not_name_what_another_has_committed():
    game = duel(abilities={"flop": attack(hit("1 / (round - 1)"))}, p1={"abilities": ["flop"]})
    game.use("p1", "flop", "p2")
    with refused("the committed turns caused a division by zero", "content_fault"):
        game.play("p2", "slow", "p1")


def test_an_actor_that_loses_its_last_legal_action_passes():
    phases = [{"phaseId": "start"}, {"phaseId": "main", "actions": ["EXECUTE_ACTION"]}, {"phaseId": "end"}]
    abilities = {"hunt": attack(hit(1), targeting={"from": "[e for e in enemies if e == 'p3']"})}
    idle = {"abilities": ["wait"]}
    game = duel(
        mode={"phases": phases},
        abilities=abilities | {"wait": skill(note("1"))},
        p1={"abilities": ["hunt"]},
        p2=idle,
        p3=idle,
    )
    assert game.send("p3", "CONCEDE").awaited == ("p2",)


def test_a_preview_stops_at_a_random_order_only_if_there_is_a_tie():
    game = duel(mode={"turnOrder": TOGETHER["turnOrder"] | {"tieBreak": "Random"}})
    shown = preview(game.rules, game.state, "p1", "PLAY_CARD", game.playing("p1", "slow", "p2"))
    assert shown["stoppedAt"] == "opponent"


def test_a_charmed_monster_that_is_dismissed_takes_its_commit_along():
    charm = {"type": "ALTER", "target": "'ogre'", "commander": "source"}
    banish = skill(charm, {"type": "DISMISS", "target": "'ogre'"}, values={"speed": 99})
    game = duel(
        abilities={"banish": banish}, p1={"abilities": ["banish"]}, ogre={"ai": True, "hand": ["slow"]}
    )
    assert "$commits:ogre" not in game.use("p1", "banish").send("p2", "END_TURN").state
