"""Quick match. Each encounter has one table that is filling up, which nodes change by compare-and-set.

Every step can be done by any waiting request, and done twice, so a node that dies holds up nobody.
"""

import asyncio
from collections.abc import Awaitable, Callable
from hashlib import sha256

import anyio
from msgspec import Struct, msgpack

from tiltyard_protocol.bodies import Match, MatchRequest, NewCombat
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.maintenance.retention import PLACES, expire_place
from tiltyard_server.matches.claims import require_unguessable
from tiltyard_server.matches.creation import (
    Draft,
    draft_combat,
    require_fair_to_strangers,
    start_combat,
    store_run,
)
from tiltyard_server.node import Node
from tiltyard_server.stores.base import StoreUnavailable

# By encounter id.
TABLES = "tables"
POLL_SECONDS = 0.1
# How long a player keeps a place with no request open: enough to send the next.
HOLD_SECONDS = 4
# A place that is older than this and has no run is taken to be that of a deleted one.
SEATING_SECONDS = 60


class Table(Struct, frozen=True, array_like=True):
    run_id: str
    # By ticket, in the order of arrival: until when the player is taken to be waiting.
    waiting: dict[str, float] = {}
    # Set once it is full. From then on it changes only by giving way to the next.
    seats: list[str] = []


async def find_match(
    node: Node, wanted: MatchRequest, has_left: Callable[[], Awaitable[bool]], stopping: asyncio.Event
) -> Match | None:
    """Return None if nobody came in time, or before the server was `stopping`."""
    require_unguessable("claimId", wanted.claim_id)
    draft = await draft_combat(node, NewCombat(wanted.encounter_id))
    if not draft.seats:
        raise Refusal("illegal", f"the encounter {wanted.encounter_id!r} has no seat")
    require_fair_to_strangers(draft)
    ticket = sha256(msgpack.encode((wanted.encounter_id, wanted.claim_id))).hexdigest()
    give_up = anyio.current_time() + node.settings.match_poll_seconds
    while True:
        is_gone = await has_left()
        # In this order: a table gives way only after its places are written.
        stored = await node.store.get(TABLES, wanted.encounter_id)
        if place := await node.store.get(PLACES, ticket):
            return await _sit_down(node, draft, *place.decode().split(" "))
        table = msgpack.decode(stored, type=Table) if stored else Table(node.ambient.new_id())
        if table.seats:
            await _hand_out_places(node, table)
            following = Table(node.ambient.new_id())
        else:
            following = _joined(table, ticket, draft.seats, node.ambient.now(), is_gone)
        if following != table:
            swapped = await node.store.swap(TABLES, wanted.encounter_id, stored, msgpack.encode(following))
            if not swapped or table.seats or following.seats:
                continue
        if is_gone or stopping.is_set() or anyio.current_time() >= give_up:
            return None
        await anyio.sleep(POLL_SECONDS)


def _joined(table: Table, ticket: str, seats: list[str], now: float, is_gone: bool) -> Table:
    waiting = {other: until for other, until in table.waiting.items() if until > now}
    if is_gone:
        waiting.pop(ticket, None)
    elif waiting.get(ticket, 0) < now + HOLD_SECONDS * 0.75:
        waiting[ticket] = now + HOLD_SECONDS
    return Table(table.run_id, waiting, seats if len(waiting) >= len(seats) else [])


async def _hand_out_places(node: Node, table: Table) -> None:
    async def hand_out(ticket: str, seat: str) -> None:
        await expire_place(node.store, ticket, node.ambient.now())
        await node.store.put(
            PLACES, ticket, f"{table.run_id} {seat} {node.ambient.now()}".encode(), replace=False
        )

    await asyncio.gather(*map(hand_out, table.waiting, table.seats))


async def _sit_down(node: Node, draft: Draft, run_id: str, seat: str, placed_at: str) -> Match:
    """The first of a table's players to get here makes the run."""
    if not await node.store.head(run_id):
        if node.ambient.now() - float(placed_at) > SEATING_SECONDS:
            raise Refusal("not_found", "that match is gone; ask with a new claimId")
        try:
            await store_run(node, draft.revision, draft.state, draft.frames, draft.origin, run_id)
        except StoreUnavailable:
            if not await node.store.head(run_id):
                raise
    return Match(run_id, await start_combat(node, run_id, draft), seat, node.keys.of(run_id).token(seat))
