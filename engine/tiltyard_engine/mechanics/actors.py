"""Bringing actors to the table and dealing them in."""

from tiltyard_content.schema.modes import Participant
from tiltyard_engine.kernel.queries import scope_of
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.mechanics import loadouts, statuses, zones
from tiltyard_engine.model.budget import SCAN_WORK, STEP_WORK
from tiltyard_engine.model.rows import Actor, Entity, Zone, replace
from tiltyard_engine.model.rules import ABILITIES, RELICS, definition_key
from tiltyard_engine.model.state import ACTORS, EVERYONE, zone_key
from tiltyard_engine.model.values import to_storable


def add_actor(tx: Transaction, participant: Participant, is_hero: bool = False) -> str:
    """Add an actor with its abilities and relics. A hero, and what it has, lasts the run."""
    actor = add_bare_actor(tx, participant, is_hero)
    spec = tx.definition(actor).actor
    tx.charge(len(spec.abilities) + len(spec.relics))
    for kind, zone, ids in [
        ("ability", ABILITIES, spec.abilities + participant.abilities),
        ("relic", RELICS, spec.relics + participant.relics),
    ]:
        if ids:
            unplaced = [
                replace(zones.new_entity(tx, definition_key(kind, id)), lasts_the_run=is_hero)
                for id in dict.fromkeys(ids)
            ]
            zones.create(tx, unplaced, actor, zone)
    return actor


def add_bare_actor(tx: Transaction, participant: Participant, is_hero: bool = False) -> str:
    actor, binding = participant.instance_id, participant.controller_binding
    key = definition_key("actor", participant.definition_id)
    column = _free_column(tx, participant) if participant.column is None else participant.column
    is_seat = binding.kind == "Player"
    place = Actor(participant.side_id, is_seat, not is_seat, binding.policy_id, participant.row, column)
    pools = zones.starting_pools(tx, key, participant.resources)
    attributes = to_storable(participant.attributes)
    tx.put(actor, Entity(key, ACTORS, actor, EVERYONE, actor, is_hero, pools, attributes, place))
    tx.put(ACTORS, Zone((*tx.actors, actor)))
    tx.charge(STEP_WORK * len(tx.actors) // 2)
    tx.count_seats()
    return actor


def deal(tx: Transaction, participant: Participant) -> None:
    """Give a seated actor what it starts a battle with: statuses, a shuffled deck and a hand."""
    actor, cards = participant.instance_id, tx.mode.spec.cards
    spec = tx.definition(actor).actor
    for status_id, stacks in sorted((spec.statuses | participant.statuses).items()):
        statuses.apply(tx, actor, status_id, stacks, None, actor, actor)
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
    hand = tx.mode.opening_hand(tx, scope_of(actor)) if participant.hand is None else participant.hand
    zones.draw(tx, actor, hand)


def has_room_for(tx: Transaction, actor: str) -> bool:
    """A seat stays taken when its actor falls, and an encounter keeps seats for those it has planned."""
    reserved = tx.rules.battles[tx.flow.encounter].reserved
    tx.charge(2 * SCAN_WORK * (len(reserved) + len(tx.actors)))
    return len(reserved.union(tx.actors, [actor])) <= tx.mode.spec.max_seats


def free_id(tx: Transaction, stem: str) -> str:
    reserved = tx.rules.battles[tx.flow.encounter].reserved
    number = 1
    while f"{stem}_{number}" in tx.rows or f"{stem}_{number}" in reserved:
        number += 1
    return f"{stem}_{number}"


def _free_column(tx: Transaction, participant: Participant) -> int:
    others = (tx.rows[other].actor for other in tx.actors)
    taken = {
        a.column for a in others if a.alive and (a.side, a.row) == (participant.side_id, participant.row)
    }
    return min(set(range(len(taken) + 1)) - taken)
