"""Reads the notes that hosting a run needs."""

from typing import NamedTuple

from msgspec import msgpack

from tiltyard_server.auth.revocation import read_generations
from tiltyard_server.journal.integrity import DECODE_ERRORS, Damage
from tiltyard_server.runs.auto_pass import AutoPass
from tiltyard_server.runs.clocks import Clocks
from tiltyard_server.stores.contents import CLOCKS_NOTE, FINISHED_NOTE


class RunNotes(NamedTuple):
    auto_pass: AutoPass
    generations: dict[str, int]
    clocks: Clocks | None
    # In milliseconds since the epoch.
    finished_at: int | None


def read_notes(notes: dict[str, bytes]) -> RunNotes:
    """Raises `Damage`."""
    try:
        return RunNotes(
            AutoPass.from_notes(notes),
            read_generations(notes),
            msgpack.decode(notes[CLOCKS_NOTE], type=Clocks) if CLOCKS_NOTE in notes else None,
            int(notes[FINISHED_NOTE]) if FINISHED_NOTE in notes else None,
        )
    except DECODE_ERRORS:
        raise Damage("its clocks, pass settings, revocations or end time cannot be read") from None
