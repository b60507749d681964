"""Goes through a whole store, which may be in use, and finds what is damaged. It writes nothing to it."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple, TypeVar

from tiltyard_server.journal.checked_reads import CheckedReader
from tiltyard_server.journal.entries import CHECKPOINT_EVERY, receipt_key
from tiltyard_server.journal.integrity import DECODE_ERRORS, Damage, Header, decode_header
from tiltyard_server.packs.library import revisions_named_by
from tiltyard_server.packs.stored import is_intact
from tiltyard_server.runs.notes import read_notes
from tiltyard_server.stores.base import Head, Store, StoreUnavailable, pages
from tiltyard_server.stores.contents import FORMAT_KEY, Map

T = TypeVar("T")

RUNS_AT_ONCE = 32


class Span(NamedTuple):
    """Entries of a run as they are stored, and the last one's checkpoint. What is missing is empty."""

    first: int
    entries: list[bytes]
    checkpoint: bytes


# Is given a run's id, its head and all its spans, which it must read to their end.
Visit = Callable[[str, Head, AsyncIterator[Span]], Awaitable[None]]


@dataclass
class Report:
    runs: int = 0
    # The first fault of each, by id.
    damaged_runs: dict[str, str] = field(default_factory=dict)
    damaged_revisions: dict[str, str] = field(default_factory=dict)
    # Those of the damaged runs that could not be read to their end.
    unreadable: set[str] = field(default_factory=set)
    # Runs that were deleted while they were read.
    deleted: set[str] = field(default_factory=set)

    def lines(self) -> list[str]:
        found = ("revision", self.damaged_revisions), ("run", self.damaged_runs)
        return [
            f"The {kind} {id} is damaged: {faults[id]}." for kind, faults in found for id in sorted(faults)
        ]


async def inspect_store(store: Store, visit: Visit | None = None) -> Report:
    inspection = _Inspection(store, visit or _read_through)
    for id in revisions_named_by(await store.get_all(Map.PUBLISHED)):
        await inspection.is_revision_whole(id)
    async for page in pages(store.run_ids):
        for first in range(0, len(page), RUNS_AT_ONCE):
            await asyncio.gather(*map(inspection.inspect_run, page[first : first + RUNS_AT_ONCE]))
    return inspection.report


def header_at(sequence: int, entry: bytes) -> Header | None:
    """None unless the entry can be read, and is of that sequence."""
    with suppress(*DECODE_ERRORS):
        if (header := decode_header(entry)).sequence == sequence:
            return header
    return None


async def _read_through(run_id: str, head: Head, spans: AsyncIterator[Span]) -> None:
    async for _ in spans:
        pass


class _Deleted(Exception):
    pass


class _Inspection:
    def __init__(self, store: Store, visit: Visit) -> None:
        self.report = Report()
        self._store = store
        self._visit = visit
        self._checked_revisions: set[str] = set()
        self._checking_revision = asyncio.Lock()

    async def inspect_run(self, run_id: str) -> None:
        try:
            if head := await self._read(lambda: self._store.head(run_id)):
                await self._visit(run_id, head, self._spans(run_id, head))
                self.report.runs += 1
        except _Deleted:
            self.report.deleted.add(run_id)
            self.report.damaged_runs.pop(run_id, None)
        except Damage as fault:
            self.report.unreadable.add(run_id)
            self.report.damaged_runs[run_id] = str(fault)

    async def is_revision_whole(self, id: str) -> bool:
        async with self._checking_revision:
            if id not in self._checked_revisions:
                data = await self._store.get(Map.REVISIONS, id)
                if data is None or not is_intact(id, data):
                    fault = "it is missing" if data is None else "its bytes have another hash"
                    self.report.damaged_revisions[id] = fault
                self._checked_revisions.add(id)
        return id not in self.report.damaged_revisions

    async def _spans(self, run_id: str, head: Head) -> AsyncIterator[Span]:
        # The first commit makes a run, so it goes alone. Each later span ends where a checkpoint is due.
        ends = sorted({1, *range(CHECKPOINT_EVERY, head.sequence, CHECKPOINT_EVERY), head.sequence})
        for done, last in zip([0, *ends], ends, strict=False):
            yield await self._read(partial(self._span, run_id, done + 1, last))
        try:
            read_notes(head.notes)
            await self._check_head(run_id, head)
        except Damage as fault:
            self.report.damaged_runs.setdefault(run_id, str(fault))

    async def _span(self, run_id: str, first: int, last: int) -> Span:
        store, run = self._store, CheckedReader(self._store, run_id)
        try:
            entries = await run.entries(first, last)
            if first + len(entries) <= last:
                raise _Deleted
            checkpoint = b"" if last % CHECKPOINT_EVERY else await run.checkpoint(last, entries[-1])
            if checkpoint is None:
                raise _Deleted
            await self._check_references(run_id, entries)
            return Span(first, entries, checkpoint)
        except Damage as fault:
            self.report.damaged_runs.setdefault(run_id, str(fault))
        singly = await asyncio.gather(*(store.entries(run_id, at, at) for at in range(first, last + 1)))
        checkpoint = await store.checkpoint(run_id, last)
        if not await store.head(run_id):
            raise _Deleted
        return Span(first, [found[0] if found else b"" for found in singly], checkpoint or b"")

    async def _check_references(self, run_id: str, entries: list[bytes]) -> None:
        headers = [decode_header(entry) for entry in entries]
        keys = [receipt_key(header.holder, header.command_id) for header in headers]
        receipts = await asyncio.gather(*(self._store.receipt(run_id, key) for key in keys))
        for header, receipt in zip(headers, receipts, strict=True):
            if receipt != header.sequence:
                raise Damage(f"entry {header.sequence} has lost its receipt")
        for id in dict.fromkeys(header.revision for header in headers):
            if not await self.is_revision_whole(id):
                raise Damage(f"its revision {id} is missing or damaged")

    async def _check_head(self, run_id: str, head: Head) -> None:
        beyond = head.sequence + 1
        if await self._store.entries(run_id, beyond, beyond):
            now = await self._store.head(run_id)
            if now and now.sequence < beyond:
                raise Damage(f"it has entries after its last sequence, {head.sequence}")

    async def _read(self, read: Callable[[], Awaitable[T]]) -> T:
        """A read that fails twice, on a store that answers in between, has met damage and not an outage."""
        with suppress(StoreUnavailable, *DECODE_ERRORS):
            return await read()
        await self._store.get(Map.SERVER, FORMAT_KEY)
        try:
            return await read()
        except (StoreUnavailable, *DECODE_ERRORS) as error:
            await self._store.get(Map.SERVER, FORMAT_KEY)
            raise Damage(f"the store cannot read it ({error})") from None
