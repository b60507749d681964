"""The Gymnasium environment."""

import warnings
from typing import Any

import numpy as np
from gymnasium import Env, spaces
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from tiltyard_bots.learning.multi_agent import IllegalAction, MultiAgentEnv, Observation
from tiltyard_bots.loading import Arena
from tiltyard_bots.policy import NO_VIEW
from tiltyard_bots.registry import PolicyFactory, find_policy
from tiltyard_client import complete
from tiltyard_content.faults import describe_unknown

_MAX_RESETS = 100


class _MaskedDiscrete(spaces.Discrete[np.int64]):
    """An action space that samples only legal actions, unless it is given a mask.

    It holds the mask and not the environment, because `AsyncVectorEnv` pickles the space.
    """

    def __init__(self, count: int) -> None:
        super().__init__(count)
        self.legal: NDArray[np.int8] = np.zeros(count, np.int8)

    def sample(self, mask: Any = None, probability: Any = None) -> np.int64:
        if mask is None and probability is None and self.legal.any():
            mask = self.legal
        return super().sample(mask, probability)


class SingleAgentEnv(Env[Observation, np.int64]):
    """One seat of a `MultiAgentEnv`: `seat`, or else one drawn at each reset. `opponent` plays the others.

    Gymnasium expects any action of the space to be accepted, so an illegal one loses the episode, with a
    warning and `info["error"]`. With `strict` it raises `IllegalAction`.
    """

    metadata = {"render_modes": ["ansi"], "render_fps": 1}

    def __init__(
        self,
        arena: Arena,
        *,
        seat: str | None = None,
        opponent: str | PolicyFactory = "random",
        strict: bool = False,
        **settings: Any,
    ) -> None:
        self.all_seats = MultiAgentEnv(arena, **settings)
        seats = self.all_seats.possible_agents
        if seat is not None and seat not in seats:
            raise ValueError(describe_unknown("seat", seat, seats))
        self._possible_seats = seats if seat is None else [seat]
        self._make_opponent = find_policy(opponent) if isinstance(opponent, str) else opponent
        self._is_strict, self._is_playing = strict, False
        self.seat, self.render_mode = self._possible_seats[0], self.all_seats.render_mode
        self.action_names, self.feature_names = self.all_seats.action_names, self.all_seats.feature_names
        self.observation_space = self.all_seats.observation_space(self.seat)
        self.action_space = self._actions = _MaskedDiscrete(len(self.action_names))

    def action_masks(self) -> NDArray[np.bool_]:
        """The action mask, under the name that trainers such as MaskablePPO call."""
        return self._actions.legal.astype(np.bool_)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """If a game ends before the seat's first decision, another one is started."""
        super().reset(seed=seed)
        self.seat = self._possible_seats[self.np_random.integers(len(self._possible_seats))]
        for _ in range(_MAX_RESETS):
            game_seed = int(self.np_random.integers(2**62))
            self.all_seats.reset(game_seed)
            rules, others = self.all_seats.arena.rules, set(self.all_seats.agents) - {self.seat}
            self._opponents = {
                seat: self._make_opponent(rules, seat, f"{game_seed}/{seat}") for seat in others
            }
            self._play_opponents()
            if self._is_playing:
                return self._observe(), {}
        raise ValueError(f"{self.seat} had nothing to decide in {_MAX_RESETS} games")

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        all_seats, seat = self.all_seats, self.seat
        if not self._is_playing:
            raise ResetNeeded("call reset() to start an episode")
        try:
            all_seats.step(action)
        except IllegalAction as error:
            if self._is_strict:
                raise
            warnings.warn("an illegal action lost the episode; choose by the action mask", stacklevel=2)
            self._is_playing = False
            return self._observe(), -1.0, True, False, {"error": str(error)}
        self._play_opponents()
        reward = float(all_seats.rewards[seat])
        return self._observe(), reward, all_seats.terminations[seat], all_seats.truncations[seat], {}

    def render(self) -> Any:
        return self.all_seats.render()

    def _observe(self) -> Observation:
        observation = self.all_seats.observe(self.seat)
        self._actions.legal[:] = observation["action_mask"] if self._is_playing else 0
        return observation

    def _play_opponents(self) -> None:
        all_seats = self.all_seats
        while True:
            self._is_playing = not (all_seats.terminations[self.seat] or all_seats.truncations[self.seat])
            if not self._is_playing or (seat := all_seats.agent_selection) == self.seat:
                return
            policy = self._opponents[seat]
            view = all_seats.match.view(seat) if policy.reads_view else NO_VIEW
            all_seats.play(complete(policy.act(view, all_seats.match.legal_actions(seat))))
