"""A WebSocket connection over ASGI. The host's server does the framing, the pings and the compression."""

import asyncio
from collections import deque

import anyio
from starlette.types import Message, Receive, Scope, Send

from tiltyard_server.api.addresses import read_peer, scope_headers
from tiltyard_server.api.callers import Callers
from tiltyard_server.api.websocket.limited import CLOSING_SECONDS, MAX_OVERSIZE_FACTOR, LimitedConnection
from tiltyard_server.api.websocket.session import message_too_large
from tiltyard_server.delivery.encoding import EncodedMessage, EncodedRejection
from tiltyard_server.limits.cpu_budget import SHARE_USED_UP
from tiltyard_server.monitoring.meters import meters
from tiltyard_server.node import Node
from tiltyard_server.settings import KIB

CLOSE_TOO_BIG = 1009
# With more than this in it the outbox counts as full, as an asyncio transport's buffer does.
HIGH_WATER_BYTES = 64 * KIB
# What `send` raises once the connection has gone. ASGI prescribes OSError; some servers raise the other.
DISCONNECTED = OSError, RuntimeError


class AsgiConnection(LimitedConnection):
    """ASGI's `send` may wait and an actor must not, so a task empties an outbox."""

    def __init__(self, node: Node, callers: Callers) -> None:
        super().__init__(node, callers)
        self._outbox: deque[bytes] = deque()
        self._outbox_bytes = 0
        # It follows the last message of the outbox.
        self._close_message: Message | None = None
        self._has_output = asyncio.Event()
        self._is_send_waiting = False
        self._serving = anyio.CancelScope()

    async def serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Raises `Refusal` if the handshake must be refused."""
        meters.sockets += 1
        try:
            await receive()
            path = scope["path"].removeprefix(scope.get("root_path", ""))
            self._admit(path, read_peer(scope.get("client")), scope_headers(scope))
            await send({"type": "websocket.accept"})
            self._start_session()
            with self._serving:
                async with anyio.create_task_group() as tasks:
                    tasks.start_soon(self._keep_writing, send)
                    await self._keep_reading(receive)
                    self._abort()
        finally:
            meters.sockets -= 1
            self._release()

    def send(self, message: EncodedMessage) -> None:
        if not self._is_open:
            return
        if self._is_send_waiting and self._drained and self._outbox_bytes > self._limits.outbox_bytes:
            self._abort_over_limit("outbox_bytes")
            return
        self._outbox += message.parts
        self._outbox_bytes += sum(map(len, message.parts))
        self._has_output.set()
        if self._outbox_bytes > HIGH_WATER_BYTES and not self._drained:
            self.pause_writing()
        if type(message) is EncodedRejection:
            self._count_rejection(message.rejected)

    def close(self, code: int, reason: str) -> None:
        """It reads on for a moment. Closing with unread data sends a reset, which would hide the reason."""
        if self._is_open:
            self._close_message = {"type": "websocket.close", "code": code, "reason": reason}
            self._has_output.set()
            self._set_timer(CLOSING_SECONDS, self._abort)
            self._end_session()

    def _abort(self) -> None:
        self._is_open = False
        self.resume_writing()
        self._serving.cancel()

    def _backlog_bytes(self) -> int:
        return self._outbox_bytes

    async def _keep_reading(self, receive: Receive) -> None:
        while (event := await receive())["type"] == "websocket.receive":
            if self._is_open and self._caller:
                self._caller.play_budget.call(self._take_event, event)

    def _take_event(self, event: Message) -> None:
        data = event.get("bytes") or (event.get("text") or "").encode()
        if self._caller and self._caller.play_budget.is_overdrawn:
            self._close_over_limit("work_milliseconds", SHARE_USED_UP)
        elif self._message_limit and not self._message_limit.take():
            self._close_for_flooding()
        elif len(data) > self._limits.message_bytes * MAX_OVERSIZE_FACTOR:
            self.send(EncodedRejection(refusal := message_too_large(self._limits.message_bytes)))
            self.close(CLOSE_TOO_BIG, refusal.code)
        else:
            self._receive_message(data)

    async def _keep_writing(self, send: Send) -> None:
        try:
            while self._outbox or not self._close_message:
                if self._outbox:
                    await self._write_next(send)
                else:
                    self.resume_writing()
                    self._has_output.clear()
                    await self._has_output.wait()
            await send(self._close_message)
        except DISCONNECTED:
            self._abort()

    async def _write_next(self, send: Send) -> None:
        text = self._outbox.popleft()
        self._is_send_waiting = True
        await send({"type": "websocket.send", "text": text.decode()})
        self._is_send_waiting = False
        self._outbox_bytes -= len(text)
