"""What one signal does during one concept, by statistics that a wild sample cannot move."""

from typing import Literal, NamedTuple

import numpy as np

from hmmann_ros.arrays import Floats, Ints

_FEWEST_PERIODS = 6


class Trait(NamedTuple):
    kind: Literal["missing", "level", "rising", "falling", "swinging"]
    low: float = 0.0
    """The 10th percentile."""
    median: float = 0.0
    high: float = 0.0
    """The 90th percentile."""
    pace: float = 0.0
    """Cycles a step of a swing, or the size of a trend's change in a step."""


def trait_of(values: Floats, run: Ints) -> Trait:
    """`run` numbers the unbroken stretches that `values` come from."""
    present = values[~np.isnan(values)]
    if not len(present):
        return Trait("missing")
    low, lower, median, upper, high = np.quantile(
        present, [0.1, 0.3, 0.5, 0.7, 0.9], method="nearest"
    ).tolist()
    if frequency := _frequency(values, run, (lower + low) / 2, (upper + high) / 2):
        return Trait("swinging", low, median, high, frequency)
    if slope := _slope(values, run, high - low):
        return Trait("rising" if slope > 0 else "falling", low, median, high, abs(slope))
    return Trait("level", low, median, high)


def _frequency(values: Floats, run: Ints, lower: float, upper: float) -> float:
    """Of regular passages between `lower` and `upper`, or 0. Noise passes too, but irregularly."""
    side = (values >= upper).astype(np.int64) - (values <= lower)
    outside = np.flatnonzero(side)
    arrivals = outside[1:][np.diff(side[outside]) != 0]
    periods = (arrivals[2:] - arrivals[:-2])[run[arrivals[2:]] == run[arrivals[:-2]]]
    if len(periods) < _FEWEST_PERIODS:
        return 0.0
    regular = periods[np.abs(periods / np.median(periods) - 1) <= 0.25]
    # Periods begin at both sides, so they cover each step twice.
    is_swing = len(regular) > 0.7 * len(periods) and regular.sum() / 2 > len(values) / 3
    return float(1 / regular.mean()) if is_swing else 0.0


def _slope(values: Floats, run: Ints, spread: float) -> float:
    """Of a trend that is consistent and accounts for a fair part of the `spread`, or 0."""
    # Over a third of a run, a trend stands out from noise that hides it from step to step.
    lag = max(int(np.median(np.unique(run, return_counts=True)[1])) // 3, 1)
    changes = (values[lag:] - values[:-lag])[run[lag:] == run[:-lag]]
    changes = changes[~np.isnan(changes)]
    if not len(changes) or abs(np.sign(changes).mean()) < 0.7:
        return 0.0
    change = float(np.median(changes))
    return change / lag if abs(change) > spread / 10 else 0.0
