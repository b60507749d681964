"""From a state to a save, and back."""

from typing import Any

import msgspec

from tiltyard_content.schema.base import without_patterns
from tiltyard_engine.model.errors import illegal, malformed
from tiltyard_engine.model.format_1 import upgrade_state
from tiltyard_engine.model.rows import (
    Commits,
    Entity,
    Flow,
    Loadout,
    PendingEffects,
    Run,
    SeatRecord,
    Zone,
    replace,
)
from tiltyard_engine.model.rules import Rules
from tiltyard_engine.model.state import (
    ENGINE_VERSION,
    FLOW,
    PENDING_EFFECTS,
    RUN,
    State,
    commits_key,
    loadout_key,
    record_key,
)
from tiltyard_engine.saves.references import FROM_JSON, TO_JSON
from tiltyard_engine.saves.schema import SAVE_FORMAT, Save
from tiltyard_engine.saves.validation import key_errors, state_errors, value_errors
from tiltyard_protocol.canonical import view_hash
from tiltyard_protocol.reading import parse

_HEADING = ("format", "engine", "pack", "revision", "checksum")


def make_save(rules: Rules, revision: str, state: State, engine: int = ENGINE_VERSION) -> Save:
    if state[RUN].awaiting_loadouts:
        raise illegal("the game has not begun, so there is nothing to save")
    state = TO_JSON.state(state)
    fields = {
        "format": SAVE_FORMAT,
        "engine": engine,
        "pack": rules.pack.pack_id,
        "revision": revision,
        "checksum": "",
        "run": state[RUN],
        "flow": state.get(FLOW),
        "work": state.get(PENDING_EFFECTS),
        "entities": {key: row for key, row in state.items() if type(row) is Entity},
        "zones": {key: row.members for key, row in state.items() if type(row) is Zone},
        "counters": {key: row for key, row in state.items() if type(row) is int},
        "loadouts": sorted((row for row in state.values() if type(row) is Loadout), key=lambda row: row.seat),
        "commits": sorted(
            (row for row in state.values() if type(row) is Commits), key=lambda row: row.commander
        ),
        "records": {
            str(key).removeprefix(record_key("")): row
            for key, row in state.items()
            if type(row) is SeatRecord
        },
    }
    try:
        save = msgspec.convert(fields, Save, from_attributes=True)
    except msgspec.ValidationError as error:
        raise illegal(f"the run is past a save's limits: {without_patterns(error):.300}") from None
    return replace(save, checksum=checksum(save))


def checksum(save: Save) -> str:
    """The same however a client spaces the JSON, orders its keys or writes its whole numbers."""
    document = parse(msgspec.json.encode(save))
    contents = {key: value for key, value in document.items() if key not in _HEADING}
    # Format 1 sorted keys by code point.
    return view_hash(
        msgspec.Raw(msgspec.json.encode(contents, order="sorted")) if save.format == 1 else contents
    )


def read_save(document: object) -> Save:
    """Check the shape of parsed JSON. Raises `Rejection`."""
    format = document.get("format") if isinstance(document, dict) else None
    if type(format) is int and not 1 <= format <= SAVE_FORMAT:
        raise illegal(f"the save has format {format}, and this release reads formats 1 to {SAVE_FORMAT}")
    try:
        save = msgspec.convert(document, Save)
    except msgspec.ValidationError as error:
        raise malformed(f"the save is damaged: {without_patterns(error):.300}") from None
    if save.engine > ENGINE_VERSION:
        raise illegal(f"the save is of engine version {save.engine}, and this release has {ENGINE_VERSION}")
    return save


def load_save(rules: Rules, save: Save) -> State:
    """Check all of a save against the rules of its revision, and return its state. Raises `Rejection`."""
    if save.pack != rules.pack.pack_id:
        raise illegal(f"the save is of the pack {save.pack!r}, and its revision of {rules.pack.pack_id!r}")
    for error in (*key_errors(save), *value_errors(msgspec.to_builtins(save), "$"))[:1]:
        raise illegal(f"the save is damaged: {error:.300}")
    state = _state_of(save)
    for error in state_errors(rules, state):
        raise illegal(f"the save is damaged: {error:.300}")
    if save.checksum != (reached := checksum(save)):
        raise illegal(f"the save is damaged or edited: its contents have the checksum {reached}")
    return state


def _state_of(save: Save) -> State:
    state = State(msgspec.convert(save.entities, dict[Any, Entity], from_attributes=True))
    state.update([*[(key, Zone(members)) for key, members in save.zones.items()], *save.counters.items()])
    for loadout in save.loadouts:
        state[loadout_key(loadout.seat)] = msgspec.convert(loadout, Loadout, from_attributes=True)
    for seat, record in save.records.items():
        state[record_key(seat)] = msgspec.convert(record, SeatRecord, from_attributes=True)
    for commits in save.commits:
        state[commits_key(commits.commander)] = msgspec.convert(commits, Commits, from_attributes=True)
    state[RUN] = msgspec.convert(save.run, Run, from_attributes=True)
    if save.flow:
        state[FLOW] = msgspec.convert(save.flow, Flow, from_attributes=True)
    if save.work:
        state[PENDING_EFFECTS] = msgspec.convert(save.work, PendingEffects, from_attributes=True)
    return upgrade_state(state) if save.format == 1 else FROM_JSON.state(state)
