"""What the shipped packs must be, each and together."""

import ast
import re
from collections import Counter
from pathlib import Path
from typing import get_args, get_type_hints

import msgspec
import pytest
from typer.testing import CliRunner

import tiltyard_engine
from tests.engine.random_play import PACKS, shipped_rules
from tiltyard_content.schema import Pack, id_of
from tiltyard_content.schema.effects import Effect
from tiltyard_content.schema.modes import TurnOrder
from tiltyard_engine.compiler.formula import vocabulary
from tiltyard_server.cli import app


def packs():
    return [shipped_rules(name).pack for name in PACKS]


def definitions(pack):
    kinds = [getattr(pack, name) for name in pack.__struct_fields__ if name != "scenarios"]
    return [definition for kind in kinds if isinstance(kind, tuple) for definition in kind]


def parts(value):
    """Every struct within a value."""
    if isinstance(value, msgspec.Struct):
        yield value
        value = msgspec.structs.astuple(value)
    if isinstance(value, tuple):
        for item in value:
            yield from parts(item)


@pytest.mark.parametrize("name", PACKS)
def test_pack_passes_check_with_its_scenarios(name):
    result = CliRunner().invoke(app, ["check", str(PACKS[name])])
    assert result.exit_code == 0, result.output
    assert "warning" not in result.output
    assert re.search(r"no faults, [1-9]\d* scenarios? passed", result.output)


@pytest.mark.parametrize("name", ["duel", "goblins", "bench-duel"])
def test_each_card_has_a_scenario_named_after_it(name):
    pack = shipped_rules(name).pack
    for card in pack.cards:
        assert any(s.scenario_id.startswith(f"{card.card_id}_") for s in pack.scenarios), card.card_id


@pytest.mark.parametrize("name", PACKS)
def test_what_players_see_has_a_name_a_text_and_an_icon(name):
    pack = shipped_rules(name).pack
    shown = [*pack.cards, *pack.abilities, *pack.statuses, *pack.relics, *pack.entities]
    assert [
        id_of(d) for d in shown if not (d.display_name and d.description and d.presentation.get("icon"))
    ] == []


def test_one_server_can_hold_them_all():
    for kind in ("modes", "encounters"):
        ids = Counter(id_of(definition) for pack in packs() for definition in getattr(pack, kind))
        assert [id for id, count in ids.items() if count > 1] == []


def test_between_them_they_use_every_turn_order():
    used = {mode.turn_order.kind for pack in packs() for mode in pack.modes}
    assert used == set(get_args(get_type_hints(TurnOrder)["kind"]))


def test_between_them_they_use_every_effect_verb():
    used = {type(part) for pack in packs() for part in parts(tuple(definitions(pack)))}
    assert set(get_args(Effect)) - used == set()


def engine_texts():
    for path in Path(tiltyard_engine.__file__).parent.rglob("*.py"):
        source = re.sub(r"(?s)__all__ = \[.*?\]", "", path.read_text(encoding="utf-8"))
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                yield node.value


# Plain words of the engine's messages, which are also the ids of a trait and of a resource.
HOMONYMS = {"hero", "plays"}


def test_the_engine_holds_no_id_of_a_shipped_pack():
    ids = {id_of(definition) for pack in packs() for definition in [pack, *definitions(pack)]}
    schema_words = set(re.findall(r'"(\w+)"', msgspec.json.encode(msgspec.json.schema(Pack)).decode()))
    language = {*schema_words, *vocabulary.NAMES, *vocabulary.PROPERTIES, *vocabulary.FUNCTIONS, *HOMONYMS}
    # A definition's key is its kind and its id.
    texts = {text.rpartition(":")[2] for text in engine_texts()}
    assert (ids - language) & texts == set()
