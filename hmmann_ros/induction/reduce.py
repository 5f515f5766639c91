"""From many states to the concepts that are worth telling apart."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from hmmann_ros.arrays import Floats, Ints
from hmmann_ros.induction.evidence import Evidence
from hmmann_ros.induction.lineage import overlap

_LOYALTY = 0.6
_PATIENCE = 3
"""Removals that are tried past the best path so far."""


def reduce(evidence: Evidence, path: Ints, detail: float) -> tuple[Ints, float]:
    """Take states away one by one, and return the path whose evidence most exceeds its price.

    Given enough steps, any difference is significant. So the price grows with the data, as the
    evidence does: a concept with a share f of the steps costs in proportion to the root of f.
    Halving a large concept is dear, and keeping a rare, distinct one is cheap.

    Users rely on known concepts, so each step that leaves one adds to the price.
    """
    price = evidence.temperament.price / detail**2 * _contrast(evidence, path) * len(path)

    def value(path: Ints) -> float:
        shared = overlap(path, evidence.known)[1:]
        moved = (shared.sum() - shared.max(axis=1).sum()) / len(path)
        size = np.sqrt(np.bincount(path) / len(path)).sum()
        return evidence.score(path) - price * float(size + _LOYALTY * moved)

    best, top = path, value(path)
    while path.max() + _PATIENCE > best.max() and (fewer := list(_removals(evidence, path))):
        path = max((evidence.refine(candidate, 2) for candidate in fewer), key=evidence.score)
        if (worth := value(path)) >= top:
            best, top = path, worth
    best = evidence.refine(best, 3)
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


def _removals(evidence: Evidence, path: Ints) -> Iterator[Ints]:
    """The two likeliest merges, and the path without the state that is missed least."""
    states = path.max() + 1
    merges = {(i, j): np.where(path == j, i, path) for i, j in combinations(range(states), 2)}
    merges = {pair: merged for pair, merged in merges.items() if evidence.allows(path, merged)}
    if not merges:
        return
    moments, (a, b), merged = evidence.moments(path), np.transpose([*merges]), [*merges.values()]
    worth = evidence.fit(moments)[1]
    gains = evidence.fit(moments[a] + moments[b])[1] - worth[a] - worth[b]
    gains -= [evidence.path_cost(candidate) for candidate in merged]
    yield from (merged[n] for n in np.argsort(-gains)[:2])

    table = evidence.table(path)
    others = np.delete(table, _losses(table).argmin(), axis=1)
    if evidence.allows(path, fewer := evidence.decode(others, evidence.switch_cost(path, states))):
        yield fewer


def _losses(table: Floats) -> Floats:
    """For each state, what its steps would lose in their second best."""
    ranked = np.sort(table, axis=1)
    margins = ranked[:, -1] - ranked[:, -2]
    return np.bincount(table.argmax(axis=1), margins, table.shape[1]).astype(float)
