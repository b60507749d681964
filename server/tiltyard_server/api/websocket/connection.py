"""A WebSocket, straight on its transport: no task and no queue."""

import asyncio
import re
import socket
from collections.abc import Callable
from typing import Any, cast

from websockets.exceptions import PayloadTooBig
from websockets.extensions.permessage_deflate import PerMessageDeflate, ServerPerMessageDeflateFactory
from websockets.frames import Frame, Opcode
from websockets.http11 import Request
from websockets.protocol import State
from websockets.server import ServerProtocol

from tiltyard_protocol.bodies import Error
from tiltyard_protocol.messages import CLOSE_RESTARTING, Heartbeat, Rejected
from tiltyard_protocol.parts import encode
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.api.addresses import joined, read_address, require_allowed_origin
from tiltyard_server.api.callers import Caller, Callers
from tiltyard_server.api.http.request import STATUSES
from tiltyard_server.api.websocket.session import Session, too_large
from tiltyard_server.delivery.encoding import WINDOW_BITS, Parcel, Rebuff, rejection
from tiltyard_server.limits.cpu_budget import OverLimit
from tiltyard_server.limits.token_bucket import Allowance
from tiltyard_server.monitoring.meters import CountedLimit, meters
from tiltyard_server.node import Node
from tiltyard_server.refusals import note_refusal

PATH = re.compile(r"/api/v1/runs/([\w-]{1,64})/ws(\?.*)?", re.ASCII)
HEARTBEAT = Parcel(Heartbeat())
DEFLATE = ServerPerMessageDeflateFactory(server_no_context_takeover=True, client_no_context_takeover=True)
DATA = (Opcode.TEXT, Opcode.BINARY, Opcode.CONT)
# A message this many times over the limit is not worth reading to its end.
HOPELESS = 32
# How many of the longest messages may wait for the snapshot.
MOST_UNREAD = 4
CLOSING_SECONDS = 1
POLICY_VIOLATION = 1008
# How many seconds' worth of messages, and of refusals, may come at once.
MESSAGE_BURST, REFUSAL_BURST = 2, 10
# A long read is parsed in slices, so that a flood of tiny frames is cut off early.
SLICE = 4096
# What a handshake and a snapshot are taken to cost.
JOINING_SECONDS = 0.001
# Only Linux has it.
TCP_USER_TIMEOUT: int | None = getattr(socket, "TCP_USER_TIMEOUT", None)


