"""What translated formulas call. Every collection that a formula sees is a list."""

import math
from collections.abc import Iterable
from typing import Any

from tiltyard_engine import resources, roster, statuses, zones
from tiltyard_engine.errors import ContentFault
from tiltyard_engine.game import Game
from tiltyard_engine.numbers import LONGEST_VALUE, Number, round_half_away
from tiltyard_engine.state import ACTORS, FLOW, Entity, Flow

_BEFORE_ANY_BATTLE = Flow("")


def flow(game: Game) -> Flow:
    row: Flow = game.rows.get(FLOW, _BEFORE_ANY_BATTLE)
    return row


def loop(game: Game, items: Any) -> list[Any]:
    if not isinstance(items, list):
        raise TypeError
    game.loop_items -= len(items)
    if game.loop_items < 0:
        raise ContentFault("formulas that loop too long")
    return items


def as_list(value: Any) -> list[Any]:
    return value if type(value) is list else [value] if value != "" else []


def total(items: Iterable[Number]) -> Number:
    # Python's own sum rounds differently from one version to the next.
    result: Number = 0
    for item in items:
        result += item
    return result


def span(*bounds: Number) -> list[int]:
    numbers = range(*map(int, bounds))
    if len(numbers) > LONGEST_VALUE:
        raise ContentFault(f"a range of more than {LONGEST_VALUE} numbers")
    return list(numbers)


def ordered(keyed: Iterable[tuple[Any, Any]], descending: bool = False) -> list[Any]:
    return [item for _, item in sorted(keyed, key=lambda pair: pair[0], reverse=descending)]


def first(items: list[Any]) -> Any:
    return items[0] if items else ""


def at(collection: Any, key: Any) -> Any:
    return collection[int(key)] if isinstance(collection, list) else collection[key]


def exists(game: Game, entity: str) -> bool:
    row = game.rows.get(entity)
    return isinstance(row, Entity) and bool(row.zone)


def outermost_row(game: Game, actors: list[str], front: bool) -> list[str]:
    """Of each side, those of `actors` who stand in its first (or last) row among them."""
    places = [game.rows[actor].actor for actor in actors]
    edge = min if front else max
    rows = {side: edge(p.row for p in places if p.side == side) for side in {p.side for p in places}}
    return [actor for actor, place in zip(actors, places, strict=True) if place.row == rows[place.side]]


def neighbours(game: Game, entity: str) -> list[str]:
    """An actor's living neighbours on its side of the board, or those beside any other entity in its zone."""
    row = game.rows[entity]
    if row.actor is None:
        members = game.members(row.zone)
        index = members.index(entity)
        return [*members[max(index - 1, 0) : index], *members[index + 1 : index + 2]]
    return [
        other
        for other in roster.living(game)
        if (place := game.rows[other].actor).side == row.actor.side
        and abs(place.row - row.actor.row) + abs(place.column - row.actor.column) == 1
    ]


def definitions(game: Game, kind: str, *tags: str) -> list[str]:
    return sorted(
        definition.id
        for definition in loop(game, list(game.rules.definitions.values()))
        if definition.kind == kind and not definition.upgrade and definition.tags.issuperset(tags)
    )


NAMESPACE: dict[str, Any] = {
    "__builtins__": {},
    **{function.__name__: function for function in (abs, all, any, int, len, list, max, min, sorted)},
    **{
        function.__name__: function
        for function in (
            *(flow, loop, as_list, total, span, ordered, first, at, exists),
            *(outermost_row, neighbours, definitions, round_half_away, math.floor, math.ceil),
            *(
                roster.attribute,
                roster.living,
                roster.related,
                roster.relation,
                roster.side_of,
                roster.tags_of,
            ),
            *(resources.percent, statuses.stacks_of, zones.contents),
        )
    },
    "unique": lambda items: list(dict.fromkeys(items)),
    "NO_POOL": resources.NO_POOL,
    "ACTORS": ACTORS,
}
