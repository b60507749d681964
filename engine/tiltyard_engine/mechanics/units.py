"""Units: their place in their commander's line, the bench, and leaving the state."""

from typing import TypeVar

from tiltyard_engine.kernel.events import emit
from tiltyard_engine.kernel.queries import on_field, units_of
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.mechanics import zones
from tiltyard_engine.mechanics.revealing import show_unit, update_audiences
from tiltyard_engine.model.budget import SCAN_WORK
from tiltyard_engine.model.rows import Zone, replace
from tiltyard_engine.model.state import ACTORS, BETWEEN_TURNS, FLOW, STACK, CounterKey, unit_counter, zone_key

T = TypeVar("T")


def has_room(tx: Transaction, commander: str) -> bool:
    actor = tx.rows[commander].actor
    return bool(actor and actor.alive) and len(units_of(tx, commander)) < tx.mode.spec.max_units


def new_id(tx: Transaction, definition_id: str) -> str:
    """Never one that was used before, since an attribute may still hold it."""
    while True:
        (number,) = tx.take_numbers(unit_counter(definition_id), 1)
        if (id := f"{definition_id}_{number}") not in tx.rows and (
            id not in tx.rules.battles[tx.flow.encounter].reserved
        ):
            return id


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


def _leave_line(tx: Transaction, unit: str) -> None:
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
    _leave_line(tx, key)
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
    tx.must_check_outcome |= commander == key or actor.former_side is not None
    tx.add_frame({"type": "actor.commander_changed", "actorId": key, "commanderId": commander})


def follow_commander(tx: Transaction, commander: str) -> None:
    """Give the units the side and the controller that their commander now has."""
    leader = tx.rows[commander].actor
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
    show_unit(tx, key)
    tx.add_frame({"type": "field.entered" if is_on else "field.left", "actorId": key})
    emit(tx, "field.entered" if is_on else "field.left", key)


def remove_defeated(tx: Transaction) -> None:
    """Take the temporary units that are defeated out of the state. No task may be waiting."""
    rows = tx.rows
    tx.charge(SCAN_WORK * len(tx.actors))
    for key in [key for key in tx.actors if rows[key].actor.is_temporary and not rows[key].actor.alive]:
        if not _is_in_use(tx, key):
            _remove(tx, key)


def _is_in_use(tx: Transaction, unit: str) -> bool:
    is_active = tx.in_battle and tx.flow.active == unit and tx.flow.next_phase not in BETWEEN_TURNS
    return is_active or any(tx.rows[pending].owner == unit for pending in tx.members(STACK))


def _remove(tx: Transaction, unit: str) -> None:
    tx.charge(SCAN_WORK * (len(tx.mode.zones) + len(tx.actors)))
    for key in [key for zone in tx.mode.zones if (key := zone_key(unit, zone)) in tx.rows]:
        for entity in tx.rows[key].members:
            zones.remove_silently(tx, entity)
        tx.remove(key)
        if (shuffles := CounterKey(f"$random:shuffle:{key}")) in tx.rows:
            tx.remove(shuffles)
    # Their owner is about to go, so they cannot wait for the end of the command.
    for entity in [entity for entity in tx.destroyed if tx.rows[entity].owner == unit]:
        tx.destroyed.remove(entity)
        tx.remove(entity)
    if unit in tx.run.heroes:
        tx.run = replace(tx.run, heroes=_without(tx.run.heroes, unit))
    if FLOW in tx.rows:
        _leave_flow(tx, unit)
    _leave_line(tx, unit)
    tx.put(ACTORS, Zone(_others(tx.actors, unit)))
    tx.remove(unit)
    tx.add_frame({"type": "actor.removed", "actorId": unit})


def _leave_flow(tx: Transaction, unit: str) -> None:
    flow = tx.flow
    without = replace(
        flow,
        active=tx.rows[unit].actor.commander if flow.active == unit else flow.active,
        queue=_others(flow.queue, unit),
        window=_others(flow.window, unit),
        ties=_others(flow.ties, unit),
        extra_turns=_others(flow.extra_turns, unit),
        committing=_others(flow.committing, unit),
        scores=_without(flow.scores, unit),
        gauges=_without(flow.gauges, unit),
    )
    if without != flow:
        tx.flow = without


def _others(actors: tuple[str, ...], unit: str) -> tuple[str, ...]:
    return tuple([actor for actor in actors if actor != unit])


def _without(by_actor: dict[str, T], unit: str) -> dict[str, T]:
    return {actor: value for actor, value in by_actor.items() if actor != unit}
