"""Canonical JSON (RFC 8785 for the values that a view can hold) and the hash of a view."""

from hashlib import sha256

import msgspec

canonical_json = msgspec.json.Encoder(order="sorted").encode


def view_hash(view: object) -> str:
    return sha256(canonical_json(view)).hexdigest()[:16]
