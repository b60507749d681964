"""Serves a node on a port. All that relies on uvicorn's internals is here."""

import asyncio
import socket
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractContextManager, asynccontextmanager, nullcontext
from functools import partial
from typing import Any, cast

import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.http.httptools_impl import STATUS_LINE, HttpToolsProtocol
from uvicorn.server import ServerState
from websockets import http11

from tiltyard_protocol.refusal import Refusal
from tiltyard_server.api.addresses import read_address
from tiltyard_server.api.callers import Caller, Callers
from tiltyard_server.api.http.app import build_app
from tiltyard_server.api.http.request import refusing
from tiltyard_server.api.http.shutdown import Stoppable
from tiltyard_server.api.websocket.connection import CLOSING_SECONDS, Socket
from tiltyard_server.limits.cpu_budget import OverLimit
from tiltyard_server.monitoring.meters import meters
from tiltyard_server.node import Node
from tiltyard_server.refusals import log
from tiltyard_server.settings import CannotStart, Limits

# How long the requests under way may still take once the server is told to stop.
GRACE_SECONDS = 2
ACCEPT_RETRY_SECONDS = 0.05
MOST_PIPELINED = 16


class Server(uvicorn.Server):
    def capture_signals(self) -> AbstractContextManager[None]:  # type: ignore[override]
        """Signals are the caller's: uvicorn would raise them again before the store is closed."""
        return nullcontext()


class WindowsServer(Server):
    """Accepts by itself, since asyncio's loop for Windows closes a listener after one failed accept.

    A client that resets its connection early is enough for that. The other loop there takes 512 sockets.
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
        loop, own = asyncio.get_running_loop(), {"server_state": self.server_state, "app_state": {}}
        protocol = partial(cast(Any, self.config.http_protocol_class), config=self.config, **own)
        listener.setblocking(False)
        while True:
            try:
                connection, _ = await loop.sock_accept(listener)
                await loop.connect_accepted_socket(protocol, connection)
            except OSError as error:
                log.debug("A connection could not be accepted: %s", error)
                await asyncio.sleep(ACCEPT_RETRY_SECONDS)


class Http(HttpToolsProtocol):
    """uvicorn alone takes any number of connections, and waits for ever on a head of any length."""

    def __init__(self, limits: Limits, callers: Callers, **own: Any) -> None:
        super().__init__(**own)
        self._limits = limits
        self._callers = callers
        self._caller: Caller | None = None
        self._is_refused = False
        # Of the request under way, but for its body.
        self._head_bytes = 0
        self._timer = self.loop.call_later(limits.request_seconds, self._time_out)

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        if not self.client:
            transport.abort()
            return
        try:
            if len(self.connections) > self._limits.connections:
                raise OverLimit("connections", "this server has all the connections that it can take")
            if not self._callers.is_proxy(peer := read_address(self.client[0])):
                (caller := self._callers.at(peer)).connect()
                self._caller = caller
        except OverLimit as refusal:
            self._refuse(refusal)

    def connection_lost(self, exc: Exception | None) -> None:
        self._let_go()
        super().connection_lost(exc)

    def handle_websocket_upgrade(self) -> None:
        self._let_go()
        super().handle_websocket_upgrade()

    def data_received(self, data: bytes) -> None:
        if self._is_refused:
            return
        # A head that is too long must not get to its end within one read.
        room = max(self._limits.header_bytes - self._head_bytes, 1)
        self._head_bytes += min(room, len(data))
        super().data_received(data[:room])
        if self._head_bytes >= self._limits.header_bytes:
            meters.limits["header_bytes"] += 1
            self._refuse(Refusal("too_large", f"headers may have at most {self._limits.header_bytes} bytes"))
        elif len(data) > room and not self.transport.is_closing():
            cast(asyncio.Protocol, self.transport.get_protocol()).data_received(data[room:])

    def on_headers_complete(self) -> None:
        """uvicorn reads on after each answer, however many requests still wait for theirs."""
        if len(self.pipeline) < MOST_PIPELINED:
            super().on_headers_complete()
        else:
            self.transport.abort()

    def on_body(self, body: bytes) -> None:
        self._head_bytes = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._head_bytes = 0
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
        """A peer that does not read its answer must not hold up the stop."""
        super().shutdown()
        self.loop.call_later(GRACE_SECONDS + CLOSING_SECONDS, self.transport.abort)

    def _time_out(self) -> None:
        meters.limits["request_seconds"] += 1
        self._refuse(Refusal("malformed", f"the request took over {self._limits.request_seconds:g} s"))

    def _refuse(self, refusal: Refusal) -> None:
        """Reading on for a moment lets the peer see why, where a close with unread data would be a reset."""
        self._is_refused = True
        self._set_timer(CLOSING_SECONDS, self.transport.abort)
        if self.cycle:
            self.cycle.disconnected = True
        if not self.transport.is_closing():
            response = refusing(refusal)
            head = [b"%s: %s\r\n" % header for header in (*response.raw_headers, (b"connection", b"close"))]
            self.transport.writelines([STATUS_LINE[response.status_code], *head, b"\r\n", response.body])

    def _set_timer(self, seconds: float, action: Callable[[], None]) -> None:
        self._timer.cancel()
        self._timer = self.loop.call_later(seconds, action)

    def _let_go(self) -> None:
        self._timer.cancel()
        if self._caller:
            self._caller.disconnect()
            self._caller = None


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

    settings, callers = node.settings, Callers(node.settings)

    def upgrade(server_state: ServerState, **_: object) -> Socket:
        return Socket(node, server_state.connections, callers)

    # `Http` has bounded a handshake's head before websockets reads it again, with lower limits of its own.
    http11.MAX_LINE_LENGTH = max(http11.MAX_LINE_LENGTH, settings.limits.header_bytes)
    http11.MAX_NUM_HEADERS = max(http11.MAX_NUM_HEADERS, settings.limits.header_bytes)
    protocols = {"ws": upgrade, "http": partial(Http, settings.limits, callers)}
    app = build_app(node, callers)
    async with _serving(app, settings.host, settings.port, **protocols) as url:
        try:
            yield url
        finally:
            app.state.stopping.set()
            await app.state.house.close()


@asynccontextmanager
async def listen_for_metrics(node: Node, port: int) -> AsyncIterator[str]:
    """Yield their URL. This port has no limits, so that a full node still answers its probes."""
    # Importing prometheus_client is a good part of the start-up time.
    from tiltyard_server.api.metrics import build_metrics_app, measure_loop_lag

    async with _serving(build_metrics_app(node), node.settings.metrics_host, port, ws="none") as url:
        measuring = asyncio.create_task(measure_loop_lag())
        try:
            yield url
        finally:
            measuring.cancel()


@asynccontextmanager
async def _serving(app: ASGIApp, host: str, port: int, **protocols: Any) -> AsyncIterator[str]:
    stoppable = Stoppable(app)
    config = uvicorn.Config(
        stoppable,
        **protocols,
        proxy_headers=False,
        lifespan="off",
        log_config=None,
        log_level="warning",
        access_log=False,
        server_header=False,
        timeout_graceful_shutdown=2 * GRACE_SECONDS,
    )
    server = WindowsServer(config) if sys.platform == "win32" else Server(config)
    with bind(host, port) as listener:
        host, port = listener.getsockname()[:2]
        serving = asyncio.create_task(server.serve([listener]))
        try:
            yield f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
        finally:
            stoppable.stop_within(GRACE_SECONDS)
            server.should_exit = True
            await serving
