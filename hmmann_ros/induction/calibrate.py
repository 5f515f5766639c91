"""Put surprise on its scale: 2 is one step in a hundred, on any robot."""

import numpy as np

from hmmann_ros.arrays import Floats
from hmmann_ros.model.forecast import UNCALIBRATED, Calibration
from hmmann_ros.model.hindsight import trace
from hmmann_ros.model.stepping import Core
from hmmann_ros.model.steps import Steps

_STRETCHES, _STRETCH = 20, 1000
_LEAST_TAIL = 8
"""Steps that must lie beyond a quantile for it to be believed."""


def calibrate(core: Core, fitted_variances: Floats, steps: Steps) -> Calibration:
    """Training errors, set against their own variances, stand in for fresh ones against theirs."""
    networks = core.networks._replace(variances=fitted_variances)
    rehearsal = core._replace(networks=networks, calibration=UNCALIBRATED)
    values = trace(rehearsal, _sample(steps)).surprise
    values = values[~np.isnan(values)]
    if len(values) < 4 * _LEAST_TAIL:
        return UNCALIBRATED
    highest = np.log10(len(values) / _LEAST_TAIL)
    surprises = np.linspace(0, highest, 12)
    knots = np.quantile(values, 1 - 10**-surprises) + 1e-9 * surprises
    # Past the data, the tail goes on as it did over its last factor of ten, but not so steeply
    # that errors which were all but nil make any error astonishing.
    rise = max(knots[-1] - np.interp(highest - 1, surprises, knots), 0.1)
    return Calibration(np.append(knots, knots[-1] + rise), np.append(surprises, highest + 1))


def _sample(steps: Steps) -> Steps:
    if len(steps.first) <= _STRETCHES * _STRETCH:
        return steps
    starts = np.linspace(0, len(steps.first) - _STRETCH, _STRETCHES).astype(int)
    rows = np.add.outer(starts, np.arange(_STRETCH)).ravel()
    return Steps(steps.values[rows], steps.predicted, steps.first[rows] | np.isin(rows, starts))
