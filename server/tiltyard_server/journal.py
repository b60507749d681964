"""Reads a run's past from its checkpoints and entries. No rule is run."""

from collections.abc import AsyncIterator
from dataclasses import dataclass

from tiltyard_engine import Views, standing
from tiltyard_engine.state import State, apply_frames
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.entries import (
    CHECKPOINT_EVERY,
    Entry,
    decode_entry,
    decode_frames,
    decode_state,
    receipt_key,
)
from tiltyard_server.keys import RunKeys
from tiltyard_server.library import Library
from tiltyard_server.scene import Change, Scene
from tiltyard_server.stores.base import Store

PAGE = 64


@dataclass(frozen=True, slots=True)
class Journal:
    store: Store
    library: Library
    keys: RunKeys

    async def entries(self, first: int, last: int) -> list[Entry]:
        return [decode_entry(entry) for entry in await self.store.entries(self.keys.run_id, first, last)]

    async def receipt(self, holder: str, command_id: str) -> Entry | None:
        """The entry that this holder's command made."""
        sequence = await self.store.receipt(self.keys.run_id, receipt_key(holder, command_id))
        return (await self.entries(sequence, sequence))[0] if sequence else None

    async def last_of(self, encounter: int, head: int) -> int:
        """The last sequence, up to `head`, before the next encounter started."""
        low, high = 1, head
        while low < high:
            middle = (low + high + 1) // 2
            (entry,) = await self.entries(middle, middle)
            low, high = (middle, high) if entry.encounter <= encounter else (low, middle - 1)
        return low

    async def scene(self, sequence: int) -> Scene:
        base = sequence - sequence % CHECKPOINT_EVERY
        entries = await self.entries(max(base, 1), sequence)
        if not entries or entries[-1].sequence != sequence:
            raise Refusal("not_found", f"the run has no sequence {sequence}")
        checkpoint = await self.store.checkpoint(self.keys.run_id, base) if base else None
        state: State = decode_state(checkpoint) if checkpoint else {}
        later = [entry for entry in entries if entry.sequence > base]
        state = apply_frames(state, (frame for entry in later for frame in decode_frames(entry.frames)))
        rules = await self.library.rules(entries[-1].revision)
        return Scene(self.keys, rules, state, standing(state), Views(rules, state), entries[-1])

    async def change(self, entry: Entry) -> Change:
        """What an entry other than the first did."""
        return await self._advance(await self.scene(entry.sequence - 1), entry)

    async def changes(self, after: int, until: int | None = None) -> AsyncIterator[Change]:
        """Every change since the sequence `after`, which is at least 1. Use each before taking the next."""
        scene = None
        while entries := await self.entries(after + 1, min(after + PAGE, until or after + PAGE)):
            scene = scene or await self.scene(after)
            for entry in entries:
                change = await self._advance(scene, entry)
                scene, after = change.scene, entry.sequence
                yield change

    async def _advance(self, scene: Scene, entry: Entry) -> Change:
        frames = decode_frames(entry.frames)
        state = apply_frames(scene.state, frames)
        if entry.revision == scene.entry.revision:
            rules, telling = scene.rules, scene.views.advance(frames)
        else:
            rules = await self.library.rules(entry.revision)
            telling = scene.views.advance(frames, rules=rules)
        return Change(
            scene.entry, telling, Scene(self.keys, rules, state, standing(state), scene.views, entry)
        )
