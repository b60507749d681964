"""Takes the spawned units that were defeated, and those that were dismissed, out of the state."""

from typing import TypeVar

from tiltyard_engine.kernel.queries import pending_of, picks_of, with_statuses
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.mechanics import actor_ids, units, zones
from tiltyard_engine.model.budget import SCAN_WORK, STEP_WORK
from tiltyard_engine.model.references import Key
from tiltyard_engine.model.rows import Entity, Zone, replace
from tiltyard_engine.model.state import (
    ACTORS,
    BETWEEN_TURNS,
    CARD_STATUSES,
    FLOW,
    STACK,
    CounterKey,
    commits_key,
    zone_key,
)

T = TypeVar("T")


def remove_defeated(tx: Transaction) -> None:
    """No task may be waiting."""
    rows = tx.rows
    tx.charge(SCAN_WORK * len(tx.actors))
    leaving = [key for key in tx.actors if rows[key].actor.is_temporary and not rows[key].actor.alive]
    in_use = _still_in_use(tx) if leaving else set()
    for unit in leaving:
        if unit not in in_use:
            _remove(tx, unit)


def _still_in_use(tx: Transaction) -> set[object]:
    """The actor whose turn it is, and all that a pending action names."""
    in_use: list[object] = (
        [tx.flow.active] if tx.in_battle and tx.flow.next_phase not in BETWEEN_TURNS else []
    )
    for pending in [pending_of(tx.rows[entity]) for entity in tx.members(STACK)]:
        in_use.append(pending.scope["source"])
        for parameter in tx.rules.actions[pending.action].parameters:
            in_use += picks_of(parameter, pending.scope)
    tx.charge(2 * SCAN_WORK * len(in_use))
    return set(in_use)


def _remove(tx: Transaction, unit: str) -> None:
    tx.charge(SCAN_WORK * (len(tx.mode.zones) + len(tx.actors) + len(tx.destroyed)))
    _remove_holdings(tx, unit)
    if unit in tx.run.heroes:
        tx.run = replace(tx.run, heroes=_without(tx.run.heroes, unit))
    if FLOW in tx.rows:
        _leave_flow(tx, unit)
    # It may have committed before it became a unit.
    if commits_key(unit) in tx.rows:
        tx.remove(commits_key(unit))
    units.leave_line(tx, unit)
    tx.put(ACTORS, Zone(_others(tx.actors, unit)))
    tx.remove(unit)
    actor_ids.retire(tx, unit)
    tx.add_frame({"type": "actor.removed", "actorId": unit})


def _remove_holdings(tx: Transaction, unit: str) -> None:
    keys = [key for zone in tx.mode.zones if (key := zone_key(unit, zone)) in tx.rows]
    held = [entity for key in keys for entity in tx.rows[key].members]
    if not tx.has_all_rows:
        # A zone whose order the viewer does not know does not list the cards that a choice has shown it.
        tx.charge(len(tx.rows))
        shown = [key for key, row in tx.rows.items() if type(row) is Entity and row.zone in keys]
        held = list(dict.fromkeys(held + shown))
    if statuses := with_statuses(tx, held)[len(held) :]:
        zones.take_out(tx, CARD_STATUSES, statuses)
    # What it has lost already cannot wait for the end of the command, since it would have no owner.
    lost = [entity for entity in tx.destroyed if tx.rows[entity].owner == unit]
    tx.destroyed = [entity for entity in tx.destroyed if tx.rows[entity].owner != unit]
    shuffles = [CounterKey(f"$random:shuffle:{key}") for key in keys]
    leaving: list[Key] = [*held, *statuses, *lost, *keys, *shuffles]
    tx.charge(STEP_WORK * len(leaving) * tx.viewer_groups)
    # A viewer's transaction lacks the hidden cards.
    for present in [one for one in leaving if one in tx.rows]:
        tx.remove(present)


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
