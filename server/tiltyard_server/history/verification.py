"""Proves a journal by executing its commands again, on the revisions that it names."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field

from msgspec import DecodeError

from tiltyard_engine import Rejection, Rules, Views, new_run, run_status, seats, step
from tiltyard_engine.model.frames import Frame, apply_frames, count_steps
from tiltyard_engine.model.references import Key
from tiltyard_engine.model.state import ENGINE_VERSION, RUN, SPECTATOR, State
from tiltyard_engine.play.commands import without_ignored_fields
from tiltyard_protocol.history import Verification
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.delivery.delay import last_visible
from tiltyard_server.history.lineage import origin_of
from tiltyard_server.journal.entries import (
    BEFORE_ALL,
    CHECKPOINT_EVERY,
    Entry,
    decode_entry,
    decode_frames,
    encode,
    fingerprint,
    frames_of,
    origin_after,
    state_of,
)
from tiltyard_server.journal.integrity import has_valid_checksum
from tiltyard_server.journal.journal import PAGE, Journal
from tiltyard_server.node import Node


class _Differs(Exception):
    """Names no value, since a live game's may be secret."""

    def __init__(self, message: str, row: str | None = None) -> None:
        self.message, self.row = message, row


async def verify(node: Node, run_id: str, holder: str, encounter: int | None) -> Verification:
    """The whole run, also when asked for one combat, since that rests on all that came before."""
    journal = node.journal(run_id)
    proof, last = _Proof(node, journal), await _last(node, journal, holder)
    try:
        while (first := proof.previous.sequence + 1) <= last:
            stored = await journal.store.entries(run_id, first, min(first + PAGE - 1, last))
            for data in stored or [b""]:
                await proof.check(data)
                await journal.jobs.give_way(run_id)
    except _Differs as differs:
        return Verification(False, proof.previous.sequence + 1, proof.executed, differs.row, differs.message)
    if encounter and encounter > proof.previous.encounter:
        raise Refusal("not_found", "there is no such combat")
    return Verification(True, last, proof.executed)


async def _last(node: Node, journal: Journal, holder: str) -> int:
    try:
        return await last_visible(journal, holder, node.ambient.now())
    except (DecodeError, zlib.error, KeyError, Refusal):
        # An entry is too damaged to tell. The proof will stop there.
        if head := await journal.store.head(journal.keys.run_id):
            return head.sequence
        raise


