"""Information-set Monte Carlo tree search, tuned for a budget of a few hundred engine steps.

- Each playout runs in a state that is sampled from the seat's view. All playouts share one tree.
- At the root, moves are compared by sequential halving. They are all tried in the same sampled states, so
  that a lucky sample favours none of them.
- Below the root, UCB chooses among the moves that the sampled state allows. A node considers more moves as
  its visits grow (progressive widening).
- Outside the tree, a playout prefers the moves that had a high immediate value at the root.
"""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from math import ceil, inf, isqrt, log, log2, sqrt
from random import Random
from statistics import fmean

from tiltyard_bots.lookahead import Lookahead, MoveValue
from tiltyard_bots.moves import PASSING_COMMANDS, count_completions, distinct_moves, is_forced, make_move_key
from tiltyard_bots.policy import Policy
from tiltyard_client import complete
from tiltyard_engine import Rules, awaited_seats, legal_actions
from tiltyard_engine.model.state import FLOW, PENDING_EFFECTS, State
from tiltyard_protocol.prompts import LegalAction
from tiltyard_protocol.views import View

DEFAULT_BUDGET = 500
_MAX_ROOT_MOVES = 6
_MAX_COMPLETIONS_IN_TREE = 6
_MAX_COMPLETIONS_IN_PLAYOUT = 32
_MAX_PLAYOUT_STEPS = 40
_VISITS_TO_EXPAND = 4
_EXPLORATION = 0.3
# The prior of a move that was not tried at the root. A move of average gain has 1, and passing has 0.
_DEFAULT_PRIOR = 0.6


class Search(Policy):
    """`budget` counts the engine's steps for one decision, so a seed gives the same game on any machine."""

    def __init__(
        self, rules: Rules, seat: str, seed: int | str | None = None, budget: int = DEFAULT_BUDGET
    ) -> None:
        super().__init__(rules, seat, seed)
        self.budget = budget

    def act(self, view: View, actions: list[LegalAction]) -> LegalAction:
        if is_forced(actions):
            return actions[0]
        return _Tree(Lookahead(self.rules, self.seat, view, self.random), actions).best_move(self.budget)


@dataclass(slots=True)
class _Node:
    """A move, with the sum of its values for the side that makes it."""

    visits: int = 0
    total_reward: float = 0
    # How often the move was available. UCB uses this in place of the parent's visits.
    availability: int = 0
    children: dict[Hashable, _Node] = field(default_factory=dict)


@dataclass(slots=True)
class _Candidate:
    """A move at the root. `values` holds its immediate value, and then one for each playout."""

    move: LegalAction
    values: list[MoveValue]
    node: _Node = field(default_factory=_Node)


