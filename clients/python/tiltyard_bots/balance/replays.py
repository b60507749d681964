"""Saves a replay of a game that went wrong."""

from contextlib import suppress
from pathlib import Path

from tiltyard_bots.balance.records import GameRecord
from tiltyard_bots.loading import Arena
from tiltyard_content.revisions import revision_id
from tiltyard_engine import Rejection
from tiltyard_engine.replays import Replay, record_replay, write_replay


def save_replay(arena: Arena, record: GameRecord, folder: Path) -> Path:
    """Also save the revision, where `tiltyard replay` finds it. A boosted revision exists nowhere else."""
    revision = revision_id(arena.revision)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{revision}.json").write_bytes(arena.revision)
    text = write_replay(_replay(arena, record, revision)).encode()
    # The name includes a hash of the content, so that another series does not overwrite the file.
    file = folder / f"game-{record.game.number}-{revision_id(text)[:8]}.json"
    file.write_bytes(text)
    return file


def _replay(arena: Arena, record: GameRecord, revision: str) -> Replay:
    seed, commands = record.game.seed, record.commands or ()
    # If the run cannot even be created, the replay holds only its settings.
    with suppress(Rejection):
        return record_replay(
            arena.rules,
            arena.mode_id,
            seed,
            commands,
            revision=revision,
            options=arena.options,
            encounter_id=arena.encounter_id,
        )
    return Replay(
        seed=seed, mode=arena.mode_id, encounter=arena.encounter_id, options=arena.options, actions=[]
    )
