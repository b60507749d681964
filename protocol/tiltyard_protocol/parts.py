"""Splits a long snapshot or resolution into parts, and joins them again."""

from collections.abc import Iterator
from typing import Any

import msgspec

from tiltyard_protocol.messages import Message, Resolution, Snapshot
from tiltyard_protocol.patch import Json

MAX_PART_BYTES = 16 * 1024

encode = msgspec.json.Encoder().encode


def split(message: Message, limit: int = MAX_PART_BYTES) -> list[bytes]:
    """Encode `message` as parts shorter than `limit`. One list or frame that is longer stays whole."""
    whole = encode(message)
    if len(whole) < limit or not isinstance(message, Snapshot | Resolution):
        return [whole]
    last = msgspec.json.decode(whole)
    header = {"kind": last["kind"], "sequence": last["sequence"], "more": True}
    room = limit - len(encode(header))
    parts: list[Json] = []
    left = 0
    for piece in _take_pieces(last, room):
        size = len(encode(piece))
        if size >= left:
            parts.append(dict(header))
            left = room
        _merge_into(parts[-1], piece)
        left -= size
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


def _take_pieces(message: Json, room: int) -> Iterator[Json]:
    """Move the divisible fields out of `message`, each piece shaped as a message of its own."""
    if "view" in message:
        view, message["view"] = message["view"], {}
        yield from _split_object("view", view, room)
    if "frames" in message:
        frames, message["frames"] = message["frames"], []
        yield from ({"frames": [frame]} for frame in frames)
    if prompt := message.get("prompt"):
        actions, prompt["legalActions"] = prompt["legalActions"], []
        yield from ({"prompt": {"legalActions": [action]}} for action in actions)


def _split_object(key: str, value: Any, room: int) -> Iterator[Json]:
    if type(value) is not dict or not value or len(encode({key: value})) < room:
        yield {key: value}
        return
    room -= len(encode({key: {}}))
    for inner_key, inner in value.items():
        for branch in _split_object(inner_key, inner, room):
            yield {key: branch}


def _merge_into(target: Json, piece: Json) -> None:
    """Objects merge and lists concatenate."""
    for key, value in piece.items():
        if key in target and type(value) is dict:
            _merge_into(target[key], value)
        elif key in target and type(value) is list:
            target[key] += value
        else:
            target[key] = value
