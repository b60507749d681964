"""All that runs on time in one game: its seats' clocks, and their attendance."""

from typing import NamedTuple

from msgspec.structs import replace

from tiltyard_protocol.clocks import ClockReading
from tiltyard_server.cluster.uptime import NodeUptime
from tiltyard_server.directory.match_info import MatchInfo
from tiltyard_server.directory.time_limits import NO_LIMITS
from tiltyard_server.journal.entries import encode
from tiltyard_server.journal.position import RunPosition
from tiltyard_server.runs.attendance import Attendance
from tiltyard_server.runs.clocks import Clocks, Deadline
from tiltyard_server.stores.contents import ATTENDANCE_NOTE, CLOCKS_NOTE


class Timers(NamedTuple):
    """Most games have neither. A method that changes nothing returns an equal value."""

    clocks: Clocks | None = None
    attendance: Attendance | None = None

    @property
    def are_paused(self) -> bool:
        """No clock runs until every seat has arrived."""
        return bool(self.attendance and self.attendance.missing)

    def charged_until(self, uptime: float) -> "Timers":
        return Timers(self._charged_clocks(uptime), self.attendance and self.attendance.charged_until(uptime))

    async def charged_by_last_host(self, uptimes: NodeUptime) -> "Timers":
        """The seats are charged until that host's last report of its uptime, and not since."""
        clocks, attendance = self
        return Timers(
            clocks and self._charged_clocks(await uptimes.seconds_of(clocks.node)),
            attendance and attendance.charged_until(await uptimes.seconds_of(attendance.node)),
        )

    def moved_to(self, node: str, uptime: float) -> "Timers":
        """From now on they run on that node's uptime."""
        clocks, attendance = self
        return Timers(
            clocks and replace(clocks, node=node, uptime=uptime),
            attendance and replace(attendance, node=node, uptime=uptime),
        )

    def after(self, position: RunPosition, new_clocks: Clocks) -> "Timers":
        """`new_clocks` are used if the mode has a clock and there are none yet."""
        timers = Timers(self.clocks or new_clocks, self.attendance and self.attendance.after(position))
        return timers._with_awaited_running(position)

    def with_arrival(self, position: RunPosition, holder: str, now: float) -> "Timers":
        if not (self.attendance and self.attendance.expects(holder)):
            return self
        timers = Timers(self.clocks, self.attendance.with_arrival(holder, position.viewer(holder), now))
        return timers if timers.are_paused else timers._with_awaited_running(position)

    def with_present_seats(self, position: RunPosition, present: list[str], now: float) -> "Timers":
        timers = self
        # The owner of a solo run may have had its socket before there was a seat.
        for seat in present:
            timers = timers.with_arrival(position, seat, now)
        clocks, attendance = timers
        if clocks and (spec := position.mode.clock):
            clocks = clocks.with_present_seats(spec, present)
        # A player who is out of the game and stays to watch does not keep it from being abandoned.
        playing = [seat for seat in present if position.state[seat].actor.alive]
        return Timers(clocks, attendance and attendance.with_present_seats(playing, now))

    def next_deadline(self, position: RunPosition, info: MatchInfo) -> Deadline | None:
        deadlines = list(self.attendance.deadlines(info.limits, position.seats)) if self.attendance else []
        if self.clocks and (spec := position.mode.clock) and (deadline := self.clocks.next_deadline(spec)):
            deadlines.append(deadline)
        return min(deadlines, key=lambda deadline: deadline.seconds, default=None)

    def need_host(self, position: RunPosition, info: MatchInfo) -> bool:
        """Whether a deadline is coming, or somebody would have to notice that the sockets are gone."""
        is_watched = info.limits != NO_LIMITS or info.is_public
        return bool(
            (self.attendance and self.attendance.present and is_watched)
            or (self.clocks and self.clocks.would_start_grace)
            or self.next_deadline(position, info)
        )

    def clock_readings(self, position: RunPosition) -> dict[str, ClockReading] | None:
        spec = position.mode.clock
        return self.clocks.readings(spec) if self.clocks and spec else None

    def notes(self) -> dict[str, bytes]:
        values = {CLOCKS_NOTE: self.clocks, ATTENDANCE_NOTE: self.attendance}
        return {name: encode(value) for name, value in values.items() if value}

    def _charged_clocks(self, uptime: float) -> Clocks | None:
        if self.clocks and self.are_paused:
            return replace(self.clocks, uptime=uptime)
        return self.clocks and self.clocks.charged_until(uptime)

    def _with_awaited_running(self, position: RunPosition) -> "Timers":
        if not (self.clocks and (spec := position.mode.clock)):
            return Timers(None, self.attendance)
        clocks = self.clocks.after(spec, position.state, position.entry, is_paused=self.are_paused)
        return Timers(clocks, self.attendance)


NO_TIMERS = Timers()
