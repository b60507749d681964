"""Hands out the browser table, and seats the server's bot for it."""

from pathlib import PurePosixPath

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.staticfiles import StaticFiles

from tiltyard_protocol.bodies import BotRequest, SeatedBot
from tiltyard_server.api.http.request import Exchange
from tiltyard_server.matches.server_bots import House
from tiltyard_web import FOLDER

# Stated here, since a system's own table may not know modules.
MEDIA_TYPES = {
    ".html": "text/html; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".mjs": "text/javascript; charset=utf-8",
    ".svg": "image/svg+xml",
}
HEADERS = {
    "content-security-policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "no-referrer",
    # Checked at each visit, so that an upgrade never mixes old modules with new.
    "cache-control": "no-cache",
}
LOOPBACKS = {"0.0.0.0": "127.0.0.1", "::": "::1"}
FILES = StaticFiles(directory=FOLDER)


async def file(request: Request) -> Response:
    path = request.path_params.get("path", "index.html")
    if not (media_type := MEDIA_TYPES.get(PurePosixPath(path).suffix)):
        raise HTTPException(404)
    response = await FILES.get_response(path, request.scope)
    response.headers.update(HEADERS | {"content-type": media_type})
    return response


async def seat_bot(exchange: Exchange) -> SeatedBot:
    exchange.admit_creation()
    house: House = exchange.request.app.state.house
    wanted = await exchange.body(BotRequest)
    # The socket's own address, which no header can change. Loopback is free of an address's limits.
    host, port = exchange.request.scope["server"]
    host = LOOPBACKS.get(exchange.node.settings.host, host)
    own_url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    return SeatedBot(await house.seat(exchange.run_id, wanted.invite, own_url, exchange.caller))


PAGES = [Route(path, file, include_in_schema=False) for path in ("/", "/web/{path:path}")]
