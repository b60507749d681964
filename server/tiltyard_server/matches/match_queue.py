"""One queue of quick match, as one node works on it for all of its waiting requests.

The queue is one value in the store, which nodes change by compare-and-set. Any node can do any step, and
every step is idempotent, so a node that dies holds up nobody.
"""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

import anyio
from msgspec import Struct, msgpack
from msgspec.structs import replace

from tiltyard_protocol.refusal import RETRYABLE_CODES, Refusal
from tiltyard_server.environment import Environment
from tiltyard_server.matches.matched_seats import MatchedSeat, find_matched_seat, save_matched_seat
from tiltyard_server.matches.pairing import RatingRange, Ticket, form_groups
from tiltyard_server.stores.base import Store, StoreUnavailable
from tiltyard_server.stores.contents import Map

POLL_SECONDS = 0.1
# How long a player stays in the queue with no request open: enough to send the next.
HOLD_SECONDS = 4
# The node that forms a group creates its run. After this long any node does.
TAKE_OVER_SECONDS = 1
# After this long, the players of a group whose run was never created have gone.
GIVE_UP_SECONDS = 60


class Group(Struct, frozen=True, array_like=True):
    """Players who have been matched, until their run and their seats are stored."""

    run_id: str
    formed_at: float
    tickets: list[Ticket]


class StoredQueue(Struct, frozen=True, array_like=True):
    # In the order of arrival.
    waiting: list[Ticket] = []
    groups: list[Group] = []
    # With this, a queue that has filled and emptied differs from how it was before.
    last_run_id: str = ""


@dataclass
class MatchQueue:
    key: str
    store: Store
    environment: Environment
    accepted: RatingRange
    # How many players a game needs.
    size: int
    # Creates the group's run unless it exists, and returns its seats.
    create_run: Callable[[Group], Awaitable[list[str]]]
    # The requests that wait on this node.
    waiters: dict[asyncio.Future[MatchedSeat], Ticket] = field(default_factory=dict)
    # The ids of the tickets whose players have left, and of the runs whose groups are seated.
    _to_remove: set[str] = field(default_factory=set)
    _has_changed: asyncio.Event = field(default_factory=asyncio.Event)

    def enter(self, ticket: Ticket) -> asyncio.Future[MatchedSeat]:
        matched: asyncio.Future[MatchedSeat] = asyncio.get_running_loop().create_future()
        self.waiters[matched] = ticket
        self._to_remove.discard(ticket.id)
        self._has_changed.set()
        return matched

    def stop_waiting(self, matched: asyncio.Future[MatchedSeat], *, has_left: bool) -> None:
        """A player who has not left keeps the place for `HOLD_SECONDS`."""
        if (ticket := self.waiters.pop(matched, None)) and has_left:
            self._to_remove.add(ticket.id)
            self._has_changed.set()

    async def work_while_needed(self) -> None:
        while self.waiters or self._to_remove:
            self._has_changed.clear()
            try:
                await self._step()
            except Exception as error:
                self._to_remove.clear()
                while self.waiters:
                    self.waiters.popitem()[0].set_exception(error)
            if self.waiters:
                with anyio.move_on_after(POLL_SECONDS):
                    await self._has_changed.wait()

    async def _step(self) -> None:
        # The queue is read before the seats, since a group leaves it only after its seats are written.
        stored = await self.store.get(Map.MATCH_QUEUES, self.key)
        queue = msgpack.decode(stored, type=StoredQueue) if stored else StoredQueue()
        grouped = {ticket.id for group in queue.groups for ticket in group.tickets}
        own = {ticket.id: ticket for ticket in self.waiters.values() if ticket.id not in grouped}
        unknown = sorted(own.keys() - {ticket.id for ticket in queue.waiting})
        for id, seat in zip(
            unknown, await asyncio.gather(*(find_matched_seat(self.store, id) for id in unknown)), strict=True
        ):
            if seat:
                self._answer(own.pop(id), seat)

        now, removed = self.environment.now(), set(self._to_remove)
        # A player may have left while the seats were read.
        own = {id: ticket for id, ticket in own.items() if id not in removed}
        updated, formed = self._updated(queue, own, removed, now)
        encoded = msgpack.encode(updated)
        if updated != queue and not await self.store.compare_and_set(
            Map.MATCH_QUEUES, self.key, stored, encoded
        ):
            self._has_changed.set()
            return
        self._to_remove -= removed
        overdue = [group for group in updated.groups if now - group.formed_at > TAKE_OVER_SECONDS]
        await asyncio.gather(*map(self._seat_group, formed + overdue))

    def _updated(
        self, queue: StoredQueue, own: dict[str, Ticket], removed: set[str], now: float
    ) -> tuple[StoredQueue, list[Group]]:
        """The queue with this node's tickets, and the groups that this step has formed."""
        waiting = {
            ticket.id: ticket
            for ticket in queue.waiting
            if ticket.id in own or (ticket.until > now and ticket.id not in removed)
        }
        # The holds are renewed together, once a quarter of one has passed, so that most steps write nothing.
        if any(id not in waiting or waiting[id].until < now + HOLD_SECONDS * 0.75 for id in own):
            for id, ticket in own.items():
                waiting[id] = replace(ticket, since=waiting.get(id, ticket).since, until=now + HOLD_SECONDS)
        matched = form_groups(list(waiting.values()), self.size, self.accepted, now)
        formed = [Group(self.environment.new_id(), now, tickets) for tickets in matched]
        taken = {ticket.id for tickets in matched for ticket in tickets}
        unseated = [
            group
            for group in queue.groups
            if group.run_id not in removed and now - group.formed_at < GIVE_UP_SECONDS
        ]
        still_waiting = [ticket for id, ticket in waiting.items() if id not in taken]
        last_run_id = formed[-1].run_id if formed else queue.last_run_id
        return StoredQueue(still_waiting, unseated + formed, last_run_id), formed

    async def _seat_group(self, group: Group) -> None:
        """If a publication has changed the number of seats, nobody is seated, and all queue again."""
        try:
            seats = await self.create_run(group)
        except StoreUnavailable:
            # Its run may belong on a shard that is down. It is tried again, and holds up no other group.
            return
        except Refusal as refusal:
            if refusal.code in RETRYABLE_CODES:
                return
            raise
        if seats:
            now = self.environment.now()
            given = {
                ticket: MatchedSeat(group.run_id, seat)
                for ticket, seat in zip(group.tickets, seats, strict=True)
            }
            await asyncio.gather(
                *(save_matched_seat(self.store, one.id, seat, now) for one, seat in given.items())
            )
            for ticket, seat in given.items():
                self._answer(ticket, seat)
        self._to_remove.add(group.run_id)

    def _answer(self, ticket: Ticket, seat: MatchedSeat) -> None:
        for matched in [matched for matched, own in self.waiters.items() if own.id == ticket.id]:
            del self.waiters[matched]
            matched.set_result(seat)
