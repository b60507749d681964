import pytest

from tests.engine.table import attack, gain, hit, on, set_table, skill
from tiltyard_engine import evaluate_cards, preview, with_previews

BARRIER = {"bindingId": "barrier", "resourceId": "ward", "bucket": "mitigation", "settlement": {}}


def holding(*effects, p1=None, **keywords):
    cards = keywords.pop("cards", {}) | {"spell": attack(*effects, cost={"spark": 1})}
    return set_table(cards=cards, p1={"hand": ["spell"], **(p1 or {})}, **keywords)


def foreseen(game):
    return preview(game.rules, game.state, "p1", "PLAY_CARD", game.playing("p1", "spell", "p2"))


def changes(frames):
    return [(f["targetId"], f["resourceId"], f["after"]) for f in frames if f["type"] == "resource.changed"]


def evaluations(game, seat="p1"):
    return {
        card["definitionId"]: card | {"actions": with_previews(game.rules, game.state, seat, card["actions"])}
        for card in evaluate_cards(game.rules, game.state, seat)
    }


def test_a_preview_is_the_very_frames_and_traces_that_then_happen():
    game = holding(
        hit(10),
        {"type": "APPLY_STATUS", "statusId": "hex"},
        statuses={"hex": {}},
        pipelines={"blows": {"resourceInfluenceBindings": [BARRIER]}},
        p1={"influences": [{"bucket": "increased", "value": 50}]},
        p2={"ward": 2, "rules": [on("damage.taken", gain("vigor", -1, target="event.source"))]},
    )
    shown = foreseen(game)
    assert shown == {
        "complete": True,
        "frames": game.play("p1", "spell", "p2").frames(viewer="p1", details=True),
    }
    assert changes(shown["frames"]) == [
        ("p1", "spark", 2),
        ("p2", "ward", 0),
        ("p2", "vigor", 27),
        ("p1", "vigor", 39),
    ]


def test_a_preview_supposes_that_nobody_responds():
    game = holding(hit(6), mode={"priority": {}})
    shown = foreseen(game)
    proposal = game.play("p1", "spell", "p2").frames(viewer="p1", details=True)
    assert shown == {
        "complete": True,
        "frames": proposal + game.pass_priority("p2").frames(viewer="p1", details=True),
    }


def test_a_preview_shows_a_victory():
    assert "combat.ended" in [frame["type"] for frame in foreseen(holding(hit(40)))["frames"]]


@pytest.mark.parametrize(
    ("effect", "reason"),
    [
        (hit(1, chance=0.5), "random"),
        (hit(1, target="actors", pick=1), "random"),
        ({"type": "ROLL", "name": "d", "sides": 6}, "random"),
        ({"type": "SHUFFLE", "zone": "deck"}, "random"),
        ({"type": "DRAW"}, "hidden"),
        (hit("count(target.zones.hand[0].tags)"), "hidden"),
        ({"type": "CHOOSE", "options": "[1, 2]"}, "choice"),
        (hit("1 / 0"), "fault"),
    ],
)
def test_a_preview_stops_at_what_the_seat_cannot_know_and_says_so(effect, reason):
    shown = foreseen(holding(hit(3), effect, hit(9), p1={"deck": ["apple", "bean"]}, p2={"hand": ["corn"]}))
    assert (shown["complete"], shown["stoppedAt"]) == (False, reason)
    assert changes(shown["frames"]) == [("p1", "spark", 2), ("p2", "vigor", 37)]


def test_a_preview_can_count_hidden_cards():
    shown = foreseen(holding(hit("count(target.zones.hand)"), p2={"hand": ["apple", "bean"]}))
    assert (shown["complete"], changes(shown["frames"])[-1]) == (True, ("p2", "vigor", 38))


def test_a_preview_does_not_tell_a_trap_from_a_bluff_nor_claim_to_be_complete():
    mode = {"zones": [{"zoneId": "traps", "owner": "Order", "active": True}]}
    cards = {"net": {"influences": [{"bucket": "mitigation", "scope": "Target", "value": 4}]}}
    trap, bluff = (
        foreseen(holding(hit(6), mode=mode, cards=cards, p2={"traps": [id]})) for id in ("net", "apple")
    )
    assert (trap, trap["complete"], trap["stoppedAt"]) == (bluff, False, "hidden")


def test_a_hand_that_is_seen_as_a_set_has_previews():
    assert foreseen(holding(hit(6), mode={"zones": [{"zoneId": "hand", "owner": "Set"}]}))["complete"]


def test_a_preview_uses_up_no_randomness():
    watched, unwatched = (holding(gain("ward", 1, chance=0.5, repeat=20)) for _ in range(2))
    foreseen(watched)
    assert watched.play("p1", "spell", "p2").state == unwatched.play("p1", "spell", "p2").state


def test_a_preview_stops_where_the_ai_would_move():
    game = holding(p2={"ai": True, "hand": ["jab"]})
    shown = preview(game.rules, game.state, "p1", "END_TURN", {})
    assert (shown["complete"], changes(shown["frames"])) == (False, [])


def test_the_preview_of_an_illegal_action_gives_the_refusal():
    shown = foreseen(holding(hit(6), p1={"spark": 0}))
    assert (shown["stoppedAt"], shown["message"]) == ("rejected", "not enough spark: it costs 1")


def test_each_legal_action_gets_a_preview_unless_it_has_a_list_to_fill(table):
    game = table(
        cards={"storm": skill(hit(1), targeting={"from": "actors", "max": 2})}, p1={"hand": ["jab", "storm"]}
    )
    previews = [action["preview"] for action in with_previews(game.rules, game.state, "p1", game.legal("p1"))]
    assert [shown.get("stoppedAt") for shown in previews] == [None, "choice", None]


def test_an_evaluation_gives_a_cards_costs_and_each_play_with_its_preview():
    evaluation = evaluations(holding(hit(6), p3={"vigor": 10}))["spell"]
    assert (evaluation["playable"], evaluation["costs"]) == (True, {"spark": {"spark": 1}})
    assert [changes(a["preview"]["frames"])[-1] for a in evaluation["actions"]] == [
        ("p2", "vigor", 34),
        ("p3", "vigor", 4),
    ]


def test_an_evaluation_says_why_a_card_cannot_be_played(table):
    cards = {
        "dear": {"cost": {"spark": 9}},
        "late": {"condition": "round > 1"},
        "aimless": {"targeting": {"from": "fallen"}},
        "cursed": {"constraints": [{"reason": "Unplayable"}]},
    }
    found = evaluations(table(cards=cards, p1={"hand": list(cards)}))
    assert {id: (e["playable"], e["reason"], e["actions"]) for id, e in found.items()} == {
        "dear": (False, "not enough spark: it costs 9", []),
        "late": (False, "its condition does not hold", []),
        "aimless": (False, "it has no target", []),
        "cursed": (False, "Unplayable", []),
    }


def test_a_seat_can_evaluate_its_own_hand_alone_and_out_of_turn(table):
    game = table(p1={"hand": ["jab"]}, p2={"hand": ["apple"]})
    assert [(id, e["reason"]) for id, e in evaluations(game, "p2").items()] == [
        ("apple", "the game is not waiting for this seat")
    ]
    assert evaluations(game, "$spectator") == {}
