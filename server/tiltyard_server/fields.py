"""Checks the fields of a request's body. No misspelt field is silently dropped."""

from collections.abc import Collection
from typing import Any

from msgspec import Struct, json

from tiltyard_content.faults import describe_unknown
from tiltyard_protocol.patch import Json
from tiltyard_protocol.refusal import Refusal

MAX_QUOTED_CHARACTERS = 80


def field_names(shape: type[Struct]) -> tuple[str, ...]:
    tag = shape.__struct_config__.tag_field
    return (*shape.__struct_encode_fields__, tag) if tag else shape.__struct_encode_fields__


def require_known_fields(body: Any, known: Collection[str]) -> None:
    for name in other_fields(body, known):
        raise unknown_field(name, known)


def other_fields(body: Any, known: Collection[str]) -> Json:
    """A field that is null counts as not given."""
    given = body if type(body) is dict else {}
    return {name: value for name, value in given.items() if name not in known and value is not None}


def unknown_field(name: str, known: Collection[str]) -> Refusal:
    return Refusal("malformed", describe_unknown("field", name[:MAX_QUOTED_CHARACTERS], known))


def require_small(name: str, value: object, max_bytes: int) -> None:
    """The size is that of the value as compact JSON."""
    if (size := len(json.encode(value))) > max_bytes:
        raise Refusal("too_large", f"`{name}` has {size} bytes, and may have at most {max_bytes}")
