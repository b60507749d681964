"""A run's sockets on this node, whichever node hosts it."""

from collections.abc import Iterable

from tiltyard_engine.model.state import SPECTATOR
from tiltyard_protocol.messages import CLOSE_REFUSED, CLOSE_REPLACED, CLOSE_RESTARTING, Presence, Snapshot
from tiltyard_server.auth.revocation import revoked
from tiltyard_server.cluster.messages import Aside
from tiltyard_server.delivery.catch_up import send_missed
from tiltyard_server.delivery.delay import delay_for, has_seat
from tiltyard_server.delivery.delayed_spectators import Gallery
from tiltyard_server.delivery.encoding import Parcel, rejection
from tiltyard_server.delivery.subscribers import Audience, Outbox
from tiltyard_server.environment import Ambient
from tiltyard_server.journal.entries import Entry
from tiltyard_server.journal.journal import Journal
from tiltyard_server.journal.position import Change, Scene

NOTHING_ASIDE = Aside()
HAS_NEWER_SOCKET = "the seat has a newer socket"
# A socket that joins this soon after its `hello` is the seat's newest, whatever another node's clock says.
PROMPT_SECONDS = 1


def seats_of(scene: Scene, holders: Iterable[str]) -> list[str]:
    return sorted({scene.viewer(holder) for holder in holders} - {SPECTATOR})


