import json

import pytest
from jsonschema import Draft202012Validator

from tiltyard_content.editors import pack_schema, write_schemas

SCHEMA = pack_schema()


def accepts(kind, document):
    return Draft202012Validator({"$ref": f"#/$defs/{kind}", "$defs": SCHEMA["$defs"]}).is_valid(document)


@pytest.mark.parametrize(
    ("kind", "document"),
    [
        ("pack", {"$schema": "x", "displayName": "A"}),
        ("cards", {"cardId": "a", "effects": [{"type": "ApplyStatus", "statusId": "b"}]}),
        ("cards", [{"cardId": "a"}]),
        ("cards", {"$schema": "x", "a": {"limit": {"per": "TURN"}}}),
        ("entities", {"entityId": "a", "resources": {"resources": {"poise": {"max": 3}}}}),
        ("encounters", {"a": {"extends": "b"}, "b": {"abstract": True}}),
        ("cards", {"cardId": "a", "extends": "b", "targeting": {"max": 2}, "cost": {"gold": None}}),
        ("cards", [{"cardId": "a", "extends": "b", "effects": ["...", {"type": "DRAW"}], "tags": None}]),
        ("modes", {"a": {"extends": "b", "phases": ["..."], "loadout": {"deck": {"min": 3}}}}),
    ],
)
def test_the_schema_takes_what_the_loader_takes(kind, document):
    assert accepts(kind, document)


@pytest.mark.parametrize(
    ("kind", "document"),
    [
        ("pack", {"cards": []}),
        ("cards", {"cardId": "a", "cots": {}}),
        ("cards", {"a": {"effects": [{"type": "DRAWW"}]}}),
        ("encounters", {"a": {}}),
        ("cards", {"a": {"targeting": {"max": 2}}}),
        ("cards", [{"extends": "b"}]),
        ("cards", {"a": {"extends": "b", "cots": {}}}),
        ("cards", {"a": {"extends": "b", "effects": [{"type": "MOVE"}]}}),
    ],
)
def test_the_schema_refuses_mistakes(kind, document):
    assert not accepts(kind, document)


def test_editor_settings_lead_to_each_folders_schema_and_are_never_replaced(tmp_path):
    write_schemas(tmp_path)
    settings = tmp_path / ".vscode/settings.json"
    for entry in json.loads(settings.read_text())["json.schemas"]:
        file, _, name = json.loads((tmp_path / entry["url"]).read_text())["$ref"].partition("#/$defs/")
        assert name in json.loads((tmp_path / ".schemas" / file).read_text())["$defs"]
        assert name in entry["fileMatch"][0]
    settings.write_text("mine")
    write_schemas(tmp_path)
    assert settings.read_text() == "mine"


def test_every_field_has_text_for_hover():
    missing = [
        f"{name}.{field}"
        for name, definition in SCHEMA["$defs"].items()
        for field, schema in definition.get("properties", {}).items()
        if field != "$schema" and not (schema.get("description") and schema.get("markdownDescription"))
    ]
    assert missing == []


def test_hover_explains_the_field_rather_than_its_type_and_the_verb_on_its_type_field():
    mode, draw = SCHEMA["$defs"]["Mode"]["properties"], SCHEMA["$defs"]["Draw"]["properties"]
    assert (mode["turnOrder"]["$ref"], mode["turnOrder"]["description"]) == (
        "#/$defs/TurnOrder",
        "Who acts when. By default, seat order.",
    )
    # VS Code prefers the text of the definition that a field refers to.
    assert SCHEMA["$defs"]["TurnOrder"].keys().isdisjoint({"title", "description", "markdownDescription"})
    assert draw["type"]["description"].startswith("The target (by default `source`) draws.")
    assert draw["as"]["description"].startswith("A second name for the target")
