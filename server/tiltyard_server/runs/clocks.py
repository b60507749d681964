"""Each seat's time. It is a note of the run: outside its sequence and its hashes."""

from math import ceil, inf
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from tiltyard_content.schema.modes import Clock
from tiltyard_engine import awaited_seats, seats
from tiltyard_engine.model.state import FLOW, PENDING_EFFECTS, RUN, State
from tiltyard_protocol.commands import EXPIRE, PASS_PRIORITY
from tiltyard_protocol.patch import Json
from tiltyard_server.journal.entries import Entry

NOTE = "clocks"


class Time(Struct, frozen=True, array_like=True, gc=False):
    """The seconds that one seat has left."""

    turn: float
    window: float
    bank: float
    # "turn" or "window" while the game waits for the seat.
    running: str = ""
    is_here: bool = False
    # Finite once the seat has been here and left.
    grace: float = inf

    @property
    def allowance(self) -> float:
        return self.window if self.running == "window" else self.turn

    def charged(self, seconds: float) -> "Time":
        left = replace(self, grace=max(self.grace - seconds, 0))
        if not self.running:
            return left
        bank = max(self.bank - max(seconds - self.allowance, 0), 0)
        return replace(left, bank=bank, **{self.running: max(self.allowance - seconds, 0)})


class Deadline(NamedTuple):
    seconds: float
    seat: str
    action: str


class Clocks(Struct, frozen=True, array_like=True, gc=False):
    """The times as they were when `node` had been up for `at` seconds."""

    node: str = ""
    at: float = 0
    encounter: int = 0
    turn: tuple[int, int, str] = (0, 0, "")
    times: dict[str, Time] = {}

    def until(self, uptime: float) -> "Clocks":
        seconds = max(uptime - self.at, 0)
        times = {seat: time.charged(seconds) for seat, time in self.times.items()}
        return replace(self, at=uptime, times=times)

    def after(self, spec: Clock, state: State, entry: Entry) -> "Clocks":
        """Refill what the entry has earned, and start the clocks of those who are now awaited."""
        run, flow, waiting = state[RUN], state.get(FLOW), awaited_seats(state)
        turn = flow.activation if flow else 0, len(run.path), run.stage
        is_new_encounter = entry.encounter != self.encounter
        is_window = spec.window_seconds and (
            PENDING_EFFECTS in state or (flow and flow.window and not flow.outcome)
        )
        mover = entry.payload.get("seatId") if entry.type == EXPIRE else entry.seat
        full = Time(
            spec.turn_seconds or (0 if spec.bank_seconds else inf),
            spec.window_seconds or inf,
            spec.bank_seconds or 0,
        )
        times = {}
        for seat in seats(state):
            time = self.times.get(seat, full)
            is_asked_anew = seat == mover or entry.choices.get(seat) == (entry.sequence, entry.step)
            # A seat that plays over HTTP has not left, but the server may be what passes for it.
            is_playing = seat == entry.seat and entry.type != PASS_PRIORITY and time.grace < inf
            times[seat] = Time(
                full.turn if is_new_encounter or turn != self.turn else time.turn,
                full.window if is_asked_anew or time.running != "window" else time.window,
                full.bank if is_new_encounter else time.bank,
                "" if seat not in waiting else "window" if is_window else "turn",
                time.is_here,
                spec.grace_seconds or inf if is_playing else time.grace,
            )
        return replace(self, encounter=entry.encounter, turn=turn, times=times)

    def attended(self, spec: Clock, present: list[str]) -> "Clocks":
        """Return this very object if nothing changes."""
        moved = {
            seat: replace(time, is_here=not time.is_here, grace=spec.grace_seconds if time.is_here else inf)
            for seat, time in self.times.items()
            if spec.grace_seconds and time.is_here != (seat in present)
        }
        return replace(self, times=self.times | moved) if moved else self

    def deadline(self, spec: Clock) -> Deadline | None:
        """The first to come, in seconds from `at`."""
        deadlines = [
            Deadline(seconds, seat, action)
            for seat, time in self.times.items()
            for seconds, action in (
                (time.allowance + time.bank, spec.on_expiry),
                (time.grace, spec.on_disconnect),
            )
            if time.running and seconds < inf
        ]
        return min(deadlines, key=lambda deadline: deadline.seconds, default=None)

    def is_restless(self, spec: Clock) -> bool:
        """Whether a deadline is coming, or would be if the host and its sockets were lost."""
        return any(time.running and time.is_here for time in self.times.values()) or bool(self.deadline(spec))

    def reading(self, spec: Clock) -> dict[str, Json]:
        """For the wire."""
        readings = {}
        for seat, time in self.times.items():
            amounts = {
                "millisecondsLeft": time.allowance if time.running else inf,
                "bankMilliseconds": time.bank if spec.bank_seconds else inf,
                "graceMilliseconds": time.grace,
            }
            finite: Json = {name: ceil(left * 1000) for name, left in amounts.items() if left < inf}
            readings[seat] = finite | ({"running": time.running} if time.running else {})
        return readings
