"""Rules that act first. The scenarios of the pack `genres` have the usual cases."""

import msgspec
import pytest

from tests.engine.genres import genre, received
from tests.engine.table import attack, cast, heal, hit, note, on, rules_of, set_table
from tiltyard_content.faults import InvalidPack
from tiltyard_engine import sample, step
from tiltyard_engine.model.state import SPECTATOR
from tiltyard_engine.saves import load_save, make_save, read_save
from tiltyard_protocol.reading import parse

CANCEL = {"type": "CANCEL"}


def before(event, *effects, **fields):
    return {"before": event, "effects": effects, **fields}


def amend(**values):
    return {"type": "AMEND", "values": values}


def test_after_a_cancel_only_the_rules_own_effects_run():
    rules = [
        before("damage.taken", CANCEL, note("'own'")),
        before("damage.taken", note("'later'")),
        on("damage.taken", note("'on'")),
    ]
    game = cast(hit(5, children=[note("'child'")]), note("'next'"), p2={"rules": rules})
    assert (game.notes, game.current("p2")) == (["own", "next"], 40)


def test_each_rule_reads_what_the_earlier_ones_have_amended():
    rules = [before("healing.received", amend(amount="event.amount * 2"))] * 2
    assert cast(heal(3, children=[note("result")]), p2={"vigor": 1, "rules": rules}).notes == [12]


def test_a_new_target_hears_the_event_and_the_old_one_no_longer():
    p2 = {"rules": [before("damage.taken", amend(target="'p3'")), before("damage.taken", note("'p2'"))]}
    game = cast(
        hit(5, children=[note("target")]), p2=p2, p3={"rules": [before("damage.taken", note("'first'"))]}
    )
    assert (game.notes, game.current("p2"), game.current("p3")) == (["first", "p3"], 40, 35)


def test_a_rule_does_not_act_on_what_it_causes():
    assert cast(hit(5), p2={"rules": [before("damage.taken", hit(1))]}).current("p2") == 34


def test_an_interrupted_effect_reaches_all_its_targets_before_what_it_triggers():
    def actor(*more):
        return {"rules": [on("damage.taken", note("[source, p_all()]")), *more]}

    total = {"p_all": {"formula": "sum(a.resources.vigor.current for a in actors)"}}
    game = cast(
        hit(1, target="actors"), formulas=total, p1=actor(), p2=actor(before("damage.taken")), p3=actor()
    )
    assert game.notes == [["p1", 117], ["p2", 117], ["p3", 117]]


def test_a_status_can_be_amended():
    rule = before("status.applied", amend(stacks="event.stacks + 1", duration=2, target="event.source"))
    game = cast({"type": "APPLY_STATUS", "statusId": "hex"}, statuses={"hex": {}}, p2={"rules": [rule]})
    assert (game.statuses("p1"), game.statuses("p2")) == ([("hex", 2, 2)], [])


def test_a_played_card_leaves_though_its_move_is_cancelled_and_other_cards_stay():
    discard = {"type": "DISCARD", "target": "source.zones.hand", "children": [note("target.definitionId")]}
    rule = before("entity.moved", CANCEL, condition="event.entity.definitionId != 'bean'")
    game = cast(discard, p1={"hand": ["apple", "bean"], "rules": [rule]})
    assert (game.zone("p1", "hand"), game.zone("p1", "discard"), game.notes) == (
        ["apple"],
        ["bean", "spell"],
        ["bean"],
    )


def test_an_interrupted_draw_refills_the_deck_and_gives_its_cards():
    draw = {"type": "DRAW", "amount": 3, "children": [note("sorted([c.definitionId for c in result])")]}
    rules = [before("card.drawn"), on("draw.failed", note("event.reason"))]
    game = cast(draw, p1={"deck": ["apple"], "discard": ["bean"], "rules": rules})
    assert game.notes == ["empty", ["apple", "bean"]]


def test_a_rule_can_ask_first_and_the_game_be_saved_meanwhile():
    ask = {"type": "CHOOSE", "options": "[1, 2]", "children": [amend(amount="chosen[0]")]}
    game = cast(hit(9, target="enemies"), p2={"rules": [before("damage.taken", ask)]}, p3={})
    saved = parse(msgspec.json.encode(make_save(game.rules, "0" * 64, game.state)))
    assert load_save(game.rules, read_save(saved)) == game.state
    assert (game.choose("p2", 2).current("p2"), game.current("p3")) == (38, 31)


def test_a_battle_that_ends_in_such_a_rule_puts_the_card_away():
    game = cast(hit(1), p1={"rules": [before("action.resolved", {"type": "END_ENCOUNTER", "result": "Win"})]})
    assert (game.zone("p1", "discard"), game.current("p2")) == (["spell"], 40)


def test_a_pack_that_raises_its_own_draw_failed_hears_only_that():
    raised = {"type": "EMIT", "event": "draw.failed", "target": "source"}
    assert cast({"type": "DRAW"}, raised, p1={"rules": [on("draw.failed", note("1"))]}).notes == [1]


