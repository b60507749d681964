"""What all verbs share, and the verbs that steer others."""

import pytest

from tests.engine.table import attack, cast, gain, hit, note, on, skill


def group(*children, **fields):
    return {"type": "GROUP", "children": children, **fields}


def let(name, value):
    return {"type": "LET", "name": name, "value": value}


def emit(event="bell", **fields):
    return {"type": "EMIT", "event": event, **fields}


def test_an_effect_reads_what_the_one_before_it_did():
    assert cast(gain("ward", 4), hit("target.resources.ward.current")).current("p2") == 36


def test_an_effect_aims_at_the_cards_targets_or_else_at_its_player(table):
    game = (
        table(cards={"nick": skill(hit(1))}, p1={"hand": ["nick", "jab"]})
        .play("p1", "nick")
        .play("p1", "jab", "p2")
    )
    assert (game.current("p1"), game.current("p2")) == (39, 34)


def test_a_condition_is_tested_for_each_target():
    effect = hit(
        5, target="enemies", condition="target.resources.ward.current > 0", otherwise=[note("target")]
    )
    game = cast(effect, p3={"ward": 1})
    assert (game.current("p2"), game.current("p3"), game.notes) == (40, 35, ["p2"])


def test_children_run_for_each_target_after_all_are_hit_and_before_the_next_effect():
    child = note("[target, sum(e.resources.vigor.current for e in enemies)]")
    assert cast(hit(5, target="enemies", children=[child]), note(0), p3={}).notes == [
        ["p2", 70],
        ["p3", 70],
        0,
    ]


def test_children_aim_at_their_parents_target():
    assert cast(hit(1, target="source", children=[hit(2)])).current("p1") == 37


@pytest.mark.parametrize(("chance", "notes"), [(0, ["no"]), ("-1", ["no"]), (1, ["yes"]), ("2", ["yes"])])
def test_a_sure_chance_needs_no_roll(chance, notes):
    game = cast(group(note("'yes'"), chance=chance, otherwise=[note("'no'")]))
    assert (game.notes, "$random:effects" in game.state) == (notes, False)


def test_a_chance_comes_up_about_as_often_as_it_says():
    assert 70 < cast(gain("ward", 1, chance=0.25, repeat=400)).current("p2", "ward") < 130


@pytest.mark.parametrize(
    ("repeat", "times"), [(3, 3), (0, 0), ("-1", 0), (2.9, 2), ("source.resources.spark.current", 3)]
)
def test_an_effect_repeats(repeat, times):
    assert cast(hit(1, repeat=repeat)).current("p2") == 40 - times


def test_each_repeat_selects_its_targets_anew():
    weakest = "lowest(e.resources.vigor.current for e in enemies)"
    game = cast(hit(5, target=weakest, repeat=3), p2={"vigor": 10}, p3={})
    assert (game.is_alive("p2"), game.current("p3")) == (False, 35)


def test_pick_keeps_that_many_different_targets():
    hurt = set()
    for seed in "abcdefgh":
        game = cast(hit(1, target="enemies", pick=2), p3={}, p4={}, seed=seed)
        hurt.add(tuple(game.current(enemy) for enemy in ("p2", "p3", "p4")))
    assert hurt == {(39, 39, 40), (39, 40, 39), (40, 39, 39)}


def test_picking_more_than_there_are_takes_them_all():
    game = cast(hit(1, target="enemies", pick=9), p3={})
    assert (game.current("p2"), game.current("p3")) == (39, 39)


def test_a_group_loops_over_any_list_under_a_name():
    inner = group(note("[n, target]"), target="['a', 'b']")
    assert cast(group(inner, target="[1, 2]", **{"as": "n"})).notes == [
        [1, "a"],
        [1, "b"],
        [2, "a"],
        [2, "b"],
    ]


def test_a_named_value_is_fixed_when_it_is_named():
    assert cast(let("was", "target.resources.vigor.current"), hit(5), note("was")).notes == [40]


def test_a_value_named_among_children_stays_there():
    assert cast(let("n", 1), group(let("n", 2), note("n")), note("n")).notes == [2, 1]


