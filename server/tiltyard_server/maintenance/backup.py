"""Copies everything from one store to another. A backup is an embedded store's folder."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress

from tiltyard_server.auth.keys import new_secret
from tiltyard_server.journal.entries import receipt_key
from tiltyard_server.journal.integrity import DECODE_ERRORS, decode_header
from tiltyard_server.maintenance.inspection import Inspection, Sink
from tiltyard_server.maintenance.report import Report
from tiltyard_server.maintenance.run_inspection import Span
from tiltyard_server.settings import CannotStart
from tiltyard_server.stores.base import Commit, CommitResult, Head, Store, StoreUnavailable, pages
from tiltyard_server.stores.contents import (
    COPY_UNFINISHED_KEY,
    GENERATED_ADMIN_KEY,
    TOKEN_SECRET_KEY,
    Map,
    SortedSet,
)

# The owner of every copied run. No node has this id, so any may take the run.
COPY_OWNER = "copy"


async def copy_store(source: Store, target: Store, *, replace_damaged_keys: bool = False) -> Report:
    """Each run is copied as it was at one moment, so `source` may be in use.

    A damaged run is copied with its damage, since what is left of it may still be read or played. After
    an outage `target` stays marked as unfinished.
    """
    if not await target.get(Map.COPY_STATUS, COPY_UNFINISHED_KEY) and await target.run_ids("", 1):
        raise CannotStart("the store to be filled holds runs already; name an empty one")
    await target.put(Map.COPY_STATUS, COPY_UNFINISHED_KEY, b"1")
    async for left_from_earlier_copy in pages(target.run_ids):
        await asyncio.gather(*map(target.delete, left_from_earlier_copy))
    inspection = Inspection(source, _CopyingSink(target))
    report = inspection.report
    # What a run needs is written before the run and removed after it, so one of the two passes has it.
    await inspection.read_maps_and_sets()
    await inspection.read_runs()
    await inspection.read_maps_and_sets()
    for partly_copied in report.unreadable | report.deleted:
        await target.delete(partly_copied)
    if replace_damaged_keys and TOKEN_SECRET_KEY in report.damaged_keys:
        await target.put(Map.SERVER, TOKEN_SECRET_KEY, new_secret())
    if replace_damaged_keys and GENERATED_ADMIN_KEY in report.damaged_keys:
        # The first node that needs one generates it.
        await target.remove(Map.SERVER, GENERATED_ADMIN_KEY)
    await target.remove(Map.COPY_STATUS, COPY_UNFINISHED_KEY)
    return report


class _CopyingSink(Sink):
    def __init__(self, target: Store) -> None:
        self._target = target

    async def put_values(self, map: Map, values: dict[str, bytes]) -> None:
        await asyncio.gather(*(self._target.put(map, key, value) for key, value in values.items()))

    async def add_members(self, sorted_set: SortedSet, members: list[str]) -> None:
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


def _receipt_of(sequence: int, entry: bytes) -> str | None:
    """None unless the entry can be read, and is of that sequence."""
    with suppress(*DECODE_ERRORS):
        if (header := decode_header(entry)).sequence == sequence:
            return receipt_key(header.holder, header.command_id)
    return None
