"""Runs an app on uvicorn. This is the only file that imports uvicorn, and it relies on its internals."""

import asyncio
import socket
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, AbstractContextManager, asynccontextmanager, nullcontext
from functools import partial
from typing import Any, cast

import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.http.httptools_impl import STATUS_LINE, HttpToolsProtocol
from uvicorn.server import ServerState
from websockets import http11

from tiltyard_protocol.refusal import Refusal
from tiltyard_server.api.addresses import http_url, read_address
from tiltyard_server.api.callers import Callers
from tiltyard_server.api.http.responses import error_response
from tiltyard_server.api.http.shutdown import SHUTDOWN_SECONDS, ShutdownMiddleware
from tiltyard_server.api.server_limits import headers_too_large, request_too_slow, require_room
from tiltyard_server.api.websocket.connection import WebSocketConnection
from tiltyard_server.api.websocket.limited import CLOSING_SECONDS
from tiltyard_server.limits.caller import Caller
from tiltyard_server.limits.cpu_budget import OverLimit
from tiltyard_server.monitoring.logs import log
from tiltyard_server.node import Node
from tiltyard_server.settings import CannotStart, Limits

ACCEPT_RETRY_SECONDS = 0.05
MAX_PIPELINED_REQUESTS = 16


class _Server(uvicorn.Server):
    def capture_signals(self) -> AbstractContextManager[None]:  # type: ignore[override]
        """The caller handles signals. uvicorn would raise them again before the store is closed."""
        return nullcontext()


class _WindowsServer(_Server):
    """Accepts connections itself, since asyncio's proactor loop closes a listener after one failed accept.

    A client that resets its connection early is enough for that. The selector loop takes only 512 sockets.
    """

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup([])
        self._accepting = [asyncio.create_task(self._accept(listener)) for listener in sockets or ()]

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        for task in self._accepting:
            task.cancel()
        await asyncio.wait(self._accepting)
        await super().shutdown(sockets)

    async def _accept(self, listener: socket.socket) -> None:
        loop, protocol_class = asyncio.get_running_loop(), cast(Any, self.config.http_protocol_class)
        protocol = partial(protocol_class, config=self.config, server_state=self.server_state, app_state={})
        listener.setblocking(False)
        while True:
            try:
                connection, _ = await loop.sock_accept(listener)
                await loop.connect_accepted_socket(protocol, connection)
            except OSError as error:
                log.debug("A connection could not be accepted: %s", error)
                await asyncio.sleep(ACCEPT_RETRY_SECONDS)


class _WebSocketProtocol(WebSocketConnection):
    """Adds what uvicorn expects of the protocol to which it hands an upgraded connection."""

    def __init__(self, node: Node, callers: Callers, server_state: ServerState, **_: object) -> None:
        super().__init__(node, callers)
        self._connections: set[Any] = server_state.connections

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._connections.add(self)
        super().connection_made(transport)

    def connection_lost(self, exc: Exception | None) -> None:
        self._connections.discard(self)
        super().connection_lost(exc)

    def retire(self, within: float) -> None:
        """The server will stop soon. A WebSocket has no way to say so."""


