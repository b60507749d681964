import re

import msgspec

from tests.content.packs import load
from tests.docs.pages import code_blocks, read_page
from tests.engine.random_play import shipped_rules
from tiltyard_content.schema.loadouts import Loadout
from tiltyard_engine import allowed_loadouts, compile_pack, loadout_faults
from tiltyard_engine.compiler.descriptions import unknown_placeholders

RULES = shipped_rules("tamers")
PACK = RULES.pack
PAGE = read_page("reference/tamers")
TYPES = next(table.rows for table in PACK.tables if table.table_id == "types")


def ids_with(kind, tag):
    return {one.id for one in RULES.definitions.values() if one.kind == kind and tag in one.tags}


def test_a_loadout_can_bring_every_creature_and_every_move():
    units = allowed_loadouts(RULES, "tamers")["team"]["units"]
    creatures = {entity.entity_id for entity in PACK.entities} - {"tamer"}
    assert {unit["definitionId"] for unit in units} == creatures
    assert {id for unit in units for id in unit["abilities"]["ids"]} == ids_with("ability", "move")
    assert (len(creatures), len(ids_with("ability", "move")), len(PACK.relics)) == (21, 58, 12)


def test_every_passive_belongs_to_a_creature():
    assert {id for entity in PACK.entities for id in entity.abilities} == ids_with("ability", "passive")


def test_every_number_in_a_text_is_live():
    described = [*PACK.abilities, *PACK.entities, *PACK.statuses, *PACK.relics, *PACK.traits, *PACK.modes]
    assert [one.description for one in described if re.search(r"\d", one.description or "")] == []
    assert list(unknown_placeholders(RULES)) == []


def test_each_type_tells_its_row_of_the_table():
    told = {trait.trait_id: trait.description for trait in PACK.traits if trait.trait_id in TYPES}
    assert told.keys() == TYPES.keys() - {"plain"}
    for name, text in told.items():
        strong, weak = (" and ".join(map(str.title, TYPES[name][side])) for side in ("strong", "weak"))
        assert text == f"{name.title()} strikes are strong against {strong}, and weak against {weak}."


def test_each_type_fears_two_types_and_resists_two():
    for side in "strong", "weak":
        named = [name for row in TYPES.values() for name in row[side]]
        assert sorted(named) == sorted([*TYPES.keys() - {"plain"}] * 2)


def test_the_page_has_the_table_of_types():
    rows = re.findall(r"^\| (\w+) \| (\w+), (\w+) \| (\w+), (\w+) \|$", PAGE.lower(), re.MULTILINE)
    told = {name: {"strong": sides[:2], "weak": sides[2:]} for name, *sides in rows}
    assert told == {name: row for name, row in TYPES.items() if name != "plain"}


def test_the_pages_team_is_legal_and_its_move_compiles(tmp_path):
    [team], [move] = code_blocks(PAGE, "json"), code_blocks(PAGE, "json5")
    assert loadout_faults(RULES, "tamers", msgspec.json.decode(team, type=Loadout)) == []
    rules = compile_pack(load(tmp_path, {"pack.json": "{imports: ['tamers']}", "abilities/flare.json": move}))
    flare = rules.definitions["ability:flare"]
    assert {"flame", "strike"} <= set(flare.tags)
    assert flare.values == {"damage": 24, "recoil": 25, "priority": 1, "hits": 1}
