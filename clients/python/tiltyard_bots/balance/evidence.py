"""Saving the games that went wrong."""

from contextlib import suppress
from pathlib import Path

from tiltyard_bots.arenas import Arena
from tiltyard_bots.balance.games import Record
from tiltyard_content.revisions import revision_id
from tiltyard_engine import Rejection
from tiltyard_engine.replays import Replay, record_replay, write_replay


def save_replay(arena: Arena, record: Record, folder: Path) -> Path:
    """The revision goes beside it, where `tiltyard replay` looks: a boosted one exists nowhere else."""
    revision = revision_id(arena.revision)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{revision}.json").write_bytes(arena.revision)
    text = write_replay(_replay(arena, record, revision)).encode()
    # Named by content too, so that another series never overwrites it.
    file = folder / f"game-{record.fixture.number}-{revision_id(text)[:8]}.json"
    file.write_bytes(text)
    return file


def _replay(arena: Arena, record: Record, revision: str) -> Replay:
    seed, commands = record.fixture.seed, record.commands or ()
    # A run that cannot even begin has no more to tell than its seed.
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
