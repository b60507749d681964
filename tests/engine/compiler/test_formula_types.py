import pytest

from tests.engine.table import Table as Game
from tests.engine.table import attack, cast, hit, note, on, pack_of, refused, rules_of, skill
from tiltyard_content.faults import InvalidPack
from tiltyard_engine import compile_pack

CONTENT = {
    "tables": {"ranks": {"rows": {"ace": {"chips": 11, "name": "Ace"}}}, "lines": {"rows": {"p1": "Hi"}}},
    "formulas": {
        "double": {"parameters": ["n"], "formula": "2 * n"},
        "either": {"parameters": ["is_actor", "x"], "formula": "x.row if is_actor else x + 1"},
        "foes": {"formula": "enemies"},
    },
    "mode": {"options": [{"optionId": "size", "values": ["2"]}]},
}


def mistakes(**keywords):
    with pytest.raises(InvalidPack) as caught:
        rules_of(**CONTENT | keywords)
    return [str(fault) for fault in caught.value.faults]


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("target", "`target` gives an entity (an actor), and a number is needed here"),
        ("'six'", "gives a text, and a number is needed"),
        ("enemies", "gives a list, and a number is needed"),
        ("foes()", "gives a list, and a number is needed"),
        ("tables.ranks.ace.name", "gives a text, and a number is needed"),
        ("tables.ranks.aec.chips", "unknown key of `tables.ranks` 'aec'; did you mean 'ace'?"),
        ("target + 1", "`target + 1` adds a number to an entity"),
        ("'a' * 2", "`'a'` is a text, and a number is needed there"),
        ("-enemies", "`enemies` is a list"),
        ("target > 3", "`target > 3` compares an entity (an actor) with a number"),
        ("options.size > 1", "compares a text with a number"),
        ("1 in 5", "`in` needs a list"),
        ("'fire' in self", "`in` needs a list"),
        ("enemies.row", "`enemies` is a list, and `.row` needs an actor"),
        ("source.zones.hand[0].alive", "is an entity (not an actor), and `.alive` needs an actor"),
        ("round.resources.vigor.current", "`.resources` needs an entity"),
        ("'goblin'.stacks", "is a text, and `.stacks` needs an entity"),
        ("count(3)", "count needs a list"),
        ("count(target)", "count needs a list"),
        ("sum(enemies)", "each item of `enemies` is an entity (an actor), and sum needs a number"),
        ("sum(n.row for n in range(3))", "`n` is a number"),
        ("count([1 for x in 3])", "`for` needs a list"),
        ("max(1, enemies)", "max compares a number with a list"),
        ("count(front(source.zones.hand))", "front needs an actor"),
        ("enemies['a'].row", "`'a'` is a text, and a number is needed there"),
        ("double(target)", "double cannot take these arguments: `n` is an entity"),
        ("first(source.tags) - 1", "is a text"),
    ],
)
def test_a_formula_that_cannot_be_right_is_named_once(formula, message):
    (fault,) = mistakes(cards={"odd": attack(hit(formula))})
    assert fault.startswith("$.cards[4].effects[0].amount: wrong type: ")
    assert message in fault


def children(type, *effects, **fields):
    return {"type": type, "children": effects, **fields}


@pytest.mark.parametrize(
    ("effects", "place"),
    [
        ([hit(1, target="1 + 2")], "[0].target"),
        ([hit(1, target="'enemies'")], "[0].target"),
        ([hit(1, target="source.tags[0] == 'a' or 1")], "[0].target"),
        ([hit(1, target="target.definitionId")], "[0].target"),
        ([hit(1, repeat="'twice'")], "[0].repeat"),
        ([hit(1, chance="source")], "[0].chance"),
        ([{"type": "DISCARD"}], "[0].target"),
        ([{"type": "COUNTER"}], "[0].target"),
        ([{"type": "CHOOSE", "options": "[[1], [2]]"}], "[0].options"),
        ([{"type": "CHOOSE", "target": "source.zones.hand", "options": "[1]"}], "[0].target"),
        ([{"type": "CREATE", "oneOf": "[1, 2]"}], "[0].oneOf"),
        ([{"type": "ALTER", "become": "2"}], "[0].become"),
        ([{"type": "END_ENCOUNTER", "result": "Win", "target": "[1]"}], "[0].target"),
        ([{"type": "LET", "name": "n", "value": "enemies"}, hit("n")], "[1].amount"),
        ([{"type": "ROLL", "name": "n", "sides": 6}, hit(1, target="n")], "[1].target"),
        ([children("GROUP", hit(1), target="range(3)")], "[0].children[0].target"),
        ([children("DRAW", hit("result"))], "[0].children[0].amount"),
        ([children("CHOOSE", hit("chosen"), options="[1]")], "[0].children[0].amount"),
        ([children("CHOOSE", hit("chosen[0]"), options="enemies")], "[0].children[0].amount"),
    ],
)
def test_each_field_needs_its_type_and_variables_have_theirs(effects, place):
    (fault,) = mistakes(cards={"odd": skill(*effects, tags=["a"])}, p2={"side": "b"}, p1={"side": "a"})
    assert fault.startswith(f"$.cards[4].effects{place}: wrong type: ")


