"""Copies everything from one store to another. A backup is an embedded store's folder."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from itertools import compress

from tiltyard_protocol.refusal import Refusal
from tiltyard_server.archive.archive import Archive
from tiltyard_server.archive.journal_store import JournalStore
from tiltyard_server.auth.keys import new_secret
from tiltyard_server.events.feed import read_event
from tiltyard_server.events.outbox import unsent_events
from tiltyard_server.journal.entries import receipt_key
from tiltyard_server.journal.integrity import DECODE_ERRORS, Damage, decode_header
from tiltyard_server.maintenance.inspection import Inspection, Sink
from tiltyard_server.maintenance.packing import archive_run, pack_run
from tiltyard_server.maintenance.report import Report
from tiltyard_server.maintenance.run_inspection import Span
from tiltyard_server.packs.library import Library
from tiltyard_server.settings import CannotStart
from tiltyard_server.stores.base import (
    Commit,
    CommitResult,
    Head,
    Store,
    StoreDamaged,
    StoreUnavailable,
    pages,
)
from tiltyard_server.stores.contents import (
    ARCHIVE_CLAIM_KEY,
    ARCHIVE_KEY,
    ATTENDANCE_NOTE,
    CLOCKS_NOTE,
    COPY_UNFINISHED_KEY,
    FINISHED_NOTE,
    GENERATED_ADMIN_KEY,
    INDEXED_KEY,
    QUEUED_KEY,
    SERVICE_TIME_KEY,
    TOKEN_SECRET_KEY,
    WEBHOOK_KEY,
    Map,
    SortedSet,
)

# The owner of every copied run. No node has this id, so any may take the run.
COPY_OWNER = "copy"
# A copy has an archive of its own, or none.
UNCOPIED_KEYS = ARCHIVE_KEY, ARCHIVE_CLAIM_KEY, QUEUED_KEY


async def copy_store(
    source: Store,
    target: Store,
    *,
    source_archive: Archive | None = None,
    target_archive: Archive | None = None,
    replace_damaged_keys: bool = False,
) -> Report:
    """Each run is copied as it was at one moment, so `source` may be in use.

    A damaged run is copied with its damage, since what is left of it may still be read or played. After
    an outage `target` stays marked as unfinished. The copy shares no object with `source_archive`.
    """
    if not await target.get(Map.COPY_STATUS, COPY_UNFINISHED_KEY) and await target.run_ids("", 1):
        raise CannotStart("the store to be filled holds runs already; name an empty one")
    await target.put(Map.COPY_STATUS, COPY_UNFINISHED_KEY, b"1")
    target_journals = JournalStore(target, target_archive)
    if target_archive:
        await target_archive.claim()
    async for left_from_earlier_copy in pages(target.run_ids):
        await asyncio.gather(*map(target_journals.delete, left_from_earlier_copy))
    # A store that has been served, and whose runs were deleted, may still have these.
    await target.remove_members_before(SortedSet.EVENTS, "~")
    for key in INDEXED_KEY, QUEUED_KEY, SERVICE_TIME_KEY, WEBHOOK_KEY:
        await target.remove(Map.SERVER, key)
    sink = _CopyingSink(source, target_journals)
    inspection = Inspection(JournalStore(source, source_archive), sink)
    report = inspection.report
    # What a run needs is written before the run and removed after it, so one of the two passes has it.
    await inspection.read_maps_and_sets()
    await inspection.read_runs()
    sink.has_copied_runs = True
    await inspection.read_maps_and_sets()
    for partly_copied in report.unreadable | report.deleted:
        await target_journals.delete(partly_copied)
    if replace_damaged_keys and TOKEN_SECRET_KEY in report.damaged_keys:
        await target.put(Map.SERVER, TOKEN_SECRET_KEY, new_secret())
    if replace_damaged_keys and GENERATED_ADMIN_KEY in report.damaged_keys:
        # The first node that needs one generates it.
        await target.remove(Map.SERVER, GENERATED_ADMIN_KEY)
    await target.remove(Map.COPY_STATUS, COPY_UNFINISHED_KEY)
    return report


class _CopyingSink(Sink):
    def __init__(self, source: Store, target: JournalStore) -> None:
        self.has_copied_runs = False
        self._source = source
        self._target_journals = target
        self._target = target.store
        self._target_library = Library(target.store, target.jobs, time.time)
        self._last_early_event = ""

    async def put_values(self, map: Map, values: dict[str, bytes]) -> None:
        if map is Map.SERVER:
            values = {key: value for key, value in values.items() if key not in UNCOPIED_KEYS}
        if self.has_copied_runs:
            # Timers are charged up to these counts, and must not be for the time that the copy took.
            values = {
                key: value
                for key, value in values.items()
                if map is not Map.NODE_UPTIMES and (map, key) != (Map.SERVER, SERVICE_TIME_KEY)
            }
        await asyncio.gather(*(self._target.put(map, key, value) for key, value in values.items()))

    async def add_members(self, sorted_set: SortedSet, members: list[str]) -> None:
        if sorted_set in (SortedSet.PACKING_QUEUE, SortedSet.ARCHIVING_QUEUE):
            # The first node that serves the copy queues all its runs.
            return
        if sorted_set is SortedSet.EVENTS and not self.has_copied_runs:
            self._last_early_event = members[-1]
        elif sorted_set is SortedSet.EVENTS:
            late = [member for member in members if member > self._last_early_event]
            members = list(compress(late, await asyncio.gather(*map(self._is_caused_in_copy, late))))
        await asyncio.gather(*(self._target.add_member(sorted_set, member) for member in members))

    async def add_run(self, run_id: str, head: Head, spans: AsyncIterator[Span]) -> None:
        receipts: set[str] = set()
        async for span in spans:
            commits = []
            for sequence, entry in enumerate(span.entries, span.first):
                receipt = _receipt_of(sequence, entry)
                if not receipt or receipt in receipts:
                    # A damaged entry needs a unique receipt too. Real ones have a space, so this equals none.
                    receipt = str(sequence)
                receipts.add(receipt)
                commits.append(Commit(run_id, COPY_OWNER, sequence, entry, receipt))
            last = commits[-1]
            last.checkpoint = span.checkpoint
            last.notes = head.notes if last.sequence == head.sequence else {}
            if set(await asyncio.gather(*map(self._target.commit, commits))) != {CommitResult.COMMITTED}:
                raise StoreUnavailable(f"something else is writing to the run {run_id}")
        has_timers = FINISHED_NOTE not in head.notes and head.notes.keys() & {CLOCKS_NOTE, ATTENDANCE_NOTE}
        if has_timers or unsent_events(head.notes):
            # Its own record or wake-up may have come and gone between the two passes.
            await self._target.add_member(SortedSet.UNATTENDED_RUNS, f"{COPY_OWNER} {run_id} 0")
        if head.packed:
            # A store that fits the packed runs may be far too small for them when they are loose.
            with suppress(Damage, Refusal):
                await pack_run(self._target_journals, run_id, Head(head.sequence, {}, COPY_OWNER))
                await archive_run(self._target_journals, self._target_library, run_id)

    async def _is_caused_in_copy(self, member: str) -> bool:
        """An event of a commit that came too late for the copy would announce a result that it lacks."""
        if not (event := read_event(member)):
            return True
        with suppress(StoreDamaged):
            if copied := await self._target.head(event.run_id):
                return copied.sequence >= event.sequence
            return not await self._source.head(event.run_id)
        return True


def _receipt_of(sequence: int, entry: bytes) -> str | None:
    """None unless the entry can be read, and is of that sequence."""
    with suppress(*DECODE_ERRORS):
        if (header := decode_header(entry)).sequence == sequence:
            return receipt_key(header.holder, header.command_id)
    return None
