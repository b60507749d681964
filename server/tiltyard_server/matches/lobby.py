"""The public combats that are not over, newest first."""

import asyncio
from contextlib import suppress

from msgspec import DecodeError, Struct, msgpack

from tiltyard_engine.model.state import SPECTATOR
from tiltyard_protocol.bodies import LobbyPage, PublicCombat
from tiltyard_server.auth.revocation import generations_in
from tiltyard_server.node import Node
from tiltyard_server.runs.hosted_run import FINISHED
from tiltyard_server.stores.base import CannotWrite

# The list, and each listed run's note. An item is the time left until `END`, a dot and the run's id.
LOBBY = "lobby"
END = 10**14
# With a seat's id, the note of who took it.
CLAIM = "claim "
MOST_PAGES_READ = 8


class Poster(Struct, array_like=True):
    combat_id: str
    encounter_id: str
    seats: list[str]
    offered: list[str]


async def post(node: Node, run_id: str, poster: Poster) -> None:
    await node.store.put_note(run_id, LOBBY, msgpack.encode(poster))
    await node.store.enlist(LOBBY, f"{END - int(node.ambient.now() * 1000):015}.{run_id}")


async def page(node: Node, after: str, limit: int) -> LobbyPage:
    combats: list[PublicCombat] = []
    for _ in range(MOST_PAGES_READ):
        wanted = limit - len(combats)
        items = await node.store.listed(LOBBY, after, wanted)
        combats += filter(None, await asyncio.gather(*(_describe(node, item) for item in items)))
        if len(items) < wanted:
            return LobbyPage(combats)
        after = items[-1]
        if len(combats) == limit:
            break
    return LobbyPage(combats, after)


async def _describe(node: Node, item: str) -> PublicCombat | None:
    """Whoever first finds that a combat has ended takes it off the list."""
    countdown, _, run_id = item.partition(".")
    head = await node.store.head(run_id)
    try:
        poster = _live_poster(head.notes) if head else None
    except (DecodeError, ValueError):
        # One run's damaged notes must not take the lobby down.
        return None
    if not (head and poster):
        # A store that is read-only can still show its lobby.
        with suppress(CannotWrite):
            await node.store.delist(LOBBY, item)
        return None
    keys = node.keys.of(run_id)
    invites = {seat: keys.invite(seat) for seat in poster.offered if CLAIM + seat not in head.notes}
    return PublicCombat(
        run_id,
        poster.combat_id,
        poster.encounter_id,
        END - int(countdown),
        poster.seats,
        invites,
        keys.token(SPECTATOR),
    )


def _live_poster(notes: dict[str, bytes]) -> Poster | None:
    if LOBBY not in notes or FINISHED in notes or SPECTATOR in generations_in(notes):
        return None
    return msgpack.decode(notes[LOBBY], type=Poster)
