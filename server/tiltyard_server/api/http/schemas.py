"""Generates the OpenAPI document and the socket's JSON Schema from the routes and the protocol's types."""

import re
from functools import cache
from importlib.metadata import version
from typing import Any, get_args, get_type_hints

import msgspec
from starlette.routing import compile_path

from tiltyard_protocol.bodies import Error
from tiltyard_protocol.frames import EngineFrame, Frame
from tiltyard_protocol.messages import ClientMessage, Command, PassSettings, ServerMessage
from tiltyard_protocol.numbers import Numbers
from tiltyard_protocol.patch import Json
from tiltyard_protocol.prompts import Prompt
from tiltyard_protocol.responses import Part
from tiltyard_protocol.views import Outcome, View
from tiltyard_server.api.http.routing import API, Access, Operation

DIALECT = "https://json-schema.org/draft/2020-12/schema"
# These fields of a snapshot or a resolution are plain JSON at run time, so msgspec cannot see their types.
_UPDATE_FIELD_TYPES = {
    "view": View,
    "frames": list[Frame],
    "prompt": Prompt,
    "numbers": Numbers,
    "outcome": Outcome,
    "runOutcome": Outcome,
}
_EITHER_KEY: list[Json] = [{"creatorKey": []}, {"adminKey": []}]
_SECURITY: dict[Access, list[Json]] = {
    Access.ANYONE: [],
    Access.OPTIONAL_KEY: [{}, *_EITHER_KEY],
    Access.TOKEN: [{"token": []}],
    Access.READER: [{"token": []}, *_EITHER_KEY],
    Access.KEY: _EITHER_KEY,
    Access.SUPPORT: _EITHER_KEY,
    Access.TOKEN_OR_ADMIN: [{"token": []}, {"adminKey": []}],
    Access.ADMIN: [{"adminKey": []}],
}


@cache
def openapi_document(operations: tuple[Operation, ...]) -> Json:
    types = [
        shape
        for operation in operations
        for shape in (operation.response, operation.body, operation.pending_response)
        if shape
    ]
    schemas, components = _generate_schemas([Error, *types], "#/components/schemas/{name}")
    for message in Command, PassSettings:
        # Over HTTP the route says what kind of message it is.
        components[message.__name__]["required"].remove("kind")
    paths: Json = {}
    for operation in operations:
        _, path, _ = compile_path(operation.path)
        paths.setdefault(path, {})[operation.method.lower()] = _describe_operation(operation, path, schemas)
    bearer = {"type": "http", "scheme": "bearer"}
    return {
        "openapi": "3.1.0",
        "info": {"title": "Tiltyard", "version": version("tiltyard")},
        "paths": paths,
        "components": {
            "schemas": components,
            "securitySchemes": {
                "token": bearer
                | {"description": "A seat's, the owner's or the spectators' token of the run."},
                "creatorKey": bearer | {"description": "The server's `--creator-key`."},
                "adminKey": bearer | {"description": "The key that `tiltyard admin-key` prints."},
            },
        },
    }


@cache
def socket_schema() -> Json:
    frames = get_args(EngineFrame)
    schemas, components = _generate_schemas([ClientMessage, ServerMessage, Part, *frames], "#/$defs/{name}")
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


def _generate_schemas(types: list[Any], reference: str) -> tuple[dict[Any, Json], Json]:
    """Return the schema of each type, and the named components to which those refer."""
    types = list(dict.fromkeys([*types, *_UPDATE_FIELD_TYPES.values()]))
    generated, components = msgspec.json.schema_components(types, ref_template=reference)
    schemas = dict(zip(types, generated, strict=True))
    _add_missing_items(components)
    for component in components.values():
        fields = component.get("properties", {})
        if fields.get("kind", {}).get("enum") in (["snapshot"], ["resolution"]):
            fields |= {name: schemas[shape] for name, shape in _UPDATE_FIELD_TYPES.items() if name in fields}
    return schemas, components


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


def _describe_operation(operation: Operation, path: str, schemas: dict[Any, Json]) -> Json:
    def content(shape: Any) -> Json:
        return {"content": {"application/json": {"schema": schemas[shape]}}}

    parameters = [
        {
            "name": name,
            "in": "path",
            "required": True,
            "schema": {"type": "integer" if name == "sequence" else "string"},
        }
        for name in re.findall(r"{(\w+)}", path)
    ]
    if operation.query:
        (query,) = msgspec.json.schema_components([operation.query])[1].values()
        parameters += [
            {"name": name, "in": "query", "schema": schema} for name, schema in query["properties"].items()
        ]
    if operation.access is Access.READER:
        seat = {"type": "string", "description": "With the admin key: the seat whose view is read."}
        parameters.append({"name": "as", "in": "query", "schema": seat})
    description: Json = {
        "operationId": "_".join([operation.method.lower(), *re.findall(r"\w+", path.removeprefix(API))]),
        "summary": operation.summary,
        "security": _SECURITY[operation.access],
        "parameters": parameters,
        "responses": {
            str(operation.status): {"description": operation.summary} | content(operation.response),
            "default": {"description": "A refusal"} | content(Error),
        },
    }
    if operation.pending_response:
        again = {"description": "Send the same request again"}
        description["responses"]["202"] = again | content(operation.pending_response)
    if operation.body:
        description["requestBody"] = content(operation.body)
    return description
