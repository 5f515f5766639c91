"""Tell steps apart wherever a signal holds levels with a clear gap between them.

Windows go by what varies most, and would take creeping for standing. But driving at 0.2 m/s and at
0.4 is one behaviour if the robot also drives at every speed between.
"""

import numpy as np

from hmmann_ros import constants
from hmmann_ros.arrays import Bools, Floats, Ints
from hmmann_ros.hmm.viterbi import cheapest_path
from hmmann_ros.induction.kmeans import renumbered
from hmmann_ros.model.steps import Steps

_LEAST_NOISE = 0.005


def held_levels(standard: Steps, hold: int, detail: float, most: int) -> Ints:
    """T: each step's group, from 0 up to fewer than `most`. A level lasts `hold` steps or more."""
    groups = np.zeros(len(standard.first), dtype=np.int64)
    gap = constants.EVEN_GAP + (constants.CLEAR_GAP - constants.EVEN_GAP) / detail
    pending = [np.arange(len(groups))]
    while pending and len(rows := pending.pop()) >= 2 * hold:
        own = standard.at(rows)
        splits = [_split(signal, own.first, hold, gap) for signal in own.values.T]
        _, levels = max(splits, key=lambda split: split[0], default=(0, groups[:0]))
        if 0 < levels.max(initial=0) < most - groups.max():
            groups[rows[levels > 0]] = groups.max() + levels[levels > 0]
            pending += [rows[levels == k] for k in range(levels.max() + 1)]
        pending.sort(key=len)
    return groups


def _split(signal: Floats, first: Bools, hold: int, gap: float) -> tuple[float, Ints]:
    """The least d' between one signal's levels, and each step's level."""
    none = 0.0, np.zeros(0, dtype=np.int64)
    blocks = signal[: len(signal) // hold * hold].reshape(-1, hold)
    means, unrest = blocks.mean(axis=1), blocks.std(axis=1)
    if np.isnan(means).all():
        return none
    noise = max(float(np.nanmedian(unrest)), _LEAST_NOISE)
    # The way from one level to the next would fill the gap, so only steady blocks count.
    steady = unrest <= 2 * noise
    means, places = (
        means[steady],
        np.arange(steady.sum()) + first.cumsum()[::hold][: len(steady)][steady],
    )
    order = np.argsort(means)
    levels = np.split(order, np.flatnonzero(np.diff(means[order]) > noise) + 1)
    extents = [(*_extent(means[level], noise), _visits(places[level])) for level in levels]
    while len(levels) > 1:
        centres, spreads, visits = np.transpose(extents)
        # The spread of a few runs says little of the next one's.
        fewest = np.minimum(visits[1:], visits[:-1])
        apart = _separations(centres, spreads) / (1 + constants.RECURRENCES / fewest)
        # Levels that never come back are drift.
        apart[np.maximum(visits[1:], visits[:-1]) < constants.RECURRENCES] = 0
        if apart.min() >= gap:
            break
        k = int(apart.argmin())
        levels[k : k + 2] = [level := np.concatenate(levels[k : k + 2])]
        extents[k : k + 2] = [(*_extent(means[level], noise), _visits(places[level]))]
    else:
        return none

    costs = np.nan_to_num(np.abs(signal[:, None] - centres) / spreads + np.log(spreads))
    path = renumbered(cheapest_path(costs, float(hold), first)[0])
    # Steady blocks may be rests between which the signal roams, so all steps must show the gap.
    present = ~np.isnan(signal)
    whole = np.transpose(
        [_extent(signal[present & (path == k)], noise) for k in range(path.max() + 1)]
    )
    least = _separations(*whole).min(initial=np.inf)
    return (least, path) if gap <= least < np.inf else none


def _extent(values: Floats, noise: float) -> tuple[float, float]:
    """The centre, and a spread to which transients add little."""
    centre = float(values.mean())
    return centre, max(1.25 * float(np.abs(values - centre).mean()), noise)


def _visits(places: Ints) -> int:
    """How many stays these steady blocks make, with other levels or breaks between them."""
    return 1 + int(np.count_nonzero(np.diff(np.sort(places)) > 1))


def _separations(centres: Floats, spreads: Floats) -> Floats:
    return np.asarray(2 * np.diff(centres) / (spreads[1:] + spreads[:-1]))
