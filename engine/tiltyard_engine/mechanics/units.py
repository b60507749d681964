"""Units: their commander, their place in its line, and the bench."""

from tiltyard_engine.kernel.events import emit
from tiltyard_engine.kernel.queries import on_field, units_of
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.mechanics.revealing import show_unit, update_audiences
from tiltyard_engine.model.budget import SCAN_WORK
from tiltyard_engine.model.rows import replace


def has_room(tx: Transaction, commander: str) -> bool:
    actor = tx.rows[commander].actor
    return bool(actor and actor.alive) and len(units_of(tx, commander)) < tx.mode.spec.max_units


def note_arrival(tx: Transaction, unit: str, card_id: str) -> None:
    """For one that was spawned."""
    tx.put_actor(
        unit, replace(tx.rows[unit].actor, card=card_id, arrived_turn=tx.flow.turn, is_temporary=True)
    )


def enlist(tx: Transaction, unit: str, commander: str, index: int | None = None) -> None:
    """Put a unit in its commander's line. `index` counts the living ones."""
    actor, living = tx.rows[commander].actor, units_of(tx, commander)
    line = list(actor.units)
    is_last = index is None or index >= len(living)
    line.insert(len(line) if is_last else line.index(living[max(index or 0, 0)]), unit)
    tx.put_actor(commander, replace(actor, units=tuple(line)))


def leave_line(tx: Transaction, unit: str) -> None:
    if commander := tx.rows[unit].actor.commander:
        actor = tx.rows[commander].actor
        tx.put_actor(commander, replace(actor, units=tuple([one for one in actor.units if one != unit])))


def place_in_line(tx: Transaction, unit: str) -> tuple[list[str], list[str]]:
    """The living units before this one, and those after it. It may be defeated itself."""
    commander = tx.rows[unit].actor.commander
    line, living = tx.rows[commander].actor.units, set(units_of(tx, commander))
    place = line.index(unit)
    return [one for one in line[:place] if one in living], [one for one in line[place + 1 :] if one in living]


def free_column(tx: Transaction, side: str, row: int, preferred: int = 0) -> int:
    others = (tx.rows[other].actor for other in on_field(tx))
    taken = {other.column for other in others if (other.side, other.row) == (side, row)}
    return min(set(range(len(taken) + 1)) - taken) if preferred in taken else preferred


def change_commander(tx: Transaction, key: str, commander: str) -> None:
    """With `commander` the actor itself, it is no longer a unit. The caller has made sure of room."""
    show_unit(tx, key)
    leave_line(tx, key)
    actor, leader = tx.rows[key].actor, tx.rows[commander].actor
    if commander == key:
        side = actor.side if actor.former_side is None else actor.former_side
        actor = replace(actor, commander="", automatic=True, former_side=None, is_temporary=False)
        actor = replace(actor, card="", arrived_turn=0, takes_turns=True)
    else:
        side, former_side = leader.side, actor.former_side if actor.commander else actor.side
        actor = replace(actor, commander=commander, automatic=leader.automatic, former_side=former_side)
        actor = replace(actor, arrived_turn=tx.flow.turn if tx.in_battle else 0)
        enlist(tx, key, commander)
    column = actor.column if side == actor.side else free_column(tx, side, actor.row)
    tx.put_actor(key, replace(actor, side=side, column=column, intent=None, last_action=""))
    update_audiences(tx, key)
    tx.must_check_defeats |= commander == key and not actor.on_field
    tx.must_check_outcome |= commander == key or actor.former_side is not None
    tx.add_frame({"type": "actor.commander_changed", "actorId": key, "commanderId": commander})


def follow_commander(tx: Transaction, commander: str) -> None:
    """Give the units the side and the controller that their commander now has."""
    leader = tx.rows[commander].actor
    tx.charge(SCAN_WORK * len(leader.units))
    for unit in leader.units:
        actor = tx.rows[unit].actor
        if (actor.side, actor.automatic) != (leader.side, leader.automatic):
            tx.put_actor(unit, replace(actor, side=leader.side, automatic=leader.automatic, last_action=""))


def set_on_field(tx: Transaction, key: str, is_on: bool, keeps_column: bool) -> None:
    actor = tx.rows[key].actor
    if actor.on_field == is_on:
        return
    column = free_column(tx, actor.side, actor.row) if is_on and not keeps_column else actor.column
    tx.put_actor(key, replace(actor, on_field=is_on, column=column, intent=None))
    tx.must_check_defeats |= not (is_on or actor.commander)
    show_unit(tx, key)
    tx.add_frame({"type": "field.entered" if is_on else "field.left", "actorId": key})
    emit(tx, "field.entered" if is_on else "field.left", key)
