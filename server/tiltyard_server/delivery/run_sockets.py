"""A run's sockets on this node, whichever node hosts the run."""

from collections.abc import Iterable

from tiltyard_engine.model.state import SPECTATOR
from tiltyard_protocol.messages import (
    CLOSE_REFUSED,
    CLOSE_REPLACED,
    CLOSE_RESTARTING,
    Presence,
    Signal,
)
from tiltyard_server.auth.revocation import token_revoked
from tiltyard_server.delivery.catch_up import send_missed
from tiltyard_server.delivery.delay import delay_seconds, has_seat
from tiltyard_server.delivery.delayed_spectators import DelayedSpectators
from tiltyard_server.delivery.encoding import EncodedMessage, EncodedRejection
from tiltyard_server.delivery.holder_status import NO_HOLDERS, HolderStatus
from tiltyard_server.delivery.messages import build_snapshot
from tiltyard_server.delivery.subscribers import Audience, Subscriber, Subscribers
from tiltyard_server.environment import Environment
from tiltyard_server.journal.entries import Entry
from tiltyard_server.journal.journal import Journal
from tiltyard_server.journal.position import Change, RunPosition

HAS_NEWER_SOCKET = "the seat has a newer socket"
# Nodes' clocks may differ. So a socket that joins this soon after its `hello` always counts as the newest.
FRESH_HELLO_SECONDS = 1


def seats_of(position: RunPosition, holders: Iterable[str]) -> list[str]:
    return sorted({position.viewer(holder) for holder in holders} - {SPECTATOR})


