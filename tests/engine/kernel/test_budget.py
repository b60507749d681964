"""All work is counted. `bench/budget.py` has the time and the memory that the budget comes to."""

import pytest

from tests.engine.table import cast, gain, hit, note, refused, skill
from tiltyard_engine import Previewer, with_previews
from tiltyard_engine.kernel.transaction import state_bytes
from tiltyard_engine.model.budget import MAX_COMBINATIONS, MAX_STATE_BYTES

TOO_MUCH = "more work than one command may do"
FORMULAS = {
    "x2": {"parameters": ["a"], "formula": "a + a"},
    "x16": {"parameters": ["a"], "formula": "x2(x2(x2(x2(a))))"},
    "pair": {"parameters": ["a"], "formula": "[a, a]"},
    "tree": {"parameters": ["a"], "formula": "pair(pair(pair(pair(pair(pair(pair(pair(a))))))))"},
}
LONG_TEXTS = "[x16(x16('abc')) for n in range(100)]"


def with_action(table, *options, **fields):
    parameters = [{"field": f"p{index}", "from": one} for index, one in enumerate(options)]
    phases = [
        {"phaseId": "a"},
        {"phaseId": "b", "actions": ["dial", "PLAY_CARD", "END_TURN"]},
        {"phaseId": "c"},
    ]
    dial = {"parameters": parameters, **fields}
    return table(mode={"phases": phases}, actions={"dial": dial}, p1={"hand": ["jab"]})


@pytest.mark.parametrize(
    "body",
    [
        *("-1 in x", "x == x[:]", "x + x", "x[1:]", "sum(x)", "min(x)", "all(x)", "sorted(x)", "reversed(x)"),
        *("unique(x)", "position(x, 999)", "occurrences(x, 1)", "range(1000)", "lowest(n for n in x)"),
    ],
)
def test_an_operator_pays_for_the_size_of_what_it_handles(body):
    def formula(times):
        return f"count([{body} for x in [range(1000)] for a in range({times}) for b in range(10)])"

    assert cast(note(formula(10))).notes == [100]
    with refused(TOO_MUCH, "content_fault"):
        cast(note(formula(1000)))


@pytest.mark.parametrize(
    "formula",
    [
        "count(x16(x16(x16(x16(range(1000))))))",
        "count(x16(x16(x16(x16(x16(x16('ab')))))))",
        "tree(tree(tree(tree(1)))) == tree(tree(tree(tree(1))))",
        "tree(tree(tree(tree(1))))",
    ],
)
def test_a_value_that_doubles_runs_out_of_budget(formula):
    with refused(TOO_MUCH, "content_fault"):
        cast(note(formula), formulas=FORMULAS)


def test_a_long_formula_of_plain_arithmetic_fits():
    assert cast(note("sum(a * b for a in range(1000) for b in range(900))")).notes == [499500 * 404550]


@pytest.mark.parametrize(
    "effect",
    [
        gain("ward", 1, target="actors"),
        {"type": "SHUFFLE", "zone": "deck"},
        {"type": "APPLY_STATUS", "statusId": "hex"},
        {"type": "EMIT", "event": "shout", "announce": True, "values": {"all": "range(1000)"}},
    ],
)
def test_effects_pay_too_whatever_the_step_limit(effect):
    content = {"statuses": {"hex": {"reapply": "Independent"}}, "p1": {"deck": ["apple"] * 200}}
    cast(effect | {"repeat": 50}, **content)
    with refused(TOO_MUCH, "content_fault"):
        cast(effect | {"repeat": 30_000}, mode={"maxAutomaticSteps": 100_000}, **content)


def test_a_state_stops_growing_at_its_limit(table):
    hoard = skill(
        {"type": "CREATE", "id": "apple", "count": 5, "zone": "exhaust", "attributes": {"a": LONG_TEXTS}}
    )
    game = table(formulas=FORMULAS, cards={"hoard": hoard | {"destination": "hand"}}, p1={"hand": ["hoard"]})
    with refused(f"a state of more than {MAX_STATE_BYTES} bytes", "content_fault"):
        for _ in range(10):
            game.play("p1", "hoard")
    assert MAX_STATE_BYTES / 2 < state_bytes(game.rules, game.state) <= MAX_STATE_BYTES
    assert game.end_turn().awaited == ("p2",)


def test_a_definition_s_attributes_count_for_each_of_its_entities():
    fat = {"attributes": {"lore": ["a" * 1000] * 100}}
    with refused(TOO_MUCH, "content_fault"):
        cast({"type": "CREATE", "id": "fat", "count": 100}, cards={"fat": fat})


