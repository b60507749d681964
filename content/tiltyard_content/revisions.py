"""A revision is a pack's canonical bytes, named by their hash."""

from hashlib import sha256

import msgspec

from tiltyard_content.schema import Pack


def encode_pack(pack: Pack) -> bytes:
    return msgspec.json.encode(pack, order="sorted")


def decode_pack(data: bytes) -> Pack:
    return msgspec.json.decode(data, type=Pack)


def revision_id(data: bytes) -> str:
    return sha256(data).hexdigest()
