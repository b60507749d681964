import json

import pytest

from tests.content.packs import write
from tests.content.test_editors import accepts
from tests.content.test_new_and_check import tiltyard
from tiltyard_content.imports import MAX_IMPORTED_PACKS
from tiltyard_content.loader import UnreadablePack, load_document, load_pack
from tiltyard_content.revisions import encode_pack

BASE = {"base/cards/a.json": "{jab: {values: {damage: 4}}}"}


@pytest.fixture(autouse=True)
def _in_a_folder_of_packs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def load(tmp_path):
    def load(files, name="game", **limits):
        return load_pack((write(tmp_path, files) / name).relative_to(tmp_path), **limits).pack

    return load


@pytest.fixture
def problems(load):
    def problems(files, **limits):
        with pytest.raises(UnreadablePack) as refusal:
            load(files, **limits)
        return refusal.value.problems

    return problems


def importing(**packs):
    return {f"{name}/pack.json": json.dumps({"imports": imports}) for name, imports in packs.items()}


def card_ids(pack):
    return [card.card_id for card in pack.cards]


def test_a_pack_with_imports_has_the_revision_of_one_that_holds_it_all(load):
    own = "{hook: {extends: 'jab', tags: ['new']}}"
    split = load(BASE | importing(game=["../base"]) | {"game/cards/b.json": own})
    whole = load({"a/game/cards/a.json": BASE["base/cards/a.json"], "a/game/cards/b.json": own}, "a/game")
    assert encode_pack(split) == encode_pack(whole)
    assert split.cards[0].values == {"damage": 4}


def test_a_folder_that_is_imported_twice_counts_once(load, tmp_path):
    (write(tmp_path, BASE) / "link").symlink_to("base")
    files = importing(game=["../fire", "..\\ice"], fire=["../base"], ice=["../link/"])
    assert card_ids(load(files)) == ["jab"]


def test_two_copies_of_a_pack_are_one_fault(problems):
    files = importing(game=["../base", "../fire"], fire=["./base"]) | {"fire/base/pack.json": "{}"}
    assert problems(BASE | files) == [
        "fire/pack.json: $.imports[0]: fire/base and base are both the pack 'base'; import only one of them"
    ]


def test_a_pack_inside_another_is_read_only_if_it_is_imported(load):
    files = {f"game/sets/{id}/cards/a.json": f"{{cardId: '{id}'}}" for id in ("fire", "ice")}
    files |= {f"game/sets/{id}/pack.json": "{}" for id in ("fire", "ice")}
    assert card_ids(load(files | importing(game=["sets/ice"]))) == ["ice"]


def test_a_path_starts_where_a_linked_pack_really_is(load, tmp_path):
    write(tmp_path / "far", BASE | importing(game=["../base"]))
    (tmp_path / "game").symlink_to("far/game")
    assert card_ids(load({})) == ["jab"]


def test_a_shipped_pack_is_imported_by_its_name(load):
    assert "shield_slam" in card_ids(load(importing(game=["goblins"])))


def test_abstract_kinds_are_only_bases_unless_another_import_takes_them(load):
    files = BASE | importing(game=[{"pack": "../fire", "abstract": ["cards"]}], fire=["../base"])
    assert card_ids(load(files | {"game/cards/a.json": "{hook: {extends: 'jab'}}"})) == ["hook"]
    files = importing(game=["../base", {"pack": "../fire", "abstract": ["cards"]}])
    assert card_ids(load(files)) == ["hook", "jab"]


def test_an_imported_presentation_is_a_base_and_the_name_is_not(load):
    base = "{displayName: 'Base', presentation: {color: 'red', order: 1, tags: {a: 'A'}}}"
    own = "{imports: ['../base'], presentation: {order: null, tags: {b: 'B'}}}"
    pack = load({"base/pack.json": base, "game/pack.json": own})
    assert (pack.pack_id, pack.display_name) == ("game", "")
    assert pack.presentation == {"color": "red", "tags": {"a": "A", "b": "B"}}


