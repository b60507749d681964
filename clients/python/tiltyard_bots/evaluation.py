"""Scores a state for one seat: by the mode's `botScore`, or else by a heuristic that fits any pack."""

from functools import cached_property

from tiltyard_bots.heuristic import Heuristic
from tiltyard_engine import Rules
from tiltyard_engine.kernel.queries import scope_of
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.model.errors import ContentFault
from tiltyard_engine.model.rows import Outcome
from tiltyard_engine.model.state import RUN, State


def result_for(side: str, outcome: Outcome | None) -> int:
    """1 if the side has won, -1 if it has lost, and 0 for a draw or no outcome yet."""
    return (side in outcome.winners) - (side in outcome.losers) if outcome else 0


class Evaluator:
    """Scores the states that can follow `root_state`. Only scores of one evaluator can be compared."""

    def __init__(self, rules: Rules, seat: str, root_state: State) -> None:
        self._rules, self._seat, self._root_state = rules, seat, root_state

    def score(self, state: State) -> float:
        tx = Transaction(self._rules, state)
        if tx.mode.bot_score:
            try:
                return float(tx.mode.bot_score(tx, scope_of(self._seat)))
            except ContentFault:
                # A `botScore` that was written for battles may fail on the map, where the heuristic is used.
                if tx.in_battle:
                    raise ValueError(
                        f"the botScore of mode {state[RUN].mode!r} cannot be worked out"
                    ) from None
        return self._heuristic.score(tx, self._seat)

    @cached_property
    def _heuristic(self) -> Heuristic:
        return Heuristic(self._rules, self._root_state)
