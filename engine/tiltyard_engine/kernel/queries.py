"""Reading the table: who is there, on whose side, and what they hold."""

from collections.abc import Sequence
from typing import Any, TypeVar

from tiltyard_engine.kernel.transaction import Game
from tiltyard_engine.model.budget import SCAN
from tiltyard_engine.model.errors import NOT_THERE, WRONG_TYPE, ContentFault
from tiltyard_engine.model.references import Key, Ref
from tiltyard_engine.model.rules import ENTITY_FIELDS, Action
from tiltyard_engine.model.state import ACTORS, ATTACHED, FLOW, RUN, TABLE, Actor, Entity, Scope

K = TypeVar("K", bound=Key)


def row_of(game: Game, value: Any) -> Entity:
    """The entity that a pack's value names. An actor is named by its id, and no other entity by any text."""
    if type(value) is not Ref and type(value) is not str:
        raise ContentFault(WRONG_TYPE)
    try:
        row = game.rows[value]
    except KeyError:
        raise ContentFault(NOT_THERE) from None
    if type(row) is not Entity:
        raise ContentFault(NOT_THERE)
    return row


def actor_of(game: Game, value: Any) -> Actor:
    actor = row_of(game, value).actor
    if actor is None:
        raise ContentFault("a use of something that is not an actor where one is needed")
    return actor


def scope_of(actor: Key) -> Scope:
    return {"self": actor, "source": actor, "target": actor}


def living(game: Game) -> list[str]:
    return present(game, game.rows[ACTORS].members)


def heroes(game: Game) -> list[str]:
    return [actor for actor in living(game) if game.rows[actor].lasts_the_run]


def is_present(game: Game, value: Any) -> bool:
    if type(value) is Ref and game.is_gone(value):
        return False
    row = row_of(game, value)
    return bool(row.zone) and (row.actor is None or row.actor.alive)


def present(game: Game, entities: Sequence[K]) -> list[K]:
    """Those that effects can still reach: neither destroyed nor defeated."""
    game.charge(SCAN * len(entities))
    rows, found = game.rows, []
    for entity in entities:
        row = rows[entity]
        if row.zone and (row.actor is None or row.actor.alive):
            found.append(entity)
    return found


def side_of(game: Game, entity: Key) -> str:
    actor = game.rows[game.rows[entity].owner].actor
    return actor.side if actor else ""


def relation(game: Game, side: str, other: str) -> str:
    return "Ally" if side == other else _relations(game).get((side, other), "Enemy")


def _relations(game: Game) -> dict[tuple[str, str], str]:
    flow = game.rows.get(FLOW)
    return game.rules.battles[flow.encounter].relations if flow else game.mode.relations


def related(game: Game, entity: Key, wanted: str) -> list[str]:
    """The living actors whose side is an "Ally" or an "Enemy" of the entity's, in seat order."""
    rows, side, relations = game.rows, side_of(game, entity), _relations(game)
    game.charge(2 * SCAN * len(rows[ACTORS].members))
    found = []
    for other in rows[ACTORS].members:
        actor = rows[other].actor
        if actor.alive and wanted == (
            "Ally" if actor.side == side else relations.get((side, actor.side), "Enemy")
        ):
            found.append(other)
    return found


def holdings(game: Game, holder: str, zones: tuple[str, ...]) -> list[Key]:
    """An actor or the table, then what lies in these zones of its own, then the statuses on those."""
    rows = game.rows
    held: list[Key] = [holder]
    for zone in zones:
        if row := rows.get(f"{holder}/{zone}"):
            held += row.members
    game.charge(SCAN * (len(zones) + 2 * len(held)))
    return with_statuses(game, held) if ATTACHED in rows else held


def with_statuses(game: Game, entities: list[Key]) -> list[Key]:
    """The entities, and then the statuses that are on the cards, relics and abilities among them."""
    attached, bearers = game.members(ATTACHED), set(entities)
    game.charge(SCAN * len(attached))
    return entities + [status for status in attached if game.rows[status].bearer in bearers]


def in_force(game: Game, actors: list[str], acting: Key) -> list[Key]:
    """The entities whose influences and constraints bear on these actors, while `acting` is used."""
    zones = game.mode.active_zones
    held = [entity for holder in dict.fromkeys([TABLE, *actors]) for entity in holdings(game, holder, zones)]
    if acting not in held:
        held += with_statuses(game, [acting]) if ATTACHED in game.rows else [acting]
    return held


def tags_of(game: Game, entity: Key) -> frozenset[str]:
    row = game.rows[entity]
    tags = game.rules.definitions[row.definition].tags if row.tags is None else frozenset(row.tags)
    game.charge(SCAN * len(tags))
    return tags


def action_tags(game: Game, action: Action, entity: Key) -> frozenset[str]:
    return tags_of(game, entity) if action.type in ENTITY_FIELDS else action.tags


def is_campaign(game: Game) -> bool:
    return game.mode.spec.map_id is not None and not game.rows[RUN].only_encounter
