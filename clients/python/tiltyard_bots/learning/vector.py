"""Several Gymnasium environments as one, with their action masks."""

from functools import partial
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AsyncVectorEnv, SyncVectorEnv, VectorObservationWrapper
from numpy.typing import NDArray

from tiltyard_bots.learning.single_agent import SingleAgentEnv
from tiltyard_bots.loading import Arena


class _MaskedMultiDiscrete(spaces.MultiDiscrete):
    """An action space that samples only legal actions, unless it is given masks."""

    def __init__(self, count: int, size: int) -> None:
        super().__init__([size] * count)
        self.legal: NDArray[np.int8] = np.zeros((count, size), np.int8)

    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        return super().sample(
            tuple(self.legal) if mask is None and probability is None else mask, probability
        )


class MaskedVectorEnv(VectorObservationWrapper):
    """Gymnasium batches action spaces into one that knows no masks, so this keeps them from the observations.

    The step after an episode's last starts the next one. Its mask is empty, and its action is ignored.
    """

    def __init__(self, arena: Arena, count: int, processes: bool = False, **settings: Any) -> None:
        if count < 1:
            raise ValueError("count must be at least 1")
        makers = [partial(SingleAgentEnv, arena, **settings)] * count
        # Forking a process that has threads, as a trainer does, can deadlock.
        envs = AsyncVectorEnv(makers, context="spawn") if processes else SyncVectorEnv(makers)
        super().__init__(envs)
        self.action_names, self.feature_names = (
            envs.get_attr("action_names")[0],
            envs.get_attr("feature_names")[0],
        )
        self.action_space = self._actions = _MaskedMultiDiscrete(count, len(self.action_names))
        # In one process, Gymnasium's would sample with the first environment's mask.
        self.single_action_space = spaces.Discrete(len(self.action_names))

    def action_masks(self) -> NDArray[np.bool_]:
        """A row for each environment."""
        return self._actions.legal.astype(np.bool_)

    def observations(self, observations: Any) -> Any:
        self._actions.legal[:] = observations["action_mask"]
        return observations