class _LimitedHttpProtocol(HttpToolsProtocol):
    """uvicorn alone takes any number of connections, and waits for ever for headers of any length."""

    def __init__(self, limits: Limits, callers: Callers, **uvicorn_arguments: Any) -> None:
        super().__init__(**uvicorn_arguments)
        self._limits = limits
        self._callers = callers
        # Set while this counts as one of that caller's connections.
        self._caller: Caller | None = None
        self._is_refused = False
        # What has been read of the current request's line and headers.
        self._header_bytes = 0
        self._timer = self.loop.call_later(limits.request_seconds, self._time_out)

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        if not self.client:
            transport.abort()
            return
        try:
            require_room(len(self.connections), self._limits)
            if not self._callers.may_be_proxy(peer := read_address(self.client[0])):
                (caller := self._callers.for_address(peer)).add_connection()
                self._caller = caller
        except OverLimit as refusal:
            self._refuse(refusal)

    def connection_lost(self, exc: Exception | None) -> None:
        self._release()
        super().connection_lost(exc)

    def handle_websocket_upgrade(self) -> None:
        self._release()
        super().handle_websocket_upgrade()

    def data_received(self, data: bytes) -> None:
        if self._is_refused:
            return
        # The parser gets no more than the limit at once, or headers that are too long could end unnoticed.
        allowed = max(self._limits.header_bytes - self._header_bytes, 1)
        self._header_bytes += min(allowed, len(data))
        super().data_received(data[:allowed])
        if self._header_bytes >= self._limits.header_bytes:
            self._refuse(headers_too_large(self._limits))
        elif len(data) > allowed and not self.transport.is_closing():
            # After an upgrade, the rest belongs to the WebSocket.
            cast(asyncio.Protocol, self.transport.get_protocol()).data_received(data[allowed:])

    def on_headers_complete(self) -> None:
        """uvicorn reads on after each answer, however many pipelined requests still wait for theirs."""
        if len(self.pipeline) < MAX_PIPELINED_REQUESTS:
            super().on_headers_complete()
        else:
            self.transport.abort()

    def on_body(self, body: bytes) -> None:
        self._header_bytes = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._header_bytes = 0
        if self.cycle and not self.cycle.response_complete and not self._is_refused:
            self._timer.cancel()
        super().on_message_complete()

    def pause_writing(self) -> None:
        self._set_timer(self._limits.request_seconds, self.transport.abort)
        super().pause_writing()

    def on_response_complete(self) -> None:
        if not self._is_refused:
            self._set_timer(self._limits.request_seconds, self._time_out)
        super().on_response_complete()

    def shutdown(self) -> None:
        """A client that does not read its answer must not hold up the shutdown."""
        super().shutdown()
        self.loop.call_later(SHUTDOWN_SECONDS + CLOSING_SECONDS, self.transport.abort)

    def _time_out(self) -> None:
        self._refuse(request_too_slow(self._limits))

    def _refuse(self, refusal: Refusal) -> None:
        """It reads on for a moment. Closing with unread data sends a reset, which would hide the answer."""
        self._is_refused = True
        self._set_timer(CLOSING_SECONDS, self.transport.abort)
        if self.cycle:
            self.cycle.disconnected = True
        if not self.transport.is_closing():
            response = error_response(refusal)
            head = [b"%s: %s\r\n" % header for header in (*response.raw_headers, (b"connection", b"close"))]
            self.transport.writelines([STATUS_LINE[response.status_code], *head, b"\r\n", response.body])

    def _set_timer(self, seconds: float, action: Callable[[], None]) -> None:
        self._timer.cancel()
        self._timer = self.loop.call_later(seconds, action)

    def _release(self) -> None:
        self._timer.cancel()
        if self._caller:
            self._caller.remove_connection()
            self._caller = None


def node_protocols(node: Node, callers: Callers) -> dict[str, Any]:
    """The `protocols` of `serve_on` that enforce a node's limits and serve its WebSockets."""
    limits = node.settings.limits
    # websockets parses a handshake again, with lower limits of its own, after ours have been applied.
    http11.MAX_LINE_LENGTH = max(http11.MAX_LINE_LENGTH, limits.header_bytes)
    http11.MAX_NUM_HEADERS = max(http11.MAX_NUM_HEADERS, limits.header_bytes)
    return {
        "http": partial(_LimitedHttpProtocol, limits, callers),
        "ws": partial(_WebSocketProtocol, node, callers),
    }


def serve_app(app: ASGIApp, host: str, port: int) -> AbstractAsyncContextManager[str]:
    return serve_on(app, bind(host, port))


@asynccontextmanager
async def serve_on(
    app: ASGIApp, listener: socket.socket, protocols: dict[str, Any] | None = None
) -> AsyncIterator[str]:
    """Yield the app's URL, and close the listener. With no `protocols` it is plain HTTP, with no limits."""
    wrapped = ShutdownMiddleware(app)
    config = uvicorn.Config(
        wrapped,
        **protocols or {"ws": "none"},
        proxy_headers=False,
        lifespan="off",
        log_config=None,
        log_level="warning",
        access_log=False,
        server_header=False,
        timeout_graceful_shutdown=2 * SHUTDOWN_SECONDS,
    )
    server = _WindowsServer(config) if sys.platform == "win32" else _Server(config)
    with listener:
        url = url_of(listener)
        serving = asyncio.create_task(server.serve([listener]))
        try:
            yield url
        finally:
            wrapped.end_requests_within(SHUTDOWN_SECONDS)
            server.should_exit = True
            await serving


def url_of(listener: socket.socket) -> str:
    return http_url(*listener.getsockname()[:2])


def bind(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise CannotStart(f"cannot listen on {host}, port {port}: {error}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
