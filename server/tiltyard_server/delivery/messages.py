"""Builds the snapshots and resolutions that one token's holder is sent. `Views` hides what it may not see."""

from hashlib import sha256

from tiltyard_engine import prompt
from tiltyard_engine.live_numbers import live_numbers
from tiltyard_engine.model.state import ENGINE_VERSION, OWNER, RUN, SPECTATOR, record_key
from tiltyard_protocol.commands import START_ENCOUNTER
from tiltyard_protocol.messages import Resolution, Snapshot, Update
from tiltyard_protocol.numbers import Numbers
from tiltyard_protocol.prompts import Prompt
from tiltyard_server.journal.position import Change, RunPosition
from tiltyard_server.monitoring.content_faults import fault_logger
from tiltyard_server.monitoring.logs import log


def build_snapshot(position: RunPosition, holder: str, *, numbers: bool = False) -> Snapshot:
    viewer, entry = position.viewer(holder), position.entry
    snapshot = Snapshot(
        entry.sequence,
        entry.step,
        position.views.view(viewer),
        position.views.hash(viewer),
        run_id=position.keys.run_id,
        seat_id=None if viewer == SPECTATOR else viewer,
        revision=entry.revision,
        seed_commitment=seed_commitment(position),
        origin=entry.origin or None,
    )
    _describe_position(snapshot, position, viewer, numbers, with_prompt=True)
    return snapshot


def build_resolution(
    change: Change, holder: str, *, details: bool = False, numbers: bool = False, with_prompt: bool = True
) -> Resolution:
    position = change.position
    viewer, entry = position.viewer(holder), position.entry
    frames, (initial_hash, final_hash) = change.view_update.frames(viewer, details), change.hashes(viewer)
    resolution = Resolution(entry.command_id, entry.sequence, entry.step, frames, initial_hash, final_hash)
    if holder == OWNER and entry.type == START_ENCOUNTER:
        resolution.invites = position.invites()
    if entry.revision != change.previous.revision:
        resolution.revision = entry.revision
    _describe_position(resolution, position, viewer, numbers, with_prompt)
    return resolution


def _describe_position(
    update: Update, position: RunPosition, viewer: str, numbers: bool, with_prompt: bool
) -> None:
    status = position.status
    update.combat_id, update.outcome, update.clocks = position.combat_id, status.outcome, position.clocks
    if with_prompt and viewer in status.awaited:
        update.prompt = _prompt(position, viewer)
    if numbers:
        update.numbers = numbers_for(position, viewer)
    if status.run_outcome:
        update.run_outcome, update.left = status.run_outcome, _how_seats_left(position)
        update.seed, update.seed_salt = position.state[RUN].seed, position.keys.seed_salt()


def numbers_for(position: RunPosition, viewer: str) -> Numbers:
    try:
        return live_numbers(position.rules, position.state, viewer)
    except Exception:
        # The commit has been stored, and its viewers must get it even if this extra has a bug.
        log.exception("The live numbers failed", extra={"runId": position.keys.run_id})
        return {}


def seed_commitment(position: RunPosition) -> str:
    """It is salted, so that a short seed cannot be guessed and it differs from the engine's random key."""
    return sha256(f"{position.keys.seed_salt()}:{position.state[RUN].seed}".encode()).hexdigest()


def _how_seats_left(position: RunPosition) -> dict[str, str] | None:
    records = {seat: position.state.get(record_key(seat)) for seat in position.seats}
    return {seat: record.left for seat, record in records.items() if record and record.left} or None


def _prompt(position: RunPosition, viewer: str) -> Prompt | None:
    # This engine cannot tell which actions were legal under an earlier one.
    if position.entry.engine != ENGINE_VERSION:
        return None
    on_fault = fault_logger(position.keys.run_id, position.entry.revision)
    found = prompt(position.rules, position.state, viewer, on_fault)
    return found | {"clock": position.clocks[viewer]} if found and position.clocks else found
