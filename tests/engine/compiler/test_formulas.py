import re

import pytest

from tests.engine.table import cast, gain, hit, note, refused, set_table, skill
from tiltyard_content.faults import InvalidPack
from tiltyard_engine.compiler.formula import vocabulary

ARITHMETIC = {
    "1 + 2 * 3 - 4": 3,
    "(1 + 2) * -3": -9,
    "+7 / 2": 3.5,
    "7 % 3": 1,
    "-1 % 3": 2,
    "1 < 2 <= 2 != 3": True,
    "2 > 2 or 2 >= 3 or 1 == 2": False,
    "true and not false": True,
    "0 or 5": 5,
    "true + true": 2,
    "'yes' if 2 in [1, 2] else 'no'": "yes",
    "3 not in [1, 2]": True,
    "[1] + [2]": [1, 2],
    "'a' + \"b\"": "ab",
    "[5, 6, 7][4 / 2]": 7,
    "[5, 6, 7][-1]": 7,
    "[5, 6, 7][1:]": [6, 7],
    "[5, 6, 7][:4 / 2]": [5, 6],
    "[n * m for n in [1, 2, 3] if n != 2 for m in [1, 10]]": [1, 10, 3, 30],
    " 1 +\r\n 2 ": 3,
    "'resources.x.y'": "resources.x.y",
    "min(3, 1, 2) + max([4, 9])": 10,
    "abs(-2)": 2,
    "[floor(-1.5), ceil(1.1), round(2.5), round(-2.5), round(0.49999999999999994)]": [-2, 2, 3, -3, 0],
    "[clamp(9, 1, 5), clamp(-9, 1, 5)]": [5, 1],
    "count([7, 7]) + sum(n for n in range(4))": 8,
    "range(2, 5)": [2, 3, 4],
    "[any([0, 1]), all([0, 1]), all([])]": [True, False, True],
    "[first([4, 5]), last([4, 5]), first([]), last([])]": [4, 5, "", ""],
    "reversed(sorted(unique([2, 3, 2, 1])))": [3, 2, 1],
    "[position([4, 5], 5), occurrences([4, 5, 4], 4)]": [1, 2],
    "[lowest(-n for n in [1, 3]), highest(-n for n in [1, 3]), lowest(n for n in [])]": [3, 1, ""],
    "ascending(n % 2 for n in [3, 1, 2])": [2, 3, 1],
    "descending(n % 2 for n in [2, 3, 1])": [3, 1, 2],
}
THE_TABLE = {
    "[self, source, target, owner, table]": ["p1", "p1", "p1", "p1", "table"],
    "[actors, fallen, players]": [["p1", "p2", "pet"], ["p3"], ["p1", "p2"]],
    "[allies, enemies, p2.allies, p2.enemies]": [["p1", "pet"], ["p2"], ["p2"], ["p1", "pet"]],
    "[active, queue, stack, path]": ["p1", ["p2", "pet", "p3"], [], []],
    "[round, turn, phase, isExtraTurn, encounterId, inBattle]": [1, 1, "main", False, "bout", True],
    "[p1.kind, p1.definitionId, p1.tags, table.kind]": ["actor", "p1_kind", ["hero"], "mode"],
    "[pet.side, pet.isPlayer, pet.alive, p3.alive, pet.row, pet.column]": ["p1", False, True, False, 1, 0],
    "[pet.lastAction, pet.intent]": ["", ""],
    "[[c.kind, c.owner, c.zone, c.index] for c in p1.zones.hand]": [
        ["card", "p1", "hand", i] for i in (0, 1)
    ],
    "[[c.upgrade, c.upgradable, c.values.size] for c in p1.zones.hand]": [[0, True, 2], [1, False, 5]],
    "[[s.stacks, s.duration, s.bearer] for s in p1.zones.statuses]": [[3, 2, "p1"]],
    "[p1.statuses.calm, p2.statuses.calm, p1.attributes.title, p2.attributes.title]": [3, 0, "Sir", 0],
    "[p2.resources.spark.current, p2.resources.spark.minimum, p2.resources.spark.maximum]": [4, 2, 10],
    "[p2.resources.spark.percent, resources.vigor.percent, pet.resources.ward.maximum]": [25, 100, 0],
    "[p2.resources[id].current for id in ['spark', 'vigor']]": [4, 40],
    "[exists(p3), exists('nobody'), actor('p2'), actor('nobody')]": [True, False, "p2", ""],
    "[relation(p1, pet), relation(p1, p2)]": ["Ally", "Enemy"],
    "[front(allies), back(allies), neighbours(p1)]": [["p1"], ["pet"], ["pet"]],
    "[definitions('card', 'fruit'), definitions('status')]": [["apple"], ["calm"]],
    "[tables.ranks.ace.chips, tables.ranks['two'].chips, tables.primes[2], keys(tables.ranks)]": [
        11,
        2,
        5,
        ["ace", "two"],
    ],
    "[options.pace, statistics.battlesWon]": ["slow", 0],
    "double(double(3)) + my_spark()": 15,
    "[p1.commander, p1.units, p1.onField, p1.arrivedTurn, p1.cardId]": ["p1", [], True, 0, ""],
    "[p1.stats.luck, p2.stats.luck, first(p1.zones.statuses).appliedBy]": [7, 0, "p1"],
}


