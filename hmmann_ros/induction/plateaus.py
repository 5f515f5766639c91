"""Divide signals that do little but hold and jump, such as a mobile robot's velocity.

Their runs may be too short for windows, and their levels may leave no gaps.
"""

import numpy as np

from hmmann_ros import constants
from hmmann_ros.arrays import Floats, Ints
from hmmann_ros.induction.consensus import most_parts
from hmmann_ros.induction.kmeans import divisions, means_of, residual
from hmmann_ros.induction.sampling import in_stretches
from hmmann_ros.model.steps import Steps, any_present

_SAMPLE = 12_000


def plateaus(standard: Steps, detail: float) -> Ints | None:
    """T: each step's level, or -1. None unless levels explain nearly all."""
    rows = in_stretches(np.flatnonzero(any_present(standard.values)), _SAMPLE)
    points, first = _carried_forward(standard.values[rows]), standard.at(rows).first
    allowed, few = constants.PLATEAU_RESIDUAL * points.var(axis=0).sum(), most_parts(detail)
    noise = np.sum(np.median(np.abs(np.diff(points, axis=0, append=points[-1:])), axis=0) ** 2)
    divided = divisions(points, first, constants.PLATEAU_SWITCH_COST, constants.MOST_CONCEPTS)
    for count, parts in enumerate(divided, 1):
        # A few levels may stand for a range of speeds. Many are believed only if they are exact.
        limit = allowed / detail**2 * (1 if count < few else 2 if count == few else 1 / 5)
        limit = max(limit, min(2 * noise, allowed))
        if limit < (left := residual(points, parts)) < 2 * noise:
            return None  # More levels would only cut up the noise.
        if not (done := left <= limit) and count < few:
            continue
        switches = np.flatnonzero(np.diff(parts))
        gaps = np.diff(means_of(points, parts)[parts], axis=0)[switches]
        if not _jump(np.diff(points, axis=0)[switches], gaps, len(parts)):
            return None
        if done:
            labels = np.full(len(standard.values), -1)
            labels[rows] = parts
            # In a drift it is the noise that jumps, and only as far as the next level.
            return (
                labels
                if np.median(np.sum(gaps**2, axis=1))
                > constants.PLATEAU_GAP**2 * residual(points, parts)
                else None
            )
    return None


def _jump(changes: Floats, gaps: Floats, steps: int) -> bool:
    """Whether levels last, and switches cross their `gaps` at once. A cycle or a ramp creeps."""
    if not 0 < len(gaps) * constants.LEAST_PLATEAU <= steps:
        return False
    shares = np.sum(changes * gaps, axis=1) / np.sum(gaps**2, axis=1)
    return bool(np.quantile(shares, 0.25) > constants.JUMP)


def _carried_forward(values: Floats) -> Floats:
    latest = np.where(np.isnan(values), 0, np.arange(len(values))[:, None])
    return np.nan_to_num(np.take_along_axis(values, np.maximum.accumulate(latest), axis=0))
