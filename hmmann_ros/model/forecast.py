"""From the networks' outputs to a prediction and a spread that hold up in new conditions."""

import math

import numpy as np

from hmmann_ros.arrays import Floats, Records
from hmmann_ros.compiled import lean_kernel
from hmmann_ros.model.network import Activity, Networks, is_judged

INTERVAL = 1.645
"""This many spreads either side of a prediction hold the next step..."""
COVERAGE = 0.9
"""...this often."""
_BIAS_MEMORY, _TRUST_MEMORY = 10, 50
_RETUNING = 0.25
_WIDEN, _NARROW = math.exp(_RETUNING * COVERAGE), math.exp(-_RETUNING * (1 - COVERAGE))
_LEAST_STRETCH, _MOST_STRETCH = 0.02, 1e3

OUTLOOK = np.dtype(
    [
        ("change", float),  # What is predicted.
        ("spread", float),
        ("mixed", float),  # The mean of the networks' mixture...
        ("deviation", float),  # ...and its standard deviation.
        ("alone", float),  # What the signal's own autoregression expects.
        ("stretch", float),  # The factor that has lately kept the spread honest.
        ("bias", float),  # The recent mean error, in deviations.
        ("gap_square", float),  # The recent mean square of `alone - mixed`...
        ("gap_error", float),  # ...and its mean product with the mixture's error.
    ]
)
"""One record for each predicted signal."""


@lean_kernel
def forecast(networks: Networks, activity: Activity, predicted: Floats, outlook: Records) -> None:
    """Mix the networks by their `predicted` chances.

    Far from their training, networks can extrapolate wildly. So the prediction leans towards
    each signal's own autoregression, as far as least squares over the recent steps advises.
    """
    weights, inputs, signals = networks.autoregressions, activity.inputs, len(activity.streaks)
    for j in range(len(outlook)):
        mean = variance = 0.0
        for k in range(len(predicted)):
            mean += predicted[k] * activity.means[k, j]
        for k in range(len(predicted)):
            offset = activity.means[k, j] - mean
            variance += predicted[k] * (networks.variances[k, j] + offset**2)
        own = outlook[j]
        own["mixed"], own["deviation"] = mean, math.sqrt(variance)
        own["alone"] = weights[j, 0]
        for lag in range(3):
            own["alone"] += weights[j, 1 + lag] * inputs[1 + lag * signals + j]
        lean = min(max(own["gap_error"] / (own["gap_square"] + 1e-12), 0.0), 1.0)
        own["change"] = mean + lean * (own["alone"] - mean)
        own["spread"] = own["stretch"] * own["deviation"]


@lean_kernel
def review(activity: Activity, pace: Floats, standard: Floats, outlook: Records) -> float:
    """Learn from how the last forecast fared. Returns the largest bias, as a squared z-score."""
    largest = 0.0
    for j in range(len(outlook)):
        if not is_judged(activity.streaks[j], standard[j]):
            continue
        own, change = outlook[j], (standard[j] - activity.inputs[1 + j]) / pace[j]
        factor = _WIDEN if abs(change - own["change"]) > INTERVAL * own["spread"] else _NARROW
        own["stretch"] = min(max(own["stretch"] * factor, _LEAST_STRETCH), _MOST_STRETCH)

        miss = min(max((change - own["change"]) / own["deviation"], -3.0), 3.0)
        own["bias"] += (miss - own["bias"]) / _BIAS_MEMORY
        largest = max(largest, own["bias"] ** 2)

        error, gap = change - own["mixed"], own["alone"] - own["mixed"]
        # A glitch misleads both alike, and must not settle the matter for long.
        weight = 1 / (1 + (error**2 + gap**2) / (100 * (1 + own["gap_square"])))
        own["gap_square"] += (weight * gap**2 - own["gap_square"]) / _TRUST_MEMORY
        own["gap_error"] += (weight * gap * error - own["gap_error"]) / _TRUST_MEMORY
    return largest * (2 * _BIAS_MEMORY - 1)
