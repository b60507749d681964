"""Applies a command to a run's position with the engine, and makes its journal entry. Nothing is stored."""

from typing import NamedTuple

from tiltyard_engine import Rules, RunStatus, Views, open_decisions, run_status, seats, step
from tiltyard_engine.model.frames import Frame, count_steps
from tiltyard_engine.model.state import ENGINE_VERSION, OWNER, PENDING_EFFECTS, SPECTATOR, SYSTEM, State
from tiltyard_protocol.canonical import canonical_json
from tiltyard_protocol.commands import CHOOSE, CONCEDE, EXPIRE, START_ENCOUNTER
from tiltyard_protocol.messages import Command
from tiltyard_protocol.patch import Json
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.auth.keys import RunKeys
from tiltyard_server.directory.match_info import MatchInfo
from tiltyard_server.directory.players import Player
from tiltyard_server.environment import Environment
from tiltyard_server.journal.entries import ENTRY_ZERO, Entry, encode_frames, fingerprint, origin_after
from tiltyard_server.journal.position import Change, RunPosition
from tiltyard_server.monitoring.content_faults import fault_logger
from tiltyard_server.packs.library import Library
from tiltyard_server.packs.revisions import Revision
from tiltyard_server.runs.absence import is_against_absent_seat
from tiltyard_server.stores.base import FORMAT

# The type of a run's first entry. No client can send it.
CREATE_RUN = "CREATE_RUN"
# What `step` returns.
StepResult = tuple[State, list[Frame]]


class RunStart(NamedTuple):
    """What a new run's first commit is made from."""

    revision: str
    state: State
    # They must hold every row of `state`.
    frames: list[Frame]
    # How the run came about: its mode and options, or its `origin`.
    payload: Json
    info: MatchInfo
    # By holder.
    players: dict[str, Player] = {}
    # Any further notes for the first commit.
    notes: dict[str, bytes] = {}
    # What the server's own START_ENCOUNTER gives, if that has been worked out already.
    opening: StepResult | None = None


def first_position(keys: RunKeys, rules: Rules, start: RunStart, environment: Environment) -> RunPosition:
    revision, state, frames, payload = start.revision, start.state, start.frames, start.payload
    command = Command(environment.new_id(), 0, 0, CREATE_RUN, payload)
    views, status = Views(rules, state), run_status(state)
    entry = _next_entry(
        ENTRY_ZERO, OWNER, OWNER, command, frames, state, status, views, revision, environment.now()
    )
    entry.choices = _open_choices(State(), state, ENTRY_ZERO, entry)
    return RunPosition(keys, rules, state, status, views, entry)


def require_fresh(position: RunPosition, holder: str, command: Command, encounter: int | None) -> None:
    """Refuse a command that was meant for another moment, or for another encounter."""
    newest = position.entry
    if command.type == START_ENCOUNTER and newest.sequence > 1 and position.mode.opening_encounter_id:
        raise Refusal("illegal", "this run's encounter has already started")
    if encounter is not None and encounter != newest.encounter:
        raise Refusal("stale", "this is not the run's current combat")
    sequence, at_step = command.expected_sequence, command.expected_step
    if sequence == newest.sequence and at_step == newest.step:
        return
    if command.type == CONCEDE or holder == SYSTEM or is_against_absent_seat(position, command):
        return
    # Several seats may be choosing or committing at once, so each may cite any moment since it was asked.
    is_answer = (command.type == CHOOSE) == (PENDING_EFFECTS in position.state)
    opened = newest.choices.get(position.viewer(holder)) if is_answer else None
    if not (opened and opened[0] <= sequence <= newest.sequence and opened[1] <= at_step <= newest.step):
        raise Refusal("stale", f"the run is at sequence {newest.sequence}, step {newest.step}")


