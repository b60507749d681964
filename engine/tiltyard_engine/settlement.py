"""Clearing the table after a campaign's battle."""

from tiltyard_engine import supports
from tiltyard_engine.game import Game
from tiltyard_engine.state import ACTORS, RUN, TABLE, Entity, Zone


def clear_battle(game: Game) -> None:
    """Remove all that lasted for the battle only, and give the heroes back what it only lent or took."""
    supports.spend_charges(game)
    rows = game.rows
    staying = {TABLE, *[actor for actor in game.members(ACTORS) if rows[actor].lasts_the_run]}
    leaving = {
        key
        for key, row in rows.items()
        if isinstance(row, Entity) and row.zone and not (row.lasts_the_run and row.owner in staying)
    }
    for key in sorted(leaving):
        game.remove(key)
    for key in sorted(key for key, row in rows.items() if isinstance(row, Zone)):
        members = tuple([member for member in rows[key].members if member not in leaving])
        if not members:
            game.remove(key)
        elif members != rows[key].members:
            game.put(key, Zone(members))
    for hero, before in sorted(rows[RUN].heroes.items()):
        _restore(game, hero, before)
    game.update(RUN, heroes={})


def _restore(game: Game, hero: str, before: Entity) -> None:
    assert before.actor is not None
    resources = game.rules.resources
    reset = {name: pool for name, pool in before.resources.items() if resources[name].lifetime == "Encounter"}
    game.update(
        hero, resources=game.rows[hero].resources | reset, attributes=before.attributes, tags=before.tags
    )
    game.update_actor(
        hero, side=before.actor.side, row=before.actor.row, column=before.actor.column, intent=None
    )
