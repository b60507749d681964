"""The public combats that are not over or deserted, newest first."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

from msgspec import DecodeError, Struct, msgpack

from tiltyard_engine.model.state import SPECTATOR
from tiltyard_protocol.bodies import LobbyPage, PublicCombat
from tiltyard_server.auth.keys import Keys
from tiltyard_server.auth.revocation import read_generations
from tiltyard_server.directory.index import place_of, read_place
from tiltyard_server.environment import Environment
from tiltyard_server.journal.integrity import Damage
from tiltyard_server.runs.attendance import Attendance
from tiltyard_server.runs.notes import read_notes
from tiltyard_server.stores.base import CannotWrite, Store, StoreDamaged
from tiltyard_server.stores.contents import CLAIM_NOTE, FINISHED_NOTE, LOBBY_NOTE, SortedSet

# A table is not listed once no seat has been at it for this long.
DESERTED_SECONDS = 60
# Ended combats are skipped, so one request may have to read several pages.
MAX_PAGES_PER_REQUEST = 8


class LobbyEntry(Struct, array_like=True):
    """A run's `LOBBY_NOTE`."""

    combat_id: str
    encounter_id: str
    seats: list[str]
    offered_seats: list[str]


@dataclass(frozen=True)
class Lobby:
    store: Store
    keys: Keys
    environment: Environment

    async def add(self, run_id: str, created_at: int, entry: LobbyEntry) -> None:
        await self.store.put_note(run_id, LOBBY_NOTE, msgpack.encode(entry))
        await self.store.add_member(SortedSet.LOBBY, place_of(run_id, created_at))

    async def read_page(self, after: str, limit: int) -> LobbyPage:
        combats: list[PublicCombat] = []
        for _ in range(MAX_PAGES_PER_REQUEST):
            wanted = limit - len(combats)
            members = await self.store.members(SortedSet.LOBBY, after, wanted)
            combats += filter(None, await asyncio.gather(*map(self._describe, members)))
            if len(members) < wanted:
                return LobbyPage(combats)
            after = members[-1]
            if len(combats) == limit:
                break
        return LobbyPage(combats, after)

    async def _describe(self, member: str) -> PublicCombat | None:
        """The first request to find that a combat has ended removes it from the lobby."""
        run_id, created_at = read_place(member)
        try:
            head = await self.store.head(run_id)
            entry = _entry_if_public(head.notes) if head else None
            notes = read_notes(head.notes if head else {})
        except (StoreDamaged, Damage, DecodeError, ValueError):
            # One damaged run must not take the lobby down.
            return None
        if not (head and entry):
            # A store that is read-only can still show its lobby.
            with suppress(CannotWrite):
                await self.store.remove_member(SortedSet.LOBBY, member)
            return None
        if entry.seats and self._is_deserted(notes.timers.attendance):
            return None
        keys = self.keys.for_run(run_id)
        profiles = {
            seat: player.profile for seat, player in notes.players.items() if player.profile is not None
        }
        free_seats = [seat for seat in entry.offered_seats if CLAIM_NOTE + seat not in head.notes]
        return PublicCombat(
            run_id,
            entry.combat_id,
            entry.encounter_id,
            created_at,
            entry.seats,
            {seat: keys.invite(seat) for seat in free_seats},
            keys.token(SPECTATOR),
            profiles or None,
        )

    def _is_deserted(self, attendance: Attendance | None) -> bool:
        """A table of format 1 has no attendance."""
        if not attendance or attendance.present:
            return False
        return self.environment.now() - attendance.last_seen > DESERTED_SECONDS


def _entry_if_public(notes: dict[str, bytes]) -> LobbyEntry | None:
    """A combat leaves the lobby when it ends, or when its spectators' token is revoked."""
    if LOBBY_NOTE not in notes or FINISHED_NOTE in notes or SPECTATOR in read_generations(notes):
        return None
    return msgpack.decode(notes[LOBBY_NOTE], type=LobbyEntry)
