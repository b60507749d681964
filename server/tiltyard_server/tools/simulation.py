"""`tiltyard simulate`: plays a series of games between bots, and prints a summary."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec
from typer import Exit, echo

import tiltyard_bots
from tiltyard_bots.balance.estimates import Estimate
from tiltyard_bots.balance.records import ScheduledGame
from tiltyard_bots.balance.replays import save_replay
from tiltyard_bots.balance.report import render_report
from tiltyard_bots.balance.series import count_cores, play_series, schedule_games
from tiltyard_bots.balance.summary import Summary, summarise
from tiltyard_content.loader import UnreadablePack
from tiltyard_protocol.patch import Json
from tiltyard_server.tools.terminal import progress_bar

MAX_LISTED = 5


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
        echo(
            msgspec.json.format(msgspec.json.encode(summary))
            if as_json
            else "\n".join(_summary_lines(summary))
        )
        if report:
            report.write_text(render_report(summary), encoding="utf-8")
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


def _summary_lines(summary: Summary) -> Iterator[str]:
    yield (
        f"{summary.name}, revision {summary.revision[:12]}: {summary.games} games, "
        f"{summary.finished} finished ({summary.draws} drawn), {summary.errors} erred, {summary.stuck} stuck."
        "\nIn brackets: 95% intervals."
    )
    rows = [
        (
            f"bot {bot}",
            f"wins {_format_rate(rate)}, {summary.milliseconds_per_decision[bot]:.1f} ms a decision",
        )
        for bot, rate in summary.win_rates.items()
    ]
    rows += [
        (f"seat {summary.describe_seat(seat)}", f"wins {_format_rate(rate)}")
        for seat, rate in summary.seat_win_rates.items()
    ]
    rows += [(f"preset {id}", f"wins {_format_rate(one.win_rate)}") for id, one in summary.presets.items()]
    if summary.first_player_win_rate:
        rows.append(("first player", f"wins {_format_rate(summary.first_player_win_rate)}"))
    if turns := summary.turns:
        rows.append(("length", f"{turns.value:.1f} turns [{turns.low:.1f}, {turns.high:.1f}]"))
    if summary.nodes:
        missed = [id for id, visits in summary.nodes.items() if not visits.reached]
        rows.append(("nodes", f"never reached: {_list_first(missed)}" if missed else "all reached"))
    for card in summary.cards[:3]:
        if (effect := card.effect) and effect.low > 0:
            rows.append(
                (
                    f"card {card.id}",
                    f"{effect.value:+.1%} [{effect.low:+.1%}, {effect.high:+.1%}] a copy drawn",
                )
            )
    if summary.never_played:
        rows.append(("never played", _list_first(summary.never_played)))
    if unused := [one.id for one in summary.abilities if one.held and not one.plays]:
        rows.append(("never used", _list_first(unused)))
    width = max((len(label) for label, _ in rows), default=0)
    yield from (f"  {label:{width}}  {text}" for label, text in rows)
    for problem in summary.problems[:MAX_LISTED]:
        yield f"Game {problem.game}, seed {problem.seed}: {problem.message}" + (
            f" ({problem.replay})" if problem.replay else ""
        )
    if len(summary.problems) > MAX_LISTED:
        yield f"And {len(summary.problems) - MAX_LISTED} more such games."
    if summary.baseline:
        yield "\nAgainst:"
        yield from _summary_lines(summary.baseline)


def _list_first(ids: list[str]) -> str:
    rest = len(ids) - MAX_LISTED
    return ", ".join(ids[:MAX_LISTED]) + (f" and {rest} more" if rest > 0 else "")


def _format_rate(rate: Estimate | None) -> str:
    return f"{rate.value:.1%} [{rate.low:.1%}, {rate.high:.1%}]" if rate else "no game"
