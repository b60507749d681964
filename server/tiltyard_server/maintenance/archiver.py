"""Moves packed journals to the archive, and deletes the objects that no run needs.

It has a queue of its own, so that a slow archive does not hold up packing.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import anyio

from tiltyard_server.archive.journal_store import JournalStore
from tiltyard_server.archive.queue import QueuedRun
from tiltyard_server.maintenance.packing import archive_run
from tiltyard_server.maintenance.queue_worker import RETRY_ROUNDS, QueueWorker
from tiltyard_server.monitoring.logs import log
from tiltyard_server.monitoring.meters import meters
from tiltyard_server.packs.library import Library
from tiltyard_server.runs.context import RunContext
from tiltyard_server.stores.base import ArchiveUnavailable, StoreUnavailable
from tiltyard_server.stores.contents import ARCHIVE_KEY, Map, SortedSet


@dataclass
class _Health:
    """Counts the failures of one use of the archive, and logs when they begin and end."""

    failure: str
    recovery: str
    is_failing: bool = False

    @contextmanager
    def recording(self) -> Iterator[None]:
        try:
            yield
        except ArchiveUnavailable as error:
            meters.archive_failures += 1
            if not self.is_failing:
                log.error("%s: %s", self.failure, error)
            self.is_failing = True
            raise
        if self.is_failing:
            log.info("%s", self.recovery)
        self.is_failing = False


class Archiver(QueueWorker):
    queue = SortedSet.ARCHIVING_QUEUE
    # More than for packing, since nearly all of the time goes on waiting for the archive.
    runs_at_once = 32

    def __init__(self, journals: JournalStore, library: Library, context: RunContext) -> None:
        super().__init__(journals, context)
        self._archive = journals.archive
        self._library = library
        self._checks = _Health("The archive cannot be used", "The archive can be used again")
        self._writes = _Health("Packed runs wait in the store", "Packed runs move to the archive again")

    async def keep_checking_archive(self) -> None:
        """It also claims the archive."""
        while self._archive:
            with suppress(StoreUnavailable), self._checks.recording():
                await self._archive.claim()
                await self._archive.require_ownership()
            await anyio.sleep(self._round_seconds * RETRY_ROUNDS)

    async def _work_on_page(self, members: list[str]) -> None:
        if not self._archive and await self._store.get(Map.SERVER, ARCHIVE_KEY):
            raise StoreUnavailable("this node was given no archive, so its share waits until it is restarted")
        if self._archive and self._writes.is_failing:
            # So an outage costs one request a round, however many runs wait.
            with self._checks.recording():
                await self._archive.require_ownership()
        await super()._work_on_page(members)

    async def _work_on_run(self, queued: QueuedRun) -> float | None:
        if not self._archive:
            return None
        if not queued.unwanted:
            with self._writes.recording():
                return (
                    None if await archive_run(self._journals, self._library, queued.run_id) else self._now()
                )
        # A run never has the same name again, so nobody can come to need the object after this check.
        packed = await self._store.packed(queued.run_id)
        if not (packed and packed.name == queued.unwanted):
            with self._writes.recording():
                await self._archive.delete(queued.run_id, queued.unwanted)
        return None
