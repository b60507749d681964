"""The time that the seats' clocks run on: the seconds in which a node could commit, and no downtime."""

import asyncio

import anyio

from tiltyard_server.cluster.membership import RENEWALS_PER_LEASE, Membership
from tiltyard_server.cluster.sleeping import ASLEEP, read_service_time
from tiltyard_server.cluster.unattended import UnattendedRuns
from tiltyard_server.environment import GameClock
from tiltyard_server.stores.base import Store, StoreUnavailable
from tiltyard_server.stores.contents import Map


class NodeUptime:
    """Stored at intervals, so that a run's next host can charge the seats up to the last report."""

    def __init__(
        self, store: Store, membership: Membership, unattended: UnattendedRuns, clock: GameClock
    ) -> None:
        self._store = store
        self._membership = membership
        self._unattended = unattended
        self._time = clock.time
        self._reported_seconds = 0.0
        self._reported_at = self._time()
        self._can_commit = True

    def seconds(self) -> float:
        since = self._time() - self._reported_at
        # A long gap between reports means that the process was frozen.
        was_up = self._can_commit and since < self._membership.lease_seconds / 2
        return self._reported_seconds + (since if was_up else 0)

    async def seconds_of(self, node: str) -> float:
        if node == self._membership.node_id:
            return self.seconds()
        if node == ASLEEP:
            return await read_service_time(self._store)
        return float(await self._store.get(Map.NODE_UPTIMES, node) or 0)

    async def report(self) -> None:
        try:
            # With no unattended run, no clock depends on it.
            if self._unattended.records:
                put = self._store.put(Map.NODE_UPTIMES, self._membership.node_id, b"%f" % self.seconds())
                await asyncio.gather(put, self._store.require_writable())
        except StoreUnavailable:
            self._can_commit = False
        else:
            self._reported_seconds, self._reported_at, self._can_commit = self.seconds(), self._time(), True

    async def keep_reporting(self) -> None:
        while True:
            await anyio.sleep(self._membership.lease_seconds / RENEWALS_PER_LEASE)
            await self.report()
