"""The signals and steps that the search looks at, so that its cost does not grow with the data."""

import numpy as np

from hmmann_ros.arrays import Bools, Floats, Ints
from hmmann_ros.induction.correlation import windows
from hmmann_ros.model.lens import Lens
from hmmann_ros.model.steps import Steps

_MOST_SIGNALS = 32
_STRETCH = 125


def distinct_signals(standard: Steps) -> Ints:
    """No constants or copies. Those that say most of regimes lead, whatever order they came in."""
    values = standard.values[:: max(1, len(standard.values) // 20_000)]
    values = np.nan_to_num(values)
    products = values.T @ values
    sizes = np.sqrt(np.diag(products))
    copies = np.tril(np.abs(products) >= (1 - 1e-9) * np.outer(sizes, sizes), -1) & (sizes > 0)
    varying = np.flatnonzero((sizes > 0) & ~copies.any(axis=1))
    if not len(varying):
        return np.zeros(1, dtype=np.int64)
    blocks = windows(values, 16)
    slow_variance = blocks.mean(axis=0).var(axis=0) + blocks.std(axis=0).var(axis=0)
    return varying[np.argsort(-slow_variance[varying])[:_MOST_SIGNALS]]


def sample_rows(standard: Steps, stride: int, most: int, strata: Ints) -> Ints:
    """Every `stride`th step at which something is seen, or else even stretches of those.

    Half of the stretches go to where each concept in `strata`, and above all none, is densest.
    """
    rows = np.flatnonzero(standard.seen)[::stride]
    stretch = np.arange(len(rows)) // _STRETCH
    if len(rows) <= most:
        return rows
    budget, concepts = most // _STRETCH, np.unique(strata[rows])
    chosen: set[int] = set()
    for concept in concepts if len(concepts) > 1 else ():
        counts = np.bincount(stretch, strata[rows] == concept)
        share = -(-budget // (4 * len(concepts) if concept else 4))
        chosen.update(np.argsort(-counts, kind="stable")[: min(share, np.count_nonzero(counts))])
    even = np.linspace(0, stretch[-1], max(budget - len(chosen), budget // 2)).round()
    return rows[np.isin(stretch, [*chosen, *even])]


def breaks(standard: Steps, rows: Ints, stride: int) -> Bools:
    """Where a row does not follow on from the one before."""
    experience = np.cumsum(standard.first)[rows]
    apart: Bools = (np.diff(experience, prepend=0) > 0) | (np.diff(rows, prepend=0) > 10 * stride)
    return apart


def plain_lens(columns: list[tuple[int, int, int, int]]) -> Lens:
    """From the signal, near lag, far lag and harmonic of each feature after the constant."""
    signal, near, far, harmonic = np.array([(0, 0, 0, 0), *columns]).T.copy()
    straight, count = np.zeros((len(signal), 0)), len(signal)
    return Lens(signal, near, far, harmonic, straight, straight, np.zeros(count), np.ones(count))


def normalise(lens: Lens, features: Floats) -> tuple[Lens, Floats]:
    """Centre and scale the features of a plain lens, but for the constant and the cosines."""
    linear = (lens.harmonic == 0) & (np.arange(len(lens.signal)) > 0)
    centre, scale = features.mean(axis=0) * linear, features.std(axis=0)
    scale = np.where(linear & (scale > 1e-9), scale, 1.0)
    # Coarse signals make ties, and the rounding errors of their units must not break them.
    return lens._replace(centre=centre, scale=scale), ((features - centre) / scale).round(6)


def reorder(lens: Lens, features: Floats, order: Ints) -> tuple[Lens, Floats]:
    return Lens._make(part[order] for part in lens), np.ascontiguousarray(features[:, order])
