"""The server as an ASGI app, which a studio mounts in its own."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import Any, NamedTuple

from starlette.routing import Router
from starlette.types import Receive, Scope, Send

from tiltyard_client import Api
from tiltyard_protocol.in_process import IN_PROCESS_URL
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.api.http.responses import send_refusal
from tiltyard_server.api.listener import listen_for_metrics
from tiltyard_server.api.mounted import MountedNode
from tiltyard_server.cli.keywords import settings_from_keywords
from tiltyard_server.node import open_node
from tiltyard_server.stores import open_store

NOT_RUNNING = "Tiltyard is not running: it runs only inside its `lifespan`"


class _Running(NamedTuple):
    app: MountedNode
    api: Api
    loop: asyncio.AbstractEventLoop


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
        if not _is_on_loop(self._running.loop):
            raise RuntimeError("use `api` on the event loop of Tiltyard's lifespan, in an `async def`")
        return self._running.api

    @asynccontextmanager
    async def lifespan(self, app: object = None) -> AsyncIterator[None]:
        """Run the node. Give this to the host app, or enter it in the host's own lifespan."""
        if self._running:
            raise RuntimeError("this Tiltyard is running already")
        settings = self._settings
        async with AsyncExitStack() as running:
            store = await running.enter_async_context(open_store(settings))
            node = await running.enter_async_context(open_node(settings, store))
            if settings.metrics_port is not None:
                await running.enter_async_context(listen_for_metrics(node, settings.metrics_port))
            mounted = MountedNode(node)
            running.push_async_callback(mounted.stop)
            api = Api(IN_PROCESS_URL, node.keys.admin_key, in_process=mounted.in_process)
            await running.enter_async_context(api)
            self._running = _Running(mounted, api, asyncio.get_running_loop())
            try:
                yield
            finally:
                self._running = None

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
