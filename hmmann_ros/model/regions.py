"""Where each state holds: a density over the signals' last values and changes.

It picks the state within a concept, as the phase of a cycle. A step that is far from its concept's
regions is unfamiliar.
"""

import math
from typing import NamedTuple

from hmmann_ros.arrays import Floats
from hmmann_ros.compiled import lean_kernel
from hmmann_ros.constants import TAILS
from hmmann_ros.model.network import Activity


class Regions(NamedTuple):
    centres: Floats
    """K x 2 S: of the values, then of the changes."""
    variances: Floats
    """K x 2 S"""
    peaks: Floats
    """K: the log density at the centre."""
    limit: float
    """The distance past which a step is unfamiliar. If ABSURD, only the networks decide that."""


@lean_kernel
def locate(regions: Regions, activity: Activity, densities: Floats, distances: Floats) -> None:
    """Fill in each state's log density, and how far the step is from it.

    That distance is the largest of the values' own, in spreads: one signal can be news alone.
    """
    inputs, streaks = activity.inputs, activity.streaks
    signals = len(streaks)
    for k in range(len(densities)):
        squares = farthest = 0.0
        for j in range(signals):
            value = (inputs[1 + j] - regions.centres[k, j]) ** 2 / regions.variances[k, j]
            i = signals + j
            change = (inputs[1 + i] - regions.centres[k, i]) ** 2 / regions.variances[k, i]
            if streaks[j] > 0:
                squares += value + change
                farthest = max(farthest, value)
        densities[k] = regions.peaks[k] - (TAILS + 2 * signals) / 2 * math.log(1 + squares / TAILS)
        distances[k] = math.sqrt(farthest)
