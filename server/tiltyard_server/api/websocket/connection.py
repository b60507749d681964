"""A WebSocket connection. For speed it works straight on its transport, with no task and no queue."""

import asyncio
import socket
from typing import cast

from websockets.exceptions import PayloadTooBig
from websockets.extensions.permessage_deflate import PerMessageDeflate, ServerPerMessageDeflateFactory
from websockets.frames import Frame, Opcode
from websockets.http11 import Request
from websockets.protocol import State
from websockets.server import ServerProtocol

from tiltyard_protocol.bodies import Error
from tiltyard_protocol.messages import CLOSE_RESTARTING
from tiltyard_protocol.parts import encode
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.api.addresses import join_headers, read_peer
from tiltyard_server.api.callers import Callers
from tiltyard_server.api.http.responses import STATUSES
from tiltyard_server.api.websocket.limited import CLOSING_SECONDS, MAX_OVERSIZE_FACTOR, LimitedConnection
from tiltyard_server.api.websocket.session import message_too_large
from tiltyard_server.delivery.encoding import WINDOW_BITS, EncodedMessage, EncodedRejection
from tiltyard_server.limits.cpu_budget import SHARE_USED_UP
from tiltyard_server.monitoring.meters import meters
from tiltyard_server.node import Node
from tiltyard_server.refusals import record_refusal

DEFLATE = ServerPerMessageDeflateFactory(server_no_context_takeover=True, client_no_context_takeover=True)
DATA_OPCODES = (Opcode.TEXT, Opcode.BINARY, Opcode.CONT)
# A long read is parsed in chunks, so that a flood of tiny frames is cut off early.
CHUNK_BYTES = 4096
# Only Linux has this option.
TCP_USER_TIMEOUT: int | None = getattr(socket, "TCP_USER_TIMEOUT", None)


class WebSocketConnection(LimitedConnection, asyncio.Protocol):
    def __init__(self, node: Node, callers: Callers) -> None:
        super().__init__(node, callers)
        # websockets' sans-I/O protocol. It parses all frames, and writes only the control frames.
        self._protocol = ServerProtocol(
            extensions=[DEFLATE], max_size=self._limits.message_bytes * MAX_OVERSIZE_FACTOR
        )
        self._uses_deflate = False
        self._fragments = bytearray()
        self._uses_pings = False
        self._unanswered_pings = 0

    # What the event loop and the server call.

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)
        meters.sockets += 1

    def connection_lost(self, exc: Exception | None) -> None:
        meters.sockets -= 1
        if isinstance(exc, TimeoutError):
            meters.limits["silence_seconds"] += 1
        self._release()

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

    def shutdown(self) -> None:
        self.close(CLOSE_RESTARTING, "the server is stopping")
        self.transport.close()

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
        super().pause_receiving()
        if self._is_open:
            self.transport.pause_reading()

    def resume_receiving(self) -> None:
        if self._is_open:
            self.transport.resume_reading()
        super().resume_receiving()

    # The handshake.

    def _answer_handshake(self, request: Request) -> None:
        peer = read_peer(self.transport.get_extra_info("peername"))
        headers = join_headers(request.headers.raw_items())
        try:
            self._admit(request.path, peer, headers)
        except Refusal as refusal:
            record_refusal(refusal.code, self._run_id, None)
            error = encode(Error(refusal.code, refusal.message)).decode()
            self._protocol.send_response(self._protocol.reject(STATUSES[refusal.code], error))
            return
        self._protocol.send_response(self._protocol.accept(request))
        if self._protocol.state is State.OPEN:
            self._uses_deflate = any(
                isinstance(extension, PerMessageDeflate) and extension.local_max_window_bits >= WINDOW_BITS
                for extension in self._protocol.extensions
            )
            self._detect_dead_peer(self._callers.is_proxied(peer, headers))
            self._start_session()

    def _detect_dead_peer(self, is_proxied: bool) -> None:
        """TCP's timeout is preferred to pings, since it tells a vanished peer from a paused program.

        Behind a proxy only pings work: the proxy acknowledges packets even when its client is gone.
        """
        tcp_socket = self.transport.get_extra_info("socket")
        if TCP_USER_TIMEOUT is None or is_proxied:
            self._uses_pings = True
        elif tcp_socket.family in (socket.AF_INET, socket.AF_INET6):
            milliseconds = int(self._limits.silence_seconds * 1000)
            tcp_socket.setsockopt(socket.IPPROTO_TCP, TCP_USER_TIMEOUT, milliseconds)

    # Reading.

    def _parse(self, data: bytes) -> None:
        protocol = self._protocol
        protocol.receive_data(data)
        for event in protocol.events_received():
            if isinstance(event, Frame):
                if self._message_limit and self._is_open and not self._message_limit.take():
                    self._close_for_flooding()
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

    def _abort(self) -> None:
        self.transport.abort()

    def _backlog_bytes(self) -> int:
        return self.transport.get_write_buffer_size()

    # Pings.

    def _send_heartbeat(self) -> None:
        super()._send_heartbeat()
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
