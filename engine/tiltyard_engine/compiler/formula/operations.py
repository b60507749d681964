"""The formula language's operators and functions on plain values. Each pays for the size of what it handles.

They get whatever the pack gives them, so an error of Python that is raised in this file is the pack's fault.
Nothing here reads the state: `tx` is passed only for its budget.
"""

from collections.abc import Sequence
from typing import Any

from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.model.errors import NOT_THERE, WRONG_TYPE, ContentFault
from tiltyard_engine.model.values import MAX_NUMBER, MAX_VALUE_ITEMS, Number, measure_size, round_half_away

# The worst search for one text in another does this much for each character.
_TEXT_SEARCH = 16


def loop(tx: Transaction, items: Any, work_each: int) -> list[Any]:
    if type(items) is not list:
        raise ContentFault(WRONG_TYPE)
    tx.charge(len(items) * work_each)
    return items


def charge_scan(tx: Transaction, items: Any) -> Any:
    """Pay for looking once at each item."""
    tx.charge(len(items))
    return items


def charge_comparison(tx: Transaction, value: Any) -> Any:
    """Pay for comparing all of a value with another."""
    if type(value) is not int:
        tx.charge(measure_size(tx, value))
    return value


def charge_search(tx: Transaction, haystack: Any, for_small_item: bool) -> Any:
    if type(haystack) is list:
        tx.charge(len(haystack) if for_small_item else measure_size(tx, haystack))
    elif type(haystack) is str:
        tx.charge(len(haystack) * _TEXT_SEARCH)
    return haystack


def add(tx: Transaction, left: Any, right: Any) -> Any:
    if type(left) is list or type(left) is str:
        tx.charge(len(left) + len(right))
        return left + right
    return 0.0 + left + right


def to_count(value: Any) -> int:
    """A count. It may be a text of digits, since the values of a run's options are texts."""
    if type(value) not in (int, float, bool) and not (type(value) is str and len(value) < 20):
        raise ContentFault(WRONG_TYPE)
    count = int(value)
    return count if -MAX_NUMBER <= count <= MAX_NUMBER else MAX_NUMBER if count > 0 else -MAX_NUMBER


def rounded(value: Any) -> int:
    return round_half_away(1.0 * value)


def at(collection: Any, key: Any) -> Any:
    return collection[to_count(key)] if type(collection) is list else collection[key]


def sliced(tx: Transaction, items: Any, start: Any, stop: Any) -> Any:
    return charge_scan(tx, items[start:stop])


def first(items: Any) -> Any:
    return items[0] if items else ""


def position(items: Any, item: Any) -> Any:
    try:
        return items.index(item)
    except ValueError:
        raise ContentFault(NOT_THERE) from None


def total(tx: Transaction, items: Any) -> Number:
    tx.charge(2 * len(items))
    # Python's own sum rounds differently from one version to the next.
    result: Number = 0.0
    for item in items:
        result += item
    return result


def to_range(tx: Transaction, *bounds: Any) -> list[int]:
    numbers = range(*map(to_count, bounds))
    if len(numbers) > MAX_VALUE_ITEMS:
        raise ContentFault(f"a range of more than {MAX_VALUE_ITEMS} numbers")
    tx.charge(len(numbers))
    return list(numbers)


def to_list(tx: Transaction, collection: Any) -> list[Any]:
    """A list's items, a text's characters or an object's keys, paid for as if each were compared."""
    tx.charge(2 * len(collection))
    items = list(collection)
    tx.charge(measure_size(tx, items))
    return items


def unique(tx: Transaction, collection: Any) -> list[Any]:
    firsts: dict[Any, Any] = {}
    for item in to_list(tx, collection):
        # As a double: larger whole numbers could be chosen so that all their hashes collide.
        firsts.setdefault(float(item) if type(item) is int else item, item)
    return list(firsts.values())


def sort_items(tx: Transaction, collection: Any) -> list[Any]:
    items = to_list(tx, collection)
    _pay_for_sorting(tx, items)
    return sorted(items)


def ranked(tx: Transaction, keyed: list[tuple[Any, Any]], descending: bool) -> list[Any]:
    keys = [key for key, _ in keyed]
    _pay_for_sorting(tx, keys)
    return [keyed[index][1] for index in sorted(range(len(keys)), key=keys.__getitem__, reverse=descending)]


def _pay_for_sorting(tx: Transaction, keys: Sequence[Any]) -> None:
    tx.charge(measure_size(tx, keys) * (2 + len(keys).bit_length()))
