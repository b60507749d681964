"""References to entities. They have a type of their own, so that no text can be taken for one."""

import re
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

from msgspec import Raw, msgpack

_EXTENSION_TYPE = 1
_WRITTEN_REFERENCE = re.compile("#[1-9][0-9]{0,14}")


class Ref(bytes):
    """Names an entity that is not an actor, by its number in the run. A viewer never gets one, since it
    would let the viewer follow a card through hidden zones. JSON encoders refuse it.

    It is built on bytes only for their fast equality and hash, and is no sequence.
    """

    __slots__ = ()
    __len__ = __iter__ = __getitem__ = __contains__ = __add__ = None  # type: ignore[assignment]

    @classmethod
    def numbered(cls, number: int) -> "Ref":
        return cls(b"%d" % number)

    @property
    def number(self) -> int:
        return int(self.decode())

    def __bool__(self) -> bool:
        return True

    def __repr__(self) -> str:
        return f"#{self.decode()}"

    __str__ = __repr__


class InSave(NamedTuple):
    """Annotates a row's field with the type, and the limits, that it has in a save."""

    shape: object


# A row's key. An actor, and the table, go by their ids, which everyone knows.
if TYPE_CHECKING:
    Key = str | Ref
else:
    # msgspec cannot decode a union that holds a custom type.
    Key = Annotated[Any, InSave(str)]

encode_rows = msgpack.Encoder(enc_hook=partial(msgpack.Ext, _EXTENSION_TYPE)).encode
"""MessagePack in which a reference is an extension type."""


def row_decoder(shape: object) -> Callable[[bytes | Raw], Any]:
    """Reads what `encode_rows` wrote."""
    return msgpack.Decoder(shape, ext_hook=lambda code, data: Ref(data)).decode


def parse_key(text: str) -> Key:
    """The inverse of `str` for a row's key, as a save spells it. It is not for a pack's values."""
    return Ref(text[1:].encode()) if _WRITTEN_REFERENCE.fullmatch(text) else text


def holds_reference(value: object) -> bool:
    if type(value) is list:
        return any(map(holds_reference, value))
    if type(value) is dict:
        return any(map(holds_reference, value.values()))
    return type(value) is Ref
