"""What one socket says and is told, from its `hello` on."""

import asyncio
from typing import Protocol

from tiltyard_protocol.messages import (
    CLOSE_REFUSED,
    ClientMessage,
    Command,
    Hello,
    PassSettings,
    find_command_id,
    read_client_message,
)
from tiltyard_protocol.reading import parse
from tiltyard_protocol.refusal import RETRYABLE_CODES, Refusal
from tiltyard_server.delivery.catch_up import catch_up
from tiltyard_server.delivery.encoding import Parcel, rejection
from tiltyard_server.limits.cpu_budget import UNLIMITED, Budget
from tiltyard_server.limits.participants import require_modest_cast
from tiltyard_server.node import Node
from tiltyard_server.refusals import as_refusal
from tiltyard_server.runs.actor import Actor

TRY_AGAIN_LATER = 1013


class Link(Protocol):
    """The transport under a session."""

    def send(self, parcel: Parcel) -> None: ...

    def close(self, code: int, reason: str) -> None: ...

    def hold(self, held: bool) -> None:
        """Stop handing over messages, or go on."""

    async def drained(self) -> bool:
        """Wait until the peer has read most of what it was sent. False once the link is closed."""


class Session:
    """The `Outbox` of a socket."""

    __slots__ = (
        *("_actor", "_budget", "_greeting", "_link", "_node", "_run_id"),
        *("close", "details", "generation", "greeted_at", "holder", "is_gone", "send"),
    )

    def __init__(self, node: Node, run_id: str, link: Link, budget: Budget = UNLIMITED) -> None:
        self.holder = ""
        self.generation = 0
        self.greeted_at = 0.0
        self.is_gone = False
        self.details = False
        self.send = link.send
        self.close = link.close
        self._node = node
        self._run_id = run_id
        self._link = link
        self._budget = budget
        self._actor: Actor | None = None
        self._greeting: asyncio.Task[None] | None = None

    def receive(self, data: bytes | bytearray) -> None:
        try:
            limits = self._node.settings.limits
            if len(data) > limits.message_bytes:
                raise too_large(limits.message_bytes)
            self._handle(read_client_message(parse(data, limits.nesting)))
        except Refusal as refusal:
            self.refuse(refusal, find_command_id(data))

    def refuse(self, refusal: Refusal, command_id: str | None = None) -> None:
        """Before a socket has joined, a refusal closes it."""
        self.send(rejection(refusal, command_id))
        if not self._actor:
            self.close(TRY_AGAIN_LATER if refusal.code in RETRYABLE_CODES else CLOSE_REFUSED, refusal.code)

    def end(self) -> None:
        self.is_gone = True
        if self._actor:
            self._actor.leave(self)

    def _handle(self, message: ClientMessage) -> None:
        actor = self._actor
        if not actor:
            if type(message) is not Hello:
                raise Refusal("malformed", "the first message must be `hello`")
            self.holder, self.generation = self._node.keys.of(self._run_id).bearer(message.token)
            self.details, self.greeted_at = message.details, self._node.ambient.now()
            self._link.hold(True)
            self._greeting = asyncio.create_task(self._greet(message.after))
        elif type(message) is Command:
            require_modest_cast(message, self._node.settings.limits)
            actor.submit(self, message, self._budget)
        elif type(message) is PassSettings:
            actor.set_passing(self.holder, message, self._budget).add_done_callback(self._report)
        elif type(message) is Hello:
            raise Refusal("malformed", "this socket has said `hello` already")

    async def _greet(self, after: int | None) -> None:
        try:
            if after is not None:
                journal, now = self._node.journal(self._run_id), self._node.ambient.now
                paid = self._budget.paying(catch_up)
                after = await paid(journal, self, max(after, 1), now, self._link.drained)
            if await self._link.drained():
                actor = self._node.actor(self._run_id)
                await actor.join(self, after)
                self._actor = actor
                self._link.hold(False)
        except Exception as error:
            self.refuse(as_refusal(error, self._run_id))
        if not await self._link.drained():
            self.end()
        self._greeting = None

    def _report(self, done: asyncio.Future[PassSettings | None]) -> None:
        if isinstance(refusal := done.exception(), Refusal):
            self.refuse(refusal)


def too_large(limit: int) -> Refusal:
    return Refusal("too_large", f"a message may have at most {limit} bytes")
