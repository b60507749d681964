"""The bot that looks one move ahead."""

from tiltyard_bots.lookahead import Lookahead, Verdict
from tiltyard_bots.moves import distinct_moves
from tiltyard_bots.policy import Policy
from tiltyard_protocol.patch import Json

MOST_COMPLETIONS = 256
# These use something up, so preferring them to doing nothing cannot go on for ever.
_SPENDING = ("PLAY_CARD", "TAKE_OFFER")
# What follows a turn's end would follow any other move too, and one move says nothing of a path.
_UNJUDGED = ("END_TURN", "END_PHASE", "LEAVE_NODE", "START_ENCOUNTER", "ENTER_NODE")


class Greedy(Policy):
    """Takes the move that scores best once the stack has resolved."""

    def act(self, view: Json, actions: list[Json]) -> Json:
        if len(actions) == 1 and "choose" not in actions[0]:
            return actions[0]
        ahead = Lookahead(self.rules, self.seat, view, self.random)

        def merit(move: Json) -> tuple[Verdict, bool, float]:
            verdict = Verdict(0, 0) if move["type"] in _UNJUDGED else ahead.at_once(move)
            return verdict, move["type"] in _SPENDING, self.random.random()

        return max(distinct_moves(ahead.start, actions, MOST_COMPLETIONS, self.random).values(), key=merit)
