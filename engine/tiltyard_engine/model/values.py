"""Numbers and other values as a state may hold them."""

import math
from collections.abc import Callable, Container
from typing import Any, Protocol

from tiltyard_engine.model.errors import NOT_FINITE, WRONG_TYPE, ContentFault
from tiltyard_engine.model.references import Ref

Number = int | float

MAX_NUMBER = 2**53 - 1
MIN_MAGNITUDE = 1e-5
MAX_VALUE_ITEMS = 1000
MAX_VALUE_DEPTH = 64
# Comparing this many characters takes as long as comparing two numbers.
_CHARACTERS_PER_WORK_UNIT = 32


class Budget(Protocol):
    def charge(self, work: int) -> None: ...


def normalize_number(value: Number) -> Number:
    """Bring a number into the range in which Python and JavaScript print the same text."""
    if type(value) is int and -MAX_NUMBER <= value <= MAX_NUMBER:
        return value
    value = clamp_number(value)
    if abs(value) < MIN_MAGNITUDE:
        return 0
    return int(value) if value == int(value) else value


def clamp_number(value: Number) -> Number:
    if -MAX_NUMBER <= value <= MAX_NUMBER:
        return value
    if type(value) is float and not math.isfinite(value):
        raise ContentFault(NOT_FINITE)
    return MAX_NUMBER if value > 0 else -MAX_NUMBER


def round_half_away(value: Number) -> int:
    whole = int(clamp_number(value))
    if abs(clamp_number(value) - whole) >= 0.5:
        return whole + (1 if value > 0 else -1)
    return whole


def measure_size(budget: Budget, value: object) -> int:
    """How many items a value has at all depths. Measuring is paid for as it goes, since a list that holds
    one list twice, over and over, is far larger than the memory that it takes."""
    if type(value) is not list and type(value) is not dict:
        return 1 + len(value) // _CHARACTERS_PER_WORK_UNIT if type(value) is str else 1
    size, level = 1, [value]
    for _ in range(MAX_VALUE_DEPTH):
        inner = []
        for collection in level:
            budget.charge(4 + 2 * len(collection))
            size += len(collection)
            for item in [*collection, *collection.values()] if type(collection) is dict else collection:
                if type(item) is str:
                    size += len(item) // _CHARACTERS_PER_WORK_UNIT
                elif type(item) is list or type(item) is dict:
                    inner.append(item)
        if not inner:
            return size
        level = inner
    raise ContentFault(f"a value that is nested more than {MAX_VALUE_DEPTH} deep")


def to_storable(value: object) -> Any:
    """Make a value fit to be kept. The bound stops a value that doubles in a loop."""
    if type(value) is str:
        if len(value) > MAX_VALUE_ITEMS:
            raise ContentFault(f"a value of more than {MAX_VALUE_ITEMS} items")
        return value
    if type(value) is int or type(value) is float:
        return normalize_number(value)
    if type(value) is bool or type(value) is Ref:
        return value
    if type(value) is not list and type(value) is not dict:
        raise ContentFault(WRONG_TYPE)
    if _count_items(value) > MAX_VALUE_ITEMS:
        raise ContentFault(f"a value of more than {MAX_VALUE_ITEMS} items")
    return map_leaves(to_storable, value)


def map_leaves(change: Callable[[object], object], value: object) -> object:
    """A copy of a value, with all that is not a list or an object changed."""
    if type(value) is list:
        return [map_leaves(change, item) for item in value]
    if type(value) is dict:
        return {key: map_leaves(change, item) for key, item in value.items()}
    return change(value)


def normalize_json(value: object, optional_fields: Container[str] | None = None) -> object:
    """Some clients can only write 3 as 3.0, and write a field that they have not set as null. Such a field is
    dropped if it is one of `optional_fields`, or if those are not given."""
    if isinstance(value, dict):
        return {
            key: normalize_json(item, optional_fields)
            for key, item in value.items()
            if item is not None or (optional_fields is not None and key not in optional_fields)
        }
    if isinstance(value, list):
        return [normalize_json(item, optional_fields) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _count_items(value: list[object] | dict[str, object]) -> int:
    items = value.values() if isinstance(value, dict) else value
    return sum([1 + _count_items(item) if isinstance(item, list | dict) else 1 for item in items])
