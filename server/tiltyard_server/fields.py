"""Refuses the fields of a request's body that its route does not know, so that no typo is dropped."""

from collections.abc import Collection
from typing import Any, TypeVar

import msgspec

from tiltyard_content.faults import closest_match, describe_unknown
from tiltyard_protocol.patch import Json
from tiltyard_protocol.reading import read_as
from tiltyard_protocol.refusal import Refusal

S = TypeVar("S", bound=msgspec.Struct)

LONGEST_QUOTED = 80


def field_names(shape: type[msgspec.Struct]) -> tuple[str, ...]:
    tag = shape.__struct_config__.tag_field
    return (*shape.__struct_encode_fields__, tag) if tag else shape.__struct_encode_fields__


def require_known_fields(body: Any, known: Collection[str]) -> None:
    for name in _other_fields(body, known):
        raise _unknown_field(name, known)


def with_other_fields(body: Json, shape: type[S]) -> tuple[S, Json]:
    """The body as `shape`, and the fields that `shape` lacks, which the caller must check."""
    others = _other_fields(body, field_names(shape))
    try:
        return read_as(body, shape), others
    except Refusal:
        # A required field that is missing may only be misspelt.
        for field in msgspec.structs.fields(shape):
            is_missing = field.required and field.encode_name not in body
            if is_missing and (typo := closest_match(field.encode_name, others)):
                raise _unknown_field(typo, [field.encode_name]) from None
        raise


def _other_fields(body: Any, known: Collection[str]) -> Json:
    """A field that is null counts as not given."""
    given = body if type(body) is dict else {}
    return {name: value for name, value in given.items() if name not in known and value is not None}


def _unknown_field(name: str, known: Collection[str]) -> Refusal:
    return Refusal("malformed", describe_unknown("field", name[:LONGEST_QUOTED], known))
