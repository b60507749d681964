"""The JSON Schema of a pack's files, from which editors complete, explain and check them."""

import json
from pathlib import Path
from typing import Any

import msgspec

from tiltyard_content.folders import EDITOR_SCHEMA, KINDS, LOCALES, MANIFEST
from tiltyard_content.imports import IMPORTS, Import, Imports
from tiltyard_content.inheritance import ABSTRACT, BASE_ITEMS, EXTENDS
from tiltyard_content.schema import Pack
from tiltyard_content.schema.descriptions import describe_fields, describe_struct, reachable_structs
from tiltyard_content.shapes import normalize_word

_DIALECT = "https://json-schema.org/draft/2020-12/schema"
_DEFS = "#/$defs/"
_POOLS = {"$ref": f"{_DEFS}PoolValues"}
_EXTENDS = (
    "The id of another definition of this kind, whose fields it takes. Objects merge key by key, and `null` "
    f'removes a key. A list replaces the base\'s, whose items `"{BASE_ITEMS}"` stands for. '
    "A base of another kind, such as `entities/wolf`, gives only its name, description, presentation, values "
    "and numbers."
)
_ABSTRACT = "It is only a base for others, and is left out of the game. It may lack required fields."
_IMPORTS = "Other packs whose definitions it takes in: folders such as `../base`, or names of shipped packs."


def pack_schema() -> dict[str, Any]:
    """`$defs` has "pack" for pack.json, and the name of each folder for the files in it."""
    (_, imports), components = msgspec.json.schema_components([Pack, Imports])
    defs = _loosen(components)
    for struct in reachable_structs(Pack) | reachable_structs(Import):
        _add_descriptions(defs[struct.__name__], struct)
    for definition in defs.values():
        definition["properties"]["$schema"] = {"type": "string"}
    heading = defs.pop("Pack")
    fields = {name: field for name, field in heading["properties"].items() if name not in (*KINDS, LOCALES)}
    fields[IMPORTS] = imports | _hover(_IMPORTS)
    defs["pack"] = {"type": "object", "properties": fields, "additionalProperties": False}
    for kind, struct in KINDS.items():
        defs[kind] = _file_schema(struct, defs)
    files = [{"$ref": f"{_DEFS}{name}"} for name in ("pack", *KINDS)]
    return {"$schema": _DIALECT, "title": "A file of a Tiltyard pack", "anyOf": files, "$defs": defs}


def _file_schema(struct: type[msgspec.Struct], defs: dict[str, Any]) -> dict[str, Any]:
    """A file holds one definition, a list of them, or an object of them by id."""
    whole = defs[struct.__name__]
    partial = _partial(whole, defs)
    for definition in whole, partial:
        definition["properties"][EXTENDS] = {"type": "string", **_hover(_EXTENDS)}
        definition["properties"][ABSTRACT] = {"type": "boolean", **_hover(_ABSTRACT)}
    # The id is required below, since an object by id has it as the key.
    id_field = whole["required"].pop(0)
    defs[f"Partial{struct.__name__}"] = partial
    fields = {
        "if": {"anyOf": [{"required": [EXTENDS]}, {"required": [ABSTRACT]}]},
        "then": {"$ref": f"{_DEFS}Partial{struct.__name__}"},
        "else": {"$ref": f"{_DEFS}{struct.__name__}"},
    }
    one = {"type": "object", "required": [id_field], **fields}
    by_id = {
        "type": "object",
        "properties": {"$schema": {"type": "string"}},
        "additionalProperties": fields | _hover(describe_struct(struct)),
    }
    return {"anyOf": [one, {"type": "array", "items": one}, by_id]}


def _partial(node: dict[str, Any], defs: dict[str, Any]) -> dict[str, Any]:
    """What may be written over a base. The items of a list are never merged, so they stay whole."""
    node = {key: value for key, value in node.items() if key not in ("required", "minItems")}
    if name := node.get("$ref", "").removeprefix(_DEFS):
        if f"Partial{name}" not in defs:
            defs[f"Partial{name}"] = _partial(defs[name], defs)
        node["$ref"] = f"{_DEFS}Partial{name}"
    if "anyOf" in node:
        node["anyOf"] = [_partial(member, defs) for member in node["anyOf"]]
    if "items" in node:
        node["items"] = {"anyOf": [node["items"], {"const": BASE_ITEMS}]}
    if "properties" in node:
        node["properties"] = {key: _or_null(_partial(one, defs)) for key, one in node["properties"].items()}
    if isinstance(node.get("additionalProperties"), dict):
        node["additionalProperties"] = _or_null(_partial(node["additionalProperties"], defs))
    return node


def _or_null(node: dict[str, Any]) -> dict[str, Any]:
    hover = {key: node.pop(key) for key in _hover("") if key in node}
    return {"anyOf": [node, {"type": "null"}], **hover}


def _add_descriptions(definition: dict[str, Any], struct: type[msgspec.Struct]) -> None:
    """A verb's `type` field explains the verb."""
    # For a field that refers to this definition, VS Code would show these instead of the field's own text.
    del definition["title"]
    definition.pop("description", None)
    descriptions = describe_fields(struct)
    for name, field in definition["properties"].items():
        field.update(_hover(descriptions.get(name, describe_struct(struct))))


def _hover(text: str) -> dict[str, str]:
    # VS Code renders only `markdownDescription` as Markdown. Other editors know only `description`.
    return {"description": text, "markdownDescription": text}


def _loosen(node: Any) -> Any:
    """Adds the other spellings that the loader takes. Editors still offer only the usual one."""
    if isinstance(node, list):
        return [_loosen(item) for item in node]
    if not isinstance(node, dict):
        return node
    # A discriminator is OpenAPI's, and knows only the exact tags.
    node = {key: _loosen(value) for key, value in node.items() if key != "discriminator"}
    if "enum" in node:
        words = node.pop("enum")
        spellings = ("[_-]*".join(f"[{c}{c.upper()}]" for c in normalize_word(word)) for word in words)
        node["anyOf"] = [{"enum": words}, {"type": "string", "pattern": f"^({'|'.join(spellings)})$"}]
    if node.get("additionalProperties") == _POOLS:
        node["properties"] = {"resources": {"anyOf": [_POOLS, dict(node)]}}
    return node


def write_schemas(folder: Path) -> None:
    """Renews the generated files. Editor settings are the user's once they exist."""
    _write(folder / EDITOR_SCHEMA, pack_schema())
    patterns = {"pack": f"/{MANIFEST}"} | {kind: f"/{kind}/**" for kind in KINDS}
    for name in patterns:
        part = {"$schema": _DIALECT, "$ref": f"../{EDITOR_SCHEMA}#/$defs/{name}"}
        _write(
            folder / ".schemas" / f"{name}.json", part | {"allowComments": True, "allowTrailingCommas": True}
        )
    settings = folder / ".vscode" / "settings.json"
    if not settings.exists():
        schemas = [
            {"fileMatch": [match], "url": f"./.schemas/{name}.json"} for name, match in patterns.items()
        ]
        _write(settings, {"files.associations": {"*.json": "jsonc"}, "json.schemas": schemas})


def _write(file: Path, document: Any) -> None:
    file.parent.mkdir(exist_ok=True)
    file.write_text(json.dumps(document, indent=2) + "\n", encoding="utf-8")
