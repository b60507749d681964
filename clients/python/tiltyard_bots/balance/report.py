"""A summary as one page that loads nothing and runs no script."""

from collections.abc import Iterable, Sequence
from importlib.resources import files
from math import ceil

from tiltyard_bots.balance.cards import ItemStats
from tiltyard_bots.balance.estimates import Estimate, estimate_difference
from tiltyard_bots.balance.markup import Markup, tag
from tiltyard_bots.balance.plots import Axis, bar, histogram, interval_plot
from tiltyard_bots.balance.summary import Summary

_HEAD = Markup(
    '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">"
)
_MAX_PROBLEMS = 50
_CARD_METHOD = (
    "The effect is the change in the chance to win a battle for each copy drawn in place of an average card. "
    "The order is by the interval's low end. Colour marks an interval that excludes zero, as one in twenty "
    "does by chance. The play rate is over the battles in which a seat drew the card."
)
_RELIC_METHOD = (
    "The change in the chance to win a battle with the relic. Relics are chosen, not dealt, so a strong run "
    "can flatter what it holds."
)


def render_report(summary: Summary) -> str:
    baseline = summary.baseline
    style = Markup(files(__package__).joinpath("report.css").read_text(encoding="utf-8"))
    head = tag("head", _HEAD, tag("title", f"Balance of {summary.name}"), tag("style", style))
    body = tag(
        "body",
        _heading(summary),
        _tiles(summary),
        _problems(summary),
        _win_rates(summary),
        _matchups(summary),
        _lengths(summary),
        _items("Cards", _CARD_METHOD, summary.cards, baseline.cards if baseline else None),
        _never_played(summary),
        _abilities(summary),
        _items("Relics", _RELIC_METHOD, summary.relics, baseline.relics if baseline else None),
        _map(summary),
    )
    return f"<!doctype html>\n{tag('html', head, body, lang='en')}\n"


def _heading(summary: Summary) -> Markup:
    bots = " against ".join(summary.wins) or "the built-in AI"
    legend = [tag("span.legend", f"revision {summary.revision[:12]}")]
    if summary.baseline:
        legend.append(tag("span.legend.baseline", f"baseline {summary.baseline.revision[:12]}"))
    description = f"Pack {summary.pack_id}, played by {bots}. Lines and brackets are 95% intervals."
    return tag("header", tag("h1", f"Balance of {summary.name}"), tag("p", description, *legend))


def _tiles(summary: Summary) -> Markup:
    tiles = [("Games", f"{summary.games:,}", f"{summary.draws} drawn{summary.describe_failures()}")]
    if rate := summary.first_player_win_rate:
        tiles.append(("First player wins", f"{rate.value:.1%}", _format_interval(rate, ".1%")))
    elif len(summary.seat_win_rates) == 1 and (rate := next(iter(summary.seat_win_rates.values()))):
        tiles.append(("Games won", f"{rate.value:.1%}", _format_interval(rate, ".1%")))
    if turns := summary.turns:
        tiles.append(("Mean length", f"{turns.value:.1f} turns", _format_interval(turns, ".1f")))
    if summary.cards and (effect := summary.cards[0].effect) and effect.low > 0:
        tiles.append(("Top-ranked card", summary.cards[0].name, f"{effect.value:+z.1%} a copy drawn"))
    if summary.cards:
        tiles.append(("Never played", str(len(summary.never_played)), f"of {len(summary.cards)} cards"))
    return tag(
        "div.tiles",
        *[
            tag("div.tile", tag("small", label), tag("b", value), tag("small", note))
            for label, value, note in tiles
        ],
    )


def _problems(summary: Summary) -> Markup | None:
    if not summary.problems:
        return None
    rows = [
        (problem.game, problem.seed, problem.message, tag("code", problem.replay or ""))
        for problem in summary.problems[:_MAX_PROBLEMS]
    ]
    description = f"{len(rows)} of {len(summary.problems)}."
    table = _table(("Game", "Seed", "What happened", "Replay"), rows)
    return tag("section.problems", tag("h2", "Games that erred or stalled"), tag("p", description), table)


def _win_rates(summary: Summary) -> Markup | None:
    def rates(one: Summary) -> dict[str, Estimate | None]:
        named = {f"Bot {bot}": rate for bot, rate in one.win_rates.items() if len(one.win_rates) > 1}
        named |= {f"Seat {summary.describe_seat(seat)}": rate for seat, rate in one.seat_win_rates.items()}
        named |= {f"Preset {id}": preset.win_rate for id, preset in one.presets.items()}
        return named | {"First player": one.first_player_win_rate}

    axis, baseline_values = Axis(0, 1, 0.5), rates(summary.baseline) if summary.baseline else {}
    rows = [
        (
            name,
            interval_plot(axis, rate, baseline_values.get(name)),
            _estimate_cell(rate, ".1%"),
            _change_cell(rate, baseline_values.get(name)),
        )
        for name, rate in rates(summary).items()
        if rate
    ]
    description = "Of the finished games. The first player's is of those in which one seat beat another."
    headings = "", axis.ticks(".0%"), "Wins", "Change" if summary.baseline else ""
    return _section("Win rates", description, _table(headings, rows)) if rows else None


def _matchups(summary: Summary) -> Markup | None:
    rows = [
        (
            id,
            f"{preset.games:,}",
            *[_estimate_cell(preset.against.get(other), ".0%") for other in summary.presets],
        )
        for id, preset in summary.presets.items()
        if any(preset.against.values())
    ]
    description = "How often the preset of each row wins against that of each column."
    return _section("Presets", description, _table(("", "Games", *summary.presets), rows)) if rows else None


