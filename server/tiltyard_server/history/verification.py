"""Verifies a journal by executing its commands again, on the revisions that it names."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field

from msgspec import DecodeError

from tiltyard_engine import Rejection, Rules, Views, new_run, run_status, seats, step
from tiltyard_engine.model.frames import Frame, apply_frames, count_steps
from tiltyard_engine.model.references import Key
from tiltyard_engine.model.rows import SeatRecord
from tiltyard_engine.model.state import ENGINE_VERSION, RUN, SPECTATOR, State
from tiltyard_engine.play.commands import without_ignored_fields
from tiltyard_protocol.history import Verification
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.delivery.delay import last_visible_sequence
from tiltyard_server.history.lineage import origin_of
from tiltyard_server.journal.entries import (
    CHECKPOINT_EVERY,
    ENTRY_ZERO,
    Entry,
    decode_entry,
    decode_frames,
    encode,
    fingerprint,
    origin_after,
    read_checkpoint,
    read_frames,
)
from tiltyard_server.journal.integrity import has_valid_checksum, require_known_format
from tiltyard_server.journal.journal import PAGE_SIZE, Journal
from tiltyard_server.refusals import no_such_combat


class _Mismatch(Exception):
    """The message quotes no value, since a live game's may be secret."""

    def __init__(self, message: str, row: str | None = None) -> None:
        self.message, self.row = message, row


async def verify(journal: Journal, holder: str, now: float, encounter: int | None) -> Verification:
    """It verifies the whole run even when asked for one combat, since that depends on all before it."""
    verifier, last = _Verifier(journal), await _last_to_verify(journal, holder, now)
    try:
        while (first := verifier.previous.sequence + 1) <= last:
            stored = await journal.journals.entries(journal.run_id, first, min(first + PAGE_SIZE - 1, last))
            for data in stored or [b""]:
                await verifier.check_next(data)
                await journal.jobs.yield_to_games(journal.run_id)
    except _Mismatch as mismatch:
        sequence = verifier.previous.sequence + 1
        return Verification(False, sequence, verifier.executed, mismatch.row, mismatch.message)
    if encounter and encounter > verifier.previous.encounter:
        raise no_such_combat()
    return Verification(True, last, verifier.executed)


async def _last_to_verify(journal: Journal, holder: str, now: float) -> int:
    try:
        return await last_visible_sequence(journal, holder, now)
    except (DecodeError, zlib.error, KeyError, Refusal):
        # A damaged entry hides how much is visible. Verification will stop at that entry anyway.
        if head := await journal.store.head(journal.run_id):
            return head.sequence
        raise