def test_a_roll_names_a_number_from_one_to_its_sides():
    assert set(cast(group({"type": "ROLL", "name": "d", "sides": 4}, note("d"), repeat=40)).notes) == {
        1,
        2,
        3,
        4,
    }


@pytest.mark.parametrize(("options", "rolled"), [("actors", {"p1", "p2"}), ("[]", {""})])
def test_a_roll_names_one_of_its_options(options, rolled):
    assert (
        set(cast(group({"type": "ROLL", "name": "r", "options": options}, note("r"), repeat=20)).notes)
        == rolled
    )


def test_a_macro_runs_for_each_target_with_its_arguments():
    macros = {"say": {"parameters": ["n"], "effects": [note("[n, self.definitionId, source, target]")]}}
    call = {"type": "CALL", "macroId": "say", "target": "enemies", "arguments": {"n": "target.index"}}
    assert cast(call, macros=macros, p3={}).notes == [[1, "spell", "p1", "p2"], [2, "spell", "p1", "p3"]]


def test_a_macro_may_call_itself():
    def call(n):
        return {"type": "CALL", "macroId": "down", "arguments": {"n": n}}

    macros = {"down": {"parameters": ["n"], "effects": [note("n"), group(call("n - 1"), condition="n > 1")]}}
    assert cast(call(3), macros=macros).notes == [3, 2, 1]


def test_a_packs_own_event_concerns_its_target_and_carries_values():
    hear = {"rules": [on("bell", note("[self, event.actor, event.source, event.pitch]"))]}
    game = cast(emit(values={"pitch": "2 + 2"}), p1=hear, p2=hear)
    assert (game.notes, game.frames("bell")) == ([["p2", "p2", "p1", 4]], [])


def test_an_event_about_the_table_concerns_everyone():
    hear = {"rules": [on("bell", note("self"))]}
    assert cast(emit(target="table"), p1=hear, p2=hear).notes == ["p1", "p2"]


def test_an_addressed_event_is_heard_by_those_alone_in_that_order_wherever_they_are():
    hear = {"rules": [on("bell", note("self.definitionId"))]}
    cards = dict.fromkeys(["apple", "bean"], hear)
    game = cast(emit(to="reversed(source.zones.deck)"), cards=cards, p1={"deck": ["apple", "bean"]}, p2=hear)
    assert game.notes == ["bean", "apple"]


def test_an_announced_event_is_a_frame_that_names_no_hidden_card():
    game = cast(emit(announce=True, values={"n": 3, "held": "source.zones.hand[0]"}), p1={"hand": ["apple"]})
    assert game.frames("bell") == [{"type": "bell", "n": 3, "targetId": "p2"}]
    assert game.frames("bell", "p1")[0]["held"] == game.handle("p1", "apple")


def test_effects_go_on_after_their_source_falls(table):
    thorns = on("damage.taken", hit(99, target="event.source"))
    game = table(cards={"two": attack(hit(20, repeat=2))}, p1={"hand": ["two"]}, p2={"rules": [thorns]})
    assert game.play("p1", "two", "p2").outcome == {"winners": [], "losers": [], "reason": "defeat"}


def test_a_group_with_no_target_runs_once_and_its_children_keep_the_cards_targets(table):
    storm = skill(group(hit(1), note(1), condition="round == 1"), targeting={"from": "enemies", "max": 2})
    game = table(cards={"storm": storm}, p1={"hand": ["storm"]}, p3={}).play("p1", "storm", ["p2", "p3"])
    assert (game.current("p2"), game.current("p3"), game.notes) == (39, 39, [1])


def test_a_verbs_tags_are_on_its_own_frames_alone():
    game = cast({"type": "DRAW", "tags": ["swift"]}, hit(1), p1={"deck": ["apple"]})
    assert [(f["type"], f["tags"]) for f in game.frames() if "tags" in f] == [("card.drawn", ["swift"])]


def test_a_hidden_cards_tags_are_not_shown():
    apple = {"rules": [on("action.played", hit(1, tags=["sly"]), zones=["hand"])]}
    game = cast(cards={"apple": apple}, p1={"hand": ["apple"]})
    assert (game.current("p1"), [frame for frame in game.frames() if "tags" in frame]) == (39, [])
