"""Tries moves in states that are sampled from a seat's view, and evaluates the results."""

from random import Random
from typing import NamedTuple

from tiltyard_bots.evaluation import Evaluator, result_for
from tiltyard_client import complete
from tiltyard_engine import Rejection, Rules, Sampler, awaited_seats, legal_actions, step
from tiltyard_engine.campaign.nodes import ON_MAP
from tiltyard_engine.model.rows import replace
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
_MAX_STEPS_TO_RESOLVE = 32
# Listing this many legal actions takes about as long as a step.
_ACTIONS_PER_STEP = 10
# These are valued at 0 without trying them. What follows the end of a turn would follow any other move too,
# and one step does not show whether a path on the map is good.
_NEUTRAL_COMMANDS = (END_TURN, END_PHASE, LEAVE_NODE, START_ENCOUNTER, ENTER_NODE)


class MoveValue(NamedTuple):
    # 1 for a battle or run won, -1 for one lost, else 0. A mean lies between.
    result: float
    # How much the seat's score has risen since the decision.
    gain: float


REJECTED = MoveValue(-1, 0)


class Sample(NamedTuple):
    """One guess at the whole state. Its score is its own, since the hidden units differ between guesses."""

    state: State
    score: float
    # For the random picks of whatever follows, so that they are the same after each move that is compared.
    seed: int


class Lookahead:
    """Is made for one decision. It counts engine steps, which are the unit of a search's budget."""

    def __init__(self, rules: Rules, seat: str, view: View, random: Random) -> None:
        self.rules, self.seat, self.random = rules, seat, random
        self.steps = 0
        self._sampler = Sampler(rules, _before_others_commit(view))
        state = self._sampler.draw(random.getrandbits(64))
        self.score = Evaluator(rules, seat, state).score
        self.root = Sample(state, self.score(state), random.getrandbits(64))
        self.in_battle = _is_in_battle(state)
        is_open_turn = self.in_battle and state[FLOW].is_extra_turn and not state[FLOW].committing
        mode = rules.modes[state[RUN].mode]
        self.is_simultaneous = self.in_battle and mode.is_simultaneous and not is_open_turn

    def sample(self) -> Sample:
        state = self._sampler.draw(self.random.getrandbits(64))
        return Sample(state, self.score(state), self.random.getrandbits(64))

    def legal_actions(self, state: State, seat: str) -> list[LegalAction]:
        actions = legal_actions(self.rules, state, seat)
        self.steps += len(actions) // _ACTIONS_PER_STEP
        return actions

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

    def evaluate_state(self, state: State, sample: Sample) -> MoveValue:
        if _is_in_battle(state) and not self.in_battle:
            # A score in a battle cannot be compared with one on the map.
            return MoveValue(0, 0)
        outcome = state[RUN].outcome or (state[FLOW].outcome if self.in_battle else None)
        result = result_for(state[self.seat].actor.side, outcome)
        return MoveValue(result, self.score(state) - sample.score)

    def evaluate_move(self, move: LegalAction, sample: Sample) -> MoveValue:
        """The value of a move if nobody responds to it, and no player who has yet to commit does."""
        state = sample.state
        if is_committing(state):
            state = with_only_committer(state, move["payload"]["actorId"])
        elif move["type"] in _NEUTRAL_COMMANDS:
            return MoveValue(0, 0)
        after = self.try_move(state, self.seat, move)
        return REJECTED if after is None else self.evaluate_state(self.resolve(after, sample.seed), sample)

    def resolve(self, state: State, seed: int) -> State:
        """Pass in every window, and answer every choice at random."""
        random = None
        for _ in range(_MAX_STEPS_TO_RESOLVE):
            if self.is_over(state) or not is_resolving(state) or not (awaited := awaited_seats(state)):
                break
            answer = PASS
            if PENDING_EFFECTS in state:
                random = random or Random(seed)
                answer = complete(self.legal_actions(state, awaited[0])[0], random)
            if (next_state := self.try_move(state, awaited[0], answer)) is None:
                break
            state = next_state
        return state


def is_resolving(state: State) -> bool:
    """Whether a choice or a priority window is open."""
    return PENDING_EFFECTS in state or (FLOW in state and bool(state[FLOW].window))


def is_committing(state: State) -> bool:
    return FLOW in state and bool(state[FLOW].committing) and PENDING_EFFECTS not in state


def with_only_committer(state: State, actor: str) -> State:
    """The other players' actors that have yet to commit then pass. The AI still commits."""
    flow, changed = state[FLOW], state.copy()
    kept = [one for one in flow.committing if one == actor or state[one].actor.automatic]
    changed[FLOW] = replace(flow, committing=tuple(kept))
    return changed


def _before_others_commit(view: View) -> View:
    """A sample would give each secret commit a random move. Left open, it can be given a likely one, and a
    bot plays the same whether it commits first or last."""
    flow = view.get("flow")
    if not flow or "committing" not in flow or "choosers" in view:
        return view
    committed, own = flow.get("committed", []), view.get("commits", {})
    secret = [one for one in committed if one not in own and view["entities"][one]["controller"] == "Player"]
    flow = flow.copy()
    flow["committing"] = flow["committing"] + secret
    flow["committed"] = [one for one in committed if one not in secret]
    return {**view, "flow": flow}


def _is_in_battle(state: State) -> bool:
    return FLOW in state and state[FLOW].outcome is None
