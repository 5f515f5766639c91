"""Stretches like a given one: subsequence dynamic time warping over blocks of steps.

A block has each signal's mean, spread and mean change. So a gait matches whatever its phase, and
the cost of a search does not grow with the length of what is sought.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from hmmann_ros.arrays import Bools, Floats, Ints
from hmmann_ros.errors import HmmannError

_BLOCKS = 16
"""About how many the example is cut into."""
_SPEEDS = (1.0, 2 ** (-2 / 3), 2 ** (2 / 3))
"""Warping moves blocks, but what is in a block changes with speed too. These span half to twice."""
_WARPED = 1.2
"""What a change of speed multiplies a cost by. With none, hits would shrink to dodge noise."""
_ENOUGH_STEPS = 20_000
_GLITCHES = 0.001


class Hit(NamedTuple):
    distance: float
    first: int
    stop: int
    """Steps, counted through all the experiences."""


@dataclass(frozen=True)
class Example:
    """What is sought, in the units of the recording that it is from."""

    width: int
    """Steps in a block."""
    centre: Floats
    unit: Floats
    """d: each signal's usual distance from its centre. 0 if it never changes."""
    weights: Floats
    """3d: these give means, spreads and changes the same say."""
    versions: list[Floats]
    """K x 3d: its blocks, at each speed."""
    sample: Floats
    """Blocks from all over its recording. A missing value costs what these do on average."""

    @classmethod
    def of(cls, y: Floats, steps: slice) -> "Example":
        """`y` is the whole recording, T x d, with NaN for missing values."""
        if np.isnan(y[steps]).all():
            raise HmmannError("No signal has a value from --start to --end. Choose other times.")
        width = max(round(len(y[steps]) / _BLOCKS), 1)
        centre, unit = _scale(y)
        versions = [_features(_played(y[steps], speed), width, centre, unit) for speed in _SPEEDS]
        blocks = _features(y, width, centre, unit)
        units = _scale(blocks)[1].reshape(3, -1).mean(axis=1)
        weights = np.repeat(1 / np.where(units > 0, units, 1), y.shape[1]) / blocks.shape[1]
        sample = blocks[:: len(blocks) * _BLOCKS // _ENOUGH_STEPS + 1]
        return cls(width, centre, unit, weights, versions, sample)

    def search(
        self, experiences: Sequence[Floats], top: int, but: slice = slice(0, 0)
    ) -> list[Hit]:
        """The best first. They overlap neither each other nor the steps `but`."""
        unit = self.unit
        if not unit.all():
            unit = np.where(unit > 0, unit, _scale(np.vstack(experiences))[1])
        parts = [_features(y, self.width, self.centre, unit) for y in experiences]
        # A block that nothing matches closes each experience.
        features = np.vstack([rows for part in parts for rows in (part, self.weights)])
        starts = np.cumsum([0, *map(len, experiences)])
        firsts = np.concatenate(
            [
                np.append(start + self.width * np.arange(len(part)), -1)
                for start, part in zip(starts, parts, strict=False)
            ]
        )
        is_barred = (firsts < 0) | ((firsts < but.stop) & (firsts + self.width > but.start))
        barrier = np.where(is_barred, np.inf, 0)
        is_missing = np.isnan(features)
        features[is_missing] = 0
        matches = (
            _warp([cost + barrier for cost in self._costs(blocks, features, is_missing)])
            for blocks in self.versions
        )
        totals, origins = map(np.array, zip(*matches, strict=True))
        totals[1:] *= _WARPED
        best = totals.argmin(axis=0), np.arange(len(features))
        return [
            Hit(distance, int(firsts[first]), int(firsts[last]) + self.width)
            for distance, first, last in _best_apart(totals[best], origins[best], top)
        ]

    def _costs(self, blocks: Floats, features: Floats, is_missing: Bools) -> Iterator[Floats]:
        """Each of `blocks`' distances from all `features`, in which missing values are 0."""
        gaps = np.flatnonzero(is_missing.any(axis=1))
        for block in blocks:
            usual = np.nan_to_num(_mean(np.abs(self.sample - block), axis=0))
            weights, block = self.weights * ~np.isnan(block), np.nan_to_num(block)
            cost = cdist(block[None], features, "cityblock", w=weights)[0]
            cost[gaps] += is_missing[gaps] @ (weights * (usual - np.abs(block)))
            yield cost


def _played(y: Floats, speed: float) -> Floats:
    """The same motion at another speed, with its gaps where they were."""
    times = speed * np.arange((len(y) - 1) // speed + 1)
    played: Floats = y[np.rint(times).astype(int)]
    for own, values in zip(played.T, y.T, strict=True):
        if len(seen := np.flatnonzero(~np.isnan(values))):
            np.copyto(own, np.interp(times, seen, values[seen]), where=~np.isnan(own))
    return played


def _scale(y: Floats) -> tuple[Floats, Floats]:
    """Each column's median, and its mean distance from that, less glitches."""
    sample = y[:: len(y) // _ENOUGH_STEPS + 1]
    sample = np.where(np.isnan(sample).all(axis=0), 0, sample)
    low, centre, high = np.nanquantile(sample, [_GLITCHES, 0.5, 1 - _GLITCHES], 0, method="nearest")
    return centre, _mean(np.abs(sample.clip(low, high) - centre), axis=0)


def _features(y: Floats, width: int, centre: Floats, unit: Floats) -> Floats:
    """A row for each whole block. Roots make a doubled spread count alike, be it small or large."""
    count = len(y) // width
    values = np.subtract(y[: count * width].T, centre[:, None], order="C")
    values /= np.where(unit > 0, unit, 1)[:, None]
    changes = np.abs(np.diff(values, prepend=values[:, 1:2] if len(y) > 1 else np.nan))
    values, changes = (each.reshape(len(unit), count, width) for each in (values, changes))
    mean = _mean(values, axis=2)
    spread = np.sqrt(_mean(np.square(values - mean[..., None]), axis=2))
    return np.vstack([mean, np.sqrt(spread), np.sqrt(_mean(changes, axis=2))]).T.copy()


def _mean(values: Floats, axis: int) -> Floats:
    """As `nanmean`, but quick where nothing is missing, and silent where all is."""
    means: Floats = values.mean(axis)
    if (gaps := np.isnan(means)).any():
        rows = np.moveaxis(values, axis, -1)[gaps]
        with np.errstate(invalid="ignore"):
            means[gaps] = np.nansum(rows, axis=1) / (~np.isnan(rows)).sum(axis=1)
    return means


def _warp(costs: Sequence[Floats]) -> tuple[Floats, Ints]:
    """The mean cost of the best match that ends at each block, and the block at which it begins.

    A move takes one block of each, or two of either, so a match is half to twice as fast.
    Each block of the example counts once.
    """
    rows = (np.append([np.inf, np.inf], cost) for cost in costs)
    total = previous = next(rows)
    origin = np.arange(len(total)) - 2
    earlier, earlier_origin = np.zeros(len(total)), origin + 1
    for cost in rows:
        best, start = total[1:-1] + cost[2:], origin[1:-1]
        for other, other_start in (
            (total[:-2] + (cost[1:-1] + cost[2:]) * (_WARPED / 2), origin[:-2]),
            (earlier[1:-1] + (previous[2:] + cost[2:]) * _WARPED, earlier_origin[1:-1]),
        ):
            best, start = np.minimum(other, best), np.where(other < best, other_start, start)
        earlier, earlier_origin, previous = total, origin, cost
        total, origin = np.append(total[:2], best), np.append(origin[:2], start)
    return total[2:] / len(costs), origin[2:]


def _best_apart(total: Floats, origin: Ints, top: int) -> Iterator[tuple[float, int, int]]:
    longest = (np.arange(len(origin)) - origin)[np.isfinite(total)].max(initial=0)
    for _ in range(top):
        if np.isinf(total[last := int(total.argmin())]):
            return
        yield float(total[last]), int(origin[last]), last
        near = slice(origin[last], last + longest + 1)
        total[near][origin[near] <= last] = np.inf
