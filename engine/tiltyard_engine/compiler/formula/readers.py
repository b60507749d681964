"""What formulas read of the game. Each function checks its arguments, which are the pack's."""

from tiltyard_content.schema.base import MAX_ID_LENGTH
from tiltyard_engine.kernel import queries
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.mechanics import statuses, zones
from tiltyard_engine.mechanics.units import place_in_line
from tiltyard_engine.model.budget import SCAN_WORK, STEP_WORK
from tiltyard_engine.model.errors import NOT_THERE, WRONG_TYPE, ContentFault
from tiltyard_engine.model.references import Key, Ref
from tiltyard_engine.model.rows import Entity, Flow
from tiltyard_engine.model.rules import STATUSES, Definition, definition_key
from tiltyard_engine.model.state import FLOW, TABLE, commander_of

_BEFORE_ANY_BATTLE = Flow("")


def flow(tx: Transaction) -> Flow:
    return tx.rows.get(FLOW) or _BEFORE_ANY_BATTLE


def entity(tx: Transaction, value: object) -> object:
    """The value itself, once it is known to be an entity."""
    queries.row_of(tx, value)
    return value


def exists(tx: Transaction, value: object) -> bool:
    if type(value) is list or type(value) is dict:
        raise ContentFault(WRONG_TYPE)
    row = tx.rows.get(value)
    return type(row) is Entity and bool(row.zone)


def actor_named(tx: Transaction, value: object) -> object:
    return value if exists(tx, value) else ""


def fallen(tx: Transaction) -> list[str]:
    tx.charge(SCAN_WORK * len(tx.actors))
    return [key for key in tx.actors if not ((actor := tx.rows[key].actor).alive or actor.is_dismissed)]


def commander(tx: Transaction, row: Entity) -> str:
    return commander_of(tx.rows, row.owner)


def units(tx: Transaction, key: Key) -> list[str]:
    return queries.units_of(tx, key) if type(key) is str else []


def card_id(tx: Transaction, row: Entity) -> str:
    definition = tx.rules.definitions[row.definition]
    return row.actor.card if row.actor else definition.id if definition.kind == "card" else ""


def applied_by(tx: Transaction, row: Entity) -> str:
    return "" if tx.is_gone(row.applied_by) else row.applied_by


def players(tx: Transaction) -> list[str]:
    return [actor for actor in queries.living(tx) if tx.rows[actor].actor.seat]


def tags(tx: Transaction, key: Key) -> list[str]:
    found = queries.tags_of(tx, key)
    tx.charge(2 * SCAN_WORK * len(found))
    return sorted(found)


def attribute(tx: Transaction, row: Entity, name: object) -> object:
    if type(name) is list or type(name) is dict:
        raise ContentFault(WRONG_TYPE)
    if type(name) is not str:
        return 0
    if name in row.attributes:
        return row.attributes[name]
    return tx.rules.definitions[row.definition].attributes.get(name, 0)


def is_upgradable(tx: Transaction, row: Entity) -> bool:
    definition = tx.rules.definitions[row.definition]
    return definition.upgrade < definition.highest_upgrade


def zone_contents(tx: Transaction, holder: Key, zone: object) -> list[Key]:
    if type(zone) is not str or zone not in tx.mode.zones:
        raise ContentFault("a read of a zone that this mode lacks")
    if zone == STATUSES:
        members = statuses.statuses_on(tx, holder)
    elif type(holder) is str:
        members = zones.contents(tx, holder, zone)
    else:
        # A card has no zones of its own, but it shares the table's.
        members = zones.contents(tx, TABLE, zone) if tx.mode.zones[zone].shared_by == "Everyone" else ()
    tx.charge(2 * SCAN_WORK + len(members))
    return list(members)


def index(tx: Transaction, key: Key) -> int:
    if (actor := tx.rows[key].actor) and actor.commander:
        return len(place_in_line(tx, str(key))[0])
    return _zone_members(tx, key).index(key)


def _zone_members(tx: Transaction, key: Key) -> tuple[Key, ...]:
    """The entities of this one's zone, itself too."""
    row = tx.rows[key]
    if key == TABLE:
        return (TABLE,)
    members = statuses.statuses_on(tx, row.bearer) if row.bearer else tx.members(row.zone)
    tx.charge(2 * len(members))
    if key not in members:
        # A zone whose order the viewer does not know holds placeholders, and reading one raises.
        for member in members:
            queries.row_of(tx, member)
        raise ContentFault(NOT_THERE)
    return members


def outermost_row(tx: Transaction, actors: object, front: bool) -> list[str]:
    """Of each side, those of `actors` who stand in its first (or last) row among them."""
    if actors == "":
        return []
    if type(actors) is not list:
        raise ContentFault(WRONG_TYPE)
    tx.charge(STEP_WORK * len(actors))
    places = [queries.actor_of(tx, actor) for actor in actors]
    edge = min if front else max
    rows: dict[str, int] = {}
    for place in places:
        rows[place.side] = edge(place.row, rows.get(place.side, place.row))
    return [actor for actor, place in zip(actors, places, strict=True) if place.row == rows[place.side]]


def neighbours(tx: Transaction, key: Key) -> list[Key]:
    """Those beside an entity: in its commander's line, on its side of the board, or in its zone."""
    own = tx.rows[key].actor
    if own is None:
        members = _zone_members(tx, key)
        place = members.index(key)
        return [*members[max(place - 1, 0) : place], *members[place + 1 : place + 2]]
    if not own.on_field:
        return []
    if own.commander:
        before, after = (
            [unit for unit in part if unit in tx.rows and tx.rows[unit].actor.on_field]
            for part in place_in_line(tx, str(key))
        )
        return [*before[-1:], *after[:1]]
    return [
        other
        for other in queries.on_field(tx)
        if (theirs := tx.rows[other].actor).side == own.side
        and not theirs.commander
        and abs(theirs.row - own.row) + abs(theirs.column - own.column) == 1
    ]


def stacks_of(tx: Transaction, key: Key, status_id: object) -> int:
    return (
        statuses.stacks_of(tx, key, status_id)
        if type(status_id) is str and len(status_id) <= MAX_ID_LENGTH
        else 0
    )


def definition(tx: Transaction, kind: object, id: object) -> Definition:
    if type(kind) is not str or type(id) is not str or len(kind) + len(id) > 2 * MAX_ID_LENGTH:
        raise ContentFault(WRONG_TYPE)
    found = tx.rules.definitions.get(definition_key(kind, id))
    if found is None:
        raise ContentFault(NOT_THERE)
    tx.charge(2 * SCAN_WORK * len(found.tags))
    return found


def definitions(tx: Transaction, kind: object, *wanted: object) -> list[str]:
    if any(type(tag) in (list, dict, Ref) for tag in wanted):
        raise ContentFault(WRONG_TYPE)
    tx.charge((2 * SCAN_WORK + len(wanted)) * len(tx.rules.definitions))
    return sorted(
        definition.id
        for definition in tx.rules.definitions.values()
        if definition.kind == kind and not definition.upgrade and definition.tags.issuperset(wanted)
    )