@pytest.fixture(scope="module")
def game():
    apple = {"tags": ["fruit"], "values": {"size": 2}, "upgrades": [{"values": {"size": 5}}]}
    hand = ["apple", {"cardId": "apple", "upgrade": 1}]
    return set_table(
        cards={"apple": apple},
        statuses={"calm": {"duration": 2}},
        tables={
            "ranks": {"rows": {"two": {"chips": 2}, "ace": {"chips": 11}}},
            "primes": {"rows": [2, 3, 5]},
        },
        formulas={
            "double": {"parameters": ["n"], "formula": "2 * n"},
            "my_spark": {"formula": "source.resources.spark.current"},
        },
        mode={"options": [{"optionId": "pace", "values": ["slow", "fast"]}]},
        p1={
            "hand": hand,
            "tags": ["hero"],
            "stats": {"luck": 7},
            "attributes": {"title": "Sir"},
            "statuses": {"calm": 3},
        },
        p2={"spark": {"current": 4, "min": 2}},
        pet={"side": "p1", "ai": True, "row": 1, "ward": None},
        p3={},
    ).arrange({"type": "DESTROY", "target": "p3"})


@pytest.mark.parametrize(("formula", "expected"), [*ARITHMETIC.items(), *THE_TABLE.items()])
def test_a_formula_gives_its_value(game, formula, expected):
    assert game.read(formula) == expected


def test_those_cases_use_every_word_but_those_of_a_pending_action():
    words = {*vocabulary.NAMES, *vocabulary.PROPERTIES, *vocabulary.FUNCTIONS, *vocabulary.RANKINGS}
    words |= {*vocabulary.KEYED_NAMES, *vocabulary.KEYED_PROPERTIES, *vocabulary.POOL_FIELDS}
    assert words - set(re.findall(r"\w+", " ".join([*ARITHMETIC, *THE_TABLE]))) == {"committed", "targets"}


@pytest.mark.parametrize("id", ["def", "action-points", "2hand", "気力", "current", "resources"])
def test_any_id_can_be_read_as_a_resource(id):
    formula = f"source.resources.{id}.current-1 + target.resources.{id}.maximum + resources.{id}.percent"
    assert cast(note(formula), resources={id: {"defaultCurrent": 5, "defaultMax": 10}}).notes == [64]


