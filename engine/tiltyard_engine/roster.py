"""Reading the table: who is there, on whose side, and what they hold."""

from typing import Any

from tiltyard_engine.game import Game
from tiltyard_engine.state import ACTORS, FLOW, RUN, TABLE, Scope


def scope_of(actor: str) -> Scope:
    return {"self": actor, "source": actor, "target": actor}


def living(game: Game) -> list[str]:
    rows = game.rows
    return [actor for actor in game.members(ACTORS) if rows[actor].actor.alive]


def heroes(game: Game) -> list[str]:
    return [actor for actor in living(game) if game.rows[actor].lasts_the_run]


def is_present(game: Game, entity: str) -> bool:
    """Whether effects can still reach it: it is neither destroyed nor defeated."""
    row = game.rows[entity]
    return bool(row.zone) and (row.actor is None or row.actor.alive)


def side_of(game: Game, entity: str) -> str:
    actor = game.rows[game.rows[entity].owner].actor
    return actor.side if actor else ""


def relation(game: Game, side: str, other: str) -> str:
    if side == other:
        return "Ally"
    flow = game.rows.get(FLOW)
    relations = game.rules.battles[flow.encounter].relations if flow else game.mode.relations
    return relations.get((side, other), "Enemy")


def related(game: Game, entity: str, wanted: str) -> list[str]:
    """The living actors whose side is an "Ally" or an "Enemy" of the entity's, in seat order."""
    rows, side = game.rows, side_of(game, entity)
    return [
        other
        for other in game.members(ACTORS)
        if (actor := rows[other].actor).alive and relation(game, side, actor.side) == wanted
    ]


def holdings(game: Game, holder: str, zones: tuple[str, ...]) -> list[str]:
    """An actor or the table, then what lies in these zones of its own."""
    rows = game.rows
    held = [holder]
    for zone in zones:
        if row := rows.get(f"{holder}/{zone}"):
            held += row.members
    # A game played on one viewer's knowledge has no rows for what is hidden.
    return [entity for entity in held if entity in rows]


def in_force(game: Game, actors: list[str]) -> list[str]:
    """The entities whose influences and constraints bear on these actors."""
    zones = game.mode.active_zones
    return [entity for holder in dict.fromkeys([TABLE, *actors]) for entity in holdings(game, holder, zones)]


def tags_of(game: Game, entity: str) -> frozenset[str]:
    row = game.rows[entity]
    return game.rules.definitions[row.definition].tags if row.tags is None else frozenset(row.tags)


def attribute(game: Game, entity: str, name: str) -> Any:
    row = game.rows[entity]
    if name in row.attributes:
        return row.attributes[name]
    return game.rules.definitions[row.definition].attributes.get(name, 0)


def is_campaign(game: Game) -> bool:
    return game.mode.spec.map_id is not None and not game.rows[RUN].only_encounter
