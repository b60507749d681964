"""Generates the OpenAPI document from the routes and the protocol's types."""

import re
from functools import cache
from importlib.metadata import version
from typing import Any

import msgspec
from starlette.routing import compile_path

from tiltyard_protocol.bodies import Error
from tiltyard_protocol.json_schemas import generate_schemas
from tiltyard_protocol.messages import Command, PassSettings
from tiltyard_protocol.patch import Json
from tiltyard_server.api.http.routing import API, Access, Operation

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
    schemas, components = generate_schemas([Error, *types], "#/components/schemas/{name}")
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


def _describe_operation(operation: Operation, path: str, schemas: dict[Any, Json]) -> Json:
    def content(shape: Any) -> Json:
        if shape is bytes:
            return {"content": {"image/*": {}}}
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
