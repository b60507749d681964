"""Plays the rounds of a mode with simultaneous turns, with a likely commit for each actor."""

from collections.abc import Hashable
from random import Random

from tiltyard_bots.lookahead import REJECTED, Lookahead, MoveValue, Sample, is_committing, with_only_committer
from tiltyard_bots.moves import PASSING_COMMANDS, distinct_moves
from tiltyard_engine import are_opposed
from tiltyard_engine.model.rows import replace
from tiltyard_engine.model.state import FLOW, State, commander_of, commits_key
from tiltyard_protocol.prompts import LegalAction

_MAX_COMPLETIONS = 4
# A move's gain is scaled by up to this much either way, so that a close second is sometimes picked.
_NOISE = 0.3


class RoundPlayer:
    """An actor's likely commit is the one that gains most if everyone else passes. That is worked out with
    all commits removed, so nobody ever answers a move that it could not have seen."""

    def __init__(self, lookahead: Lookahead) -> None:
        self._lookahead = lookahead
        self._gains: dict[Hashable, float] = {}
        # By a sample's seed: its state once all have committed but the actor that the seat decides for.
        self._first_rounds: dict[int, State] = {}

    def evaluate_move(self, move: LegalAction, sample: Sample, rounds: int) -> MoveValue:
        """The value after that many rounds. If the move is a commit, its round is the first."""
        lookahead = self._lookahead
        state = sample.state
        if is_committing(state):
            if sample.seed not in self._first_rounds:
                self._first_rounds[sample.seed] = self._commit_all(
                    state, sample.seed, move["payload"]["actorId"]
                )
            state, rounds = self._first_rounds[sample.seed], rounds - 1
        if (after := lookahead.try_move(state, lookahead.seat, move)) is None:
            return REJECTED
        state = lookahead.resolve(after, sample.seed)
        for _ in range(rounds):
            if not lookahead.is_over(state) and is_committing(state):
                state = lookahead.resolve(self._commit_all(state, sample.seed), sample.seed)
        return lookahead.evaluate_state(state, sample)

    def _commit_all(self, state: State, seed: int, excepted: str = "") -> State:
        flow, blank = state[FLOW], _without_commits(state)
        for actor in [one for one in flow.committing if one != excepted and not state[one].actor.automatic]:
            move = self._likely_move(blank, actor, Random(f"{seed}/{flow.round}/{actor}"))
            after = move and self._lookahead.try_move(state, commander_of(state, actor), move)
            state = after or _without_committer(state, actor)
        return state

    def _likely_move(self, blank: State, actor: str, random: Random) -> LegalAction | None:
        lookahead, seat = self._lookahead, commander_of(blank, actor)
        alone = with_only_committer(blank, actor)
        moves = distinct_moves(alone, lookahead.legal_actions(alone, seat), random, _MAX_COMPLETIONS)
        # A gain is kept for as long as the same kinds of actor face each other.
        field = tuple([blank[one].definition for one in blank[FLOW].queue])
        sign = -1 if are_opposed(lookahead.rules, blank, lookahead.seat, seat) else 1
        score_before, noisy = None, {}
        for key, move in moves.items():
            if (field, key) not in self._gains:
                score_before = lookahead.score(alone) if score_before is None else score_before
                after = lookahead.try_move(alone, seat, move)
                self._gains[field, key] = sign * (lookahead.score(after) - score_before) if after else 0
            gain = self._gains[field, key] * random.uniform(1 - _NOISE, 1 + _NOISE)
            noisy[key] = gain, move["type"] not in PASSING_COMMANDS, random.random()
        return moves[max(noisy, key=noisy.__getitem__)] if moves else None


def _without_commits(state: State) -> State:
    flow, blank = state[FLOW], state.copy()
    for actor in flow.committed:
        blank.pop(commits_key(commander_of(state, actor)), None)
    blank[FLOW] = replace(flow, committed=())
    return blank


def _without_committer(state: State, actor: str) -> State:
    flow, changed = state[FLOW], state.copy()
    changed[FLOW] = replace(flow, committing=tuple([one for one in flow.committing if one != actor]))
    return changed
