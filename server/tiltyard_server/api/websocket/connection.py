"""A WebSocket connection. For speed it works straight on its transport, with no task and no queue."""

import asyncio
import re
import socket
from collections.abc import Callable
from typing import cast

from websockets.exceptions import PayloadTooBig
from websockets.extensions.permessage_deflate import PerMessageDeflate, ServerPerMessageDeflateFactory
from websockets.frames import Frame, Opcode
from websockets.http11 import Request
from websockets.protocol import State
from websockets.server import ServerProtocol

from tiltyard_protocol.bodies import Error
from tiltyard_protocol.messages import Heartbeat, Rejected
from tiltyard_protocol.parts import encode
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.api.addresses import join_headers, read_address, require_allowed_origin
from tiltyard_server.api.callers import Callers
from tiltyard_server.api.http.responses import STATUSES
from tiltyard_server.api.websocket.session import Session, message_too_large
from tiltyard_server.delivery.encoding import WINDOW_BITS, EncodedMessage, EncodedRejection
from tiltyard_server.limits.caller import Caller
from tiltyard_server.limits.cpu_budget import SHARE_USED_UP, OverLimit
from tiltyard_server.limits.token_bucket import TokenBucket
from tiltyard_server.monitoring.meters import CountedLimit, meters
from tiltyard_server.node import Node
from tiltyard_server.refusals import record_refusal

PATH = re.compile(r"/api/v1/runs/([\w-]{1,64})/ws(\?.*)?", re.ASCII)
HEARTBEAT = EncodedMessage(Heartbeat())
DEFLATE = ServerPerMessageDeflateFactory(server_no_context_takeover=True, client_no_context_takeover=True)
DATA_OPCODES = (Opcode.TEXT, Opcode.BINARY, Opcode.CONT)
CLOSE_POLICY_VIOLATION = 1008
CLOSING_SECONDS = 1
# A message over the size limit is refused. One that is this many times over also closes the connection.
MAX_OVERSIZE_FACTOR = 32
# How many messages of the largest size may wait while the socket joins.
MAX_HELD_MESSAGES = 4
# The capacities of the rate limits, in seconds' worth.
MESSAGE_BURST_SECONDS, REFUSAL_BURST_SECONDS = 2, 10
# A long read is parsed in chunks, so that a flood of tiny frames is cut off early.
CHUNK_BYTES = 4096
# The CPU time that is charged for a handshake and a snapshot.
JOIN_CPU_SECONDS = 0.001
# Only Linux has this option.
TCP_USER_TIMEOUT: int | None = getattr(socket, "TCP_USER_TIMEOUT", None)


