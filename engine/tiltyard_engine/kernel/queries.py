"""Questions about a game: who is in it, on whose side, and what they hold."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, TypeVar

from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.model.budget import SCAN_WORK
from tiltyard_engine.model.errors import NOT_THERE, WRONG_TYPE, ContentFault
from tiltyard_engine.model.references import Key, Ref
from tiltyard_engine.model.rows import Actor, Entity, PendingAction, Scope, ZoneKey
from tiltyard_engine.model.rules import ENTITY_FIELDS, STATUSES, Action, Parameter
from tiltyard_engine.model.state import ACTORS, CARD_STATUSES, FLOW, TABLE, zone_key

K = TypeVar("K", bound=Key)


def row_of(tx: Transaction, value: object) -> Entity:
    """The entity that a pack's value names. An actor is named by its id, and no other entity by any text."""
    if type(value) is not Ref and type(value) is not str:
        raise ContentFault(WRONG_TYPE)
    try:
        row = tx.rows[value]
    except KeyError:
        raise ContentFault(NOT_THERE) from None
    if type(row) is not Entity:
        raise ContentFault(NOT_THERE)
    return row


def actor_of(tx: Transaction, value: object) -> Actor:
    actor = row_of(tx, value).actor
    if actor is None:
        raise ContentFault("a use of something that is not an actor where one is needed")
    return actor


def bearer_of(status: Entity) -> Key:
    """The card or the actor that a status is on."""
    return status.bearer or status.owner


def pending_of(row: Entity) -> PendingAction:
    """The action of an entity that is, or was, on the stack."""
    assert row.pending is not None
    return row.pending


def picks_of(parameter: Parameter, scope: Scope) -> list[Any]:
    """What an action's scope holds for one of its parameters, as a list even if it is a single one."""
    value = scope["targets" if parameter.is_target else parameter.field]
    return value if isinstance(value, list) else [value]


def scope_of(actor: Key) -> Scope:
    return {"self": actor, "source": actor, "target": actor}


def living(tx: Transaction) -> list[str]:
    return present_entities(tx, tx.rows[ACTORS].members)


def on_field(tx: Transaction) -> list[str]:
    rows = tx.rows
    tx.charge(SCAN_WORK * len(rows[ACTORS].members))
    return [key for key in rows[ACTORS].members if (actor := rows[key].actor).alive and actor.on_field]


def is_on_field(tx: Transaction, key: str) -> bool:
    return (key in tx.rows or not tx.is_gone(key)) and (actor := tx.rows[key].actor).alive and actor.on_field


def is_benched(actor: Actor | None) -> bool:
    return actor is not None and not actor.on_field and bool(actor.commander)


def units_of(tx: Transaction, commander: str) -> list[str]:
    """The living ones in order. One that is hidden from a viewer lives as long as its commander."""
    rows, actor = tx.rows, tx.rows[commander].actor
    if actor is None:
        return []
    tx.charge(SCAN_WORK * len(actor.units))
    return [unit for unit in actor.units if (rows[unit].actor if unit in rows else actor).alive]


def turn_takers(tx: Transaction) -> list[str]:
    return [actor for actor in on_field(tx) if tx.rows[actor].actor.takes_turns]


def turn_owner(tx: Transaction, key: str) -> str:
    """The actor in whose turn this one acts."""
    actor = tx.rows[key].actor
    return actor.commander if actor and actor.commander and not actor.takes_turns else key


def sharing_turn(tx: Transaction, key: str) -> list[str]:
    """An actor, and those of its units on the field that have no turns of their own."""
    rows, units = tx.rows, tx.rows[key].actor.units
    if not units:
        return [key]
    tx.charge(SCAN_WORK * len(units))
    known = [(unit, rows[unit].actor) for unit in units if unit in rows]
    return [key, *[unit for unit, one in known if one.alive and one.on_field and not one.takes_turns]]


def heroes(tx: Transaction) -> list[str]:
    return [actor for actor in living(tx) if tx.rows[actor].lasts_the_run]


def has_left(tx: Transaction, value: object) -> bool:
    """Whether a pack's value names a card, a unit or the like that is no longer in the state."""
    return (type(value) is Ref or (type(value) is str and tx.rules.has_units)) and tx.is_gone(value)


