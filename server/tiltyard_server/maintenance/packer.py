"""Packs the runs that have finished or are not used, and moves them to the archive.

A run leaves the queue only when its work is done, and any step can be repeated. So a crash loses no work.
"""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import anyio

from tiltyard_server.archive.journal_store import JournalStore
from tiltyard_server.archive.queue import BUCKETS, QueuedRun, pages_due
from tiltyard_server.journal.checked_reads import CheckedReader
from tiltyard_server.journal.entries import decode_entry
from tiltyard_server.journal.integrity import Damage
from tiltyard_server.maintenance.packing import pack_run
from tiltyard_server.monitoring.logs import log
from tiltyard_server.monitoring.meters import meters
from tiltyard_server.refusals import NeedsNewerRelease
from tiltyard_server.runs.context import RunContext
from tiltyard_server.runs.notes import read_notes
from tiltyard_server.stores.base import Head, StoreDamaged, StoreUnavailable, pages
from tiltyard_server.stores.contents import ARCHIVE_KEY, QUEUED_KEY, Map, SortedSet

MIN_ROUND_SECONDS, MAX_ROUND_SECONDS = 0.1, 5
# Work that has failed waits this many rounds, so that it does not hold up the rest.
RETRY_ROUNDS = 10
MAX_RUNS_AT_ONCE = 8


class Packer:
    def __init__(self, journals: JournalStore, context: RunContext) -> None:
        self._journals = journals
        self._store = journals.store
        self._settings = settings = context.settings
        self._membership = context.membership
        self._now = context.environment.now
        shortest = min(settings.pack_finished_seconds, settings.pack_unused_seconds)
        self._round_seconds = min(max(shortest / 4, MIN_ROUND_SECONDS), MAX_ROUND_SECONDS)
        # The archive is not tried again in the same round, since each try may have to time out.
        self._has_archive_failed = False

    async def keep_packing(self) -> None:
        while True:
            await anyio.sleep(self._round_seconds)
            self._has_archive_failed = False
            self._journals.cache.expire()
            with suppress(StoreUnavailable):
                if await self._can_finish_work():
                    await self._work_through_buckets()

    async def keep_queueing_all_runs(self) -> None:
        """It does so once for a store of format 1, for a copy, and for a store that gets an archive."""
        while True:
            await anyio.sleep(self._round_seconds)
            with suppress(StoreUnavailable):
                archive_id = await self._store.get(Map.SERVER, ARCHIVE_KEY) or b"no archive"
                if self._membership.is_leader and await self._store.get(Map.SERVER, QUEUED_KEY) != archive_id:
                    async for run_ids in pages(self._store.run_ids):
                        await asyncio.gather(*(self._queue(QueuedRun(0, run_id)) for run_id in run_ids))
                    await self._store.put(Map.SERVER, QUEUED_KEY, archive_id)

    async def keep_checking_archive(self) -> None:
        """It claims the archive, and logs when it stops and starts working."""
        archive, was_up = self._journals.archive, True
        while archive:
            try:
                await archive.claim()
                await archive.require_mark()
            except StoreUnavailable as error:
                if was_up:
                    log.error("Packed runs stay in the store, and archived ones cannot be read: %s", error)
                was_up = False
            else:
                if not was_up:
                    log.info("The archive works again")
                was_up = True
            await anyio.sleep(self._round_seconds * RETRY_ROUNDS)

    async def _can_finish_work(self) -> bool:
        """A node that was started before the store had an archive leaves the work to the newer ones."""
        return bool(self._journals.archive) or not await self._store.get(Map.SERVER, ARCHIVE_KEY)

    async def _work_through_buckets(self) -> None:
        own_id = self._membership.node_id
        nodes = sorted(self._membership.live_nodes | {own_id})
        buckets = range(nodes.index(own_id), BUCKETS, len(nodes))
        async for members in pages_due(self._store, buckets, self._now(), MAX_RUNS_AT_ONCE):
            await asyncio.gather(*map(self._work_on, members))

    async def _work_on(self, member: str) -> None:
        try:
            queued = QueuedRun.parse(member)
        except ValueError:
            await self._store.remove_member(SortedSet.PACKING_QUEUE, member)
            return
        due: float | None = self._now() + self._round_seconds * RETRY_ROUNDS
        try:
            due = await (self._delete_unwanted(queued) if queued.unwanted else self._pack(queued.run_id))
        except (Damage, StoreDamaged) as damage:
            log.error("The run %s is not packed, since it is damaged: %s", queued.run_id, damage)
            due = None
        except (StoreUnavailable, NeedsNewerRelease):
            pass
        # A full store keeps the old member, and packing goes on, since that frees memory.
        with suppress(StoreUnavailable):
            if due is not None:
                await self._queue(queued._replace(due=max(due, self._now() + self._round_seconds)))
            await self._store.remove_member(SortedSet.PACKING_QUEUE, member)

    async def _pack(self, run_id: str) -> float | None:
        """Return when to look at the run again, if ever."""
        if not (head := await self._store.head(run_id)):
            return None
        if not head.packed:
            if (due := await self._due_time(run_id, head)) > self._now():
                return due
            if not await pack_run(self._journals, run_id, head):
                return due
        if not self._journals.archive:
            return None
        with self._using_archive():
            return None if await self._journals.move_to_archive(run_id) else self._now()

    async def _delete_unwanted(self, queued: QueuedRun) -> None:
        """A run never has the same name again, so nobody can come to need the object after this check."""
        archive, packed = self._journals.archive, await self._store.packed(queued.run_id)
        if archive and not (packed and packed.name == queued.unwanted):
            with self._using_archive():
                await archive.delete(queued.run_id, queued.unwanted)

    @contextmanager
    def _using_archive(self) -> Iterator[None]:
        if self._has_archive_failed:
            raise StoreUnavailable("the archive has just failed")
        try:
            yield
        except StoreDamaged:
            raise
        except StoreUnavailable:
            self._has_archive_failed = True
            meters.archive_failures += 1
            raise

    async def _due_time(self, run_id: str, head: Head) -> float:
        notes = read_notes(head.notes)
        if notes.finished_at is not None:
            return notes.finished_at / 1000 + self._settings.pack_finished_seconds
        newest = await CheckedReader(self._journals, run_id).entries(head.sequence, head.sequence)
        used_at = max([notes.used_at, *(decode_entry(entry).milliseconds for entry in newest)])
        return used_at / 1000 + self._settings.pack_unused_seconds

    async def _queue(self, queued: QueuedRun) -> None:
        await self._store.add_member(*queued.member)
