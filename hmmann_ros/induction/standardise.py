"""From steps to standard units. This is the one treatment of scale and of outliers."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from hmmann_ros import constants
from hmmann_ros.arrays import Floats
from hmmann_ros.model.scaling import Scaling
from hmmann_ros.model.steps import Steps

_RARE = 0.02


def measure_scaling(steps: Steps) -> Scaling:
    scaling = Scaling(*np.empty((4, steps.values.shape[1])))
    for j, signal in enumerate(np.ascontiguousarray(steps.values.T)):
        present = signal[~np.isnan(signal)] if not np.isnan(signal).all() else np.zeros(1)
        low, middle, high = np.quantile(present, [_RARE, 0.5, 1 - _RARE])
        # What is common, or lasts, is the robot's doing. What is far beyond both is an outlier.
        extent = max(_lasting(np.abs(present - middle)), high - middle, middle - low)
        signal = np.where(np.abs(signal - middle) > constants.REACH * extent, np.nan, signal)
        sound = present[np.abs(present - middle) <= constants.REACH * extent]
        # A rare extreme must not shrink all else to nothing.
        usual = sound.clip(2 * low - high, 2 * high - low) if high > low else sound
        centre, scale = usual.mean(), usual.std()
        if scale <= 1e-12 * abs(centre):  # A constant has no spread, so any change in it is news.
            centre = middle
            scale = extent = 1e-6 * max(abs(centre), 1e-3)
        changes = np.diff(signal)[~steps.first[1:]] / scale
        changes = changes[~np.isnan(changes)]
        scaling.centre[j], scaling.scale[j] = centre, scale
        scaling.pace[j] = np.sqrt(np.mean(changes**2)) if changes.any() else 1.0
        scaling.reach[j] = (constants.REACH * extent + abs(middle - centre)) / scale
    return scaling


def standardised(steps: Steps, scaling: Scaling) -> Steps:
    """With outliers missing."""
    # Rounded, so that ties do not go by the last bits of other units.
    values = ((steps.values - scaling.centre) / scaling.scale).round(8)
    values[np.abs(values) > scaling.reach] = np.nan
    return steps._replace(values=values)


def _lasting(sizes: Floats) -> float:
    """The largest running median."""
    length = min(constants.LASTING, len(sizes))
    windows = sliding_window_view(sizes, length)
    # Only a window that is mostly above some other's median can beat it.
    floor = np.median(windows[min(int(sizes.argmax()), len(windows) - 1)])
    hopeful = np.convolve(sizes > floor, np.ones(length), "valid") > length // 2
    return float(np.median(windows[hopeful], axis=1).max(initial=floor))
