"""The bot that looks one move ahead."""

from tiltyard_bots.lookahead import Lookahead, MoveValue
from tiltyard_bots.moves import distinct_moves, is_forced
from tiltyard_bots.policy import Policy
from tiltyard_protocol.commands import PLAY_CARD, TAKE_OFFER
from tiltyard_protocol.prompts import LegalAction
from tiltyard_protocol.views import View

# These commands win most ties. If they won all, a free card that returns to the hand would loop for ever.
_TIE_BREAK_BONUS = {PLAY_CARD: 0.75, TAKE_OFFER: 0.75}


class Greedy(Policy):
    """Takes the move that scores best once the stack has resolved."""

    def act(self, view: View, actions: list[LegalAction]) -> LegalAction:
        if is_forced(actions):
            return actions[0]
        lookahead = Lookahead(self.rules, self.seat, view, self.random)

        def sort_key(move: LegalAction) -> tuple[MoveValue, float]:
            return lookahead.evaluate_move(move), _TIE_BREAK_BONUS.get(move["type"], 0) + self.random.random()

        return max(distinct_moves(lookahead.root_state, actions, self.random).values(), key=sort_key)
