"""ASGI servers as a studio runs them, here in the test's own event loop."""

import asyncio
import logging
import socket
from contextlib import asynccontextmanager

import hypercorn
import hypercorn.asyncio
import uvicorn
from fastapi import FastAPI

from tiltyard_server.api.mounted import MountedNode
from tiltyard_server.api.uvicorn_adapter import _Server

PREFIX = "/studio/game"


@asynccontextmanager
async def on_uvicorn(app):
    server = _Server(uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=5))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url, serving = _url_of(listener), asyncio.create_task(server.serve([listener]))
        try:
            yield url
        finally:
            server.should_exit = True
            await serving


@asynccontextmanager
async def on_hypercorn(app):
    listener, stop = socket.create_server(("127.0.0.1", 0)), asyncio.Event()
    url, log = _url_of(listener), logging.getLogger("hypercorn.error")
    config = hypercorn.Config.from_mapping(bind=f"fd://{listener.detach()}", errorlog=log)
    serving = asyncio.create_task(hypercorn.asyncio.serve(app, config, shutdown_trigger=stop.wait))
    try:
        yield url
    finally:
        stop.set()
        await serving


HOSTS = {"uvicorn": on_uvicorn, "hypercorn": on_hypercorn}


def mounted_on(host):
    """A `listen` for the harness's `serving`."""

    @asynccontextmanager
    async def listen(node):
        app, mounted = FastAPI(), MountedNode(node)
        app.mount(PREFIX, mounted)
        async with HOSTS[host](app) as url:
            try:
                yield url + PREFIX
            finally:
                await mounted.stop()

    return listen


def _url_of(listener):
    return f"http://127.0.0.1:{listener.getsockname()[1]}"