def _lengths(summary: Summary) -> Markup | None:
    if not summary.games_by_turns:
        return None
    baseline = summary.baseline
    endings = ", ".join(f"{reason.replace('_', ' ')} {count:,}" for reason, count in summary.reasons.items())
    description = f"In turns of any actor. Endings: {endings}."
    if baseline and baseline.turns:
        description += f" The baseline's mean is {baseline.turns.value:.1f}."
    plot = histogram(summary.games_by_turns, baseline.games_by_turns if baseline else None, "turns")
    return _section("Game lengths", description, plot)


def _items(
    title: str, description: str, items: Sequence[ItemStats], baseline: Sequence[ItemStats] | None
) -> Markup | None:
    items, baseline_values = [item for item in items if item.held], {item.id: item for item in baseline or ()}
    if not items:
        return None
    effects = [item.effect for item in items if item.effect]
    widest = max(
        (min(max(-effect.low, effect.high), abs(effect.value) + 0.15) for effect in effects), default=0
    )
    axis_limit = max(1, ceil(widest * 10)) / 10
    axis, are_played = Axis(-axis_limit, axis_limit, 0), any(item.play_rate is not None for item in items)

    def row(item: ItemStats) -> tuple[object, ...]:
        effect, baseline_item = item.effect, baseline_values.get(item.id)
        tone = "strong" if effect and effect.low > 0 else "weak" if effect and effect.high < 0 else "plain"
        rate, baseline_effect = item.play_rate or 0, baseline_item.effect if baseline_item else None
        plays = (
            (bar(rate, baseline_item.play_rate if baseline_item else None), f"{rate:.0%}")
            if are_played
            else ()
        )
        name = tag("span", item.name, title=item.id)
        plot = interval_plot(axis, effect, baseline_effect, tone)
        return (
            name,
            f"{item.held:,}",
            *plays,
            plot,
            _estimate_cell(effect, "+z.1%"),
            _change_cell(effect, baseline_effect),
        )

    plays = ("Play rate", "") if are_played else ()
    headings = "", "Battles", *plays, axis.ticks("+.0%"), "Effect on winning", "Change" if baseline else ""
    return _section(title, description, _table(headings, map(row, items)))


def _abilities(summary: Summary) -> Markup | None:
    baseline_rates = {one.id: one.play_rate for one in summary.baseline.abilities} if summary.baseline else {}
    rows = [
        (
            tag("span", one.name, title=one.id),
            f"{one.held:,}",
            bar(one.play_rate, baseline_rates.get(one.id)),
            f"{one.play_rate:.0%}",
            f"{one.plays:,}",
        )
        for one in summary.abilities
        if one.play_rate is not None
    ]
    description = "The use rate is over the battles in which a seat or one of its units had the ability."
    table = _table(("", "Battles", "Use rate", "", "Uses"), rows)
    return _section("Abilities", description, table) if rows else None


def _never_played(summary: Summary) -> Markup | None:
    chips = [
        tag("span", card.name, " ", tag("small", f"drawn in {card.held:,}" if card.held else "never drawn"))
        for card in summary.cards
        if not card.plays
    ]
    description = "By any seat, or by the built-in AI."
    return _section("Cards never played", description, tag("div.chips", *chips)) if chips else None


def _map(summary: Summary) -> Markup | None:
    baseline = summary.baseline
    baseline_values = (
        {id: visits.reached / baseline.games for id, visits in baseline.nodes.items()} if baseline else {}
    )
    rows = [
        (
            id,
            visits.kind,
            bar(visits.reached / summary.games, baseline_values.get(id)),
            f"{visits.reached / summary.games:.0%}",
            bar(visits.lost_here / max(1, visits.reached)),
            f"{visits.lost_here / visits.reached:.0%}" if visits.reached else "",
        )
        for id, visits in summary.nodes.items()
    ]
    table = _table(("Node", "Kind", "Reached", "", "Lost there", ""), rows)
    return (
        _section("The map", "How many runs reach each node, and how many of those end there.", table)
        if rows
        else None
    )


def _section(title: str, description: str, content: Markup) -> Markup:
    return tag("section", tag("h2", title), tag("p", description), content)


def _table(headings: Sequence[object], rows: Iterable[Sequence[object]]) -> Markup:
    head = tag("thead", tag("tr", *[tag("th", heading) for heading in headings]))
    return tag("table", head, tag("tbody", *[tag("tr", *[tag("td", cell) for cell in row]) for row in rows]))


def _format_interval(estimate: Estimate, format_spec: str) -> str:
    return f"[{estimate.low:{format_spec}}, {estimate.high:{format_spec}}]"


def _estimate_cell(estimate: Estimate | None, format_spec: str) -> Markup | None:
    if estimate is None:
        return None
    return tag(
        "span.estimate",
        f"{estimate.value:{format_spec}} ",
        tag("small", _format_interval(estimate, format_spec)),
    )


def _change_cell(current: Estimate | None, baseline: Estimate | None) -> Markup | None:
    """Bold where the interval of the change excludes zero."""
    if not (current and baseline):
        return None
    change = estimate_difference(current, baseline)
    is_significant = change.low > 0 or change.high < 0
    return tag(
        "b" if is_significant else "small", f"{change.value:+z.1%}", title=_format_interval(change, "+z.1%")
    )
