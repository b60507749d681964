"""Verbs that dismiss and revive actors, and the part of ALTER that is about units and turns."""

from collections.abc import Callable

from tiltyard_content.schema import effects as schema
from tiltyard_engine.battle import turn_order
from tiltyard_engine.compiler.context import CompileContext
from tiltyard_engine.compiler.effects.compilation import VerbAction, verb
from tiltyard_engine.compiler.formula import results
from tiltyard_engine.kernel.events import emit
from tiltyard_engine.kernel.queries import actor_of, has_left, is_present
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.mechanics import actors, defeats, pools, units
from tiltyard_engine.mechanics.revealing import show_unit
from tiltyard_engine.model.errors import ContentFault
from tiltyard_engine.model.references import Key
from tiltyard_engine.model.rows import Mutation, Scope, replace
from tiltyard_engine.model.state import commander_of, record_key
from tiltyard_engine.model.values import normalize_number


@verb(schema.Dismiss, targets=results.ACTORS)
def _dismiss(context: CompileContext, spec: schema.Dismiss) -> VerbAction:
    context.compiler.rules.has_units = True

    def act(tx: Transaction, scope: Scope) -> None:
        if not actor_of(tx, scope["target"]).commander:
            raise ContentFault("DISMISS of an actor that is not a unit")
        # The same selector may have given it twice.
        if is_present(tx, scope["target"]):
            defeats.dismiss(tx, scope["target"], scope["source"])

    return act


@verb(schema.Revive, targets=results.ITEMS)
def _revive(context: CompileContext, spec: schema.Revive) -> VerbAction:
    context.at("resources").refer_each("resource", spec.resources)
    amounts = context.at("resources").formulas(spec.resources)

    def act(tx: Transaction, scope: Scope) -> bool:
        key: str = scope["target"]
        if key == "" or has_left(tx, key) or not _can_return(tx, key):
            return False
        batch = [
            Mutation(context.label, name, "Current", "Set", normalize_number(amount(tx, scope)))
            for name, amount in amounts
            if name in tx.rows[key].resources
        ]
        actor = tx.rows[key].actor
        column = units.free_column(tx, actor.side, actor.row, preferred=actor.column)
        tx.put_actor(key, replace(actor, alive=True, column=column))
        # Those that fell with it stay down, and others take a hidden unit of the living to be alive.
        for unit in actor.units:
            show_unit(tx, unit)
        tx.add_frame({"type": "actor.revived", "actorId": key, "sourceId": scope["source"]})
        pools.change_pools(tx, key, batch, "revival", scope)
        turn_order.join(tx, key)
        emit(tx, "actor.revived", key, source=scope["source"])
        defeats.check_new_actor(tx, key)
        return True

    return act


def _can_return(tx: Transaction, key: str) -> bool:
    actor, record = actor_of(tx, key), tx.rows.get(record_key(key))
    if actor.alive or actor.is_dismissed or (record and record.has_forfeited):
        return False
    return not actor.commander or units.has_room(tx, actor.commander)


def compile_unit_changes(
    context: CompileContext, spec: schema.Alter
) -> Callable[[Transaction, Scope], Callable[[], None]] | None:
    """The result reads the formulas, and gives the function that makes the changes."""
    commander = context.at("commander").optional(spec.commander, results.ENTITIES)
    on_field = context.at("onField").optional(spec.on_field, results.CONDITION)
    gauge = context.at("gauge").optional(spec.gauge)
    if not (commander or on_field or gauge):
        return None
    context.compiler.rules.has_units |= commander is not None

    def read(tx: Transaction, scope: Scope) -> Callable[[], None]:
        key: str = scope["target"]
        actor_of(tx, key)
        selected, is_on = commander(tx, scope) if commander else [], on_field(tx, scope) if on_field else None
        added = gauge(tx, scope) if gauge else 0

        def change() -> None:
            if selected:
                _hand_over(tx, key, selected[0], scope["source"])
            if is_on is not None and tx.rows[key].actor.alive:
                units.set_on_field(tx, key, is_on, keeps_column=spec.column is not None)
            turn_order.join(tx, key)
            if added:
                turn_order.add_to_gauge(tx, key, added)

        return change

    return read


def _hand_over(tx: Transaction, key: str, selected: Key, source: str) -> None:
    actor = tx.rows[key].actor
    commander = key if selected == key else commander_of(tx.rows, tx.rows[selected].owner)
    # The same selector may have given it twice.
    if not actor.alive or commander == commander_of(tx.rows, key):
        return
    if actor.seat or actor.units:
        raise ContentFault("a commander for a seat, or for an actor that has units")
    if actors.has_room_for(tx, key) if commander == key and tx.in_battle else units.has_room(tx, commander):
        units.change_commander(tx, key, commander)
        defeats.check_commander(tx, actor.commander, source)
    else:
        defeats.defeat(tx, key, source)
