"""How far behind the game a mode keeps those who have no seat."""

from tiltyard_content.schema.modes import Mode
from tiltyard_engine.model.state import OWNER, RUN, SPECTATOR
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.journal.entries import Entry
from tiltyard_server.journal.journal import Journal


def has_seat(mode: Mode, head: Entry, holder: str) -> bool:
    return (holder in head.hashes and holder != SPECTATOR) or (holder == OWNER and mode.solo)


def delay_for(mode: Mode, head: Entry, holder: str) -> float:
    """In seconds."""
    return 0 if has_seat(mode, head, holder) else mode.spectator_delay_seconds


async def last_visible(journal: Journal, holder: str, now: float) -> int:
    """The last sequence that a holder may see. It asks only the store."""
    head = await journal.store.head(journal.keys.run_id)
    newest = await journal.entries(head.sequence, head.sequence) if head else []
    if not newest:
        raise Refusal("not_found", "there is no such run")
    (entry,) = newest
    modes = (await journal.rules(entry)).modes
    if any(mode.spec.spectator_delay_seconds for mode in modes.values()):
        mode = modes[(await journal.scene(1)).state[RUN].mode].spec
        if delay := delay_for(mode, entry, holder):
            return await last_by(journal, entry, now - delay)
    return entry.sequence


async def last_by(journal: Journal, head: Entry, moment: float) -> int:
    """The last sequence that was committed by then, or else the first."""
    low, high = 1, head.sequence
    if head.milliseconds <= moment * 1000:
        return high
    while low < high:
        middle = (low + high + 1) // 2
        found = await journal.entries(middle, middle)
        low, high = (middle, high) if found and found[0].milliseconds <= moment * 1000 else (low, middle - 1)
    return low
