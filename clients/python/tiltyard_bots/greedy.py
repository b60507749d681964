"""The bot that looks one move ahead."""

from tiltyard_bots.lookahead import Lookahead, Verdict
from tiltyard_bots.moves import distinct_moves, is_forced
from tiltyard_bots.policy import Policy
from tiltyard_protocol.commands import PLAY_CARD, TAKE_OFFER
from tiltyard_protocol.prompts import LegalAction
from tiltyard_protocol.views import View

# A tie mostly goes to these. Not always, or a card that comes back for free would be played for ever.
_LEANINGS = {PLAY_CARD: 0.75, TAKE_OFFER: 0.75}


class Greedy(Policy):
    """Takes the move that scores best once the stack has resolved."""

    def act(self, view: View, actions: list[LegalAction]) -> LegalAction:
        if is_forced(actions):
            return actions[0]
        ahead = Lookahead(self.rules, self.seat, view, self.random)

        def merit(move: LegalAction) -> tuple[Verdict, float]:
            return ahead.at_once(move), _LEANINGS.get(move["type"], 0) + self.random.random()

        return max(distinct_moves(ahead.start, actions, self.random).values(), key=merit)
