"""What the store stops keeping: quick match's old places, and finished runs if the operator says so."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

import anyio

from tiltyard_server.cluster.membership import Membership
from tiltyard_server.environment import Ambient
from tiltyard_server.runs.hosted_run import FINISHED
from tiltyard_server.stores.base import Store, StoreUnavailable, pages

# The shelf of each matched ticket's run and seat, and the list of when to forget each.
PLACES = "places"
PLACE_SECONDS = 3600
LONGEST_PAUSE_SECONDS = 3600


async def expire_place(store: Store, ticket: str, now: float) -> None:
    await store.enlist(PLACES, f"{int(now + PLACE_SECONDS):012} {ticket}")


async def forget_the_past(
    store: Store,
    membership: Membership,
    ambient: Ambient,
    retention: float | None,
    delete: Callable[[str], Awaitable[object]],
) -> None:
    """One node does it for all."""
    while True:
        with suppress(StoreUnavailable):
            if membership.id == min(membership.live, default=""):
                await _forget_places(store, ambient.now())
                if retention is not None:
                    await _forget_runs(store, ambient.now() - retention, delete)
        await anyio.sleep(LONGEST_PAUSE_SECONDS if retention is None else _pause(retention))


def _pause(retention: float) -> float:
    return min(max(retention / 2, 1), LONGEST_PAUSE_SECONDS)


async def _forget_places(store: Store, now: float) -> None:
    async def forget(item: str) -> None:
        await store.remove(PLACES, item.partition(" ")[2])
        await store.delist(PLACES, item)

    async for page in pages(partial(store.listed, PLACES)):
        due = [item for item in page if int(item.partition(" ")[0]) < now]
        await asyncio.gather(*map(forget, due))
        if due != page:
            return


async def _forget_runs(store: Store, before: float, delete: Callable[[str], Awaitable[object]]) -> None:
    async def judge(run_id: str) -> None:
        head = await store.head(run_id)
        if head and FINISHED in head.notes and int(head.notes[FINISHED]) < before * 1000:
            await delete(run_id)

    async for page in pages(store.runs):
        await asyncio.gather(*map(judge, page))