class Socket(asyncio.Protocol):
    """`sockets` holds it for as long as it is connected."""

    def __init__(self, node: Node, sockets: set[Any], callers: Callers) -> None:
        self._node = node
        self._callers = callers
        # Set while it counts as one of that caller's connections.
        self._caller: Caller | None = None
        self._run_id: str | None = None
        self._messages: Allowance | None = None
        self._refusals: Allowance | None = None
        self._sockets = sockets
        self._loop = asyncio.get_running_loop()
        self._wire = ServerProtocol(
            extensions=[DEFLATE], max_size=node.settings.limits.message_bytes * HOPELESS
        )
        self._deflates = False
        self._session: Session | None = None
        self._open = False
        self._held = False
        self._fragments = bytearray()
        self._unread: list[bytes | bytearray] = []
        self._unread_bytes = 0
        # Pending while the peer is behind with its reading.
        self._congestion: asyncio.Future[None] | None = None
        self._last_backlog = 0
        self._is_pinged = False
        # Since anything last came from the peer.
        self._pings = 0
        self._timer = self._loop.call_later(node.settings.limits.hello_seconds, self._require_hello)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._sockets.add(self)
        meters.sockets += 1

    def connection_lost(self, exc: Exception | None) -> None:
        self._sockets.discard(self)
        meters.sockets -= 1
        if isinstance(exc, TimeoutError):
            meters.limits["silence_seconds"] += 1
        if self._caller:
            self._caller.disconnect()
        self._end()
        self._timer.cancel()

    def data_received(self, data: bytes) -> None:
        self._pings = 0
        if not (self._messages and self._caller):
            self._read(data)
            return
        budget = self._caller.play
        for start in range(0, len(data), SLICE):
            if self._open and budget.is_overdrawn:
                self._expel("work_milliseconds", "this address has used its share of the server")
            if self._open:
                budget.call(self._read, data[start : start + SLICE])

    def _read(self, data: bytes) -> None:
        wire = self._wire
        wire.receive_data(data)
        for event in wire.events_received():
            if isinstance(event, Frame):
                if self._messages and self._open and not self._messages.take():
                    most = self._node.settings.limits.messages_per_second
                    self._expel("messages_per_second", f"a socket may send {most} messages a second")
                elif event.opcode in DATA:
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
            self._write(parcel.framed(self._deflates))
            if type(parcel) is Rebuff:
                self._count(parcel.rejected)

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
        unread, self._unread, self._unread_bytes = self._unread, [], 0
        for message in unread:
            self._deliver(message)

    async def drained(self) -> bool:
        if self._congestion and self._open:
            await self._congestion
        return self._open

    def shutdown(self) -> None:
        """The server is stopping."""
        self.close(CLOSE_RESTARTING, "the server is stopping")
        self._transport.close()

    def retire(self, within: float) -> None:
        """The server will stop soon. A WebSocket has no way to say so."""

    def _accept(self, request: Request) -> None:
        try:
            caller = self._admit(request)
        except Refusal as refusal:
            note_refusal(refusal.code, self._run_id, None)
            error = encode(Error(refusal.code, refusal.message)).decode()
            self._wire.send_response(self._wire.reject(STATUSES[refusal.code], error))
            return
        self._wire.send_response(self._wire.accept(request))
        if self._run_id and self._wire.state is State.OPEN:
            self._open = True
            self._deflates = any(
                isinstance(agreed, PerMessageDeflate) and agreed.local_max_window_bits >= WINDOW_BITS
                for agreed in self._wire.extensions
            )
            self._session = Session(self._node, self._run_id, self, caller.play)
            if limits := caller.limits:
                caller.play.charge(JOINING_SECONDS)
                rate = limits.messages_per_second
                self._messages = Allowance(rate, rate * MESSAGE_BURST)

    def _admit(self, request: Request) -> Caller:
        if not (route := PATH.fullmatch(request.path)):
            raise Refusal("not_found", "a run's socket is /api/v1/runs/{runId}/ws")
        self._run_id, headers = route[1], joined(request.headers.raw_items())
        require_allowed_origin(headers, self._node.settings)
        peer = read_address(self._transport.get_extra_info("peername")[0])
        caller = self._callers.behind(peer, headers)
        caller.play.admit()
        caller.connect()
        self._caller = caller
        self._watch_for_silence(self._callers.is_proxied(peer, headers))
        return caller

    def _watch_for_silence(self, is_proxied: bool) -> None:
        """TCP tells a vanished peer from a paused program, so it is preferred to pings.

        A proxy acknowledges packets whether or not its client is still there.
        """
        if TCP_USER_TIMEOUT is None or is_proxied:
            self._is_pinged = True
        else:
            milliseconds = int(self._node.settings.limits.silence_seconds * 1000)
            link = self._transport.get_extra_info("socket")
            link.setsockopt(socket.IPPROTO_TCP, TCP_USER_TIMEOUT, milliseconds)

    def _count(self, rejected: Rejected) -> None:
        note_refusal(rejected.code, self._run_id, rejected.command_id)
        most = self._node.settings.limits.refusals_per_second
        self._refusals = self._refusals or Allowance(most, most * REFUSAL_BURST)
        # An outage is not the client's doing.
        if rejected.code != "unavailable" and not self._refusals.take():
            self._expel("refusals_per_second", f"a socket may have {most} messages a second refused")

    def _expel(self, limit: CountedLimit, reason: str) -> None:
        refusal = OverLimit(limit, reason)
        self._write(rejection(refusal).framed())
        self.close(POLICY_VIOLATION, refusal.code)

    def _collect(self, frame: Frame) -> None:
        # The parser keeps its last frame until the next comes.
        data, frame.data = frame.data, b""
        if frame.fin and not self._fragments:
            self._deliver(data)  # type: ignore[arg-type]
            return
        # One byte past the limit is enough to have it refused.
        self._fragments += data[: self._node.settings.limits.message_bytes + 1 - len(self._fragments)]
        if frame.fin:
            message, self._fragments = self._fragments, bytearray()
            self._deliver(message)

    def _deliver(self, message: bytes | bytearray) -> None:
        if not self._session:
            return
        if not self._held:
            self._session.receive(message)
            return
        self._unread.append(message)
        self._unread_bytes += len(message)
        if self._unread_bytes > MOST_UNREAD * self._node.settings.limits.message_bytes:
            self._unread.clear()
            self._expel("message_bytes", "too much was sent before the snapshot")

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
            meters.limits["outbox_bytes"] += 1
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
            meters.limits["hello_seconds"] += 1
            self._session.refuse(Refusal("malformed", "no `hello` came in time"))

    def _beat(self) -> None:
        """Also drops a peer that has read nothing of a backlog since the last beat."""
        self.send(HEARTBEAT)
        backlog = self._transport.get_write_buffer_size() if self._congestion else 0
        if 0 < self._last_backlog <= backlog:
            meters.limits["outbox_bytes"] += 1
            self._transport.abort()
        self._last_backlog = backlog
        self._set_timer(self._node.settings.heartbeat_seconds, self._beat)
        # While it is held nothing is read, so no pong could be seen.
        if self._is_pinged and self._open and not self._held:
            self._ping()

    def _ping(self) -> None:
        """Silence is counted in beats, so that a stall of this node is not blamed on its peers."""
        settings = self._node.settings
        if self._pings * settings.heartbeat_seconds >= settings.limits.silence_seconds:
            meters.limits["silence_seconds"] += 1
            self._transport.abort()
        else:
            self._pings += 1
            self._wire.send_ping(b"")
            self._flush()

    def _set_timer(self, seconds: float, action: Callable[[], None]) -> None:
        self._timer.cancel()
        self._timer = self._loop.call_later(seconds, action)
