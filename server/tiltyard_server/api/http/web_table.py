"""Serves the files of the browser table and of the support console."""

from functools import partial
from pathlib import PurePosixPath

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.staticfiles import StaticFiles

from tiltyard_web import FOLDER

# Only these kinds of file are served. The system's own table of types may not know JavaScript modules.
MEDIA_TYPES = {
    ".html": "text/html; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".mjs": "text/javascript; charset=utf-8",
    ".svg": "image/svg+xml",
    ".woff2": "font/woff2",
    ".txt": "text/plain; charset=utf-8",
}
HEADERS = {
    "content-security-policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "font-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "no-referrer",
    # The browser checks each file at each visit, so that an upgrade never mixes old modules with new.
    "cache-control": "no-cache",
}
_files = StaticFiles(directory=FOLDER)


async def serve_file(request: Request, page: str = "") -> Response:
    path = page or request.path_params["path"]
    if not (media_type := MEDIA_TYPES.get(PurePosixPath(path).suffix)):
        raise HTTPException(404)
    response = await _files.get_response(path, request.scope)
    response.headers.update(HEADERS | {"content-type": media_type})
    return response


WEB_TABLE_ROUTES = [
    Route("/", partial(serve_file, page="index.html")),
    Route("/admin", partial(serve_file, page="admin.html")),
    Route("/web/{path:path}", serve_file),
]