def is_present(tx: Transaction, value: object) -> bool:
    if has_left(tx, value):
        return False
    row = row_of(tx, value)
    return bool(row.zone) and (row.actor is None or row.actor.alive)


def present_entities(tx: Transaction, entities: Sequence[K]) -> list[K]:
    """Those that effects can still reach: neither destroyed nor defeated."""
    tx.charge(SCAN_WORK * len(entities))
    rows, found = tx.rows, []
    for entity in entities:
        row = rows[entity]
        if row.zone and (row.actor is None or row.actor.alive):
            found.append(entity)
    return found


def side_of(tx: Transaction, entity: Key) -> str:
    actor = tx.rows[tx.rows[entity].owner].actor
    return actor.side if actor else ""


def relation(tx: Transaction, side: str, other: str) -> str:
    return "Ally" if side == other else _relations(tx).get((side, other), "Enemy")


def _relations(tx: Transaction) -> dict[tuple[str, str], str]:
    flow = tx.rows.get(FLOW)
    return tx.rules.battles[flow.encounter].relations if flow else tx.mode.relations


def related(tx: Transaction, entity: Key, wanted: str) -> list[str]:
    """The living actors on the field whose side is an "Ally" or an "Enemy" of the entity's, in seat order."""
    rows, side, relations = tx.rows, side_of(tx, entity), _relations(tx)
    tx.charge(2 * SCAN_WORK * len(rows[ACTORS].members))
    found = []
    for other in rows[ACTORS].members:
        actor = rows[other].actor
        if (
            actor.alive
            and actor.on_field
            and wanted == ("Ally" if actor.side == side else relations.get((side, actor.side), "Enemy"))
        ):
            found.append(other)
    return found


def held_entities(tx: Transaction, holder: str, zones: tuple[str, ...]) -> list[Key]:
    """An actor or the table, then the entities in these zones of its own, then the statuses on those."""
    rows = tx.rows
    held: list[Key] = [holder]
    for key in _zone_keys(holder, zones):
        if key in rows:
            held += rows[key].members
    tx.charge(SCAN_WORK * (len(zones) + 2 * len(held)))
    return with_statuses(tx, held) if CARD_STATUSES in rows else held


@lru_cache(maxsize=4096)
def _zone_keys(holder: str, zones: tuple[str, ...]) -> tuple[ZoneKey, ...]:
    return tuple([zone_key(holder, zone) for zone in zones])


def with_statuses(tx: Transaction, entities: list[Key]) -> list[Key]:
    """The entities, and then the statuses that are on the cards, relics and abilities among them."""
    attached, bearers = tx.members(CARD_STATUSES), set(entities)
    tx.charge(SCAN_WORK * len(attached))
    return entities + [status for status in attached if tx.rows[status].bearer in bearers]


def entities_in_force(tx: Transaction, actors: list[str], acting: Key) -> list[Key]:
    """The entities whose influences and constraints apply to these actors, while `acting` is used."""
    zones = tx.mode.active_zones
    held = held_entities(tx, TABLE, zones)
    for holder in dict.fromkeys(actors):
        if holder != TABLE and not is_benched(tx.rows[holder].actor):
            held += held_entities(tx, holder, zones)
    if acting not in held:
        held += with_statuses(tx, [acting]) if CARD_STATUSES in tx.rows else [acting]
    return held


def is_suppressed(tx: Transaction, entity: Key) -> bool:
    """Whether a status has put the entity's rules, influences and constraints out of force."""
    if not tx.rules.has_suppression:
        return False
    statuses = (
        tx.members(zone_key(entity, STATUSES)) if type(entity) is str else with_statuses(tx, [entity])[1:]
    )
    tx.charge(2 * SCAN_WORK * len(statuses))
    return any(tx.definition(status).status.suppresses for status in statuses)


def tags_of(tx: Transaction, entity: Key) -> frozenset[str]:
    row = tx.rows[entity]
    tags = tx.rules.definitions[row.definition].tags if row.tags is None else frozenset(row.tags)
    tx.charge(SCAN_WORK * len(tags))
    return tags


def action_tags(tx: Transaction, action: Action, entity: Key) -> frozenset[str]:
    return tags_of(tx, entity) if action.type in ENTITY_FIELDS else action.tags


def is_campaign(tx: Transaction) -> bool:
    return tx.mode.spec.map_id is not None and not tx.run.only_encounter
