"""The shape of a save. It follows the rows, so a change to one of those is a new `SAVE_FORMAT`."""

import operator
from functools import cache, reduce
from types import UnionType
from typing import TYPE_CHECKING, Annotated, Union, get_args, get_origin, get_type_hints

from msgspec import Meta, defstruct, structs

from tiltyard_content.schema.base import Id, Spec
from tiltyard_engine.model.references import InSave
from tiltyard_engine.model.rows import (
    Commits,
    Counter,
    Entity,
    Flow,
    Loadout,
    PendingEffects,
    Run,
    SeatRecord,
    StoredStruct,
)

SAVE_FORMAT = 2
MAX_ENTITIES = 10_000


@cache
def _saved(shape: object) -> object:
    """A row's type as a save has it: with named fields, and with the limits that `InSave` gives."""
    origin, arguments = get_origin(shape), get_args(shape)
    if origin is Annotated:
        return next(note.shape for note in arguments if isinstance(note, InSave))
    if origin in (Union, UnionType):
        return reduce(operator.or_, map(_saved, arguments))
    if origin in (tuple, dict):
        return origin[tuple(map(_saved, arguments))]
    if isinstance(shape, type) and issubclass(shape, StoredStruct):
        hints = get_type_hints(shape, include_extras=True)
        fields = [
            (
                one.name,
                _saved(hints[one.name]),
                one.default_factory() if callable(one.default_factory) else one.default,
            )
            for one in structs.fields(shape)
        ]
        return defstruct(f"Saved{shape.__name__}", fields, bases=(Spec,))
    return shape


if TYPE_CHECKING:
    SavedRun = Run
    SavedFlow = Flow
    SavedEffects = PendingEffects
    SavedEntity = Entity
    SavedLoadout = Loadout
    SavedRecord = SeatRecord
    SavedCommits = Commits
    SavedCounter = int
else:
    SavedRun, SavedFlow, SavedEffects, SavedEntity, SavedLoadout, SavedRecord, SavedCommits = map(
        _saved, (Run, Flow, PendingEffects, Entity, Loadout, SeatRecord, Commits)
    )
    SavedCounter = _saved(Counter)


class Save(Spec, frozen=True, kw_only=True):
    """A run's whole state. `checksum` covers all that follows it."""

    format: int
    engine: Annotated[int, Meta(ge=1)]
    pack: Id
    revision: Annotated[str, Meta(pattern="^[0-9a-f]{64}$")]
    checksum: Annotated[str, Meta(max_length=16)]
    run: SavedRun
    flow: SavedFlow | None = None
    work: SavedEffects | None = None
    entities: Annotated[dict[str, SavedEntity], Meta(max_length=MAX_ENTITIES)]
    zones: dict[str, tuple[str, ...]]
    # Of the random streams, and of the ids given out.
    counters: dict[str, SavedCounter]
    loadouts: tuple[SavedLoadout, ...] = ()
    # By seat.
    records: dict[Id, SavedRecord] = {}
    commits: tuple[SavedCommits, ...] = ()
