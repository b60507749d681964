"""Bringing actors to the table and dealing them in."""

from collections.abc import Sequence

from tiltyard_content.schema.modes import Participant
from tiltyard_engine.kernel.queries import is_benched, scope_of
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.mechanics import drawing, loadouts, statuses, units, zones
from tiltyard_engine.model.budget import SCAN_WORK, STEP_WORK
from tiltyard_engine.model.rows import Actor, Entity, Zone, replace
from tiltyard_engine.model.rules import ABILITIES, RELICS, STATUSES, definition_key
from tiltyard_engine.model.state import ACTORS, EVERYONE, zone_key
from tiltyard_engine.model.values import to_storable

_WORN = (ABILITIES, RELICS, STATUSES)


def add_actor(
    tx: Transaction, participant: Participant, is_hero: bool = False, index: int | None = None
) -> str:
    """Add an actor with its abilities and relics. A hero, and what it has, lasts the run.
    `index` is a unit's place in its commander's line."""
    actor = add_bare_actor(tx, participant, is_hero, index)
    _equip(tx, actor, participant.abilities, participant.relics)
    return actor


def add_copy(tx: Transaction, participant: Participant, original: str, index: int | None = None) -> str:
    """Add an actor that has what `original` has, except its cards."""
    actor, row = add_bare_actor(tx, participant, False, index), tx.rows[original]
    tx.put(actor, replace(tx.rows[actor], resources=row.resources, attributes=row.attributes, tags=row.tags))
    for zone in _WORN:
        if held := [tx.rows[entity] for entity in zones.contents(tx, original, zone)]:
            tx.spend_steps(len(held))
            zones.create(
                tx, [replace(one, uses={}, stats={}, lasts_the_run=False) for one in held], actor, zone
            )
    return actor


def reset_holdings(tx: Transaction, actor: str) -> None:
    """Give it the abilities and relics of its definition in place of its own, and take its statuses away."""
    for zone in _WORN:
        for entity in zones.contents(tx, actor, zone):
            zones.remove_silently(tx, entity)
    _equip(tx, actor)


def _equip(
    tx: Transaction, actor: str, abilities: tuple[str, ...] = (), relics: tuple[str, ...] = ()
) -> None:
    spec, is_hero = tx.definition(actor).actor, tx.rows[actor].lasts_the_run
    tx.charge(len(spec.abilities) + len(spec.relics))
    for kind, zone, ids in [
        ("ability", ABILITIES, spec.abilities + abilities),
        ("relic", RELICS, spec.relics + relics),
    ]:
        if ids:
            unplaced = [
                replace(zones.new_entity(tx, definition_key(kind, id)), lasts_the_run=is_hero)
                for id in dict.fromkeys(ids)
            ]
            zones.create(tx, unplaced, actor, zone)


def in_order_of_arrival(participants: Sequence[Participant]) -> list[Participant]:
    """As they are listed, but that a commander comes before its units."""
    by_id = {participant.instance_id: participant for participant in participants}
    ids = dict.fromkeys([id for one in participants for id in (one.commander, one.instance_id)])
    return [by_id[id] for id in ids if id in by_id]


def add_bare_actor(tx: Transaction, participant: Participant, is_hero: bool, index: int | None = None) -> str:
    id, key = participant.instance_id, definition_key("actor", participant.definition_id)
    actor = _new_actor(tx, participant)
    pools = zones.starting_pools(tx, key, participant.resources)
    attributes = to_storable(participant.attributes)
    seen_by = actor.commander if tx.mode.spec.hides_units and is_benched(actor) else EVERYONE
    tx.put(id, Entity(key, ACTORS, id, seen_by, id, is_hero, pools, attributes, actor))
    tx.put(ACTORS, Zone((*tx.actors, id)))
    tx.charge(STEP_WORK * len(tx.actors) // 2)
    if actor.commander:
        units.enlist(tx, id, actor.commander, index)
    else:
        tx.count_seats()
    return id


def _new_actor(tx: Transaction, participant: Participant) -> Actor:
    binding, commander, row = participant.controller_binding, participant.commander or "", participant.row
    leader = tx.rows[commander].actor if commander else None
    side, is_seat = leader.side if leader else participant.side_id, binding.kind == "Player"
    return Actor(
        side,
        is_seat,
        leader.automatic if leader else not is_seat,
        binding.policy_id,
        row,
        units.free_column(tx, side, row) if participant.column is None else participant.column,
        takes_turns=not commander if participant.takes_turns is None else participant.takes_turns,
        on_field=participant.on_field,
        commander=commander,
    )


def deal(tx: Transaction, participant: Participant) -> None:
    """Give a seated actor what it starts a battle with: statuses, a shuffled deck and a hand."""
    apply_starting_statuses(tx, participant.instance_id, participant.statuses)
    deal_cards(tx, participant)


def apply_starting_statuses(tx: Transaction, actor: str, overrides: dict[str, int]) -> None:
    for status_id, stacks in sorted((tx.definition(actor).actor.statuses | overrides).items()):
        statuses.apply(tx, actor, status_id, stacks, None, actor, actor)


def deal_cards(tx: Transaction, participant: Participant) -> None:
    actor, cards = participant.instance_id, tx.mode.spec.cards
    if participant.zones is not None:
        for zone, listed in sorted(participant.zones.items()):
            zones.create(tx, zones.new_cards(tx, listed), actor, zone)
        return
    if library := tx.rows.get(zone_key(actor, cards.library)):
        deck = [replace(tx.rows[card], lasts_the_run=False) for card in library.members]
    else:
        deck = (
            zones.new_cards(tx, loadouts.deck_of(tx, actor))
            if zones.holder_of(tx, actor, cards.deck) == actor
            else []
        )
    if deck:
        zones.create(tx, deck, actor, cards.deck)
        zones.shuffle(tx, actor, cards.deck)
    elif participant.commander and participant.hand is None:
        return
    hand = tx.mode.opening_hand(tx, scope_of(actor)) if participant.hand is None else participant.hand
    drawing.draw(tx, actor, hand)


def has_room_for(tx: Transaction, actor: str) -> bool:
    """A seat stays taken when its actor falls, and an encounter keeps seats for those it has planned."""
    reserved = tx.rules.battles[tx.flow.encounter].reserved
    tx.charge(2 * SCAN_WORK * (len(reserved) + len(tx.actors)))
    seated = [other for other in tx.actors if not tx.rows[other].actor.commander]
    return len(reserved.union(seated, [actor])) <= tx.mode.spec.max_seats
