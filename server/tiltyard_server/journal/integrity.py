"""Checks that a journal's stored bytes are those that were committed. It needs no rules.

An entry is stored with one more item than `Entry` has fields: the CRC-32 of its checkpoint, and then the
CRC-32 of the run's id and all the bytes before. An entry of format 1 may lack that item. It is then checked
against its fingerprint, and its checkpoint against the frames that lead to it.

Every later format must keep its number as an entry's first item, and that last CRC-32. That is how this
release tells an entry of a newer format from a damaged one.
"""

import zlib
from hashlib import sha256
from typing import Any

from msgspec import DecodeError, Raw, Struct, msgpack
from msgspec.structs import astuple
from zlib_ng import zlib_ng

from tiltyard_server.journal.entries import Entry, encode
from tiltyard_server.refusals import NeedsNewerRelease
from tiltyard_server.stores.base import FORMAT

CRC_BYTES = 4
# What decoding damaged bytes can raise.
DECODE_ERRORS = DecodeError, ValueError, TypeError, RecursionError, zlib.error


class Damage(Exception):
    """The message says which part of a run is damaged, and how."""


class _Versioned(Struct, array_like=True, gc=False):
    format: int


class Header(_Versioned, array_like=True, gc=False):
    """The fields of an entry that formats 1 and 2 share. `Raw` keeps the fingerprinted bytes as stored."""

    sequence: int
    step: int
    encounter: int
    holder: str
    seat: str
    command_id: str
    type: str
    payload: Raw
    frames: Raw
    hashes: dict[str, str]
    choices: dict[str, tuple[int, int]]
    revision: str


class _Format1Entry(Header, array_like=True):
    engine: int
    milliseconds: int
    fingerprint: bytes
    origin: str = ""
    checksums: bytes = b""


class _Format1Frame(Struct, array_like=True):
    type: str
    facts: Raw
    rows: dict[str, Any] = {}


_decode_versioned = msgpack.Decoder(_Versioned).decode
decode_header = msgpack.Decoder(Header).decode
_decode_format_1 = msgpack.Decoder(_Format1Entry).decode
_decode_format_1_frames = msgpack.Decoder(list[_Format1Frame] | bytes).decode


def with_checksums(run_id: str, entry: Entry, checkpoint: bytes = b"") -> bytes:
    """The entry as it is stored. `decode_entry` ignores the extra item."""
    covered = encode((*astuple(entry), _crc(checkpoint) + bytes(CRC_BYTES)))[:-CRC_BYTES]
    return covered + _crc(covered, run_id)


def has_valid_checksum(run_id: str, entry: bytes) -> bool:
    return isinstance(entry, bytes) and entry[-CRC_BYTES:] == _crc(entry[:-CRC_BYTES], run_id)


def require_known_format(entry: bytes) -> None:
    """Call it before decoding an intact entry, since a newer format may not decode at all."""
    if _decode_versioned(entry).format > FORMAT:
        raise NeedsNewerRelease


def check_entries(run_id: str, first: int, last: int, entries: list[bytes], previous: bytes) -> None:
    """`previous` is the entry before `first`. It is read only if the first has no valid checksum."""
    for sequence, entry in enumerate(entries, first):
        try:
            if is_intact := has_valid_checksum(run_id, entry):
                require_known_format(entry)
            if decode_header(entry).sequence != sequence:
                raise Damage(f"entry {sequence} is missing or out of its place")
            if not (is_intact or _has_valid_fingerprint(entry, previous)):
                raise Damage(f"entry {sequence} is not as it was committed")
        except DECODE_ERRORS:
            raise Damage(f"entry {sequence} {'cannot be read' if entry else 'is missing'}") from None
        previous = entry
    if first + len(entries) <= last:
        raise Damage(f"entry {first + len(entries)} is missing")


def check_checkpoint(sequence: int, checkpoint: bytes, entry: bytes) -> None:
    """`entry` is that of the same sequence, and has a valid checksum."""
    is_same = isinstance(checkpoint, bytes) and entry[-2 * CRC_BYTES : -CRC_BYTES] == _crc(checkpoint)
    _require_checkpoint(sequence, checkpoint, is_same)


def check_format_1_checkpoint(sequence: int, checkpoint: bytes, earlier: bytes, entries: list[bytes]) -> None:
    """`earlier` is the checkpoint before, if there is one, and `entries` are those since, checked."""
    try:
        rows = msgpack.decode(earlier, type=dict) if earlier else {}
        for entry in entries:
            for frame in _format_1_frames(_decode_format_1(entry).frames):
                rows.update(frame.rows)
        is_same = msgpack.decode(checkpoint) == {key: row for key, row in rows.items() if row is not None}
    except DECODE_ERRORS:
        is_same = False
    _require_checkpoint(sequence, checkpoint, is_same)


def _require_checkpoint(sequence: int, checkpoint: bytes, is_same: bool) -> None:
    if not is_same:
        raise Damage(f"checkpoint {sequence} {'is not as it was committed' if checkpoint else 'is missing'}")


def _has_valid_fingerprint(stored: bytes, previous: bytes) -> bool:
    entry = _decode_format_1(stored)
    if entry.format != 1 or entry.checksums:
        return False
    before = _decode_format_1(previous).fingerprint if previous else b""
    chained = before, entry.seat, entry.type, entry.payload, entry.revision, entry.engine, entry.frames
    return entry.fingerprint == sha256(encode(chained)).digest()[:16]


def _format_1_frames(stored: Raw | bytes) -> list[_Format1Frame]:
    frames: list[_Format1Frame] | bytes = _decode_format_1_frames(stored)
    return _format_1_frames(zlib.decompress(frames)) if isinstance(frames, bytes) else frames


def _crc(data: bytes, prefix: str = "") -> bytes:
    return zlib_ng.crc32(data, zlib_ng.crc32(prefix.encode())).to_bytes(CRC_BYTES)
