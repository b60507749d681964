"""The OpenAPI document and the JSON Schemas."""

from urllib.parse import quote

import msgspec

from tiltyard_engine.saves import Save
from tiltyard_protocol.json_schemas import DIALECT, socket_schema
from tiltyard_protocol.patch import Json
from tiltyard_server.api.http.request import ApiRequest
from tiltyard_server.api.http.routing import API, Access, ApiRoute, RouteTable
from tiltyard_server.api.http.schemas import openapi_document

routes = RouteTable()


@routes.add("GET", f"{API}/openapi.json", "This document", Access.ANYONE)
async def read_openapi_document(request: ApiRequest) -> Json:
    served = request.http.app.routes
    document = openapi_document(tuple(route.operation for route in served if isinstance(route, ApiRoute)))
    prefix = request.http.scope.get("root_path")
    return document | {"servers": [{"url": quote(prefix)}]} if prefix else document


@routes.add("GET", f"{API}/schemas/socket.json", "The JSON Schema of the socket's messages", Access.ANYONE)
async def read_socket_schema(request: ApiRequest) -> Json:
    return socket_schema()


@routes.add("GET", f"{API}/schemas/save.json", "The JSON Schema of a save", Access.ANYONE)
async def read_save_schema(request: ApiRequest) -> Json:
    return {"$schema": DIALECT} | msgspec.json.schema(Save)