@dataclass
class _Verifier:
    journal: Journal
    # The last entry that has passed, and the state and views after it.
    previous: Entry = field(default_factory=lambda: ENTRY_ZERO)
    state: State = field(default_factory=State)
    views: Views | None = None
    executed: int = 0

    async def check_next(self, data: bytes) -> None:
        if is_intact := has_valid_checksum(self.journal.run_id, data):
            require_known_format(data)
        try:
            entry = decode_entry(data)
            frames = read_frames(entry, self.state)
        except (DecodeError, UnicodeDecodeError, zlib.error):
            raise _Mismatch("the entry is missing or cannot be read") from None
        if entry.sequence != self.previous.sequence + 1:
            raise _Mismatch("the entry is missing or out of its place")
        state = apply_frames(self.state, frames)
        if entry.engine > ENGINE_VERSION:
            raise Refusal(
                "illegal", f"engine version {entry.engine} made this run, and the server has {ENGINE_VERSION}"
            )
        if entry.engine < self.previous.engine:
            raise _Mismatch("the entry has an older engine than the one before it")
        check = self._check_result if entry.engine == ENGINE_VERSION else self._check_older_result
        await check(entry, frames, state)
        if entry.fingerprint != fingerprint(self.previous.fingerprint, entry):
            raise _Mismatch("the entry does not have the fingerprint that it was committed with")
        if entry.origin != origin_after(self.previous, entry.payload):
            raise _Mismatch("the entry hides or misstates the run's origin")
        if entry.sequence % CHECKPOINT_EVERY == 0:
            await self._check_checkpoint(entry, state)
        if entry.format > 1 and not is_intact:
            raise _Mismatch("the entry is not as it was committed")
        self.previous, self.state = entry, state

    async def _check_result(self, entry: Entry, stored_frames: list[Frame], stored_state: State) -> None:
        rules = await self._rules(entry.revision)
        if self.previous.engine != ENGINE_VERSION:
            # The run went on from what the earlier engine had stored, so the views start again from that.
            self.views = None
        state, frames = await self._execute(entry, rules, stored_frames, stored_state)
        if frames != stored_frames:
            rows = (_first_difference(a.rows, b.rows) for a, b in zip(frames, stored_frames, strict=False))
            raise _Mismatch("the rules make other frames", next(filter(None, rows), None))
        self._check_hashes(entry, rules, state, frames)
        expected_step = self.previous.step + count_steps(frames)
        if entry.step != expected_step or entry.encounter != run_status(state).encounters:
            raise _Mismatch("the entry has another step or combat")

    async def _check_older_result(
        self, entry: Entry, stored_frames: list[Frame], stored_state: State
    ) -> None:
        """An earlier engine wrote other frames, so only the rows and the views are compared."""
        rules = await self._rules(entry.revision)
        try:
            self._check_hashes(entry, rules, *await self._execute(entry, rules, stored_frames, stored_state))
        except _Mismatch as mismatch:
            raise _Mismatch(
                f"{mismatch.message}: the engine has changed, from version {entry.engine}, which played this "
                f"command, to version {ENGINE_VERSION}",
                mismatch.row,
            ) from None

    async def _execute(
        self, entry: Entry, rules: Rules, stored_frames: list[Frame], stored_state: State
    ) -> tuple[State, list[Frame]]:
        """Run the entry's command, and require that it gives the stored rows."""
        try:
            if entry.sequence == 1:
                state, frames = await self._start_run(entry, rules, stored_frames, stored_state)
            else:
                payload = (
                    without_ignored_fields(entry.type, entry.payload) if entry.engine == 1 else entry.payload
                )
                state, frames = step(rules, self.state, entry.seat, entry.type, payload)
        except Rejection:
            raise _Mismatch(f"the rules refuse this {entry.type:.80}") from None
        self.executed += 1
        # The frames are encoded and decoded, as the stored ones were, since that turns tuples into lists.
        frames = decode_frames(encode(frames))
        executed = apply_frames(self.state, frames)
        if entry.engine == 1:
            # Engine 1 kept no record of how seats left. No rule reads one, and no view shows it.
            executed = State({key: row for key, row in executed.items() if type(row) is not SeatRecord})
            state = State({key: row for key, row in state.items() if type(row) is not SeatRecord})
        _require_same_rows(executed, stored_state, "the rules give this row another value")
        return state, frames

    def _check_hashes(self, entry: Entry, rules: Rules, state: State, frames: list[Frame]) -> None:
        if self.views and entry.revision == self.previous.revision:
            self.views.advance(frames)
        else:
            self.views = Views(rules, state)
        if entry.hashes != {viewer: self.views.hash(viewer) for viewer in (SPECTATOR, *seats(state))}:
            raise _Mismatch("the views have other hashes")

    async def _start_run(
        self, entry: Entry, rules: Rules, stored_frames: list[Frame], stored_state: State
    ) -> tuple[State, list[Frame]]:
        origin, payload = origin_of(entry), entry.payload
        if origin is None:
            if RUN not in stored_state or not payload.keys() >= {"modeId", "options"}:
                raise _Mismatch("the first entry does not say how the run began")
            seed = stored_state[RUN].seed
            return new_run(rules, payload["modeId"], seed, payload["options"], payload.get("encounterId"))
        # An import, or a branch of a run that has been deleted, is taken as it is stored.
        parent = self.journal.of_other_run(origin.run_id) if origin.run_id else None
        if parent and origin.sequence and await parent.entries(1, 1):
            forked = (await parent.position(origin.sequence)).state
            _require_same_rows(
                forked, stored_state, "this row has another value in the run that was branched"
            )
        return stored_state, stored_frames

    async def _rules(self, revision: str) -> Rules:
        try:
            return await self.journal.library.rules(revision)
        except Refusal as refusal:
            if refusal.code != "not_found":
                raise
            raise _Mismatch(f"the revision {revision:.80} is missing") from None

    async def _check_checkpoint(self, entry: Entry, state: State) -> None:
        try:
            data = await self.journal.journals.checkpoint(self.journal.run_id, entry.sequence)
            checkpoint = read_checkpoint(data or b"", entry)
        except (DecodeError, UnicodeDecodeError):
            raise _Mismatch("the checkpoint is missing or cannot be read") from None
        _require_same_rows(checkpoint, state, "this row has another value in the checkpoint")


def _require_same_rows(a: State, b: State, message: str) -> None:
    if a != b:
        raise _Mismatch(message, _first_difference(a, b))


def _first_difference(a: Mapping[Key, object], b: Mapping[Key, object]) -> str | None:
    return min((str(key) for key in a.keys() | b.keys() if a.get(key) != b.get(key)), default=None)
