"""Where a run comes from. A branch's journal begins with a state, and its ancestors hold the rest."""

from typing import NamedTuple

import msgspec

from tiltyard_engine.model.state import RUN
from tiltyard_protocol.history import Origin, Provenance
from tiltyard_server.history.visible import Past
from tiltyard_server.journal.entries import Entry
from tiltyard_server.journal.journal import Journal
from tiltyard_server.node import Node


class Stretch(NamedTuple):
    """A run from its first sequence to `last`. `start` is None if the run has been deleted."""

    journal: Journal
    start: Entry | None
    last: int


def origin_of(start: Entry) -> Origin | None:
    return msgspec.convert(start.payload.get("origin"), Origin | None)


async def lineage(node: Node, journal: Journal, last: int) -> list[Stretch]:
    """The stretches that lead to a sequence of a run, the oldest first."""
    line = []
    while True:
        start = next(iter(await journal.entries(1, 1)), None)
        line.append(Stretch(journal, start, last))
        origin = origin_of(start) if start else None
        if not (origin and origin.run_id and origin.sequence):
            return line[::-1]
        journal, last = node.journal(origin.run_id), origin.sequence


async def provenance(past: Past) -> Provenance:
    start = await past.scene(1)
    entry, keys = start.entry, past.journal.keys
    told = Provenance(keys.run_id, entry.revision, entry.engine, start.seed_commitment, origin_of(entry))
    if not await past.why_secret():
        told.seed, told.seed_salt = start.state[RUN].seed, keys.seed_salt()
    return told
