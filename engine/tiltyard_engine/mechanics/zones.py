"""Entities in zones: making, moving, shuffling, drawing and destroying them."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from tiltyard_content.schema.entities import Cards, Copies
from tiltyard_content.schema.resources import PoolValues
from tiltyard_engine.kernel.events import emit
from tiltyard_engine.kernel.queries import is_campaign, scope_of, with_statuses
from tiltyard_engine.kernel.transaction import Game
from tiltyard_engine.model.budget import SCAN, STEP
from tiltyard_engine.model.errors import ContentFault
from tiltyard_engine.model.references import Key, Ref
from tiltyard_engine.model.resources import Pools, starting_pool
from tiltyard_engine.model.rules import ABILITIES, RELICS, definition_key
from tiltyard_engine.model.state import ATTACHED, ENTITY_COUNTER, EVERYONE, NOBODY, TABLE, Entity, Zone
from tiltyard_engine.model.values import plain
from tiltyard_engine.visibility.projection import audience


def holder_of(game: Game, actor: str, zone: str) -> str:
    """The actor, or the table if the actor shares this zone."""
    if zone not in game.mode.zones:
        raise ContentFault("a use of a zone that this mode lacks")
    shared_by = game.mode.zones[zone].shared_by
    if shared_by == "Nobody" or actor == TABLE:
        return actor
    return TABLE if shared_by == "Everyone" or not game.rows[actor].actor.seat else actor


def contents(game: Game, actor: str, zone: str) -> tuple[Key, ...]:
    row = game.rows.get(f"{holder_of(game, actor, zone)}/{zone}")
    return row.members if row else ()


def new_handles(game: Game, seen_by: str, count: int) -> list[str]:
    """Each audience has its own counter, so that an id tells it nothing that it has not seen."""
    if seen_by == NOBODY:
        return [""] * count
    prefix = "@" if seen_by == EVERYONE else f"{seen_by}@"
    return [f"{prefix}{number}" for number in game.count_off(f"$ids:{seen_by}", count)]


def starting_pools(game: Game, definition: str, overrides: dict[str, PoolValues]) -> Pools:
    compiled = game.rules.definitions[definition]
    if not overrides:
        return compiled.pools
    return compiled.pools | {
        resource: starting_pool(
            game.rules.resources[resource], *compiled.pool_values.get(resource, ()), values
        )
        for resource, values in overrides.items()
    }


def blank(game: Game, definition: str, **fields: Any) -> Entity:
    """An entity that is nowhere yet, for `create`."""
    fields.setdefault("resources", game.rules.definitions[definition].pools)
    return Entity(definition, "", "", NOBODY, "", **fields)


def blank_cards(game: Game, cards: Cards, lasts_the_run: bool = False) -> list[Entity]:
    game.charge(2 * STEP * len(cards))
    blanks = []
    for entry in cards:
        copies = Copies(entry) if isinstance(entry, str) else entry
        key = definition_key("card", copies.card_id, copies.upgrade)
        pools, attributes = starting_pools(game, key, copies.resources), plain(copies.attributes)
        blanks += [
            blank(game, key, resources=pools, attributes=attributes, lasts_the_run=lasts_the_run)
        ] * copies.count
    return blanks


def create(
    game: Game, blanks: Sequence[Entity], actor: str, zone: str, placement: str = "Bottom"
) -> list[Key]:
    """Put new entities in a zone and return those that found room. The caller tells of it."""
    holder = holder_of(game, actor, zone)
    room = _room(game, holder, zone, len(blanks))
    seen_by, key = audience(game.mode.zones[zone], holder), f"{holder}/{zone}"
    made: list[Key] = [Ref.numbered(number) for number in game.count_off(ENTITY_COUNTER, room)]
    for entity, row, handle in zip(made, blanks, new_handles(game, seen_by, room), strict=False):
        game.put(entity, replace(row, zone=key, owner=holder, seen_by=seen_by, handle=handle))
    _insert(game, key, made, placement)
    for entity in made:
        emit(game, "entity.created", holder, entity, zoneId=zone)
    emit(game, "zone.changed", holder, zoneId=zone)
    if room < len(blanks) and (overflow := game.mode.zones[zone].overflow_to):
        made += create(game, blanks[room:], actor, overflow)
    return made


def attach(game: Game, status: Entity, bearer: Key) -> Key:
    """Put a new status on a card, a relic or an ability. Whoever sees that entity sees the status."""
    row, key = game.rows[bearer], Ref.numbered(game.count_off(ENTITY_COUNTER, 1)[0])
    (handle,) = new_handles(game, row.seen_by, 1)
    game.put(
        key,
        replace(status, zone=ATTACHED, owner=row.owner, seen_by=row.seen_by, handle=handle, bearer=bearer),
    )
    _insert(game, ATTACHED, [key], "Bottom")
    return key


def give(
    game: Game, blanks: list[Entity], actor: str, zone: str | None = None, placement: str = "Bottom"
) -> list[Key]:
    """Create entities of one kind, by default where that kind belongs, and tell of it."""
    if not blanks:
        return []
    cards = game.mode.spec.cards
    home = cards.library if blanks[0].lasts_the_run and is_campaign(game) else cards.hand
    zone = zone or {"relic": RELICS, "ability": ABILITIES}.get(
        game.rules.definitions[blanks[0].definition].kind, home
    )
    made = create(game, blanks, actor, zone, placement)
    facts = {"to": f"{holder_of(game, actor, zone)}/{zone}", "count": len(made)}
    game.tell("entity.created", facts, {"ids": [game.rows[entity] for entity in made]})
    return made


def move(
    game: Game,
    entities: Sequence[Key],
    actor: str,
    zone: str,
    placement: str = "Bottom",
    event: str = "",
    ignores_capacity: bool = False,
) -> list[Key]:
    """Move entities to an actor's zone, and return those that found room. `event` is raised for each."""
    rows = game.rows
    holder = holder_of(game, actor, zone)
    surplus = []
    if zone in game.mode.capacities and not ignores_capacity:
        game.charge(2 * SCAN * len(entities))
        arriving = [entity for entity in entities if rows[entity].zone != f"{holder}/{zone}"]
        surplus = arriving[_room(game, holder, zone, len(arriving)) :]
        left_behind = set(surplus)
        entities = [entity for entity in entities if entity not in left_behind]
    by_origin: dict[tuple[str, str], list[Key]] = {}
    for entity in entities:
        by_origin.setdefault((rows[entity].zone, rows[entity].seen_by), []).append(entity)
    for (origin, _), group in by_origin.items():
        _transfer(game, group, origin, holder, zone, placement, event)
    if surplus and (overflow := game.mode.zones[zone].overflow_to):
        move(game, surplus, actor, overflow)
    return list(entities)


