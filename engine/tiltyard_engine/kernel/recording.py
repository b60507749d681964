"""Turns what happens in a command into frames, each marked with who may know what."""

from collections.abc import Mapping
from typing import Any, TypedDict

from tiltyard_engine.model.frames import Changes, Frame, Trace
from tiltyard_engine.model.rows import Entity, replace
from tiltyard_engine.model.state import EVERYONE, NOBODY
from tiltyard_protocol.patch import Json


class NamedEntities(TypedDict, total=False):
    """The facts of a frame that name entities."""

    entityId: Entity
    targetId: Entity
    causeId: Entity
    pendingId: Entity
    ids: list[Entity]
    previousIds: list[Entity]
    targetIds: list[Entity]
    pickedIds: list[Entity]


STATE_CHANGED = "state.changed"
# Keeps a frame well inside the size of one message.
MAX_FRAME_ENTITIES = 16


class Recording:
    """Changed rows go only on frames that everyone gets, so a patch never reveals a hidden frame."""

    __slots__ = ("frames",)

    def __init__(self) -> None:
        self.frames: list[Frame] = []

    def add(
        self,
        changed: Changes,
        frame_type: str,
        facts: Json,
        entities: Mapping[str, Any] | None,
        audience: str,
        trace: Trace | None,
    ) -> None:
        secrets: dict[str, Json] = {}
        if entities:
            for name in entities:
                if type(named := entities[name]) is list:
                    _add_handles(name, named, facts, secrets)
                elif named.seen_by == EVERYONE:
                    facts[name] = named.handle
                elif named.seen_by != NOBODY:
                    secrets.setdefault(named.seen_by, {})[name] = named.handle
        if audience == EVERYONE:
            self.frames.append(Frame(frame_type, facts, changed.copy(), secrets, EVERYONE, trace))
            changed.clear()
        elif audience != NOBODY:
            self.frames.append(Frame(frame_type, facts, {}, secrets, audience, trace))

    def close(self, changed: Changes) -> None:
        """Put the rows that no frame has yet on the last one for everyone."""
        for frame in reversed(self.frames):
            if frame.audience == EVERYONE:
                frame.rows.update(changed)
                break
        else:
            self.frames.append(Frame(STATE_CHANGED, {}, changed))
        for frame in self.frames:
            if len(frame.rows) > MAX_FRAME_ENTITIES:
                self.frames = [part for frame in self.frames for part in _split(frame)]
                break


def _add_handles(name: str, entities: list[Entity], facts: Json, secrets: dict[str, Json]) -> None:
    public: list[str] = []
    for entity in entities:
        if (viewer := entity.seen_by) == EVERYONE:
            facts[name] = public
            public.append(entity.handle)
            for known in secrets.values():
                if name in known:
                    known[name].append(entity.handle)
        elif viewer != NOBODY:
            if name in (known := secrets.setdefault(viewer, {})):
                known[name].append(entity.handle)
            else:
                known[name] = [*public, entity.handle]


def _split(frame: Frame) -> list[Frame]:
    """Split a long frame by its public entities alone, since spectators can count the parts.
    A status on a card stays in the last part, because its view names the card."""
    if len(frame.rows) <= MAX_FRAME_ENTITIES:
        return [frame]
    by_handle = {
        row.handle: key
        for key, row in frame.rows.items()
        if isinstance(row, Entity) and row.seen_by == EVERYONE and not row.bearer
    }
    public = sorted(by_handle)
    rows = dict(frame.rows)
    parts = []
    for start in range(MAX_FRAME_ENTITIES, len(public), MAX_FRAME_ENTITIES):
        part = public[start : start + MAX_FRAME_ENTITIES]
        parts.append(Frame(STATE_CHANGED, {}, {by_handle[id]: rows.pop(by_handle[id]) for id in part}))
    return [*parts, replace(frame, rows=rows)]
