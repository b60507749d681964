import os

import pytest

from tests.content.packs import load, problems, write
from tiltyard_content import folders
from tiltyard_content.faults import Fault, InvalidPack
from tiltyard_content.loader import UnreadablePack, load_pack, load_valid_parts
from tiltyard_content.schema import Pack
from tiltyard_content.schema.resources import PoolValues
from tiltyard_content.validation import convert

WAIT = "{cardId: 'wait', displayName: 'Wait'}"


@pytest.mark.parametrize(
    "text",
    [
        WAIT,
        f"[{WAIT}]",
        "{wait: {displayName: 'Wait'}}",
        f"{{wait: {WAIT}}}",
        "{$schema: 'x', wait: {displayName: 'Wait'}}",
        "{$schema: 'x', cardId: 'wait', displayName: 'Wait'}",
    ],
)
def test_a_file_holds_one_definition_a_list_or_an_object_by_id(tmp_path, text):
    [card] = load(tmp_path, {"cards/deep/down.JSON5": text}).cards
    assert (card.card_id, card.display_name) == ("wait", "Wait")


def test_the_folder_names_a_pack_that_has_no_id(tmp_path):
    assert load(tmp_path / "my game", {"cards/a.json": WAIT}).pack_id == "my_game"
    assert load(tmp_path / "b", {"pack.json": "{packId: 'mine'}"}).pack_id == "mine"


def test_pools_may_be_wrapped_and_one_may_be_named_resources(tmp_path):
    text = """{
      a: {resources: {resources: {poise: {current: 8}}}},
      b: {resources: {poise: {current: 8}}},
      c: {resources: {resources: {current: 8}}},
    }"""
    a, b, c = load(tmp_path, {"entities/a.json": text}).entities
    assert a.resources == b.resources == {"poise": PoolValues(8)}
    assert c.resources == {"resources": PoolValues(8)}


def test_a_plan_and_a_registry_of_rewards_load_with_bare_keys_in_any_script(tmp_path):
    pack = load(
        tmp_path,
        {
            "encounters/林.json": """{encounterId: "伏兵", modeId: "m", battlePlan: {
              units: [{ id: "chief", character: "bandit", camp: "enemy", hand: 4 },],
              rules: [{ id: "aid", name: "援军", when: { event: "state", all: [
                { unit: "chief", field: "alive", value: true },
                { unit: "chief", field: "hp", op: "LTE", value: 2 },
              ] }, effects: [{ type: "MaxHp", target: "chief", amount: 2 }], },],
            }}""",
            "rewards/a.json": """{"shared.horn": {name: "号角", support: {
              category: "item", // 道具
              battles: -1, unit: { character: "scout", camp: "ally" }, }, },}""",
        },
    )
    [rule] = pack.encounters[0].battle_plan.rules
    assert [(check.op, check.value) for check in rule.when.all] == [("eq", True), ("lte", 2)]
    assert (pack.rewards[0].reward_id, pack.rewards[0].name) == ("shared.horn", "号角")


@pytest.mark.parametrize(
    ("fields", "problem"),
    [
        ("cots: {}", "$.cots: unknown field 'cots'; did you mean 'cost'?"),
        ("tags: 'x'", '$.tags: expected a list, found "x"'),
        ("values: {'a.b': true}", "$.values['a.b']: expected a number, found true"),
        ("limit: {times: 1.5}", "$.limit.times: expected a whole number, found 1.5"),
        ("limit: {times: 0}", "$.limit.times: must be at least 1, not 0"),
        ("limit: {times: 1e6}", "$.limit.times: must be at most 100000, not 1000000"),
        ("limit: {per: 'tunr'}", "$.limit.per: unknown word 'tunr'; did you mean 'Turn'?"),
        ("limit: {per: 'x'}", "$.limit.per: unknown word 'x'; expected one of Encounter, Round, Run, Turn"),
        ("effects: [{type: 'DRAWW'}]", "$.effects[0].type: unknown type 'DRAWW'; did you mean 'DRAW'?"),
        ("effects: [{amount: 1}]", "$.effects[0]: missing field 'type'"),
        ("effects: [{type: 'MOVE'}]", "$.effects[0]: missing field 'zone'"),
        (
            "effects: [{type: 'MOVE', zon: 'a'}]",
            "$.effects[0].zon: unknown field 'zon'; did you mean 'zone'?",
        ),
        ("values: {a: NaN}", "$.values.a: a number must be finite, not nan"),
        ("presentation: {a: [{b: -Infinity}]}", "$.presentation.a[0].b: a number must be finite, not -inf"),
        ("values: {a: 1e300}", "$.values.a: a number must lie between"),
        ("values: {'a b': 1}", "$.values['a b']: 'a b' cannot be an id"),
        ("tags: ['a\\n']", "$.tags[0]: 'a\\n' cannot be an id"),
        (f"tags: ['{'a' * 81}']", "$.tags[0]: is longer than 80 characters"),
        ("tags: [], /* tags: */ 'tags': []", "$.tags: duplicate key 'tags'"),
        ("presentation: {a: ['{,', {b: 1, '\\u0062': 2}]}", "$.presentation.a[1].b: duplicate key 'b'"),
        ("\n tags: []\n  cost: {}", "line 3, column 3: not JSON: Expected comma or '}', found 'c'"),
        ("values: {a: 1e999}", "line 1, column 27: not JSON: Malformed or infinite number"),
        ("} ", "line 1, column 17: not JSON: Extra data '}'"),
        (f"presentation: {'[' * 100_000}", "nested more than 64 levels deep"),
    ],
    ids=lambda text: text[:30],
)
def test_a_fault_has_its_file_and_place(tmp_path, fields, problem):
    [line] = problems(tmp_path, {"cards/a.json": f"{{cardId: 'a', {fields}}}"})
    assert line.startswith(f"cards/a.json: {problem}")


