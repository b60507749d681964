"""Legal actions as complete moves, with those that differ only in which copy they name merged."""

from collections.abc import Callable, Hashable
from itertools import combinations, product
from math import comb, prod
from random import Random
from typing import Any

from tiltyard_client import complete
from tiltyard_engine.model.rows import Entity
from tiltyard_engine.model.state import State
from tiltyard_protocol.commands import END_PHASE, END_TURN, LEAVE_NODE, PASS_PRIORITY
from tiltyard_protocol.prompts import Choose, LegalAction

YIELDS = frozenset({END_TURN, END_PHASE, PASS_PRIORITY, LEAVE_NODE})
# Enough for every way to pick one to five of eight cards.
MOST_COMPLETIONS = 256
Moves = dict[Hashable, LegalAction]
"""By `gist`."""


def is_forced(actions: list[LegalAction]) -> bool:
    return len(actions) == 1 and "choose" not in actions[0]


def gist_in(state: State) -> Callable[[LegalAction], Hashable]:
    """What a move comes to, which is the same in every state that its seat cannot tell apart."""
    entities = {row.handle: row for row in state.values() if type(row) is Entity}
    statuses: dict[str, list[Entity]] = {}
    for status in entities.values():
        if status.bearer and status.zone:
            statuses.setdefault(state[status.bearer].handle, []).append(status)

    def likeness(value: Any) -> Any:
        if type(value) is list:
            return tuple(sorted(map(likeness, value), key=repr))
        row = entities.get(value)
        if row is None or row.actor or row.pending:
            return value
        bearer = row.bearer and likeness(state[row.bearer].handle)
        return _describe(row), bearer, *map(_describe, statuses.get(value, ()))

    return lambda move: (move["type"], *map(likeness, move["payload"].values()))


def _describe(row: Entity) -> Hashable:
    """All that two copies of one definition can differ in, but for their statuses."""
    changes = (row.attributes, row.resources, row.uses, row.tags, row.stacks, row.duration)
    return row.definition, row.zone, repr(changes) if any(changes) else ""


def distinct_moves(
    state: State, actions: list[LegalAction], random: Random, most: int = MOST_COMPLETIONS
) -> Moves:
    """An action that can be completed in more than `most` ways is completed in that many, at random."""
    gist, moves = gist_in(state), Moves()
    for action in actions:
        for move in _completions(action, most, random) if "choose" in action else (action,):
            moves.setdefault(gist(move), move)
    return moves


def count_completions(action: LegalAction) -> int:
    return prod(
        sum(comb(len(one["options"]), size) for size in _sizes(one)) for one in action.get("choose", ())
    )


def _sizes(form: Choose) -> range:
    return range(form["min"], form["max"] + 1)


def _completions(action: LegalAction, most: int, random: Random) -> list[LegalAction]:
    if count_completions(action) > most:
        return [complete(action, random) for _ in range(most)]
    forms = action["choose"]
    each = [[list(picks) for n in _sizes(one) for picks in combinations(one["options"], n)] for one in forms]
    fields = [one["field"] for one in forms]
    return [
        {"type": action["type"], "payload": action["payload"] | dict(zip(fields, picks, strict=True))}
        for picks in product(*each)
    ]
