"""The limits and timers of a socket, which are the same on Tiltyard's own server and over ASGI."""

import asyncio
import re
from abc import ABC, abstractmethod
from collections.abc import Callable

from tiltyard_protocol.messages import Heartbeat, Rejected
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.api.addresses import Address, Headers, require_allowed_origin
from tiltyard_server.api.callers import Callers
from tiltyard_server.api.websocket.session import Session
from tiltyard_server.delivery.encoding import EncodedMessage
from tiltyard_server.limits.caller import Caller
from tiltyard_server.limits.cpu_budget import OverLimit
from tiltyard_server.limits.token_bucket import TokenBucket
from tiltyard_server.monitoring.meters import CountedLimit, meters
from tiltyard_server.node import Node
from tiltyard_server.refusals import record_refusal

PATH = re.compile(r"/api/v1/runs/([\w-]{1,64})/ws(\?.*)?", re.ASCII)
HEARTBEAT = EncodedMessage(Heartbeat())
CLOSE_POLICY_VIOLATION = 1008
CLOSING_SECONDS = 1
# A message over the size limit is refused. One that is this many times over also closes the connection.
MAX_OVERSIZE_FACTOR = 32
# How many messages of the largest size may wait while the socket joins.
MAX_HELD_MESSAGES = 4
# The capacities of the rate limits, in seconds' worth.
MESSAGE_BURST_SECONDS, REFUSAL_BURST_SECONDS = 2, 10
# The CPU time that is charged for a handshake and a snapshot.
JOIN_CPU_SECONDS = 0.001


class LimitedConnection(ABC):
    """A session's `Connection`. A subclass reads and writes the messages, and calls `_release` at the end."""

    def __init__(self, node: Node, callers: Callers) -> None:
        self._node = node
        self._limits = node.settings.limits
        self._callers = callers
        # Set while this counts as one of that caller's connections.
        self._caller: Caller | None = None
        self._run_id: str | None = None
        self._message_limit: TokenBucket | None = None
        self._refusal_limit: TokenBucket | None = None
        self._loop = asyncio.get_running_loop()
        self._session: Session | None = None
        self._is_open = False
        self._is_receiving_paused = False
        self._held_messages: list[bytes | bytearray] = []
        self._held_bytes = 0
        # It exists, and is pending, while the write buffer is full.
        self._drained: asyncio.Future[None] | None = None
        self._backlog_at_last_heartbeat = 0
        self._timer = self._loop.call_later(self._limits.hello_seconds, self._require_hello)

    @abstractmethod
    def send(self, message: EncodedMessage) -> None: ...

    @abstractmethod
    def close(self, code: int, reason: str) -> None: ...

    @abstractmethod
    def _abort(self) -> None:
        """Drop the connection, and whatever is still to be written."""

    @abstractmethod
    def _backlog_bytes(self) -> int: ...

    # Flow control.

    def pause_writing(self) -> None:
        self._drained = self._loop.create_future()

    def resume_writing(self) -> None:
        if self._drained:
            self._drained.set_result(None)
            self._drained, self._backlog_at_last_heartbeat = None, 0

    async def drain(self) -> bool:
        if self._drained and self._is_open:
            await self._drained
        return self._is_open

    def pause_receiving(self) -> None:
        self._is_receiving_paused = True

    def resume_receiving(self) -> None:
        self._is_receiving_paused = False
        if not self._is_open:
            return
        self._set_timer(self._node.settings.heartbeat_seconds, self._send_heartbeat)
        held, self._held_messages, self._held_bytes = self._held_messages, [], 0
        for message in held:
            self._receive_message(message)

    # Opening and ending.

    def _admit(self, path: str, peer: Address, headers: Headers) -> None:
        """Raises `Refusal` if the handshake must be refused."""
        if not (match := PATH.fullmatch(path)):
            raise Refusal("not_found", "a run's socket is /api/v1/runs/{runId}/ws")
        self._run_id = match[1]
        require_allowed_origin(headers, self._node.settings)
        caller = self._callers.for_request(peer, headers)
        caller.play_budget.require_unspent()
        caller.add_connection()
        self._caller = caller

    def _start_session(self) -> None:
        assert self._run_id and self._caller
        self._is_open = True
        self._session = Session(self._node, self._run_id, self, self._caller.play_budget)
        if self._caller.limits:
            self._caller.play_budget.charge(JOIN_CPU_SECONDS)
            rate = self._limits.messages_per_second
            self._message_limit = TokenBucket(rate, rate * MESSAGE_BURST_SECONDS)

    def _end_session(self) -> None:
        self._is_open = False
        self.resume_writing()
        if self._session:
            self._session.end()
            self._session = None

    def _release(self) -> None:
        if self._caller:
            self._caller.remove_connection()
        self._end_session()
        self._timer.cancel()

    # Limits.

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

    def _count_rejection(self, rejected: Rejected) -> None:
        record_refusal(rejected.code, self._run_id, rejected.command_id)
        rate = self._limits.refusals_per_second
        self._refusal_limit = self._refusal_limit or TokenBucket(rate, rate * REFUSAL_BURST_SECONDS)
        # An outage is not the client's fault.
        if rejected.code != "unavailable" and not self._refusal_limit.take():
            self._close_over_limit(
                "refusals_per_second", f"a socket may have {rate} messages a second refused"
            )

    def _close_for_flooding(self) -> None:
        reason = f"a socket may send {self._limits.messages_per_second} messages a second"
        self._close_over_limit("messages_per_second", reason)

    def _close_over_limit(self, limit: CountedLimit, reason: str) -> None:
        refusal = OverLimit(limit, reason)
        # Not an `EncodedRejection`, which would count against the limit on refusals.
        self.send(EncodedMessage(Rejected(refusal.code, refusal.message)))
        self.close(CLOSE_POLICY_VIOLATION, refusal.code)

    def _abort_over_limit(self, limit: CountedLimit) -> None:
        """For a client that is not reading, and so cannot be told why."""
        meters.limits[limit] += 1
        self._abort()

    # Timers.

    def _require_hello(self) -> None:
        if not self._session:
            self._abort()
        elif self._is_receiving_paused:
            # It has said `hello`, and is still catching up.
            self._send_heartbeat()
        else:
            meters.limits["hello_seconds"] += 1
            self._session.refuse(Refusal("malformed", "no `hello` came in time"))

    def _send_heartbeat(self) -> None:
        """It also drops a client that has read nothing of its backlog since the last heartbeat."""
        self.send(HEARTBEAT)
        backlog = self._backlog_bytes() if self._drained else 0
        if 0 < self._backlog_at_last_heartbeat <= backlog:
            self._abort_over_limit("outbox_bytes")
        self._backlog_at_last_heartbeat = backlog
        self._set_timer(self._node.settings.heartbeat_seconds, self._send_heartbeat)

    def _set_timer(self, seconds: float, action: Callable[[], None]) -> None:
        self._timer.cancel()
        self._timer = self._loop.call_later(seconds, action)
