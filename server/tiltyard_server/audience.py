"""Those who follow a run. A message is encoded once for all who get the same one."""

from collections.abc import Callable
from functools import cached_property
from typing import Protocol

from websockets.frames import Frame, Opcode

from tiltyard_protocol.messages import Message, Rejected
from tiltyard_protocol.parts import split
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.scene import Change


class Parcel:
    """One message, encoded."""

    def __init__(self, message: Message) -> None:
        self.parts = split(message)

    @cached_property
    def framed(self) -> bytes:
        """The bytes for a WebSocket. A server's frames are not masked, so every socket takes the same."""
        return b"".join([Frame(Opcode.TEXT, part).serialize(mask=False) for part in self.parts])


def rejection(refusal: Refusal, command_id: str | None = None) -> Parcel:
    return Parcel(Rejected(refusal.code, refusal.message, command_id))


class Outbox(Protocol):
    """The way to one viewer: a socket, or a relay to another node. No method waits or raises."""

    # Whose token it showed.
    holder: str
    details: bool

    def send(self, parcel: Parcel) -> None: ...

    def close(self, code: int, reason: str) -> None: ...


class Audience:
    __slots__ = ("_groups", "sequence")

    def __init__(self) -> None:
        self._groups: dict[tuple[str, bool], dict[Outbox, None]] = {}
        # The last that everyone here was sent.
        self.sequence = 0

    def __bool__(self) -> bool:
        return bool(self._groups)

    def add(self, outbox: Outbox) -> None:
        self._groups.setdefault((outbox.holder, outbox.details), {})[outbox] = None

    def remove(self, outbox: Outbox) -> None:
        key = (outbox.holder, outbox.details)
        if group := self._groups.get(key):
            group.pop(outbox, None)
            if not group:
                del self._groups[key]

    def outboxes(self, of: Callable[[str], bool]) -> list[Outbox]:
        """Those whose holder passes the test."""
        return [outbox for (holder, _), group in self._groups.items() if of(holder) for outbox in group]

    def publish(self, change: Change) -> None:
        # Everything is encoded first, so that a failure leaves nobody a step ahead of the others.
        deliveries = [
            (Parcel(change.resolution(holder, details=details)), tuple(group))
            for (holder, details), group in self._groups.items()
        ]
        self.sequence = change.scene.entry.sequence
        for parcel, outboxes in deliveries:
            for outbox in outboxes:
                outbox.send(parcel)
