"""The server as an ASGI app, which a studio mounts in its own."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from socket import socket
from typing import Any, NamedTuple

from starlette.routing import Router
from starlette.types import Receive, Scope, Send

from tiltyard_client import Api
from tiltyard_protocol.in_process import IN_PROCESS_URL, InProcessServer
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.api.http.responses import send_refusal
from tiltyard_server.api.listener import listen_for_metrics
from tiltyard_server.api.mounted import MountedNode
from tiltyard_server.cli.keywords import naming_keywords, settings_from_keywords
from tiltyard_server.node import open_node
from tiltyard_server.stores import open_store

NOT_RUNNING = "Tiltyard is not running: it runs only inside its `lifespan`"


class _LoopBoundServer:
    """An `InProcessServer` that refuses calls from another event loop, or after its lifespan."""

    def __init__(self, server: InProcessServer) -> None:
        self.has_stopped = False
        self._server = server
        self._loop = asyncio.get_running_loop()

    async def app(self, scope: Scope, receive: Receive, send: Send) -> None:
        self.require_usable()
        await self._server.app(scope, receive, send)

    async def open_socket(self) -> socket:
        self.require_usable()
        return await self._server.open_socket()

    def require_usable(self) -> None:
        if self.has_stopped:
            raise RuntimeError("this `api` belongs to a lifespan that has ended")
        if not _is_on_loop(self._loop):
            raise RuntimeError("use `api` on the event loop of Tiltyard's lifespan, in an `async def`")


class _SharedApi(Api):
    async def __aexit__(self, *_: object) -> None:
        """It stays open for the rest of the host app. In process, it holds no connection."""


class _Running(NamedTuple):
    app: MountedNode
    api: Api
    server: _LoopBoundServer


class Tiltyard:
    """Takes the options of `tiltyard serve` as keywords: `--max-nesting 32` is `max_nesting=32`.

    tiltyard = Tiltyard(content=["my-game"])
    app = FastAPI(lifespan=tiltyard.lifespan)
    app.mount("/game", tiltyard)
    """

    def __init__(self, **options: Any) -> None:
        self._settings = settings_from_keywords(options)
        self._running: _Running | None = None

    @property
    def api(self) -> Api:
        """The Python client, with the admin key. It calls this server in process."""
        if not self._running:
            raise RuntimeError(NOT_RUNNING)
        self._running.server.require_usable()
        return self._running.api

    @asynccontextmanager
    async def lifespan(self, app: object = None) -> AsyncIterator[None]:
        """Run the node. Give this to the host app, or enter it in the host's own lifespan."""
        if self._running:
            raise RuntimeError("this Tiltyard is running already")
        body_error: BaseException | None = None
        try:
            async with self._run_node():
                try:
                    yield
                except BaseException as error:
                    body_error = error
                    raise
        except BaseExceptionGroup as group:
            if body_error is None or group.exceptions != (body_error,):
                raise
        else:
            return
        # The node's task group has wrapped it. Out here, the group does not become its context.
        raise body_error

    @asynccontextmanager
    async def _run_node(self) -> AsyncIterator[None]:
        settings = self._settings
        async with AsyncExitStack() as running:
            with naming_keywords(settings):
                store = await running.enter_async_context(open_store(settings))
                node = await running.enter_async_context(open_node(settings, store))
            if settings.metrics_port is not None:
                await running.enter_async_context(listen_for_metrics(node, settings.metrics_port))
            mounted = MountedNode(node)
            running.push_async_callback(mounted.stop)
            server = _LoopBoundServer(mounted.in_process)
            api = _SharedApi(IN_PROCESS_URL, node.keys.admin_key, in_process=server)
            self._running = _Running(mounted, api, server)
            try:
                yield
            finally:
                self._running, server.has_stopped = None, True

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await Router(lifespan=self.lifespan).lifespan(scope, receive, send)
        elif self._running:
            await self._running.app(scope, receive, send)
        else:
            await send_refusal(Refusal("unavailable", NOT_RUNNING), scope, receive, send)


def _is_on_loop(loop: asyncio.AbstractEventLoop) -> bool:
    with suppress(RuntimeError):
        return asyncio.get_running_loop() is loop
    return False
