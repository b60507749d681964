"""The ends of a run that its rules do not bring about. No rule of the pack runs in them."""

import dataclasses

from tiltyard_content.faults import describe_unknown
from tiltyard_engine.battle import outcome
from tiltyard_engine.kernel.queries import is_campaign
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.mechanics import choices
from tiltyard_engine.model.errors import illegal
from tiltyard_engine.model.rows import Outcome
from tiltyard_engine.play.leaving import seat_named
from tiltyard_engine.play.payloads import EndRun, Payload
from tiltyard_engine.play.results import note_leaving


def stall(tx: Transaction, sender: str, type: str, payload: Payload) -> None:
    """End a stuck encounter, or outside one the run. A rule of the pack is why it is stuck."""
    tx.listeners = {}
    if tx.in_battle and not tx.run.awaiting_loadouts:
        outcome.stall(tx, "stall")
    elif tx.in_battle:
        stall_without_formulas(tx)
    else:
        _end_now(tx, Outcome((), (), "stall"))


def stall_without_formulas(tx: Transaction) -> None:
    """For when even a stall meets a fault, as in the rewards that follow a battle."""
    _disable_content(tx)
    if tx.in_battle:
        outcome.stall(tx, "stall")
    is_own_outcome = tx.run.encounters and not is_campaign(tx)
    _end_now(tx, outcome.last_outcome(tx) if is_own_outcome else Outcome((), (), "stall"))


def end_run(tx: Transaction, sender: str, type: str, payload: EndRun) -> None:
    sides = {tx.rows[actor].actor.side for actor in tx.actors}
    for side in sorted(set(payload.winners) - sides):
        raise illegal(describe_unknown("side", side, sides))
    for seat in payload.absent:
        if tx.rows[seat_named(tx, seat)].actor.alive:
            note_leaving(tx, seat, "no_show" if payload.reason == "no_show" else "disconnected")
    winners = set(payload.winners)
    result = Outcome(
        tuple(sorted(winners)), tuple(sorted(sides - winners if winners else ())), payload.reason
    )
    _disable_content(tx)
    if tx.in_battle:
        outcome.end_encounter(tx, result)
    _end_now(tx, result)


def _disable_content(tx: Transaction) -> None:
    tx.listeners = {}
    # A zone's capacity is a formula, and putting a card away reads it.
    tx.mode = dataclasses.replace(tx.mode, capacities={})
    tx.lift_limits()
    tx.replaced_rows = None


def _end_now(tx: Transaction, result: Outcome) -> None:
    choices.close_choices(tx)
    tx.agenda.clear()
    tx.interruptions.clear()
    tx.just_scheduled.clear()
    outcome.end_run(tx, result)