@dataclass
class _Proof:
    node: Node
    journal: Journal
    previous: Entry = field(default_factory=lambda: BEFORE_ALL)
    state: State = field(default_factory=State)
    views: Views | None = None
    executed: int = 0

    async def check(self, data: bytes) -> None:
        try:
            entry = decode_entry(data)
            frames = frames_of(entry, self.state)
        except (DecodeError, UnicodeDecodeError, zlib.error):
            raise _Differs("the entry is missing or cannot be read") from None
        if entry.sequence != self.previous.sequence + 1:
            raise _Differs("the entry is missing or out of its place")
        state = apply_frames(self.state, frames)
        if entry.engine > ENGINE_VERSION:
            raise Refusal(
                "illegal", f"engine version {entry.engine} made this run, and the server has {ENGINE_VERSION}"
            )
        if entry.engine < self.previous.engine:
            raise _Differs("the entry has an older engine than the one before it")
        execute = self._execute if entry.engine == ENGINE_VERSION else self._execute_older
        await execute(entry, frames, state)
        if entry.fingerprint != fingerprint(self.previous.fingerprint, entry):
            raise _Differs("the entry does not have the fingerprint that it was committed with")
        if entry.origin != origin_after(self.previous, entry.payload):
            raise _Differs("the entry hides or misstates the run's origin")
        if entry.sequence % CHECKPOINT_EVERY == 0:
            await self._check_checkpoint(entry, state)
        if entry.format > 1 and not has_valid_checksum(self.journal.keys.run_id, data):
            raise _Differs("the entry is not as it was committed")
        self.previous, self.state = entry, state

    async def _execute(self, entry: Entry, frames: list[Frame], stored: State) -> None:
        rules = await self._rules(entry.revision)
        if self.views and self.previous.engine != ENGINE_VERSION:
            # The run went on from what the earlier engine had stored.
            self.views = None
        state, made = await self._step(entry, rules, self.state, frames, stored)
        # As stored, since a tuple among the variables comes back as a list.
        made = decode_frames(encode(made))
        _require_same_rows(apply_frames(self.state, made), stored, "the rules make this row otherwise")
        if made != frames:
            rows = (_first_difference(a.rows, b.rows) for a, b in zip(made, frames, strict=False))
            raise _Differs("the rules make other frames", next(filter(None, rows), None))
        self._check_hashes(entry, rules, state, frames)
        if (entry.step, entry.encounter) != (
            self.previous.step + count_steps(made),
            run_status(state).encounters,
        ):
            raise _Differs("the entry has another step or combat")

    async def _execute_older(self, entry: Entry, frames: list[Frame], stored: State) -> None:
        """An earlier engine wrote frames otherwise, so only the views and the rows are compared."""
        rules = await self._rules(entry.revision)
        try:
            _, made = await self._step(entry, rules, self.state, frames, stored)
            # As stored, since a tuple among the variables comes back as a list.
            state = apply_frames(self.state, decode_frames(encode(made)))
            _require_same_rows(state, stored, "the rules make this row otherwise")
            self._check_hashes(entry, rules, state, made)
        except _Differs as differs:
            raise _Differs(
                f"{differs.message}: the engine has changed, from version {entry.engine}, which played this "
                f"command, to version {ENGINE_VERSION}",
                differs.row,
            ) from None

    async def _step(
        self, entry: Entry, rules: Rules, before: State, frames: list[Frame], stored: State
    ) -> tuple[State, list[Frame]]:
        try:
            if entry.sequence == 1:
                made = await self._start(entry, rules, frames, stored)
            else:
                payload = (
                    without_ignored_fields(entry.type, entry.payload) if entry.engine == 1 else entry.payload
                )
                made = step(rules, before, entry.seat, entry.type, payload)
        except Rejection:
            raise _Differs(f"the rules refuse this {entry.type:.80}") from None
        self.executed += 1
        return made

    def _check_hashes(self, entry: Entry, rules: Rules, state: State, frames: list[Frame]) -> None:
        if self.views and entry.revision == self.previous.revision:
            self.views.advance(frames)
        else:
            self.views = Views(rules, state)
        if entry.hashes != {viewer: self.views.hash(viewer) for viewer in (SPECTATOR, *seats(state))}:
            raise _Differs("the views have other hashes")

    async def _start(
        self, entry: Entry, rules: Rules, frames: list[Frame], stored: State
    ) -> tuple[State, list[Frame]]:
        origin, asked = origin_of(entry), entry.payload
        if origin is None:
            if RUN not in stored or not asked.keys() >= {"modeId", "options"}:
                raise _Differs("the first entry does not say how the run began")
            return new_run(
                rules, asked["modeId"], stored[RUN].seed, asked["options"], asked.get("encounterId")
            )
        parent = self.node.journal(origin.run_id) if origin.run_id else None
        if parent and origin.sequence and await parent.entries(1, 1):
            forked = (await parent.scene(origin.sequence)).state
            _require_same_rows(forked, stored, "the run that this is a branch of has this row otherwise")
        return stored, frames

    async def _rules(self, revision: str) -> Rules:
        try:
            return await self.journal.library.rules(revision)
        except Refusal as refusal:
            if refusal.code != "not_found":
                raise
            raise _Differs(f"the revision {revision:.80} is missing") from None

    async def _check_checkpoint(self, entry: Entry, state: State) -> None:
        try:
            data = await self.journal.store.checkpoint(self.journal.keys.run_id, entry.sequence)
            kept = state_of(data or b"", entry)
        except (DecodeError, UnicodeDecodeError):
            raise _Differs("the checkpoint is missing or cannot be read") from None
        _require_same_rows(kept, state, "the checkpoint has this row otherwise")


def _require_same_rows(a: State, b: State, message: str) -> None:
    if a != b:
        raise _Differs(message, _first_difference(a, b))


def _first_difference(a: Mapping[Key, object], b: Mapping[Key, object]) -> str | None:
    return min((str(key) for key in a.keys() | b.keys() if a.get(key) != b.get(key)), default=None)
