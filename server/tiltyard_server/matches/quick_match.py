"""Quick match. Each encounter has one queue in the store, which nodes change by compare-and-set.

Any waiting request can do any step, and every step is idempotent, so a node that dies holds up nobody.
"""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from hashlib import sha256

import anyio
from msgspec import Struct, msgpack

from tiltyard_protocol.bodies import Match, MatchRequest, NewCombat
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.environment import Environment
from tiltyard_server.matches.claims import require_unguessable
from tiltyard_server.matches.creation import CombatDraft, RunCreator
from tiltyard_server.runs.registry import RunRegistry
from tiltyard_server.stores.base import Store, StoreUnavailable, pages
from tiltyard_server.stores.contents import Map, SortedSet

POLL_SECONDS = 0.1
# How long a player stays in the queue with no request open: enough to send the next.
HOLD_SECONDS = 4
# A matched seat that is older than this and has no run is taken to be that of a deleted run.
CREATION_SECONDS = 60
# How long the same request gets the same seat.
MATCHED_SEAT_SECONDS = 3600


class MatchQueue(Struct, frozen=True, array_like=True):
    """The players who will share one run. A ticket is a hash of a player's `claimId`."""

    run_id: str
    # By ticket, in the order of arrival: until when the player counts as waiting.
    waiting: dict[str, float] = {}
    # Set once the queue is full. After that its only change is to be replaced by an empty queue.
    seats: list[str] = []


@dataclass
class QuickMatch:
    store: Store
    runs: RunRegistry
    creator: RunCreator
    environment: Environment
    wait_seconds: float
    # Set when the server stops, so that the waiting requests end.
    is_stopping: bool = False

    async def find(
        self, request: MatchRequest, is_disconnected: Callable[[], Awaitable[bool]]
    ) -> Match | None:
        """Return None if too few players came in time."""
        require_unguessable("claimId", request.claim_id)
        store, encounter_id = self.store, request.encounter_id
        draft = await self.creator.draft_combat(NewCombat(encounter_id), {}, by_admin=False)
        if not draft.seats:
            raise Refusal("illegal", f"the encounter {encounter_id!r} has no seat")
        draft.require_no_shared_secrets()
        ticket = sha256(msgpack.encode((encounter_id, request.claim_id))).hexdigest()
        deadline = anyio.current_time() + self.wait_seconds
        while True:
            has_left = await is_disconnected()
            # The queue is read first, since it is replaced only after its seats are written.
            stored = await store.get(Map.MATCH_QUEUES, encounter_id)
            if matched_seat := await store.get(Map.MATCHED_SEATS, ticket):
                return await self._join_run(draft, *matched_seat.decode().split(" "))
            queue = (
                msgpack.decode(stored, type=MatchQueue) if stored else MatchQueue(self.environment.new_id())
            )
            if queue.seats:
                await asyncio.gather(
                    *map(partial(self._assign_seat, queue.run_id), queue.waiting, queue.seats)
                )
                updated = MatchQueue(self.environment.new_id())
            else:
                updated = _update_queue(queue, ticket, draft.seats, self.environment.now(), has_left)
            if updated != queue:
                is_set = await store.compare_and_set(
                    Map.MATCH_QUEUES, encounter_id, stored, msgpack.encode(updated)
                )
                if not is_set or queue.seats or updated.seats:
                    continue
            if has_left or self.is_stopping or anyio.current_time() >= deadline:
                return None
            await anyio.sleep(POLL_SECONDS)

    async def _assign_seat(self, run_id: str, ticket: str, seat: str) -> None:
        now = self.environment.now()
        expiry = f"{int(now + MATCHED_SEAT_SECONDS):012} {ticket}"
        await self.store.add_member(SortedSet.MATCHED_SEAT_EXPIRY, expiry)
        await self.store.put(Map.MATCHED_SEATS, ticket, f"{run_id} {seat} {now}".encode(), replace=False)

    async def _join_run(self, draft: CombatDraft, run_id: str, seat: str, matched_at: str) -> Match:
        """The first of the matched players to get here creates the run."""
        if not await self.store.head(run_id):
            if self.environment.now() - float(matched_at) > CREATION_SECONDS:
                raise Refusal("not_found", "that match is gone; ask with a new claimId")
            try:
                await self.runs.create(draft.start, run_id)
            except StoreUnavailable:
                # Another of the players may have created it just now.
                if not await self.store.head(run_id):
                    raise
        combat_id = await self.creator.start_combat(run_id, draft)
        return Match(run_id, combat_id, seat, self.runs.journal(run_id).keys.token(seat))


async def remove_expired_seats(store: Store, now: float) -> None:
    async def remove(expiry: str) -> None:
        await store.remove(Map.MATCHED_SEATS, expiry.partition(" ")[2])
        await store.remove_member(SortedSet.MATCHED_SEAT_EXPIRY, expiry)

    async for page in pages(partial(store.members, SortedSet.MATCHED_SEAT_EXPIRY)):
        expired = [expiry for expiry in page if int(expiry.partition(" ")[0]) < now]
        await asyncio.gather(*map(remove, expired))
        if expired != page:
            return


def _update_queue(queue: MatchQueue, ticket: str, seats: list[str], now: float, has_left: bool) -> MatchQueue:
    waiting = {other: until for other, until in queue.waiting.items() if until > now}
    if has_left:
        waiting.pop(ticket, None)
    # The hold is renewed only when a quarter of it has passed, so that most polls write nothing.
    elif waiting.get(ticket, 0) < now + HOLD_SECONDS * 0.75:
        waiting[ticket] = now + HOLD_SECONDS
    return MatchQueue(queue.run_id, waiting, seats if len(waiting) >= len(seats) else [])
