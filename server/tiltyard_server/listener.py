"""Serves a node on a port. All that relies on uvicorn's internals is here."""

import asyncio
import socket
from collections.abc import AsyncIterator
from contextlib import AbstractContextManager, asynccontextmanager, nullcontext
from typing import Any, cast

import uvicorn
from uvicorn.server import ServerState

from tiltyard_server.http import build_app
from tiltyard_server.node import Node
from tiltyard_server.settings import CannotStart
from tiltyard_server.sockets import Socket

GRACE_SECONDS = 2


class Server(uvicorn.Server):
    def capture_signals(self) -> AbstractContextManager[None]:  # type: ignore[override]
        """Signals are the caller's: uvicorn would raise them again before the store is closed."""
        return nullcontext()


def bind(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise CannotStart(f"cannot listen on {host}, port {port}: {error}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@asynccontextmanager
async def listen(node: Node) -> AsyncIterator[str]:
    """Yield the server's URL."""

    def upgrade(server_state: ServerState, **_: object) -> Socket:
        return Socket(node, server_state.connections)

    config = uvicorn.Config(
        build_app(node),
        ws=cast(Any, upgrade),
        http="httptools",
        lifespan="off",
        log_config=None,
        log_level="warning",
        access_log=False,
        server_header=False,
        timeout_graceful_shutdown=GRACE_SECONDS,
    )
    server = Server(config)
    with bind(node.settings.host, node.settings.port) as listener:
        host, port = listener.getsockname()[:2]
        serving = asyncio.create_task(server.serve([listener]))
        try:
            yield f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
        finally:
            server.should_exit = True
            await serving
