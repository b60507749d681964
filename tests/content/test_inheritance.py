import json

import pytest
from typer.testing import CliRunner

from tests.content.packs import load, problems, write
from tiltyard_content.loader import UnreadablePack, load_document, load_pack
from tiltyard_content.revisions import encode_pack
from tiltyard_content.schema.resources import PoolValues
from tiltyard_server.cli import app

ATTACK = """{attack: {
  abstract: true, tags: ["attack"], cost: {energy: 1, gold: 2}, targeting: {from: "enemies"},
  values: {damage: 1}, presentation: {icon: "x", frame: {width: 1, color: "red"}},
  effects: [{type: "DRAW", amount: "values.damage"}],
}}"""


def jab(tmp_path, fields):
    files = {"cards/bases.json": ATTACK, "cards/a.json": f"{{jab: {{extends: 'attack', {fields}}}}}"}
    (card,) = load(tmp_path, files).cards
    return card


def check(folder, files):
    result = CliRunner().invoke(app, ["check", str(write(folder, files))])
    return result.output.replace(f"{folder}/", "").splitlines()[:-1]


def test_objects_merge_at_every_depth_and_other_values_replace(tmp_path):
    card = jab(
        tmp_path, "cost: {energy: 3}, targeting: {max: 2}, tags: [], presentation: {frame: {width: 2}}"
    )
    assert (card.cost, card.tags) == ({"energy": 3, "gold": 2}, ())
    assert (card.targeting.options, card.targeting.max) == ("enemies", 2)
    assert card.presentation == {"icon": "x", "frame": {"width": 2, "color": "red"}}


def test_null_removes_a_key(tmp_path):
    card = jab(tmp_path, "cost: {gold: null}, targeting: null, effects: null, presentation: {frame: null}")
    assert (card.cost, card.targeting, card.effects) == ({"energy": 1}, None, ())
    assert card.presentation == {"icon": "x"}


def test_null_stays_where_it_is_a_value(tmp_path):
    files = {"modes/a.json": "{a: {cards: {play: 'hand'}}, b: {extends: 'a', cards: {play: null}}}"}
    assert [mode.cards.play for mode in load(tmp_path, files).modes] == ["hand", None]


def test_three_dots_stand_for_the_items_of_the_base(tmp_path):
    card = jab(tmp_path, "tags: ['a', '...', 'b'], effects: [{type: 'DISCARD'}, '...'], traits: ['...', 't']")
    assert (card.tags, card.traits) == (("a", "attack", "b"), ("t",))
    assert [type(effect).__name__ for effect in card.effects] == ["Discard", "Draw"]


def test_pools_merge_whether_or_not_they_are_wrapped(tmp_path):
    text = """{
      a: {resources: {resources: {hp: {current: 8, max: 9}}}},
      b: {extends: "a", resources: {hp: {current: 7}}},
      c: {extends: "b", resources: {resources: {mana: {}}}},
    }"""
    *_, c = load(tmp_path, {"entities/a.json": text}).entities
    assert c.resources == {"hp": PoolValues(7, None, 9), "mana": PoolValues()}


def test_the_revision_is_that_of_the_pack_written_out_also_from_a_document(tmp_path):
    short = [{"macroId": "b", "extends": "a", "effects": []}, {"macroId": "a", "abstract": True}]
    short[1]["parameters"] = ["n"]
    flat = [{"macroId": "b", "effects": [], "parameters": ["n"]}]
    packs = [load(tmp_path, {"pack.json": "{packId: 'p'}", "macros/a.json": json.dumps(short)})]
    packs += [load_document(json.dumps({"packId": "p", "macros": macros})).pack for macros in (short, flat)]
    assert len({encode_pack(pack) for pack in packs}) == 1


def test_a_chain_may_be_long_and_in_any_order(tmp_path):
    cards = {f"c{n}": {"extends": f"c{n + 1}"} for n in range(1500)} | {"c1500": {"displayName": "Last"}}
    assert load(tmp_path, {"cards/a.json": json.dumps(cards)}).cards[0].display_name == "Last"


