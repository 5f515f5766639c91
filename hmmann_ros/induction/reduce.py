"""From many states to the concepts that are worth telling apart."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from hmmann_ros.arrays import Floats, Ints
from hmmann_ros.induction.evidence import Evidence

_LOYALTY = 1.0


def reduce(evidence: Evidence, path: Ints, known: Ints, detail: float) -> tuple[Ints, float]:
    """Take states away one by one, and return the path whose evidence most exceeds its price.

    Given enough steps, any difference is significant. So the price grows with the data, as the
    evidence does: a concept with a share f of the steps costs in proportion to the root of f.
    Halving a large concept is dear, and keeping a rare, distinct one is cheap.

    `known` is each step's present concept, or 0. Two of those are never merged, and a step
    that leaves its concept adds to the price, since users rely on it.
    """
    price = evidence.temperament.price / detail**2 * _contrast(evidence, path) * len(path)

    def value(path: Ints) -> float:
        moved = np.count_nonzero((known > 0) & (path != _heirs(path, known)[known])) / len(path)
        size = np.sqrt(np.bincount(path) / len(path)).sum()
        return evidence.score(path) - price * float(size + _LOYALTY * moved)

    ladder = [path]
    while fewer := [evidence.refine(p, 2) for p in _removals(evidence, ladder[-1], known)]:
        ladder.append(max(fewer, key=evidence.score))
    best = evidence.refine(max(reversed(ladder), key=value), 3)
    return best, value(best)


def _contrast(evidence: Evidence, path: Ints) -> float:
    """How much the features differ between states. One of noise adds next to nothing.

    The more features differ, the more ways there are to find a difference, so breadth adds too.
    """
    moments = evidence.moments(path)
    together, apart = evidence.fit(moments.sum(axis=0)[None])[0], evidence.fit(moments)[0]
    gains = np.average(apart.offsets, axis=0, weights=apart.support) - together.offsets[0]
    weights = apart.weights[apart.inputs :]
    gains = np.maximum(gains[apart.inputs :], 0) / weights
    breadth = np.sum(gains / (gains + 0.1))
    return float(weights @ np.sqrt(gains) * breadth**0.25)


def _removals(evidence: Evidence, path: Ints, known: Ints) -> Iterator[Ints]:
    """The two likeliest merges, and the path without the state that is missed least."""
    states = path.max() + 1
    heirs = set(_heirs(path, known)[np.unique(known[known > 0])])
    pairs = [pair for pair in combinations(range(states), 2) if not heirs.issuperset(pair)]
    if not pairs:
        return
    moments, (a, b) = evidence.moments(path), np.transpose(pairs)
    worth = evidence.fit(moments)[1]
    merged = [np.where(path == j, i, path) for i, j in pairs]
    gains = evidence.fit(moments[a] + moments[b])[1] - worth[a] - worth[b]
    gains -= [evidence.path_cost(candidate) for candidate in merged]
    yield from (merged[n] for n in np.argsort(-gains)[:2])

    table = evidence.table(path)
    losses = _losses(table)
    losses[list(heirs)] = np.inf
    others = np.delete(table, losses.argmin(), axis=1)
    yield evidence.decode(others, evidence.switch_cost(path, states))


def _heirs(path: Ints, known: Ints) -> Ints:
    """For each id in `known`, the state that holds most of its steps."""
    states = path.max() + 1
    counts = np.bincount(known * states + path, minlength=(known.max() + 1) * states)
    heirs: Ints = counts.reshape(-1, states).argmax(axis=1)
    return heirs


def _losses(table: Floats) -> Floats:
    """For each state, what its steps would lose in their second best."""
    ranked = np.sort(table, axis=1)
    return np.bincount(table.argmax(axis=1), ranked[:, -1] - ranked[:, -2], table.shape[1])
