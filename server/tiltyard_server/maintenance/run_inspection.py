"""Reads one run whole, checks it, and salvages what it can if the run is damaged."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from tiltyard_server.archive.journal_store import JournalStore
from tiltyard_server.journal.checked_reads import CheckedReader
from tiltyard_server.journal.entries import CHECKPOINT_EVERY, receipt_key
from tiltyard_server.journal.integrity import Damage, decode_header
from tiltyard_server.maintenance.reading import gather_to_the_end, read_with_retries
from tiltyard_server.runs.notes import read_notes
from tiltyard_server.stores.base import Head, StoreDamaged


class Span(NamedTuple):
    """Consecutive entries as they are stored, and the last one's checkpoint. What is missing is empty."""

    first: int
    entries: list[bytes]
    checkpoint: bytes


class RunDeleted(Exception):
    """The run was deleted while it was being read."""


@dataclass
class RunInspection:
    journals: JournalStore
    run_id: str
    is_revision_intact: Callable[[str], Awaitable[bool]]
    # The first damage that was found.
    fault: str | None = None

    async def read_head(self) -> Head | None:
        """Return None if there is no such run. Raises `Damage` if nothing can be salvaged."""
        head = await self._read_or_salvage_head()
        if head and head.packed:
            await read_with_retries(partial(self.journals.open_packed, self.run_id, head.packed))
        return head

    async def read_spans(self, head: Head) -> AsyncIterator[Span]:
        """Raises `RunDeleted`."""
        # The first commit creates a run, so it is a span alone. Each later span ends at a checkpoint.
        ends = sorted({1, *range(CHECKPOINT_EVERY, head.sequence, CHECKPOINT_EVERY), head.sequence})
        for done, last in zip([0, *ends], ends, strict=False):
            try:
                span = await read_with_retries(partial(self._read_checked_span, done + 1, last))
            except Damage as damage:
                self._record(damage)
                span = await read_with_retries(partial(self._salvage_span, done + 1, last))
            yield span
        try:
            read_notes(head.notes)
        except Damage as damage:
            self._record(damage)

    async def _read_or_salvage_head(self) -> Head | None:
        store, run_id = self.journals.store, self.run_id
        salvage = partial(read_with_retries, partial(store.salvage_head, run_id))
        try:
            head = await read_with_retries(partial(store.head, run_id))
        except Damage as damage:
            self._record(damage)
            if head := await salvage():
                return head
            raise
        if head and not await read_with_retries(partial(self._entry_or_empty, head.sequence)):
            # The sequence may be far too high. One missing entry is enough to keep a copy damaged.
            salvaged = await salvage()
            return head._replace(sequence=min(head.sequence, salvaged.sequence + 1 if salvaged else 1))
        return head

    async def _read_checked_span(self, first: int, last: int) -> Span:
        reader = CheckedReader(self.journals, self.run_id)
        entries = await reader.entries(first, last)
        if first + len(entries) <= last:
            raise RunDeleted
        checkpoint = b"" if last % CHECKPOINT_EVERY else await reader.checkpoint(last, entries[-1])
        if checkpoint is None:
            raise RunDeleted
        await self._check_receipts_and_revisions(entries)
        return Span(first, entries, checkpoint)

    async def _check_receipts_and_revisions(self, entries: list[bytes]) -> None:
        headers = [decode_header(entry) for entry in entries]
        receipts = [receipt_key(header.holder, header.command_id) for header in headers]
        sequences = await gather_to_the_end(
            self.journals.receipt(self.run_id, receipt) for receipt in receipts
        )
        for header, sequence in zip(headers, sequences, strict=True):
            if sequence != header.sequence:
                raise Damage(f"entry {header.sequence} has lost its receipt")
        for id in dict.fromkeys(header.revision for header in headers):
            if not await self.is_revision_intact(id):
                raise Damage(f"its revision {id} is missing or damaged")

    async def _salvage_span(self, first: int, last: int) -> Span:
        entries = await gather_to_the_end(map(self._entry_or_empty, range(first, last + 1)))
        checkpoint = None
        with suppress(StoreDamaged):
            checkpoint = await self.journals.checkpoint(self.run_id, last)
        with suppress(StoreDamaged):
            if not await self.journals.store.head(self.run_id):
                raise RunDeleted
        return Span(first, entries, checkpoint or b"")

    async def _entry_or_empty(self, sequence: int) -> bytes:
        with suppress(StoreDamaged):
            for entry in await self.journals.entries(self.run_id, sequence, sequence):
                return entry
        return b""

    def _record(self, damage: Damage) -> None:
        self.fault = self.fault or str(damage)