def test_other_ids_may_be_keywords_and_take_brackets_when_they_hold_a_hyphen(table):
    game = table(statuses={"in": {}, "on-fire": {}}, p1={"statuses": {"in": 2, "on-fire": 5}})
    assert game.read("[p1.statuses.in-1, p1.statuses['on-fire']]") == [1, 5]


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("source_hp", "unknown variable 'source_hp'"),
        ("sorce", "did you mean 'source'?"),
        ("current", "unknown variable 'current'"),
        ("event.amount", "unknown"),
        ("source.resources.vigour.current", "unknown resource 'vigour'; did you mean 'vigor'?"),
        ("source.resources.vigor.max", "unknown field of a resource 'max'"),
        ("source.resources.vigor", "field"),
        ("source.alvie", "unknown property 'alvie'; did you mean 'alive'?"),
        ("source.statuses", "statuses must be followed by an id"),
        ("source.statuses.clam", "did you mean 'calm'?"),
        ("source.zones.hnad", "did you mean 'hand'?"),
        ("source.attributes.titel", "did you mean 'title'?"),
        ("values.size", "unknown value 'size'"),
        ("tables.rank", "did you mean 'ranks'?"),
        ("options.pase", "did you mean 'pace'?"),
        ("'friut' in source.tags", "did you mean 'fruit'?"),
        ("source.definitionId == 'aple'", "did you mean 'apple'?"),
        ("definitions('cards')", "did you mean 'card'?"),
        ("flor(1)", "unknown function 'flor'; did you mean 'floor'?"),
        ("clamp(1, 2)", "clamp takes 3 arguments, not 2"),
        ("double()", "double takes 1 arguments, not 0"),
        ("lowest([1])", "lowest takes `key for item in items`"),
        ("[a for a, b in []]", "`for` takes one name"),
        ("1 && 2", "write and, or, not"),
        ("1 ? 2 : 3", "`a if test else b`"),
        ("", "cannot read"),
        ("1e999", "not finite"),
        ("'\\ud800'", "half of a surrogate pair"),
        pytest.param("1+" * 1000 + "1", "2000 characters", id="long"),
        pytest.param("-" * 1500 + "1", "nested too deeply", id="deep"),
    ],
)
def test_a_bad_formula_is_refused_with_its_cause(game, formula, message):
    with pytest.raises(InvalidPack) as caught:
        game.read(formula)
    assert message in str(caught.value)


@pytest.mark.parametrize(
    "python",
    [
        *(
            "2 ** 3",
            "7 // 2",
            "1 << 2",
            "~1",
            "1 is 1",
            "None",
            "1j",
            "b'a'",
            "f'{1}'",
            "{1: 2}",
            "{1}",
            "(n := 1)",
        ),
        *(
            "lambda: 1",
            "[1][::2]",
            "max(*[1])",
            "max([1], key=abs)",
            "'a'.upper()",
            "source.__class__",
            "g",
            "s",
        ),
        *("__import__('os')", "len([])", "pow(2, 3)", "tables.ranks.keys()"),
    ],
)
def test_the_rest_of_python_is_refused(game, python):
    with pytest.raises(InvalidPack):
        game.read(python)


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("1 / 0", "a division by zero"),
        ("1 % 0", "a division by zero"),
        ("1e308 * 10", "a number that is not finite"),
        ("[1][3]", "a read of an entity, key or position that is not there"),
        ("first(stack).owner", "a read of an entity, key or position that is not there"),
        ("p1.attributes.title + 1", "a value of the wrong type"),
        ("p1.attributes.title * 2", "a value of the wrong type"),
        ("range(1001)", "a range of more than 1000 numbers"),
        ("range(1000) + [1]", "a value of more than 1000 items"),
        (
            "count([1 for a in range(999) for b in range(999) for c in range(999)])",
            "more work than one command may do",
        ),
    ],
)
def test_a_formula_that_cannot_be_worked_out_is_a_fault_of_content(game, formula, cause):
    with refused(cause, "content_fault"):
        game.read(formula)


def test_an_amount_reads_the_source_and_each_target():
    formula = "source.resources.spark.current + target.resources.vigor.current / 2"
    game = cast(hit(formula, target="enemies"), p3={"vigor": 10})
    assert (game.current("p2"), game.current("p3")) == (17, 2)


def test_a_named_formula_may_call_a_later_one(table):
    game = table(formulas={"outer": {"formula": "inner() + 1"}, "inner": {"formula": 2}})
    assert game.read("outer()") == 3


def test_a_card_whose_cost_cannot_be_worked_out_is_not_listed(table):
    game = table(cards={"odd": skill(gain("ward", 1), cost={"spark": "1 / 0"})}, p1={"hand": ["odd"]})
    assert [action["type"] for action in game.legal("p1")] == ["END_TURN"]


def test_named_formulas_may_not_unfold_without_bound(table):
    chain = {f"f{n}": {"formula": " + ".join([f"f{n - 1}()"] * 10)} for n in range(1, 5)}
    with pytest.raises(InvalidPack, match="f3 unfolds to more than 1000 calls"):
        table(formulas={"f0": {"formula": 1}, **chain})
