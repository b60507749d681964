"""The seat that each ticket of quick match was given, so that the same request gets it again."""

import asyncio
from functools import partial
from typing import NamedTuple

from tiltyard_server.stores.base import Store, pages
from tiltyard_server.stores.contents import Map, SortedSet

KEPT_SECONDS = 3600


class MatchedSeat(NamedTuple):
    run_id: str
    seat: str


async def save_matched_seat(store: Store, ticket_id: str, matched: MatchedSeat, now: float) -> None:
    await store.add_member(SortedSet.MATCHED_SEAT_EXPIRY, f"{int(now + KEPT_SECONDS):012} {ticket_id}")
    await store.put(Map.MATCHED_SEATS, ticket_id, " ".join(matched).encode(), replace=False)


async def find_matched_seat(store: Store, ticket_id: str) -> MatchedSeat | None:
    stored = await store.get(Map.MATCHED_SEATS, ticket_id)
    # Format 1 has a time after the two.
    return MatchedSeat(*stored.decode().split(" ")[:2]) if stored else None


async def remove_expired_seats(store: Store, now: float) -> None:
    async def remove(expiry: str) -> None:
        await store.remove(Map.MATCHED_SEATS, expiry.partition(" ")[2])
        await store.remove_member(SortedSet.MATCHED_SEAT_EXPIRY, expiry)

    async for page in pages(partial(store.members, SortedSet.MATCHED_SEAT_EXPIRY)):
        expired = [expiry for expiry in page if int(expiry.partition(" ")[0]) < now]
        await asyncio.gather(*map(remove, expired))
        if expired != page:
            return
