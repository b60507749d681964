"""Expands legal actions into complete moves. Moves that use equal copies of a card count as one."""

from collections.abc import Callable, Hashable
from functools import cache
from itertools import combinations, product
from math import comb, prod
from random import Random
from typing import Any

from tiltyard_client import complete
from tiltyard_engine.model.rows import Entity
from tiltyard_engine.model.state import State
from tiltyard_protocol.commands import END_PHASE, END_TURN, LEAVE_NODE, PASS_PRIORITY
from tiltyard_protocol.prompts import Choose, LegalAction
from tiltyard_protocol.views import View

PASSING_COMMANDS = frozenset({END_TURN, END_PHASE, PASS_PRIORITY, LEAVE_NODE})
MovesByKey = dict[Hashable, LegalAction]
"""The keys come from `make_move_key`."""


def is_forced(actions: list[LegalAction]) -> bool:
    """Whether there is only one move, and so nothing to decide."""
    return len(actions) == 1 and "choose" not in actions[0]


def next_to_decide(view: View, actions: list[LegalAction]) -> list[LegalAction]:
    """A seat that commits for several actors is asked again after each, so it decides for one at a time."""
    if "flow" not in view or "committing" not in view["flow"]:
        return actions
    return [one for one in actions if one["payload"]["actorId"] == actions[0]["payload"]["actorId"]]


def make_move_key(state: State) -> Callable[[LegalAction], Hashable]:
    """Return a function that gives equivalent moves the same key.

    A key describes a card and does not use its id, so it also matches the move in another sampled state.
    """
    entities = {row.handle: row for row in state.values() if type(row) is Entity}
    statuses: dict[str, list[Entity]] = {}
    for status in entities.values():
        if status.bearer and status.zone:
            statuses.setdefault(state[status.bearer].handle, []).append(status)

    def value_key(value: Any) -> Any:
        return tuple(sorted(map(pick_key, value), key=repr)) if type(value) is list else pick_key(value)

    @cache
    def pick_key(value: Any) -> Any:
        row = entities.get(value)
        if row is None or row.actor or row.pending:
            return value
        bearer = row.bearer and pick_key(state[row.bearer].handle)
        return _describe(row), bearer, *map(_describe, statuses.get(value, ()))

    return lambda move: (move["type"], *map(value_key, move["payload"].values()))


def _describe(row: Entity) -> Hashable:
    """All that two copies of one definition can differ in, but for their statuses."""
    changes = (row.attributes, row.resources, row.uses, row.tags, row.stacks, row.duration)
    return row.definition, row.zone, repr(changes) if any(changes) else ""


def distinct_moves(state: State, actions: list[LegalAction], random: Random, limit: int) -> MovesByKey:
    move_key, moves = make_move_key(state), MovesByKey()
    for action in actions:
        for move in completions(action, limit, random) if "choose" in action else (action,):
            moves.setdefault(move_key(move), move)
    return moves


def count_completions(action: LegalAction) -> int:
    return prod(
        sum(comb(len(choice["options"]), size) for size in _allowed_sizes(choice))
        for choice in action.get("choose", ())
    )


def _allowed_sizes(choice: Choose) -> range:
    return range(choice["min"], choice["max"] + 1)


def completions(action: LegalAction, limit: int, random: Random) -> list[LegalAction]:
    """An action that can be completed in more than `limit` ways is completed in that many, at random."""
    if count_completions(action) > limit:
        return [complete(action, random) for _ in range(limit)]
    choices = action["choose"]
    picks_per_choice = [
        [list(picks) for n in _allowed_sizes(choice) for picks in combinations(choice["options"], n)]
        for choice in choices
    ]
    fields = [choice["field"] for choice in choices]
    return [
        {"type": action["type"], "payload": action["payload"] | dict(zip(fields, picks, strict=True))}
        for picks in product(*picks_per_choice)
    ]
