"""The Gymnasium environment."""

import warnings
from typing import Any

import numpy as np
from gymnasium import Env, spaces
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from tiltyard_bots.arenas import Arena
from tiltyard_bots.learning.multi_agent import IllegalAction, Observation, TableEnv
from tiltyard_bots.naming import PolicyMaker, find_policy
from tiltyard_bots.policy import NO_VIEW
from tiltyard_client import complete
from tiltyard_content.faults import unknown

_MOST_DEALS = 100


class _LegalActions(spaces.Discrete[np.int64]):
    """Given no mask, it samples among the actions that are legal now.

    It holds their mask and not the environment, since `AsyncVectorEnv` pickles it.
    """

    def __init__(self, count: int) -> None:
        super().__init__(count)
        self.legal: NDArray[np.int8] = np.zeros(count, np.int8)

    def sample(self, mask: Any = None, probability: Any = None) -> np.int64:
        if mask is None and probability is None and self.legal.any():
            mask = self.legal
        return super().sample(mask, probability)


class SeatEnv(Env[Observation, np.int64]):
    """One seat of a `TableEnv`: `seat`, or else one drawn at each reset. `opponent` plays the others.

    Gymnasium expects any action of the space to be accepted, so an illegal one loses the episode, with a
    warning and `info["error"]`. With `strict` it raises `IllegalAction`.
    """

    metadata = {"render_modes": ["ansi"], "render_fps": 1}

    def __init__(
        self,
        arena: Arena,
        *,
        seat: str | None = None,
        opponent: str | PolicyMaker = "random",
        strict: bool = False,
        **settings: Any,
    ) -> None:
        self.table = TableEnv(arena, **settings)
        seats = self.table.possible_agents
        if seat is not None and seat not in seats:
            raise ValueError(unknown("seat", seat, seats))
        self._choice_of_seats = seats if seat is None else [seat]
        self._opponent = find_policy(opponent) if isinstance(opponent, str) else opponent
        self._is_strict, self._is_playing = strict, False
        self.seat, self.render_mode = self._choice_of_seats[0], self.table.render_mode
        self.action_names, self.feature_names = self.table.action_names, self.table.feature_names
        self.observation_space = self.table.observation_space(self.seat)
        self.action_space = self._actions = _LegalActions(len(self.action_names))

    def action_masks(self) -> NDArray[np.bool_]:
        """Under the name that masked trainers look for."""
        return self._actions.legal.astype(np.bool_)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """A game that is over before the seat's first decision is dealt again."""
        super().reset(seed=seed)
        self.seat = self._choice_of_seats[self.np_random.integers(len(self._choice_of_seats))]
        for _ in range(_MOST_DEALS):
            deal = int(self.np_random.integers(2**62))
            self.table.reset(deal)
            rules, others = self.table.arena.rules, set(self.table.agents) - {self.seat}
            self._others = {seat: self._opponent(rules, seat, f"{deal}/{seat}") for seat in others}
            self._let_others_play()
            if self._is_playing:
                return self._observe(), {}
        raise ValueError(f"{self.seat} had nothing to decide in {_MOST_DEALS} games")

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        table, seat = self.table, self.seat
        if not self._is_playing:
            raise ResetNeeded("call reset() to start an episode")
        try:
            table.step(action)
        except IllegalAction as error:
            if self._is_strict:
                raise
            warnings.warn("an illegal action lost the episode; choose by the action mask", stacklevel=2)
            self._is_playing = False
            return self._observe(), -1.0, True, False, {"error": str(error)}
        self._let_others_play()
        reward = float(table.rewards[seat])
        return self._observe(), reward, table.terminations[seat], table.truncations[seat], {}

    def render(self) -> Any:
        return self.table.render()

    def _observe(self) -> Observation:
        observation = self.table.observe(self.seat)
        self._actions.legal[:] = observation["action_mask"] if self._is_playing else 0
        return observation

    def _let_others_play(self) -> None:
        table = self.table
        while True:
            self._is_playing = not (table.terminations[self.seat] or table.truncations[self.seat])
            if not self._is_playing or (seat := table.agent_selection) == self.seat:
                return
            policy = self._others[seat]
            view = table.match.view(seat) if policy.reads_view else NO_VIEW
            table.play(complete(policy.act(view, table.match.legal_actions(seat))))
