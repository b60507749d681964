"""Copies everything from one store to another. A backup is an embedded store's folder."""

import asyncio
from collections.abc import AsyncIterator
from functools import partial

from tiltyard_server.journal.entries import receipt_key
from tiltyard_server.maintenance.inspection import Report, Span, header_at, inspect_store
from tiltyard_server.settings import CannotStart
from tiltyard_server.stores.base import Commit, CommitResult, Head, Store, StoreUnavailable, pages
from tiltyard_server.stores.contents import COPY_UNFINISHED_KEY, TRANSIENT_MAPS, Map, SortedSet

# The owner of every copied run. No node has this id, so any may take the run.
COPY_OWNER = "copy"


async def copy_store(source: Store, target: Store) -> Report:
    """Each run is copied as it was at one moment, so `source` may be in use.

    A damaged run is copied with its damage, since what is left of it may still be read or played.
    """
    if not await target.get(Map.COPY_STATUS, COPY_UNFINISHED_KEY) and await target.run_ids("", 1):
        raise CannotStart("the store to be filled holds runs already; name an empty one")
    await target.put(Map.COPY_STATUS, COPY_UNFINISHED_KEY, b"1")
    # What a run needs is written before the run and removed after it, so one of the two passes has it.
    await _copy_maps_and_sets(source, target)
    async for left_from_earlier_copy in pages(target.run_ids):
        await asyncio.gather(*map(target.delete, left_from_earlier_copy))
    report = await inspect_store(source, partial(_copy_run, target))
    for partly_copied in report.unreadable | report.deleted:
        await target.delete(partly_copied)
    await _copy_maps_and_sets(source, target)
    await target.remove(Map.COPY_STATUS, COPY_UNFINISHED_KEY)
    return report


async def _copy_maps_and_sets(source: Store, target: Store) -> None:
    for map in Map:
        if map not in TRANSIENT_MAPS:
            values = await source.get_all(map)
            await asyncio.gather(*(target.put(map, key, value) for key, value in values.items()))
    for sorted_set in SortedSet:
        async for page in pages(partial(source.members, sorted_set)):
            await asyncio.gather(*(target.add_member(sorted_set, member) for member in page))


async def _copy_run(target: Store, run_id: str, head: Head, spans: AsyncIterator[Span]) -> None:
    receipts: set[str] = set()
    async for span in spans:
        commits = []
        for sequence, entry in enumerate(span.entries, span.first):
            header = header_at(sequence, entry)
            receipt = receipt_key(header.holder, header.command_id) if header else ""
            if not receipt or receipt in receipts:
                # A damaged entry needs a unique receipt too. Real ones have a space, so this equals none.
                receipt = str(sequence)
            receipts.add(receipt)
            commits.append(Commit(run_id, COPY_OWNER, sequence, entry, receipt))
        last = commits[-1]
        last.checkpoint, last.notes = span.checkpoint, head.notes if last.sequence == head.sequence else {}
        if set(await asyncio.gather(*map(target.commit, commits))) != {CommitResult.COMMITTED}:
            raise StoreUnavailable(f"something else is writing to the run {run_id}")
