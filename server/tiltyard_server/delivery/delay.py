"""The spectator delay: how far behind the game a mode keeps those who have no seat."""

from tiltyard_content.schema.modes import Mode
from tiltyard_engine.model.state import OWNER, RUN, SPECTATOR
from tiltyard_server.journal.entries import Entry
from tiltyard_server.journal.journal import Journal
from tiltyard_server.refusals import no_such_run


def has_seat(mode: Mode, newest: Entry, holder: str) -> bool:
    return (holder in newest.hashes and holder != SPECTATOR) or (holder == OWNER and mode.solo)


def delay_seconds(mode: Mode, newest: Entry, holder: str) -> float:
    return 0 if has_seat(mode, newest, holder) else mode.spectator_delay_seconds


async def last_visible_sequence(journal: Journal, holder: str, now: float) -> int:
    """The last sequence that a holder may see. It reads only the store, and needs no actor."""
    head = await journal.store.head(journal.run_id)
    entries = await journal.entries(head.sequence, head.sequence) if head else []
    if not entries:
        raise no_such_run()
    (newest,) = entries
    modes = (await journal.rules(newest)).modes
    # Finding the run's mode takes another read, which most packs can do without.
    if any(mode.spec.spectator_delay_seconds for mode in modes.values()):
        mode = modes[(await journal.position(1)).state[RUN].mode].spec
        if delay := delay_seconds(mode, newest, holder):
            return await last_committed_by(journal, newest, now - delay)
    return newest.sequence


async def last_committed_by(journal: Journal, newest: Entry, time: float) -> int:
    """The last sequence that was committed by that time, or else the first."""

    def is_old_enough(entry: Entry) -> bool:
        return entry.milliseconds <= time * 1000

    if is_old_enough(newest):
        return newest.sequence
    return await journal.last_sequence_where(is_old_enough, newest.sequence)
