"""Generates the OpenAPI document from the routes and the protocol's types."""

import re
from functools import cache
from importlib.metadata import version
from typing import Any

import msgspec
from starlette.routing import compile_path

from tiltyard_content.folders import KINDS
from tiltyard_content.images import MEDIA_TYPES
from tiltyard_engine.replays import Replay
from tiltyard_protocol.bodies import Error, LanguageQuery, NewCombat, NewRun, SeatRequest
from tiltyard_protocol.frames import Frame
from tiltyard_protocol.json_schemas import generate_schemas, remove_defaults, without_null
from tiltyard_protocol.messages import Command, PassSettings
from tiltyard_protocol.patch import Json
from tiltyard_server.api.http.request import KEY_HEADER
from tiltyard_server.api.http.responses import IMAGE_HEADERS, STATUSES
from tiltyard_server.api.http.routing import API, Access, Operation

_EITHER_KEY: list[Json] = [{"creatorKey": []}, {"adminKey": []}]
_TOKEN: list[Json] = [{"token": []}, {"token": [], "keyBesideToken": []}]
_SECURITY: dict[Access, list[Json]] = {
    Access.ANYONE: [],
    Access.OPTIONAL_KEY: [{}, *_EITHER_KEY],
    Access.TOKEN: _TOKEN,
    Access.READER: [*_TOKEN, *_EITHER_KEY],
    Access.KEY: _EITHER_KEY,
    Access.SUPPORT: _EITHER_KEY,
    Access.TOKEN_OR_ADMIN: [{"token": []}, {"adminKey": []}],
    Access.ADMIN: [{"adminKey": []}],
}
_BEARER = {"type": "http", "scheme": "bearer"}
_SECURITY_SCHEMES = {
    "token": _BEARER | {"description": "A seat's, the owner's or the spectators' token of the run."},
    "creatorKey": _BEARER | {"description": "The server's `--creator-key`."},
    "adminKey": _BEARER | {"description": "The key that `tiltyard admin-key` prints."},
    "keyBesideToken": {
        "type": "apiKey",
        "in": "header",
        "name": KEY_HEADER.title(),
        "description": "The creator key, where the bearer is a token. A branch or a rematch may need it.",
    },
}
# Any other is a text.
_PATH_PARAMETERS: dict[str, Json] = {
    "sequence": {"type": "integer", "minimum": 1},
    "kind": {"type": "string", "enum": list(KINDS)},
}
_JSON_HEADERS: Json = {"Cache-Control": {"required": True, "schema": {"type": "string", "const": "no-store"}}}
_RETRY_AFTER = {"Retry-After": {"description": "In seconds.", "schema": {"type": "integer", "minimum": 0}}}
_HEADERS_BY_STATUS: dict[int, Json] = {
    202: _RETRY_AFTER,
    401: {"WWW-Authenticate": {"required": True, "schema": {"type": "string", "const": "Bearer"}}},
    429: _RETRY_AFTER,
}
_LANGUAGE_HEADERS = {name: {"schema": {"type": "string"}} for name in ("Content-Language", "Vary")}
_REFUSAL_STATUSES = sorted(set(STATUSES.values()))
# A mode's options may stand beside the fields of the first two. The last is also an answer, which may grow.
_OPEN_BODIES = NewRun, NewCombat, PassSettings


@cache
def openapi_document(operations: tuple[Operation, ...]) -> Json:
    types = [
        shape
        for operation in operations
        for shape in (operation.response, operation.body, operation.pending_response)
        if shape
    ]
    schemas, components = generate_schemas([Error, *types], "#/components/schemas/{name}")
    _adapt_components(components, [operation.body for operation in operations if operation.body])
    _spell_out([*schemas.values(), components])
    paths: Json = {}
    for operation in operations:
        _, path, _ = compile_path(operation.path)
        paths.setdefault(path, {})[operation.method.lower()] = _describe_operation(operation, path, schemas)
    return {
        "openapi": "3.1.0",
        "info": {"title": "Tiltyard", "version": version("tiltyard")},
        "paths": paths,
        "components": {
            "schemas": components,
            "responses": {
                _refusal_name(status): _describe_refusal(status, schemas[Error])
                for status in _REFUSAL_STATUSES
            },
            "securitySchemes": _SECURITY_SCHEMES,
        },
    }


