"""Erases a player's id and profiles. No journal holds either, so the games stay as they were played."""

import asyncio
from functools import partial

from tiltyard_server.cluster.membership import node_of
from tiltyard_server.directory import index
from tiltyard_server.directory.aliases import find_alias
from tiltyard_server.runs.notes import read_notes
from tiltyard_server.runs.registry import RunRegistry
from tiltyard_server.stores.base import Store, pages
from tiltyard_server.stores.contents import ALIAS_NOTE, PROFILE_NOTE, Map, SortedSet


async def erase_player(store: Store, runs: RunRegistry, player_id: str) -> int:
    """Return how many runs had the player. If it is cut short, it can be done again."""
    if not (alias := await find_alias(store, player_id)):
        return 0
    # From now on nothing names the player, and a request that is under way sees that.
    await store.remove(Map.PLAYER_IDS, alias)
    key, count = index.player_key(alias), 0

    async def erase_from(place: str) -> bool:
        was_there = await _erase_from_run(store, runs, index.read_place(place)[0], alias)
        await store.remove_member(SortedSet.SEARCH_INDEX, f"{key} {place}")
        return was_there

    async for places in pages(partial(index.read_places, store, key)):
        count += sum(await asyncio.gather(*map(erase_from, places)))
    await store.remove(Map.PLAYER_ALIASES, player_id)
    return count


async def _erase_from_run(store: Store, runs: RunRegistry, run_id: str, alias: str) -> bool:
    with runs.journal(run_id).refusing_damage():
        if not (head := await store.head(run_id)):
            return False
        holders = [
            holder for holder, player in read_notes(head.notes).players.items() if player.alias == alias
        ]
    for holder in holders:
        await store.remove_note(run_id, PROFILE_NOTE + holder)
        await store.remove_note(run_id, ALIAS_NOTE + holder)
    # Its host has the profile in memory. The head is read again, since the run may have moved meanwhile.
    head = await store.head(run_id)
    await runs.reload(run_id, [node_of(head.owner)] if head else [])
    return bool(holders)
