"""Reads JSON that a client sent."""

import re
from codecs import BOM_UTF8
from typing import Any, TypeVar

import msgspec

from tiltyard_protocol.refusal import Refusal

T = TypeVar("T")

MAX_NESTING = 64
MAX_EXACT_INTEGER = 2**53
_LONE_HIGH_SURROGATE = re.compile(rb"\\ud[89ab]\w\w[^\\]", re.IGNORECASE)


def parse(data: bytes | bytearray, max_nesting: int = MAX_NESTING) -> Any:
    """Return the JSON value, with 3.0 as 3. Raises a `malformed` refusal."""
    try:
        return _normalise(msgspec.json.decode(data.removeprefix(BOM_UTF8)), max_nesting)
    except RecursionError:
        raise Refusal("malformed", f"the JSON is nested more than {max_nesting} deep") from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        # msgspec says this also of a text that ends in half an emoji, if little follows it.
        if "truncated" in str(error) and _LONE_HIGH_SURROGATE.search(data):
            raise Refusal("malformed", "a text has half of a UTF-16 surrogate pair") from None
        raise Refusal("malformed", str(error)) from None


def read_as(value: Any, shape: type[T]) -> T:
    """Return a parsed value as `shape`. Raises a `malformed` refusal."""
    if type(value) is dict and None in value.values():
        # Some serialisers write a field that was never set as null.
        value = {key: item for key, item in value.items() if item is not None}
    try:
        return msgspec.convert(value, shape)
    except msgspec.ValidationError as error:
        raise Refusal("malformed", str(error)) from None


def _normalise(value: Any, depth: int) -> Any:
    kind = type(value)
    if kind is dict or kind is list:
        if not depth:
            raise RecursionError
        for key, item in value.items() if kind is dict else enumerate(value):
            if type(item) is not str:
                value[key] = _normalise(item, depth - 1)
    elif kind is int or kind is float:
        if not -MAX_EXACT_INTEGER <= value <= MAX_EXACT_INTEGER:
            raise Refusal("malformed", "a number is larger than 2^53")
        if kind is float and value.is_integer():
            return int(value)
    return value
