"""Ranks a seat's moves by their immediate value, without trying every variant of each."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import islice
from math import isclose
from statistics import fmean
from typing import Any, NamedTuple

from tiltyard_bots.lookahead import Lookahead, MoveValue, Sample
from tiltyard_bots.moves import PASSING_COMMANDS, completions, count_completions, make_move_key
from tiltyard_protocol.commands import EXECUTE_ACTION, PLAY_CARD, TAKE_OFFER
from tiltyard_protocol.prompts import LegalAction

# These commands win most ties. If they won all, a free card that returns to the hand would loop for ever.
_TIE_BREAK_BONUS = {PLAY_CARD: 0.75, TAKE_OFFER: 0.75, EXECUTE_ACTION: 0.5}
# Enough for every way to pick five of eight cards.
_MAX_COMPLETIONS = 64
_MAX_CLIMBS = 8
# For each further sample: how many of the best lists so far are tried in it.
_LISTS_PER_SAMPLE = (32, 16, 8, 6, 4, 3)
# Of the moves that a bot would rather stall than make, this share is made all the same.
_IMPATIENCE = 0.25


class RankedMove(NamedTuple):
    move: LegalAction
    value: MoveValue


def rank_moves(lookahead: Lookahead, actions: list[LegalAction]) -> list[RankedMove]:
    """The best first. Of moves that differ only in numbers and have the same value, one is listed."""
    ranker, random = _Ranker(lookahead), lookahead.random
    families: dict[Hashable, list[LegalAction]] = {}
    for action in actions:
        if "choose" in action:
            ranker.try_lists(action)
        else:
            families.setdefault(ranker.family_of(action), []).append(action)
    for family in families.values():
        # A place in a line seldom matters, and an amount does. The two ends tell which it is.
        if ranker.value_of(family[-1]) != ranker.value_of(family[0]):
            ranker.best_of(family)
    best = ranker.best_of(ranker.moves())
    ranker.best_of(families.get(ranker.family_of(best), [best]))

    def sort_key(one: RankedMove) -> tuple[MoveValue, float]:
        return one.value, _TIE_BREAK_BONUS.get(one.move["type"], 0) + random.random()

    distinct: dict[Hashable, RankedMove] = {}
    for one in sorted(ranker.tried.values(), key=sort_key, reverse=True):
        distinct.setdefault((ranker.family_of(one.move), one.value), one)
    return list(distinct.values())


def depends_on_luck(lookahead: Lookahead, one: RankedMove) -> bool:
    """Whether the move has another value in a second sample."""
    return not all(map(isclose, lookahead.evaluate_move(one.move, lookahead.sample()), one.value))


def best_on_average(
    lookahead: Lookahead,
    ranked: list[RankedMove],
    evaluate: Callable[[LegalAction, Sample], MoveValue],
    counts: Sequence[int],
) -> tuple[RankedMove, MoveValue]:
    """Try ever fewer of the best moves, each time in a new sample. Return the winner and its mean value."""
    candidates = [(one, [one.value]) for one in ranked]
    for count in counts:
        sample, candidates = lookahead.sample(), candidates[:count]
        for one, values in candidates:
            values.append(evaluate(one.move, sample))
        candidates.sort(key=lambda candidate: _mean(candidate[1]), reverse=True)
    return candidates[0][0], _mean(candidates[0][1])


def _mean(values: list[MoveValue]) -> MoveValue:
    return MoveValue(*map(fmean, zip(*values, strict=True)))


def unless_stalling(lookahead: Lookahead, chosen: RankedMove, ranked: list[RankedMove]) -> LegalAction:
    """A commit that only guards puts the other side's attack off, which looks good again in every round. So
    a bot sometimes makes the move of the highest immediate value instead."""
    passes = [one.value for one in ranked if one.move["type"] in PASSING_COMMANDS]
    is_stalling = chosen.value < ranked[0].value and chosen.value <= max([MoveValue(0, 0), *passes])
    return (ranked[0] if is_stalling and lookahead.random.random() < _IMPATIENCE else chosen).move


class _Ranker:
    def __init__(self, lookahead: Lookahead) -> None:
        self._lookahead = lookahead
        self._move_key = make_move_key(lookahead.root.state)
        self.tried: dict[Hashable, RankedMove] = {}

    def moves(self) -> list[LegalAction]:
        return [one.move for one in self.tried.values()]

    def family_of(self, move: LegalAction) -> Hashable:
        """The same for moves that differ only in numbers."""
        payload = {field: value for field, value in move["payload"].items() if not _is_number(value)}
        return self._move_key({"type": move["type"], "payload": payload})

    def value_of(self, move: LegalAction) -> MoveValue:
        if (key := self._move_key(move)) not in self.tried:
            self.tried[key] = RankedMove(move, self._lookahead.evaluate_move(move, self._lookahead.root))
        return self.tried[key].value

    def best_of(self, moves: Iterable[LegalAction]) -> LegalAction:
        return max(moves, key=self.value_of)

    def try_lists(self, action: LegalAction) -> None:
        """With many ways to fill its lists, try the longest and the shortest, and then improve the best."""
        random = self._lookahead.random
        if count_completions(action) <= _MAX_COMPLETIONS:
            self.best_of(completions(action, _MAX_COMPLETIONS, random))
            return
        longest, shortest = action.copy(), action.copy()
        longest["choose"] = [{**choice, "min": choice["max"]} for choice in action["choose"]]
        shortest["choose"] = [{**choice, "max": choice["min"]} for choice in action["choose"]]
        known = dict(self.tried)
        long, short = (completions(one, _MAX_COMPLETIONS, random) for one in (longest, shortest))
        best = self.best_of(long + short)
        if depends_on_luck(self._lookahead, RankedMove(best, self.value_of(best))):
            # The lists that look best in one sample merely fit its draws, so only the winner is kept.
            winner = self._best_on_average(_with_neighbours(self._best_on_average(long).move, action) + short)
            self.tried = known | {self._move_key(winner.move): winner}
            return
        for _ in range(_MAX_CLIMBS):
            if (better := self.best_of(_with_neighbours(best, action))) is best:
                break
            best = better

    def _best_on_average(self, moves: list[LegalAction]) -> RankedMove:
        lookahead, distinct = self._lookahead, {self._move_key(move): move for move in moves}
        ranked = [RankedMove(move, self.value_of(move)) for move in distinct.values()]
        ranked.sort(key=lambda one: one.value, reverse=True)
        winner, value = best_on_average(lookahead, ranked, lookahead.evaluate_move, _LISTS_PER_SAMPLE)
        return RankedMove(winner.move, value)


def _is_number(value: Any) -> bool:
    return type(value) in (int, float)


def _with_neighbours(move: LegalAction, action: LegalAction) -> list[LegalAction]:
    return [move, *islice(_neighbours(move, action), _MAX_COMPLETIONS)]


def _neighbours(move: LegalAction, action: LegalAction) -> Iterator[LegalAction]:
    """The move with one pick fewer, with one more, or with one replaced."""
    for choice in action["choose"]:
        picks = move["payload"][choice["field"]]
        unpicked = [option for option in choice["options"] if option not in picks]
        fewer = [picks[:index] + picks[index + 1 :] for index in range(len(picks))]
        more = ([*kept, option] for kept in (picks, *fewer) for option in unpicked)
        for lists in (fewer, more):
            for changed in lists:
                if choice["min"] <= len(changed) <= choice["max"]:
                    yield {"type": move["type"], "payload": move["payload"] | {choice["field"]: changed}}
