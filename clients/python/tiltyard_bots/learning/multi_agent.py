"""The PettingZoo environment."""

import json
from operator import index
from random import Random
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv  # type: ignore[import-untyped]

from tiltyard_bots.learning.actions import MoveBuilder, action_names
from tiltyard_bots.learning.observations import MAX_FEATURE_VALUE, ObservationEncoder
from tiltyard_bots.learning.slots import ActorSlots
from tiltyard_bots.loading import Arena
from tiltyard_bots.match import Match
from tiltyard_engine import Rejection
from tiltyard_protocol.patch import Json
from tiltyard_protocol.prompts import LegalAction

Observation = dict[str, NDArray[Any]]


class IllegalAction(ValueError):
    """The action is masked out. The game has not changed."""


class MultiAgentEnv(AECEnv):  # type: ignore[misc]
    """Each seat is an agent. A win is worth 1 and a loss -1, at the end of the run.

    The mode's turn cap and `max_steps` truncate an episode; any other outcome terminates it.
    """

    metadata = {"name": "tiltyard_v0", "render_modes": ["ansi"], "is_parallelizable": False}

    def __init__(self, arena: Arena, *, max_steps: int = 10_000, render_mode: str | None = None) -> None:
        super().__init__()
        if render_mode not in (None, "ansi"):
            raise ValueError(f"render_mode must be None or 'ansi', not {render_mode!r}")
        self.arena, self.max_steps, self.render_mode = arena, max_steps, render_mode
        self.possible_agents = Match.start(arena, 0).seats
        if not self.possible_agents:
            raise ValueError(f"{arena.name!r} has no seat for a player")
        self._encoder = ObservationEncoder(arena.rules, arena.mode_id)
        self._slots = ActorSlots(arena.rules, arena.mode_id)
        self.feature_names = self._encoder.names
        self.action_names = action_names(arena.rules, arena.mode_id)
        self._action_indexes = {name: position for position, name in enumerate(self.action_names)}
        self.action_spaces = {
            seat: spaces.Discrete(len(self._action_indexes)) for seat in self.possible_agents
        }
        self.observation_spaces = {seat: self._new_observation_space() for seat in self.possible_agents}
        self._seeds = Random()

    def _new_observation_space(self) -> spaces.Dict:
        vector = spaces.Box(-MAX_FEATURE_VALUE, MAX_FEATURE_VALUE, (len(self.feature_names),), np.float32)
        return spaces.Dict(
            observation=vector, action_mask=spaces.Box(0, 1, (len(self._action_indexes),), np.int8)
        )

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """A seed gives the same game as in `tiltyard_bots.start`. It also fixes the later episodes."""
        if seed is not None:
            self._seeds.seed(int(seed))
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, Json] = {seat: {} for seat in self.agents}
        self.agent_selection, self._steps = self.agents[0], 0
        self._set_match(Match.start(self.arena, self._seeds.getrandbits(64) if seed is None else seed))

    def observe(self, agent: str) -> Observation:
        builder = self._builder if agent == self.agent_selection else None
        vector = self._encoder.encode(self.match.view(agent), agent, builder)
        return {"observation": vector, "action_mask": self.action_mask(agent)}

    def action_mask(self, agent: str) -> NDArray[np.int8]:
        mask = np.zeros(len(self._action_indexes), np.int8)
        if agent == self.agent_selection and self._builder:
            mask[[self._action_indexes[name] for name in self._builder.legal_steps()]] = 1
        return mask

    def step(self, action: Any) -> None:
        """Raises `IllegalAction`."""
        if self._builder is None:
            self._was_dead_step(action)
            return
        self._builder.take_step(self._legal_name(action, self._builder))
        self._steps += 1
        if move := self._builder.move:
            self.play(move)
        elif self._steps >= self.max_steps:
            self._end_episode(is_truncated=True)

    def play(self, move: LegalAction) -> None:
        """Make a whole move for the selected agent, in the form that a policy returns."""
        try:
            match = self.match.step(self.agent_selection, move)
        except Rejection:
            self._set_match(self.match)
            raise
        self._set_match(match)

    def _legal_name(self, action: Any, builder: MoveBuilder) -> str:
        legal = {self._action_indexes[name]: name for name in builder.legal_steps()}
        try:
            return legal[index(action)]
        except (KeyError, TypeError):
            raise IllegalAction(
                f"{action} is not legal for {self.agent_selection}; these are: {legal}"
            ) from None

    def _set_match(self, match: Match) -> None:
        self.match = match
        self._builder: MoveBuilder | None = None
        if match.outcome:
            self._end_episode(is_truncated=match.outcome["reason"] == "turn_cap")
        elif self._steps >= self.max_steps:
            self._end_episode(is_truncated=True)
        else:
            seat = self.agent_selection = match.awaited[0]
            view = match.view(seat)
            self._builder = MoveBuilder(view, self._slots.assign(view, seat), match.legal_actions(seat))

    def _end_episode(self, is_truncated: bool) -> None:
        self._builder = None
        self.rewards = {seat: self.match.reward(seat) for seat in self.agents}
        self.truncations = dict.fromkeys(self.agents, is_truncated)
        self.terminations = dict.fromkeys(self.agents, not is_truncated)
        self._accumulate_rewards()

    def render(self) -> str | None:
        """A spectator's view, as JSON."""
        return json.dumps(self.match.view(), indent=1) if self.render_mode else None

    def close(self) -> None:
        """There is nothing to release."""
