"""What every viewer is told of a run's players, from its notes."""

from math import floor

from tiltyard_protocol.patch import Json
from tiltyard_server.delivery.holder_status import PlayerStatus
from tiltyard_server.directory.match_info import MatchInfo
from tiltyard_server.directory.players import Player
from tiltyard_server.journal.position import RunPosition
from tiltyard_server.runs.attendance import Attendance


def profiles_by_seat(position: RunPosition, players: dict[str, Player]) -> dict[str, Json]:
    by_seat = position.players_by_seat(players)
    return {seat: player.profile for seat, player in by_seat.items() if player.profile is not None}


def player_status(
    profiles: dict[str, Json],
    attendance: Attendance | None,
    info: MatchInfo,
    rematch: list[str],
    now: float,
) -> PlayerStatus:
    if not attendance:
        return PlayerStatus(profiles, rematch=rematch, allows_rematch=info.allows_rematch)
    limits, deadline = info.limits, None
    if limits.join and attendance.missing:
        # It is rounded, so that working it out again seldom looks like a change. Rounding down promises no
        # more time than there is.
        deadline = floor((now + limits.join - attendance.join_seconds) * 10) / 10
    return PlayerStatus(
        profiles,
        list(attendance.missing),
        deadline,
        attendance.absent_seats(limits),
        rematch,
        info.allows_rematch,
    )
