"""The formula language's operators and functions on plain values. Each pays for the size of what it handles.

They get whatever the pack gives them, so an error of Python that is raised in this file is the pack's fault.
Nothing here reads the game: it is passed only for its budget.
"""

from collections.abc import Sequence
from typing import Any

from tiltyard_engine.kernel.transaction import Game
from tiltyard_engine.model.errors import NOT_THERE, WRONG_TYPE, ContentFault
from tiltyard_engine.model.values import LARGEST, LONGEST_VALUE, Number, measure, round_half_away

# The worst search for one text in another does this much for each character.
_TEXT_SEARCH = 16


def loop(game: Game, items: Any, work_each: int) -> list[Any]:
    if type(items) is not list:
        raise ContentFault(WRONG_TYPE)
    game.charge(len(items) * work_each)
    return items


def scanned(game: Game, items: Any) -> Any:
    """Pay for looking once at each item."""
    game.charge(len(items))
    return items


def compared(game: Game, value: Any) -> Any:
    """Pay for comparing all of a value with another."""
    if type(value) is not int:
        game.charge(measure(game, value))
    return value


def searched(game: Game, haystack: Any, for_small_item: bool) -> Any:
    if type(haystack) is list:
        game.charge(len(haystack) if for_small_item else measure(game, haystack))
    elif type(haystack) is str:
        game.charge(len(haystack) * _TEXT_SEARCH)
    return haystack


def add(game: Game, left: Any, right: Any) -> Any:
    if type(left) is list or type(left) is str:
        game.charge(len(left) + len(right))
    return left + right


def whole(value: Any) -> int:
    """A count. It may be a text of digits, since the values of a run's options are texts."""
    if type(value) not in (int, float, bool) and not (type(value) is str and len(value) < 20):
        raise ContentFault(WRONG_TYPE)
    count = int(value)
    return count if -LARGEST <= count <= LARGEST else LARGEST if count > 0 else -LARGEST


def rounded(value: Any) -> int:
    return round_half_away(1.0 * value)


def at(collection: Any, key: Any) -> Any:
    return collection[whole(key)] if type(collection) is list else collection[key]


def sliced(game: Game, items: Any, start: Any, stop: Any) -> Any:
    return scanned(game, items[start:stop])


def first(items: Any) -> Any:
    return items[0] if items else ""


def position(items: Any, item: Any) -> Any:
    try:
        return items.index(item)
    except ValueError:
        raise ContentFault(NOT_THERE) from None


def total(game: Game, items: Any) -> Number:
    game.charge(2 * len(items))
    # Python's own sum rounds differently from one version to the next.
    result: Number = 0
    for item in items:
        result += item
    return result


def span(game: Game, *bounds: Any) -> list[int]:
    numbers = range(*map(whole, bounds))
    if len(numbers) > LONGEST_VALUE:
        raise ContentFault(f"a range of more than {LONGEST_VALUE} numbers")
    game.charge(len(numbers))
    return list(numbers)


def listed(game: Game, collection: Any) -> list[Any]:
    """A list's items, a text's characters or an object's keys, paid for as if each were compared."""
    game.charge(2 * len(collection))
    items = list(collection)
    game.charge(measure(game, items))
    return items


def unique(game: Game, collection: Any) -> list[Any]:
    firsts: dict[Any, Any] = {}
    for item in listed(game, collection):
        # As a double: larger whole numbers could be chosen so that all their hashes collide.
        firsts.setdefault(float(item) if type(item) is int else item, item)
    return list(firsts.values())


def in_order(game: Game, collection: Any) -> list[Any]:
    items = listed(game, collection)
    _pay_for_sorting(game, items)
    return sorted(items)


def ranked(game: Game, keyed: list[tuple[Any, Any]], descending: bool) -> list[Any]:
    keys = [key for key, _ in keyed]
    _pay_for_sorting(game, keys)
    return [keyed[index][1] for index in sorted(range(len(keys)), key=keys.__getitem__, reverse=descending)]


def _pay_for_sorting(game: Game, keys: Sequence[Any]) -> None:
    game.charge(measure(game, keys) * (2 + len(keys).bit_length()))
