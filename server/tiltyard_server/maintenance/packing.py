"""Packs one run, and moves it to the archive."""

from functools import partial

from tiltyard_server.archive.compression import MAX_JOURNAL_BYTES
from tiltyard_server.archive.journal_store import JournalStore
from tiltyard_server.auth.keys import RunKeys
from tiltyard_server.history.summary import encode_summary
from tiltyard_server.journal.checked_reads import CheckedReader
from tiltyard_server.journal.entries import CHECKPOINT_EVERY, receipt_key
from tiltyard_server.journal.integrity import decode_header
from tiltyard_server.journal.journal import Journal
from tiltyard_server.packs.library import Library
from tiltyard_server.stores.base import Head, LooseJournal


async def pack_run(journals: JournalStore, run_id: str, head: Head) -> bool:
    """Return False if the run has changed since `head`. A damaged run raises `Damage`, and stays loose."""
    reader, journal, size = CheckedReader(journals, run_id), LooseJournal([], [], {}), 0
    for first in range(1, head.sequence + 1, CHECKPOINT_EVERY):
        last = min(first + CHECKPOINT_EVERY - 1, head.sequence)
        entries = await reader.entries(first, last)
        if first + len(entries) <= last:
            return False
        if last % CHECKPOINT_EVERY == 0:
            journal.checkpoints[last] = await reader.checkpoint(last, entries[-1]) or b""
        await journals.jobs.yield_to_games("packing")
        journal.entries += entries
        journal.receipts += [receipt_key(one.holder, one.command_id) for one in map(decode_header, entries)]
        size += sum(map(len, entries)) + len(journal.checkpoints.get(last, b""))
        if size > MAX_JOURNAL_BYTES:
            return True
    return await journals.pack(run_id, head, journal)


async def archive_run(journals: JournalStore, library: Library, run_id: str) -> bool:
    """Return whether there is nothing left to move. A run that cannot be read raises `Refusal`, and stays."""
    # Nobody is about to read the run, so it stays out of the node's cache. No token is signed either.
    journal = Journal(journals.with_own_cache(), library, RunKeys(b"", run_id))
    return await journals.move_to_archive(run_id, partial(encode_summary, journal))
