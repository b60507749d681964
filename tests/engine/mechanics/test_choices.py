import pytest

from tests.engine.table import cast, gain, hit, note, on, refused
from tiltyard_engine import prompt
from tiltyard_engine.model.state import SPECTATOR

THREE = ["apple", "bean", "corn"]
EACH_DISCARDS = {
    "type": "CHOOSE",
    "target": "actors",
    "options": "target.zones.hand",
    "children": [note("target"), {"type": "DISCARD", "target": "chosen"}],
}


def ask(options, *children, **fields):
    return {"type": "CHOOSE", "options": options, "children": children or [note("chosen")], **fields}


def cards_seen(game, viewer):
    return sorted({e["definitionId"] for e in game.view(viewer)["entities"].values()} & set(THREE))


@pytest.fixture
def peek():
    """Look at three, keep one."""
    keep = ask("source.zones.deck[:3]", {"type": "MOVE", "target": "chosen", "zone": "hand"}, text="Keep one")
    return cast(keep, hit(5), p1={"deck": [*THREE, "jab"]})


@pytest.fixture
def both():
    return cast(EACH_DISCARDS, p1={"hand": THREE}, p2={"hand": THREE})


def test_a_choice_is_a_prompt_that_holds_back_the_later_effects(peek):
    shown = prompt(peek.rules, peek.state, "p1")
    (action,) = shown["legalActions"]
    (form,) = action["choose"]
    assert (shown["text"], action["type"], peek.current("p2")) == ("Keep one", "CHOOSE", 40)
    assert (form["field"], len(form["options"]), form["min"], form["max"]) == ("chosen", 3, 1, 1)


def test_the_answer_carries_the_effect_on(peek):
    peek.choose("p1", "bean")
    assert (peek.zone("p1", "hand"), peek.zone("p1", "deck")) == (["bean"], ["apple", "corn", "jab"])
    assert (peek.current("p2"), peek.zone("p1", "discard")) == (35, ["spell"])


def test_hidden_options_are_shown_to_the_chooser_alone_and_only_meanwhile(peek):
    assert [cards_seen(peek, viewer) for viewer in ("p1", "p2", SPECTATOR)] == [THREE, [], []]
    assert cards_seen(peek.choose("p1", "bean"), "p1") == ["bean"]


def test_choosing_from_anothers_hand_shows_it_to_everyone_meanwhile():
    game = cast(ask("first(enemies).zones.hand", {"type": "DISCARD", "target": "chosen"}), p2={"hand": THREE})
    assert cards_seen(game, SPECTATOR) == THREE
    assert cards_seen(game.choose("p1", "corn"), SPECTATOR) == ["corn"]


def test_nothing_else_can_be_done_while_a_choice_is_open(peek):
    with refused("a choice must be made first"):
        peek.end_turn()
    with refused("the game is not waiting for p2"):
        peek.send("p2", "CHOOSE", chosen=[])


def test_there_is_no_answering_without_a_choice(table):
    with refused("CHOOSE is not possible now"):
        table().send("p1", "CHOOSE", chosen=[])


@pytest.mark.parametrize(
    ("chosen", "code", "words"),
    [
        ([], "illegal", "1 to 2"),
        ([1, 2, 3], "illegal", "1 to 2"),
        ([1, 1], "illegal", "distinct"),
        ([4], "illegal", "among the options"),
        ([{}], "illegal", "among the options"),
        (1, "malformed", "Expected `array`, got `int` - at `$.chosen`"),
    ],
)
def test_a_bad_answer_is_refused(chosen, code, words):
    with refused(words, code):
        cast(ask("[1, 2, 3]", max=2)).send("p1", "CHOOSE", chosen=chosen)


def test_options_can_be_words_and_keep_the_order_of_the_answer():
    assert cast(ask("['fire', 'ice']", max=2)).choose("p1", "ice", "fire").notes == [["ice", "fire"]]


