"""Reads, rewrites and deletes journals wherever they are: loose, packed in the store, or in the archive.

A journal is always whole in one of those places, and the store says in which. Each move is one `rewrite`.
"""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar

from cachetools import TTLCache

from tiltyard_server.archive.archive import Archive
from tiltyard_server.archive.compression import MAX_JOURNAL_BYTES, compress, decompress, size_of
from tiltyard_server.archive.queue import QueuedRun
from tiltyard_server.environment import Environment
from tiltyard_server.limits.long_jobs import LongJobs
from tiltyard_server.monitoring.logs import log
from tiltyard_server.monitoring.meters import meters
from tiltyard_server.stores.base import (
    ArchiveUnavailable,
    CannotWrite,
    Head,
    IsPacked,
    LooseJournal,
    PackedJournal,
    Store,
    StoreDamaged,
    StoreUnavailable,
)
from tiltyard_server.stores.contents import ARCHIVE_KEY, Map, SortedSet

T = TypeVar("T")

CACHE_SECONDS = 60
# An object stays this long after its run has come back from the archive, in case a failover undoes that.
UNWANTED_SECONDS = 3600


class JournalStore:
    def __init__(
        self,
        store: Store,
        archive: Archive | None = None,
        jobs: LongJobs | None = None,
        environment: Environment | None = None,
    ) -> None:
        self.store = store
        self.archive = archive
        self.jobs = jobs or LongJobs()
        self._environment = environment or Environment()
        # By the name of the packed journal.
        self.cache: TTLCache[str, LooseJournal] = TTLCache(
            MAX_JOURNAL_BYTES, CACHE_SECONDS, getsizeof=size_of
        )

    def with_own_cache(self) -> "JournalStore":
        """For reading one run whole. Large runs that shared a cache would keep evicting one another."""
        return JournalStore(self.store, self.archive, self.jobs, self._environment)

    async def entries(self, run_id: str, first: int, last: int) -> list[bytes]:
        read = partial(self.store.entries, run_id, first, last)
        return await self._read(
            run_id, read, lambda journal: journal.entries[max(first - 1, 0) : max(last, 0)]
        )

    async def checkpoint(self, run_id: str, sequence: int) -> bytes | None:
        read = partial(self.store.checkpoint, run_id, sequence)
        return await self._read(run_id, read, lambda journal: journal.checkpoints.get(sequence))

    async def receipt(self, run_id: str, receipt: str) -> int | None:
        read = partial(self.store.receipt, run_id, receipt)
        return await self._read(run_id, read, lambda journal: journal.sequences_by_receipt.get(receipt))

    async def pack(self, run_id: str, head: Head, journal: LooseJournal) -> bool:
        """Return False if the run has changed since `head`."""
        data = await self.jobs.run_in_thread(compress, journal)
        name = f"{head.sequence}-{self._environment.new_id()}"
        is_packed = await self.store.rewrite(run_id, head, PackedJournal(name, data))
        meters.runs_packed += is_packed
        return is_packed

    async def move_to_archive(self, run_id: str, summarise: Callable[[Head], Awaitable[bytes]]) -> bool:
        """Return whether there is nothing left to move. The summary stays in the store."""
        head, packed = await self.store.head(run_id), await self.store.packed(run_id)
        if not (self.archive and head and packed and packed.data):
            return True
        archived = PackedJournal(packed.name, summary=await summarise(head))
        await self.archive.put(run_id, packed.name, packed.data)
        if await self.store.rewrite(run_id, head._replace(packed=packed.name), archived):
            return True
        await self._discard(run_id, packed.name, UNWANTED_SECONDS)
        return False

    async def unpack(self, run_id: str, head: Head) -> None:
        """Only a loose journal takes commits. Its game then no longer depends on the archive."""
        journal = await self.open_packed(run_id, head.packed)
        await self._discard(run_id, head.packed, UNWANTED_SECONDS)
        if not (journal and await self.store.rewrite(run_id, head, journal)):
            raise StoreUnavailable("the run has changed")
        self.cache.pop(head.packed, None)

    async def delete(self, run_id: str) -> None:
        packed = None
        with suppress(StoreDamaged):
            packed = await self.store.packed(run_id)
        if packed:
            # This record is for a crash just after the deletion. A full store must delete without it.
            with suppress(CannotWrite):
                await self._discard(run_id, packed.name, UNWANTED_SECONDS)
        await self.store.delete(run_id)
        if packed:
            await self._discard_now(run_id, packed.name)

    async def open_packed(self, run_id: str, name: str) -> LooseJournal | None:
        """Return None if the run no longer has that packed journal. Do not change the result."""
        if journal := self.cache.get(name):
            return journal
        load = partial(self.jobs.run_shared, name, partial(self._load, run_id, name))
        if self.archive and self.jobs.long_reads.has_slot:
            # The result is left to the cache, so that the reads which then wait for a slot hold no memory.
            async with self.jobs.long_reads.without_slot():
                await load()
        return self.cache.get(name) or await load()

    async def _read(
        self, run_id: str, read_loose: Callable[[], Awaitable[T]], read_packed: Callable[[LooseJournal], T]
    ) -> T:
        while True:
            try:
                return await read_loose()
            except IsPacked as packed:
                name = packed.name
            if journal := await self.open_packed(run_id, name):
                return read_packed(journal)

    async def _load(self, run_id: str, name: str) -> LooseJournal | None:
        packed = await self.store.packed(run_id)
        if not packed or packed.name != name:
            return None
        data = packed.data or await self._fetch(run_id, name)
        if data is None:
            if await self.store.packed(run_id) == packed:
                raise StoreDamaged("its packed journal is missing from the archive")
            return None
        journal = self.cache[name] = await self.jobs.run_in_thread(decompress, data, LooseJournal)
        return journal

    async def _fetch(self, run_id: str, name: str) -> bytes | None:
        if self.archive:
            return await self.archive.get(run_id, name)
        if await self.store.get(Map.SERVER, ARCHIVE_KEY):
            raise ArchiveUnavailable("the run is in an archive, and this node was given none")
        raise StoreDamaged("its packed journal is missing")

    async def _discard(self, run_id: str, name: str, delay: float) -> None:
        """Have the archive's object deleted, unless the run still needs it by then."""
        queued = QueuedRun(SortedSet.ARCHIVING_QUEUE, self._environment.now() + delay, run_id, name)
        await self.store.add_member(*queued.member)

    async def _discard_now(self, run_id: str, name: str) -> None:
        with suppress(StoreUnavailable):
            return await self._discard(run_id, name, 0)
        try:
            if self.archive:
                await self.archive.delete(run_id, name)
        except StoreUnavailable as error:
            log.warning("The archive may keep an object of the deleted run %s: %s", run_id, error)
