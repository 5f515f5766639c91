"""From the networks' outputs to a prediction, a spread and a surprise that mean what they say."""

import math
from typing import NamedTuple

import numpy as np

from hmmann_ros.arrays import Floats
from hmmann_ros.compiled import kernel
from hmmann_ros.model.network import TAILS, Activity, Networks, is_judged

INTERVAL = 1.645
"""This many spreads either side of a prediction hold the next step..."""
COVERAGE = 0.9
"""...this often."""
_RETUNING = 0.25
_WIDEN, _NARROW = math.exp(_RETUNING * COVERAGE), math.exp(-_RETUNING * (1 - COVERAGE))
_LEAST_STRETCH, _MOST_STRETCH = 0.02, 1e3


class Calibration(NamedTuple):
    unlikeliness: Floats
    """Rising values of `unlikeliness`..."""
    surprise: Floats
    """...and the surprise of each. The line between the last two goes on without end."""


UNCALIBRATED = Calibration(np.array([0.0, 1.0]), np.array([0.0, 1.0]))


@kernel
def unlikeliness(predicted: Floats, squares: Floats, judged: int) -> float:
    """How badly the content states missed a step, each counting as far as it was expected."""
    chance = total = 0.0
    for k in range(1, len(predicted)):
        chance += predicted[k] / (1 + squares[k] / (judged * TAILS)) ** 3
        total += predicted[k]
    return -math.log(chance / total)


@kernel
def surprise_of(calibration: Calibration, value: float) -> float:
    knots, surprises = calibration.unlikeliness, calibration.surprise
    i = 1
    while i < len(knots) - 1 and knots[i] < value:
        i += 1
    slope = (surprises[i] - surprises[i - 1]) / (knots[i] - knots[i - 1])
    return max(0.0, float(surprises[i - 1] + slope * (value - knots[i - 1])))


@kernel
def forecast(networks: Networks, activity: Activity, predicted: Floats, outlook: Floats) -> None:
    """The mean and the spread of the mixture of networks, into the first two rows of `outlook`."""
    for j in range(outlook.shape[1]):
        mean = variance = 0.0
        for k in range(len(predicted)):
            mean += predicted[k] * activity.means[k, j]
        for k in range(len(predicted)):
            offset = activity.means[k, j] - mean
            variance += predicted[k] * (networks.variances[k, j] + offset**2)
        outlook[0, j], outlook[1, j] = mean, outlook[2, j] * math.sqrt(variance)


@kernel
def retune(activity: Activity, pace: Floats, standard: Floats, outlook: Floats) -> None:
    """Widen a signal's spread after a miss and narrow it after a hit, so that COVERAGE holds."""
    for j in range(outlook.shape[1]):
        if is_judged(activity.streaks[j], standard[j]):
            error = (standard[j] - activity.inputs[1 + j]) / pace[j] - outlook[0, j]
            factor = _WIDEN if abs(error) > INTERVAL * outlook[1, j] else _NARROW
            outlook[2, j] = min(max(outlook[2, j] * factor, _LEAST_STRETCH), _MOST_STRETCH)
