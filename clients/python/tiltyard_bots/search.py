"""Information-set Monte Carlo tree search, shaped for a budget of hundreds of steps.

Every playout runs in a state drawn from the seat's view, and one tree serves them all. At the root the
moves are compared by sequential halving, each in the same drawn states, which takes the luck of the draw
out of the comparison. Below the root it is UCB among the moves that the drawn state allows.
"""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from math import ceil, log, log2, sqrt
from random import Random

from tiltyard_bots.greedy import MOST_COMPLETIONS
from tiltyard_bots.lookahead import Lookahead, Verdict
from tiltyard_bots.moves import YIELDS, Moves, distinct_moves
from tiltyard_bots.policy import Policy
from tiltyard_client import complete
from tiltyard_engine import Rules, awaited, legal_actions
from tiltyard_engine.state import FLOW, State
from tiltyard_protocol.patch import Json

DEFAULT_BUDGET = 500
_MOST_ROOT_MOVES = 8
_MOST_INNER_COMPLETIONS = 6
_LONGEST_PLAYOUT = 40
_EXPLORATION = 0.5
_IDLENESS = 0.05


@dataclass(slots=True)
class _Node:
    """A move, with the sum of its values for the side that makes it."""

    visits: int = 0
    total: float = 0
    chances: int = 0
    replies: dict[Hashable, _Node] = field(default_factory=dict)


class Search(Policy):
    """`budget` counts the engine's steps for one decision, so a seed gives the same game on any machine."""

    def __init__(
        self, rules: Rules, seat: str, seed: int | str | None = None, budget: int = DEFAULT_BUDGET
    ) -> None:
        super().__init__(rules, seat, seed)
        self.budget = budget

    def act(self, view: Json, actions: list[Json]) -> Json:
        if len(actions) == 1 and "choose" not in actions[0]:
            return actions[0]
        ahead = Lookahead(self.rules, self.seat, view, self.random)
        moves = distinct_moves(ahead.start, actions, MOST_COMPLETIONS, self.random)
        return _Tree(ahead).best(_shortlist(ahead, moves), self.budget)


def _shortlist(ahead: Lookahead, moves: Moves) -> list[Json]:
    """The moves that do best at once, the best first, with at least one of each type of command."""
    ranked = sorted(moves.values(), key=ahead.at_once, reverse=True)
    firsts = {move["type"]: move for move in reversed(ranked)}
    return [m for place, m in enumerate(ranked) if place < _MOST_ROOT_MOVES or firsts[m["type"]] is m]


class _Tree:
    def __init__(self, ahead: Lookahead) -> None:
        self._ahead = ahead
        self._side = ahead.start[ahead.seat].actor.side
        self._swings, self._playouts = 0.0, 0

    def best(self, moves: list[Json], budget: int) -> Json:
        ahead = self._ahead
        rivals: list[tuple[Json, _Node, list[Verdict]]] = [(move, _Node(), []) for move in moves]
        while len(rivals) > 1 and ahead.steps < budget:
            until = ahead.steps + (budget - ahead.steps) / ceil(log2(len(rivals)))
            while ahead.steps < until:
                state, luck = ahead.imagine(), ahead.random.getrandbits(64)
                for move, node, verdicts in rivals:
                    verdicts.append(self._playout(state, move, node, luck))
            rivals.sort(key=lambda rival: -sum(map(self._value, rival[2])))
            del rivals[ceil(len(rivals) / 2) :]
        return rivals[0][0]

    def _value(self, verdict: Verdict) -> float:
        """Squashes a gain by the usual size of one, so that a win outweighs a score of any scale."""
        gain = verdict.gain and verdict.gain / (abs(verdict.gain) + 3 * self._swings / self._playouts)
        return verdict.result + gain / 4 if verdict.result else gain * 3 / 4

    def _playout(self, state: State, move: Json, root: _Node, luck: int) -> Verdict:
        ahead, seat, start = self._ahead, self._ahead.seat, state
        node: _Node | None = root
        path: list[tuple[_Node, int]] = []
        # Dice of their own, so that others play alike whatever the seat does.
        own_dice, other_dice = Random(luck), Random(luck + 1)
        for _ in range(_LONGEST_PLAYOUT):
            following = ahead.after(state, seat, move)
            if following is None:
                if state is start:
                    return Verdict(-1, 0)
                break
            state = following
            if self._is_far_enough(state) or not (waiting := awaited(state)):
                break
            seat = waiting[0]
            random = own_dice if seat == ahead.seat else other_dice
            if not (actions := legal_actions(ahead.rules, state, seat)):
                break
            if node is None:
                move = _eagerly(actions, random)
            elif len(actions) == 1 and "choose" not in actions[0]:
                move = actions[0]
            else:
                move, reply = _descend(
                    node, distinct_moves(state, actions, _MOST_INNER_COMPLETIONS, random), random
                )
                path.append((reply, 1 if state[seat].actor.side == self._side else -1))
                node = reply if reply.visits else None
        verdict = ahead.judge(state)
        self._swings += abs(verdict.gain)
        self._playouts += 1
        value = self._value(verdict)
        for reply, sign in path:
            reply.visits += 1
            reply.total += sign * value
        return verdict

    def _is_far_enough(self, state: State) -> bool:
        """Playouts end at the same moment of the game, the seat's next turn, so that scores compare."""
        ahead = self._ahead
        if ahead.is_over(state):
            return True
        if not ahead.in_battle:
            return False
        flow = state[FLOW]
        return bool(flow.active == ahead.seat and flow.activation > ahead.start[FLOW].activation)


def _descend(node: _Node, moves: Moves, random: Random) -> tuple[Json, _Node]:
    def promise(key: Hashable) -> float:
        reply = node.replies.setdefault(key, _Node())
        reply.chances += 1
        if not reply.visits:
            return 100 + random.random() - (moves[key]["type"] in YIELDS)
        return reply.total / reply.visits + _EXPLORATION * sqrt(log(reply.chances) / reply.visits)

    key = max(moves, key=promise)
    return moves[key], node.replies[key]


def _eagerly(actions: list[Json], random: Random) -> Json:
    """Doing something is nearly always better than ending the turn."""
    deeds = [action for action in actions if action["type"] not in YIELDS]
    action = random.choice(deeds if deeds and random.random() > _IDLENESS else actions)
    return complete(action, random) if "choose" in action else action