def test_every_fault_comes_at_once(tmp_path):
    files = {
        "pack.json": "{cards: [], dispayName: 'x'}",
        "card/a.json": WAIT,
        "cards.json": WAIT,
        "cards/a.json": WAIT,
        "cards/b.json": f"[{WAIT}, 3]",
        "cards/c.json": "{one: {cardId: 'other'}}",
        "cards/d.json.txt": WAIT,
        "cards/e.json": "{\ncardId: 'é'}".encode("cp1252"),
        "cards/f.json": "{cardID: 'f'}",
        "modes/a.json": "{modeId: 'm', phases: []}",
    }
    assert problems(tmp_path, files) == [
        "card/a.json: unknown folder 'card'; did you mean 'cards'?",
        "cards/d.json.txt: not read, as its name does not end in .json or .csv",
        "cards.json: definitions go in a folder by kind: unknown file 'cards.json'; "
        "did you mean 'cards/cards.json'?",
        "pack.json: $.cards: definitions go in the folder cards/",
        "pack.json: $.dispayName: unknown field 'dispayName'; did you mean 'displayName'?",
        "cards/b.json: $[0].cardId: duplicate id 'wait', also at cards/a.json: $",
        "cards/b.json: $[1]: expected an object, found 3",
        "cards/c.json: $.one.cardId: differs from its key 'one'",
        "cards/e.json: line 2: not UTF-8 text; save the file as UTF-8",
        "cards/f.json: $.cardID: unknown field 'cardID'; did you mean 'cardId'?",
        "modes/a.json: $.phases: needs at least 3 item(s), and has 0",
    ]


def test_clutter_and_art_are_not_content(tmp_path):
    names = ["cards/.a.json", "cards/a.json~", "cards/a.json.bak", "cards/README", "cards/Thumbs.db"]
    names += [".git/a.json", "art/a.png", "pack.schema.json", "cards/notes.md", "cards/#a.json#"]
    pack = load(tmp_path, dict.fromkeys(names, "?") | {"cards/readme.json": WAIT})
    assert [card.card_id for card in pack.cards] == ["wait"]


def test_a_missing_or_empty_folder_is_refused(tmp_path):
    assert "no pack here" in problems(tmp_path, {})[0]
    assert "cannot read a pack's folder" in problems(tmp_path / "gone", {})[0]


def test_a_pipe_is_refused_without_waiting_for_it(tmp_path):
    os.mkfifo(write(tmp_path, {"cards/a.json": WAIT}) / "cards/b.json")
    assert problems(tmp_path, {}) == ["cards/b.json: not a regular file, or a link to nothing"]


def test_a_pack_past_a_limit_is_refused_unread(tmp_path, monkeypatch):
    [line] = problems(tmp_path / "a", {"cards/a.json": "?" * (folders.MAX_BYTES + 1)})
    assert line.endswith("at most 8 MiB of JSON")
    (write(tmp_path / "b", {"cards/a.json": WAIT}) / "cards/loop").symlink_to(".")
    assert problems(tmp_path / "b", {})[0].endswith("folders nest at most 8 deep")
    monkeypatch.setattr(folders, "MAX_ENTRIES", 2)
    with pytest.raises(UnreadablePack, match="at most 2 files"):
        load_pack(tmp_path / "b")


def test_a_fault_of_the_loaded_pack_is_located_in_its_file(tmp_path):
    files = {
        "cards/a.json": "[{cardId: 'z'}, {cardId: 'a', effects: [{type: 'OOPS'}, {type: 'DRAW'}]}]",
        "entities/a.json": "{knight: {resources: {resources: {poise: {}}}}}",
    }
    loaded = load_valid_parts(write(tmp_path, files))
    assert loaded.locate(Fault(("cards", 0, "effects", 0, "amount"), "bad")) == (
        f"{tmp_path}/cards/a.json: $[1].effects[1].amount: bad"
    )
    assert loaded.locate(Fault(("entities", 0, "resources", "poise"), "bad")) == (
        f"{tmp_path}/entities/a.json: $.knight.resources.resources.poise: bad"
    )


def test_a_whole_pack_as_one_document_has_the_same_limit_of_nesting():
    nested = []
    for _ in range(900):
        nested = [nested]
    with pytest.raises(InvalidPack, match="nested more than 64"):
        convert({"packId": "a", "presentation": {"a": nested}}, Pack)
