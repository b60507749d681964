"""Monte Carlo search, tuned for a budget of a few hundred engine steps.

- Each playout runs in a state that is sampled from the seat's view.
- The moves of the highest immediate value are compared by sequential halving. They are all tried in the same
  sampled states, so that a lucky sample favours none of them.
- A few playouts are a noisy measure, so a move's immediate value keeps a fixed share of its rank.
"""

from dataclasses import dataclass, field
from math import ceil, log2
from statistics import fmean

from tiltyard_bots.commits import RoundPlayer
from tiltyard_bots.lookahead import Lookahead, MoveValue, Sample
from tiltyard_bots.moves import PASSING_COMMANDS, is_forced, next_to_decide
from tiltyard_bots.playouts import Node, RewardScale, TurnPlayer
from tiltyard_bots.policy import Policy
from tiltyard_bots.ranking import RankedMove, rank_moves, unless_stalling
from tiltyard_engine import Rules
from tiltyard_protocol.prompts import LegalAction
from tiltyard_protocol.views import View

DEFAULT_BUDGET = 500
_MAX_ROOT_MOVES = 6
_MAX_ROOT_COMMITS = 10
_MAX_RIVALS_OF_PASSING = 3
# Of the budget. The rest is for a second look at passing.
_FIRST_SHARE = 0.75
_ROUNDS_AHEAD = 2
_IMMEDIATE_SHARE = 0.3
# The least that a sample costs. It ends a decision with short playouts early, once more would tell little.
_STEPS_PER_SAMPLE = 40


class Search(Policy):
    """`budget` counts the engine's steps for one decision, so a seed gives the same game on any machine."""

    def __init__(
        self, rules: Rules, seat: str, seed: int | str | None = None, budget: int = DEFAULT_BUDGET
    ) -> None:
        super().__init__(rules, seat, seed)
        self.budget = budget

    def act(self, view: View, actions: list[LegalAction]) -> LegalAction:
        if is_forced(actions := next_to_decide(view, actions)):
            return actions[0]
        lookahead = Lookahead(self.rules, self.seat, view, self.random)
        ranked = rank_moves(lookahead, actions)
        comparison = _Comparison(lookahead, ranked)
        if lookahead.is_simultaneous:
            best = comparison.best_of(_shortlist(ranked, _MAX_ROOT_COMMITS), self.budget)
            return unless_stalling(lookahead, best, ranked)
        best = comparison.best_of(_shortlist(ranked, _MAX_ROOT_MOVES), self.budget * _FIRST_SHARE)
        if best.move["type"] in PASSING_COMMANDS:
            # Passing may have won only because the playouts of other moves go on to spend everything.
            better_now = [one for one in ranked[:_MAX_RIVALS_OF_PASSING] if one.value > best.value]
            best = comparison.best_of([*better_now, best], self.budget, then_passes=True)
        return best.move


@dataclass(slots=True)
class _Candidate:
    ranked: RankedMove
    then_passes: bool
    playouts: list[MoveValue] = field(default_factory=list)
    node: Node = field(default_factory=Node)


class _Comparison:
    def __init__(self, lookahead: Lookahead, ranked: list[RankedMove]) -> None:
        self._lookahead, self._scale = lookahead, RewardScale()
        self._rounds, self._turns = RoundPlayer(lookahead), TurnPlayer(lookahead, ranked, self._scale)

    def best_of(self, moves: list[RankedMove], budget: float, then_passes: bool = False) -> RankedMove:
        """With `then_passes`, the seat does nothing more in this turn. Out of budget, the first wins."""
        lookahead, candidates = self._lookahead, [_Candidate(move, then_passes) for move in moves]
        while len(candidates) > 1 and lookahead.steps < budget:
            round_end = lookahead.steps + (budget - lookahead.steps) / ceil(log2(len(candidates)))
            while lookahead.steps < round_end:
                sample, least_steps = lookahead.sample(), lookahead.steps + _STEPS_PER_SAMPLE
                for candidate in candidates:
                    candidate.playouts.append(self._playout(sample, candidate))
                lookahead.steps = max(lookahead.steps, least_steps)
            candidates.sort(key=self._rank, reverse=True)
            del candidates[ceil(len(candidates) / 2) :]
        return candidates[0].ranked

    def _playout(self, sample: Sample, candidate: _Candidate) -> MoveValue:
        if not self._lookahead.is_simultaneous:
            return self._turns.playout(sample, candidate.ranked.move, candidate.node, candidate.then_passes)
        return self._scale.note(self._rounds.evaluate_move(candidate.ranked.move, sample, _ROUNDS_AHEAD))

    def _rank(self, candidate: _Candidate) -> float:
        reward = self._scale.reward
        later = fmean(map(reward, candidate.playouts))
        return _IMMEDIATE_SHARE * reward(candidate.ranked.value) + (1 - _IMMEDIATE_SHARE) * later


def _shortlist(ranked: list[RankedMove], count: int) -> list[RankedMove]:
    """The moves of the highest immediate value, with at least one of each type of command."""
    best_by_type = {one.move["type"]: one for one in reversed(ranked)}
    return [one for rank, one in enumerate(ranked) if rank < count or best_by_type[one.move["type"]] is one]
