"""Prints a summary of games, and writes its page."""

from collections.abc import Iterator
from pathlib import Path

import msgspec
from typer import echo

from tiltyard_bots.balance.estimates import Estimate
from tiltyard_bots.balance.report import render_report
from tiltyard_bots.balance.summary import Summary

MAX_LISTED = 5


def show_summary(summary: Summary, report: Path | None, as_json: bool) -> None:
    echo(msgspec.json.format(msgspec.json.encode(summary)) if as_json else "\n".join(_summary_lines(summary)))
    if report:
        report.write_text(render_report(summary), encoding="utf-8")


def _summary_lines(summary: Summary) -> Iterator[str]:
    yield (
        f"{summary.name}, revision {summary.revision[:12]}: {summary.games} games, "
        f"{summary.finished} finished ({summary.draws} drawn){summary.describe_failures()}."
        "\nIn brackets: 95% intervals."
    )
    rows = [
        (f"bot {bot}", f"wins {_format_rate(summary.win_rates[bot])}, {milliseconds:.1f} ms a decision")
        for bot, milliseconds in summary.milliseconds_per_decision.items()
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
