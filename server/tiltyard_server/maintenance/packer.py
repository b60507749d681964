"""Packs the runs that have finished or are not used, and queues them for the archive."""

import asyncio
from contextlib import suppress

import anyio

from tiltyard_server.archive.queue import QueuedRun
from tiltyard_server.journal.checked_reads import CheckedReader
from tiltyard_server.journal.entries import decode_entry
from tiltyard_server.maintenance.packing import pack_run
from tiltyard_server.maintenance.queue_worker import QueueWorker
from tiltyard_server.runs.notes import read_notes
from tiltyard_server.stores.base import Head, StoreUnavailable, pages
from tiltyard_server.stores.contents import ARCHIVE_KEY, QUEUED_KEY, Map, SortedSet


class Packer(QueueWorker):
    queue = SortedSet.PACKING_QUEUE
    runs_at_once = 8

    async def keep_queueing_all_runs(self) -> None:
        """It does so once for a store of format 1, for a copy, and for a store that gets an archive."""
        while True:
            with suppress(StoreUnavailable):
                archive_id = await self._store.get(Map.SERVER, ARCHIVE_KEY) or b"no archive"
                if self._membership.is_leader and await self._store.get(Map.SERVER, QUEUED_KEY) != archive_id:
                    async for run_ids in pages(self._store.run_ids):
                        members = [QueuedRun(self.queue, 0, run_id).member for run_id in run_ids]
                        await asyncio.gather(*(self._store.add_member(*one) for one in members))
                    await self._store.put(Map.SERVER, QUEUED_KEY, archive_id)
            await anyio.sleep(self._round_seconds)

    async def _work_one_round(self) -> None:
        self._journals.cache.expire()
        await super()._work_one_round()

    async def _work_on_run(self, queued: QueuedRun) -> float | None:
        run_id = queued.run_id
        if not (head := await self._store.head(run_id)):
            return None
        if not head.packed:
            if (due := await self._due_time(run_id, head)) > self._now():
                return due
            if not await pack_run(self._journals, run_id, head):
                return due
        # The store is asked, since this node may have started before it had an archive.
        if await self._store.get(Map.SERVER, ARCHIVE_KEY):
            await self._store.add_member(*QueuedRun(SortedSet.ARCHIVING_QUEUE, self._now(), run_id).member)
        return None

    async def _due_time(self, run_id: str, head: Head) -> float:
        notes = read_notes(head.notes)
        if notes.finished_at is not None:
            return notes.finished_at / 1000 + self._settings.pack_finished_seconds
        newest = await CheckedReader(self._journals, run_id).entries(head.sequence, head.sequence)
        used_at = max([notes.used_at, *(decode_entry(entry).milliseconds for entry in newest)])
        return used_at / 1000 + self._settings.pack_unused_seconds
