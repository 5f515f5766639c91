"""The features of a step by which concepts are told apart."""

import math
from typing import NamedTuple

import numpy as np

from hmmann_ros.arrays import Bools, Floats, Ints
from hmmann_ros.compiled import lean_kernel

NO_LAG = -1


class Lens(NamedTuple):
    """Each array has a row for each of D features. Feature 0 is the constant 1.

    A feature is a signal's value `near` steps ago, less its value `far` steps ago unless that is
    NO_LAG, and then bent, centred and scaled.
    """

    signal: Ints
    near: Ints
    far: Ints
    harmonic: Ints
    """If n > 0, the feature z becomes cos(n arccot z). Harmonics follow each other from 1 up."""
    knots: Floats
    """D x M: past each of these, the feature's slope changes..."""
    bends: Floats
    """...by this much."""
    centre: Floats
    scale: Floats

    def blank_history(self, signals: int) -> Floats:
        return np.full((1 + max(self.near.max(), self.far.max()), signals), np.nan)

    def features(self, standard: Floats, first: Bools, rows: Ints) -> Floats:
        """len(rows) x D, from T x signals in standard units."""
        features = np.empty((len(rows), len(self.signal)))
        steps = np.arange(len(first))
        starts = np.maximum.accumulate(np.where(first, steps, 0))
        _view_rows(self, standard, starts, rows, features)
        return features


@lean_kernel
def view(lens: Lens, history: Floats, newest: int, age: int, features: Floats) -> None:
    """The features of row `newest` of a ring of steps, which is `age` steps into its experience."""
    features[0] = 1.0
    cosine = 0.0
    for i in range(1, len(features)):
        if lens.harmonic[i] > 1:  # Chebyshev's recurrence.
            before = features[i - 2] if lens.harmonic[i] > 2 else 1.0
            features[i] = 2 * cosine * features[i - 1] - before
        elif max(lens.near[i], lens.far[i]) > age:
            features[i] = cosine = math.nan
        else:
            value = history[newest - lens.near[i], lens.signal[i]]
            if lens.far[i] != NO_LAG:
                value -= history[newest - lens.far[i], lens.signal[i]]
            bent = value
            for m in range(lens.knots.shape[1]):
                if value > lens.knots[i, m]:
                    bent += lens.bends[i, m] * (value - lens.knots[i, m])
            features[i] = (bent - lens.centre[i]) / lens.scale[i]
            if lens.harmonic[i] == 1:
                features[i] = cosine = features[i] / math.sqrt(1 + features[i] ** 2)


@lean_kernel
def _view_rows(lens: Lens, standard: Floats, starts: Ints, rows: Ints, features: Floats) -> None:
    for n in range(len(rows)):
        view(lens, standard, rows[n], rows[n] - starts[rows[n]], features[n])