@pytest.mark.parametrize(
    ("cards", "problem"),
    [
        (
            "a: {extends: 'atack'}, b: {extends: 'a'}",
            "$.a.extends: unknown base 'atack'; did you mean 'attack'?",
        ),
        ("a: {extends: 'ａｔｔａｃｋ'}", "$.a.extends: unknown base 'ａｔｔａｃｋ'; did you mean 'attack'?"),
        ("a: {extends: 'a'}", "$.a.extends: the bases form a circle: a extends a"),
        (
            "a: {extends: 'b'}, b: {extends: 'c'}, c: {extends: 'b'}",
            "$.c.extends: the bases form a circle: c extends b extends c",
        ),
        ("a: {extends: ['attack']}", "$.a.extends: expected text: the id of one definition"),
        ("a: {extend: 'attack'}", "$.a.extend: unknown field 'extend'; did you mean 'extends'?"),
        ("a: {abstract: 'yes'}", "$.a.abstract: expected true or false"),
        ("a: {abstract: true, cots: {}}", "$.a.cots: unknown field 'cots'; did you mean 'cost'?"),
        ("a: {extends: 'attack', tags: ['...', '...']}", "$.a.tags: a list may hold '...' only once"),
        (
            "a: {extends: 'attack', cost: {glod: null}}",
            "$.a.cost.glod: null has nothing to remove: unknown key 'glod'; did you mean 'gold'?",
        ),
        ("a: {extends: 'attack', targeting: {from: null}}", "$.a.targeting: missing field 'from'"),
        ("a: {extends: 'attack', tags: ['...', 3]}", "$.a.tags[1]: expected text, found 3"),
    ],
)
def test_a_mistake_has_one_line(tmp_path, cards, problem):
    files = {"cards/bases.json": ATTACK, "cards/a.json": f"{{{cards}}}"}
    assert problems(tmp_path, files) == [f"cards/a.json: {problem}"]


def test_naming_a_base_says_that_it_is_abstract(tmp_path):
    files = {"cards/bases.json": ATTACK, "entities/a.json": "{hero: {deck: ['attack']}}"}
    assert check(tmp_path, files) == [
        "entities/a.json: $.hero.deck[0]: unknown card 'attack'"
        " (cards/attack is abstract, so only `extends` can name it)"
    ]


def test_a_base_in_a_file_that_cannot_be_read_is_not_called_unknown(tmp_path):
    (line,) = problems(
        tmp_path, {"cards/bases.json": ATTACK[:-1], "cards/a.json": "{a: {extends: 'attack'}}"}
    )
    assert line.startswith("cards/bases.json: line")


def test_an_inherited_fault_is_named_once_where_it_is_written(tmp_path):
    files = {
        "cards/bases.json": """{base: {abstract: true, limit: {times: 0},
            effects: [{type: 'OOPS'}, {type: 'DRAW', amount: 'values.n'}]}}""",
        "cards/middle.json": "{middle: {extends: 'base', abstract: true, effects: [{type: 'DRAW'}, '...']}}",
        "cards/a.json": """{a: {extends: 'middle'}, b: {extends: 'middle', values: {n: 1}},
            c: {extends: 'middle', effects: ['...', {type: 'DRAW', amount: 'nonsense'}]}}""",
    }
    own, limit, verb, value = check(tmp_path, files)
    assert own == "cards/a.json: $.c.effects[1].amount: unknown variable 'nonsense'"
    assert limit == "cards/bases.json: $.base.limit.times: must be at least 1, not 0"
    assert verb.startswith("cards/bases.json: $.base.effects[0].type: unknown type 'OOPS'")
    assert (
        value == "cards/bases.json: $.base.effects[1].amount: unknown value 'n' (inherited by a and 1 more)"
    )


def test_what_is_written_out_has_a_limit(tmp_path):
    cards = {"base": {"description": "x" * 100_000}} | {f"c{n}": {"extends": "base"} for n in range(20)}
    with pytest.raises(UnreadablePack, match="with `extends` hold at most 1 MiB"):
        load_pack(write(tmp_path, {"cards/a.json": json.dumps(cards)}), 2**20)


WOLF = """{
  beast: {abstract: true, presentation: {color: "grey"}, tags: ["beast"], stats: {attack: "values.attack"}},
  wolf: {extends: "beast", displayName: "Wolf", description: "{attack}", values: {attack: 2}},
}"""


def test_base_of_another_kind_gives_only_what_describes_it(tmp_path):
    cards = "{cub: {extends: 'wolf', values: {size: 1}}, wolf: {extends: 'entities/wolf', cost: {energy: 1}}}"
    files = {"entities/a.json": WOLF, "cards/a.json": cards, "loadouts/a.json": "{a: {extends: 'cards/cub'}}"}
    pack = load(tmp_path, files)
    cub, (preset,) = pack.cards[0], pack.loadouts
    assert (cub.display_name, cub.description, cub.presentation) == ("Wolf", "{attack}", {"color": "grey"})
    assert (cub.values, cub.cost, cub.tags, cub.stats) == ({"attack": 2, "size": 1}, {"energy": 1}, (), {})
    assert preset.display_name == "Wolf"


@pytest.mark.parametrize(
    ("base", "message"),
    [
        ("entities/wolv", "unknown base 'wolv'; did you mean 'wolf'?"),
        ("entitys/wolf", "unknown folder 'entitys'; did you mean 'entities'?"),
        ("statuses/mark", "the bases form a circle: mark extends cards/a extends mark"),
    ],
)
def test_base_of_another_kind_must_exist_and_form_no_circle(tmp_path, base, message):
    files = {"entities/a.json": WOLF, "statuses/a.json": "{mark: {extends: 'cards/a'}}"}
    (problem,) = problems(tmp_path, files | {"cards/a.json": f"{{a: {{extends: '{base}'}}}}"})
    assert problem.endswith(message)
