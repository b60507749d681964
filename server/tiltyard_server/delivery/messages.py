"""Builds the snapshots and resolutions that one token's holder is sent. `Views` hides what it may not see."""

from hashlib import sha256

from tiltyard_engine import prompt
from tiltyard_engine.live_numbers import live_numbers
from tiltyard_engine.model.state import ENGINE_VERSION, OWNER, RUN, SPECTATOR, record_key
from tiltyard_protocol.commands import START_ENCOUNTER
from tiltyard_protocol.messages import Resolution, Snapshot
from tiltyard_protocol.numbers import Numbers
from tiltyard_protocol.prompts import Prompt
from tiltyard_server.journal.position import Change, RunPosition
from tiltyard_server.monitoring.content_faults import fault_logger
from tiltyard_server.monitoring.logs import log


def build_snapshot(position: RunPosition, holder: str, *, numbers: bool = False) -> Snapshot:
    viewer, entry = position.viewer(holder), position.entry
    seed, seed_salt = _published_seed(position)
    return Snapshot(
        entry.sequence,
        entry.step,
        position.views.view(viewer),
        position.views.hash(viewer),
        run_id=position.keys.run_id,
        seat_id=None if viewer == SPECTATOR else viewer,
        combat_id=position.combat_id,
        prompt=_prompt(position, viewer),
        numbers=numbers_for(position, viewer) if numbers else None,
        outcome=position.status.outcome,
        run_outcome=position.status.run_outcome,
        clocks=position.clocks,
        revision=entry.revision,
        seed_commitment=seed_commitment(position),
        origin=entry.origin or None,
        seed=seed,
        seed_salt=seed_salt,
        left=_how_seats_left(position),
    )


def build_resolution(
    change: Change, holder: str, *, details: bool = False, numbers: bool = False, with_prompt: bool = True
) -> Resolution:
    position = change.position
    viewer, entry = position.viewer(holder), position.entry
    seed, seed_salt = _published_seed(position)
    return Resolution(
        entry.command_id,
        entry.sequence,
        entry.step,
        change.view_update.frames(viewer, details),
        *change.hashes(holder),
        invites=position.invites() if holder == OWNER and entry.type == START_ENCOUNTER else None,
        combat_id=position.combat_id,
        prompt=_prompt(position, viewer) if with_prompt else None,
        numbers=numbers_for(position, viewer) if numbers else None,
        outcome=position.status.outcome,
        run_outcome=position.status.run_outcome,
        clocks=position.clocks,
        revision=entry.revision if entry.revision != change.previous.revision else None,
        seed=seed,
        seed_salt=seed_salt,
        left=_how_seats_left(position),
    )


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


def _published_seed(position: RunPosition) -> tuple[str, str] | tuple[None, None]:
    """The seed and its salt, once the run is over."""
    if position.status.run_outcome is None:
        return None, None
    return position.state[RUN].seed, position.keys.seed_salt()


def _how_seats_left(position: RunPosition) -> dict[str, str] | None:
    if position.status.run_outcome is None:
        return None
    records = {seat: position.state.get(record_key(seat)) for seat in position.seats}
    return {seat: record.left for seat, record in records.items() if record and record.left} or None


def _prompt(position: RunPosition, viewer: str) -> Prompt | None:
    # This engine cannot tell which actions were legal under an earlier one.
    if viewer == SPECTATOR or position.entry.engine != ENGINE_VERSION:
        return None
    on_fault = fault_logger(position.keys.run_id, position.entry.revision)
    found = prompt(position.rules, position.state, viewer, on_fault)
    return found | {"clock": position.clocks[viewer]} if found and position.clocks else found
