"""A WebSocket, straight on its transport: no task, no queue and no compression."""

import asyncio
import re
from collections.abc import Callable
from typing import Any, cast

from websockets.exceptions import PayloadTooBig
from websockets.frames import Frame, Opcode
from websockets.http11 import Request
from websockets.protocol import State
from websockets.server import ServerProtocol

from tiltyard_protocol.messages import Heartbeat
from tiltyard_protocol.parts import encode
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.audience import Parcel, rejection
from tiltyard_server.node import Node
from tiltyard_server.session import Session, too_large

PATH = re.compile(r"/api/v1/runs/([\w-]{1,64})/ws(\?.*)?", re.ASCII)
HEARTBEAT = Parcel(Heartbeat())
DATA = (Opcode.TEXT, Opcode.BINARY, Opcode.CONT)
# A message this many times over the limit is not worth reading to its end.
HOPELESS = 32
CLOSING_SECONDS = 1
SERVICE_RESTART = 1012


class Socket(asyncio.Protocol):
    """`sockets` holds it for as long as it is connected."""

    def __init__(self, node: Node, sockets: set[Any]) -> None:
        self._node = node
        self._sockets = sockets
        self._loop = asyncio.get_running_loop()
        self._wire = ServerProtocol(max_size=node.settings.limits.message_bytes * HOPELESS)
        self._session: Session | None = None
        self._open = False
        self._held = False
        self._fragments = bytearray()
        self._unread: list[bytes | bytearray] = []
        # Pending while the peer is behind with its reading.
        self._congestion: asyncio.Future[None] | None = None
        self._last_backlog = 0
        self._timer = self._loop.call_later(node.settings.limits.hello_seconds, self._require_hello)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._sockets.add(self)

    def connection_lost(self, exc: Exception | None) -> None:
        self._sockets.discard(self)
        self._end()
        self._timer.cancel()

    def data_received(self, data: bytes) -> None:
        wire = self._wire
        wire.receive_data(data)
        for event in wire.events_received():
            if isinstance(event, Frame):
                if event.opcode in DATA:
                    self._collect(event)
            elif isinstance(event, Request):
                self._accept(event)
        if wire.writes:
            if isinstance(wire.parser_exc, PayloadTooBig):
                self.send(rejection(too_large(self._node.settings.limits.message_bytes)))
            self._flush()

    def pause_writing(self) -> None:
        self._congestion = self._loop.create_future()

    def resume_writing(self) -> None:
        if self._congestion:
            self._congestion.set_result(None)
            self._congestion, self._last_backlog = None, 0

    def send(self, parcel: Parcel) -> None:
        if self._open:
            self._write(parcel.framed)

    def close(self, code: int, reason: str) -> None:
        if self._open and self._wire.state is State.OPEN:
            self._wire.send_close(code, reason)
            self._flush()

    def hold(self, held: bool) -> None:
        self._held = held
        if not self._open:
            return
        if held:
            self._transport.pause_reading()
            return
        self._transport.resume_reading()
        self._set_timer(self._node.settings.heartbeat_seconds, self._beat)
        unread, self._unread = self._unread, []
        for message in unread:
            self._deliver(message)

    async def drained(self) -> bool:
        if self._congestion and self._open:
            await self._congestion
        return self._open

    def shutdown(self) -> None:
        """The server is stopping."""
        self.close(SERVICE_RESTART, "the server is stopping")
        self._transport.close()

    def retire(self, within: float) -> None:
        """The server will stop soon. A WebSocket has no way to say so."""

    def _accept(self, request: Request) -> None:
        if route := PATH.fullmatch(request.path):
            response = self._wire.accept(request)
        else:
            error = {"code": "not_found", "message": "a run's socket is /api/v1/runs/{runId}/ws"}
            response = self._wire.reject(404, encode(error).decode())
        self._wire.send_response(response)
        if route and self._wire.state is State.OPEN:
            self._open = True
            self._session = Session(self._node, route[1], self)

    def _collect(self, frame: Frame) -> None:
        if frame.fin and not self._fragments:
            self._deliver(cast(bytes, frame.data))
            return
        self._fragments += frame.data
        if frame.fin:
            message, self._fragments = self._fragments, bytearray()
            self._deliver(message)

    def _deliver(self, message: bytes | bytearray) -> None:
        if self._held:
            self._unread.append(message)
        elif self._session:
            self._session.receive(message)

    def _flush(self) -> None:
        for data in self._wire.data_to_send():
            if self._transport.is_closing():
                break
            if data:
                self._write(data)
            else:
                # Reading on lets the peer see why, where a close with unread data would be a reset.
                self._transport.write_eof()
        if self._wire.state is not State.OPEN and not self._transport.is_closing():
            if self._open or not self._wire.close_sent:
                self._set_timer(CLOSING_SECONDS, self._transport.abort)
            self._transport.resume_reading()
            self._end()

    def _write(self, data: bytes) -> None:
        transport = self._transport
        if transport.is_closing():
            return
        if self._congestion and transport.get_write_buffer_size() > self._node.settings.limits.outbox_bytes:
            transport.abort()
        else:
            transport.write(data)

    def _end(self) -> None:
        self._open = False
        self.resume_writing()
        if self._session:
            self._session.end()
            self._session = None

    def _require_hello(self) -> None:
        if not self._session:
            self._transport.abort()
        elif self._held:
            self._beat()
        else:
            self._session.refuse(Refusal("malformed", "no `hello` came in time"))

    def _beat(self) -> None:
        """Also drops a peer that has read nothing of a backlog since the last beat."""
        self.send(HEARTBEAT)
        backlog = self._transport.get_write_buffer_size() if self._congestion else 0
        if 0 < self._last_backlog <= backlog:
            self._transport.abort()
        self._last_backlog = backlog
        self._set_timer(self._node.settings.heartbeat_seconds, self._beat)

    def _set_timer(self, seconds: float, action: Callable[[], None]) -> None:
        self._timer.cancel()
        self._timer = self._loop.call_later(seconds, action)
