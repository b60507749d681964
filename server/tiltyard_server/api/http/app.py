"""The Starlette application: every route, behind the middleware."""

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import Response

from tiltyard_protocol.bodies import Error
from tiltyard_protocol.refusal import ErrorCode
from tiltyard_server.api.callers import Callers
from tiltyard_server.api.http.admission import AdmissionMiddleware
from tiltyard_server.api.http.request import KEY_HEADER
from tiltyard_server.api.http.responses import json_response
from tiltyard_server.api.http.routes import (
    content,
    history,
    images,
    matches,
    play,
    probes,
    reads,
    schemas,
    support,
    tokens,
    watching,
)
from tiltyard_server.api.http.web_table import WEB_TABLE_ROUTES
from tiltyard_server.node import Node

# Starlette tries them in this order, so the busiest come first.
ROUTES = [
    route
    for module in (play, matches, reads, probes, history, support, tokens, images, content, watching, schemas)
    for route in module.routes
]


def build_app(node: Node, callers: Callers, *, sees_connections: bool = True) -> Starlette:
    """`sees_connections` says that the server under the app counts each address's connections."""
    app = Starlette(routes=[*ROUTES, *WEB_TABLE_ROUTES], exception_handlers={HTTPException: _no_such_route})
    app.state.node = node
    app.add_middleware(AdmissionMiddleware, node, callers, sees_connections)
    if origins := node.settings.allowed_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=origins,
            allow_methods=["*"],
            allow_headers=["authorization", KEY_HEADER],
            expose_headers=["retry-after"],
        )
    return app


async def _no_such_route(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    code: ErrorCode = "not_found" if error.status_code == 404 else "malformed"
    message = f"{error.detail}: {request.method} {request.scope['path']!r:.200}"
    response = json_response(Error(code, message), error.status_code)
    response.headers.update(error.headers or {})
    if error.status_code == 405:
        # Starlette names only the methods of the first route that has the path.
        path = request.scope["route"].path
        methods = {method for route in request.app.routes if route.path == path for method in route.methods}
        response.headers["allow"] = ", ".join(sorted(methods))
    return response