def test_the_fields_of_the_engine_s_events_have_types():
    (fault,) = mistakes(p1={"rules": [on("damage.taken", hit("event.source", target="event.source"))]})
    assert "amount: wrong type: `event.source` gives an entity" in fault


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("count('abc') + ('b' in 'abc') + position('abc', 'c')", 6),
        (
            "[reversed('ab'), 'abc'[1:], first('ab'), sorted('ba'), max('a', 'b')]",
            ["ba", "bc", "a", ["a", "b"], "b"],
        ),
        ("[count(tables.ranks), 'ace' in tables.ranks, sorted(tables.ranks)]", [1, True, ["ace"]]),
        ("[tables.lines[source], 'by ' + source, source == 'p1', 'p2'.row]", ["Hi", "by p1", True, 0]),
        ("[range(options.size), [4, 5, 6][options.size]]", [[0, 1], 6]),
        ("[either(true, source), either(false, 2)]", [0, 3]),
        ("[target == 3, [1, 2] < [1, 3], first(source.attributes.notes)]", [False, True, ""]),
        ("tables.ranks.ace.bonus if 'bonus' in tables.ranks.ace else 0", 0),
        ("first(stack) and first(stack).owner", ""),
        ("highest([e.row, e] for e in actors)", "p2"),
    ],
)
def test_what_is_odd_and_works_passes(formula, value):
    assert cast(note(formula), **CONTENT).notes == [value]


def test_an_option_s_digits_are_a_count():
    assert cast(hit(1, repeat="options.size"), **CONTENT).current("p2") == 38


def test_a_published_revision_with_a_wrong_type_still_plays_and_faults_only_there():
    rules = compile_pack(pack_of(cards={"odd": attack(hit("target"))}, p1={"hand": ["odd", "jab"]}))
    game = Game(rules).start()
    with refused("card:odd.effects[0].amount caused a value of the wrong type", "content_fault"):
        game.play("p1", "odd", target="p2")
    assert game.play("p1", "jab", target="p2").current("p2") == 34


@pytest.mark.parametrize(
    ("card", "place"),
    [
        ({"cost": {"spark": "self.attributes.odd"}}, "cost.spark"),
        ({"targeting": {"from": "[3, self.attributes.odd]"}}, "targeting.from"),
        ({"targeting": {"from": "enemies", "max": "self.attributes.odd"}}, "targeting.max"),
        ({"effects": [{"type": "DRAW", "amount": "self.attributes.odd"}]}, "effects[0].amount"),
        ({"effects": [{"type": "CHOOSE", "options": "[[self.attributes.odd], 1]"}]}, "effects[0].options"),
    ],
)
def test_a_wrong_type_that_only_play_shows_names_its_formula(table, card, place):
    game = table(cards={"odd": card | {"attributes": {"odd": "two"}}}, p1={"hand": ["odd"]})
    with refused(f"card:odd.{place} caused a value of the wrong type", "content_fault"):
        game.play("p1", "odd")


@pytest.mark.parametrize("test", ["'p2' in target", "target[:1] == 'p'", "'x' not in target"])
def test_actor_stands_for_its_id_in_a_search_or_a_slice(test):
    assert cast(hit(f"9 if {test} else 1")).current("p2") == 31


def test_card_is_known_not_to_be_an_actor():
    with pytest.raises(InvalidPack, match="row` needs an actor"):
        cast(hit("self.row"))


def test_deeply_nested_table_can_be_checked_and_read():
    rows = 7
    for _ in range(40):
        rows = {"a": rows, "b": {"a": 1}}
    assert cast(hit("tables.deep" + ".a" * 40), tables={"deep": {"rows": rows}}).current("p2") == 33
