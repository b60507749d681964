"""Plots made of HTML elements, so that they follow the page's width and colours."""

from collections import Counter
from math import ceil
from typing import NamedTuple

from tiltyard_bots.balance.estimates import Estimate
from tiltyard_bots.balance.markup import Markup, tag

_MAX_BINS = 24


class Axis(NamedTuple):
    low: float
    high: float
    # Where a line marks "even" or "no effect".
    reference: float | None

    def percent(self, value: float) -> float:
        return 100 * min(1, max(0, (value - self.low) / (self.high - self.low)))

    def ticks(self, format_spec: str) -> Markup:
        values = [self.low + (self.high - self.low) * quarter / 4 for quarter in range(5)]
        return tag(
            "div.ticks", *[tag("span", format(value, format_spec) if value else "0") for value in values]
        )


def interval_plot(
    axis: Axis, current: Estimate | None, baseline: Estimate | None = None, tone: str = "plain"
) -> Markup:
    """An estimate as a dot on its interval, with the baseline's estimate below it."""

    def interval(estimate: Estimate, classes: str) -> Markup:
        low, value, high = map(axis.percent, (estimate.low, estimate.value, estimate.high))
        whisker = tag("i.whisker", style=f"left:{low:.1f}%;width:{high - low:.1f}%")
        return tag(f"div.interval.{classes}", whisker, tag("i.dot", style=f"left:{value:.1f}%"))

    line = (
        None
        if axis.reference is None
        else tag("i.reference", style=f"left:{axis.percent(axis.reference):.1f}%")
    )
    return tag(
        "div.track", line, current and interval(current, tone), baseline and interval(baseline, "baseline")
    )


def bar(share: float, baseline: float | None = None) -> Markup:
    shares = [("current", share)] + ([] if baseline is None else [("baseline", baseline)])
    return tag("div.bar", *[tag(f"i.{kind}", style=f"width:{one:.1%}") for kind, one in shares])


def histogram(current: dict[int, int], baseline: dict[int, int] | None, unit: str) -> Markup:
    series = {"current": current} | ({"baseline": baseline} if baseline else {})
    values = [value for counts in series.values() for value in counts]
    first, width = min(values), ceil((max(values) - min(values) + 1) / _MAX_BINS)
    bins = {name: Counter[int]() for name in series}
    for name, counts in series.items():
        for value, count in counts.items():
            bins[name][(value - first) // width] += count
    tallest = max(max(counts.values(), default=0) for counts in bins.values())

    def column(index: int) -> Markup:
        start = first + index * width
        span = f"{start}" if width == 1 else f"{start} to {start + width - 1}"
        bars = [
            tag(
                f"i.{name}",
                style=f"height:{counts[index] / tallest:.1%}",
                title=f"{span} {unit}: {counts[index]} games",
            )
            for name, counts in bins.items()
        ]
        return tag("div.column", tag("div.bars", *bars), tag("span", start))

    columns = map(column, range((max(values) - first) // width + 1))
    return tag("div.histogram", tag("b", f"{tallest} games"), *columns)
