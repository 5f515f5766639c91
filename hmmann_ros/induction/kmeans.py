"""k-means for points that follow each other in time: a switch of cluster has a cost."""

from collections.abc import Iterator

import numpy as np

from hmmann_ros.arrays import Bools, Floats, Ints
from hmmann_ros.compiled import kernel
from hmmann_ros.hmm.viterbi import cheapest_path

_ROUNDS = 6


def means_of(points: Floats, labels: Ints) -> Floats:
    """A row for each label from 0 up."""
    members = (labels == np.arange(labels.max() + 1)[:, None]).astype(float)
    return np.asarray(members @ points / np.maximum(members.sum(axis=1, keepdims=True), 1))


def renumbered(labels: Ints) -> Ints:
    """From 0 up without gaps, in their order. -1 is no label, and stays."""
    used = np.bincount(labels + 1)[1:] > 0
    return np.append(np.cumsum(used) - 1, -1)[labels]


def residual(points: Floats, labels: Ints) -> float:
    """The mean squared distance from a point to its cluster's mean."""
    return float(np.sum((points - means_of(points, labels)[labels]) ** 2) / len(points))


def divisions(points: Floats, first: Bools, switch_cost: float, most: int) -> Iterator[Ints]:
    """Into one cluster, then two, up to `most`, each time cutting the one that gains most.

    `switch_cost` is in units of the residual.
    """
    parts = np.zeros(len(points), dtype=np.int64)
    yield parts
    for _ in range(1, most):
        cost = switch_cost * residual(points, parts)
        members = [np.flatnonzero(parts == k) for k in range(parts.max() + 1)]
        gains, sides = zip(*(bisect(points[m], first[m], cost) for m in members), strict=True)
        if not gains[best := int(np.argmax(gains))]:
            return
        parts = parts.copy()
        parts[members[best][sides[best]]] = len(members)
        parts = renumbered(refine(points, parts, first, cost)[0])
        yield parts


def bisect(points: Floats, first: Bools, switch_cost: float) -> tuple[float, Bools]:
    """The best cut in two, from each of the two principal axes: its gain, and one of its sides."""
    points = points - points.mean(axis=0)
    scatter = points.T @ points
    best, side = 0.0, np.zeros(len(points), dtype=bool)
    for axis in np.linalg.eigh(scatter)[1].T[-2:]:
        halves, cost = refine(points, (points @ axis > 0).astype(np.int64), first, switch_cost)
        if 0 < halves.sum() < len(halves) and (gain := np.trace(scatter) - cost) > best:
            best, side = gain, halves == 1
    return best, side


@kernel
def refine(points: Floats, labels: Ints, first: Bools, switch_cost: float) -> tuple[Ints, float]:
    """Viterbi training of the clusters' means. Returns the labels and their cost."""
    (count, width), clusters, cost = points.shape, 0, 0.0
    for t in range(count):
        clusters = max(clusters, labels[t] + 1)
    distances = np.empty((count, clusters))
    for _ in range(_ROUNDS):
        means, sizes = np.zeros((clusters, width)), np.zeros(clusters)
        for t in range(count):
            sizes[labels[t]] += 1
            for j in range(width):
                means[labels[t], j] += points[t, j]
        for k in range(clusters):
            for j in range(width):
                means[k, j] = means[k, j] / sizes[k] if sizes[k] else 1e9
        for t in range(count):
            for k in range(clusters):
                distance = 0.0
                for j in range(width):
                    distance += (points[t, j] - means[k, j]) ** 2
                distances[t, k] = distance
        before, moved = labels, 0
        labels, cost = cheapest_path(distances, switch_cost, first)
        for t in range(count):
            moved += labels[t] != before[t]
        if not moved:
            break
    return labels, cost
