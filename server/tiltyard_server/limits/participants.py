"""Limits the participants of START_ENCOUNTER, before the engine builds any of them."""

from typing import Any

from tiltyard_protocol.commands import START_ENCOUNTER
from tiltyard_protocol.messages import Command
from tiltyard_protocol.parts import encode
from tiltyard_protocol.patch import Json
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.settings import Limits


def require_participants_within_limits(limits: Limits, command: Command) -> None:
    """Only sizes are checked. A value of the wrong type is skipped here, and refused by the engine."""
    if command.type != START_ENCOUNTER:
        return
    participants = [_as_object(item) for item in _as_list(command.payload.get("participants"))]
    if len(participants) > limits.participants:
        raise Refusal("too_large", f"an encounter may have at most {limits.participants} participants")
    zones = [zone for participant in participants for zone in _as_object(participant.get("zones")).values()]
    cards = [_as_object(card) for zone in zones for card in _as_list(zone)]
    if sum(map(_copies, cards)) > limits.cards:
        raise Refusal("too_large", f"the participants may bring at most {limits.cards} cards")
    # An entity is stored whole each time that it changes, and each copy of a card is an entity.
    if any(_data_bytes(entity) > limits.row_bytes for entity in participants + cards):
        raise Refusal(
            "too_large", f"the attributes and resources of one entity may take {limits.row_bytes} bytes"
        )
    total = sum(map(_data_bytes, participants)) + sum(_data_bytes(card) * _copies(card) for card in cards)
    if total > limits.cast_bytes:
        raise Refusal(
            "too_large",
            f"attributes and resources may take {limits.cast_bytes} bytes in all, counting each copy",
        )


def _copies(card: Json) -> int:
    count = card.get("count")
    return max(count, 1) if type(count) is int else 1


def _data_bytes(entity: Json) -> int:
    return sum(len(encode(entity[field])) for field in ("attributes", "resources") if field in entity)


def _as_list(value: Any) -> list[Any]:
    return value if type(value) is list else []


def _as_object(value: Any) -> Json:
    return value if type(value) is dict else {}
