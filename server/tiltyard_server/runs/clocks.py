"""Each seat's time. The clocks are a note of the run, so they take no sequence and change no hash."""

from math import ceil, inf
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from tiltyard_content.schema.modes import Clock
from tiltyard_engine import awaited_seats, seats
from tiltyard_engine.model.state import FLOW, PENDING_EFFECTS, RUN, State
from tiltyard_protocol.clocks import ClockReading
from tiltyard_protocol.commands import EXPIRE, PASS_PRIORITY
from tiltyard_protocol.patch import Json
from tiltyard_server.journal.entries import Entry


class SeatClock(Struct, frozen=True, array_like=True, gc=False):
    """The seconds that one seat has left."""

    turn: float
    window: float
    bank: float
    # Which of the two runs. It is empty while the game does not wait for the seat.
    running: Literal["", "turn", "window"] = ""
    is_present: bool = False
    # It is finite only after the seat has been present and has left.
    grace: float = inf

    @property
    def seconds_before_bank(self) -> float:
        return self.window if self.running == "window" else self.turn

    def charged(self, seconds: float) -> "SeatClock":
        clock = replace(self, grace=max(self.grace - seconds, 0))
        if not self.running:
            return clock
        left = self.seconds_before_bank - seconds
        return replace(clock, bank=max(self.bank + min(left, 0), 0), **{self.running: max(left, 0)})

    def reading(self, spec: Clock) -> ClockReading:
        reading: ClockReading = {}
        if self.running and self.seconds_before_bank < inf:
            reading["millisecondsLeft"] = ceil(self.seconds_before_bank * 1000)
        if spec.bank_seconds:
            reading["bankMilliseconds"] = ceil(self.bank * 1000)
        if self.grace < inf:
            reading["graceMilliseconds"] = ceil(self.grace * 1000)
        if self.running:
            reading["running"] = self.running
        return reading


class Deadline(NamedTuple):
    seconds: float
    # The command that the server sends then. With none, it only tells the sockets what has changed.
    type: str = ""
    payload: Json = {}


class Clocks(Struct, frozen=True, array_like=True, gc=False):
    """The seats' clocks as they were when `node` had been up for `uptime` seconds."""

    node: str = ""
    uptime: float = 0
    encounter: int = 0
    # Identifies the turn: the activation, the length of the path on the map, and the run's stage.
    turn: tuple[int, int, str] = (0, 0, "")
    by_seat: dict[str, SeatClock] = {}

    def charged_until(self, uptime: float) -> "Clocks":
        seconds = max(uptime - self.uptime, 0)
        by_seat = {seat: clock.charged(seconds) for seat, clock in self.by_seat.items()}
        return replace(self, uptime=uptime, by_seat=by_seat)

    def after(self, spec: Clock, state: State, entry: Entry, *, is_paused: bool) -> "Clocks":
        """Refill the clocks of a new turn, window or encounter, and run those of the awaited seats."""
        run, flow, awaited = state[RUN], state.get(FLOW), () if is_paused else awaited_seats(state)
        turn = flow.activation if flow else 0, len(run.path), run.stage
        is_new_encounter = entry.encounter != self.encounter
        is_window = spec.window_seconds and (
            PENDING_EFFECTS in state or (flow and flow.window and not flow.outcome)
        )
        mover = entry.payload.get("seatId") if entry.type == EXPIRE else entry.seat
        full = SeatClock(
            spec.turn_seconds or (0 if spec.bank_seconds else inf),
            spec.window_seconds or inf,
            spec.bank_seconds or 0,
        )
        by_seat = {}
        for seat in seats(state):
            clock = self.by_seat.get(seat, full)
            has_new_window = seat == mover or entry.choices.get(seat) == (entry.sequence, entry.step)
            # A seat with no socket that plays over HTTP has not left, so its grace starts again. A pass
            # does not count, since the server may have passed for it.
            restarts_grace = seat == entry.seat and entry.type != PASS_PRIORITY and clock.grace < inf
            by_seat[seat] = SeatClock(
                full.turn if is_new_encounter or turn != self.turn else clock.turn,
                full.window if has_new_window or clock.running != "window" else clock.window,
                full.bank if is_new_encounter else clock.bank,
                "" if seat not in awaited else "window" if is_window else "turn",
                clock.is_present,
                spec.grace_seconds or inf if restarts_grace else clock.grace,
            )
        return replace(self, encounter=entry.encounter, turn=turn, by_seat=by_seat)

    def with_present_seats(self, spec: Clock, present: list[str]) -> "Clocks":
        """Return this very object if nothing changes."""
        changed = {
            seat: replace(
                clock, is_present=seat in present, grace=inf if seat in present else spec.grace_seconds
            )
            for seat, clock in self.by_seat.items()
            if spec.grace_seconds and clock.is_present != (seat in present)
        }
        return replace(self, by_seat=self.by_seat | changed) if changed else self

    def next_deadline(self, spec: Clock) -> Deadline | None:
        """Its seconds count from `uptime`."""
        on_expiry: Json = {"action": spec.on_expiry}
        on_disconnect: Json = {"action": spec.on_disconnect, "disconnected": True}
        deadlines = [
            Deadline(seconds, EXPIRE, {"seatId": seat} | payload)
            for seat, clock in self.by_seat.items()
            if clock.running
            for seconds, payload in (
                (clock.seconds_before_bank + clock.bank, on_expiry),
                (clock.grace, on_disconnect),
            )
            if seconds < inf
        ]
        return min(deadlines, key=lambda deadline: deadline.seconds, default=None)

    @property
    def would_start_grace(self) -> bool:
        """Whether a deadline would be coming if the host and its sockets were lost."""
        return any(clock.running and clock.is_present for clock in self.by_seat.values())

    def readings(self, spec: Clock) -> dict[str, ClockReading]:
        """By seat, as clients get them."""
        return {seat: clock.reading(spec) for seat, clock in self.by_seat.items()}
