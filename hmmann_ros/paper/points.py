"""The data points of the paper's method: a step's inputs, and the outputs that followed."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree
from scipy.special import chdtri

from hmmann_ros.arrays import Bools, Floats, Ints
from hmmann_ros.errors import HmmannError
from hmmann_ros.hmm.chain import run_ages
from hmmann_ros.induction.examples import examples_of
from hmmann_ros.induction.standardise import standardised
from hmmann_ros.model.scaling import Scaling
from hmmann_ros.model.steps import Steps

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
    def of(cls, steps: Steps, scaling: Scaling, patience: int) -> Points:
        standard = standardised(steps, scaling)
        rows, inputs, targets = examples_of(standard, scaling.pace, steps.seen, patience)
        if len(rows) < 2:
            raise HmmannError("The experiences are too short to predict. Pass longer ones.")
        windows = _recent_values(standard, rows, DEPTH)
        windows[-1] = inputs[:, : windows.shape[2]]
        first, pace = np.diff(rows, prepend=-2) > 1, scaling.pace[: standard.predicted]
        return cls(rows, first, windows, targets, pace, _noise_limit(windows[-1], targets))

    def ages(self, path: Ints) -> Ints:
        """N: each point's place in its run, from 1 up to DEPTH."""
        return np.minimum(run_ages(path, self.first) + 1, DEPTH)


def _recent_values(standard: Steps, rows: Ints, depth: int) -> Floats:
    """depth x N x (1 + S): [1, values] for the steps before each row, oldest first."""
    values = np.nan_to_num(standard.values[np.maximum(rows - np.arange(depth, 0, -1)[:, None], 0)])
    return np.concatenate([np.ones((depth, len(rows), 1)), values], axis=2)


def _noise_limit(inputs: Floats, targets: Floats) -> float:
    """The mean squared error that noise exceeds one time in twenty.

    Points with nearly the same inputs mostly come from one function, and differ by noise alone.
    """
    sample = slice(None, None, 1 + len(inputs) // _NEIGHBOURHOODS)
    neighbours = KDTree(inputs).query(inputs[sample], k=2)[1]
    differences = np.nan_to_num(targets[neighbours[:, 0]] - targets[neighbours[:, 1]])
    rare, median = chdtri(targets.shape[1], [0.05, 0.5])
    return float(np.median(np.mean(differences**2, axis=1)) / 2 * rare / median)
