"""Clearing the table after a campaign's battle."""

from tiltyard_engine.battle import supports
from tiltyard_engine.kernel.queries import holdings
from tiltyard_engine.kernel.transaction import Game
from tiltyard_engine.model.budget import STEP
from tiltyard_engine.model.references import Key
from tiltyard_engine.model.resources import Pools
from tiltyard_engine.model.rules import ABILITIES, RELICS
from tiltyard_engine.model.state import ACTORS, RUN, TABLE, Entity, Zone


def clear_battle(game: Game) -> None:
    """Remove all that lasted for the battle only, and give the heroes back what it only lent or took."""
    rows, library = game.rows, game.mode.spec.cards.library
    staying = {TABLE, *[actor for actor in game.members(ACTORS) if rows[actor].lasts_the_run]}
    game.charge(STEP * len(rows))
    leaving = {
        key: row.handle
        for key, row in rows.items()
        if isinstance(row, Entity) and row.zone and not (row.lasts_the_run and row.owner in staying)
    }
    for key in sorted(leaving, key=leaving.__getitem__):
        game.remove(key)
    for key in sorted(str(key) for key, row in rows.items() if isinstance(row, Zone)):
        members = tuple([member for member in rows[key].members if member not in leaving])
        # A hero with no library would be dealt its starting deck again.
        if not members and not key.endswith(f"/{library}"):
            game.remove(key)
        elif members != rows[key].members:
            game.put(key, Zone(members))
    for hero, before in sorted(rows[RUN].heroes.items()):
        _restore(game, hero, before)
    for holder in sorted(staying):
        for entity in holdings(game, holder, (ABILITIES, RELICS)):
            if rows[entity].actor is None:
                _reset_resources(game, entity, game.definition(entity).pools)
    game.update(RUN, heroes={})
    # Last, since the battle's own rules must not hear of a support that leaves.
    supports.spend_charges(game)


def _restore(game: Game, hero: str, before: Entity) -> None:
    assert before.actor is not None
    _reset_resources(game, hero, before.resources)
    game.update(hero, attributes=before.attributes, tags=before.tags)
    game.update_actor(
        hero, side=before.actor.side, row=before.actor.row, column=before.actor.column, intent=None
    )


def _reset_resources(game: Game, entity: Key, before: Pools) -> None:
    resources = game.rules.resources
    if reset := {name: pool for name, pool in before.items() if resources[name].lifetime == "Encounter"}:
        game.update(entity, resources=game.rows[entity].resources | reset)