class RunSockets:
    __slots__ = (
        *("_delayed", "_environment", "_journal", "_last_published", "_present_seats"),
        *("holder_status", "joined_at", "live", "has_unreported_presence"),
    )

    def __init__(self, journal: Journal, environment: Environment) -> None:
        # The sockets that have no spectator delay.
        self.live = Subscribers()
        self.holder_status = NO_HOLDERS
        # By holder with a seat: when its socket on this node joined.
        self.joined_at: dict[str, float] = {}
        # Whether the run's host has yet to learn of `joined_at`.
        self.has_unreported_presence = False
        self._journal = journal
        self._environment = environment
        self._delayed: DelayedSpectators | None = None
        self._last_published: Entry | None = None
        self._present_seats: list[str] = []

    def __bool__(self) -> bool:
        return bool(self.live or self._delayed)

    def last_sequence_sent_to(self, subscriber: Subscriber) -> int:
        delayed = self._delayed
        return (delayed.subscribers if delayed and subscriber in delayed.subscribers else self.live).sequence

    async def join(self, subscriber: Subscriber, after: int | None, position: RunPosition) -> None:
        """Send what was missed since `after`, then a snapshot, then each commit until the socket leaves."""
        holder, newest = subscriber.holder, position.entry
        self.require_unrevoked(subscriber)
        if delay := delay_seconds(position.mode, newest, holder):
            await self._join_delayed(subscriber, after, newest, delay)
            return
        await send_missed(self._journal, subscriber, after, newest.sequence)
        if subscriber.is_closed:
            return
        if has_seat(position.mode, newest, holder) and not self._take_seat(subscriber, position):
            return
        subscriber.send(self._snapshot(position, subscriber, reset=(after or 0) > newest.sequence))
        self.live.add(subscriber)

    def require_unrevoked(self, subscriber: Subscriber) -> None:
        if self._is_revoked(subscriber):
            raise token_revoked()

    def leave(self, subscriber: Subscriber) -> None:
        if subscriber in self.live:
            self.live.remove(subscriber)
            if self.joined_at.pop(subscriber.holder, None):
                self.has_unreported_presence = True
        elif self._delayed:
            self._delayed.subscribers.remove(subscriber)
            self._close_delayed_if_empty()

    def publish(self, change: Change) -> None:
        self.live.publish(change)
        self._last_published = change.position.entry
        if self._delayed:
            self._delayed.on_commit(self._last_published.sequence)

    async def advance_to(self, position: RunPosition) -> None:
        """Bring every socket to a position that was loaded from the store."""
        sent, newest, journal = self._last_published, position.entry, self._journal
        if self and sent and sent.fingerprint != newest.fingerprint:
            stored = await journal.entries(sent.sequence, min(sent.sequence, newest.sequence))
            if stored and stored[0].fingerprint == sent.fingerprint:
                async for change in journal.iter_changes(sent.sequence, newest.sequence, urgent=True):
                    self.publish(change)
            else:
                # The store has lost a commit that was sent, as one with weak durability may.
                self.live.send(lambda audience: self._snapshot(position, audience, reset=True))
                for subscriber in self._delayed_subscribers():
                    self._disconnect(subscriber, CLOSE_RESTARTING, "the store has lost commits")
        self._last_published, self.live.sequence = newest, newest.sequence

    def update_holders(self, status: HolderStatus, position: RunPosition) -> None:
        """Close the sockets that are revoked or replaced, and tell the others what has changed."""
        earlier, self.holder_status = self.holder_status, status
        if status.generations != earlier.generations:
            for subscriber in filter(self._is_revoked, self._all_subscribers()):
                subscriber.send(EncodedRejection(token_revoked()))
                self._disconnect(subscriber, CLOSE_REFUSED, "forbidden")
        for holder, joined_at in list(self.joined_at.items()):
            if status.joined_at.get(holder, 0) > joined_at:
                self._disconnect_replaced(holder)
        self._update_presence(position, have_players_changed=status.players != earlier.players)
        if self._delayed:
            self._delayed.show_profiles(status.players.profiles)
        for seat, settings in status.pass_settings.items():
            if settings != earlier.pass_settings.get(seat):
                self.send_pass_settings(position, seat)

    def send_pass_settings(self, position: RunPosition, seat: str) -> None:
        for subscriber in self.live.with_holder(lambda holder: position.viewer(holder) == seat):
            subscriber.send(EncodedMessage(self.holder_status.pass_settings[seat]))

    def send_presence(self, position: RunPosition) -> None:
        """The message also carries the clocks."""
        if self.live:
            presence = Presence(self._present_seats, position.clocks)
            self.holder_status.players.add_to(presence, self._environment.now())
            message = EncodedMessage(presence)
            self.live.send(lambda audience: message)

    def send_signal(self, position: RunPosition, signal: Signal) -> None:
        message = EncodedMessage(signal)
        self.live.send(
            lambda audience: None if position.viewer(audience.holder) == signal.seat_id else message
        )

    def disconnect_all(self, code: int, reason: str) -> None:
        for subscriber in self._all_subscribers():
            self._disconnect(subscriber, code, reason)

    def _take_seat(self, subscriber: Subscriber, position: RunPosition) -> bool:
        """Return False if the seat has a newer socket: its client gave up on this one while it waited."""
        holder = subscriber.holder
        newest = max(self.holder_status.joined_at.get(holder, 0), self.joined_at.get(holder, 0))
        if subscriber.hello_at < min(newest, self._environment.now() - FRESH_HELLO_SECONDS):
            subscriber.close(CLOSE_REPLACED, HAS_NEWER_SOCKET)
            return False
        self._disconnect_replaced(holder)
        self.joined_at[holder] = max(subscriber.hello_at, newest + 0.001)
        self.has_unreported_presence = True
        self._update_presence(position)
        return True

    async def _join_delayed(
        self, subscriber: Subscriber, after: int | None, newest: Entry, delay: float
    ) -> None:
        if not self._delayed:
            self._delayed = await DelayedSpectators.open(self._journal, self._environment, newest, delay)
        self._delayed.show_profiles(self.holder_status.players.profiles)
        try:
            await self._delayed.join(subscriber, after)
        finally:
            self._close_delayed_if_empty()

    def _close_delayed_if_empty(self) -> None:
        if self._delayed and self._delayed.is_empty:
            self._delayed.close()
            self._delayed = None

    def _snapshot(
        self, position: RunPosition, reader: Subscriber | Audience, *, reset: bool
    ) -> EncodedMessage:
        snapshot = build_snapshot(position, reader.holder, numbers=reader.numbers)
        snapshot.reset, snapshot.present = reset, self._present_seats
        snapshot.pass_settings = self.holder_status.pass_settings.get(snapshot.seat_id or "")
        self.holder_status.players.add_to(snapshot, self._environment.now())
        return EncodedMessage(snapshot)

    def _update_presence(self, position: RunPosition, *, have_players_changed: bool = False) -> None:
        present = seats_of(position, self.holder_status.joined_at | self.joined_at)
        if present != self._present_seats or have_players_changed:
            self._present_seats = present
            self.send_presence(position)

    def _disconnect_replaced(self, holder: str) -> None:
        for older in self.live.with_holder(holder.__eq__):
            self._disconnect(older, CLOSE_REPLACED, HAS_NEWER_SOCKET)

    def _disconnect(self, subscriber: Subscriber, code: int, reason: str) -> None:
        self.leave(subscriber)
        subscriber.close(code, reason)

    def _is_revoked(self, subscriber: Subscriber) -> bool:
        return subscriber.generation < self.holder_status.generations.get(subscriber.holder, 0)

    def _delayed_subscribers(self) -> list[Subscriber]:
        return self._delayed.subscribers.all() if self._delayed else []

    def _all_subscribers(self) -> list[Subscriber]:
        return self.live.all() + self._delayed_subscribers()
