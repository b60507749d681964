"""What a command leaves behind: its frames, with the rows that they changed. Stores keep these too."""

from collections.abc import Iterable

from tiltyard_engine.model.references import Key
from tiltyard_engine.model.rows import Calculation, Mutation, Pool, Row, StoredStruct
from tiltyard_engine.model.state import EVERYONE, State
from tiltyard_protocol.patch import Json

Changes = dict[Key, Row | None]
"""Rows by key, with None for one that is gone."""


class AppliedMutation(StoredStruct, frozen=True):
    """A mutation, with the pool before and after it."""

    mutation: Mutation
    before: Pool
    after: Pool


class Trace(StoredStruct, frozen=True):
    """How a number came about. The mutation's id names content, so only `seen_by` may read it."""

    applied: AppliedMutation
    seen_by: str
    calculation: Calculation | None = None


class Frame(StoredStruct, frozen=True):
    """One thing that happened, with its audiences. Only `Views` may turn it into what a viewer gets."""

    type: str
    facts: Json
    # The rows that changed since the last frame for everyone.
    rows: Changes = {}
    # Further facts, by the one actor who may know them.
    secrets: dict[str, Json] = {}
    audience: str = EVERYONE
    trace: Trace | None = None


def apply_frames(state: State, frames: Iterable[Frame]) -> State:
    """Return the state after stored frames, using no rules."""
    rows = state.copy()
    for frame in frames:
        for key, row in frame.rows.items():
            if row is None:
                rows.pop(key, None)
            else:
                rows[key] = row
    return rows


def count_steps(frames: Iterable[Frame]) -> int:
    """How many of the frames a spectator gets."""
    return [frame.audience for frame in frames].count(EVERYONE)
