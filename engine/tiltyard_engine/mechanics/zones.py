"""Entities in zones: making, shuffling and destroying them, and who sees them."""

from collections.abc import Sequence

from tiltyard_content.schema.entities import Cards, Copies
from tiltyard_content.schema.resources import PoolValues, Resource
from tiltyard_engine.kernel.events import emit
from tiltyard_engine.kernel.queries import bearer_of, is_campaign, scope_of, with_statuses
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.model.budget import STEP_WORK
from tiltyard_engine.model.errors import ContentFault
from tiltyard_engine.model.references import Key, Ref
from tiltyard_engine.model.resources import Pools, pool_for_stat, starting_pool
from tiltyard_engine.model.rows import Entity, Pool, Zone, ZoneKey, replace
from tiltyard_engine.model.rules import ABILITIES, RELICS, Definition, definition_key
from tiltyard_engine.model.state import (
    CARD_STATUSES,
    ENTITY_COUNTER,
    EVERYONE,
    NOBODY,
    NOWHERE,
    TABLE,
    commander_of,
    handle_counter,
    zone_key,
)
from tiltyard_engine.model.values import to_storable
from tiltyard_engine.visibility.audiences import zone_audience


def holder_of(tx: Transaction, actor: str, zone: str) -> str:
    """The actor, or the table if the actor shares this zone."""
    try:
        shared_by = tx.mode.zones[zone].shared_by
    except KeyError:
        raise ContentFault("a use of a zone that this mode lacks") from None
    if shared_by == "Nobody" or actor == TABLE:
        return actor
    return TABLE if shared_by == "Everyone" or not tx.rows[commander_of(tx.rows, actor)].actor.seat else actor


def contents(tx: Transaction, actor: str, zone: str) -> tuple[Key, ...]:
    row = tx.rows.get(zone_key(holder_of(tx, actor, zone), zone))
    return row.members if row else ()


def new_handles(tx: Transaction, seen_by: str, count: int) -> list[str]:
    """Each audience has its own counter, so that an id tells it nothing that it has not seen."""
    if seen_by == NOBODY:
        return [""] * count
    prefix = "@" if seen_by == EVERYONE else f"{seen_by}@"
    return [f"{prefix}{number}" for number in tx.take_numbers(handle_counter(seen_by), count)]


def first_pool(definition: Definition, resource: Resource, *overrides: PoolValues) -> Pool:
    follows_stat = resource.maximum_stat in definition.stats
    return (pool_for_stat if follows_stat else starting_pool)(resource, *overrides)


def starting_pools(tx: Transaction, definition: str, overrides: dict[str, PoolValues]) -> Pools:
    compiled = tx.rules.definitions[definition]
    if not overrides:
        return compiled.pools
    return compiled.pools | {
        resource: first_pool(
            compiled, tx.rules.resources[resource], *compiled.pool_values.get(resource, ()), values
        )
        for resource, values in overrides.items()
    }


def new_entity(tx: Transaction, definition: str) -> Entity:
    """An entity that is nowhere yet, for `create`."""
    return Entity(definition, NOWHERE, "", NOBODY, "", resources=tx.rules.definitions[definition].pools)


def new_cards(tx: Transaction, cards: Cards, lasts_the_run: bool = False) -> list[Entity]:
    tx.charge(2 * STEP_WORK * len(cards))
    unplaced = []
    for entry in cards:
        copies = Copies(entry) if isinstance(entry, str) else entry
        key = definition_key("card", copies.card_id, copies.upgrade)
        pools, attributes = starting_pools(tx, key, copies.resources), to_storable(copies.attributes)
        unplaced += [
            replace(new_entity(tx, key), resources=pools, attributes=attributes, lasts_the_run=lasts_the_run)
        ] * copies.count
    return unplaced


def create(
    tx: Transaction, unplaced: Sequence[Entity], actor: str, zone: str, placement: str = "Bottom"
) -> list[Key]:
    """Put new entities in a zone and return those that found room. The caller adds a frame."""
    holder = holder_of(tx, actor, zone)
    room = free_space(tx, holder, zone, len(unplaced))
    seen_by, key = zone_audience(tx.mode, tx.rows, holder, zone), zone_key(holder, zone)
    made: list[Key] = [Ref.numbered(number) for number in tx.take_numbers(ENTITY_COUNTER, room)]
    for entity, row, handle in zip(made, unplaced, new_handles(tx, seen_by, room), strict=False):
        tx.put(entity, replace(row, zone=key, owner=holder, seen_by=seen_by, handle=handle))
    insert(tx, key, made, placement)
    for entity in made:
        emit(tx, "entity.created", holder, entity, zoneId=zone)
    emit(tx, "zone.changed", holder, zoneId=zone)
    if room < len(unplaced) and (overflow := tx.mode.zones[zone].overflow_to):
        made += create(tx, unplaced[room:], actor, overflow)
    return made


def attach(tx: Transaction, status: Entity, bearer: Key) -> Key:
    """Put a new status on a card, a relic or an ability. Whoever sees that entity sees the status."""
    row, key = tx.rows[bearer], Ref.numbered(tx.take_numbers(ENTITY_COUNTER, 1)[0])
    (handle,) = new_handles(tx, row.seen_by, 1)
    tx.put(
        key,
        replace(
            status, zone=CARD_STATUSES, owner=row.owner, seen_by=row.seen_by, handle=handle, bearer=bearer
        ),
    )
    insert(tx, CARD_STATUSES, [key], "Bottom")
    return key


