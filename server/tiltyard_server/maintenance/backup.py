"""Copies everything from one store to another. A backup is an embedded store's folder."""

import asyncio
from collections.abc import AsyncIterator
from functools import partial

from tiltyard_server.cluster.unattended import PULSES, RESTLESS
from tiltyard_server.journal.entries import receipt_key
from tiltyard_server.maintenance.inspection import Report, Span, header_at, inspect_store
from tiltyard_server.maintenance.retention import PLACES
from tiltyard_server.matches.lobby import LOBBY
from tiltyard_server.packs.library import FOLDERS_SEEN, PUBLISHED
from tiltyard_server.packs.stored import REVISIONS
from tiltyard_server.settings import CannotStart
from tiltyard_server.stores import COPYING
from tiltyard_server.stores.base import Commit, Head, Store, StoreUnavailable, Verdict, pages

SHELVES = "server", REVISIONS, PUBLISHED, FOLDERS_SEEN, PULSES, PLACES
LISTS = RESTLESS, LOBBY, PLACES
# No node has this id, so any may take a copied run.
NOBODY = "copy"


async def copy_store(source: Store, target: Store) -> Report:
    """Each run is copied as it was at one moment, so `source` may be in use.

    A damaged run is copied with its damage, since what is left of it may still be read or played.
    """
    if not await target.get(*COPYING) and await target.runs("", 1):
        raise CannotStart("the store to be filled holds runs already; name an empty one")
    await target.put(*COPYING, b"1")
    # What a run needs is written before it and removed after, so one of the two passes has it.
    await _copy_the_rest(source, target)
    async for left_over in pages(target.runs):
        await asyncio.gather(*map(target.delete, left_over))
    report = await inspect_store(source, partial(_copy_run, target))
    for partly_copied in report.unreadable | report.deleted:
        await target.delete(partly_copied)
    await _copy_the_rest(source, target)
    await target.remove(*COPYING)
    return report


async def _copy_the_rest(source: Store, target: Store) -> None:
    for shelf in SHELVES:
        shelved = await source.get_all(shelf)
        await asyncio.gather(*(target.put(shelf, name, value) for name, value in shelved.items()))
    for name in LISTS:
        async for page in pages(partial(source.listed, name)):
            await asyncio.gather(*(target.enlist(name, item) for item in page))


async def _copy_run(target: Store, run_id: str, head: Head, spans: AsyncIterator[Span]) -> None:
    receipts: set[str] = set()
    async for span in spans:
        commits = []
        for sequence, entry in enumerate(span.entries, span.first):
            header = header_at(sequence, entry)
            receipt = receipt_key(header.holder, header.command_id) if header else ""
            if not receipt or receipt in receipts:
                # Every commit needs a receipt of its own. No command's lacks a space.
                receipt = str(sequence)
            receipts.add(receipt)
            commits.append(Commit(run_id, NOBODY, sequence, entry, receipt))
        last = commits[-1]
        last.checkpoint, last.notes = span.checkpoint, head.notes if last.sequence == head.sequence else {}
        if set(await asyncio.gather(*map(target.commit, commits))) != {Verdict.COMMITTED}:
            raise StoreUnavailable(f"something else is writing to the run {run_id}")
