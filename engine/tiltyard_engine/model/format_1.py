"""Reads the rows of format 1's stores and saves, in which a reference was a text such as "#12"."""

from functools import partial

from tiltyard_engine.model.frames import Frame
from tiltyard_engine.model.references import Ref, parse_key
from tiltyard_engine.model.row_mapping import RowMapping
from tiltyard_engine.model.rows import replace
from tiltyard_engine.model.state import ENTITY_COUNTER, State
from tiltyard_engine.model.values import map_leaves


def upgrade_state(state: State) -> State:
    return _mapping(state.get(ENTITY_COUNTER, 0)).state(state)


def upgrade_frames(frames: list[Frame], before: State) -> list[Frame]:
    """Those of one command, which followed the state `before`."""
    counts = [frame.rows.get(ENTITY_COUNTER) for frame in frames]
    mapping = _mapping(
        max([before.get(ENTITY_COUNTER, 0), *[count for count in counts if type(count) is int]])
    )
    return [replace(frame, rows=mapping.changes(frame.rows)) for frame in frames]


def _mapping(entities_made: int) -> RowMapping:
    """A text is a reference if the run has made an entity of that number. So "#ff0000" stays a text."""

    def upgrade(value: object) -> object:
        key = parse_key(value) if type(value) is str else value
        return key if type(key) is Ref and key.number <= entities_made else value

    return RowMapping(parse_key, partial(map_leaves, upgrade))
