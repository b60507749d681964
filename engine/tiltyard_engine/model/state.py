"""A run's state: a flat mapping of immutable rows. The type of a key says which row it holds."""

from functools import lru_cache
from typing import TYPE_CHECKING, Final, Literal, NewType, overload

from tiltyard_engine.model.references import Key, Ref
from tiltyard_engine.model.rows import (
    Actor,
    Commits,
    Entity,
    Flow,
    Loadout,
    PendingEffects,
    Row,
    Run,
    SeatRecord,
    Zone,
    ZoneKey,
)

ENGINE_VERSION = 2

# Who sends a command or looks at a view, when it is not a seat.
OWNER = "$owner"
SYSTEM = "$system"
SPECTATOR = "$spectator"

# Who sees an entity, when it is not one actor alone.
EVERYONE = "*"
NOBODY = ""

CounterKey = NewType("CounterKey", str)
LoadoutKey = NewType("LoadoutKey", str)
RecordKey = NewType("RecordKey", str)
CommitsKey = NewType("CommitsKey", str)
_ActorsKey = NewType("_ActorsKey", ZoneKey)

TABLE: Final = "table"
RUN: Final = "$run"
FLOW: Final = "$flow"
PENDING_EFFECTS: Final = "$work"
ENTITY_COUNTER = CounterKey("$ids")
ACTORS = _ActorsKey(ZoneKey("table/actors"))
STACK = ZoneKey("table/stack")
# The statuses that are on cards, relics and abilities, in the order in which they came.
CARD_STATUSES = ZoneKey("$attached/statuses")
# The zone of an entity that is destroyed, or not placed yet.
NOWHERE = ZoneKey("")
# A priority window that will open once the last action's effects are done, since they may change the stack.
WINDOW_REOPENS = (TABLE,)


# The boundaries that `Flow.next_phase` can name while it is nobody's turn.
NEW_ROUND = "$round"
OPEN_COMMITS = "$commit"
ORDER_COMMITS = "$order"
NEW_TURN = "$turn"
BETWEEN_TURNS = (NEW_ROUND, OPEN_COMMITS, ORDER_COMMITS, NEW_TURN)


@lru_cache(maxsize=4096)
def zone_key(holder: str, zone_id: str) -> ZoneKey:
    return ZoneKey(f"{holder}/{zone_id}")


@lru_cache(maxsize=4096)
def handle_counter(seen_by: str) -> CounterKey:
    """Counts the ids that one audience has been given."""
    return CounterKey(f"$ids:{seen_by}")


def loadout_key(seat: str) -> LoadoutKey:
    return LoadoutKey(f"$loadout:{seat}")


def commits_key(commander: str) -> CommitsKey:
    return CommitsKey(f"$commits:{commander}")


def unit_counter(definition_id: str) -> CounterKey:
    """Counts the units that were spawned from a definition, so that no id is used twice."""
    return CounterKey(f"$ids:unit:{definition_id}")


def retired_id_key(unit: str) -> CounterKey:
    """Holds the number of the encounter in which a unit left the state."""
    return CounterKey(f"$ids:retired:{unit}")


def record_key(seat: str) -> RecordKey:
    return RecordKey(f"$record:{seat}")


if TYPE_CHECKING:

    class _ActorEntity(Entity, frozen=True):
        actor: Actor  # type: ignore[misc]

    class _ActorsZone(Zone, frozen=True):
        members: tuple[str, ...]

    class State(dict[Key, Row]):
        """Never change one: `step` returns a new mapping that shares the rows that stayed.

        Any other text is taken for an actor's id. It may also be `TABLE`, whose `actor` is None.
        """

        @overload
        def __getitem__(self, key: Ref) -> Entity: ...
        @overload
        def __getitem__(self, key: Literal["$run"]) -> Run: ...
        @overload
        def __getitem__(self, key: Literal["$flow"]) -> Flow: ...
        @overload
        def __getitem__(self, key: Literal["$work"]) -> PendingEffects: ...
        @overload
        def __getitem__(self, key: _ActorsKey) -> _ActorsZone: ...
        @overload
        def __getitem__(self, key: ZoneKey) -> Zone: ...
        @overload
        def __getitem__(self, key: CounterKey) -> int: ...
        @overload
        def __getitem__(self, key: str) -> _ActorEntity: ...
        @overload
        def __getitem__(self, key: Key) -> Entity: ...
        def __getitem__(self, key: Key) -> Row: ...

        @overload  # type: ignore[override]
        def get(self, key: Ref) -> Entity | None: ...
        @overload
        def get(self, key: Literal["$flow"]) -> Flow | None: ...
        @overload
        def get(self, key: Literal["$work"]) -> PendingEffects | None: ...
        @overload
        def get(self, key: ZoneKey) -> Zone | None: ...
        @overload
        def get(self, key: LoadoutKey) -> Loadout | None: ...
        @overload
        def get(self, key: RecordKey) -> SeatRecord | None: ...
        @overload
        def get(self, key: CommitsKey) -> Commits | None: ...
        @overload
        def get(self, key: CounterKey, default: int) -> int: ...
        @overload
        def get(self, key: object) -> Row | None: ...
        def get(self, key: object, default: int = 0) -> Row | None: ...

        def copy(self) -> "State": ...

else:
    # A subclass would slow down every read.
    State = dict


def commander_of(state: State, viewer: str) -> str:
    """Who plays an actor, and sees what it sees. That is itself, unless it is a unit."""
    row = state.get(viewer)
    return (type(row) is Entity and row.actor and row.actor.commander) or viewer
