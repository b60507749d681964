"""JSON Schemas of the protocol's types, for the server to publish and for the libraries' generators."""

from functools import cache
from typing import Any, get_args, get_type_hints

import msgspec

from tiltyard_protocol.clocks import ClockReading
from tiltyard_protocol.frames import EngineFrame, Frame
from tiltyard_protocol.messages import ClientMessage, ServerMessage
from tiltyard_protocol.numbers import Numbers
from tiltyard_protocol.patch import Json
from tiltyard_protocol.prompts import Prompt
from tiltyard_protocol.responses import Part
from tiltyard_protocol.views import Outcome, View

DIALECT = "https://json-schema.org/draft/2020-12/schema"
# These fields of the server's messages are plain JSON at run time, so msgspec cannot see their types.
_MESSAGE_FIELD_TYPES = {
    "view": View,
    "frames": list[Frame],
    "prompt": Prompt,
    "numbers": Numbers,
    "outcome": Outcome,
    "runOutcome": Outcome,
    "clocks": dict[str, ClockReading],
}


@cache
def socket_schema() -> Json:
    frames = get_args(EngineFrame)
    schemas, components = generate_schemas([ClientMessage, ServerMessage, Part, *frames], "#/$defs/{name}")
    components["Frame"]["allOf"] = [
        {
            "if": {"properties": {"type": {"enum": list(get_args(get_type_hints(frame)["type"]))}}},
            "then": schemas[frame],
        }
        for frame in frames
    ]
    sides = {
        "ClientMessage": {"anyOf": schemas[ClientMessage]["anyOf"]},
        "ServerMessage": {"anyOf": [*schemas[ServerMessage]["anyOf"], schemas[Part]]},
    }
    return {
        "$schema": DIALECT,
        "title": "The messages of /api/v1/runs/{runId}/ws",
        "anyOf": [{"$ref": f"#/$defs/{side}"} for side in sides],
        "$defs": sides | components,
    }


def generate_schemas(types: list[Any], reference: str) -> tuple[dict[Any, Json], Json]:
    """Return the schema of each type, and the named components to which those refer."""
    types = list(dict.fromkeys([*types, *_MESSAGE_FIELD_TYPES.values()]))
    generated, components = msgspec.json.schema_components(types, ref_template=reference)
    schemas = dict(zip(types, generated, strict=True))
    _add_missing_items(components)
    for component in components.values():
        fields = component.get("properties", {})
        if fields.get("kind", {}).get("enum") in (["snapshot"], ["resolution"], ["presence"]):
            fields |= {name: schemas[shape] for name, shape in _MESSAGE_FIELD_TYPES.items() if name in fields}
    return schemas, components


def remove_defaults(components: Json) -> None:
    """A field that has its default is left out of a message, so an optional field is never null.

    Generators of types would also take a field with a `default` for one that is always there.
    """
    for schema in components.values():
        fields = schema.get("properties", {})
        for name in fields.keys() - schema.get("required", ()):
            fields[name] = {
                key: value for key, value in without_null(fields[name]).items() if key != "default"
            }


def without_null(schema: Json) -> Json:
    if not (options := [option for option in schema.get("anyOf", ()) if option != {"type": "null"}]):
        return schema
    return options[0] if len(options) == 1 else {"anyOf": options}


def _add_missing_items(schema: Any) -> None:
    """Client generators fail on an array whose `items` are missing, or false as they are for a tuple.

    A tuple's `maxItems` already forbids further items.
    """
    if isinstance(schema, list):
        for part in schema:
            _add_missing_items(part)
    elif isinstance(schema, dict):
        if schema.get("type") == "array" and not schema.get("items"):
            schema["items"] = {}
        _add_missing_items(list(schema.values()))
