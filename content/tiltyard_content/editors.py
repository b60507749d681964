"""The JSON Schema of a pack's files, from which editors complete, explain and check them."""

import json
from pathlib import Path
from typing import Any

import msgspec

from tiltyard_content.folders import EDITOR_SCHEMA, KINDS, MANIFEST
from tiltyard_content.schema import Pack
from tiltyard_content.schema.descriptions import describe_fields, describe_struct, reachable_structs
from tiltyard_content.shapes import normalize_word

_DIALECT = "https://json-schema.org/draft/2020-12/schema"
_POOLS = {"$ref": "#/$defs/PoolValues"}


def pack_schema() -> dict[str, Any]:
    """`$defs` has "pack" for pack.json, and the name of each folder for the files in it."""
    defs = _loosen(msgspec.json.schema_components([Pack])[1])
    for struct in reachable_structs(Pack):
        _add_descriptions(defs[struct.__name__], struct)
    for definition in defs.values():
        definition["properties"]["$schema"] = {"type": "string"}
    heading = defs.pop("Pack")
    fields = {name: field for name, field in heading["properties"].items() if name not in KINDS}
    defs["pack"] = {"type": "object", "properties": fields, "additionalProperties": False}
    for kind, struct in KINDS.items():
        one, whole = {"$ref": f"#/$defs/{struct.__name__}"}, defs[struct.__name__]
        by_id = {
            "type": "object",
            "properties": {"$schema": {"type": "string"}},
            "additionalProperties": whole
            | {"required": whole["required"][1:]}
            | _hover(describe_struct(struct)),
        }
        defs[kind] = {"anyOf": [one, {"type": "array", "items": one}, by_id]}
    files = [{"$ref": f"#/$defs/{name}"} for name in ("pack", *KINDS)]
    return {"$schema": _DIALECT, "title": "A file of a Tiltyard pack", "anyOf": files, "$defs": defs}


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
