"""Tries moves in states that are sampled from a seat's view, and evaluates the results."""

from random import Random
from typing import NamedTuple

from tiltyard_bots.evaluation import make_evaluator, result_for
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

_PASS: LegalAction = {"type": PASS_PRIORITY, "payload": {}}
_MAX_STEPS_TO_RESOLVE = 32
# These are valued at 0 without trying them. What follows the end of a turn would follow any other move too,
# and one step does not show whether a path on the map is good.
_NEUTRAL_COMMANDS = (END_TURN, END_PHASE, LEAVE_NODE, START_ENCOUNTER, ENTER_NODE)


class MoveValue(NamedTuple):
    # 1 for a battle or run won, -1 for one lost, else 0.
    result: int
    # How much the seat's score has risen since the decision.
    gain: float


class Lookahead:
    """Is made for one decision. It counts engine steps, which are the unit of a search's budget."""

    def __init__(self, rules: Rules, seat: str, view: View, random: Random) -> None:
        self.rules, self.seat, self.random = rules, seat, random
        self.steps = 0
        self._sampler = Sampler(rules, view)
        self._score_of = make_evaluator(rules, seat)
        self.root_state = self.sample_state()
        self.in_battle = _is_in_battle(self.root_state)
        self._root_score = self._score_of(self.root_state)

    def sample_state(self) -> State:
        return self._sampler.draw(self.random.getrandbits(64))

    def try_move(self, state: State, seat: str, move: LegalAction) -> State | None:
        """The next state, or None if the move is rejected, which a wrong guess at hidden state can cause."""
        self.steps += 1
        try:
            return step(self.rules, state, seat, move["type"], move["payload"], record=False)[0]
        except Rejection:
            return None

    def is_over(self, state: State) -> bool:
        """Whether the battle, or the stay at a node of the map, has ended."""
        run = state[RUN]
        return bool(run.outcome) or _is_in_battle(state) != self.in_battle or run.stage == ON_MAP

    def evaluate_state(self, state: State) -> MoveValue:
        if _is_in_battle(state) and not self.in_battle:
            # A score in a battle cannot be compared with one on the map.
            return MoveValue(0, 0)
        outcome = state[RUN].outcome or (state[FLOW].outcome if self.in_battle else None)
        result = result_for(state[self.seat].actor.side, outcome)
        return MoveValue(result, self._score_of(state) - self._root_score)

    def evaluate_move(self, move: LegalAction) -> MoveValue:
        """The value of a move if nobody responds to it."""
        if move["type"] in _NEUTRAL_COMMANDS:
            return MoveValue(0, 0)
        state = self.try_move(self.root_state, self.seat, move)
        if state is None:
            return MoveValue(-1, 0)
        for _ in range(_MAX_STEPS_TO_RESOLVE):
            if self.is_over(state) or not (awaited := awaited_seats(state)):
                break
            if PENDING_EFFECTS in state:
                answer = complete(legal_actions(self.rules, state, awaited[0])[0], self.random)
            elif FLOW in state and state[FLOW].window:
                answer = _PASS
            else:
                break
            if (next_state := self.try_move(state, awaited[0], answer)) is None:
                break
            state = next_state
        return self.evaluate_state(state)


def _is_in_battle(state: State) -> bool:
    return FLOW in state and state[FLOW].outcome is None