def is_over_capacity(game: Game, holder: str, zone: str) -> bool:
    capacity = game.mode.capacities.get(zone)
    return capacity is not None and len(game.members(f"{holder}/{zone}")) > capacity(game, scope_of(holder))


def _transfer(
    game: Game, entities: list[Key], origin: str, holder: str, zone: str, placement: str, event: str
) -> None:
    """The entities have one origin and one audience."""
    rows, key = game.rows, f"{holder}/{zone}"
    seen_by = audience(game.mode.zones[zone], holder)
    before = [rows[entity] for entity in entities]
    handles = None if before[0].seen_by == seen_by else new_handles(game, seen_by, len(before))
    for index, row in enumerate(before):
        handle = handles[index] if handles else row.handle
        game.put(entities[index], replace(row, zone=key, owner=holder, seen_by=seen_by, handle=handle))
    if ATTACHED in rows:
        _carry_statuses(game, entities)
    _take_out(game, origin, entities)
    _insert(game, key, entities, placement)
    if game.recording is not None:
        named = {"ids": [rows[entity] for entity in entities], "previousIds": before if handles else []}
        game.tell(event or "entity.moved", {"from": origin, "to": key, "count": len(entities)}, named)
    if game.listeners:
        previous_holder, _, previous_zone = origin.partition("/")
        for entity in entities:
            if event:
                emit(game, event, previous_holder if holder == TABLE else holder, entity)
            emit(game, "entity.moved", holder, entity, zoneId=zone, fromZoneId=previous_zone)
        emit(game, "zone.changed", previous_holder, zoneId=previous_zone)
        emit(game, "zone.changed", holder, zoneId=zone)


