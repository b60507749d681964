"""Runs, events and queues never hold a `playerId`, but a random alias for it.

So a player is erased from all of them at once, by forgetting whose the alias is.
"""

import asyncio
from collections.abc import Iterable

from tiltyard_protocol.events import SeatSummary
from tiltyard_server.stores.base import Store, get_or_put
from tiltyard_server.stores.contents import Map


async def alias_for(store: Store, player_id: str, new_alias: str) -> str:
    """The player's alias. One who has none gets `new_alias`."""
    alias = (await get_or_put(store, Map.PLAYER_ALIASES, player_id, new_alias.encode())).decode()
    await get_or_put(store, Map.PLAYER_IDS, alias, player_id.encode())
    return alias


async def find_alias(store: Store, player_id: str) -> str | None:
    alias = await store.get(Map.PLAYER_ALIASES, player_id)
    return alias.decode() if alias else None


async def restore_player_ids(store: Store, seats: Iterable[SeatSummary]) -> None:
    """Replace the alias in each seat's `player_id` with the id, or with None if that has been erased."""
    known = [(seat, seat.player_id) for seat in seats if seat.player_id]
    aliases = sorted({alias for _, alias in known})
    found = await asyncio.gather(*(store.get(Map.PLAYER_IDS, alias) for alias in aliases))
    ids = {alias: id.decode() for alias, id in zip(aliases, found, strict=True) if id}
    for seat, alias in known:
        seat.player_id = ids.get(alias)


async def is_forgotten(store: Store, alias: str) -> bool:
    return await store.get(Map.PLAYER_IDS, alias) is None
