"""Moving entities between zones."""

from collections.abc import Sequence

from tiltyard_engine.kernel import attempts
from tiltyard_engine.kernel.events import emit
from tiltyard_engine.kernel.queries import scope_of
from tiltyard_engine.kernel.recording import NamedEntities
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.mechanics import zones
from tiltyard_engine.model.budget import SCAN_WORK
from tiltyard_engine.model.references import Key
from tiltyard_engine.model.rows import Attempt, Entity, ZoneKey, replace
from tiltyard_engine.model.rules import AttemptHandler, before_key
from tiltyard_engine.model.state import CARD_STATUSES, TABLE, zone_key
from tiltyard_engine.visibility.audiences import zone_audience
from tiltyard_protocol.frames import MoveType

BEFORE_MOVE = before_key("entity.moved")


def move(
    tx: Transaction,
    entities: Sequence[Key],
    actor: str,
    zone: str,
    placement: str = "Bottom",
    event: MoveType | None = None,
) -> list[Key]:
    """Move entities to an actor's zone, once any rules with `before` have had their say.
    Return those that are sure to be there already. `event` is raised for each."""
    if BEFORE_MOVE not in tx.listeners:
        return move_now(tx, entities, actor, zone, placement, event)
    how = {"source": actor, "zone": zone, "placement": placement, "as": event or ""}
    for entity in reversed(entities) if placement == "Top" else entities:
        attempts.start(tx, _MOVE, {"self": entity, "from": tx.rows[entity].zone, **how})
    return []


def with_move_event(tx: Transaction, attempt: Attempt) -> Attempt | None:
    """Prepares the move of the scope's `self`, if it is still in the zone `from`, to the source's `zone`."""
    entity, origin, zone = attempt.scope["self"], attempt.scope["from"], attempt.scope["zone"]
    if tx.rows[entity].zone != origin:
        return None
    holder = zones.holder_of(tx, attempt.scope["source"], zone)
    if origin == zone_key(holder, zone):
        return attempt
    fields = {"zoneId": zone, "fromZoneId": origin.partition("/")[2]}
    return replace(attempt, event={"name": "entity.moved", "actor": holder, "entity": entity, **fields})


def destination_of(attempt: Attempt) -> str:
    return str(attempt.event.get("zoneId", attempt.scope["zone"]))


def _finish_move(tx: Transaction, attempt: Attempt) -> None:
    scope = attempt.scope
    entity, actor, zone, event = scope["self"], scope["source"], destination_of(attempt), scope["as"] or None
    if tx.rows[entity].zone != scope["from"]:
        return
    if zone != scope["zone"]:
        # As a move of its own, the overflow would be amended again, without end.
        if not has_room(tx, entity, actor, zone):
            zone = tx.mode.zones[zone].overflow_to or zone
        event = "card.exhausted" if zone == tx.mode.spec.cards.exhaust else None
    move_now(tx, [entity], actor, zone, scope["placement"], event)


_MOVE = attempts.engine_handler("$move", AttemptHandler(_finish_move, with_move_event, event="entity.moved"))


def move_now(
    tx: Transaction,
    entities: Sequence[Key],
    actor: str,
    zone: str,
    placement: str = "Bottom",
    event: MoveType | None = None,
    ignores_capacity: bool = False,
) -> list[Key]:
    """Return those that found room."""
    rows = tx.rows
    holder = zones.holder_of(tx, actor, zone)
    surplus = []
    if zone in tx.mode.capacities and not ignores_capacity:
        tx.charge(2 * SCAN_WORK * len(entities))
        arriving = [entity for entity in entities if rows[entity].zone != zone_key(holder, zone)]
        surplus = arriving[zones.free_space(tx, holder, zone, len(arriving)) :]
        left_behind = set(surplus)
        entities = [entity for entity in entities if entity not in left_behind]
    for group in [list(entities)] if len(entities) == 1 else _sharing_a_frame(tx, entities):
        _transfer(tx, group, holder, zone, placement, event)
    if surplus and (overflow := tx.mode.zones[zone].overflow_to):
        move(tx, surplus, actor, overflow)
    return list(entities)


def _sharing_a_frame(tx: Transaction, entities: Sequence[Key]) -> list[list[Key]]:
    """Groups of one origin and one audience."""
    groups: dict[tuple[ZoneKey, str], list[Key]] = {}
    for entity in entities:
        row = tx.rows[entity]
        groups.setdefault((row.zone, row.seen_by), []).append(entity)
    return list(groups.values())


def has_room(tx: Transaction, entity: Key, actor: str, zone: str) -> bool:
    holder, capacity = zones.holder_of(tx, actor, zone), tx.mode.capacities.get(zone)
    key = zone_key(holder, zone)
    return capacity is None or (
        len(tx.members(key)) + (tx.rows[entity].zone != key) <= capacity(tx, scope_of(holder))
    )


def _transfer(
    tx: Transaction,
    entities: list[Key],
    holder: str,
    zone: str,
    placement: str,
    event: MoveType | None,
) -> None:
    """The entities have one origin and one audience."""
    rows, key = tx.rows, zone_key(holder, zone)
    origin = rows[entities[0]].zone
    seen_by = zone_audience(tx.mode, rows, holder, zone)
    if tx.mode.zones[zone].resets and origin != key:
        for entity in entities:
            zones.remove_statuses(tx, entity)
            tx.put(entity, zones.as_defined(tx, rows[entity]))
    before: list[Entity] = []
    handles = None if rows[entities[0]].seen_by == seen_by else zones.new_handles(tx, seen_by, len(entities))
    for index, entity in enumerate(entities):
        before.append(row := rows[entity])
        handle = handles[index] if handles else row.handle
        tx.put(entity, replace(row, zone=key, owner=holder, seen_by=seen_by, handle=handle))
    if CARD_STATUSES in rows:
        zones.carry_statuses(tx, entities)
    zones.take_out(tx, origin, entities)
    zones.insert(tx, key, entities, placement)
    if tx.recording is not None:
        named: NamedEntities = {
            "ids": [rows[entity] for entity in entities],
            "previousIds": before if handles else [],
        }
        # Others cannot count the cards of a hidden unit.
        about = rows[holder] if rows[holder].seen_by == rows[before[0].owner].seen_by else None
        tx.add_frame(
            {"type": event or "entity.moved", "from": origin, "to": key, "count": len(entities)}, named, about
        )
    if tx.listeners:
        previous_holder, _, previous_zone = origin.partition("/")
        for entity in entities:
            if event:
                emit(tx, event, previous_holder if holder == TABLE else holder, entity)
            emit(tx, "entity.moved", holder, entity, zoneId=zone, fromZoneId=previous_zone)
        emit(tx, "zone.changed", previous_holder, zoneId=previous_zone)
        emit(tx, "zone.changed", holder, zoneId=zone)
