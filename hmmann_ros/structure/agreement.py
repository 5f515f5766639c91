"""How well one labelling of steps agrees with another."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hmmann_ros.arrays import Ints


def confusion(rows: NDArray[Any], columns: NDArray[Any]) -> tuple[list[Any], list[Any], Ints]:
    """The values of each labelling, in order, and how many steps have each pair of them."""
    (left, i), (top, j) = (np.unique(each, return_inverse=True) for each in (rows, columns))
    counts = np.bincount(i * len(top) + j, minlength=len(left) * len(top))
    return left.tolist(), top.tolist(), counts.reshape(len(left), len(top))


def adjusted_rand_index(counts: Ints) -> float:
    """Hubert and Arabie's, from a confusion table: 1 for the same grouping, and 0 by chance."""
    both, left, top, pairs = (
        float(np.sum(n * (n - 1.0))) for n in (counts, counts.sum(1), counts.sum(0), counts.sum())
    )
    if both == left == top:
        return 1.0
    chance = left * top / pairs
    return (both - chance) / ((left + top) / 2 - chance)
