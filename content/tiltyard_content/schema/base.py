"""What every definition is made of."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

# Letters beyond the Basic Multilingual Plane sort differently in JavaScript, which would change hashes.
_BASIC_PLANE_ONLY = r"(?=[!-\uD7FF\uE000-\uFFFF]+$(?!\n))"
Id = Annotated[str, Meta(pattern=rf"^{_BASIC_PLANE_ONLY}[^\s#$@/:+'\"\\]+$", max_length=80)]
Count = Annotated[int, Meta(ge=0, le=1000)]
Positive = Annotated[int, Meta(ge=1, le=100_000)]
Seconds = Annotated[float, Meta(gt=0)]
Number = int | float
Formula = bool | int | float | str
Attribute = bool | int | float | str | list[Any]
Lifetime = Literal["Run", "Encounter"]


class Spec(Struct, rename="camel", forbid_unknown_fields=True, omit_defaults=True, frozen=True):
    pass


class Described(Spec, kw_only=True, frozen=True):
    display_name: str = ""
    description: str = ""
    tags: tuple[Id, ...] = ()
    # Hints for clients (icon, colour). The engine never reads them.
    presentation: dict[str, Any] = {}
