"""Reads a run's entries and checkpoints as stored bytes, and raises `Damage` unless they are intact."""

from typing import NamedTuple

from tiltyard_server.archive.journal_store import JournalStore
from tiltyard_server.journal import integrity
from tiltyard_server.journal.entries import CHECKPOINT_EVERY
from tiltyard_server.journal.integrity import Damage


class CheckedReader(NamedTuple):
    """A run may grow or be deleted between two reads, and neither is damage."""

    journals: JournalStore
    run_id: str

    async def entries(self, first: int, last: int) -> list[bytes]:
        """The entries from `first` to `last` that the run has reached. A deleted run has none."""
        journals, run_id = self
        found = await journals.entries(run_id, first, last)
        if first + len(found) <= last:
            last = min(last, await self._last_sequence())
            found = await journals.entries(run_id, first, last)
        needs_previous = found and first > 1 and not integrity.has_valid_checksum(run_id, found[0])
        previous = await journals.entries(run_id, first - 1, first - 1) if needs_previous else []
        try:
            integrity.check_entries(run_id, first, last, found, previous[0] if previous else b"")
        except Damage:
            if await self._last_sequence():
                raise
            return []
        return found

    async def checkpoint(self, sequence: int, entry: bytes) -> bytes | None:
        """`entry` is that of the same sequence, from `entries`. A deleted run has no checkpoint."""
        journals, run_id = self
        found = await journals.checkpoint(run_id, sequence) or b""
        try:
            if integrity.has_valid_checksum(run_id, entry):
                integrity.check_checkpoint(sequence, found, entry)
            else:
                before = sequence - CHECKPOINT_EVERY
                earlier = await journals.checkpoint(run_id, before) or b""
                since = await self.entries(before + 1, sequence)
                integrity.check_format_1_checkpoint(sequence, found, earlier, since)
        except Damage:
            if await self._last_sequence():
                raise
            return None
        return found

    async def _last_sequence(self) -> int:
        head = await self.journals.store.head(self.run_id)
        return head.sequence if head else 0
