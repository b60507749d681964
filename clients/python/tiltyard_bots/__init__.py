"""Bots, and games to play them in with no server."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from tiltyard_bots.arenas import Arena, Folder, find_arena
from tiltyard_bots.boosts import boosted
from tiltyard_bots.greedy import Greedy
from tiltyard_bots.match import Match
from tiltyard_bots.policy import Policy, RandomPolicy
from tiltyard_bots.search import Search
from tiltyard_engine import Rejection, sample

if TYPE_CHECKING:
    from tiltyard_bots.learning.multi_agent import TableEnv
    from tiltyard_bots.learning.single_agent import SeatEnv

__all__ = [
    "Arena",
    "Greedy",
    "Match",
    "Policy",
    "RandomPolicy",
    "Rejection",
    "Search",
    "arena",
    "env",
    "gym_env",
    "sample",
    "start",
]


def arena(
    name: str,
    *,
    content: Folder | Iterable[Folder] | None = None,
    options: Mapping[str, str] | None = None,
    boosts: Mapping[str, float] | None = None,
) -> Arena:
    """Load an encounter or a mode once, for any number of games."""
    return boosted(find_arena(name, content, options), boosts or {})


def start(game: str | Arena, seed: int | str = 0, *, frames: bool = False) -> Match:
    """Start an encounter, or a mode's whole run."""
    return Match.start(_as_arena(game), seed, frames)


def env(game: str | Arena, **settings: Any) -> "TableEnv":
    """A PettingZoo environment with an agent for each seat. It needs the `rl` extra."""
    from tiltyard_bots.learning.multi_agent import TableEnv

    return TableEnv(_as_arena(game), **settings)


def gym_env(game: str | Arena, **settings: Any) -> "SeatEnv":
    """A Gymnasium environment for one seat, with bots in the others. It needs the `rl` extra."""
    from tiltyard_bots.learning.single_agent import SeatEnv

    return SeatEnv(_as_arena(game), **settings)


def _as_arena(game: str | Arena) -> Arena:
    return arena(game) if isinstance(game, str) else game
