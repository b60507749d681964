"""The index that finds runs. A member of its set is a key, a space and a run's place.

A place sorts the newest run first, so each key's runs are one range of the set, in the order of a search.
"""

from collections.abc import Iterable
from typing import Final

from tiltyard_server.directory.match_info import MatchInfo
from tiltyard_server.directory.players import Player
from tiltyard_server.stores.base import Store
from tiltyard_server.stores.contents import SortedSet

ALL_RUNS: Final = "all"
# A run that has just ended may still be under this key.
LIVE_RUNS: Final = "live"
# A place holds the milliseconds from the run's creation until this time.
FAR_FUTURE = 10**14


def encounter_key(encounter_id: str) -> str:
    return f"encounter:{encounter_id}"


def player_key(alias: str) -> str:
    return f"player:{alias}"


def place_of(run_id: str, created_at: int) -> str:
    return f"{FAR_FUTURE - created_at:015}.{run_id}"


def read_place(place: str) -> tuple[str, int]:
    """Return the run's id, and when it was created."""
    countdown, _, run_id = place.partition(".")
    return run_id, FAR_FUTURE - int(countdown)


def member_of(key: str, run_id: str, info: MatchInfo) -> str:
    return f"{key} {place_of(run_id, info.created_at)}"


def members_of(run_id: str, info: MatchInfo, players: Iterable[Player], *, is_live: bool) -> list[str]:
    keys = [ALL_RUNS, *(player_key(player.alias) for player in players if player.alias)]
    if info.encounter_id:
        keys.append(encounter_key(info.encounter_id))
    if is_live:
        keys.append(LIVE_RUNS)
    return [member_of(key, run_id, info) for key in keys]


async def read_places(store: Store, key: str, after: str, limit: int) -> list[str]:
    """The places of a key's runs that follow the place `after`. A run whose creation failed may have one."""
    prefix = f"{key} "
    members = await store.members(SortedSet.SEARCH_INDEX, prefix + after, limit)
    return [member.removeprefix(prefix) for member in members if member.startswith(prefix)]
