"""Information-set Monte Carlo tree search, shaped for a budget of hundreds of steps.

Every playout runs in a state drawn from the seat's view, and one tree serves them all. At the root the
moves are compared by sequential halving, each in the same drawn states, which takes the luck of the draw
out of the comparison. Below the root it is UCB among the moves that the drawn state allows, of which a
node considers more as it is visited more. Playouts lean to the moves that did well at once at the root.
"""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from math import ceil, inf, isqrt, log, log2, sqrt
from random import Random
from statistics import fmean

from tiltyard_bots.lookahead import Lookahead, Verdict
from tiltyard_bots.moves import YIELDS, count_completions, distinct_moves, gist_in, is_forced
from tiltyard_bots.policy import Policy
from tiltyard_client import complete
from tiltyard_engine import Rules, awaited_seats, legal_actions
from tiltyard_engine.model.state import FLOW, PENDING_EFFECTS, State
from tiltyard_protocol.prompts import LegalAction
from tiltyard_protocol.views import View

DEFAULT_BUDGET = 500
_MOST_ROOT_MOVES = 6
_MOST_INNER_COMPLETIONS = 6
_MOST_GUESSABLE_COMPLETIONS = 32
_LONGEST_PLAYOUT = 40
_VISITS_TO_EXPAND = 4
_EXPLORATION = 0.3
# The leaning to a move that was not tried at the root, in usual gains. Ending the turn has 0.
_UNTRIED = 0.6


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
        return _Tree(Lookahead(self.rules, self.seat, view, self.random), actions).best(self.budget)


@dataclass(slots=True)
class _Node:
    """A move, with the sum of its values for the side that makes it."""

    visits: int = 0
    total: float = 0
    # How often it could have been chosen.
    chances: int = 0
    replies: dict[Hashable, _Node] = field(default_factory=dict)


@dataclass(slots=True)
class _Rival:
    """A move at the root. Its first verdict is what it comes to at once."""

    move: LegalAction
    verdicts: list[Verdict]
    node: _Node = field(default_factory=_Node)


class _Tree:
    def __init__(self, ahead: Lookahead, actions: list[LegalAction]) -> None:
        self._ahead = ahead
        self._side = ahead.start[ahead.seat].actor.side
        self._swings, self._playouts = 0.0, 0
        moves = distinct_moves(ahead.start, actions, ahead.random)
        rivals = {gist: _Rival(move, [ahead.at_once(move)]) for gist, move in moves.items()}
        gains = {gist: rival.verdicts[0].gain for gist, rival in rivals.items()}
        gist, usual = gist_in(ahead.start), fmean(map(abs, gains.values())) or 1
        self._leanings = {_name(a): gains[gist(a)] / usual for a in actions if "choose" not in a}
        self._rivals = _shortlist(list(rivals.values()), ahead.random)

    def best(self, budget: int) -> LegalAction:
        ahead, rivals = self._ahead, self._rivals
        while len(rivals) > 1 and ahead.steps < budget:
            until = ahead.steps + (budget - ahead.steps) / ceil(log2(len(rivals)))
            while ahead.steps < until:
                state, luck = ahead.imagine(), ahead.random.getrandbits(64)
                for rival in rivals:
                    rival.verdicts.append(self._playout(state, rival, luck))
            rivals.sort(key=lambda rival: -sum(map(self._value, rival.verdicts)))
            del rivals[ceil(len(rivals) / 2) :]
        return rivals[0].move

    def _value(self, verdict: Verdict) -> float:
        """Squashes a gain by the usual size of one, so that a win outweighs a score of any scale."""
        gain = verdict.gain and verdict.gain / (abs(verdict.gain) + 3 * self._swings / max(1, self._playouts))
        return verdict.result + gain / 4 if verdict.result else gain * 3 / 4

    def _playout(self, start: State, rival: _Rival, luck: int) -> Verdict:
        ahead = self._ahead
        if (state := ahead.after(start, ahead.seat, rival.move)) is None:
            return Verdict(-1, 0)
        path, is_in_tree = [(rival.node, 1)], True
        # The others have dice of their own, so that they play alike whatever the seat does.
        own_dice, other_dice = Random(luck), Random(luck + 1)
        for _ in range(_LONGEST_PLAYOUT):
            if self._is_far_enough(state) or not (waiting := awaited_seats(state)):
                break
            seat = waiting[0]
            actions, dice = (
                legal_actions(ahead.rules, state, seat),
                own_dice if seat == ahead.seat else other_dice,
            )
            if PENDING_EFFECTS not in state and _needs_a_blind_guess(actions):
                break
            if is_forced(actions):
                move = actions[0]
            elif is_in_tree := is_in_tree and path[-1][0].visits >= _VISITS_TO_EXPAND:
                move, reply = self._descend(path[-1][0], state, actions, dice)
                path.append((reply, 1 if state[seat].actor.side == self._side else -1))
            else:
                move = complete(max(actions, key=lambda action: self._leaning(action, dice)), dice)
            if (following := ahead.after(state, seat, move)) is None:
                break
            state = following
        return self._learn(ahead.judge(state), path)

    def _learn(self, verdict: Verdict, path: list[tuple[_Node, int]]) -> Verdict:
        self._swings += abs(verdict.gain)
        self._playouts += 1
        value = self._value(verdict)
        for node, sign in path:
            node.visits += 1
            node.total += sign * value
        return verdict

    def _descend(
        self, node: _Node, state: State, actions: list[LegalAction], dice: Random
    ) -> tuple[LegalAction, _Node]:
        def promise(gist: Hashable) -> float:
            reply = node.replies.setdefault(gist, _Node())
            reply.chances += 1
            if not reply.visits:
                return inf
            return reply.total / reply.visits + _EXPLORATION * sqrt(log(reply.chances) / reply.visits)

        moves = distinct_moves(state, actions, dice, _MOST_INNER_COMPLETIONS)
        ranked = sorted(moves, key=lambda gist: -self._leaning(moves[gist], dice))
        gist = max(ranked[: 1 + isqrt(node.visits) // 2], key=promise)
        return moves[gist], node.replies[gist]

    def _leaning(self, action: LegalAction, dice: Random) -> float:
        return (
            0
            if action["type"] in YIELDS
            else self._leanings.get(_name(action), _UNTRIED) + dice.random() - 0.5
        )

    def _is_far_enough(self, state: State) -> bool:
        """Playouts end at the same moment of the game, the seat's next turn, so that scores compare."""
        ahead = self._ahead
        if ahead.is_over(state) or not ahead.in_battle:
            return ahead.is_over(state)
        flow = state[FLOW]
        return bool(flow.active == ahead.seat and flow.activation > ahead.start[FLOW].activation)


def _name(action: LegalAction) -> str:
    return f"{action['type']}{action['payload']}"


def _shortlist(rivals: list[_Rival], random: Random) -> list[_Rival]:
    """The moves that do best at once, the best first, with at least one of each type of command."""
    random.shuffle(rivals)
    rivals.sort(key=lambda rival: rival.verdicts[0], reverse=True)
    firsts = {rival.move["type"]: rival for rival in reversed(rivals)}
    return [r for place, r in enumerate(rivals) if place < _MOST_ROOT_MOVES or firsts[r.move["type"]] is r]


def _needs_a_blind_guess(actions: list[LegalAction]) -> bool:
    """Playing on would tell nothing where the seat cannot pass, and must pick a few out of many."""
    if any(action["type"] in YIELDS for action in actions):
        return False
    return not actions or max(map(count_completions, actions)) > _MOST_GUESSABLE_COMPLETIONS
