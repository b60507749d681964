"""The HTTP API."""

import asyncio

from anyio import Semaphore
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import Response

from tiltyard_protocol.bodies import Error
from tiltyard_protocol.refusal import ErrorCode
from tiltyard_server.api.callers import Callers
from tiltyard_server.api.http.admission import Gate
from tiltyard_server.api.http.request import KEY_HEADER, answer, route
from tiltyard_server.api.http.routes import (
    admin,
    content,
    history,
    lobby,
    probes,
    reads,
    runs,
    schemas,
    table,
)
from tiltyard_server.matches.server_bots import House
from tiltyard_server.node import Node

RUN = "/api/v1/runs/{runId}"
COMBAT = "/api/v1/combats/{combatId}"
CONTENT = "/api/v1/content"


ROUTES = [
    *probes.ROUTES,
    route("GET", "/api/v1/openapi.json", schemas.openapi),
    route("GET", "/api/v1/schemas/socket.json", schemas.socket),
    route("GET", "/api/v1/schemas/save.json", schemas.save),
    route("POST", "/api/v1/runs", runs.create_run, 201),
    route("POST", "/api/v1/combats", runs.create_combat, 201),
    route("GET", "/api/v1/lobby", lobby.public_combats),
    route("POST", "/api/v1/matches", lobby.quick_match),
    route("GET", "/api/v1/runs", admin.list_runs),
    route("GET", RUN, reads.state),
    route("DELETE", RUN, admin.delete_run),
    # A repeat comes with the token that was revoked.
    route("POST", f"{RUN}/revocations", admin.revoke, checks_revocation=False),
    route("POST", f"{RUN}/commands", runs.send_command),
    route("POST", f"{RUN}/seats", runs.claim_seat),
    route("POST", f"{RUN}/bots", table.seat_bot),
    route("PUT", f"{RUN}/pass-settings", runs.set_passing),
    route("GET", f"{RUN}/encounters/current", reads.current_encounter),
    route("GET", f"{RUN}/legal-actions", reads.actions),
    route("POST", f"{RUN}/preview", reads.action_preview),
    route("GET", COMBAT, reads.state),
    route("POST", f"{COMBAT}/commands", runs.send_command),
    route("GET", f"{COMBAT}/legal-actions", reads.actions),
    route("POST", f"{COMBAT}/preview", reads.action_preview),
    route("GET", f"{COMBAT}/cards/evaluations", reads.evaluations),
    route("GET", f"{COMBAT}/cards/{{cardInstanceId}}/evaluation", reads.evaluation),
    *(
        route(method, f"{place}/{path}", handle, status)
        for place in (RUN, COMBAT)
        for method, path, handle, status in history.OF_A_RUN_OR_COMBAT
    ),
    route("POST", "/api/v1/runs/import", history.import_save, 201),
    route("GET", CONTENT, content.packs),
    route("POST", f"{CONTENT}/reload", content.reload),
    route("POST", f"{CONTENT}/publish", content.publish),
    route("GET", f"{CONTENT}/revisions/{{revision}}", content.whole_revision),
    route("GET", f"{CONTENT}/{{kind}}", content.definitions),
    route("GET", f"{CONTENT}/{{kind}}/{{id}}", content.definition),
    *table.PAGES,
]


def build_app(node: Node, callers: Callers | None = None) -> Starlette:
    app = Starlette(routes=ROUTES, exception_handlers={HTTPException: _no_such_route})
    app.state.node = node
    app.state.stopping = asyncio.Event()
    app.state.house = House(node)
    app.state.long_reads = Semaphore(node.settings.limits.long_reads)
    app.add_middleware(Gate, node, callers or Callers(node.settings))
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
    response = answer(Error(code, error.detail), error.status_code)
    response.headers.update(error.headers or {})
    return response
