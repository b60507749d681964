"""Bots, and games that run in this process with no server."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from tiltyard_bots.boosts import apply_boosts
from tiltyard_bots.greedy import Greedy
from tiltyard_bots.loading import Arena, Folder, load_arena
from tiltyard_bots.loadouts import with_loadouts
from tiltyard_bots.match import Match
from tiltyard_bots.policy import Policy, RandomPolicy
from tiltyard_bots.search import Search
from tiltyard_bots.text.adapter import text_policy
from tiltyard_bots.text.position import describe
from tiltyard_engine import Rejection, sample
from tiltyard_protocol.patch import Json

if TYPE_CHECKING:
    from tiltyard_bots.learning.multi_agent import MultiAgentEnv
    from tiltyard_bots.learning.single_agent import SingleAgentEnv
    from tiltyard_bots.learning.vector import MaskedVectorEnv

__all__ = [
    "Arena",
    "Greedy",
    "Match",
    "Policy",
    "RandomPolicy",
    "Rejection",
    "Search",
    "arena",
    "describe",
    "env",
    "gym_env",
    "sample",
    "start",
    "text_policy",
    "vector_env",
]


def arena(
    name: str,
    *,
    content: Folder | Iterable[Folder] | None = None,
    options: Mapping[str, str] | None = None,
    boosts: Mapping[str, float] | None = None,
    loadouts: Mapping[str, Json] | None = None,
) -> Arena:
    """Load an encounter or a mode once, for any number of games. `loadouts` are by seat."""
    return apply_boosts(with_loadouts(load_arena(name, content, options), loadouts or {}), boosts or {})


def start(game: str | Arena, seed: int | str = 0, *, frames: bool = False) -> Match:
    """Start an encounter, or a mode's whole run."""
    return Match.start(_as_arena(game), seed, frames)


def env(game: str | Arena, **settings: Any) -> "MultiAgentEnv":
    """A PettingZoo environment with an agent for each seat. It needs the `rl` extra."""
    from tiltyard_bots.learning.multi_agent import MultiAgentEnv

    return MultiAgentEnv(_as_arena(game), **settings)


def gym_env(game: str | Arena, **settings: Any) -> "SingleAgentEnv":
    """A Gymnasium environment for one seat, with bots in the others. It needs the `rl` extra."""
    from tiltyard_bots.learning.single_agent import SingleAgentEnv

    return SingleAgentEnv(_as_arena(game), **settings)


def vector_env(
    game: str | Arena, count: int, *, processes: bool = False, **settings: Any
) -> "MaskedVectorEnv":
    """`count` of `gym_env` as one Gymnasium vector environment, in this process or each in its own."""
    from tiltyard_bots.learning.vector import MaskedVectorEnv

    return MaskedVectorEnv(_as_arena(game), count, processes, **settings)


def _as_arena(game: str | Arena) -> Arena:
    try:
        return arena(game) if isinstance(game, str) else game
    except ValueError as error:
        hint = f"For a pack of your own, pass arena({game!r}, content=FOLDER) in place of the name"
        raise ValueError(f"among the shipped packs: {error}\n{hint}") from None
