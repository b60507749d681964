"""Reads the rows of format 1's stores and saves, in which a reference was a text such as "#12"."""

from functools import partial
from typing import Any

from msgspec.structs import replace

from tiltyard_engine.model.references import Key, Ref, parse_key
from tiltyard_engine.model.row_mapping import RowMapping
from tiltyard_engine.model.state import ENTITY_COUNTER, Frame, State
from tiltyard_engine.model.values import map_leaves


def upgrade_rows(rows: dict[Key, Any], entities_made: int = 0) -> dict[Key, Any]:
    """A text is a reference if the run has made an entity of that number. So "#ff0000" stays a text."""
    made = rows.get(ENTITY_COUNTER, entities_made)

    def upgrade(value: Any) -> Any:
        key = parse_key(value) if type(value) is str else value
        return key if type(key) is Ref and key.number <= made else value

    return RowMapping(parse_key, partial(map_leaves, upgrade)).rows(rows)


def upgrade_frames(frames: list[Frame], before: State) -> list[Frame]:
    """Those of one command, which followed the state `before`."""
    made = max([rows.get(ENTITY_COUNTER) or 0 for rows in (before, *[frame.rows for frame in frames])])
    return [replace(frame, rows=upgrade_rows(frame.rows, made)) for frame in frames]
