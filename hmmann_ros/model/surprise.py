"""How unexpected a step was, on a scale that means the same on any robot."""

import math
from typing import NamedTuple

import numpy as np

from hmmann_ros.arrays import Floats
from hmmann_ros.compiled import lean_kernel
from hmmann_ros.constants import TAILS


class Calibration(NamedTuple):
    misses: Floats
    """Rising measures of how badly a step was missed..."""
    surprises: Floats
    """...and the surprise of each. The line between the last two goes on without end."""
    bias_weight: float
    """The surprise of a run of errors in one direction, for each unit of its squared bias."""


UNCALIBRATED = Calibration(np.array([0.0, 1.0]), np.array([0.0, 1.0]), 0.0)


@lean_kernel
def miss_of(predicted: Floats, squares: Floats, judged: int) -> float:
    """From each state's `predicted` chance, and its sum of squared errors over `judged` signals.

    The background has no say: what only it expected is still a surprise.
    """
    chance = total = 0.0
    for k in range(1, len(predicted)):
        chance += predicted[k] / (1 + squares[k] / (judged * TAILS)) ** 3
        total += predicted[k]
    return -math.log(chance / total)


@lean_kernel
def surprise_of(calibration: Calibration, miss: float, bias: float) -> float:
    misses, surprises, bias_weight = calibration
    i = 1
    while i < len(misses) - 1 and misses[i] < miss:
        i += 1
    slope = (surprises[i] - surprises[i - 1]) / (misses[i] - misses[i - 1])
    return max(float(surprises[i - 1] + slope * (miss - misses[i - 1])), bias_weight * bias)
