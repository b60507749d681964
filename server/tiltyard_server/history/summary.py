"""A run's line in a list, with or without its players and their results."""

from msgspec.structs import asdict

from tiltyard_engine import chosen_encounter
from tiltyard_protocol.refusal import Refusal
from tiltyard_protocol.support import RunSummary, SeatDetails
from tiltyard_server.directory.aliases import restore_player_ids
from tiltyard_server.directory.match_info import MatchInfo, read_match_info
from tiltyard_server.directory.players import NOBODY, read_players
from tiltyard_server.events.building import summarise_seats
from tiltyard_server.history.lineage import origin_of
from tiltyard_server.journal.integrity import DECODE_ERRORS
from tiltyard_server.journal.journal import Journal
from tiltyard_server.journal.position import RunPosition
from tiltyard_server.refusals import NeedsNewerRelease, damaged
from tiltyard_server.stores.base import Head
from tiltyard_server.stores.contents import FINISHED_NOTE


async def summarise_run(journal: Journal, *, with_players: bool = False) -> RunSummary | None:
    """Return None if there is no such run. A damaged run is marked, so that the list can go on."""
    summary = RunSummary(journal.run_id, 0, "", 0, False)
    try:
        with journal.refusing_damage():
            head = await journal.store.head(journal.run_id)
        if not head:
            return None
        summary.sequence, summary.finished = head.sequence, FINISHED_NOTE in head.notes
        newest = await journal.entry(head.sequence)
        summary.revision, summary.updated_at = newest.revision, newest.milliseconds
        if newest.origin == "branch" and (origin := origin_of(await journal.entry(1))):
            summary.branch_of = origin.run_id
        if with_players:
            await describe_players(
                summary, journal, head, await journal.position(head.sequence, urgent=False)
            )
    except NeedsNewerRelease:
        # It is listed with what its head says.
        pass
    except Refusal as refusal:
        if refusal.code == "not_found":
            return None
        if refusal.code != "damaged":
            raise
        summary.damaged = True
    return summary


async def describe_players(summary: RunSummary, journal: Journal, head: Head, position: RunPosition) -> None:
    """Fill in the fields that a list with no filter leaves out. `position` is at `head`."""
    try:
        info, players = read_match_info(head.notes) or MatchInfo(created_at=0), read_players(head.notes)
    except DECODE_ERRORS:
        raise damaged(f"the run {journal.run_id}", "its players cannot be read") from None
    summary.created_at, summary.metadata = info.created_at or None, info.metadata
    summary.queue, summary.rematch_of = info.queue, info.rematch_of
    summary.mode_id, summary.sandbox = position.mode.mode_id, position.mode.sandbox
    summary.encounter_id = chosen_encounter(position.rules, position.state)
    summary.origin = position.entry.origin or None
    summary.reason = outcome["reason"] if (outcome := position.status.run_outcome) else None
    summary.seats, by_seat = {}, position.players_by_seat(players)
    for id, seat in summarise_seats(position, players).items():
        player = by_seat.get(id, NOBODY)
        summary.seats[id] = SeatDetails(**asdict(seat), profile=player.profile, loadout=player.loadout)
    await restore_player_ids(journal.store, summary.seats.values())
