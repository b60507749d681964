"""Each seat's result: whether it won, how its player left, and the mode's report on it."""

from typing import get_args

from tiltyard_engine.kernel.queries import living, relation, scope_of
from tiltyard_engine.kernel.transaction import FaultListener, Transaction
from tiltyard_engine.model.errors import ContentFault
from tiltyard_engine.model.references import holds_reference
from tiltyard_engine.model.rows import Outcome, SeatRecord, replace
from tiltyard_engine.model.rules import Rules
from tiltyard_engine.model.state import State, record_key
from tiltyard_engine.visibility.fault_messages import report_fault
from tiltyard_protocol.patch import Json
from tiltyard_protocol.results import Left, Result, SeatResult, ServerReason


def note_leaving(tx: Transaction, seat: str, left: Left | None) -> None:
    """With None, its player has come back."""
    if (record := _record(tx, seat)).left != left:
        tx.put(record_key(seat), replace(record, left=left))


def note_forfeit(tx: Transaction, seat: str, left: Left) -> None:
    tx.put(record_key(seat), replace(_record(tx, seat), left=left, has_forfeited=True))


def count_ai_command(tx: Transaction, seat: str) -> None:
    record = _record(tx, seat)
    tx.put(record_key(seat), replace(record, ai_commands=record.ai_commands + 1))


def seat_results(rules: Rules, state: State, on_fault: FaultListener | None = None) -> dict[str, SeatResult]:
    """Empty until the run is over. A report may tell secrets, so it is not for players."""
    tx = Transaction(rules, state, on_fault=on_fault)
    results: dict[str, SeatResult] = {}
    for seat in tx.actors:
        actor, record = state[seat].actor, _record(tx, seat)
        if actor.seat and tx.run.outcome:
            results[seat] = {
                "result": _result(tx, tx.run.outcome, actor.side),
                "aiCommands": record.ai_commands,
                "report": _report(tx, seat),
            }
            if record.left:
                results[seat]["left"] = record.left
    return results


def _record(tx: Transaction, seat: str) -> SeatRecord:
    return tx.rows.get(record_key(seat)) or SeatRecord()


def _result(tx: Transaction, outcome: Outcome, side: str) -> Result:
    if side in outcome.winners:
        return "won"
    if side in outcome.losers:
        return "lost"
    if outcome.reason != "admin" and not outcome.winners and _has_fallen_behind(tx, side):
        return "lost"
    return "void" if outcome.reason in get_args(ServerReason) else "draw"


def _has_fallen_behind(tx: Transaction, side: str) -> bool:
    """Whether a side was out, with all its allies, while others played on to an end with no winner."""
    standing = {tx.rows[actor].actor.side for actor in living(tx)}
    return bool(standing) and all(relation(tx, side, other) != "Ally" for other in standing)


def _report(tx: Transaction, seat: str) -> Json:
    """A formula that faults is left out, since the result must be delivered all the same."""
    report = {}
    for name, formula in tx.mode.report:
        try:
            if not holds_reference(value := formula(tx, scope_of(seat))):
                report[name] = value
        except ContentFault as fault:
            report_fault(tx, fault)
    return report
