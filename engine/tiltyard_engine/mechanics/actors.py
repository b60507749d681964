"""Bringing actors to the table and dealing them in."""

from msgspec.structs import replace

from tiltyard_content.schema.entities import Entity as ActorSpec
from tiltyard_content.schema.modes import Participant
from tiltyard_engine.kernel.queries import scope_of
from tiltyard_engine.kernel.transaction import Game
from tiltyard_engine.mechanics import statuses, zones
from tiltyard_engine.model.budget import SCAN, STEP
from tiltyard_engine.model.rules import ABILITIES, RELICS, definition_key
from tiltyard_engine.model.state import ACTORS, EVERYONE, FLOW, Actor, Entity, Zone
from tiltyard_engine.model.values import plain


def seat(game: Game, participant: Participant, is_hero: bool = False) -> str:
    """Add an actor with its abilities and relics. A hero, and what it has, lasts the run."""
    actor, binding = participant.instance_id, participant.controller_binding
    key = definition_key("actor", participant.definition_id)
    spec: ActorSpec = game.rules.definitions[key].spec
    column = _free_column(game, participant) if participant.column is None else participant.column
    is_seat = binding.kind == "Player"
    place = Actor(participant.side_id, is_seat, not is_seat, binding.policy_id, participant.row, column)
    pools = zones.starting_pools(game, key, participant.resources)
    attributes = plain(participant.attributes)
    game.put(actor, Entity(key, ACTORS, actor, EVERYONE, actor, is_hero, pools, attributes, place))
    game.put(ACTORS, Zone((*game.members(ACTORS), actor)))
    game.charge(STEP * len(game.members(ACTORS)) // 2 + len(spec.abilities) + len(spec.relics))
    game.count_seats()
    for kind, zone, ids in [
        ("ability", ABILITIES, spec.abilities + participant.abilities),
        ("relic", RELICS, spec.relics + participant.relics),
    ]:
        if ids:
            blanks = [
                zones.blank(game, definition_key(kind, id), lasts_the_run=is_hero)
                for id in dict.fromkeys(ids)
            ]
            zones.create(game, blanks, actor, zone)
    return actor


def deal(game: Game, participant: Participant) -> None:
    """Give a seated actor what it starts a battle with: statuses, a shuffled deck and a hand."""
    actor, cards = participant.instance_id, game.mode.spec.cards
    spec: ActorSpec = game.definition(actor).spec
    for status_id, stacks in sorted((spec.statuses | participant.statuses).items()):
        statuses.apply(game, actor, status_id, stacks, None, actor)
    if participant.zones is not None:
        for zone, listed in sorted(participant.zones.items()):
            zones.create(game, zones.blank_cards(game, listed), actor, zone)
        return
    if library := game.rows.get(f"{actor}/{cards.library}"):
        deck = [replace(game.rows[card], lasts_the_run=False) for card in library.members]
    else:
        deck = zones.blank_cards(game, spec.deck) if zones.holder_of(game, actor, cards.deck) == actor else []
    if deck:
        zones.create(game, deck, actor, cards.deck)
        zones.shuffle(game, actor, cards.deck)
    hand = game.mode.opening_hand(game, scope_of(actor)) if participant.hand is None else participant.hand
    zones.draw(game, actor, hand)


def has_room_for(game: Game, actor: str) -> bool:
    """A seat stays taken when its actor falls, and an encounter keeps seats for those it has planned."""
    reserved = game.rules.battles[game.rows[FLOW].encounter].reserved
    game.charge(2 * SCAN * (len(reserved) + len(game.members(ACTORS))))
    return len(reserved.union(game.members(ACTORS), [actor])) <= game.mode.spec.max_seats


def free_id(game: Game, stem: str) -> str:
    reserved = game.rules.battles[game.rows[FLOW].encounter].reserved
    number = 1
    while f"{stem}_{number}" in game.rows or f"{stem}_{number}" in reserved:
        number += 1
    return f"{stem}_{number}"


def _free_column(game: Game, participant: Participant) -> int:
    others = (game.rows[other].actor for other in game.members(ACTORS))
    taken = {
        a.column for a in others if a.alive and (a.side, a.row) == (participant.side_id, participant.row)
    }
    return min(set(range(len(taken) + 1)) - taken)
