"""Plays a sampled state on to the seat's next turn, as in information-set Monte Carlo tree search.

- The playouts of one move share a tree. In it, UCB chooses among the moves that the sampled state allows,
  and a node considers more moves as its visits grow (progressive widening).
- Outside the tree, a playout prefers the moves that had a high immediate value at the root. It takes back a
  move that harms the side that makes it.
"""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from math import inf, isqrt, log, sqrt
from random import Random
from statistics import fmean

from tiltyard_bots.lookahead import PASS, REJECTED, Lookahead, MoveValue, Sample, is_resolving
from tiltyard_bots.moves import PASSING_COMMANDS, count_completions, distinct_moves, is_forced
from tiltyard_bots.ranking import RankedMove
from tiltyard_client import complete
from tiltyard_engine import are_opposed, awaited_seats
from tiltyard_engine.model.state import FLOW, PENDING_EFFECTS, State, commander_of
from tiltyard_protocol.prompts import LegalAction

_MAX_COMPLETIONS_IN_TREE = 6
_MAX_COMPLETIONS_IN_PLAYOUT = 32
_MAX_PLAYOUT_STEPS = 40
_MAX_TRIES = 3
_VISITS_TO_EXPAND = 4
_EXPLORATION = 0.3
# The prior of a move that was not tried at the root. A move of average gain has 1, and passing has 0.
_DEFAULT_PRIOR = 0.6


@dataclass(slots=True)
class Node:
    """A move, with the sum of its values for the side that makes it."""

    visits: int = 0
    total_reward: float = 0
    # How often the move was available. UCB uses this in place of the parent's visits.
    availability: int = 0
    children: dict[Hashable, Node] = field(default_factory=dict)


class RewardScale:
    """Scales a gain into (-1, 1) by the average gain, so that a win outweighs a score of any size."""

    def __init__(self) -> None:
        self._absolute_gain_sum, self._count = 0.0, 0

    def note(self, value: MoveValue) -> MoveValue:
        self._absolute_gain_sum += abs(value.gain)
        self._count += 1
        return value

    def reward(self, value: MoveValue) -> float:
        scale = 3 * self._absolute_gain_sum / max(1, self._count)
        gain = value.gain and value.gain / (abs(value.gain) + scale)
        return value.result + gain / 4 if value.result else gain * 3 / 4


