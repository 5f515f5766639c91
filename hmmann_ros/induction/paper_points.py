"""The data points of the paper's method: a step's inputs, and the outputs that followed."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree
from scipy.special import chdtri

from hmmann_ros.arrays import Bools, Floats, Ints
from hmmann_ros.errors import HmmannError
from hmmann_ros.hmm.chain import run_ages
from hmmann_ros.induction.cleaning import Cleaned
from hmmann_ros.induction.examples import examples, recent_values

DEPTH = 4
"""Steps that recurrence is unrolled for."""
_NEIGHBOURHOODS = 2000


class Points(NamedTuple):
    rows: Ints
    """N: the steps that are predicted."""
    first: Bools
    """N: where a point does not follow on from the one before."""
    windows: Floats
    """DEPTH x N x (1 + S): [1, values] of the steps before each, oldest first."""
    targets: Floats
    """N x d: the changes, in units of `pace`. NaN is missing."""
    pace: Floats
    acceptable_error: float

    @classmethod
    def of(cls, cleaned: Cleaned, patience: int) -> Points:
        scaling, standard = cleaned
        # `examples` thins out the steps of a large state, so pass it many small ones.
        blocks = np.arange(len(standard.first)) // 1000
        rows, inputs, targets = examples(standard, scaling.pace, blocks, patience)
        if len(rows) < 2:
            raise HmmannError("The experiences are too short to predict. Pass longer ones.")
        windows = recent_values(standard, rows, DEPTH)
        windows[-1] = inputs[:, : windows.shape[2]]
        first, pace = np.diff(rows, prepend=-2) > 1, scaling.pace[: standard.predicted]
        return cls(rows, first, windows, targets, pace, _noise_limit(windows[-1], targets))

    def ages(self, path: Ints) -> Ints:
        """N: each point's place in its run, from 1 up to DEPTH."""
        return np.minimum(run_ages(path, self.first) + 1, DEPTH)


def _noise_limit(inputs: Floats, targets: Floats) -> float:
    """The mean squared error that noise exceeds one time in twenty.

    Points with nearly the same inputs mostly come from one function, and differ by noise alone.
    """
    sample = slice(None, None, 1 + len(inputs) // _NEIGHBOURHOODS)
    neighbours = KDTree(inputs).query(inputs[sample], k=2)[1]
    differences = np.nan_to_num(targets[neighbours[:, 0]] - targets[neighbours[:, 1]])
    rare, median = chdtri(targets.shape[1], [0.05, 0.5])
    return float(np.median(np.mean(differences**2, axis=1)) / 2 * rare / median)
