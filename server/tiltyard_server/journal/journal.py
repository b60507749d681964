"""Appends to a run's journal, and rebuilds any position from it. No rule is run, and damage is refused."""

from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from logging import DEBUG
from time import perf_counter
from typing import Self

from tiltyard_engine import Rules, RunStatus, Views, run_status
from tiltyard_engine.model.frames import apply_frames
from tiltyard_engine.model.state import State
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.archive.journal_store import JournalStore
from tiltyard_server.auth.keys import RunKeys
from tiltyard_server.journal.checked_reads import CheckedReader
from tiltyard_server.journal.entries import (
    CHECKPOINT_EVERY,
    ENTRY_ZERO,
    Entry,
    decode_entry,
    encode,
    read_checkpoint,
    read_frames,
    receipt_key,
    with_current_hashes,
)
from tiltyard_server.journal.integrity import Damage, with_checksums
from tiltyard_server.journal.position import Change, RunPosition
from tiltyard_server.limits.long_jobs import LongJobs
from tiltyard_server.monitoring.logs import log
from tiltyard_server.monitoring.meters import meters
from tiltyard_server.packs.library import Library
from tiltyard_server.refusals import damaged
from tiltyard_server.stores.base import Commit, CommitResult, Store, StoreDamaged
from tiltyard_server.stores.contents import SortedSet

# How many entries are read at once.
PAGE_SIZE = 64


