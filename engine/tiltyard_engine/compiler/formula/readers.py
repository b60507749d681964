"""What formulas read of the game. Each function checks its arguments, which are the pack's."""

from typing import Any

from tiltyard_engine.kernel import queries
from tiltyard_engine.kernel.transaction import Game
from tiltyard_engine.mechanics import statuses, zones
from tiltyard_engine.model.budget import SCAN, STEP
from tiltyard_engine.model.errors import NOT_THERE, WRONG_TYPE, ContentFault
from tiltyard_engine.model.references import Key, Ref
from tiltyard_engine.model.rules import STATUSES
from tiltyard_engine.model.state import ACTORS, FLOW, TABLE, Entity, Flow

_BEFORE_ANY_BATTLE = Flow("")


def flow(game: Game) -> Flow:
    row: Flow = game.rows.get(FLOW, _BEFORE_ANY_BATTLE)
    return row


def entity(game: Game, value: Any) -> Any:
    """The value itself, once it is known to be an entity."""
    queries.row_of(game, value)
    return value


def exists(game: Game, value: Any) -> bool:
    if type(value) is list or type(value) is dict:
        raise ContentFault(WRONG_TYPE)
    row = game.rows.get(value)
    return type(row) is Entity and bool(row.zone)


def actor_named(game: Game, value: Any) -> Any:
    return value if exists(game, value) else ""


def fallen(game: Game) -> list[str]:
    game.charge(SCAN * len(game.members(ACTORS)))
    return [actor for actor in game.members(ACTORS) if not game.rows[actor].actor.alive]


def players(game: Game) -> list[str]:
    return [actor for actor in queries.living(game) if game.rows[actor].actor.seat]


def tags(game: Game, key: Key) -> list[str]:
    found = queries.tags_of(game, key)
    game.charge(2 * SCAN * len(found))
    return sorted(found)


def attribute(game: Game, row: Entity, name: Any) -> Any:
    if type(name) is list or type(name) is dict:
        raise ContentFault(WRONG_TYPE)
    if name in row.attributes:
        return row.attributes[name]
    return game.rules.definitions[row.definition].attributes.get(name, 0)


def is_upgradable(game: Game, row: Entity) -> bool:
    definition = game.rules.definitions[row.definition]
    return definition.upgrade < definition.highest_upgrade


def bearer(row: Entity) -> Key:
    return row.bearer or row.owner


def zone_contents(game: Game, holder: Key, zone: Any) -> list[Key]:
    if type(zone) is not str or zone not in game.mode.zones:
        raise ContentFault("a read of a zone that this mode lacks")
    if zone == STATUSES:
        members = statuses.borne_by(game, holder)
    elif type(holder) is str:
        members = zones.contents(game, holder, zone)
    else:
        # A card has no zones of its own, but it shares the table's.
        members = zones.contents(game, TABLE, zone) if game.mode.zones[zone].shared_by == "Everyone" else ()
    game.charge(2 * SCAN + len(members))
    return list(members)


def index(game: Game, key: Key) -> int:
    return _fellows(game, key).index(key)


def _fellows(game: Game, key: Key) -> tuple[Key, ...]:
    """All that lie where the entity does."""
    row = game.rows[key]
    if key == TABLE:
        return (TABLE,)
    members = statuses.borne_by(game, row.bearer) if row.bearer else game.members(row.zone)
    game.charge(2 * len(members))
    if key not in members:
        # A zone whose order the viewer does not know holds stand-ins, and reading one says so.
        for member in members:
            queries.row_of(game, member)
        raise ContentFault(NOT_THERE)
    return members


def outermost_row(game: Game, actors: Any, front: bool) -> list[str]:
    """Of each side, those of `actors` who stand in its first (or last) row among them."""
    if type(actors) is not list and actors != "":
        raise ContentFault(WRONG_TYPE)
    game.charge(STEP * len(actors))
    places = [queries.actor_of(game, actor) for actor in actors]
    edge = min if front else max
    rows: dict[str, int] = {}
    for place in places:
        rows[place.side] = edge(place.row, rows.get(place.side, place.row))
    return [actor for actor, place in zip(actors, places, strict=True) if place.row == rows[place.side]]


def neighbours(game: Game, key: Key) -> list[Key]:
    """An actor's living neighbours on its side of the board, or those beside any other entity in its zone."""
    own = game.rows[key].actor
    if own is None:
        members = _fellows(game, key)
        place = members.index(key)
        return [*members[max(place - 1, 0) : place], *members[place + 1 : place + 2]]
    return [
        other
        for other in queries.living(game)
        if (theirs := game.rows[other].actor).side == own.side
        and abs(theirs.row - own.row) + abs(theirs.column - own.column) == 1
    ]


def stacks_of(game: Game, key: Key, status_id: Any) -> int:
    return statuses.stacks_of(game, key, status_id) if type(status_id) is str else 0


def definitions(game: Game, kind: Any, *wanted: Any) -> list[str]:
    if any(type(tag) in (list, dict, Ref) for tag in wanted):
        raise ContentFault(WRONG_TYPE)
    game.charge((2 * SCAN + len(wanted)) * len(game.rules.definitions))
    return sorted(
        definition.id
        for definition in game.rules.definitions.values()
        if definition.kind == kind and not definition.upgrade and definition.tags.issuperset(wanted)
    )
