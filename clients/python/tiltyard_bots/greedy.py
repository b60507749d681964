"""The bot that looks one move ahead."""

from collections.abc import Callable
from functools import partial
from math import isclose
from statistics import fmean

from tiltyard_bots.commits import RoundPlayer
from tiltyard_bots.lookahead import Lookahead, MoveValue, Sample
from tiltyard_bots.moves import is_forced, next_to_decide
from tiltyard_bots.policy import Policy
from tiltyard_bots.ranking import RankedMove, rank_moves, unless_stalling
from tiltyard_protocol.prompts import LegalAction
from tiltyard_protocol.views import View

# For each further sample: how many of the best moves so far are tried in it.
_MOVES_PER_SAMPLE = (8, 4, 3, 2)
_COMMITS_PER_SAMPLE = (8, 3)


class Greedy(Policy):
    """Takes the move that scores best once the stack, or the round of commits, has resolved."""

    def act(self, view: View, actions: list[LegalAction]) -> LegalAction:
        if is_forced(actions := next_to_decide(view, actions)):
            return actions[0]
        lookahead = Lookahead(self.rules, self.seat, view, self.random)
        ranked = rank_moves(lookahead, actions)
        if lookahead.is_simultaneous:
            # The others' likely commits are a guess, so the immediate value, for which they pass, counts too.
            after_a_round = partial(RoundPlayer(lookahead).evaluate_move, rounds=1)
            best = _best_on_average(lookahead, ranked, after_a_round, _COMMITS_PER_SAMPLE)
            return unless_stalling(lookahead, best, ranked)
        if _may_be_luck(lookahead, ranked):
            return _best_on_average(lookahead, ranked, lookahead.evaluate_move, _MOVES_PER_SAMPLE).move
        return ranked[0].move


def _may_be_luck(lookahead: Lookahead, ranked: list[RankedMove]) -> bool:
    """Whether the best move has another value in a second sample."""
    if len(ranked) == 1 or ranked[0].value == (0, 0):
        return False
    again = lookahead.evaluate_move(ranked[0].move, lookahead.sample())
    return not all(map(isclose, again, ranked[0].value))


def _best_on_average(
    lookahead: Lookahead,
    ranked: list[RankedMove],
    evaluate: Callable[[LegalAction, Sample], MoveValue],
    counts: tuple[int, ...],
) -> RankedMove:
    candidates = [(one, [one.value]) for one in ranked]
    for count in counts:
        sample, candidates = lookahead.sample(), candidates[:count]
        for one, values in candidates:
            values.append(evaluate(one.move, sample))
        candidates.sort(key=lambda candidate: [*map(fmean, zip(*candidate[1], strict=True))], reverse=True)
    return candidates[0][0]
