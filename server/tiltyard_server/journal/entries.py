"""The stored form of a run: one entry a commit, and the whole state at every so many."""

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
# Longer frames are deflated. For shorter ones it would save too little for its time.
MOST_PLAIN_BYTES = 1536
WINDOW_BITS = 11


class Entry(Struct, array_like=True, gc=False):
    format: int
    sequence: int
    step: int
    # How many encounters have started.
    encounter: int
    # Whose token sent the command, and who that was to the engine. They differ for a solo run's owner.
    holder: str
    seat: str
    command_id: str
    type: str
    payload: dict[str, Any]
    # From `encode_frames`. They hold the rows that they changed, and the first entry's hold every row.
    frames: Raw
    # Of each seat's view and the spectators', afterwards.
    hashes: dict[str, str]
    # The sequence and step at which each unanswered choice was put to its seat.
    choices: dict[str, tuple[int, int]]
    revision: str
    engine: int
    milliseconds: int
    # Covers hidden rows, so no viewer of a live game may get it.
    fingerprint: bytes = b""
    # "branch" or "import" in every entry of a run that began from a given state.
    origin: str = ""


# What the first entry follows: a view with nothing in it.
BEFORE_ALL = Entry(0, 0, 0, 0, "", "", "", "", {}, Raw(), {SPECTATOR: view_hash({})}, {}, "", 0, 0)


encode = encode_rows
decode_entry = msgpack.Decoder(Entry).decode
_decode_frames = row_decoder(list[Frame] | bytes)
_decode_state = row_decoder(dict[Key, Row])


def encode_frames(frames: list[Frame]) -> Raw:
    """A list, or as bytes that list deflated."""
    data = encode(frames)
    return Raw(data if len(data) <= MOST_PLAIN_BYTES else encode(zlib_ng.compress(data, 1, WINDOW_BITS)))


def decode_frames(stored: Raw | bytes) -> list[Frame]:
    frames: list[Frame] | bytes = _decode_frames(stored)
    return decode_frames(zlib_ng.decompress(frames)) if isinstance(frames, bytes) else frames


def frames_of(entry: Entry, before: State) -> list[Frame]:
    """An entry's frames in today's format. `before` is the state that it followed."""
    frames = decode_frames(entry.frames)
    return upgrade_frames(frames, before) if entry.format == 1 else frames


def state_of(checkpoint: bytes, entry: Entry) -> State:
    """A checkpoint in today's format. `entry` is the one that it was committed with."""
    state: State = _decode_state(checkpoint)
    return upgrade_state(state) if entry.format == 1 else state


def with_current_hashes(entry: Entry, views: Views) -> Entry:
    """A client checks the views that it is sent, and an earlier engine may have made other ones."""
    if entry.engine >= ENGINE_VERSION:
        return entry
    return replace(entry, hashes={viewer: views.hash(viewer) for viewer in entry.hashes})


def fingerprint(previous: bytes, entry: Entry) -> bytes:
    """Chains what a command was and did to all that came before. Ids and times have no part in it."""
    chained = (previous, entry.seat, entry.type, entry.payload, entry.revision, entry.engine, entry.frames)
    return sha256(encode(chained)).digest()[:16]


def origin_after(previous: Entry, payload: dict[str, Any]) -> str:
    """Only the first entry's payload is the server's own."""
    return previous.origin if previous.sequence else str(payload.get("origin", {}).get("kind", ""))


def receipt_key(holder: str, command_id: str) -> str:
    return f"{holder} {command_id}"
