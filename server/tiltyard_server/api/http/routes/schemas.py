"""The OpenAPI document and the JSON Schemas, generated from the route table and the structs."""

import re
from collections.abc import Iterable
from functools import cache
from importlib.metadata import version
from typing import Any, get_args, get_type_hints

import msgspec
from starlette.routing import BaseRoute, Route

from tiltyard_engine.saves import Save
from tiltyard_protocol import responses
from tiltyard_protocol.bodies import Error
from tiltyard_protocol.frames import EngineFrame, Frame
from tiltyard_protocol.messages import ClientMessage, Command, PassSettings, ServerMessage
from tiltyard_protocol.patch import Json
from tiltyard_protocol.prompts import Prompt
from tiltyard_protocol.views import Outcome, View
from tiltyard_server.api.http.descriptions import DESCRIPTIONS, Description, description_key
from tiltyard_server.api.http.request import Exchange

DIALECT = "https://json-schema.org/draft/2020-12/schema"
# The fields of a snapshot or a resolution that the server holds as plain JSON.
_SHAPES = {
    "view": View,
    "frames": list[Frame],
    "prompt": Prompt,
    "outcome": Outcome,
    "runOutcome": Outcome,
}
_SECURITY: dict[str, list[Json]] = {
    "nobody": [],
    "token": [{"token": []}],
    "admin": [{"adminKey": []}],
    "token or admin": [{"token": []}, {"adminKey": []}],
    "admin if needed": [{}, {"adminKey": []}],
}


async def openapi(exchange: Exchange) -> Json:
    return openapi_document(tuple(operations(exchange.request.app.routes)))


async def socket(exchange: Exchange) -> Json:
    return socket_schema()


async def save(exchange: Exchange) -> Json:
    return {"$schema": DIALECT} | msgspec.json.schema(Save)


def operations(routes: Iterable[BaseRoute]) -> list[tuple[str, str]]:
    """The method and path of each route."""
    return [
        (method, route.path_format)
        for route in routes
        if isinstance(route, Route) and route.include_in_schema
        for method in sorted(route.methods or ())
        if method != "HEAD"
    ]


@cache
def openapi_document(routes: tuple[tuple[str, str], ...]) -> Json:
    described = {route: DESCRIPTIONS.get(description_key(*route), Description("")) for route in routes}
    types = [
        Error,
        *(shape for one in described.values() for shape in (one.answer, one.body, one.unfinished) if shape),
    ]
    schemas, components = _generate(types, "#/components/schemas/{name}")
    for message in Command, PassSettings:
        # Over HTTP the route tells the kind.
        components[message.__name__]["required"].remove("kind")
    paths: Json = {}
    for (method, path), description in described.items():
        operation = _operation(path, description, schemas)
        name = "_".join([method.lower(), *re.findall(r"\w+", path.removeprefix("/api/v1"))])
        paths.setdefault(path, {})[method.lower()] = {"operationId": name} | operation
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
                "adminKey": bearer | {"description": "The key that `tiltyard admin-key` prints."},
            },
        },
    }


@cache
def socket_schema() -> Json:
    frames = get_args(EngineFrame)
    schemas, components = _generate([ClientMessage, ServerMessage, responses.Part, *frames], "#/$defs/{name}")
    components["Frame"]["allOf"] = [
        {
            "if": {"properties": {"type": {"enum": list(get_args(get_type_hints(frame)["type"]))}}},
            "then": schemas[frame],
        }
        for frame in frames
    ]
    sides = {
        "ClientMessage": {"anyOf": schemas[ClientMessage]["anyOf"]},
        "ServerMessage": {"anyOf": [*schemas[ServerMessage]["anyOf"], schemas[responses.Part]]},
    }
    return {
        "$schema": DIALECT,
        "title": "The messages of /api/v1/runs/{runId}/ws",
        "anyOf": [{"$ref": f"#/$defs/{side}"} for side in sides],
        "$defs": sides | components,
    }


def _generate(types: list[Any], reference: str) -> tuple[dict[Any, Json], Json]:
    types = list(dict.fromkeys([*types, *_SHAPES.values()]))
    generated, components = msgspec.json.schema_components(types, ref_template=reference)
    schemas = dict(zip(types, generated, strict=True))
    _spell_out_arrays(components)
    for component in components.values():
        fields = component.get("properties", {})
        if fields.get("kind", {}).get("enum") in (["snapshot"], ["resolution"]):
            fields.update({name: schemas[shape] for name, shape in _SHAPES.items() if name in fields})
    return schemas, components


def _spell_out_arrays(schema: Any) -> None:
    """Client generators fail on an array whose `items` are missing, or false as they are for a tuple.

    A tuple's `maxItems` already forbids further items.
    """
    if isinstance(schema, list):
        for part in schema:
            _spell_out_arrays(part)
    elif isinstance(schema, dict):
        if schema.get("type") == "array" and not schema.get("items"):
            schema["items"] = {}
        _spell_out_arrays(list(schema.values()))


def _operation(path: str, description: Description, schemas: dict[Any, Json]) -> Json:
    def content(schema: Json, media_type: str = "application/json") -> Json:
        return {"content": {media_type: {"schema": schema}}}

    parameters = [
        {
            "name": name,
            "in": "path",
            "required": True,
            "schema": {"type": "integer" if name == "sequence" else "string"},
        }
        for name in re.findall(r"{(\w+)}", path)
    ]
    if description.query:
        (query,) = msgspec.json.schema_components([description.query])[1].values()
        parameters += [
            {"name": name, "in": "query", "schema": one} for name, one in query["properties"].items()
        ]
    answer = content(schemas[description.answer], description.media_type)
    operation: Json = {
        "summary": description.summary,
        "security": _SECURITY[description.needs],
        "parameters": parameters,
        "responses": {
            str(description.status): {"description": description.summary} | answer,
            "default": {"description": "A refusal"} | content(schemas[Error]),
        },
    }
    if description.unfinished:
        again = {"description": "Send the same request again"}
        operation["responses"]["202"] = again | content(schemas[description.unfinished])
    if description.body:
        operation["requestBody"] = content(schemas[description.body])
    return operation