def test_an_action_may_have_as_many_combinations_as_the_limit(table):
    game = with_action(
        table, "range(100)", "range(100)", condition="p0 + p1 >= 0", effects=[note("[p0, p1]")]
    )
    assert len(game.legal("p1")) == MAX_COMBINATIONS + 2
    assert game.send("p1", "dial", p0=99, p1=98).notes == [[99, 98]]


def test_one_more_is_neither_listed_nor_accepted_and_other_moves_stay(table):
    game = with_action(table, "range(101)", "range(100)")
    assert [action["type"] for action in game.legal("p1")] == ["PLAY_CARD", "END_TURN"]
    with refused("action:dial caused more than 10000 combinations", "content_fault"):
        game.send("p1", "dial", p0=0, p1=0)


def test_dear_cards_share_one_prompt_and_are_accepted_only_where_listed(table):
    dear = {"condition": "count([1 for a in range(1000) for b in range(600)])"}
    game = table(cards={"dear": dear}, p1={"hand": ["dear"] * 5 + ["apple"]})
    listed = [action["payload"].get("cardInstanceId") for action in game.legal("p1")]
    assert listed == ["p1@1", "p1@2", "p1@6", None]
    with refused(f"card:dear.condition caused {TOO_MUCH}", "content_fault"):
        game.send("p1", "PLAY_CARD", cardInstanceId="p1@5")
    assert game.send("p1", "PLAY_CARD", cardInstanceId="p1@2").zone("p1", "discard") == ["dear"]


def test_the_previews_of_a_prompt_share_one_budget(table):
    dear = skill(hit("count([a * b for a in range(1000) for b in range(700)]) * 0"))
    game = table(cards={"dear": dear}, p1={"hand": ["dear"] * 4})
    previews = [action["preview"] for action in with_previews(game.rules, game.state, "p1", game.legal("p1"))]
    assert [preview.get("stoppedAt") for preview in previews] == [None, None, "limit", "limit", "limit"]


def allowing(*actions):
    return {"phases": [{"phaseId": "start"}, {"phaseId": "main", "actions": actions}, {"phaseId": "end"}]}


@pytest.mark.parametrize("gambit", [[], [{"action": "jab"}], [{}]], ids=["none", "one card", "anything"])
@pytest.mark.parametrize("options", [70, 101], ids=["dear", "over the limit"])
def test_dear_action_does_not_stall_the_ai(table, options, gambit):
    dial = {"parameters": [{"field": name, "from": f"range({options})"} for name in "ab"]}
    game = table(
        mode=allowing("PLAY_CARD", "dial", "END_TURN"),
        actions={"dial": dial | {"cost": {"spark": 3}}},
        p2={"ai": True, "hand": ["jab"] * 6, "gambit": gambit},
    )
    assert game.end_turn().current("p1") == 4


def test_long_text_is_paid_for_in_every_combination(table):
    parameters = [
        {"field": "text", "from": "tables.long"},
        *[{"field": f, "from": "range(90)"} for f in "ab"],
    ]
    game = table(
        mode=allowing("dial", "END_TURN"),
        tables={"long": {"rows": ["x" * 1000]}},
        actions={"dial": {"parameters": parameters}},
    )
    assert [action["type"] for action in game.legal("p1")] == ["END_TURN"]


@pytest.mark.parametrize("doubled", ["x + x", "x - -x", "sum([x, x])", "[x, 0][0] + [x, ''][0]"])
def test_whole_numbers_do_not_grow_without_bound(doubled):
    formulas = {"f0": {"parameters": ["x"], "formula": doubled}}
    formulas["f1"] = {"parameters": ["x"], "formula": "f0(" * 40 + "x" + ")" * 40}
    with refused("not finite", "content_fault"):
        cast(hit("f1(" * 24 + "9007199254740991 * 1e30" + ")" * 24), formulas=formulas)
    with refused("not finite", "content_fault"):
        cast(hit("f1(" * 24 + "floor(1e40)" + ")" * 24), formulas=formulas)


def test_previews_share_one_budget_however_they_are_taken(table):
    dial = {"parameters": [{"field": name, "from": "range(20)"} for name in "abc"]}
    game = table(mode=allowing("dial"), actions={"dial": dial})
    previewer = Previewer(game.rules, game.state, "p1")
    stops = [previewer.add_preview(action)["preview"].get("stoppedAt") for action in game.legal("p1")]
    assert (stops[0], stops[-1]) == (None, "limit")
