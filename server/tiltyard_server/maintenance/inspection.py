"""Goes through a whole store, which may be in use, and finds what is damaged. It writes nothing to it."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import contextmanager
from functools import partial

from tiltyard_content.images import is_image_intact
from tiltyard_server.archive.archive import Archive
from tiltyard_server.archive.journal_store import JournalStore
from tiltyard_server.auth.keys import find_damaged_keys
from tiltyard_server.journal.integrity import Damage
from tiltyard_server.maintenance.reading import gather_to_the_end, read_with_retries
from tiltyard_server.maintenance.report import Report
from tiltyard_server.maintenance.run_inspection import RunDeleted, RunInspection, Span
from tiltyard_server.packs.library import revisions_named_by
from tiltyard_server.packs.stored import is_intact
from tiltyard_server.stores.base import Head, Store, pages
from tiltyard_server.stores.contents import FORMAT_KEY, TRANSIENT_MAPS, Map, SortedSet

MAX_RUNS_AT_ONCE = 32
RUN_INDEX = "index of runs"


class Sink:
    """Is given all that an inspection reads. This one drops it, and a backup's writes it to another store."""

    async def put_values(self, map: Map, values: dict[str, bytes]) -> None:
        pass

    async def add_members(self, sorted_set: SortedSet, members: list[str]) -> None:
        pass

    async def add_run(self, run_id: str, head: Head, spans: AsyncIterator[Span]) -> None:
        """It must read `spans` to their end, since that is what checks the run."""
        async for _ in spans:
            pass


async def inspect_store(store: Store, archive: Archive | None = None) -> Report:
    inspection = Inspection(JournalStore(store, archive), Sink())
    await inspection.read_maps_and_sets()
    await inspection.read_runs()
    return inspection.report


class Inspection:
    """Damage goes into the report, and the inspection goes on. An outage ends it with `StoreUnavailable`."""

    def __init__(self, journals: JournalStore, sink: Sink) -> None:
        self.report = Report()
        self._journals = journals
        self._store = journals.store
        self._sink = sink
        self._checked_revisions: set[str] = set()
        self._checked_images: set[str] = set()
        self._checking_revision = asyncio.Lock()

    async def read_maps_and_sets(self) -> None:
        for map in Map:
            if map not in TRANSIENT_MAPS and map is not Map.IMAGES:
                with self._recording_damage(_map_name(map)):
                    await self._read_map(map)
        for sorted_set in SortedSet:
            with self._recording_damage(f"set {sorted_set.value!r}"):
                async for page in _pages_with_retries(partial(self._store.members, sorted_set)):
                    if sorted_set is SortedSet.IMAGES:
                        await self._read_images(page)
                    await self._sink.add_members(sorted_set, page)

    async def read_runs(self) -> None:
        """It also checks the store's file and its keys."""
        store = self._store
        with self._recording_damage("file"):
            await read_with_retries(store.check_file)
        with self._recording_damage("keys"):
            self.report.damaged_keys = await read_with_retries(partial(find_damaged_keys, store))
        # The scan comes first. A run is indexed before it is created, so the index then has all it found.
        unindexed: set[str] = set()
        with self._recording_damage("table of journals"):
            unindexed = await read_with_retries(store.scan_run_ids)
        with self._recording_damage(RUN_INDEX):
            async for page in _pages_with_retries(store.run_ids):
                unindexed.difference_update(page)
                await self._inspect_runs(page)
        is_index_readable = RUN_INDEX not in self.report.damaged_parts
        fault = f"it is missing from the {RUN_INDEX}" if is_index_readable else None
        await self._inspect_runs(sorted(unindexed), fault)

    async def _read_map(self, map: Map) -> None:
        values = await read_with_retries(partial(self._store.get_all, map))
        if map is Map.SERVER and not values.get(FORMAT_KEY, b"1").isdigit():
            # It is not passed on, so a copy can be served: the first node marks it again.
            del values[FORMAT_KEY]
            self.report.damaged_parts["format"] = "its number cannot be read"
        await self._sink.put_values(map, values)
        if map is Map.PUBLISHED:
            for id in sorted(revisions_named_by(values)):
                await self._is_revision_intact(id)

    async def _read_images(self, names: list[str]) -> None:
        """An image never changes, so a backup's second pass reads only the new ones."""
        for name in sorted(set(names) - self._checked_images):
            self._checked_images.add(name)
            with self._recording_damage(f"image {name}"):
                data = await read_with_retries(partial(self._store.get, Map.IMAGES, name))
                if data is None or not is_image_intact(name, data):
                    raise Damage("it is missing" if data is None else "its bytes have another hash")
                await self._sink.put_values(Map.IMAGES, {name: data})

    async def _inspect_runs(self, run_ids: list[str], fault: str | None = None) -> None:
        for first in range(0, len(run_ids), MAX_RUNS_AT_ONCE):
            batch = run_ids[first : first + MAX_RUNS_AT_ONCE]
            await gather_to_the_end(self._inspect_run(run_id, fault) for run_id in batch)

    async def _inspect_run(self, run_id: str, known_fault: str | None) -> None:
        run = RunInspection(self._journals.with_own_cache(), run_id, self._is_revision_intact, known_fault)
        try:
            if not (head := await run.read_head()):
                return
            await self._sink.add_run(run_id, head, run.read_spans(head))
        except RunDeleted:
            self.report.deleted.add(run_id)
        except Damage as damage:
            self.report.unreadable.add(run_id)
            self.report.damaged_runs[run_id] = str(damage)
        else:
            self.report.runs += 1
            if run.fault:
                self.report.damaged_runs[run_id] = run.fault

    async def _is_revision_intact(self, id: str) -> bool:
        async with self._checking_revision:
            if id not in self._checked_revisions:
                try:
                    await self._check_revision(id)
                except Damage as damage:
                    self.report.damaged_revisions[id] = str(damage)
                self._checked_revisions.add(id)
        return id not in self.report.damaged_revisions

    async def _check_revision(self, id: str) -> None:
        data = await read_with_retries(partial(self._store.get, Map.REVISIONS, id))
        if data is None or not is_intact(id, data):
            raise Damage("it is missing" if data is None else "its bytes have another hash")
        # One corrupt revision keeps the whole map from being read, so then the others are saved singly.
        if _map_name(Map.REVISIONS) in self.report.damaged_parts:
            await self._sink.put_values(Map.REVISIONS, {id: data})

    @contextmanager
    def _recording_damage(self, part: str) -> Iterator[None]:
        try:
            yield
        except Damage as damage:
            self.report.damaged_parts.setdefault(part, str(damage))


def _map_name(map: Map) -> str:
    return f"map {map.value!r}"


def _pages_with_retries(read_page: Callable[[str, int], Awaitable[list[str]]]) -> AsyncIterator[list[str]]:
    return pages(lambda after, limit: read_with_retries(partial(read_page, after, limit)))
