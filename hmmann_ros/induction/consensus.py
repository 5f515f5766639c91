"""Divide windows of every length into every number of parts, and let the divisions vote.

No one criterion picks the right length and count on all data. The division that agrees most with
the others does better, if those with well separated parts have more say.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hmmann_ros import constants
from hmmann_ros.arrays import Bools, Floats, Ints
from hmmann_ros.compiled import kernel
from hmmann_ros.hmm.chain import run_lengths, runs
from hmmann_ros.induction.kmeans import divisions, means_of
from hmmann_ros.induction.sampling import evenly
from hmmann_ros.induction.windows import Windows, windows_of
from hmmann_ros.model.features import FilterBank
from hmmann_ros.model.steps import Steps

_LEAST_WINDOWS, _PRIOR_WINDOWS = 10, 3
_VOTING_STEPS = 300
"""For each length of window."""
_UNDIVIDED = 2.0
"""The d' that no division at all is credited with."""


class Division(NamedTuple):
    windows: Windows
    parts: Ints
    """N: of each window, from 0 up."""

    def labels(self, rows: Ints) -> Ints:
        """Of these steps. -1 where no window speaks for one."""
        return np.append(self.parts, -1)[self.windows.covering(rows)]


def consensus(
    bank: FilterBank, standard: Steps, present: Bools, timescale: float, detail: float
) -> Iterator[Division]:
    """The winner, and then that of the shorter windows alone, and so on while they last.

    `timescale` is in steps, or 0 if it is to come from the data.
    """
    scales = list(windows_of(_lengths(standard, present, timescale), bank, standard, present))
    voters = [division for windows in scales for division in _divide(windows, detail)]
    votes = np.array([_log_vote(division, timescale, detail) for division in voters])
    rows = np.concatenate(
        [evenly((each.starts + each.ends) // 2, _VOTING_STEPS) for each in scales]
    )
    labels = np.array([division.labels(rows) for division in voters])
    agreements = _agreements(labels, labels.max() + 1)
    lengths = np.array([division.windows.length for division in voters])
    voting = np.arange(len(voters))
    while len(voting):
        support = agreements[np.ix_(voting, voting)] @ np.exp(votes[voting] - votes[voting].max())
        yield voters[winner := voting[support.argmax()]]
        voting = np.flatnonzero((lengths > constants.SHORT_WINDOW) & (lengths < lengths[winner]))


def _lengths(standard: Steps, present: Bools, timescale: float) -> list[int]:
    stretch = np.median(run_lengths(present.astype(np.int64), standard.first)[present])
    longest = max(min(present.sum() / _LEAST_WINDOWS, stretch / 2), 1)
    if not timescale:
        return [2**octave for octave in range(int(math.log2(longest)) + 1)]
    # From a quarter of the ideal length, or less, to twice it.
    length = min(2 * timescale / constants.WINDOWS_A_RUN, longest)
    shortest = max(2 * round(length / 16), 1)
    return [shortest << octave for octave in range(round(math.log2(max(length / shortest, 1))) + 1)]


def most_parts(detail: float) -> int:
    return min(round(constants.MOST_PARTS * max(detail, 1)), constants.MOST_CONCEPTS)


def _divide(windows: Windows, detail: float) -> Iterator[Division]:
    cost = constants.SWITCH_COST * windows.overlap
    for parts in divisions(windows.points, windows.first, cost, most_parts(detail)):
        yield Division(windows, parts)


def _log_vote(division: Division, timescale: float, detail: float) -> float:
    windows, parts = division
    starts, ends = runs(parts, windows.first)
    count, switches = parts.max() + 1, np.count_nonzero(np.diff(parts))
    vote = constants.SEPARATION_WEIGHT * _log_separation(windows, parts)
    vote += 2 * math.log(detail) * math.log(count)
    if timescale:
        run = np.median(windows.ends[ends - 1] - windows.starts[starts])
        excess = math.log(run / timescale)
        return float(vote - max(constants.TOO_LONG * excess, -constants.TOO_SHORT * excess))
    vote -= constants.ONE_OFF_WEIGHT * (count - 1) / (switches + 1)
    return float(vote - constants.SHORT_WINDOW / windows.length)


def _log_separation(windows: Windows, parts: Ints) -> float:
    """The mean, over the windows, of the log of d' from their part to the nearest other."""
    if not parts.any():
        return math.log(_UNDIVIDED)
    points, overlap = windows.points, windows.overlap
    means, counts = means_of(points, parts), np.bincount(parts)[:, None] / overlap
    gaps, changes = means[:, None] - means, points[overlap:] - points[:-overlap]
    # Variances along the line to each other part, times the squared length of that line. A part
    # of few windows has no say in its own, and takes that from one window to the next.
    own = np.array([(points[parts == k] @ gaps[k].T).var(axis=0) for k in range(len(means))])
    noise = np.sum(gaps @ (changes.T @ changes) * gaps, axis=2) / (2 * len(changes))
    spreads = np.sqrt((counts * own + _PRIOR_WINDOWS * noise) / (counts - 1 + _PRIOR_WINDOWS))
    separations = 2 * np.sum(gaps**2, axis=2) / (spreads + spreads.T + 1e-12)
    np.fill_diagonal(separations, np.inf)
    return float(np.log(separations.min(axis=1).clip(1, 1e3))[parts].mean())


@kernel
def _agreements(labels: Ints, parts: int) -> Floats:
    """The adjusted Rand index of each two rows, over the steps that both label."""
    count, steps = labels.shape
    indices, table = np.zeros((count, count)), np.zeros((parts + 1, parts + 1))
    for a in range(count):
        for b in range(a + 1):
            table[:] = 0.0
            for t in range(steps):
                table[labels[a, t], labels[b, t]] += 1  # -1 lands in the last row or column.
            shared = both = ones = others = 0.0
            for i in range(parts):
                row = column = 0.0
                for j in range(parts):
                    both += table[i, j] * (table[i, j] - 1)
                    row, column = row + table[i, j], column + table[j, i]
                shared, ones, others = (
                    shared + row,
                    ones + row * (row - 1),
                    others + column * (column - 1),
                )
            chance = ones * others / max(shared * (shared - 1), 1.0)
            room = (ones + others) / 2 - chance
            indices[a, b] = indices[b, a] = (both - chance) / room if room > 1e-6 else 1.0
    return indices
