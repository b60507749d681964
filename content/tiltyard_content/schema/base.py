"""What every definition is made of."""

import re
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

# Letters beyond the Basic Multilingual Plane sort differently in JavaScript, which would change hashes.
_BASIC_PLANE_ONLY = r"(?=[!-\uD7FF\uE000-\uFFFF]+$(?!\n))"
_ID_PATTERN = rf"^{_BASIC_PLANE_ONLY}[^\s#$@/:+'\"\\]+$"
AN_ID = "an id, with no space, emoji or any of # $ @ / : + ' \" \\"
MAX_ID_LENGTH = 80
Id = Annotated[str, Meta(pattern=_ID_PATTERN, max_length=MAX_ID_LENGTH)]
Count = Annotated[int, Meta(ge=0, le=1000)]
Positive = Annotated[int, Meta(ge=1, le=100_000)]
Seconds = Annotated[float, Meta(gt=0)]
Number = int | float
Formula = bool | int | float | str
# An id, or a formula that gives one. The compiler tells them apart.
IdFormula = str
Attribute = bool | int | float | str | list[Any]
Lifetime = Literal["Run", "Encounter"]


def is_id(text: str) -> bool:
    return len(text) <= MAX_ID_LENGTH and re.search(_ID_PATTERN, text) is not None


def without_patterns(error: Exception) -> str:
    """A decoder's message, with the pattern of an id put in words."""
    return str(error).replace(f"`str` matching regex {_ID_PATTERN!r}", AN_ID)


class Spec(Struct, rename="camel", forbid_unknown_fields=True, omit_defaults=True, frozen=True):
    pass


class Described(Spec, kw_only=True, frozen=True):
    """The fields that players read."""

    display_name: str = ""
    """The name that players see."""

    description: str = ""
    """Text for players. An entity's can name its numbers, as in `Deal {damage} damage`."""

    tags: tuple[Id, ...] = ()
    """Labels that formulas, influences, constraints, gambits and priority match."""

    presentation: dict[str, Any] = {}
    """Hints for clients, such as `icon`, `color` and `image`. The engine ignores them."""
