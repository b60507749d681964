"""Plays the games, and prints what they found."""

import re
import shlex
from collections import Counter
from pathlib import Path
from textwrap import fill

from typer import Exit, echo

from tiltyard_content.schema import Pack
from tiltyard_engine.replays import write_replay
from tiltyard_server.tools.random_games.coverage import Coverage
from tiltyard_server.tools.random_games.playing import MAX_COMMANDS, RandomGame, openings_of
from tiltyard_server.tools.terminal import count_of, progress_bar

# It is hidden, since any other folder of JSON files would be a fault of the pack.
DEFAULT_REPLAYS = ".failed-games"


def check_random_games(folder: Path, pack: Pack, games: int, seed: str, replays: Path | None) -> None:
    """Plays `games` of each opening, and exits with 1 if any fails."""
    coverage = Coverage(pack)
    plan = [(opening, number) for opening in openings_of(coverage.rules) for number in range(1, games + 1)]
    shortest: dict[str, RandomGame] = {}
    failures, move_faults, unfinished = Counter[str](), Counter[str](), Counter[str]()
    commands = 0
    with progress_bar(transient=True) as progress:
        for opening, number in progress.track(plan, description="Playing"):
            game = RandomGame(
                coverage.rules, opening, f"{seed[:100]}-{opening.encounter_id or opening.mode_id}-{number}"
            )
            game.play(coverage.note_state)
            commands += len(game.commands)
            move_faults.update(game.move_faults)
            if game.failure:
                failures[game.failure] += 1
                shortest[game.failure] = min(
                    shortest.get(game.failure, game), game, key=lambda one: len(one.commands)
                )
            elif not game.is_over:
                unfinished[str(opening)] += 1

    for heading, found in coverage.gaps().items():
        listed = fill(
            ", ".join(found), 110, initial_indent="  ", subsequent_indent="  ", break_on_hyphens=False
        )
        echo(f"{heading} ({len(found)}):\n{listed}")
    for name, count in unfinished.items():
        echo(f"{folder}: warning: {count_of(count, 'game')} of the {name} passed {MAX_COMMANDS} commands")
    for fault, count in move_faults.items():
        echo(f"{folder}: warning: {fault} in {count_of(count, 'game')}, so a move was not offered")
    for fault, game in shortest.items():
        echo(f"{folder}: {fault} in {count_of(failures[fault], 'game')}")
        echo(f"  {_write_replay(game, folder, replays or folder / DEFAULT_REPLAYS)}")
    played = f"{count_of(len(plan), 'random game')}, with {count_of(commands, 'command')}"
    echo(f"{pack.pack_id}: {played}; {failures.total() or 'none'} failed.")
    if failures:
        raise Exit(1)


def _write_replay(game: RandomGame, folder: Path, replays: Path) -> str:
    """Return the command that plays it."""
    kind = "encounter" if game.opening.encounter_id else "mode"
    file = replays / (re.sub(r"[^\w-]", "_", f"{kind}-{game.seed}") + ".json")
    try:
        replays.mkdir(parents=True, exist_ok=True)
        file.write_text(write_replay(game.replay()), encoding="utf-8")
    except OSError as error:
        return f"cannot write {file}: {error.strerror}; name another folder with --replays"
    return shlex.join(["tiltyard", "replay", str(file), "--content", str(folder)])
