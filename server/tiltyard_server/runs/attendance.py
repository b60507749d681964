"""Which seats have arrived, and how long the game has waited for those that are away. It is a note."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from tiltyard_engine.model.state import SPECTATOR
from tiltyard_protocol.commands import END_RUN
from tiltyard_server.directory.time_limits import TimeLimits
from tiltyard_server.journal.position import RunPosition
from tiltyard_server.runs.clocks import Deadline

# A seat that stays connected and does nothing is absent after this many times `absenceSeconds`.
SILENCE_FACTOR = 5


class Attendance(Struct, frozen=True, array_like=True, gc=False):
    """As it was when `node` had been up for `uptime` seconds."""

    node: str
    uptime: float
    # When a seat last had a socket, arrived or sent a command, in seconds since the epoch.
    last_seen: float
    # The holders whose token has been used.
    arrived: tuple[str, ...] = ()
    # Of the seats still in the game: those that have not arrived, that have a socket, and that it waits for.
    missing: tuple[str, ...] = ()
    present: tuple[str, ...] = ()
    awaited: tuple[str, ...] = ()
    # The awaited seats that have had their `seat.awaited` event.
    notified: tuple[str, ...] = ()
    # How long some seat has been missing, and how long none has been seen.
    join_seconds: float = 0
    empty_seconds: float = 0
    # By seat: how long the game has waited for it since it had a socket, and since its last command.
    away_seconds: dict[str, float] = {}
    silent_seconds: dict[str, float] = {}

    def charged_until(self, uptime: float) -> "Attendance":
        seconds = max(uptime - self.uptime, 0)
        away, silent = dict(self.away_seconds), dict(self.silent_seconds)
        for seat in self._charged_seats:
            silent[seat] = silent.get(seat, 0) + seconds
            if seat not in self.present:
                away[seat] = away.get(seat, 0) + seconds
        return replace(
            self,
            uptime=uptime,
            join_seconds=self.join_seconds + (seconds if self.missing else 0),
            empty_seconds=self.empty_seconds + (0 if self.present else seconds),
            away_seconds=away,
            silent_seconds=silent,
        )

    def after(self, position: RunPosition) -> "Attendance":
        """A seat that sends a command is not absent, even if it has no socket."""
        state, entry = position.state, position.entry
        in_game = [seat for seat in position.seats if state[seat].actor.alive]
        waited_for, awaited = set(in_game) - {entry.seat}, position.status.awaited
        is_first_command = entry.seat in in_game and entry.seat not in self.arrived
        arrived = (*self.arrived, entry.seat) if is_first_command else self.arrived
        arrived_seats = set(map(position.viewer, arrived))
        attendance = replace(
            self,
            arrived=arrived,
            missing=tuple([seat for seat in in_game if seat not in arrived_seats]),
            present=tuple([seat for seat in self.present if seat in in_game]),
            awaited=awaited,
            notified=tuple([seat for seat in self.notified if seat in awaited]),
            away_seconds={seat: s for seat, s in self.away_seconds.items() if seat in waited_for},
            silent_seconds={seat: s for seat, s in self.silent_seconds.items() if seat in waited_for},
        )
        return attendance._seen(entry.milliseconds / 1000) if entry.seat in in_game else attendance

    def expects(self, holder: str) -> bool:
        """Whether the use of this holder's token may be an arrival."""
        return bool(self.missing) and holder != SPECTATOR and holder not in self.arrived

    def with_arrival(self, holder: str, seat: str, now: float) -> "Attendance":
        missing = tuple([other for other in self.missing if other != seat])
        attendance = replace(self, arrived=(*self.arrived, holder), missing=missing)
        return attendance if seat == SPECTATOR else attendance._seen(now)

    def with_present_seats(self, present: list[str], now: float) -> "Attendance":
        """Return this very object if nothing changes."""
        if tuple(present) == self.present:
            return self
        away = {seat: seconds for seat, seconds in self.away_seconds.items() if seat not in present}
        return replace(self._seen(now), present=tuple(present), away_seconds=away)

    def absent_seats(self, limits: TimeLimits) -> list[str]:
        return [seat for seat in sorted(self.silent_seconds) if self._until_absent(seat, limits) == 0]

    def deadlines(self, limits: TimeLimits, seats: list[str]) -> Iterator[Deadline]:
        """Their seconds count from `uptime`."""
        if limits.join and self.missing:
            payload = {"reason": "no_show", "absent": list(self.missing)}
            yield Deadline(max(limits.join - self.join_seconds, 0), END_RUN, payload)
        elif limits.abandon and not self.present:
            payload = {"reason": "abandoned", "absent": seats}
            yield Deadline(max(limits.abandon - self.empty_seconds, 0), END_RUN, payload)
        for seat in self._charged_seats:
            if seconds := self._until_absent(seat, limits):
                yield Deadline(seconds)

    @property
    def _charged_seats(self) -> tuple[str, ...]:
        return () if self.missing else self.awaited

    def _until_absent(self, seat: str, limits: TimeLimits) -> float | None:
        """How much longer the game must wait for the seat, if it stays as it is."""
        if not limits.absence:
            return None
        seconds = limits.absence * SILENCE_FACTOR - self.silent_seconds.get(seat, 0)
        if seat not in self.present:
            seconds = min(seconds, limits.absence - self.away_seconds.get(seat, 0))
        return max(seconds, 0)

    def _seen(self, now: float) -> "Attendance":
        return replace(self, last_seen=now, empty_seconds=0)
