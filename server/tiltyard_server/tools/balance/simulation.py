"""`tiltyard simulate`: plays a series of games between bots, and prints a summary."""

import sys
from dataclasses import dataclass
from pathlib import Path

from typer import Exit, echo

import tiltyard_bots
from tiltyard_bots.balance.records import ScheduledGame
from tiltyard_bots.balance.replays import save_replay
from tiltyard_bots.balance.series import count_cores, play_series, schedule_games
from tiltyard_bots.balance.summary import Summary, summarise
from tiltyard_content.loader import UnreadablePack
from tiltyard_protocol.patch import Json
from tiltyard_server.tools.balance.output import show_summary
from tiltyard_server.tools.terminal import progress_bar


@dataclass(frozen=True)
class Simulation:
    name: str
    bots: list[str]
    games: int
    seed: str
    boosts: dict[str, float]
    options: dict[str, str]
    loadouts: dict[str, Json]
    presets: list[str]
    workers: int | None
    replays: Path

    def run(self, content: list[Path], against: Path | None, report: Path | None, as_json: bool) -> None:
        # The current folder is searched, as with `python -m`, so that a user's module:Class is found.
        sys.path.append(str(Path.cwd()))
        plans = [self._plan(folders) for folders in ([content, [against]] if against else [content])]
        summary, *baseline = [self._play(*plan) for plan in plans]
        summary.baseline = baseline[0] if baseline else None
        show_summary(summary, report, as_json)
        if summary.errors or summary.stuck:
            raise Exit(1)

    def _plan(self, content: list[Path]) -> tuple[tiltyard_bots.Arena, list[ScheduledGame]]:
        try:
            arena = tiltyard_bots.arena(
                self.name, content=content, options=self.options, boosts=self.boosts, loadouts=self.loadouts
            )
            return arena, schedule_games(arena, self.bots, self.games, self.seed, self.presets)
        except (ValueError, UnreadablePack, tiltyard_bots.Rejection) as error:
            echo(str(error), err=True)
            raise Exit(2) from None

    def _play(self, arena: tiltyard_bots.Arena, fixtures: list[ScheduledGame]) -> Summary:
        with progress_bar(transient=True) as progress:
            series = play_series(arena, fixtures, self.workers or count_cores())
            records = list(progress.track(series, len(fixtures), description="Playing"))
        summary = summarise(arena, records)
        for problem in summary.problems:
            problem.replay = str(save_replay(arena, records[problem.game], self.replays))
        return summary