@pytest.mark.parametrize(
    ("imports", "problem"),
    [
        (["../gone"], "$.imports[0]: there is no folder gone"),
        (["../base/cards/a.json"], "$.imports[0]: there is no folder base/cards/a.json"),
        (["./\0"], "$.imports[0]: there is no folder game/\0"),
        (["base"], "$.imports[0]: unknown shipped pack 'base' (for a folder, write './base' or '../base')"),
        ("../base", '$.imports: expected a list, found "../base"'),
        ([{"pack": "../base", "abstract": ["mods"]}], "$.imports[0].abstract[0]: unknown word 'mods'; did"),
        (["../base", "../base/"], "$.imports[1]: '../base/' is in this list already"),
        (["../base", "."], "$.imports[1]: the imports form a circle: game imports game"),
    ],
)
def test_a_bad_import_is_the_only_fault(problems, imports, problem):
    [line] = problems(BASE | importing(game=imports) | {"game/cards/a.json": "{hook: {extends: 'jab'}}"})
    assert line.startswith(f"game/pack.json: {problem}")


def test_a_broken_manifest_with_imports_is_the_only_fault(problems):
    [line] = problems({"game/pack.json": "{imports: ['../base'}", "game/cards/a.json": "{a: {extends: 'b'}}"})
    assert line.startswith("game/pack.json: line 1, column 21: not JSON")


def test_a_circle_is_named_whole(problems):
    assert problems(importing(game=["../a"], a=["../b"], b=["../a"])) == [
        "b/pack.json: $.imports[0]: the imports form a circle: b imports a imports b"
    ]


def test_a_folder_with_no_pack_is_refused(problems):
    [line] = problems(importing(game=["../art"]) | {"art/a.png": ""})
    assert line.startswith("game/pack.json: $.imports[0]: art is no pack")


def test_a_clash_of_ids_names_both_files(problems):
    assert problems(BASE | importing(game=["../base"]) | {"game/cards/b.json": "{cardId: 'jab'}"}) == [
        "game/cards/b.json: $.cardId: duplicate id 'jab', also at base/cards/a.json: $.jab"
    ]


def test_check_names_the_imported_file_of_each_fault(tmp_path):
    files = {
        "base/pack.json": "{import: [], presentation: {a: NaN}}",
        "base/cards/a.json": "{jab: {cots: {}, condition: 'sorce.row'}}",
        "game/cards/a.json": "{hook: {extends: 'jab'}}",
    }
    write(tmp_path, files | importing(game=["../base"]))
    assert [line.partition("; did")[0] for line in tiltyard("check", "game")[1]] == [
        "base/cards/a.json: $.jab.cots: unknown field 'cots'",
        "base/cards/a.json: $.jab.condition: unknown variable 'sorce'",
        "base/pack.json: $.import: unknown field 'import'",
        "base/pack.json: $.presentation.a: a number must be finite, not nan",
        "4 faults.",
    ]


def test_the_limits_count_the_imported_packs(problems):
    files = importing(game=["../base"]) | {
        f"{name}/cards/a.json": "[]" + " " * 600 for name in ("game", "base")
    }
    assert "a pack holds at most" in problems(files, max_bytes=1000)[0]
    chain = {f"p{index}": [f"../p{index + 1}"] for index in range(MAX_IMPORTED_PACKS + 1)}
    assert "imports at most 64 others" in problems(importing(game=["../p0"], **chain))[0]


def test_a_document_cannot_import(tmp_path):
    write(tmp_path, BASE)
    with pytest.raises(UnreadablePack, match=r"^\$.imports: only a pack's folder can import"):
        load_document(json.dumps({"packId": "a", "imports": [str(tmp_path / "base")]}))


def test_a_copy_imports_the_same_folders(load, tmp_path):
    manifest = "// Mine.\n{imports: ['./inner', {pack: '../base'}, 'goblins']}"
    write(tmp_path, BASE | {"game/pack.json": manifest} | importing(**{"game/inner": ["../../base"]}))
    assert tiltyard("new", "deep/copy", "--from", "game")[0] == 0
    assert (tmp_path / "deep/copy/pack.json").read_text() == manifest.replace("'../base'", '"../../base"')
    assert "jab" in card_ids(load({}, "deep/copy"))


def test_editors_know_imports():
    assert accepts("pack", {"imports": ["../base", {"pack": "duel", "abstract": ["modes"]}]})
    assert not accepts("pack", {"imports": [{"pack": "duel", "abstract": ["mods"]}]})
