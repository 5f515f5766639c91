"""Put surprise on its scale: 2 is one step in a hundred, on any robot."""

import numpy as np

from hmmann_ros.arrays import Floats
from hmmann_ros.model.hindsight import trace
from hmmann_ros.model.stepping import Core
from hmmann_ros.model.steps import Steps
from hmmann_ros.model.surprise import UNCALIBRATED, Calibration

_STRETCHES, _STRETCH = 20, 1000
_LEAST_TAIL = 10
"""Steps that must lie beyond a quantile for it to be believed."""
_CHANCE_BIAS = 10.0
"""The squared bias that noise alone reaches in about 1 step in 100."""


def calibrate(core: Core, fitted_variances: Floats, steps: Steps) -> Calibration:
    """Training errors, set against their own variances, stand in for fresh ones against theirs."""
    networks = core.networks._replace(variances=fitted_variances)
    steps = _sample(steps)

    def rehearse(calibration: Calibration) -> Floats:
        values = trace(core._replace(networks=networks, calibration=calibration), steps).surprise
        return values[~np.isnan(values)]

    misses = rehearse(UNCALIBRATED)
    if len(misses) < 4 * _LEAST_TAIL:
        return UNCALIBRATED
    highest = np.log10(len(misses) / _LEAST_TAIL)
    surprises = np.linspace(0, highest, 12)
    knots = np.quantile(misses, 1 - 10**-surprises) + 1e-9 * surprises
    # Past the data the tail is exponential, but not so steep that errors which were all but nil
    # make any error astonishing.
    excess = np.sort(misses)[-_LEAST_TAIL:] - knots[-1]
    rise = max(np.log(10) * excess.mean(), 0.1)

    # A bias is to add few alarms by chance: one that 1 step in 100 shows is a surprise of 1.
    biases = rehearse(Calibration(UNCALIBRATED.misses, np.zeros(2), 1.0))
    bias_weight = 1 / max(float(np.quantile(biases, 0.99)), _CHANCE_BIAS)
    return Calibration(
        np.append(knots, knots[-1] + rise), np.append(surprises, highest + 1), bias_weight
    )


def _sample(steps: Steps) -> Steps:
    if len(steps.first) <= _STRETCHES * _STRETCH:
        return steps
    starts = np.linspace(0, len(steps.first) - _STRETCH, _STRETCHES).astype(int)
    rows = np.add.outer(starts, np.arange(_STRETCH)).ravel()
    return Steps(steps.values[rows], steps.predicted, steps.first[rows] | np.isin(rows, starts))
