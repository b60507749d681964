"""Builds a run's events. Where a `playerId` belongs they hold its alias, until they are read."""

from datetime import UTC, datetime
from hashlib import sha256

from tiltyard_engine import chosen_encounter, seat_results
from tiltyard_protocol.events import Event, EventType, SeatSummary
from tiltyard_server.directory.match_info import MatchInfo
from tiltyard_server.directory.players import NOBODY, Player
from tiltyard_server.journal.position import RunPosition
from tiltyard_server.monitoring.content_faults import fault_logger


def build_event(
    type: EventType,
    position: RunPosition,
    info: MatchInfo,
    players: dict[str, Player],
    now: float,
    seat: str | None = None,
) -> Event:
    run_id, entry, outcome = position.keys.run_id, position.entry, position.status.run_outcome
    # A run starts and ends once. If it ends again after a restore, that event has the first one's id.
    subject = f"{type} {run_id} {info.created_at} {f'{seat} {entry.sequence}' if seat else ''}"
    return Event(
        event_id=f"evt_{sha256(subject.encode()).hexdigest()[:32]}",
        type=type,
        run_id=run_id,
        at=datetime.fromtimestamp(round(now, 3), UTC),
        sequence=entry.sequence,
        mode_id=position.mode.mode_id,
        revision=entry.revision,
        seats=summarise_seats(position, players),
        encounter_id=chosen_encounter(position.rules, position.state),
        metadata=info.metadata,
        queue=info.queue,
        rematch_of=info.rematch_of,
        origin=entry.origin or None,
        sandbox=position.mode.sandbox,
        reason=outcome["reason"] if outcome and type == "run.ended" else None,
        seat_id=seat,
    )


def summarise_seats(position: RunPosition, players: dict[str, Player]) -> dict[str, SeatSummary]:
    by_seat = position.players_by_seat(players)
    seats = {
        seat: SeatSummary(by_seat.get(seat, NOBODY).alias, position.state[seat].actor.side)
        for seat in position.seats
    }
    if position.status.run_outcome:
        on_fault = fault_logger(position.keys.run_id, position.entry.revision)
        for id, result in seat_results(position.rules, position.state, on_fault).items():
            seat = seats[id]
            seat.result, seat.left = result["result"], result.get("left")
            seat.ai_commands, seat.report = result["aiCommands"], result["report"]
    return seats
