"""The sockets that follow a run. A message is encoded once for all who get the same one."""

import asyncio
from collections.abc import Callable
from typing import NamedTuple, Protocol

from tiltyard_server.delivery.encoding import EncodedBatch, EncodedMessage
from tiltyard_server.delivery.messages import build_resolution
from tiltyard_server.journal.position import Change

# Writing to many sockets costs more than the command itself. So a group of at least this size is written
# to at most once an interval, and gets the messages of that interval as one batch.
LARGE_GROUP_SIZE = 8
BATCH_INTERVAL_SECONDS = 0.05


class Subscriber(Protocol):
    """One socket. No method waits or raises."""

    # The holder and the generation of its token.
    holder: str
    generation: int
    # When its `hello` was read.
    hello_at: float
    is_closed: bool
    # Whether it asked for calculation traces, and for live numbers.
    details: bool
    numbers: bool

    def send(self, message: EncodedMessage) -> None: ...

    def close(self, code: int, reason: str) -> None: ...


class Audience(NamedTuple):
    holder: str
    details: bool
    numbers: bool


def _audience_of(subscriber: Subscriber) -> Audience:
    return Audience(subscriber.holder, subscriber.details, subscriber.numbers)


class _Group:
    """Subscribers that get the same messages."""

    __slots__ = ("_is_batching", "_pending", "members")

    def __init__(self) -> None:
        self.members: dict[Subscriber, None] = {}
        self._pending: list[EncodedMessage] = []
        self._is_batching = False

    def add(self, subscriber: Subscriber) -> None:
        # The pending messages go out first, since the new member's snapshot already includes them.
        if self._pending:
            self._write(self._take_pending())
        self.members[subscriber] = None

    def send(self, message: EncodedMessage) -> None:
        if self._is_batching:
            self._pending.append(message)
            return
        self._write(message)
        if len(self.members) >= LARGE_GROUP_SIZE:
            self._is_batching = True
            asyncio.get_running_loop().call_later(BATCH_INTERVAL_SECONDS, self._end_interval)

    def _end_interval(self) -> None:
        self._is_batching = False
        if self._pending:
            self.send(self._take_pending())

    def _take_pending(self) -> EncodedBatch:
        pending, self._pending = self._pending, []
        return EncodedBatch(pending)

    def _write(self, message: EncodedMessage) -> None:
        for subscriber in tuple(self.members):
            subscriber.send(message)


class Subscribers:
    __slots__ = ("_groups", "sequence")

    def __init__(self) -> None:
        self._groups: dict[Audience, _Group] = {}
        # The last sequence that was published.
        self.sequence = 0

    def __bool__(self) -> bool:
        return bool(self._groups)

    def __contains__(self, subscriber: Subscriber) -> bool:
        group = self._groups.get(_audience_of(subscriber))
        return bool(group and subscriber in group.members)

    def add(self, subscriber: Subscriber) -> None:
        self._groups.setdefault(_audience_of(subscriber), _Group()).add(subscriber)

    def remove(self, subscriber: Subscriber) -> None:
        key = _audience_of(subscriber)
        if group := self._groups.get(key):
            group.members.pop(subscriber, None)
            if not group.members:
                del self._groups[key]

    def all(self) -> list[Subscriber]:
        return [subscriber for group in self._groups.values() for subscriber in group.members]

    def with_holder(self, matches: Callable[[str], bool]) -> list[Subscriber]:
        groups = [group for audience, group in self._groups.items() if matches(audience.holder)]
        return [subscriber for group in groups for subscriber in group.members]

    def send(self, message_for: Callable[[Audience], EncodedMessage | None]) -> None:
        for audience, group in list(self._groups.items()):
            if (message := message_for(audience)) is not None:
                group.send(message)

    def publish(self, change: Change) -> None:
        # Everything is encoded first, so that a failure leaves nobody a step ahead of the others.
        messages = [
            (group, EncodedMessage(build_resolution(change, holder, details=details, numbers=numbers)))
            for (holder, details, numbers), group in self._groups.items()
        ]
        self.sequence = change.position.entry.sequence
        for group, message in messages:
            group.send(message)
