"""The runs that move with nobody connected, and the time that their clocks run on.

Such a run is listed under its host before the commit that makes it so. Whatever is listed under a node that
is gone gets a new host without being asked for.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from itertools import count
from zlib import crc32

import anyio

from tiltyard_protocol.refusal import Refusal
from tiltyard_server.cluster.membership import RENEWALS_A_LEASE, Membership
from tiltyard_server.limits.cpu_budget import Budget
from tiltyard_server.stores.base import PAGE, Store, StoreUnavailable

# Each item is a node's id, a run's id and a serial, so that a late removal cannot hit a later listing.
RESTLESS = "restless"
# By node: its uptime when it was last known to serve.
PULSES = "pulses"
LEASES_A_SWEEP = 3
# Of the processor, for all the games in which no seat is playing.
UNATTENDED_SHARE = 0.25


class Vigil:
    def __init__(self, store: Store, membership: Membership) -> None:
        self.membership = membership
        # The item of each of this node's restless runs.
        self.kept: dict[str, str] = {}
        self.alarm = asyncio.Event()
        self.unattended = Budget(UNATTENDED_SHARE)
        self._store = store
        self._serials = count()
        self._time = asyncio.get_running_loop().time
        self._served = 0.0
        self._pulsed_at = self._time()
        self._is_sound = True

    async def keep(self, run_id: str) -> None:
        if not self.kept.get(run_id, "").startswith(self.membership.id):
            item = f"{self.membership.id} {run_id} {next(self._serials)}"
            await self._store.enlist(RESTLESS, item)
            self.kept[run_id] = item

    async def release(self, run_id: str) -> None:
        if item := self.kept.get(run_id):
            await self._store.delist(RESTLESS, item)
            del self.kept[run_id]

    def uptime(self) -> float:
        """Seconds in which this node could commit. A stretch with no pulse does not count."""
        since = self._time() - self._pulsed_at
        return self._served + (since if self._is_sound and since < self.membership.seconds / 2 else 0)

    async def uptime_of(self, node: str) -> float:
        return (
            self.uptime() if node == self.membership.id else float(await self._store.get(PULSES, node) or 0)
        )

    async def pulse(self) -> None:
        try:
            if self.kept:
                pulse = self._store.put(PULSES, self.membership.id, b"%f" % self.uptime())
                await asyncio.gather(pulse, self._store.check())
        except StoreUnavailable:
            self._is_sound = False
        else:
            self._served, self._pulsed_at, self._is_sound = self.uptime(), self._time(), True

    async def keep_time(self) -> None:
        while True:
            await anyio.sleep(self.membership.seconds / RENEWALS_A_LEASE)
            await self.pulse()

    async def adopt_orphans(self, wake: Callable[[str], Awaitable[object]]) -> None:
        while True:
            self.alarm.clear()
            with suppress(StoreUnavailable):
                await self._sweep(wake)
            with anyio.move_on_after(self.membership.seconds * LEASES_A_SWEEP):
                await self.alarm.wait()

    async def _sweep(self, wake: Callable[[str], Awaitable[object]]) -> None:
        pulsed, after = set(await self._store.get_all(PULSES)), ""
        while page := await self._store.listed(RESTLESS, after, PAGE):
            node = page[0].partition(" ")[0]
            pulsed.discard(node)
            if await self.membership.is_live(node):
                after = f"{node}!"
                continue
            orphans = [item for item in page if item.startswith(f"{node} ")]
            await asyncio.gather(*(self._adopt(item, wake) for item in orphans if self._is_ours(item)))
            after = orphans[-1]
        for node in sorted(pulsed):
            if not await self.membership.is_live(node):
                await self._store.remove(PULSES, node)

    def _is_ours(self, item: str) -> bool:
        nodes = sorted(self.membership.live | {self.membership.id})
        return nodes[crc32(item.encode()) % len(nodes)] == self.membership.id

    async def _adopt(self, item: str, wake: Callable[[str], Awaitable[object]]) -> None:
        try:
            await wake(item.split(" ")[1])
        except Refusal as refusal:
            if refusal.code != "not_found":
                return
        await self._store.delist(RESTLESS, item)
