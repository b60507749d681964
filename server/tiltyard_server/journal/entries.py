"""The stored form of a run: an entry for each commit, and at intervals a checkpoint of the whole state."""

from hashlib import sha256
from typing import Any

from msgspec import Raw, Struct, msgpack
from msgspec.structs import replace
from zlib_ng import zlib_ng

from tiltyard_engine import Views
from tiltyard_engine.model.format_1 import upgrade_frames, upgrade_state
from tiltyard_engine.model.frames import Frame
from tiltyard_engine.model.references import Key, encode_rows, row_decoder
from tiltyard_engine.model.rows import Row
from tiltyard_engine.model.state import ENGINE_VERSION, SPECTATOR, State
from tiltyard_protocol.canonical import view_hash

# Part of the format: readers work out where the checkpoints are.
CHECKPOINT_EVERY = 64
# Longer frames are deflated. For shorter ones it would save little, and keep the run from packing well.
MAX_PLAIN_FRAME_BYTES = 6144
WINDOW_BITS = 11


class Entry(Struct, array_like=True, gc=False):
    format: int
    sequence: int
    step: int
    # How many encounters have started.
    encounter: int
    # Whose token sent the command, and the sender that the engine was given. They differ when the owner
    # of a solo run plays its seat.
    holder: str
    seat: str
    command_id: str
    type: str
    payload: dict[str, Any]
    # From `encode_frames`. They hold the rows that they changed, and the first entry's hold every row.
    frames: Raw
    # By viewer: the hash of its view after the command.
    hashes: dict[str, str]
    # The sequence and step at which each unanswered choice was put to its seat.
    choices: dict[str, tuple[int, int]]
    revision: str
    engine: int
    milliseconds: int
    # A hash chain over the commands and their frames. It covers hidden rows, so it is never sent.
    fingerprint: bytes = b""
    # "branch" or "import" in every entry of a run that began from a given state.
    origin: str = ""


# Stands in for the entry before the first. Its view is empty.
ENTRY_ZERO = Entry(0, 0, 0, 0, "", "", "", "", {}, Raw(), {SPECTATOR: view_hash({})}, {}, "", 0, 0)


encode = encode_rows
decode_entry = msgpack.Decoder(Entry).decode
_decode_frames = row_decoder(list[Frame] | bytes)
_decode_state = row_decoder(dict[Key, Row])


def encode_frames(frames: list[Frame]) -> Raw:
    """The result decodes either to the list, or to bytes that inflate to the encoded list."""
    data = encode(frames)
    return Raw(data if len(data) <= MAX_PLAIN_FRAME_BYTES else encode(zlib_ng.compress(data, 1, WINDOW_BITS)))


def decode_frames(stored: Raw | bytes) -> list[Frame]:
    frames: list[Frame] | bytes = _decode_frames(stored)
    return decode_frames(zlib_ng.decompress(frames)) if isinstance(frames, bytes) else frames


def read_frames(entry: Entry, before: State) -> list[Frame]:
    """An entry's frames in today's format. `before` is the state that it followed."""
    frames = decode_frames(entry.frames)
    return upgrade_frames(frames, before) if entry.format == 1 else frames


def read_checkpoint(checkpoint: bytes, entry: Entry) -> State:
    """A checkpoint in today's format. `entry` is the one that it was committed with."""
    state: State = _decode_state(checkpoint)
    return upgrade_state(state) if entry.format == 1 else state


def with_current_hashes(entry: Entry, views: Views) -> Entry:
    """A client checks its views against the hashes, and an earlier engine may have hashed other views."""
    if entry.engine >= ENGINE_VERSION:
        return entry
    return replace(entry, hashes={viewer: views.hash(viewer) for viewer in entry.hashes})


def fingerprint(previous: bytes, entry: Entry) -> bytes:
    """The next link of the hash chain. Ids and times are left out, so a replay gives the same chain."""
    chained = (previous, entry.seat, entry.type, entry.payload, entry.revision, entry.engine, entry.frames)
    return sha256(encode(chained)).digest()[:16]


def origin_after(previous: Entry, payload: dict[str, Any]) -> str:
    """The next entry's `origin`. It is read only from the first payload, since clients write the others."""
    return previous.origin if previous.sequence else str(payload.get("origin", {}).get("kind", ""))


def receipt_key(holder: str, command_id: str) -> str:
    return f"{holder} {command_id}"
