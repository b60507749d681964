"""Reads a run's past from its checkpoints and entries. No rule is run, and damage is refused."""

from collections.abc import AsyncGenerator, AsyncIterator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from tiltyard_engine import Rules, RunStatus, Views, run_status
from tiltyard_engine.model.frames import apply_frames
from tiltyard_engine.model.state import State
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.auth.keys import RunKeys
from tiltyard_server.damage import damaged
from tiltyard_server.journal.checked_reads import CheckedRun
from tiltyard_server.journal.entries import (
    BEFORE_ALL,
    CHECKPOINT_EVERY,
    Entry,
    decode_entry,
    frames_of,
    receipt_key,
    state_of,
    with_current_hashes,
)
from tiltyard_server.journal.integrity import Fault
from tiltyard_server.journal.position import Change, Scene
from tiltyard_server.limits.long_jobs import LongJobs
from tiltyard_server.packs.library import Library
from tiltyard_server.stores.base import Store

PAGE = 64


@dataclass(frozen=True, slots=True)
class Journal:
    store: Store
    library: Library
    keys: RunKeys

    @property
    def jobs(self) -> LongJobs:
        return self.library.jobs

    @contextmanager
    def refusing_damage(self) -> Iterator[None]:
        try:
            yield
        except Fault as fault:
            raise damaged(f"the run {self.keys.run_id}", fault) from None

    async def entries(self, first: int, last: int) -> list[Entry]:
        with self.refusing_damage():
            stored = await CheckedRun(self.store, self.keys.run_id).entries(first, last)
        return [decode_entry(entry) for entry in stored]

    async def rules(self, entry: Entry) -> Rules:
        with self.refusing_damage():
            try:
                return await self.library.rules(entry.revision)
            except Refusal as refusal:
                if refusal.code != "not_found":
                    raise
                raise Fault(f"its revision {entry.revision} is missing") from None

    async def entry(self, sequence: int) -> Entry:
        for entry in await self.entries(sequence, sequence):
            return entry
        raise Refusal("not_found", f"the run has no sequence {sequence}")

    async def receipt(self, holder: str, command_id: str) -> Entry | None:
        """The entry that this holder's command made."""
        sequence = await self.store.receipt(self.keys.run_id, receipt_key(holder, command_id))
        if not sequence:
            return None
        entry = await self.entry(sequence)
        with self.refusing_damage():
            if receipt_key(entry.holder, entry.command_id) != receipt_key(holder, command_id):
                raise Fault(f"a receipt names entry {sequence}, which is of another command")
        return entry

    async def last_of(self, encounter: int, head: int) -> int:
        """The last sequence, up to `head`, before the next encounter started."""
        low, high = 1, head
        while low < high:
            middle = (low + high + 1) // 2
            entry = await self.entry(middle)
            low, high = (middle, high) if entry.encounter <= encounter else (low, middle - 1)
        return low

    async def scene(self, sequence: int, *, urgent: bool = True) -> Scene:
        """Unless it is `urgent`, it gives way to the games."""
        base = sequence - sequence % CHECKPOINT_EVERY
        run = CheckedRun(self.store, self.keys.run_id)
        with self.refusing_damage():
            stored = await run.entries(max(base, 1), sequence)
            kept = await run.checkpoint(base, stored[0]) if base and stored else b""
        if not urgent:
            await self.jobs.give_way(self.keys.run_id)
        entries = [decode_entry(entry) for entry in stored]
        if not entries or entries[-1].sequence != sequence or kept is None:
            raise Refusal("not_found", f"the run has no sequence {sequence}")
        rules = await self.rules(entries[-1])
        state = state_of(kept, entries[0]) if kept else State()
        for entry in entries[bool(kept) :]:
            state = apply_frames(state, frames_of(entry, state))
        views = Views(rules, state)
        return Scene(
            self.keys, rules, state, run_status(state), views, with_current_hashes(entries[-1], views)
        )

    async def change(self, entry: Entry, *, urgent: bool = True) -> Change:
        if entry.sequence > 1:
            return await self.advance(await self.scene(entry.sequence - 1, urgent=urgent), entry)
        rules = await self.rules(entry)
        nothing = Scene(
            self.keys, rules, State(), RunStatus(0, None, None), Views(rules, State()), BEFORE_ALL
        )
        return await self.advance(nothing, entry)

    async def walk(
        self, after: int, until: int | None = None, *, urgent: bool = False
    ) -> AsyncGenerator[Entry, None]:
        """Every entry since the sequence `after`. It gives way to the games, unless one waits for it."""
        while until is None or after < until:
            entries = await self.entries(after + 1, min(after + PAGE, until or after + PAGE))
            if not entries:
                return
            for entry in entries:
                if not urgent:
                    await self.jobs.give_way(self.keys.run_id)
                yield entry
            after += len(entries)

    async def changes(
        self, after: int, until: int | None = None, *, urgent: bool = False
    ) -> AsyncIterator[Change]:
        """Every change since the sequence `after`. Use each before taking the next."""
        change = None
        async for entry in self.walk(after, until, urgent=urgent):
            change = await (
                self.advance(change.scene, entry) if change else self.change(entry, urgent=urgent)
            )
            yield change

    async def advance(self, scene: Scene, entry: Entry) -> Change:
        frames = frames_of(entry, scene.state)
        state = apply_frames(scene.state, frames)
        if entry.revision == scene.entry.revision:
            rules, telling = scene.rules, scene.views.advance(frames)
        else:
            rules = await self.rules(entry)
            telling = scene.views.advance(frames, rules=rules)
        entry = with_current_hashes(entry, scene.views)
        return Change(
            scene.entry, telling, Scene(self.keys, rules, state, run_status(state), scene.views, entry)
        )
