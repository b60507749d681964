"""Replays: a seed and actions, from which the rules make the same game again."""

from tiltyard_engine.replays.documents import Replay, read_replay, replay_document, write_replay
from tiltyard_engine.replays.playing import Played, Unplayable, fits, play_replay
from tiltyard_engine.replays.recording import Point, begin_replay, note_command, record_replay, state_hash

__all__ = [
    "Played",
    "Point",
    "Replay",
    "Unplayable",
    "begin_replay",
    "fits",
    "note_command",
    "play_replay",
    "read_replay",
    "record_replay",
    "replay_document",
    "state_hash",
    "write_replay",
]
