"""Rates, means and slopes with 95% intervals. Games on one seed are alike, so errors are summed by seed."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from math import hypot, sqrt
from statistics import NormalDist, fmean

from msgspec import Struct

_Z = NormalDist().inv_cdf(0.975)

Sample = Sequence[tuple[Hashable, float]]
"""Values, each with its seed."""


class Estimate(Struct, frozen=True):
    value: float
    low: float
    high: float


def rate(sample: Sample) -> Estimate | None:
    """Wilson's interval, for as many independent games as the sample is worth."""
    if not sample:
        return None
    share, count = fmean(value for _, value in sample), float(len(sample))
    if error := _spread((seed, value - share) for seed, value in sample) / count:
        count = min(count, share * (1 - share) / error**2)
    centre = (share + _Z**2 / (2 * count)) / (1 + _Z**2 / count)
    reach = _Z * sqrt(share * (1 - share) / count + _Z**2 / (4 * count**2)) / (1 + _Z**2 / count)
    return Estimate(share, max(0, min(share, centre - reach)), min(1, max(share, centre + reach)))


def mean(sample: Sample) -> Estimate | None:
    if not sample:
        return None
    centre = fmean(value for _, value in sample)
    return _around(centre, _spread((seed, value - centre) for seed, value in sample) / len(sample))


def slope(groups: Iterable[Sequence[tuple[Hashable, float, float]]]) -> Estimate | None:
    """Of y on x, for points (seed, x, y) that are centred within each group. None if x never varies."""
    products, variation, by_chance = [], 0.0, 0.0
    for points in groups:
        own = sum(x * x for _, x, _ in points)
        products += [(seed, x * y) for seed, x, y in points]
        variation += own
        by_chance += own * sum(y * y for _, _, y in points) / max(1, len(points) - 1)
    if variation < 1e-9:
        return None
    # Never less than shuffling y would give: a rare card that happened to meet no loss is no sure thing.
    error = max(_spread(products), sqrt(by_chance)) / variation
    return _around(sum(product for _, product in products) / variation, error)


def difference(after: Estimate, before: Estimate) -> Estimate:
    """Newcombe's interval. It takes the two as independent, which errs on the wide side for shared seeds."""
    change = after.value - before.value
    return Estimate(
        change,
        change - hypot(after.value - after.low, before.high - before.value),
        change + hypot(after.high - after.value, before.value - before.low),
    )


def _around(value: float, error: float) -> Estimate:
    return Estimate(value, value - _Z * error, value + _Z * error)


def _spread(errors: Iterable[tuple[Hashable, float]]) -> float:
    by_seed: defaultdict[Hashable, float] = defaultdict(float)
    for seed, error in errors:
        by_seed[seed] += error
    return sqrt(sum(error * error for error in by_seed.values()))
