"""Which events a change to a run causes."""

from typing import NamedTuple

from msgspec.structs import replace

from tiltyard_protocol.events import Event, EventType
from tiltyard_server.directory.match_info import MatchInfo
from tiltyard_server.directory.players import Player
from tiltyard_server.events.building import build_event
from tiltyard_server.journal.position import RunPosition
from tiltyard_server.runs.timers import Timers


class RunEvents(NamedTuple):
    info: MatchInfo
    players: dict[str, Player]
    now: float

    @property
    def have_recipient(self) -> bool:
        """Whether a backend could tell from an event whom to notify."""
        return self.info.metadata is not None or any(player.alias for player in self.players.values())

    def of_start_and_end(self, position: RunPosition) -> list[Event]:
        is_start = position.entry.sequence == self.info.started_at_sequence
        events = [self._build("run.started", position)] if is_start else []
        return [*events, self._build("run.ended", position)] if position.status.run_outcome else events

    def of_awaited_seats(self, timers: Timers, position: RunPosition) -> tuple[Timers, list[Event]]:
        """A seat with no socket gets one `seat.awaited` each time that the game comes to wait for it."""
        if not ((attendance := timers.attendance) and self.have_recipient):
            return timers, []
        seats = [seat for seat in attendance.awaited if seat not in attendance.present + attendance.notified]
        timers = timers._replace(attendance=replace(attendance, notified=(*attendance.notified, *seats)))
        return timers, [self._build("seat.awaited", position, seat) for seat in seats]

    def _build(self, type: EventType, position: RunPosition, seat: str | None = None) -> Event:
        return build_event(type, position, self.info, self.players, self.now, seat)
