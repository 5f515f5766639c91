"""What the last few steps look like: a bank of short filters, each clipped at a threshold.

A feature lies between -0.5 and 0.5, so neither a signal's units nor one wild value can sway it.
"""

import math
from typing import NamedTuple

import numpy as np

from hmmann_ros.arrays import Floats, Ints
from hmmann_ros.compiled import lean_kernel

BOUND = 0.5


class FilterBank(NamedTuple):
    """F features, shortest first. Feature f is the sum of its taps, less its threshold."""

    spans: Ints
    """F: the longest lag of each. A level has one tap, and a span of 0."""
    thresholds: Floats
    """F"""
    taps: Ints
    """F + 1: where each feature's entries begin in the arrays below."""
    signals: Ints
    lags: Ints
    weights: Floats

    def up_to(self, span: float) -> "FilterBank":
        count = np.searchsorted(self.spans, span, "right")
        features, taps = slice(count), slice(self.taps[count])
        return FilterBank(
            self.spans[features], self.thresholds[features], self.taps[: count + 1],
            self.signals[taps], self.lags[taps], self.weights[taps],
        )  # fmt: skip


@lean_kernel
def respond(
    bank: FilterBank, history: Floats, row: int, age: int, bound: float, out: Floats
) -> None:
    """The features of a row of `history`, which is `age` steps into its experience.

    `history` may be a ring. A feature is NaN if it lacks a value or reaches before the start.
    """
    for f in range(len(out)):
        out[f] = math.nan
        if bank.spans[f] <= age:
            total = -bank.thresholds[f]
            for i in range(bank.taps[f], bank.taps[f + 1]):
                total += bank.weights[i] * history[row - bank.lags[i], bank.signals[i]]
            if not math.isnan(total):
                out[f] = min(max(total, -bound), bound)
