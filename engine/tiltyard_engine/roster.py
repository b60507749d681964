"""Reading the table: who is there, on whose side, and what they hold."""

from collections.abc import Iterable
from typing import Any

from tiltyard_engine.game import Game
from tiltyard_engine.rules import ENTITY_FIELDS, Action
from tiltyard_engine.state import ACTORS, FLOW, RUN, TABLE, Scope


def scope_of(actor: str) -> Scope:
    return {"self": actor, "source": actor, "target": actor}


def living(game: Game) -> list[str]:
    return present(game, game.rows[ACTORS].members)


def heroes(game: Game) -> list[str]:
    return [actor for actor in living(game) if game.rows[actor].lasts_the_run]


def is_present(game: Game, entity: str) -> bool:
    return bool(present(game, [entity]))


def present(game: Game, entities: Iterable[str]) -> list[str]:
    """Those that effects can still reach: neither destroyed nor defeated."""
    rows, found = game.rows, []
    for entity in entities:
        row = rows[entity]
        if row.zone and (row.actor is None or row.actor.alive):
            found.append(entity)
    return found


def side_of(game: Game, entity: str) -> str:
    actor = game.rows[game.rows[entity].owner].actor
    return actor.side if actor else ""


def relation(game: Game, side: str, other: str) -> str:
    return "Ally" if side == other else _relations(game).get((side, other), "Enemy")


def _relations(game: Game) -> dict[tuple[str, str], str]:
    flow = game.rows.get(FLOW)
    return game.rules.battles[flow.encounter].relations if flow else game.mode.relations


def related(game: Game, entity: str, wanted: str) -> list[str]:
    """The living actors whose side is an "Ally" or an "Enemy" of the entity's, in seat order."""
    rows, side, relations = game.rows, side_of(game, entity), _relations(game)
    found = []
    for other in rows[ACTORS].members:
        actor = rows[other].actor
        if actor.alive and wanted == (
            "Ally" if actor.side == side else relations.get((side, actor.side), "Enemy")
        ):
            found.append(other)
    return found


def holdings(game: Game, holder: str, zones: tuple[str, ...]) -> list[str]:
    """An actor or the table, then what lies in these zones of its own."""
    rows, held = game.rows, [holder]
    for zone in zones:
        if row := rows.get(f"{holder}/{zone}"):
            held += row.members
    return held


def in_force(game: Game, actors: list[str]) -> list[str]:
    """The entities whose influences and constraints bear on these actors."""
    zones = game.mode.active_zones
    return [entity for holder in dict.fromkeys([TABLE, *actors]) for entity in holdings(game, holder, zones)]


def tags_of(game: Game, entity: str) -> frozenset[str]:
    row = game.rows[entity]
    return game.rules.definitions[row.definition].tags if row.tags is None else frozenset(row.tags)


def action_tags(game: Game, action: Action, entity: str) -> frozenset[str]:
    return tags_of(game, entity) if action.type in ENTITY_FIELDS else action.tags


def attribute(game: Game, entity: str, name: str) -> Any:
    row = game.rows[entity]
    if name in row.attributes:
        return row.attributes[name]
    return game.rules.definitions[row.definition].attributes.get(name, 0)


def is_campaign(game: Game) -> bool:
    return game.mode.spec.map_id is not None and not game.rows[RUN].only_encounter