def show_to(game: Game, entities: list[Key], seen_by: str) -> None:
    """Change who sees entities that stay where they are."""
    for entity, handle in zip(entities, new_handles(game, seen_by, len(entities)), strict=True):
        game.update(entity, seen_by=seen_by, handle=handle)
    # A zone's view lists its members' ids.
    for zone in dict.fromkeys([game.rows[entity].zone for entity in entities]):
        game.put(zone, game.rows[zone])
    _carry_statuses(game, entities)


def _carry_statuses(game: Game, bearers: list[Key]) -> None:
    """Give the statuses on these entities the owners and the audiences that the entities now have."""
    rows, places = game.rows, {bearer: index for index, bearer in enumerate(bearers)}
    # In the bearers' order: that of their own would tell when each came on a hidden card.
    carried = sorted(with_statuses(game, bearers)[len(bearers) :], key=lambda s: places[rows[s].bearer])
    for status in carried:
        row, bearer = rows[status], rows[rows[status].bearer]
        handle = row.handle if row.seen_by == bearer.seen_by else new_handles(game, bearer.seen_by, 1)[0]
        game.update(status, owner=bearer.owner, seen_by=bearer.seen_by, handle=handle)
    if carried:
        _take_out(game, ATTACHED, carried)
        _insert(game, ATTACHED, carried, "Bottom")


def shuffle(game: Game, actor: str, zone: str) -> None:
    holder = holder_of(game, actor, zone)
    key = f"{holder}/{zone}"
    members = game.members(key)
    game.put(key, Zone(tuple(game.sample(f"shuffle:{key}", members, len(members)))))
    game.tell("zone.shuffled", {"zone": key})
    emit(game, "zone.shuffled", holder, zoneId=zone)


def draw(game: Game, actor: str, count: int) -> list[Key]:
    cards = game.mode.spec.cards
    drawn: list[Key] = []
    if game.mode.zones[cards.hand].overflow_to is None:
        count = _room(game, holder_of(game, actor, cards.hand), cards.hand, count)
    while count > 0 and (
        top := (contents(game, actor, cards.deck) or _refill(game, actor, cards.deck))[:count]
    ):
        drawn += move(game, top, actor, cards.hand, event="card.drawn")
        count -= len(top)
        game.spend(1)
    return drawn


def _refill(game: Game, actor: str, zone: str) -> tuple[Key, ...]:
    source = game.mode.zones[zone].refill_from
    if source and move(game, contents(game, actor, source), actor, zone):
        shuffle(game, actor, zone)
    return contents(game, actor, zone)


def take_away(game: Game, entity: Key) -> None:
    """Take an entity out of the game in silence, with its statuses. Effects under way can still read it."""
    for leaving in with_statuses(game, [entity]) if ATTACHED in game.rows else [entity]:
        _take_out(game, game.rows[leaving].zone, [leaving])
        game.update(leaving, zone="")
        game.destroyed.append(leaving)


def destroy(game: Game, entity: Key) -> None:
    row = game.rows[entity]
    take_away(game, entity)
    game.tell("entity.destroyed", {"from": row.zone}, {"entityId": row})
    zone = row.zone.partition("/")[2]
    emit(game, "entity.destroyed", row.owner, entity, zoneId=zone)
    emit(game, "zone.changed", row.owner, zoneId=zone)


def _room(game: Game, holder: str, zone: str, wanted: int) -> int:
    capacity = game.mode.capacities.get(zone)
    if capacity is None:
        return wanted
    free: int = capacity(game, scope_of(holder)) - len(game.members(f"{holder}/{zone}"))
    return max(0, min(wanted, free))


def _take_out(game: Game, key: str, entities: list[Key]) -> None:
    members = game.rows[key].members
    if members[: len(entities)] == tuple(entities):
        game.put(key, Zone(members[len(entities) :]))
    else:
        leaving = set(entities)
        game.put(key, Zone(tuple([member for member in members if member not in leaving])))


def _insert(game: Game, key: str, entities: list[Key], placement: str) -> None:
    members = game.members(key)
    if placement == "Random":
        game.charge(len(entities) * (len(members) + len(entities)) // 100)
        mixed = list(members)
        bounds = range(len(members) + 1, len(members) + len(entities) + 1)
        for entity, index in zip(entities, game.draw_below(f"shuffle:{key}", bounds), strict=True):
            mixed.insert(index, entity)
        game.put(key, Zone(tuple(mixed)))
    else:
        game.put(key, Zone((*entities, *members) if placement == "Top" else (*members, *entities)))