class Room:
    __slots__ = (
        *("_ambient", "_gallery", "_head", "_present"),
        *("aside", "audience", "is_unreported", "journal", "tickets"),
    )

    def __init__(self, journal: Journal, ambient: Ambient) -> None:
        self.journal = journal
        self.audience = Audience()
        self.aside = NOTHING_ASIDE
        # By holder: when the seat's socket here joined. The host is yet to hear while it `is_unreported`.
        self.tickets: dict[str, float] = {}
        self.is_unreported = False
        self._ambient = ambient
        self._gallery: Gallery | None = None
        self._head: Entry | None = None
        self._present: list[str] = []

    def __bool__(self) -> bool:
        return bool(self.audience or self._gallery)

    def sequence_sent(self, outbox: Outbox) -> int:
        gallery = self._gallery
        return (gallery.audience if gallery and outbox in gallery.audience else self.audience).sequence

    async def join(self, outbox: Outbox, after: int | None, scene: Scene) -> None:
        """Send what was missed since `after`, then a snapshot, then each commit until it leaves."""
        holder = outbox.holder
        if self._is_revoked(outbox):
            raise revoked()
        if delay := delay_for(scene.mode, scene.entry, holder):
            await self._join_gallery(outbox, after, scene.entry, delay)
            return
        await send_missed(self.journal, outbox, after, scene.entry.sequence)
        if outbox.is_gone or (has_seat(scene.mode, scene.entry, holder) and not self._seat(outbox, scene)):
            return
        outbox.send(Parcel(self._snapshot(scene, holder, reset=(after or 0) > scene.entry.sequence)))
        self.audience.add(outbox)

    def leave(self, outbox: Outbox) -> None:
        if outbox in self.audience:
            self.audience.remove(outbox)
            if self.tickets.pop(outbox.holder, None):
                self.is_unreported = True
        elif self._gallery:
            self._gallery.audience.remove(outbox)
            self._close_empty_gallery()

    def publish(self, change: Change) -> None:
        self.audience.publish(change)
        self._head = change.scene.entry
        if self._gallery:
            self._gallery.extend(self._head.sequence)

    async def catch_up(self, scene: Scene) -> None:
        """Bring everyone to a scene that was loaded from the store."""
        sent, head = self._head, scene.entry
        if self and sent and sent.fingerprint != head.fingerprint:
            stored = await self.journal.entries(sent.sequence, min(sent.sequence, head.sequence))
            if stored and stored[0].fingerprint == sent.fingerprint:
                async for change in self.journal.changes(sent.sequence, head.sequence, urgent=True):
                    self.publish(change)
            else:
                # Only a store that may lose commits can do this.
                self.audience.send(lambda holder: Parcel(self._snapshot(scene, holder, reset=True)))
                for outbox in self._gallery.audience.outboxes() if self._gallery else ():
                    self._show_out(outbox, CLOSE_RESTARTING, "the store has lost commits")
        self._head, self.audience.sequence = head, head.sequence

    def show(self, aside: Aside, scene: Scene) -> None:
        earlier, self.aside = self.aside, aside
        if aside.generations != earlier.generations:
            for outbox in filter(self._is_revoked, self._outboxes()):
                outbox.send(rejection(revoked()))
                self._show_out(outbox, CLOSE_REFUSED, "forbidden")
        for holder, ticket in list(self.tickets.items()):
            if aside.tickets.get(holder, 0) > ticket:
                self._replace(holder)
        self._tell_presence(scene)
        for seat, settings in aside.passing.items():
            if settings != earlier.passing.get(seat):
                self.tell_passing(scene, seat)

    def tell_passing(self, scene: Scene, seat: str) -> None:
        for outbox in self.audience.outboxes(lambda holder: scene.viewer(holder) == seat):
            outbox.send(Parcel(self.aside.passing[seat]))

    def tell_clocks(self, scene: Scene) -> None:
        if self.audience:
            parcel = Parcel(Presence(self._present, scene.clocks))
            self.audience.send(lambda holder: parcel)

    def dismiss(self, code: int, reason: str) -> None:
        for outbox in self._outboxes():
            self._show_out(outbox, code, reason)

    def _seat(self, outbox: Outbox, scene: Scene) -> bool:
        """Return False if the seat has a newer socket: its client gave up on this one while it waited."""
        holder = outbox.holder
        newest = max(self.aside.tickets.get(holder, 0), self.tickets.get(holder, 0))
        if outbox.greeted_at < min(newest, self._ambient.now() - PROMPT_SECONDS):
            outbox.close(CLOSE_REPLACED, HAS_NEWER_SOCKET)
            return False
        self._replace(holder)
        self.tickets[holder] = max(outbox.greeted_at, newest + 0.001)
        self.is_unreported = True
        self._tell_presence(scene)
        return True

    async def _join_gallery(self, outbox: Outbox, after: int | None, head: Entry, delay: float) -> None:
        gallery = self._gallery = self._gallery or await Gallery.open(
            self.journal, self._ambient, head, delay
        )
        try:
            await gallery.join(outbox, after)
        finally:
            self._close_empty_gallery()

    def _close_empty_gallery(self) -> None:
        if self._gallery and self._gallery.is_empty:
            self._gallery.close()
            self._gallery = None

    def _snapshot(self, scene: Scene, holder: str, *, reset: bool) -> Snapshot:
        snapshot = scene.snapshot(holder)
        snapshot.reset, snapshot.present = reset, self._present
        snapshot.pass_settings = self.aside.passing.get(snapshot.seat_id or "")
        return snapshot

    def _tell_presence(self, scene: Scene) -> None:
        if (present := seats_of(scene, self.aside.tickets | self.tickets)) != self._present:
            self._present = present
            self.tell_clocks(scene)

    def _replace(self, holder: str) -> None:
        for older in self.audience.outboxes(holder.__eq__):
            self._show_out(older, CLOSE_REPLACED, HAS_NEWER_SOCKET)

    def _show_out(self, outbox: Outbox, code: int, reason: str) -> None:
        self.leave(outbox)
        outbox.close(code, reason)

    def _is_revoked(self, outbox: Outbox) -> bool:
        return outbox.generation < self.aside.generations.get(outbox.holder, 0)

    def _outboxes(self) -> list[Outbox]:
        return self.audience.outboxes() + (self._gallery.audience.outboxes() if self._gallery else [])
