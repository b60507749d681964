"""Trying moves in states drawn from a view, and judging what comes of them."""

from random import Random
from typing import NamedTuple

from tiltyard_bots.evaluation import evaluator
from tiltyard_client import complete
from tiltyard_engine import Rejection, Rules, Sampler, awaited_seats, legal_actions, step
from tiltyard_engine.campaign.nodes import ON_MAP
from tiltyard_engine.model.state import FLOW, PENDING_EFFECTS, RUN, State
from tiltyard_protocol.commands import (
    END_PHASE,
    END_TURN,
    ENTER_NODE,
    LEAVE_NODE,
    PASS_PRIORITY,
    START_ENCOUNTER,
)
from tiltyard_protocol.prompts import LegalAction
from tiltyard_protocol.views import View

PASS: LegalAction = {"type": PASS_PRIORITY, "payload": {}}
_LONGEST_SETTLING = 32
# What follows a turn's end would follow any other move too, and one move says nothing of a path.
_UNJUDGED = (END_TURN, END_PHASE, LEAVE_NODE, START_ENCOUNTER, ENTER_NODE)


class Verdict(NamedTuple):
    # 1 for a battle or run won, -1 for one lost, else 0.
    result: int
    # Of the score, since the moment of the decision.
    gain: float


class Lookahead:
    """Serves one decision, and counts the steps that it takes."""

    def __init__(self, rules: Rules, seat: str, view: View, random: Random) -> None:
        self.rules, self.seat, self.random = rules, seat, random
        self.steps = 0
        self._sampler = Sampler(rules, view)
        self._evaluate = evaluator(rules, seat)
        self.start = self.imagine()
        self.in_battle = _is_in_battle(self.start)
        self._score = self._evaluate(self.start)

    def imagine(self) -> State:
        return self._sampler.draw(self.random.getrandbits(64))

    def after(self, state: State, seat: str, move: LegalAction) -> State | None:
        """None if the move fails, as it may where a guess at something hidden makes no sense."""
        self.steps += 1
        try:
            return step(self.rules, state, seat, move["type"], move["payload"], record=False)[0]
        except Rejection:
            return None

    def is_over(self, state: State) -> bool:
        """Whether the battle, or the stay at a node of the map, has ended."""
        run = state[RUN]
        return bool(run.outcome) or _is_in_battle(state) != self.in_battle or run.stage == ON_MAP

    def judge(self, state: State) -> Verdict:
        if _is_in_battle(state) and not self.in_battle:
            # A score in a battle does not compare with one on the map.
            return Verdict(0, 0)
        outcome = state[RUN].outcome or (state[FLOW].outcome if self.in_battle else None)
        side = state[self.seat].actor.side
        result = (side in outcome.winners) - (side in outcome.losers) if outcome else 0
        return Verdict(result, self._evaluate(state) - self._score)

    def at_once(self, move: LegalAction) -> Verdict:
        """What a move comes to if nobody answers it."""
        if move["type"] in _UNJUDGED:
            return Verdict(0, 0)
        state = self.after(self.start, self.seat, move)
        if state is None:
            return Verdict(-1, 0)
        for _ in range(_LONGEST_SETTLING):
            if self.is_over(state) or not (waiting := awaited_seats(state)):
                break
            if PENDING_EFFECTS in state:
                answer = complete(legal_actions(self.rules, state, waiting[0])[0], self.random)
            elif FLOW in state and state[FLOW].window:
                answer = PASS
            else:
                break
            if (following := self.after(state, waiting[0], answer)) is None:
                break
            state = following
        return self.judge(state)


def _is_in_battle(state: State) -> bool:
    return FLOW in state and state[FLOW].outcome is None
