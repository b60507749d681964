"""Replays: a seed and actions, from which the rules make the same game again."""

from tiltyard_engine.replays.documents import Replay, read_replay, replay_document, write_replay
from tiltyard_engine.replays.playing import IllegalReplayAction, PlayedAction, play_replay, possible_modes
from tiltyard_engine.replays.recording import (
    Position,
    append_command,
    begin_replay,
    record_replay,
    state_hash,
)

__all__ = [
    "IllegalReplayAction",
    "PlayedAction",
    "Position",
    "Replay",
    "append_command",
    "begin_replay",
    "play_replay",
    "possible_modes",
    "read_replay",
    "record_replay",
    "replay_document",
    "state_hash",
    "write_replay",
]
