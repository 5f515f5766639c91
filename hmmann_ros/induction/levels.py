"""Bend a given signal that holds levels, so that the gaps between its levels count most.

Driving at 0.2 m/s and at 0.4 is one behaviour if the robot also drives at every speed between.
Standing still is another, because no speed lies between it and the slowest drive.
"""

import numpy as np

from hmmann_ros.arrays import Floats
from hmmann_ros.induction.correlation import windows
from hmmann_ros.model.lens import Lens

_WINDOW, _LEAST_WINDOWS = 10, 10
_FLAT = 0.1
"""In standard units: the most that a signal which holds levels usually varies in a window."""
_GAP = 0.4
"""In standard units: a gap this wide keeps half its width. Narrower ones keep less..."""
_LEAST_SLOPE = 0.04
"""...down to this share."""
_GAPS = 5


def bend_levels(lens: Lens, features: Floats, predicted: int) -> Lens:
    """From a plain lens and the features that it gives."""
    blocks = windows(features, _WINDOW)
    unrest = blocks.std(axis=0)
    holding = (lens.signal >= predicted) & (np.median(unrest, axis=0) < _FLAT)
    if not holding.any() or len(unrest) < _LEAST_WINDOWS:
        return lens
    knots, bends = np.zeros((2, len(lens.signal), 2 * _GAPS + 2))
    for i in np.flatnonzero(holding):
        steady = unrest[:, i] <= 2 * np.median(unrest[:, i])
        knots[i], bends[i] = _hinges(np.sort(np.median(blocks[:, steady, i], axis=0)))
    return lens._replace(knots=knots, bends=bends)


def _hinges(levels: Floats) -> tuple[Floats, Floats]:
    """Knots at the ends and around the widest gaps. Outside the levels, the slope stays 1."""
    gaps = np.diff(levels, prepend=levels[0])
    bent = np.cumsum(gaps * np.maximum(gaps**2 / (gaps**2 + _GAP**2), _LEAST_SLOPE))
    widest = np.argsort(gaps)[-_GAPS:]
    places = np.sort([0, *np.maximum(widest - 1, 0), *widest, len(levels) - 1])
    slopes = np.diff(bent[places]) / np.maximum(np.diff(levels[places]), 1e-12)
    return levels[places], np.diff([1, *slopes, 1])
