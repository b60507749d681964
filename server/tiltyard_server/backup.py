"""Copies everything from one store to another. A backup is an embedded store's folder."""

import asyncio
from functools import partial

from tiltyard_server.cluster.vigil import PULSES, RESTLESS
from tiltyard_server.packs.library import PUBLISHED, REVISIONS
from tiltyard_server.retention import PLACES
from tiltyard_server.runs.entries import CHECKPOINT_EVERY, decode_entry, receipt_key
from tiltyard_server.seating.lobby import LOBBY
from tiltyard_server.settings import CannotStart
from tiltyard_server.stores import COPYING
from tiltyard_server.stores.base import Commit, Store, StoreUnavailable, Verdict, pages

SHELVES = "server", REVISIONS, PUBLISHED, PULSES, PLACES
LISTS = RESTLESS, LOBBY, PLACES
# No node has this id, so any may take a copied run.
NOBODY = "copy"
RUNS_AT_ONCE = 32


async def copy_store(source: Store, target: Store) -> int:
    """Return the number of runs. Each is copied as it was at one moment, so `source` may be in use."""
    if not await target.get(*COPYING) and await target.runs("", 1):
        raise CannotStart("the store to be filled holds runs already; name an empty one")
    await target.put(*COPYING, b"1")
    # What a run needs is written before it and removed after, so one of the two passes has it.
    await _copy_the_rest(source, target)
    async for left_over in pages(target.runs):
        await asyncio.gather(*map(target.delete, left_over))
    count = 0
    async for page in pages(source.runs):
        for first in range(0, len(page), RUNS_AT_ONCE):
            some = page[first : first + RUNS_AT_ONCE]
            count += sum(await asyncio.gather(*(_copy_run(source, target, run_id) for run_id in some)))
    await _copy_the_rest(source, target)
    await target.remove(*COPYING)
    return count


async def _copy_the_rest(source: Store, target: Store) -> None:
    for shelf in SHELVES:
        shelved = await source.get_all(shelf)
        await asyncio.gather(*(target.put(shelf, name, value) for name, value in shelved.items()))
    for name in LISTS:
        async for page in pages(partial(source.listed, name)):
            await asyncio.gather(*(target.enlist(name, item) for item in page))


async def _copy_run(source: Store, target: Store, run_id: str) -> bool:
    head = await source.head(run_id)
    if not head:
        return False
    # The first commit makes the run, and goes alone. Each later stretch ends where a checkpoint is due.
    ends = sorted({1, *range(CHECKPOINT_EVERY, head.sequence, CHECKPOINT_EVERY), head.sequence})
    for done, last in zip([0, *ends], ends, strict=False):
        entries = await source.entries(run_id, done + 1, last)
        checkpoint = b"" if last % CHECKPOINT_EVERY else await source.checkpoint(run_id, last)
        if len(entries) < last - done or checkpoint is None:
            if await source.head(run_id):
                raise CannotStart(f"the run {run_id} lacks part of its journal before sequence {last + 1}")
            await target.delete(run_id)
            return False
        commits = [_commit(run_id, entry) for entry in entries]
        commits[-1].checkpoint, commits[-1].notes = checkpoint, head.notes if last == head.sequence else {}
        if set(await asyncio.gather(*map(target.commit, commits))) != {Verdict.COMMITTED}:
            raise StoreUnavailable(f"something else is writing to the run {run_id}")
    return True


def _commit(run_id: str, stored: bytes) -> Commit:
    entry = decode_entry(stored)
    return Commit(run_id, NOBODY, entry.sequence, stored, receipt_key(entry.holder, entry.command_id))
