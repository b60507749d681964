"""The public combats that are not over, newest first."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

from msgspec import DecodeError, Struct, msgpack

from tiltyard_engine.model.state import SPECTATOR
from tiltyard_protocol.bodies import LobbyPage, PublicCombat
from tiltyard_server.auth.keys import Keys
from tiltyard_server.auth.revocation import read_generations
from tiltyard_server.environment import Environment
from tiltyard_server.stores.base import CannotWrite, Store, StoreDamaged
from tiltyard_server.stores.contents import CLAIM_NOTE, FINISHED_NOTE, LOBBY_NOTE, SortedSet

# A member of `SortedSet.LOBBY` is the milliseconds from the combat's creation until this time, a dot, and
# the run's id. So the newest sorts first.
FAR_FUTURE = 10**14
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

    async def add(self, run_id: str, entry: LobbyEntry) -> None:
        await self.store.put_note(run_id, LOBBY_NOTE, msgpack.encode(entry))
        countdown = FAR_FUTURE - int(self.environment.now() * 1000)
        await self.store.add_member(SortedSet.LOBBY, f"{countdown:015}.{run_id}")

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
        countdown, _, run_id = member.partition(".")
        try:
            head = await self.store.head(run_id)
            entry = _entry_if_public(head.notes) if head else None
        except (StoreDamaged, DecodeError, ValueError):
            # One damaged run must not take the lobby down.
            return None
        if not (head and entry):
            # A store that is read-only can still show its lobby.
            with suppress(CannotWrite):
                await self.store.remove_member(SortedSet.LOBBY, member)
            return None
        keys = self.keys.for_run(run_id)
        free_seats = [seat for seat in entry.offered_seats if CLAIM_NOTE + seat not in head.notes]
        return PublicCombat(
            run_id,
            entry.combat_id,
            entry.encounter_id,
            FAR_FUTURE - int(countdown),
            entry.seats,
            {seat: keys.invite(seat) for seat in free_seats},
            keys.token(SPECTATOR),
        )


def _entry_if_public(notes: dict[str, bytes]) -> LobbyEntry | None:
    """A combat leaves the lobby when it ends, or when its spectators' token is revoked."""
    if LOBBY_NOTE not in notes or FINISHED_NOTE in notes or SPECTATOR in read_generations(notes):
        return None
    return msgpack.decode(notes[LOBBY_NOTE], type=LobbyEntry)