def _adapt_components(components: Json, bodies: list[Any]) -> None:
    remove_defaults(components)
    for message in Command, PassSettings:
        # Over HTTP the route says what kind of message it is.
        components[message.__name__]["required"].remove("kind")
    for body in {SeatRequest, *bodies}.difference(_OPEN_BODIES):
        components[body.__name__]["additionalProperties"] = False
    for shape in Frame, Replay:
        components[shape.__name__]["additionalProperties"] = True


def _spell_out(schema: Any) -> None:
    """Write what JSON Schema leaves implied, at every depth, since generators of clients misread it."""
    if isinstance(schema, list):
        for part in schema:
            _spell_out(part)
    elif isinstance(schema, dict):
        if schema.get("type") == "object" and "properties" not in schema:
            # Else openapi-typescript lets it have no field.
            schema.setdefault("additionalProperties", True)
        if isinstance(values := schema.get("enum"), list):
            schema |= msgspec.json.schema(type(values[0]))
            if len(values) == 1:
                # openapi-python-client drops a type that holds an enum of booleans, and all that use it.
                (schema["const"],) = schema.pop("enum")
        _spell_out(list(schema.values()))


def _describe_operation(operation: Operation, path: str, schemas: dict[Any, Json]) -> Json:
    responses = {operation.status: _describe_success(operation, schemas)}
    if operation.pending_response:
        responses[202] = _describe_answer(
            202, "Send the same request again", schemas[operation.pending_response]
        )
    # There is no `default`, with which a generated client would read a proxy's error page as JSON.
    for status in _REFUSAL_STATUSES:
        responses[status] = {"$ref": f"#/components/responses/{_refusal_name(status)}"}
    description: Json = {
        "operationId": "_".join([operation.method.lower(), *re.findall(r"\w+", path.removeprefix(API))]),
        "summary": operation.summary,
        "security": _SECURITY[operation.access],
        "parameters": _describe_parameters(operation, path),
        "responses": {str(status): response for status, response in responses.items()},
    }
    if operation.body:
        is_required = any(field.required for field in msgspec.structs.fields(operation.body))
        description["requestBody"] = {"required": is_required, "content": _as_json(schemas[operation.body])}
    return description


def _describe_parameters(operation: Operation, path: str) -> list[Json]:
    parameters = [
        {
            "name": name,
            "in": "path",
            "required": True,
            "schema": _PATH_PARAMETERS.get(name, {"type": "string"}),
        }
        for name in re.findall(r"{(\w+)}", path)
    ]
    if operation.query:
        (query,) = msgspec.json.schema_components([operation.query])[1].values()
        parameters += [
            {
                "name": name,
                "in": "query",
                "required": name in query["required"],
                "schema": without_null(schema),
            }
            for name, schema in query["properties"].items()
        ]
    if operation.access is Access.READER:
        seat = {"type": "string", "description": "With the admin key: the seat whose view is read."}
        parameters.append({"name": "as", "in": "query", "schema": seat})
    if _is_translated(operation):
        parameters.append({"name": "Accept-Language", "in": "header", "schema": {"type": "string"}})
    return parameters


def _is_translated(operation: Operation) -> bool:
    return bool(operation.query) and issubclass(operation.query, LanguageQuery)


def _describe_success(operation: Operation, schemas: dict[Any, Json]) -> Json:
    if operation.response is bytes:
        return _describe_image(operation.summary)
    answer = _describe_answer(operation.status, operation.summary, schemas[operation.response])
    if _is_translated(operation):
        answer["headers"] |= _LANGUAGE_HEADERS
    return answer


def _describe_image(description: str) -> Json:
    # The last is the only type that openapi-python-client reads as bytes.
    media_types = *MEDIA_TYPES.values(), "application/octet-stream"
    return {
        "description": description,
        "headers": {name.title(): {"required": True, "schema": {"type": "string"}} for name in IMAGE_HEADERS},
        "content": {name: {"schema": {"type": "string", "format": "binary"}} for name in media_types},
    }


def _describe_answer(status: int, description: str, schema: Json) -> Json:
    headers = _JSON_HEADERS | _HEADERS_BY_STATUS.get(status, {})
    return {"description": description, "headers": headers, "content": _as_json(schema)}


def _describe_refusal(status: int, schema: Json) -> Json:
    codes = " or ".join(f"`{code}`" for code in STATUSES if STATUSES[code] == status)
    return _describe_answer(status, f"A refusal with the code {codes}", schema)


def _refusal_name(status: int) -> str:
    return f"Refused{status}"


def _as_json(schema: Json) -> Json:
    return {"application/json": {"schema": schema}}
