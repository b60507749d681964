"""The bot that looks one move ahead."""

from functools import partial

from tiltyard_bots.commits import RoundPlayer
from tiltyard_bots.lookahead import Lookahead
from tiltyard_bots.moves import is_forced, next_to_decide
from tiltyard_bots.policy import Policy
from tiltyard_bots.ranking import best_on_average, depends_on_luck, rank_moves, unless_stalling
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
            best, _ = best_on_average(lookahead, ranked, after_a_round, _COMMITS_PER_SAMPLE)
            return unless_stalling(lookahead, best, ranked)
        best = ranked[0]
        if len(ranked) > 1 and any(best.value) and depends_on_luck(lookahead, best):
            best, _ = best_on_average(lookahead, ranked, lookahead.evaluate_move, _MOVES_PER_SAMPLE)
        return best.move