def test_a_choice_can_be_declined():
    assert cast(ask("[1]", min=0)).choose("p1").notes == [[]]


def test_bounds_shrink_to_the_options_there_are():
    assert cast(ask("[7]", min=2, max=3)).choose("p1", 7).notes == [[7]]


def test_a_choice_with_no_options_waits_for_nobody():
    assert cast(ask("[]")).notes == [[]]


def test_several_seats_choose_at_once_in_any_order_and_their_children_run_in_target_order(both):
    assert both.awaited == ("p1", "p2")
    both.choose("p2", "corn").choose("p1", "apple")
    assert (both.notes, both.zone("p1", "discard"), both.zone("p2", "discard")) == (
        ["p1", "p2"],
        ["apple", "spell"],
        ["corn"],
    )


def test_one_answer_leaves_the_others_prompt_as_it_was(both):
    before = both.legal("p1")
    assert (both.choose("p2", "corn").legal("p1"), both.awaited) == (before, ("p1",))


def test_an_answer_is_not_shown_to_those_still_choosing():
    games = [
        cast(EACH_DISCARDS, p1={"hand": THREE}, p2={"hand": THREE}).choose("p2", pick) for pick in THREE[:2]
    ]
    assert games[0].update.frames("p1") == games[1].update.frames("p1")
    assert games[0].view("p1") == games[1].view("p1")


def test_an_answer_cannot_be_changed(both):
    with refused("the game is not waiting for p2"):
        both.choose("p2", "corn").send("p2", "CHOOSE", chosen=[both.handle("p2", "apple")])


def test_choices_nest_and_keep_their_variables():
    inner = ask("[10, 20]", note("first(chosen) + n"))
    game = cast(ask("[1, 2]", {"type": "LET", "name": "n", "value": "first(chosen)"}, inner))
    assert game.choose("p1", 2).choose("p1", 10).notes == [12]


def test_a_rule_can_ask_a_seat_whose_turn_it_is_not():
    game = cast(hit(5), p2={"rules": [on("damage.taken", ask("[3, 4]", gain("ward", "first(chosen)")))]})
    assert game.awaited == ("p2",)
    assert (game.choose("p2", 4).current("p2", "ward"), game.awaited) == (4, ("p1",))


def test_a_choice_at_a_boundary_holds_back_ageing_and_the_next_turn(table):
    doubt = {"duration": 1, "rules": [on("turn.ended", ask("[1]"))]}
    game = table(statuses={"doubt": doubt}, p1={"statuses": {"doubt": 1}}).end_turn()
    assert (game.awaited, game.statuses("p1")) == (("p1",), [("doubt", 1, 1)])
    assert (game.choose("p1", 1).awaited, game.statuses("p1")) == (("p2",), [])


def test_a_defeat_before_a_choice_is_judged_after_it():
    game = cast(hit(40), ask("[1]"))
    assert game.outcome is None
    assert game.choose("p1", 1).outcome["winners"] == ["p1"]


@pytest.mark.parametrize(
    ("fields", "chosen"),
    [({}, [1]), ({"min": 2, "max": 3}, [1, 3]), ({"prefer": "option", "max": 2}, [3, 2])],
)
def test_the_ai_answers_at_once_by_its_preference(fields, chosen):
    assert cast(ask("[1, 3, 2]", target="target", **fields), p2={"ai": True}).notes == [chosen]


def test_the_ais_preference_cannot_read_a_hidden_hand():
    guess = ask(
        "['apple', 'bean']", target="target", prefer="first(source.zones.hand).definitionId == option"
    )
    assert cast(guess, p1={"hand": ["bean"]}, p2={"ai": True}).notes == [["apple"]]


def test_a_choice_that_is_empty_for_a_hidden_reason_still_waits():
    game = cast(ask("[c for c in source.zones.hand if c.upgradable]"), p1={"hand": ["apple"]})
    assert (game.notes, game.choose("p1").notes) == ([], [[]])
