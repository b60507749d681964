"""Bounds the participants that a command brings, before the engine builds any of them."""

from typing import Any

from tiltyard_protocol.commands import START_ENCOUNTER
from tiltyard_protocol.messages import Command
from tiltyard_protocol.parts import encode
from tiltyard_protocol.patch import Json
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.settings import Limits


def require_modest_cast(command: Command, limits: Limits) -> None:
    """Whatever is misshapen in the payload is the engine's to refuse."""
    if command.type != START_ENCOUNTER:
        return
    cast = [_fields(one) for one in _items(command.payload.get("participants"))]
    if len(cast) > limits.participants:
        raise Refusal("too_large", f"an encounter may have at most {limits.participants} participants")
    cards = [
        _fields(card) for one in cast for zone in _fields(one.get("zones")).values() for card in _items(zone)
    ]
    if sum(map(_count, cards)) > limits.cards:
        raise Refusal("too_large", f"the participants may bring at most {limits.cards} cards")
    # An entity is stored whole each time that it changes, and each copy of a card is stored apart.
    if any(_own_bytes(one) > limits.row_bytes for one in cast + cards):
        raise Refusal(
            "too_large", f"the attributes and resources of one entity may take {limits.row_bytes} bytes"
        )
    if (
        sum(map(_own_bytes, cast)) + sum(_own_bytes(card) * _count(card) for card in cards)
        > limits.cast_bytes
    ):
        raise Refusal(
            "too_large",
            f"attributes and resources may take {limits.cast_bytes} bytes in all, counting each copy",
        )


def _count(card: Json) -> int:
    count = card.get("count")
    return max(count, 1) if type(count) is int else 1


def _own_bytes(entity: Json) -> int:
    return sum(len(encode(entity[field])) for field in ("attributes", "resources") if field in entity)


def _items(value: Any) -> list[Any]:
    return value if type(value) is list else []


def _fields(value: Any) -> Json:
    return value if type(value) is dict else {}
