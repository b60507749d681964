"""JSON responses, the HTTP status of each refusal, and the headers of an image."""

from typing import Any

from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from tiltyard_protocol.bodies import Error
from tiltyard_protocol.parts import encode
from tiltyard_protocol.refusal import ErrorCode, Refusal
from tiltyard_server.limits.cpu_budget import OverLimit
from tiltyard_server.refusals import record_refusal

STATUSES: dict[ErrorCode, int] = {
    "malformed": 400,
    "ambiguous": 400,
    "unauthorized": 401,
    "forbidden": 403,
    "not_found": 404,
    "stale": 409,
    "conflict": 409,
    "too_large": 413,
    "illegal": 422,
    "content_fault": 422,
    "invalid_content": 422,
    "busy": 429,
    "internal": 500,
    "damaged": 500,
    "unavailable": 503,
}
IMAGE_HEADERS = {
    # An image's name is its hash, so its bytes never change.
    "cache-control": "public, max-age=31536000, immutable",
    # An SVG that is opened by itself is a document. This lets it run no script and load nothing.
    "content-security-policy": "sandbox; default-src 'none'; style-src 'unsafe-inline'; "
    "img-src data:; font-src data:",
    "x-content-type-options": "nosniff",
    # Otherwise a cache could answer a canvas's request with a copy that lacks the CORS headers.
    "vary": "Origin",
}


def json_response(body: Any, status: int) -> Response:
    """`body` is a value to encode, or bytes of JSON."""
    headers = {"cache-control": "no-store"} | ({"www-authenticate": "Bearer"} if status == 401 else {})
    return Response(body if isinstance(body, bytes) else encode(body), status, headers, "application/json")


def error_response(refusal: Refusal, run_id: str | None = None, command_id: str | None = None) -> Response:
    """It also counts and logs the refusal."""
    record_refusal(refusal.code, run_id, command_id)
    response = json_response(Error(refusal.code, refusal.message), STATUSES.get(refusal.code, 500))
    if isinstance(refusal, OverLimit):
        response.headers["retry-after"] = str(refusal.retry_seconds)
    return response


async def send_refusal(refusal: Refusal, scope: Scope, receive: Receive, send: Send) -> None:
    """Answer a request, or a socket's handshake. A server that cannot give a handshake a body answers 403."""
    response = error_response(refusal)
    if scope["type"] == "http" or "websocket.http.response" in (scope.get("extensions") or ()):
        await response(scope, receive, send)
    else:
        await send({"type": "websocket.close"})