@dataclass(frozen=True, slots=True)
class Journal:
    """A read that is `urgent` has a game waiting for it. Any other yields to the games as it goes."""

    journals: JournalStore
    library: Library
    keys: RunKeys

    @property
    def run_id(self) -> str:
        return self.keys.run_id

    @property
    def store(self) -> Store:
        return self.journals.store

    @property
    def jobs(self) -> LongJobs:
        return self.library.jobs

    def of_other_run(self, run_id: str) -> Self:
        return replace(self, keys=replace(self.keys, run_id=run_id))

    async def append(
        self, owner: str, position: RunPosition, notes: dict[str, bytes], members: list[tuple[SortedSet, str]]
    ) -> CommitResult:
        """Commit the position's entry with its receipt, `notes` and `members`, and any checkpoint."""
        run_id, entry = self.keys.run_id, position.entry
        checkpoint = b"" if entry.sequence % CHECKPOINT_EVERY else encode(position.state)
        stored = with_checksums(run_id, entry, checkpoint)
        receipt = receipt_key(entry.holder, entry.command_id)
        commit = Commit(run_id, owner, entry.sequence, stored, receipt, checkpoint, notes, members)
        began = perf_counter()
        result = await self.store.commit(commit)
        meters.commit.add(perf_counter() - began)
        if result is CommitResult.COMMITTED:
            _record_commit(run_id, entry)
        return result

    @contextmanager
    def refusing_damage(self) -> Iterator[None]:
        try:
            yield
        except (Damage, StoreDamaged) as damage:
            raise damaged(f"the run {self.run_id}", damage) from None

    async def entries(self, first: int, last: int) -> list[Entry]:
        with self.refusing_damage():
            stored = await CheckedReader(self.journals, self.run_id).entries(first, last)
        return [decode_entry(entry) for entry in stored]

    async def entry(self, sequence: int) -> Entry:
        for entry in await self.entries(sequence, sequence):
            return entry
        raise _no_such_sequence(sequence)

    async def rules(self, entry: Entry) -> Rules:
        try:
            return await self.library.rules(entry.revision)
        except Refusal as refusal:
            if refusal.code != "not_found":
                raise
            raise damaged(f"the run {self.run_id}", f"its revision {entry.revision} is missing") from None

    async def find_command(self, holder: str, command_id: str) -> Entry | None:
        """The entry that this holder's command made, by its receipt."""
        receipt = receipt_key(holder, command_id)
        sequence = await self.journals.receipt(self.run_id, receipt)
        if not sequence:
            return None
        entry = await self.entry(sequence)
        if receipt_key(entry.holder, entry.command_id) != receipt:
            fault = f"a receipt names entry {sequence}, which is of another command"
            raise damaged(f"the run {self.run_id}", fault)
        return entry

    async def last_sequence_where(self, holds: Callable[[Entry], bool], last: int) -> int:
        """A binary search up to `last`, for a condition that holds until some entry. It is at least 1."""
        low, high = 1, last
        while low < high:
            middle = (low + high + 1) // 2
            low, high = (middle, high) if holds(await self.entry(middle)) else (low, middle - 1)
        return low

    async def end_of_encounter(self, encounter: int, last: int) -> int:
        """The last sequence, up to `last`, before the next encounter started."""
        return await self.last_sequence_where(lambda entry: entry.encounter <= encounter, last)

    async def position(self, sequence: int, *, urgent: bool = True) -> RunPosition:
        """Apply the entries up to `sequence` to the checkpoint before it."""
        base = sequence - sequence % CHECKPOINT_EVERY
        reader = CheckedReader(self.journals, self.run_id)
        with self.refusing_damage():
            stored = await reader.entries(max(base, 1), sequence)
            checkpoint = await reader.checkpoint(base, stored[0]) if base and stored else b""
        if not urgent:
            await self.jobs.yield_to_games(self.run_id)
        entries = [decode_entry(entry) for entry in stored]
        if not entries or entries[-1].sequence != sequence or checkpoint is None:
            raise _no_such_sequence(sequence)
        rules = await self.rules(entries[-1])
        state = read_checkpoint(checkpoint, entries[0]) if checkpoint else State()
        for entry in entries[1:] if checkpoint else entries:
            state = apply_frames(state, read_frames(entry, state))
        views = Views(rules, state)
        entry = with_current_hashes(entries[-1], views)
        return RunPosition(self.keys, rules, state, run_status(state), views, entry)

    async def change(self, entry: Entry, *, urgent: bool = True) -> Change:
        if entry.sequence > 1:
            return await self.advance(await self.position(entry.sequence - 1, urgent=urgent), entry)
        rules, status = await self.rules(entry), RunStatus()
        empty = RunPosition(self.keys, rules, State(), status, Views(rules, State()), ENTRY_ZERO)
        return await self.advance(empty, entry)

    async def advance(self, before: RunPosition, entry: Entry) -> Change:
        """Apply the next entry. This changes `before.views`."""
        frames = read_frames(entry, before.state)
        state, views = apply_frames(before.state, frames), before.views
        if entry.revision == before.entry.revision:
            rules, view_update = before.rules, views.advance(frames)
        else:
            rules = await self.rules(entry)
            view_update = views.advance(frames, rules=rules)
        after = RunPosition(
            self.keys, rules, state, run_status(state), views, with_current_hashes(entry, views)
        )
        return Change(before.entry, frames, view_update, after)

    async def iter_entries(
        self, after: int, last: int, *, urgent: bool = False
    ) -> AsyncGenerator[Entry, None]:
        while after < last and (entries := await self.entries(after + 1, min(after + PAGE_SIZE, last))):
            for entry in entries:
                if not urgent:
                    await self.jobs.yield_to_games(self.run_id)
                yield entry
            after += len(entries)

    async def iter_changes(self, after: int, last: int, *, urgent: bool = False) -> AsyncIterator[Change]:
        """Use each change before taking the next, since they share their views."""
        change = None
        async for entry in self.iter_entries(after, last, urgent=urgent):
            change = await (
                self.advance(change.position, entry) if change else self.change(entry, urgent=urgent)
            )
            yield change


def _no_such_sequence(sequence: int) -> Refusal:
    return Refusal("not_found", f"the run has no sequence {sequence}")


def _record_commit(run_id: str, entry: Entry) -> None:
    if entry.sequence == 1:
        meters.runs_created += 1
    else:
        meters.commands += 1
    if log.isEnabledFor(DEBUG):
        ids = {"runId": run_id, "commandId": entry.command_id, "sequence": entry.sequence}
        log.debug("Committed", extra=ids | {"holder": entry.holder, "type": entry.type})
