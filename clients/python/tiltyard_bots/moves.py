"""Legal actions as complete moves, with those that differ only in which copy they name merged."""

from collections.abc import Hashable
from itertools import combinations, product
from math import comb, prod
from random import Random
from typing import Any

from tiltyard_client import complete
from tiltyard_engine.state import Entity, State
from tiltyard_protocol.patch import Json

YIELDS = frozenset({"END_TURN", "END_PHASE", "PASS_PRIORITY", "LEAVE_NODE"})
Moves = dict[Hashable, Json]
"""By what the move comes to, which is the same in every state that its seat cannot tell apart."""


def distinct_moves(state: State, actions: list[Json], most: int, random: Random) -> Moves:
    """An action that can be completed in more than `most` ways is completed in that many, at random."""
    entities = {row.handle: row for row in state.values() if type(row) is Entity}

    def likeness(value: Any) -> Hashable:
        if type(value) is list:
            return tuple(sorted(map(likeness, value), key=repr))
        row = entities.get(value)
        if row is None or row.actor or row.pending:
            return value  # type: ignore[no-any-return]
        marks = (row.attributes, row.resources, row.uses, row.tags, row.stacks, row.duration)
        return row.definition, row.zone, repr(marks) if any(marks) else ""

    moves: Moves = {}
    for action in actions:
        for move in _completions(action, most, random) if "choose" in action else (action,):
            moves.setdefault((move["type"], *map(likeness, move["payload"].values())), move)
    return moves


def _completions(action: Json, most: int, random: Random) -> list[Json]:
    lists = [(one["options"], range(one["min"], one["max"] + 1)) for one in action["choose"]]
    if prod(sum(comb(len(options), size) for size in sizes) for options, sizes in lists) > most:
        return [complete(action, random) for _ in range(most)]
    each = [[list(picks) for n in sizes for picks in combinations(options, n)] for options, sizes in lists]
    fields = [one["field"] for one in action["choose"]]
    return [
        {"type": action["type"], "payload": action["payload"] | dict(zip(fields, picks, strict=True))}
        for picks in product(*each)
    ]