@pytest.mark.parametrize("viewer", ["p2", SPECTATOR])
def test_no_byte_tells_one_trap_from_another_until_it_fires(viewer):
    games = [
        genre("minions", p1={"hand": [trap]}, p2={"hand": ["blast", "bolt"]}) for trap in ("snare", "decoy")
    ]
    assert len({received(game.play("p1", game.zone("p1", "hand")[0]), viewer) for game in games}) == 1
    assert games[0].frames("card.played", "p1")[0]["definitionId"] == "snare"
    assert len({received(game.end_turn().play("p2", "blast", "p1"), viewer) for game in games}) == 1
    (shown,) = games[0].play("p2", "bolt", "p1").frames("card.revealed", viewer)
    assert [card["definitionId"] for card in shown["cards"]] == ["snare"]


def test_cards_are_revealed_only_to_those_named():
    game = cast(
        {"type": "REVEAL", "target": "target.zones.hand", "to": "source"}, p2={"hand": ["corn", "apple"]}
    )
    assert [card["definitionId"] for card in game.frames("card.revealed", "p1")[0]["cards"]] == [
        "apple",
        "corn",
    ]
    assert b"corn" not in received(game, SPECTATOR)


def test_a_definition_is_performed_for_another_source():
    game = cast({"type": "PERFORM", "id": "jab", "source": "target", "targets": "source"})
    (frame,) = game.frames("resource.changed")
    assert (frame["sourceId"], game.current("p1"), game.zone("p1", "discard")) == ("p2", 34, ["spell"])


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (on("damage.taken", CANCEL), "CANCEL works only in a rule with `before`"),
        (before("turn.started"), "a rule can act only before damage.taken"),
        (before("card.drawn", amend(amount=1)), "AMEND can change nothing of card.drawn"),
        (before("entity.moved", amend(zoneId="limbo")), "unknown zone for cards 'limbo'"),
        (before("card.drawn", on="card.drawn"), "not both"),
    ],
)
def test_the_check_refuses(rule, message):
    with pytest.raises(InvalidPack, match=message):
        rules_of(p1={"rules": [rule]})


def test_a_status_keeps_its_amended_stacks_and_duration_at_a_new_target():
    rules = [
        before("status.applied", amend(stacks=3, duration=2)),
        before("status.applied", amend(target="event.source")),
    ]
    game = cast({"type": "APPLY_STATUS", "statusId": "hex"}, statuses={"hex": {}}, p2={"rules": rules})
    assert game.statuses("p1") == [("hex", 3, 2)]


def test_a_card_that_stays_on_the_deck_can_have_each_draw_replaced():
    p1 = {"deck": ["apple"], "rules": [before("card.drawn", CANCEL, note("1"))]}
    assert cast({"type": "DRAW", "amount": 2}, p1=p1).notes == [1, 1]


def test_an_interrupted_draw_of_a_whole_deck_ends_with_the_deck():
    p1 = {"deck": ["apple", "bean"], "rules": [before("card.drawn", note("1"))]}
    assert cast({"type": "DRAW", "amount": 10**9}, p1=p1).zone("p1", "hand") == ["apple", "bean"]


def test_a_rule_does_not_act_again_on_the_overflow_of_a_move_that_it_amended():
    game = cast(
        {"type": "DISCARD", "target": "source.zones.hand"},
        mode={"zones": [{"zoneId": "exhaust", "capacity": 1, "overflowTo": "discard"}]},
        p1={"hand": ["apple", "bean"], "rules": [before("entity.moved", amend(zoneId="exhaust"))]},
    )
    assert (game.zone("p1", "exhaust"), game.zone("p1", "discard")) == (["apple"], ["bean", "spell"])


def asking_on_play(**keywords):
    ask = on("action.played", {"type": "CHOOSE", "options": "[1, 2]"}, of="Enemies")
    return set_table(p2={"rules": [ask, before("action.resolved")]}, **keywords)


def test_a_choice_does_not_show_the_parameters_of_an_action_that_is_about_to_resolve():
    bid = {"parameters": [{"field": "amount", "from": "range(3)"}], "effects": [hit(0)]}
    phases = [{"phaseId": "start"}, {"phaseId": "main", "actions": ["bid"]}, {"phaseId": "end"}]
    keywords = {"actions": {"bid": bid}, "mode": {"phases": phases}}
    games = [asking_on_play(**keywords).send("p1", "bid", amount=amount) for amount in (1, 2)]
    assert received(games[0], "p2") == received(games[1], "p2")


def test_a_guessed_state_goes_on_with_an_action_that_is_about_to_resolve():
    game = asking_on_play(p1={"hand": ["jab"]}).play("p1", "jab", "p2")
    after, _ = step(game.rules, sample(game.rules, game.view("p2")), "p2", "CHOOSE", {"chosen": [1]})
    assert len(after["p1/discard"].members) == 1


def test_a_performed_definition_has_its_stats():
    zap = attack(hit("self.stats.power"), stats={"power": 7})
    assert cast({"type": "PERFORM", "id": "zap", "targets": "target"}, cards={"zap": zap}).current("p2") == 33