def give(
    tx: Transaction, unplaced: list[Entity], actor: str, zone: str | None = None, placement: str = "Bottom"
) -> list[Key]:
    """Create entities of one kind, by default where that kind belongs, and add a frame."""
    if not unplaced:
        return []
    cards = tx.mode.spec.cards
    home = cards.library if unplaced[0].lasts_the_run and is_campaign(tx) else cards.hand
    zone = zone or {"relic": RELICS, "ability": ABILITIES}.get(
        tx.rules.definitions[unplaced[0].definition].kind, home
    )
    made = create(tx, unplaced, actor, zone, placement)
    holder = holder_of(tx, actor, zone)
    tx.add_frame(
        {"type": "entity.created", "to": zone_key(holder, zone), "count": len(made)},
        {"ids": [tx.rows[entity] for entity in made]},
        tx.rows[holder],
    )
    return made


def change_audience(tx: Transaction, entities: list[Key], seen_by: str) -> None:
    """Change who sees entities that stay where they are."""
    for entity, handle in zip(entities, new_handles(tx, seen_by, len(entities)), strict=True):
        tx.put(entity, replace(tx.rows[entity], seen_by=seen_by, handle=handle))
    # A zone's view lists its members' ids.
    for zone in dict.fromkeys([tx.rows[entity].zone for entity in entities]):
        tx.put(zone, tx.rows[zone])
    carry_statuses(tx, entities)


def carry_statuses(tx: Transaction, bearers: list[Key]) -> None:
    """Give the statuses on these entities the owners and the audiences that the entities now have."""
    rows, places = tx.rows, {bearer: index for index, bearer in enumerate(bearers)}
    # In the bearers' order: that of their own would tell when each came on a hidden card.
    carried = sorted(
        with_statuses(tx, bearers)[len(bearers) :], key=lambda status: places[bearer_of(rows[status])]
    )
    for status in carried:
        row, bearer = rows[status], rows[bearer_of(rows[status])]
        handle = row.handle if row.seen_by == bearer.seen_by else new_handles(tx, bearer.seen_by, 1)[0]
        tx.put(status, replace(tx.rows[status], owner=bearer.owner, seen_by=bearer.seen_by, handle=handle))
    if carried:
        take_out(tx, CARD_STATUSES, carried)
        insert(tx, CARD_STATUSES, carried, "Bottom")


def shuffle(tx: Transaction, actor: str, zone: str) -> None:
    holder = holder_of(tx, actor, zone)
    key = zone_key(holder, zone)
    members = tx.members(key)
    tx.put(key, Zone(tuple(tx.sample(f"shuffle:{key}", members, len(members)))))
    tx.add_frame({"type": "zone.shuffled", "zone": key}, about=tx.rows[holder])
    emit(tx, "zone.shuffled", holder, zoneId=zone)


def remove_silently(tx: Transaction, entity: Key) -> None:
    """Take an entity out of the game with no frame or event, with its statuses.
    Effects under way can still read it."""
    for leaving in with_statuses(tx, [entity]) if CARD_STATUSES in tx.rows else [entity]:
        take_out(tx, tx.rows[leaving].zone, [leaving])
        tx.put(leaving, replace(tx.rows[leaving], zone=NOWHERE))
        tx.destroyed.append(leaving)


def remove_statuses(tx: Transaction, entity: Key) -> None:
    """Those on a card, a relic or an ability, with no frame or event."""
    for status in with_statuses(tx, [entity])[1:]:
        remove_silently(tx, status)


def as_defined(tx: Transaction, row: Entity) -> Entity:
    """The row with the pools, attributes and tags of its definition."""
    pools = tx.rules.definitions[row.definition].pools
    return replace(row, resources=pools, attributes={}, tags=None, uses={}, stats={})


def destroy(tx: Transaction, entity: Key) -> None:
    row = tx.rows[entity]
    remove_silently(tx, entity)
    tx.add_frame({"type": "entity.destroyed", "from": row.zone}, {"entityId": row}, tx.rows[row.owner])
    zone = row.zone.partition("/")[2]
    emit(tx, "entity.destroyed", row.owner, entity, zoneId=zone)
    emit(tx, "zone.changed", row.owner, zoneId=zone)


def free_space(tx: Transaction, holder: str, zone: str, wanted: int) -> int:
    capacity = tx.mode.capacities.get(zone)
    if capacity is None:
        return wanted
    free: int = capacity(tx, scope_of(holder)) - len(tx.members(zone_key(holder, zone)))
    return max(0, min(wanted, free))


def take_out(tx: Transaction, key: ZoneKey, entities: list[Key]) -> None:
    members = tx.rows[key].members
    if len(entities) == 1 and entities[0] in members:
        at = members.index(entities[0])
        tx.put(key, Zone(members[:at] + members[at + 1 :]))
    elif members[: len(entities)] == tuple(entities):
        tx.put(key, Zone(members[len(entities) :]))
    else:
        leaving = set(entities)
        tx.put(key, Zone(tuple([member for member in members if member not in leaving])))


def insert(tx: Transaction, key: ZoneKey, entities: list[Key], placement: str) -> None:
    members = tx.members(key)
    if placement == "Random":
        tx.charge(len(entities) * (len(members) + len(entities)) // 100)
        mixed = list(members)
        bounds = range(len(members) + 1, len(members) + len(entities) + 1)
        for entity, index in zip(entities, tx.draw_below(f"shuffle:{key}", bounds), strict=True):
            mixed.insert(index, entity)
        tx.put(key, Zone(tuple(mixed)))
    else:
        tx.put(key, Zone(tuple(entities) + members if placement == "Top" else members + tuple(entities)))
