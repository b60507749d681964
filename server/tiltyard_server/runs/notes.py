"""Reads the notes that hosting a run needs."""

from typing import NamedTuple

from msgspec import msgpack

from tiltyard_server.auth.revocation import read_generations
from tiltyard_server.directory.match_info import MatchInfo, read_match_info
from tiltyard_server.directory.players import Player, read_players
from tiltyard_server.journal.integrity import DECODE_ERRORS, Damage
from tiltyard_server.runs.attendance import Attendance
from tiltyard_server.runs.auto_pass import AutoPass
from tiltyard_server.runs.clocks import Clocks
from tiltyard_server.runs.timers import NO_TIMERS, Timers
from tiltyard_server.stores.contents import (
    ATTENDANCE_NOTE,
    CLOCKS_NOTE,
    FINISHED_NOTE,
    REMATCH_NOTE,
    REMATCHED_NOTE,
    USED_NOTE,
)


class RunNotes(NamedTuple):
    info: MatchInfo
    # By holder.
    players: dict[str, Player]
    auto_pass: AutoPass
    generations: dict[str, int]
    timers: Timers
    # The seats that have asked for a rematch.
    rematch: list[str]
    # In milliseconds since the epoch.
    finished_at: int | None
    is_rematched: bool
    # In the same unit. See `USED_NOTE`.
    used_at: int


def read_notes(notes: dict[str, bytes]) -> RunNotes:
    """Raises `Damage`."""
    try:
        clocks = msgpack.decode(notes[CLOCKS_NOTE], type=Clocks) if CLOCKS_NOTE in notes else None
        return RunNotes(
            read_match_info(notes) or MatchInfo(created_at=0),
            read_players(notes),
            AutoPass.from_notes(notes),
            read_generations(notes),
            NO_TIMERS if FINISHED_NOTE in notes else Timers(clocks, read_attendance(notes)),
            sorted(name.removeprefix(REMATCH_NOTE) for name in notes if name.startswith(REMATCH_NOTE)),
            int(notes[FINISHED_NOTE]) if FINISHED_NOTE in notes else None,
            REMATCHED_NOTE in notes,
            int(notes.get(USED_NOTE, 0)),
        )
    except DECODE_ERRORS:
        raise Damage("its clocks, players, pass settings, revocations or end time cannot be read") from None


def read_attendance(notes: dict[str, bytes]) -> Attendance | None:
    return msgpack.decode(notes[ATTENDANCE_NOTE], type=Attendance) if ATTENDANCE_NOTE in notes else None
