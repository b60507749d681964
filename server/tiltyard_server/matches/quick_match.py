"""Quick match: a request waits in its queue until it has opponents, and then gets its seat."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import partial
from hashlib import sha256
from typing import Any

import anyio
from msgspec import json, msgpack
from msgspec.structs import replace

from tiltyard_protocol.bodies import Match, MatchRequest
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.auth.credentials import Credentials
from tiltyard_server.cluster.messages import TakeSeat
from tiltyard_server.directory.aliases import is_forgotten
from tiltyard_server.directory.players import Player
from tiltyard_server.directory.time_limits import NO_LIMITS, choose_limits, defaults_for_strangers
from tiltyard_server.environment import Environment
from tiltyard_server.matches.claims import require_unguessable
from tiltyard_server.matches.creation import allows_rematch
from tiltyard_server.matches.drafts import Draft, draft_game, find_encounter
from tiltyard_server.matches.match_queue import POLL_SECONDS, Group, MatchQueue
from tiltyard_server.matches.matched_seats import MatchedSeat
from tiltyard_server.matches.pairing import RatingRange, Ticket
from tiltyard_server.matches.seating import Seating
from tiltyard_server.packs.library import Library
from tiltyard_server.runs.registry import RunRegistry
from tiltyard_server.settings import Settings
from tiltyard_server.stores.base import Store

# The name of a backend's queue that has none. It is never that of the players who have no key.
UNNAMED_QUEUE = ""


@dataclass
class QuickMatch:
    store: Store
    runs: RunRegistry
    library: Library
    seating: Seating
    environment: Environment
    settings: Settings
    # Set when the server stops, so that the waiting requests end.
    is_stopping: bool = False
    # By key, the queues in which a request waits on this node, each with the task that works on it.
    _queues: dict[str, tuple[MatchQueue, asyncio.Task[None]]] = field(default_factory=dict)

    async def find(
        self, request: MatchRequest, credentials: Credentials, until_closed: Callable[[], Awaitable[None]]
    ) -> Match | None:
        """Return None if too few players came in time."""
        queue_name = _queue_name(request, credentials)
        draft = await self._draft(request.encounter_id)
        (player,) = (
            await self.seating.read_players({"": request}, draft.rules, draft.state, credentials)
        ).values()
        # A backend's tickets have ids of their own, so no request without a key can repeat one.
        subject = (
            request.encounter_id,
            request.claim_id,
            *([] if queue_name is None else [queue_name, player.alias]),
        )
        now, rating = self.environment.now(), request.rating or 0
        may_rematch = allows_rematch(request.allow_rematch, credentials)
        ticket = Ticket(
            sha256(msgpack.encode(subject)).hexdigest(), now, now, rating, player.alias, may_rematch
        )
        queue = self._queue(request.encounter_id, queue_name, len(draft.seats))
        seat = await self._wait(queue, ticket, until_closed)
        return seat and await self._take_seat(seat, player)

    async def _draft(self, encounter_id: str) -> Draft:
        draft = draft_game(await find_encounter(self.library, encounter_id), {}, self.environment.new_seed())
        if not draft.seats:
            raise Refusal("illegal", f"the encounter {encounter_id!r} has no seat")
        draft.require_no_shared_secrets()
        return draft

    def _queue(self, encounter_id: str, name: str | None, size: int) -> MatchQueue:
        """Enter it before the next `await`, or it may find nobody waiting and end."""
        key = json.encode((encounter_id, name)).decode()
        if key not in self._queues:
            accepted = RatingRange(self.settings.match_range, self.settings.match_range_per_second)
            create_run = partial(self._create_run, encounter_id, name)
            queue = MatchQueue(key, self.store, self.environment, accepted, size, create_run)
            self._queues[key] = queue, asyncio.create_task(self._work_on(queue))
        queue, _ = self._queues[key]
        queue.size = size
        return queue

    async def _work_on(self, queue: MatchQueue) -> None:
        try:
            await queue.work_while_needed()
        finally:
            del self._queues[queue.key]

    async def _wait(
        self, queue: MatchQueue, ticket: Ticket, until_closed: Callable[[], Awaitable[None]]
    ) -> MatchedSeat | None:
        matched, closed = queue.enter(ticket), asyncio.ensure_future(until_closed())
        either: list[asyncio.Future[Any]] = [matched, closed]
        deadline = anyio.current_time() + self.settings.match_poll_seconds
        try:
            while not (closed.done() or matched.done()):
                await asyncio.wait(either, timeout=POLL_SECONDS, return_when=asyncio.FIRST_COMPLETED)
                if self.is_stopping or anyio.current_time() >= deadline:
                    break
        finally:
            queue.stop_waiting(matched, has_left=closed.done())
            closed.cancel()
        return matched.result() if matched.done() else None

    async def _create_run(self, encounter_id: str, queue_name: str | None, group: Group) -> list[str]:
        draft = await self._draft(encounter_id)
        if len(draft.seats) != len(group.tickets):
            return []
        mode = draft.kind.mode
        info = replace(
            draft.new_info(self.environment.now()),
            limits=choose_limits(
                mode, defaults=defaults_for_strangers(mode) if len(draft.seats) > 1 else NO_LIMITS
            ),
            allows_rematch=all(ticket.allows_rematch for ticket in group.tickets),
            by_backend=queue_name is not None or bool(self.settings.creator_key),
            queue=queue_name or None,
        )
        players = {
            seat: Player(ticket.alias) for seat, ticket in zip(draft.seats, group.tickets, strict=True)
        }
        return (await self.runs.create(draft.to_start(info, players), group.run_id)).seats

    async def _take_seat(self, matched: MatchedSeat, player: Player) -> Match:
        """Each request brings its own profile and loadout, so the queue holds neither."""
        run_id, seat = matched
        if player.alias and await is_forgotten(self.store, player.alias):
            # The player was erased while the request waited.
            player = Player(loadout=player.loadout)
        try:
            if player.profile is not None or player.loadout is not None:
                await self.runs.actor(run_id).perform(TakeSeat(seat, player))
            position = await self.runs.load(run_id)
        except Refusal as refusal:
            if refusal.code != "not_found":
                raise
            raise Refusal("not_found", "that match is gone; ask with a new claimId") from None
        return Match(run_id, position.combat_id, seat, position.keys.token(seat))


def _queue_name(request: MatchRequest, credentials: Credentials) -> str | None:
    """None is the queue of the players who have no backend."""
    fields = {"playerId": request.player_id, "queue": request.queue, "rating": request.rating}
    for name, value in fields.items():
        if value is not None:
            credentials.require_key(f"`{name}`")
            return request.queue or UNNAMED_QUEUE
    require_unguessable("claimId", request.claim_id)
    return None
