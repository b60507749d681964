"""The runs that need a host even with no client: time is running, only the AI plays, or events are unsent.

Such a run is recorded under its node before the commit that makes it so. If that node dies, another adopts
the run without being asked for it.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from itertools import count
from zlib import crc32

import anyio

from tiltyard_protocol.refusal import Refusal
from tiltyard_server.cluster.membership import Membership
from tiltyard_server.limits.cpu_budget import CpuBudget
from tiltyard_server.stores.base import PAGE_SIZE, Store, StoreUnavailable
from tiltyard_server.stores.contents import Map, SortedSet

LEASES_PER_SWEEP = 3
# The share of the CPU for all the games in which no seat is playing.
CPU_SHARE = 0.25

# Gives the run with this id a host.
LoadRun = Callable[[str], Awaitable[object]]


class UnattendedRuns:
    def __init__(self, store: Store, membership: Membership) -> None:
        # By run id, this node's members of the stored set. Each is a node's id, a run's id and a serial
        # number. The number keeps a removal that arrives late from hitting a newer record.
        self.records: dict[str, str] = {}
        self.cpu_budget = CpuBudget(CPU_SHARE)
        self._store = store
        self._membership = membership
        self._serial_numbers = count()
        self._sweep_now = asyncio.Event()

    def record_for(self, run_id: str) -> str:
        """The run counts as recorded from now on. The caller must add the member that this returns."""
        node_id = self._membership.node_id
        if not self.records.get(run_id, "").startswith(node_id):
            self.records[run_id] = f"{node_id} {run_id} {next(self._serial_numbers)}"
        return self.records[run_id]

    async def remove(self, run_id: str) -> None:
        if record := self.records.get(run_id):
            await self._store.remove_member(SortedSet.UNATTENDED_RUNS, record)
            del self.records[run_id]

    def sweep_soon(self) -> None:
        self._sweep_now.set()

    async def keep_adopting_orphans(self, load_run: LoadRun) -> None:
        while True:
            self._sweep_now.clear()
            with suppress(StoreUnavailable):
                await self._sweep(load_run)
            with anyio.move_on_after(self._membership.lease_seconds * LEASES_PER_SWEEP):
                await self._sweep_now.wait()

    async def _sweep(self, load_run: LoadRun) -> None:
        # A dead node's uptime is needed for its runs' clocks, so it stays for as long as it has any.
        nodes_without_runs, after = set(await self._store.get_all(Map.NODE_UPTIMES)), ""
        while page := await self._store.members(SortedSet.UNATTENDED_RUNS, after, PAGE_SIZE):
            node = page[0].partition(" ")[0]
            nodes_without_runs.discard(node)
            if await self._membership.is_live(node):
                # "!" sorts just after the space, so this skips the rest of the node's records.
                after = f"{node}!"
                continue
            orphans = [record for record in page if record.startswith(f"{node} ")]
            await asyncio.gather(
                *(self._adopt(record, load_run) for record in filter(self._is_ours, orphans))
            )
            after = orphans[-1]
        for node in sorted(nodes_without_runs):
            if not await self._membership.is_live(node):
                await self._store.remove(Map.NODE_UPTIMES, node)

    def _is_ours(self, record: str) -> bool:
        """The live nodes divide the orphans among themselves by a hash."""
        own_id = self._membership.node_id
        nodes = sorted(self._membership.live_nodes | {own_id})
        return nodes[crc32(record.encode()) % len(nodes)] == own_id

    async def _adopt(self, record: str, load_run: LoadRun) -> None:
        if await is_loaded_or_gone(load_run, record.split(" ")[1]):
            await self._store.remove_member(SortedSet.UNATTENDED_RUNS, record)


async def is_loaded_or_gone(load_run: LoadRun, run_id: str) -> bool:
    try:
        await load_run(run_id)
    except Refusal as refusal:
        return refusal.code == "not_found"
    return True
