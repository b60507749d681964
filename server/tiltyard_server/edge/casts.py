"""Bounds the participants that a command brings, before the engine builds any of them."""

from typing import Any

from tiltyard_protocol.messages import Command
from tiltyard_protocol.patch import Json
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.settings import Limits


def require_modest_cast(command: Command, limits: Limits) -> None:
    """Whatever is misshapen in the payload is the engine's to refuse."""
    if command.type != "START_ENCOUNTER":
        return
    cast = _items(command.payload.get("participants"))
    if len(cast) > limits.participants:
        raise Refusal("too_large", f"an encounter may have at most {limits.participants} participants")
    zones = [zone for one in cast for zone in _fields(_fields(one).get("zones")).values()]
    counts = [_fields(entry).get("count") for zone in zones for entry in _items(zone)]
    if sum(max(count, 1) if type(count) is int else 1 for count in counts) > limits.cards:
        raise Refusal("too_large", f"the participants may bring at most {limits.cards} cards")


def _items(value: Any) -> list[Any]:
    return value if type(value) is list else []


def _fields(value: Any) -> Json:
    return value if type(value) is dict else {}
