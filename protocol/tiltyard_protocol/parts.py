"""Splits a long snapshot or resolution into parts, and joins them again."""

from collections.abc import Iterator
from typing import Any

import msgspec

from tiltyard_protocol.messages import Message, Resolution, Snapshot
from tiltyard_protocol.patch import Json

MAX_PART_BYTES = 16 * 1024

encode = msgspec.json.Encoder().encode


def split(message: Message, limit: int = MAX_PART_BYTES) -> list[bytes]:
    """Encode `message` as parts shorter than `limit`. A single list or frame that is longer is not split."""
    whole = encode(message)
    if len(whole) < limit or not isinstance(message, Snapshot | Resolution):
        return [whole]
    last = msgspec.json.decode(whole)
    header = {"kind": last["kind"], "sequence": last["sequence"], "more": True}
    max_bytes = limit - len(encode(header))
    parts: list[Json] = []
    free_bytes = 0
    for piece in _take_pieces(last, max_bytes):
        size = len(encode(piece))
        if size >= free_bytes:
            parts.append(dict(header))
            free_bytes = max_bytes
        _merge_into(parts[-1], piece)
        free_bytes -= size
    return [encode(part) for part in (*parts, last)]


class PartJoiner:
    """Collects parts until a message is whole."""

    def __init__(self) -> None:
        self._message: Json = {}

    def add(self, part: Json) -> Json | None:
        """Return the whole message if this was its last part."""
        more = part.pop("more", False)
        _merge_into(self._message, part)
        if more:
            return None
        message, self._message = self._message, {}
        return message


def _take_pieces(message: Json, max_bytes: int) -> Iterator[Json]:
    """Move the divisible fields out of `message`, each piece shaped as a message of its own."""
    if "view" in message:
        view, message["view"] = message["view"], {}
        yield from _split_object("view", view, max_bytes)
    if "frames" in message:
        frames, message["frames"] = message["frames"], []
        yield from ({"frames": [frame]} for frame in frames)
    if prompt := message.get("prompt"):
        actions, prompt["legalActions"] = prompt["legalActions"], []
        yield from ({"prompt": {"legalActions": [action]}} for action in actions)


def _split_object(key: str, value: Any, max_bytes: int) -> Iterator[Json]:
    if type(value) is not dict or not value or len(encode({key: value})) < max_bytes:
        yield {key: value}
        return
    max_bytes -= len(encode({key: {}}))
    for inner_key, inner in value.items():
        for piece in _split_object(inner_key, inner, max_bytes):
            yield {key: piece}


def _merge_into(target: Json, piece: Json) -> None:
    """Objects merge and lists concatenate."""
    for key, value in piece.items():
        if key in target and type(value) is dict:
            _merge_into(target[key], value)
        elif key in target and type(value) is list:
            target[key] += value
        else:
            target[key] = value