def apply_command(
    before: RunPosition,
    holder: str,
    command: Command,
    now: float,
    new_revision: Revision | None = None,
    known_result: StepResult | None = None,
) -> Change:
    """Raises the engine's `Rejection`. On success it changes `before.views`, which positions share."""
    previous, views = before.entry, before.views
    seat = holder if holder != OWNER or before.viewer(OWNER) == SPECTATOR else before.viewer(OWNER)
    revision = new_revision.id if new_revision else previous.revision
    rules = new_revision.rules if new_revision else before.rules
    on_fault = fault_logger(before.keys.run_id, revision)
    state, frames = known_result or step(
        rules, before.state, seat, command.type, command.payload, on_fault=on_fault
    )

    status = run_status(state)
    view_update = views.advance(frames, rules=rules) if new_revision else views.advance(frames)
    entry = _next_entry(previous, holder, seat, command, frames, state, status, views, revision, now)
    entry.choices = _open_choices(before.state, state, previous, entry)
    return Change(previous, frames, view_update, RunPosition(before.keys, rules, state, status, views, entry))


async def load_new_revision(library: Library, position: RunPosition, payload: Json) -> Revision:
    """The revision that a CHANGE_REVISION names, if the run may move to it."""
    if not position.mode.allows_revision_change:
        raise Refusal("forbidden", "this mode keeps a run on the revision that it began with")
    if not isinstance(id := payload.get("revision"), str):
        raise Refusal("malformed", "CHANGE_REVISION needs a `revision`")
    if id == position.entry.revision:
        raise Refusal("illegal", "the run has that revision already")
    rules = await library.rules(id)
    if rules.pack.pack_id != position.rules.pack.pack_id or position.mode.mode_id not in rules.modes:
        raise Refusal("illegal", "that revision is of another pack, or lacks the run's mode")
    if rules.modes[position.mode.mode_id].spec.sandbox != position.mode.sandbox:
        # A game that was edited, or whose cards were seen, must never pass for a fair one.
        raise Refusal("illegal", "that revision changes whether the mode is a sandbox; start a new game")
    return Revision(id, rules)


def is_repeat_of(entry: Entry, position: RunPosition, command: Command) -> bool:
    payload = command.payload
    if is_against_absent_seat(position, command):
        # The server may have filled the seat in.
        payload = payload | {"seatId": payload.get("seatId") or entry.payload.get("seatId")}
    return entry.type == command.type and canonical_json(entry.payload) == canonical_json(payload)


def command_id_reused() -> Refusal:
    return Refusal("conflict", "this commandId was used for another command")


def _next_entry(
    previous: Entry,
    holder: str,
    seat: str,
    command: Command,
    frames: list[Frame],
    state: State,
    status: RunStatus,
    views: Views,
    revision: str,
    now: float,
) -> Entry:
    entry = Entry(
        FORMAT,
        previous.sequence + 1,
        previous.step + count_steps(frames),
        status.encounters,
        holder,
        seat,
        command.command_id,
        command.type,
        command.payload,
        encode_frames(frames),
        {viewer: views.hash(viewer) for viewer in (SPECTATOR, *seats(state))},
        {},
        revision,
        ENGINE_VERSION,
        int(now * 1000),
    )
    entry.origin = origin_after(previous, command.payload)
    entry.fingerprint = fingerprint(previous.fingerprint, entry)
    return entry


def _open_choices(before: State, after: State, previous: Entry, entry: Entry) -> dict[str, tuple[int, int]]:
    """When each seat was asked to choose or commit. A choice after its answer is new, even if equal."""
    if not (decisions := open_decisions(after)):
        return {}
    earlier = open_decisions(before) if previous.choices else {}
    mover = entry.payload.get("seatId") if entry.type == EXPIRE else entry.seat
    answering = mover if PENDING_EFFECTS in after else None
    return {
        seat: previous.choices[seat]
        if seat in previous.choices and seat != answering and earlier.get(seat) == decision
        else (entry.sequence, entry.step)
        for seat, decision in decisions.items()
    }
