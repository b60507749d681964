"""Clearing the table after a campaign's battle."""

from tiltyard_engine.battle import supports
from tiltyard_engine.kernel.queries import held_entities
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.mechanics.revealing import update_audiences
from tiltyard_engine.model.budget import STEP_WORK
from tiltyard_engine.model.references import Key
from tiltyard_engine.model.resources import Pools
from tiltyard_engine.model.rows import Entity, Zone, ZoneKey, replace
from tiltyard_engine.model.rules import ABILITIES, RELICS
from tiltyard_engine.model.state import RUN, TABLE, commander_of


def clear_battle(tx: Transaction) -> None:
    """Remove what lasted for the battle only, and undo its temporary changes to the heroes."""
    rows, library = tx.rows, tx.mode.spec.cards.library
    staying = {TABLE, *[actor for actor in tx.actors if rows[actor].lasts_the_run]}
    tx.charge(STEP_WORK * len(rows))
    leaving = {
        key: row.handle
        for key, row in rows.items()
        if isinstance(row, Entity) and row.zone and not (row.lasts_the_run and row.owner in staying)
    }
    for key in sorted(leaving, key=leaving.__getitem__):
        tx.remove(key)
    for key in sorted(ZoneKey(str(key)) for key, row in rows.items() if isinstance(row, Zone)):
        members = tuple([member for member in rows[key].members if member not in leaving])
        # A hero with no library would be dealt its starting deck again.
        holder, _, zone = key.partition("/")
        if not members and not (zone == library and holder in staying):
            tx.remove(key)
        elif members != rows[key].members:
            tx.put(key, Zone(members))
    for hero, before in sorted(rows[RUN].heroes.items()):
        _restore(tx, hero, before)
    for hero in tx.actors:
        _restore_command(tx, hero)
    for holder in sorted(staying):
        for entity in held_entities(tx, holder, (ABILITIES, RELICS)):
            if rows[entity].actor is None:
                _reset_resources(tx, entity, tx.definition(entity).pools)
    tx.run = replace(tx.run, heroes={})
    # Last, since a support that leaves must not trigger the battle's own rules.
    supports.count_down_battles(tx)


def _restore(tx: Transaction, hero: str, before: Entity) -> None:
    assert before.actor is not None
    _reset_resources(tx, hero, before.resources)
    tx.put(hero, replace(tx.rows[hero], attributes=before.attributes, tags=before.tags))
    tx.put_actor(
        hero,
        replace(
            tx.rows[hero].actor,
            side=before.actor.side,
            row=before.actor.row,
            column=before.actor.column,
            intent=None,
            takes_turns=before.actor.takes_turns,
            on_field=before.actor.on_field,
            units=before.actor.units,
            commander=before.actor.commander,
            former_side=before.actor.former_side,
        ),
    )


def _restore_command(tx: Transaction, hero: str) -> None:
    """A hero keeps only the units that last the run, and is a unit only of another hero."""
    rows, old = tx.rows, tx.rows[hero].actor
    own = [key for key in dict.fromkeys(old.units + tx.actors) if commander_of(rows, key) == hero != key]
    commander = old.commander if old.commander in rows else ""
    automatic = rows[commander].actor.automatic if commander else old.automatic or not old.seat
    actor = replace(old, units=tuple(own), commander=commander, automatic=automatic, arrived_turn=0)
    if commander and not rows[commander].actor.alive:
        # It was another's when its own commander fell.
        actor = replace(actor, alive=False)
    if actor != old:
        tx.put_actor(hero, actor)
    if tx.rules.has_units:
        update_audiences(tx, hero)


def _reset_resources(tx: Transaction, entity: Key, before: Pools) -> None:
    resources = tx.rules.resources
    if reset := {name: pool for name, pool in before.items() if resources[name].lifetime == "Encounter"}:
        tx.put(entity, replace(tx.rows[entity], resources=tx.rows[entity].resources | reset))
