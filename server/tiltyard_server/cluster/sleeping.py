"""Runs that have left memory while they wait for a distant deadline.

A sleeping run has no host whose uptime its timers could run on. They run on the service time: one count,
for the whole store, of the seconds in which some node could commit.
"""

import asyncio
from contextlib import suppress

import anyio

from tiltyard_server.cluster.membership import Membership
from tiltyard_server.cluster.unattended import LoadRun, is_loaded_or_gone
from tiltyard_server.stores.base import Store, StoreUnavailable, pages
from tiltyard_server.stores.contents import SERVICE_TIME_KEY, Map, SortedSet

# A sleeping run's timers name this in place of a node.
ASLEEP = "asleep"
TICK_SECONDS = 0.5
# A longer gap between two ticks means that the process was frozen, or the store was down.
MAX_TICK_SECONDS = 1.5
# A run is loaded this long before its deadline, which its host's own timer then meets.
WAKE_EARLY_SECONDS = 2
# A run that waits for the archive holds the others up no longer. Its load goes on.
MAX_LOAD_SECONDS = 1


async def read_service_time(store: Store) -> float:
    return float(await store.get(Map.SERVER, SERVICE_TIME_KEY) or 0)


async def add_wake_up(store: Store, run_id: str, service_time: float) -> None:
    """One that is no longer needed only loads the run in vain, so none is removed before its time."""
    await store.add_member(SortedSet.WAKE_UPS, f"{int(service_time - WAKE_EARLY_SECONDS):015} {run_id}")


async def keep_counting_service_time(store: Store, membership: Membership) -> None:
    # What the store held at the last tick, and when that was.
    last: tuple[bytes | None, float] | None = None
    while True:
        await anyio.sleep(TICK_SECONDS)
        earlier, last = last, None
        with suppress(StoreUnavailable):
            if not (membership.is_leader and await store.members(SortedSet.WAKE_UPS, "", 1)):
                continue
            await store.require_writable()
            now = anyio.current_time()
            if earlier and now - earlier[1] < MAX_TICK_SECONDS:
                counted = b"%f" % (float(earlier[0] or 0) + now - earlier[1])
                # If another node has counted meanwhile, this fails, so no second is counted twice.
                if await store.compare_and_set(Map.SERVER, SERVICE_TIME_KEY, earlier[0], counted):
                    last = counted, now
                    continue
            last = await store.get(Map.SERVER, SERVICE_TIME_KEY), anyio.current_time()


async def keep_waking(store: Store, membership: Membership, load_run: LoadRun) -> None:
    async def wake(wake_up: str) -> None:
        with anyio.move_on_after(MAX_LOAD_SECONDS):
            if await is_loaded_or_gone(load_run, wake_up.partition(" ")[2]):
                await store.remove_member(SortedSet.WAKE_UPS, wake_up)

    async def read_due(after: str, limit: int) -> list[str]:
        wake_ups = await store.members(SortedSet.WAKE_UPS, after, limit)
        now = await read_service_time(store) if wake_ups else 0
        return [wake_up for wake_up in wake_ups if int(wake_up.partition(" ")[0]) <= now]

    while True:
        await anyio.sleep(TICK_SECONDS)
        with suppress(StoreUnavailable):
            if membership.is_leader:
                async for due in pages(read_due):
                    await asyncio.gather(*map(wake, due))
