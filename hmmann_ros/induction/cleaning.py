"""From steps to standard units, without gross outliers."""

from typing import NamedTuple

import numpy as np

from hmmann_ros.arrays import Bools, Floats
from hmmann_ros.hmm.chain import run_lengths
from hmmann_ros.model.scaling import Scaling
from hmmann_ros.model.steps import Steps

_LONGEST_GLITCH = 2


class Cleaned(NamedTuple):
    scaling: Scaling
    standard: Steps
    """In standard units, with outliers missing."""


def clean(steps: Steps) -> Cleaned:
    standard = np.empty_like(steps.values)
    scaling = Scaling(*np.empty((4, standard.shape[1])))
    for j, signal in enumerate(steps.values.T):
        signal = np.where(_glitches(signal, steps.first), np.nan, signal)
        present = signal[~np.isnan(signal)] if not np.isnan(signal).all() else np.zeros(1)
        centre, scale = present.mean(), present.std()
        if scale <= 1e-12 * abs(centre):  # A constant has no spread, so any change in it is news.
            centre, scale = present[0], 1e-6 * max(abs(centre), 1e-3)
        standard[:, j] = (signal - centre) / scale
        changes = np.diff(standard[:, j])[~steps.first[1:]]
        changes = changes[~np.isnan(changes)]
        scaling.centre[j], scaling.scale[j] = centre, scale
        scaling.pace[j] = np.sqrt(np.mean(changes**2)) if changes.any() else 1.0
        scaling.reach[j] = 2 * np.abs(present - centre).max() / scale + 4
    return Cleaned(scaling, steps._replace(values=standard))


def _glitches(signal: Floats, first: Bools) -> Bools:
    """Values far outside the usual range that do not last. Those that last are rare behaviour."""
    if np.isnan(signal).all():
        return np.zeros(len(signal), dtype=bool)
    low, high = np.nanquantile(signal, [0.05, 0.95])
    far = (signal < low - 3 * (high - low)) | (signal > high + 3 * (high - low))
    brief: Bools = far & (run_lengths(far.astype(np.int64), first) <= _LONGEST_GLITCH)
    if not brief.any():
        return brief
    kept = signal[~brief]  # What rare behaviour shows to be possible is no glitch.
    brief &= (signal < np.nanmin(kept)) | (signal > np.nanmax(kept))
    return brief
