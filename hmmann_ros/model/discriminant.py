"""Which concept the last few steps look like: a linear discriminant of their features.

A network's density sees one step. On a smooth signal every network predicts that about equally
well, so labels need this second score, which sees a stretch.
"""

import math
from typing import NamedTuple

from hmmann_ros.arrays import Floats
from hmmann_ros.compiled import lean_kernel
from hmmann_ros.constants import TAILS
from hmmann_ros.model.features import FilterBank


class Discriminant(NamedTuple):
    """For C concepts, of which the first is the background: all steps together."""

    bank: FilterBank
    projection: Floats
    """D x F: from features to the directions that tell concepts apart."""
    memory: float
    """The time constant, in steps, with which those are averaged."""
    centres: Floats
    """C x D"""
    variances: Floats
    """C x D"""
    peaks: Floats
    """C: the log density at the centre."""
    features: Floats
    """F x C: each concept's mean, which stands in for a feature that is missing."""


@lean_kernel
def discriminate(
    discriminant: Discriminant, features: Floats, age: int, residuals: Floats, out: Floats
) -> None:
    """Average a step into `residuals` (C x D), and put each concept's log density in `out`."""
    _, projection, memory, centres, variances, peaks, means = discriminant
    concepts, directions = centres.shape
    gain = 1 / min(memory, age + 1)
    for c in range(concepts):
        for i in range(directions):
            residuals[c, i] -= gain * (residuals[c, i] + centres[c, i])
    for f in range(len(features)):
        if math.isnan(features[f]):
            features[f] = 0.0
            for c in range(concepts):
                for i in range(directions):
                    residuals[c, i] += gain * projection[i, f] * means[f, c]
    for i in range(directions):
        position = 0.0
        for f in range(len(features)):
            position += projection[i, f] * features[f]
        for c in range(concepts):
            residuals[c, i] += gain * position
    for c in range(concepts):
        squares = 0.0
        for i in range(directions):
            squares += residuals[c, i] ** 2 / variances[c, i]
        out[c] = peaks[c] - (TAILS + directions) / 2 * math.log(1 + squares / TAILS)