class _Tree:
    def __init__(self, lookahead: Lookahead, actions: list[LegalAction]) -> None:
        self._lookahead = lookahead
        self._side = lookahead.root_state[lookahead.seat].actor.side
        self._absolute_gain_sum, self._playout_count = 0.0, 0
        moves = distinct_moves(lookahead.root_state, actions, lookahead.random)
        candidates = {key: _Candidate(move, [lookahead.evaluate_move(move)]) for key, move in moves.items()}
        gains = {key: candidate.values[0].gain for key, candidate in candidates.items()}
        move_key, average_gain = make_move_key(lookahead.root_state), fmean(map(abs, gains.values())) or 1
        self._priors = {
            _action_key(action): gains[move_key(action)] / average_gain
            for action in actions
            if "choose" not in action
        }
        self._candidates = _shortlist(list(candidates.values()), lookahead.random)

    def best_move(self, budget: int) -> LegalAction:
        lookahead, candidates = self._lookahead, self._candidates
        while len(candidates) > 1 and lookahead.steps < budget:
            round_end = lookahead.steps + (budget - lookahead.steps) / ceil(log2(len(candidates)))
            while lookahead.steps < round_end:
                state, seed = lookahead.sample_state(), lookahead.random.getrandbits(64)
                for candidate in candidates:
                    candidate.values.append(self._playout(state, candidate, seed))
            candidates.sort(key=lambda candidate: -sum(map(self._reward, candidate.values)))
            del candidates[ceil(len(candidates) / 2) :]
        return candidates[0].move

    def _reward(self, value: MoveValue) -> float:
        """Scale a gain into (-1, 1) by the average gain, so that a win outweighs a score of any size."""
        scale = 3 * self._absolute_gain_sum / max(1, self._playout_count)
        gain = value.gain and value.gain / (abs(value.gain) + scale)
        return value.result + gain / 4 if value.result else gain * 3 / 4

    def _playout(self, sampled: State, candidate: _Candidate, seed: int) -> MoveValue:
        lookahead = self._lookahead
        if (state := lookahead.try_move(sampled, lookahead.seat, candidate.move)) is None:
            return MoveValue(-1, 0)
        path, is_in_tree = [(candidate.node, 1)], True
        # The other seats have their own generator, so that they play the same after each candidate.
        own_random, others_random = Random(seed), Random(seed + 1)
        for _ in range(_MAX_PLAYOUT_STEPS):
            if self._has_reached_horizon(state) or not (awaited := awaited_seats(state)):
                break
            seat = awaited[0]
            actions = legal_actions(lookahead.rules, state, seat)
            random = own_random if seat == lookahead.seat else others_random
            if PENDING_EFFECTS not in state and _has_too_many_choices(actions):
                break
            if is_forced(actions):
                move = actions[0]
            elif is_in_tree := is_in_tree and path[-1][0].visits >= _VISITS_TO_EXPAND:
                move, child = self._select_child(path[-1][0], state, actions, random)
                path.append((child, 1 if state[seat].actor.side == self._side else -1))
            else:
                move = complete(max(actions, key=lambda action: self._noisy_prior(action, random)), random)
            if (next_state := lookahead.try_move(state, seat, move)) is None:
                break
            state = next_state
        return self._backpropagate(lookahead.evaluate_state(state), path)

    def _backpropagate(self, value: MoveValue, path: list[tuple[_Node, int]]) -> MoveValue:
        self._absolute_gain_sum += abs(value.gain)
        self._playout_count += 1
        reward = self._reward(value)
        for node, sign in path:
            node.visits += 1
            node.total_reward += sign * reward
        return value

    def _select_child(
        self, node: _Node, state: State, actions: list[LegalAction], random: Random
    ) -> tuple[LegalAction, _Node]:
        def upper_confidence_bound(key: Hashable) -> float:
            child = node.children.setdefault(key, _Node())
            child.availability += 1
            if not child.visits:
                return inf
            return child.total_reward / child.visits + _EXPLORATION * sqrt(
                log(child.availability) / child.visits
            )

        moves = distinct_moves(state, actions, random, _MAX_COMPLETIONS_IN_TREE)
        ranked = sorted(moves, key=lambda key: -self._noisy_prior(moves[key], random))
        key = max(ranked[: 1 + isqrt(node.visits) // 2], key=upper_confidence_bound)
        return moves[key], node.children[key]

    def _noisy_prior(self, action: LegalAction, random: Random) -> float:
        if action["type"] in PASSING_COMMANDS:
            return 0
        return self._priors.get(_action_key(action), _DEFAULT_PRIOR) + random.random() - 0.5

    def _has_reached_horizon(self, state: State) -> bool:
        """Playouts end at the same moment of the game, the seat's next turn, so that scores compare."""
        lookahead = self._lookahead
        if lookahead.is_over(state) or not lookahead.in_battle:
            return lookahead.is_over(state)
        flow = state[FLOW]
        return bool(flow.active == lookahead.seat and flow.activation > lookahead.root_state[FLOW].activation)


def _action_key(action: LegalAction) -> str:
    return f"{action['type']}{action['payload']}"


def _shortlist(candidates: list[_Candidate], random: Random) -> list[_Candidate]:
    """The moves of the highest immediate value, the best first, with at least one of each type of command."""
    random.shuffle(candidates)
    candidates.sort(key=lambda candidate: candidate.values[0], reverse=True)
    best_by_type = {candidate.move["type"]: candidate for candidate in reversed(candidates)}
    return [
        one
        for rank, one in enumerate(candidates)
        if rank < _MAX_ROOT_MOVES or best_by_type[one.move["type"]] is one
    ]


def _has_too_many_choices(actions: list[LegalAction]) -> bool:
    """Whether the seat cannot pass and must pick a few options out of many. A random pick tells nothing."""
    if any(action["type"] in PASSING_COMMANDS for action in actions):
        return False
    return not actions or max(map(count_completions, actions)) > _MAX_COMPLETIONS_IN_PLAYOUT
