"""Those who follow a run. A message is encoded once for all who get the same one."""

import asyncio
from collections.abc import Callable
from typing import Protocol

from tiltyard_server.delivery.encoding import Bundle, Parcel
from tiltyard_server.journal.position import Change

# A write to each of many sockets costs more than the command, so a crowd gets quick commits together.
CROWD = 8
CROWD_SECONDS = 0.05


class Outbox(Protocol):
    """The way to one viewer. No method waits or raises."""

    # Whose token it showed, and of which generation.
    holder: str
    generation: int
    # When its `hello` was read, and whether its link has closed since.
    greeted_at: float
    is_gone: bool
    details: bool

    def send(self, parcel: Parcel) -> None: ...

    def close(self, code: int, reason: str) -> None: ...


class Group:
    """Outboxes that get the same messages."""

    __slots__ = ("_held", "_resting", "outboxes")

    def __init__(self) -> None:
        self.outboxes: dict[Outbox, None] = {}
        self._held: list[Parcel] = []
        self._resting = False

    def add(self, outbox: Outbox) -> None:
        # The newcomer's snapshot includes what is held.
        self._release()
        self.outboxes[outbox] = None

    def send(self, parcel: Parcel) -> None:
        if self._resting:
            self._held.append(parcel)
            return
        self._deliver(parcel)
        if len(self.outboxes) >= CROWD:
            self._resting = True
            asyncio.get_running_loop().call_later(CROWD_SECONDS, self._wake)

    def _wake(self) -> None:
        self._resting = False
        if self._held:
            self.send(self._take_held())

    def _release(self) -> None:
        if self._held:
            self._deliver(self._take_held())

    def _take_held(self) -> Parcel:
        held, self._held = self._held, []
        return Bundle(held)

    def _deliver(self, parcel: Parcel) -> None:
        for outbox in tuple(self.outboxes):
            outbox.send(parcel)


class Audience:
    __slots__ = ("_groups", "sequence")

    def __init__(self) -> None:
        self._groups: dict[tuple[str, bool], Group] = {}
        # The last that was published.
        self.sequence = 0

    def __bool__(self) -> bool:
        return bool(self._groups)

    def __contains__(self, outbox: Outbox) -> bool:
        group = self._groups.get((outbox.holder, outbox.details))
        return bool(group and outbox in group.outboxes)

    def add(self, outbox: Outbox) -> None:
        self._groups.setdefault((outbox.holder, outbox.details), Group()).add(outbox)

    def remove(self, outbox: Outbox) -> None:
        key = (outbox.holder, outbox.details)
        if group := self._groups.get(key):
            group.outboxes.pop(outbox, None)
            if not group.outboxes:
                del self._groups[key]

    def outboxes(self, of: Callable[[str], bool] = bool) -> list[Outbox]:
        """Those whose holder passes the test."""
        groups = [group for (holder, _), group in self._groups.items() if of(holder)]
        return [outbox for group in groups for outbox in group.outboxes]

    def send(self, parcel_for: Callable[[str], Parcel]) -> None:
        for (holder, _), group in list(self._groups.items()):
            group.send(parcel_for(holder))

    def publish(self, change: Change) -> None:
        # Everything is encoded first, so that a failure leaves nobody a step ahead of the others.
        deliveries = [
            (group, Parcel(change.resolution(holder, details=details)))
            for (holder, details), group in self._groups.items()
        ]
        self.sequence = change.scene.entry.sequence
        for group, parcel in deliveries:
            group.send(parcel)
