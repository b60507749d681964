"""Numbers and other values as a state may hold them."""

import math
from typing import Any

from tiltyard_engine.errors import ContentFault

Number = int | float
LARGEST = 2**53 - 1
SMALLEST = 1e-5
LONGEST_VALUE = 1000


def stored(value: Number) -> Number:
    """Bring a number into the range in which Python and JavaScript print the same text."""
    if type(value) is int and -LARGEST <= value <= LARGEST:
        return value
    if not math.isfinite(value):
        raise ContentFault("a number that is not finite")
    if abs(value) < SMALLEST:
        return 0
    if abs(value) > LARGEST:
        return LARGEST if value > 0 else -LARGEST
    return int(value) if value == int(value) else value


def round_half_away(value: Number) -> int:
    whole = int(value)
    if abs(value - whole) >= 0.5:
        return whole + (1 if value > 0 else -1)
    return whole


def as_meant(value: Any) -> Any:
    """Some clients can only write 3 as 3.0, and write a field that they have not set as null."""
    if isinstance(value, dict):
        return {key: as_meant(item) for key, item in value.items() if item is not None}
    if isinstance(value, list):
        return [as_meant(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def plain(value: Any) -> Any:
    """Make a formula's result fit to be kept. The bound stops a value that doubles in a loop."""
    if isinstance(value, bool) or (isinstance(value, str) and len(value) <= LONGEST_VALUE):
        return value
    if isinstance(value, int | float):
        return stored(value)
    if not isinstance(value, str | list | dict):
        raise ContentFault("a value of the wrong type")
    if _size(value) > LONGEST_VALUE:
        raise ContentFault(f"a value of more than {LONGEST_VALUE} items")
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    return [plain(item) for item in value]


def _size(value: Any) -> int:
    if isinstance(value, str):
        return len(value)
    items = value.values() if isinstance(value, dict) else value
    return sum(1 + _size(item) if isinstance(item, list | dict) else 1 for item in items)