class TurnPlayer:
    def __init__(self, lookahead: Lookahead, ranked: list[RankedMove], scale: RewardScale) -> None:
        self._lookahead, self._scale = lookahead, scale
        average_gain = fmean(abs(one.value.gain) for one in ranked) or 1
        self._priors: dict[str, float] = {
            _action_key(one.move): one.value.gain / average_gain for one in reversed(ranked)
        }

    def playout(self, sample: Sample, move: LegalAction, node: Node, then_passes: bool) -> MoveValue:
        lookahead = self._lookahead
        if (state := lookahead.try_move(sample.state, lookahead.seat, move)) is None:
            return REJECTED
        # Others who choose at the same time do not see the move, so they must not learn an answer to it.
        path, is_in_tree = [(node, 1)], len(awaited_seats(sample.state)) == 1
        # The other seats have their own generator, so that they play the same after each move.
        own_random, others_random = Random(sample.seed), Random(sample.seed + 1)
        # A full hand is nearly sure to hold a response. A bot that always expected one would never act.
        do_others_respond = others_random.random() < 0.5
        for _ in range(_MAX_PLAYOUT_STEPS):
            if self._has_reached_horizon(state) or not (awaited := awaited_seats(state)):
                break
            seat, is_choice = awaited[0], PENDING_EFFECTS in state
            random = own_random if seat == lookahead.seat else others_random
            sign = -1 if are_opposed(lookahead.rules, state, lookahead.seat, seat) else 1
            lets_it_resolve = sign < 0 and not do_others_respond and not is_choice and is_resolving(state)
            actions = [PASS] if lets_it_resolve else lookahead.legal_actions(state, seat)
            if then_passes and seat == lookahead.seat and self._is_in_first_turn(state):
                actions = [one for one in actions if one["type"] in PASSING_COMMANDS] or actions
            if not is_choice and _has_too_many_choices(actions):
                break
            if is_forced(actions):
                after = lookahead.try_move(state, seat, actions[0])
            elif is_in_tree := is_in_tree and len(awaited) == 1 and path[-1][0].visits >= _VISITS_TO_EXPAND:
                move, child = self._select_child(path[-1][0], state, actions, random)
                path.append((child, sign))
                after = lookahead.try_move(state, seat, move)
            else:
                after = self._make_harmless_move(state, seat, sign, actions, random)
            if after is None:
                break
            state = after
        value = self._scale.note(lookahead.evaluate_state(state, sample))
        for visited, sign in path:
            visited.visits += 1
            visited.total_reward += sign * self._scale.reward(value)
        return value

    def _make_harmless_move(
        self, state: State, seat: str, sign: int, actions: list[LegalAction], random: Random
    ) -> State | None:
        """After a few harmful moves the seat passes, or if it cannot, makes the least harmful."""
        lookahead, score = self._lookahead, None
        ranked = sorted(actions, key=lambda action: -self._noisy_prior(action, random))
        tried: list[tuple[float, State]] = []
        for action in ranked[:_MAX_TRIES] + [one for one in ranked if one["type"] in PASSING_COMMANDS][:1]:
            if (after := lookahead.try_move(state, seat, complete(action, random))) is None:
                continue
            if action["type"] in PASSING_COMMANDS or is_resolving(after) or lookahead.is_over(after):
                return after
            score = lookahead.score(state) if score is None else score
            if (gain := sign * (lookahead.score(after) - score)) >= 0:
                return after
            tried.append((gain, after))
        return max(tried, key=lambda pair: pair[0])[1] if tried else None

    def _select_child(
        self, node: Node, state: State, actions: list[LegalAction], random: Random
    ) -> tuple[LegalAction, Node]:
        def upper_confidence_bound(key: Hashable) -> float:
            child = node.children.setdefault(key, Node())
            child.availability += 1
            if not child.visits:
                return inf
            return child.total_reward / child.visits + _EXPLORATION * sqrt(
                log(child.availability) / child.visits
            )

        one_of_each = {_action_key(action): action for action in actions}
        moves = distinct_moves(state, list(one_of_each.values()), random, _MAX_COMPLETIONS_IN_TREE)
        ranked = sorted(moves, key=lambda key: -self._noisy_prior(moves[key], random))
        key = max(ranked[: 1 + isqrt(node.visits) // 2], key=upper_confidence_bound)
        return moves[key], node.children[key]

    def _noisy_prior(self, action: LegalAction, random: Random) -> float:
        if action["type"] in PASSING_COMMANDS:
            return 0
        return self._priors.get(_action_key(action), _DEFAULT_PRIOR) + random.random() - 0.5

    def _is_in_first_turn(self, state: State) -> bool:
        lookahead = self._lookahead
        return not lookahead.in_battle or state[FLOW].activation == lookahead.root.state[FLOW].activation

    def _has_reached_horizon(self, state: State) -> bool:
        """Playouts end at the same moment of the game, the seat's next turn, so that scores compare. If the
        seat has several actors that take turns, it is the next turn of the one that acts now."""
        lookahead = self._lookahead
        if lookahead.is_over(state) or not lookahead.in_battle:
            return lookahead.is_over(state)
        flow, root = state[FLOW], lookahead.root.state[FLOW]
        if self._is_in_first_turn(state) or commander_of(state, flow.active) != lookahead.seat:
            # Commits follow an extra turn of a mode with simultaneous turns.
            return bool(flow.committing)
        is_own_turn = commander_of(lookahead.root.state, root.active) == lookahead.seat
        return flow.active == root.active or not is_own_turn or flow.round > root.round + 1


def _action_key(action: LegalAction) -> str:
    """Numbers are left out, so that the places in a line are one move."""
    return f"{action['type']}{[value for value in action['payload'].values() if type(value) in (str, list)]}"


def _has_too_many_choices(actions: list[LegalAction]) -> bool:
    """Whether the seat cannot pass and must pick a few options out of many. A random pick tells nothing."""
    if any(action["type"] in PASSING_COMMANDS for action in actions):
        return False
    return not actions or max(map(count_completions, actions)) > _MAX_COMPLETIONS_IN_PLAYOUT
