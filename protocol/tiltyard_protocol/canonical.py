"""Canonical JSON (RFC 8785 for the values that a view can hold) and the hash of a view."""

import json
import re
from collections.abc import Callable
from hashlib import sha256
from typing import Any

import msgspec

# msgspec sorts keys by code point, and RFC 8785 by UTF-16 unit. The orders differ only if a key has a
# character from U+E000 to U+FFFF, whose UTF-8 starts with the byte EE or EF. This matches from the last such
# byte of a key to its colon.
_KEY_ABOVE_SURROGATES = re.compile(rb'[\xee\xef](?:[^"\\\xee\xef]|\\.)*+":')


def canonical_encoder(enc_hook: Callable[[Any], Any] | None = None) -> Callable[[object], bytes]:
    """`enc_hook` is msgspec's. A `Raw` inside a value must come from `encode_sorted`."""
    encode_by_code_point = msgspec.json.Encoder(order="sorted", enc_hook=enc_hook).encode

    def encode(value: object) -> bytes:
        data = encode_by_code_point(value)
        if data.isascii() or not ((0xEE in data or 0xEF in data) and _KEY_ABOVE_SURROGATES.search(data)):
            return data
        return msgspec.json.encode(json.loads(data, object_pairs_hook=_sorted_by_utf16))

    return encode


def _sorted_by_utf16(members: list[tuple[str, Any]]) -> dict[str, Any]:
    return dict(sorted(members, key=lambda member: member[0].encode("utf-16-be")))


canonical_json = canonical_encoder()
encode_sorted = msgspec.json.Encoder(order="sorted").encode
"""Quicker, and canonical but for the order of rare keys. `canonical_json` mends that in a `Raw` too."""


def view_hash(view: object) -> str:
    return sha256(canonical_json(view)).hexdigest()[:16]
