"""A run's line in a list, with or without its players and their results."""

from contextlib import suppress

from msgspec import Struct
from msgspec.structs import asdict

from tiltyard_engine import chosen_encounter
from tiltyard_engine.model.state import OWNER
from tiltyard_protocol.events import SeatSummary
from tiltyard_protocol.refusal import Refusal
from tiltyard_protocol.support import RunSummary, SeatDetails
from tiltyard_server.archive.compression import compress, decompress
from tiltyard_server.directory.aliases import restore_player_ids
from tiltyard_server.directory.match_info import MatchInfo, read_match_info
from tiltyard_server.directory.players import NOBODY, read_players
from tiltyard_server.events.building import summarise_seats
from tiltyard_server.history.lineage import origin_of
from tiltyard_server.journal.integrity import DECODE_ERRORS
from tiltyard_server.journal.journal import Journal
from tiltyard_server.journal.position import RunPosition
from tiltyard_server.refusals import NeedsNewerRelease, damaged
from tiltyard_server.stores.base import Head, StoreDamaged
from tiltyard_server.stores.contents import FINISHED_NOTE


class ListedFields(Struct, array_like=True):
    """What every summary takes from the journal."""

    revision: str
    updated_at: int
    branch_of: str | None


class GameFields(Struct, array_like=True):
    """What a summary with players takes from it too. It names no player, so erasure need not change it."""

    mode_id: str
    sandbox: bool
    encounter_id: str | None
    origin: str | None
    reason: str | None
    seats: dict[str, SeatSummary]
    # The seat that the run's owner plays, or `SPECTATOR`.
    owner_seat: str


class StoredSummary(Struct, array_like=True):
    """It stays in the store when the journal moves to the archive."""

    listed: ListedFields
    game: GameFields


async def summarise_run(journal: Journal, *, with_players: bool = False) -> RunSummary | None:
    """Return None if there is no such run. A damaged run is marked, so that the list can go on."""
    summary = RunSummary(journal.run_id, 0, "", 0, False)
    try:
        with journal.refusing_damage():
            head = await journal.store.head(journal.run_id)
        if not head:
            return None
        summary.sequence, summary.finished = head.sequence, FINISHED_NOTE in head.notes
        stored = await _read_stored_summary(journal, head)
        listed = stored.listed if stored else await _read_listed_fields(journal, head)
        summary.revision, summary.updated_at = listed.revision, listed.updated_at
        summary.branch_of = listed.branch_of
        if with_players:
            game = stored.game if stored else await _read_game_fields(journal, head)
            await describe_players(summary, journal, head, game)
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


async def describe_players(summary: RunSummary, journal: Journal, head: Head, game: GameFields) -> None:
    """Fill in the fields that a list with no filter leaves out. `game` is as of `head`."""
    try:
        info, players = read_match_info(head.notes) or MatchInfo(created_at=0), read_players(head.notes)
    except DECODE_ERRORS:
        raise damaged(f"the run {journal.run_id}", "its players cannot be read") from None
    summary.created_at, summary.metadata = info.created_at or None, info.metadata
    summary.queue, summary.rematch_of = info.queue, info.rematch_of
    summary.mode_id, summary.sandbox, summary.encounter_id = game.mode_id, game.sandbox, game.encounter_id
    summary.origin, summary.reason, summary.seats = game.origin, game.reason, {}
    for id, seat in game.seats.items():
        owner = players.get(OWNER, NOBODY) if id == game.owner_seat else NOBODY
        player = owner.completed_by(players.get(id, NOBODY))
        details = summary.seats[id] = SeatDetails(**asdict(seat))
        details.player_id, details.profile, details.loadout = player.alias, player.profile, player.loadout
    await restore_player_ids(journal.store, summary.seats.values())


def game_fields_of(position: RunPosition) -> GameFields:
    return GameFields(
        mode_id=position.mode.mode_id,
        sandbox=position.mode.sandbox,
        encounter_id=chosen_encounter(position.rules, position.state),
        origin=position.entry.origin or None,
        reason=outcome["reason"] if (outcome := position.status.run_outcome) else None,
        seats=summarise_seats(position, {}),
        owner_seat=position.viewer(OWNER),
    )


async def encode_summary(journal: Journal, head: Head) -> bytes:
    """For `PackedJournal.summary`."""
    listed, game = await _read_listed_fields(journal, head), await _read_game_fields(journal, head)
    return compress(StoredSummary(listed, game))


async def _read_stored_summary(journal: Journal, head: Head) -> StoredSummary | None:
    """If it is damaged, the journal still has all that it held."""
    if head.packed and journal.journals.archive:
        with suppress(StoreDamaged):
            packed = await journal.store.packed(journal.run_id)
            if packed and packed.name == head.packed and packed.summary:
                return decompress(packed.summary, StoredSummary)
    return None


async def _read_listed_fields(journal: Journal, head: Head) -> ListedFields:
    newest = await journal.entry(head.sequence)
    origin = origin_of(await journal.entry(1)) if newest.origin == "branch" else None
    return ListedFields(newest.revision, newest.milliseconds, origin.run_id if origin else None)


async def _read_game_fields(journal: Journal, head: Head) -> GameFields:
    return game_fields_of(await journal.position(head.sequence, urgent=False))
