"""The socket protocol for one client: its `hello`, then its commands and settings."""

import asyncio
from functools import partial
from typing import Any, Protocol

from tiltyard_engine.model.state import SPECTATOR
from tiltyard_protocol.messages import (
    CLOSE_REFUSED,
    ClientMessage,
    Command,
    Hello,
    PassSettings,
    Signal,
    find_command_id,
    is_signal,
    read_client_message,
)
from tiltyard_protocol.reading import parse
from tiltyard_protocol.refusal import RETRYABLE_CODES, Refusal
from tiltyard_server.delivery.catch_up import catch_up
from tiltyard_server.delivery.encoding import EncodedMessage, EncodedRejection
from tiltyard_server.limits.cpu_budget import UNLIMITED, CpuBudget
from tiltyard_server.limits.participants import require_participants_within_limits
from tiltyard_server.node import Node
from tiltyard_server.refusals import as_refusal
from tiltyard_server.runs.actor import RunActor

CLOSE_TRY_AGAIN_LATER = 1013


class Connection(Protocol):
    """The transport under a session: a WebSocket, or a simulated one in tests."""

    def send(self, message: EncodedMessage) -> None: ...

    def close(self, code: int, reason: str) -> None: ...

    def pause_receiving(self) -> None:
        """Keep the client's messages back until `resume_receiving`."""

    def resume_receiving(self) -> None: ...

    async def drain(self) -> bool:
        """Wait until the client has read most of what it was sent. Return False once it is closed."""


class Session:
    """It is the socket's `Subscriber` at the run's actor."""

    __slots__ = (
        *("_actor", "_budget", "_connection", "_joining", "_node", "_run_id"),
        *("close", "details", "generation", "hello_at", "holder", "is_closed", "numbers", "send"),
    )

    def __init__(
        self, node: Node, run_id: str, connection: Connection, budget: CpuBudget = UNLIMITED
    ) -> None:
        self.holder = ""
        self.generation = 0
        self.hello_at = 0.0
        self.is_closed = False
        self.details = self.numbers = False
        self.send = connection.send
        self.close = connection.close
        self._node = node
        self._run_id = run_id
        self._connection = connection
        self._budget = budget
        # Set once the socket has joined.
        self._actor: RunActor | None = None
        # The loop keeps only a weak reference to a task.
        self._joining: asyncio.Task[None] | None = None

    def receive(self, data: bytes | bytearray) -> None:
        try:
            limits = self._node.settings.limits
            if len(data) > limits.message_bytes:
                raise message_too_large(limits.message_bytes)
            self._handle(read_client_message(parse(data, limits.nesting)))
        except Refusal as refusal:
            self.refuse(refusal, find_command_id(data), signal=is_signal(data))

    def refuse(self, refusal: Refusal, command_id: str | None = None, *, signal: bool = False) -> None:
        """Before a socket has joined, a refusal also closes it."""
        self.send(EncodedRejection(refusal, command_id, signal=signal))
        if not self._actor:
            code = CLOSE_TRY_AGAIN_LATER if refusal.code in RETRYABLE_CODES else CLOSE_REFUSED
            self.close(code, refusal.code)

    def end(self) -> None:
        self.is_closed = True
        if self._actor:
            self._actor.leave(self)

    def _handle(self, message: ClientMessage) -> None:
        actor = self._actor
        if not actor:
            if type(message) is not Hello:
                raise Refusal("malformed", "the first message must be `hello`")
            self.holder, self.generation = self._node.keys.for_run(self._run_id).read_token(message.token)
            self.details, self.numbers = message.details, message.numbers
            self.hello_at = self._node.environment.now()
            self._connection.pause_receiving()
            self._joining = asyncio.create_task(self._join(message.after))
        elif type(message) is Command:
            require_participants_within_limits(self._node.settings.limits, message)
            actor.submit(self, message, self._budget)
        elif type(message) is PassSettings:
            done = actor.set_pass_settings(self.holder, message, self._budget)
            done.add_done_callback(self._refuse_if_failed)
        elif type(message) is Signal:
            sent = actor.send_signal(self.holder, message.name, self._budget)
            sent.add_done_callback(partial(self._refuse_if_failed, signal=True))
        elif type(message) is Hello:
            raise Refusal("malformed", "this socket has said `hello` already")

    async def _join(self, after: int | None) -> None:
        runs, drain = self._node.runs, self._connection.drain
        try:
            if after is not None:
                if self.holder != SPECTATOR:
                    # Catching up shows a hand before the socket has joined.
                    await runs.admit(self._run_id, self.holder, self.generation)
                journal, now = runs.journal(self._run_id), self._node.environment.now
                after = await self._budget.metered(catch_up)(journal, self, max(after, 1), now, drain)
            if await drain():
                actor = runs.actor(self._run_id)
                await actor.join(self, after)
                self._actor = actor
                self._connection.resume_receiving()
        except Exception as error:
            self.refuse(as_refusal(error, self._run_id))
        # A connection that closed while it was joining has yet to leave the actor.
        if not await drain():
            self.end()
        self._joining = None

    def _refuse_if_failed(self, done: asyncio.Future[Any], *, signal: bool = False) -> None:
        if isinstance(refusal := done.exception(), Refusal):
            self.refuse(refusal, signal=signal)


def message_too_large(max_bytes: int) -> Refusal:
    return Refusal("too_large", f"a message may have at most {max_bytes} bytes")
