"""Rates, means and slopes with 95% intervals.

Games with the same seed are not independent, so the standard errors are clustered by seed.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from math import hypot, sqrt
from statistics import NormalDist, fmean

from msgspec import Struct

_Z_95 = NormalDist().inv_cdf(0.975)

Sample = Sequence[tuple[Hashable, float]]
"""Values, each with its seed."""


class Estimate(Struct, frozen=True):
    value: float
    low: float
    high: float


def estimate_rate(sample: Sample) -> Estimate | None:
    """Wilson's interval, with the effective sample size: the number of independent games of equal error."""
    if not sample:
        return None
    share, count = fmean(value for _, value in sample), float(len(sample))
    if error := _clustered_error((seed, value - share) for seed, value in sample) / count:
        count = min(count, share * (1 - share) / error**2)
    centre = (share + _Z_95**2 / (2 * count)) / (1 + _Z_95**2 / count)
    margin = _Z_95 * sqrt(share * (1 - share) / count + _Z_95**2 / (4 * count**2)) / (1 + _Z_95**2 / count)
    return Estimate(share, max(0, min(share, centre - margin)), min(1, max(share, centre + margin)))


def estimate_mean(sample: Sample) -> Estimate | None:
    if not sample:
        return None
    centre = fmean(value for _, value in sample)
    return _normal_interval(
        centre, _clustered_error((seed, value - centre) for seed, value in sample) / len(sample)
    )


def estimate_slope(groups: Iterable[Sequence[tuple[Hashable, float, float]]]) -> Estimate | None:
    """The slope of y on x, or None if x never varies. Points (seed, x, y) are centred in each group."""
    products, variation, permutation_variance = [], 0.0, 0.0
    for points in groups:
        group_variation = sum(x * x for _, x, _ in points)
        products += [(seed, x * y) for seed, x, y in points]
        variation += group_variation
        permutation_variance += group_variation * sum(y * y for _, _, y in points) / max(1, len(points) - 1)
    if variation < 1e-9:
        return None
    # The error is at least that of a permutation test. Otherwise a rare card with no loss would look certain.
    error = max(_clustered_error(products), sqrt(permutation_variance)) / variation
    return _normal_interval(sum(product for _, product in products) / variation, error)


def estimate_difference(after: Estimate, before: Estimate) -> Estimate:
    """Newcombe's interval. It treats the two as independent, so it is too wide when they share seeds."""
    change = after.value - before.value
    return Estimate(
        change,
        change - hypot(after.value - after.low, before.high - before.value),
        change + hypot(after.high - after.value, before.value - before.low),
    )


def _normal_interval(value: float, error: float) -> Estimate:
    return Estimate(value, value - _Z_95 * error, value + _Z_95 * error)


def _clustered_error(errors: Iterable[tuple[Hashable, float]]) -> float:
    by_seed: defaultdict[Hashable, float] = defaultdict(float)
    for seed, error in errors:
        by_seed[seed] += error
    return sqrt(sum(error * error for error in by_seed.values()))
