"""Where a run comes from. A branch's journal begins with a state, and its ancestors' hold what led to it."""

from typing import NamedTuple

import msgspec

from tiltyard_engine.model.state import RUN
from tiltyard_protocol.history import Origin, Provenance
from tiltyard_server.delivery.messages import seed_commitment
from tiltyard_server.history.visible import VisibleHistory
from tiltyard_server.journal.entries import Entry
from tiltyard_server.journal.journal import Journal


class Segment(NamedTuple):
    """A run from its first sequence to `last`."""

    journal: Journal
    # None if the run has been deleted.
    first_entry: Entry | None
    last: int


def origin_of(first_entry: Entry) -> Origin | None:
    return msgspec.convert(first_entry.payload.get("origin"), Origin | None)


async def lineage(journal: Journal, last: int) -> list[Segment]:
    """The segments that lead to a sequence of a run, the oldest first."""
    segments = []
    while True:
        first_entry = next(iter(await journal.entries(1, 1)), None)
        segments.append(Segment(journal, first_entry, last))
        origin = origin_of(first_entry) if first_entry else None
        if not (origin and origin.run_id and origin.sequence):
            return segments[::-1]
        journal, last = journal.of_other_run(origin.run_id), origin.sequence


async def read_provenance(history: VisibleHistory) -> Provenance:
    start = await history.position(1)
    entry, keys = start.entry, start.keys
    provenance = Provenance(
        keys.run_id, entry.revision, entry.engine, seed_commitment(start), origin_of(entry)
    )
    if await history.may_see_seed():
        provenance.seed, provenance.seed_salt = start.state[RUN].seed, keys.seed_salt()
    return provenance