class WebSocketConnection(asyncio.Protocol):
    def __init__(self, node: Node, callers: Callers) -> None:
        self._node = node
        self._limits = limits = node.settings.limits
        self._callers = callers
        # Set while this counts as one of that caller's connections.
        self._caller: Caller | None = None
        self._run_id: str | None = None
        self._message_limit: TokenBucket | None = None
        self._refusal_limit: TokenBucket | None = None
        self._loop = asyncio.get_running_loop()
        # websockets' sans-I/O protocol. It parses all frames, and writes only the control frames.
        self._protocol = ServerProtocol(
            extensions=[DEFLATE], max_size=limits.message_bytes * MAX_OVERSIZE_FACTOR
        )
        self._uses_deflate = False
        self._session: Session | None = None
        self._is_open = False
        self._fragments = bytearray()
        self._is_receiving_paused = False
        self._held_messages: list[bytes | bytearray] = []
        self._held_bytes = 0
        # It exists, and is pending, while the transport's write buffer is full.
        self._drained: asyncio.Future[None] | None = None
        self._backlog_at_last_heartbeat = 0
        self._uses_pings = False
        self._unanswered_pings = 0
        self._timer = self._loop.call_later(limits.hello_seconds, self._require_hello)

    # What the event loop calls.

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)
        meters.sockets += 1

    def connection_lost(self, exc: Exception | None) -> None:
        meters.sockets -= 1
        if isinstance(exc, TimeoutError):
            meters.limits["silence_seconds"] += 1
        if self._caller:
            self._caller.remove_connection()
        self._end_session()
        self._timer.cancel()

    def data_received(self, data: bytes) -> None:
        self._unanswered_pings = 0
        if not (self._message_limit and self._caller):
            self._parse(data)
            return
        budget = self._caller.play_budget
        for start in range(0, len(data), CHUNK_BYTES):
            if self._is_open and budget.is_overdrawn:
                self._close_over_limit("work_milliseconds", SHARE_USED_UP)
            if self._is_open:
                budget.call(self._parse, data[start : start + CHUNK_BYTES])

    def pause_writing(self) -> None:
        self._drained = self._loop.create_future()

    def resume_writing(self) -> None:
        if self._drained:
            self._drained.set_result(None)
            self._drained, self._backlog_at_last_heartbeat = None, 0

    # What the session calls.

    def send(self, message: EncodedMessage) -> None:
        if self._is_open:
            self._write(message.wire_bytes(self._uses_deflate))
            if type(message) is EncodedRejection:
                self._count_rejection(message.rejected)

    def close(self, code: int, reason: str) -> None:
        if self._is_open and self._protocol.state is State.OPEN:
            self._protocol.send_close(code, reason)
            self._flush_protocol()

    def pause_receiving(self) -> None:
        self._is_receiving_paused = True
        if self._is_open:
            self.transport.pause_reading()

    def resume_receiving(self) -> None:
        self._is_receiving_paused = False
        if not self._is_open:
            return
        self.transport.resume_reading()
        self._set_timer(self._node.settings.heartbeat_seconds, self._send_heartbeat)
        held, self._held_messages, self._held_bytes = self._held_messages, [], 0
        for message in held:
            self._receive_message(message)

    async def drain(self) -> bool:
        if self._drained and self._is_open:
            await self._drained
        return self._is_open

    # The handshake.

    def _answer_handshake(self, request: Request) -> None:
        try:
            caller = self._admit(request)
        except Refusal as refusal:
            record_refusal(refusal.code, self._run_id, None)
            error = encode(Error(refusal.code, refusal.message)).decode()
            self._protocol.send_response(self._protocol.reject(STATUSES[refusal.code], error))
            return
        self._protocol.send_response(self._protocol.accept(request))
        if self._run_id and self._protocol.state is State.OPEN:
            self._is_open = True
            self._uses_deflate = any(
                isinstance(extension, PerMessageDeflate) and extension.local_max_window_bits >= WINDOW_BITS
                for extension in self._protocol.extensions
            )
            self._session = Session(self._node, self._run_id, self, caller.play_budget)
            if caller.limits:
                caller.play_budget.charge(JOIN_CPU_SECONDS)
                rate = caller.limits.messages_per_second
                self._message_limit = TokenBucket(rate, rate * MESSAGE_BURST_SECONDS)

    def _admit(self, request: Request) -> Caller:
        if not (path := PATH.fullmatch(request.path)):
            raise Refusal("not_found", "a run's socket is /api/v1/runs/{runId}/ws")
        self._run_id, headers = path[1], join_headers(request.headers.raw_items())
        require_allowed_origin(headers, self._node.settings)
        peer = read_address(self.transport.get_extra_info("peername")[0])
        caller = self._callers.for_request(peer, headers)
        caller.play_budget.require_unspent()
        caller.add_connection()
        self._caller = caller
        self._detect_dead_peer(self._callers.is_proxied(peer, headers))
        return caller

    def _detect_dead_peer(self, is_proxied: bool) -> None:
        """TCP's timeout is preferred to pings, since it tells a vanished peer from a paused program.

        Behind a proxy only pings work: the proxy acknowledges packets even when its client is gone.
        """
        if TCP_USER_TIMEOUT is None or is_proxied:
            self._uses_pings = True
        else:
            milliseconds = int(self._limits.silence_seconds * 1000)
            tcp_socket = self.transport.get_extra_info("socket")
            tcp_socket.setsockopt(socket.IPPROTO_TCP, TCP_USER_TIMEOUT, milliseconds)

    # Reading.

    def _parse(self, data: bytes) -> None:
        protocol = self._protocol
        protocol.receive_data(data)
        for event in protocol.events_received():
            if isinstance(event, Frame):
                if self._message_limit and self._is_open and not self._message_limit.take():
                    reason = f"a socket may send {self._limits.messages_per_second} messages a second"
                    self._close_over_limit("messages_per_second", reason)
                elif event.opcode in DATA_OPCODES:
                    self._receive_frame(event)
            elif isinstance(event, Request):
                self._answer_handshake(event)
        if protocol.writes:
            if isinstance(protocol.parser_exc, PayloadTooBig):
                self.send(EncodedRejection(message_too_large(self._limits.message_bytes)))
            self._flush_protocol()

    def _receive_frame(self, frame: Frame) -> None:
        # The parser keeps its last frame until the next comes, so the frame's data is taken out of it.
        data, frame.data = frame.data, b""
        if frame.fin and not self._fragments:
            self._receive_message(data)  # type: ignore[arg-type]
            return
        # One byte past the limit is enough to have the message refused.
        self._fragments += data[: self._limits.message_bytes + 1 - len(self._fragments)]
        if frame.fin:
            message, self._fragments = self._fragments, bytearray()
            self._receive_message(message)

    def _receive_message(self, message: bytes | bytearray) -> None:
        if not self._session:
            return
        if not self._is_receiving_paused:
            self._session.receive(message)
            return
        self._held_messages.append(message)
        self._held_bytes += len(message)
        if self._held_bytes > MAX_HELD_MESSAGES * self._limits.message_bytes:
            self._held_messages.clear()
            self._close_over_limit("message_bytes", "too much was sent before the snapshot")

    # Writing and closing.

    def _write(self, data: bytes) -> None:
        transport = self.transport
        if transport.is_closing():
            return
        if self._drained and transport.get_write_buffer_size() > self._limits.outbox_bytes:
            self._abort_over_limit("outbox_bytes")
        else:
            transport.write(data)

    def _flush_protocol(self) -> None:
        """Write the handshake's answer and the control frames, and end the session after a close."""
        for data in self._protocol.data_to_send():
            if self.transport.is_closing():
                break
            if data:
                self._write(data)
            else:
                # Only a half-close. Closing with unread data sends a reset, which would hide the reason.
                self.transport.write_eof()
        if self._protocol.state is not State.OPEN and not self.transport.is_closing():
            if self._is_open or not self._protocol.close_sent:
                self._set_timer(CLOSING_SECONDS, self.transport.abort)
            self.transport.resume_reading()
            self._end_session()

    def _count_rejection(self, rejected: Rejected) -> None:
        record_refusal(rejected.code, self._run_id, rejected.command_id)
        rate = self._limits.refusals_per_second
        self._refusal_limit = self._refusal_limit or TokenBucket(rate, rate * REFUSAL_BURST_SECONDS)
        # An outage is not the client's fault.
        if rejected.code != "unavailable" and not self._refusal_limit.take():
            self._close_over_limit(
                "refusals_per_second", f"a socket may have {rate} messages a second refused"
            )

    def _close_over_limit(self, limit: CountedLimit, reason: str) -> None:
        refusal = OverLimit(limit, reason)
        self._write(EncodedRejection(refusal).wire_bytes())
        self.close(CLOSE_POLICY_VIOLATION, refusal.code)

    def _abort_over_limit(self, limit: CountedLimit) -> None:
        """For a client that is not reading, and so cannot be told why."""
        meters.limits[limit] += 1
        self.transport.abort()

    def _end_session(self) -> None:
        self._is_open = False
        self.resume_writing()
        if self._session:
            self._session.end()
            self._session = None

    # Timers.

    def _require_hello(self) -> None:
        if not self._session:
            self.transport.abort()
        elif self._is_receiving_paused:
            # It has said `hello`, and is still catching up.
            self._send_heartbeat()
        else:
            meters.limits["hello_seconds"] += 1
            self._session.refuse(Refusal("malformed", "no `hello` came in time"))

    def _send_heartbeat(self) -> None:
        """It also drops a client that has read nothing of its backlog since the last heartbeat."""
        self.send(HEARTBEAT)
        backlog = self.transport.get_write_buffer_size() if self._drained else 0
        if 0 < self._backlog_at_last_heartbeat <= backlog:
            self._abort_over_limit("outbox_bytes")
        self._backlog_at_last_heartbeat = backlog
        self._set_timer(self._node.settings.heartbeat_seconds, self._send_heartbeat)
        # While receiving is paused, no pong could be read.
        if self._uses_pings and self._is_open and not self._is_receiving_paused:
            self._ping()

    def _ping(self) -> None:
        """Silence is counted in pings, not in time, so that a stall of this node drops no client."""
        if self._unanswered_pings * self._node.settings.heartbeat_seconds >= self._limits.silence_seconds:
            self._abort_over_limit("silence_seconds")
        else:
            self._unanswered_pings += 1
            self._protocol.send_ping(b"")
            self._flush_protocol()

    def _set_timer(self, seconds: float, action: Callable[[], None]) -> None:
        self._timer.cancel()
        self._timer = self._loop.call_later(seconds, action)
