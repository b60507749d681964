"""The commands by which a player leaves a seat, or comes back to it."""

from tiltyard_engine.battle import outcome
from tiltyard_engine.campaign import nodes
from tiltyard_engine.kernel.queries import is_campaign, relation, side_of
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.mechanics import choices, defeats, units
from tiltyard_engine.model.errors import illegal
from tiltyard_engine.model.rows import replace
from tiltyard_engine.play import payloads
from tiltyard_engine.play.payloads import Payload
from tiltyard_engine.play.results import note_forfeit, note_leaving
from tiltyard_engine.play.runs import seats
from tiltyard_protocol.results import Left


def concede(tx: Transaction, seat: str, type: str, payload: Payload) -> None:
    forfeit(tx, seat, "conceded")


def claim_victory(tx: Transaction, seat: str, type: str, payload: payloads.AbsentSeat) -> None:
    absent = seat_named(tx, payload.seat_id)
    if not tx.rows[seat].actor.alive or relation(tx, side_of(tx, seat), side_of(tx, absent)) == "Ally":
        raise illegal("only a seat that is still in the game can claim victory, and only over an opponent")
    tx.add_frame({"type": "seat.expired", "actorId": absent, "action": "Forfeit", "reason": "disconnected"})
    forfeit(tx, absent, "disconnected")


def replace_with_ai(tx: Transaction, seat: str, type: str, payload: payloads.AbsentSeat) -> None:
    absent = seat_named(tx, payload.seat_id)
    if absent == seat or not tx.rows[seat].actor.alive:
        raise illegal("only a seat that is still in the game can hand another to the AI")
    set_automatic(tx, absent, True, "disconnected")


def resume_control(tx: Transaction, seat: str, type: str, payload: Payload) -> None:
    set_automatic(tx, seat, automatic=False)


def set_controller(tx: Transaction, sender: str, type: str, payload: payloads.SetController) -> None:
    set_automatic(tx, seat_named(tx, payload.seat_id), payload.automatic)


def forfeit(tx: Transaction, seat: str, left: Left) -> None:
    if not tx.rows[seat].actor.alive:
        raise illegal(f"{seat} is out of the game already")
    note_forfeit(tx, seat, left)
    tx.add_frame({"type": "seat.conceded", "actorId": seat})
    choices.answer_by_default(tx, seat)
    defeats.defeat(tx, seat, seat)
    tx.update_stats()
    if is_campaign(tx):
        nodes.schedule_progress(tx)
    if tx.choices:
        # What the defeat sets off must not come between a choice and its answers.
        tx.agenda[:0] = reversed(tx.just_scheduled)
        tx.just_scheduled.clear()
    if tx.in_battle:
        outcome.end_if_decided(tx, "concession")


def seat_named(tx: Transaction, seat: str) -> str:
    if seat not in seats(tx.rows):
        raise illegal("seatId must name a seat")
    return seat


def set_automatic(tx: Transaction, seat: str, automatic: bool, left: Left | None = None) -> None:
    if tx.rows[seat].actor.automatic == automatic:
        raise illegal(f"{'the AI' if automatic else 'its player'} already plays {seat}")
    if tx.rows[seat].actor.alive:
        note_leaving(tx, seat, left)
    tx.put_actor(seat, replace(tx.rows[seat].actor, automatic=automatic, last_action=""))
    units.follow_commander(tx, seat)
    tx.add_frame(
        {"type": "seat.controller_changed", "actorId": seat, "controller": "AI" if automatic else "Player"}
    )
    if automatic:
        choices.answer_by_default(tx, seat)
