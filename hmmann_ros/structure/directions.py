"""Quantising motion: which way the signals move from where they are."""

from collections.abc import Sequence

import numpy as np
from scipy.cluster.vq import kmeans, vq

from hmmann_ros.arrays import Floats, Ints

_DIRECTIONS = 32
_SAMPLE = 10_000
_LAGS = (1, 2, 4, 8, 16, 32)
_CLEAR_OF_NOISE = 5.0


def quantise(experiences: Sequence[Floats], rng: np.random.Generator) -> tuple[Ints, Floats]:
    """A symbol for each step, with the experiences end to end, and each symbol's direction.

    The directions are clusters of the steps themselves, so a few serve in any dimension. One more
    symbol is for a step with no signal.
    """
    signals = zip(*(experience.T for experience in experiences), strict=True)
    motion = np.column_stack([_motion(signal) for signal in signals])
    unseen = np.isnan(motion).all(axis=1)
    motion = np.nan_to_num(motion)
    # Fast steps lie on the unit sphere, and the noise of a robot at rest near its centre.
    motion /= np.hypot(np.linalg.norm(motion, axis=1, keepdims=True), 1.0)
    directions = clusters(motion[rng.integers(len(motion), size=_SAMPLE)], _DIRECTIONS, rng)
    return np.where(unseen, len(directions), vq(motion, directions)[0].astype(np.int64)), directions


def clusters(points: Floats, most: int, rng: np.random.Generator) -> Floats:
    """Centres by k-means. They start spread over where points are, not where most are."""
    cells = np.unique(np.round(points * 10) / 10, axis=0)
    start = rng.permutation(cells)[:most]
    centres: Floats = kmeans(points, start, thresh=1e-3)[0] if len(cells) > most else cells
    return centres


def _motion(signal: Sequence[Floats]) -> Floats:
    """Its change, in its own usual units, over the fewest steps that show more than noise."""
    sizes = np.array([_usual(_changes(signal, lag)) for lag in _LAGS])
    noise = _usual(np.diff(_changes(signal, 1))) / np.sqrt(3)
    chosen = int(np.argmax(sizes >= min(_CLEAR_OF_NOISE * noise, sizes.max() / 2)))
    return _changes(signal, _LAGS[chosen]) / float(sizes[chosen] or 1.0)


def _changes(signal: Sequence[Floats], lag: int) -> Floats:
    parts = [(np.full(min(lag, len(x)), np.nan), x[lag:] - x[:-lag]) for x in signal]
    return np.concatenate([part for pair in parts for part in pair])


def _usual(changes: Floats) -> float:
    moved = np.abs(changes[np.abs(changes) > 0])
    return float(np.quantile(moved, 0.75)) if len(moved) else 0.0
