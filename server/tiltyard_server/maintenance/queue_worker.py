"""Works through this node's share of a queue of runs, in rounds.

A run leaves the queue only when its work is done, and any step can be repeated. So a crash loses no work.
"""

import asyncio
from abc import ABC, abstractmethod
from contextlib import suppress

import anyio

from tiltyard_protocol.refusal import Refusal
from tiltyard_server.archive.journal_store import JournalStore
from tiltyard_server.archive.queue import BUCKETS, QueuedRun, pages_due
from tiltyard_server.journal.integrity import Damage
from tiltyard_server.monitoring.logs import log
from tiltyard_server.refusals import NeedsNewerRelease
from tiltyard_server.runs.context import RunContext
from tiltyard_server.stores.base import StoreDamaged, StoreUnavailable
from tiltyard_server.stores.contents import SortedSet

MIN_ROUND_SECONDS, MAX_ROUND_SECONDS = 0.1, 5
# Work that has failed waits this many rounds, so that it does not hold up the rest.
RETRY_ROUNDS = 10


class QueueWorker(ABC):
    queue: SortedSet
    runs_at_once: int

    def __init__(self, journals: JournalStore, context: RunContext) -> None:
        self._journals = journals
        self._store = journals.store
        self._settings = settings = context.settings
        self._membership = context.membership
        self._now = context.environment.now
        shortest = min(settings.pack_finished_seconds, settings.pack_unused_seconds)
        self._round_seconds = min(max(shortest / 4, MIN_ROUND_SECONDS), MAX_ROUND_SECONDS)

    async def keep_working(self) -> None:
        while True:
            await anyio.sleep(self._round_seconds)
            with suppress(StoreUnavailable):
                await self._work_one_round()

    @abstractmethod
    async def _work_on_run(self, queued: QueuedRun) -> float | None:
        """Return when to look at the run again, if ever."""

    async def _work_one_round(self) -> None:
        own_id = self._membership.node_id
        nodes = sorted(self._membership.live_nodes | {own_id})
        buckets = range(nodes.index(own_id), BUCKETS, len(nodes))
        async for members in pages_due(self._store, self.queue, buckets, self._now(), self.runs_at_once):
            await self._work_on_page(members)

    async def _work_on_page(self, members: list[str]) -> None:
        await asyncio.gather(*map(self._work_on_member, members))

    async def _work_on_member(self, member: str) -> None:
        try:
            queued = QueuedRun.parse(self.queue, member)
        except ValueError:
            await self._store.remove_member(self.queue, member)
            return
        due: float | None = self._now() + self._round_seconds * RETRY_ROUNDS
        try:
            due = await self._work_on_run(queued)
        except (Damage, StoreDamaged) as damage:
            log.error("The run %s stays as it is, since it is damaged: %s", queued.run_id, damage)
            due = None
        except (StoreUnavailable, NeedsNewerRelease):
            pass
        except Refusal as refusal:
            # The run may have been deleted meanwhile.
            if refusal.code != "not_found":
                log.error("The run %s stays as it is: %s", queued.run_id, refusal.message)
            due = None
        except Exception:
            log.exception("The run %s could not be packed or archived", queued.run_id)
        # A full store keeps the old member, and the work goes on, since that frees memory.
        with suppress(StoreUnavailable):
            if due is not None:
                later = queued._replace(due=max(due, self._now() + self._round_seconds))
                await self._store.add_member(*later.member)
            await self._store.remove_member(self.queue, member)
