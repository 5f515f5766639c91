"""How differently recordings move: the Kullback-Leibler rate between their HMMs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hmmann_ros.arrays import Bools, Floats, Ints
from hmmann_ros.errors import HmmannError
from hmmann_ros.hmm.chain import normalised, sticky_chain
from hmmann_ros.hmm.filter import forward
from hmmann_ros.hmm.hierarchy import Hierarchy, Level, fit_hierarchy
from hmmann_ros.model.steps import Series, gather
from hmmann_ros.structure.directions import clusters, quantise

_LEAST_STEPS = 10
_STATES = 8
_GROUP = 4  # More signals than this are compared in groups, lest one that differs be lost.
_SLIGHT, _MARKED = 0.012, 0.1  # Differences, in nats a step.
_POOLED_TRUST = 20.0  # Steps. The pooled model also keeps every probability above zero.


class Comparison(NamedTuple):
    distances: Floats
    """N x N, symmetric, in nats a step."""

    @property
    def nearest(self) -> Ints:
        """The index of each recording's nearest neighbour."""
        nearest: Ints = (self.distances + np.diag(np.full(len(self.distances), np.inf))).argmin(1)
        return nearest

    @property
    def remoteness(self) -> Floats:
        """Each recording's median distance to the others."""
        return np.sort(self.distances, axis=1)[:, len(self.distances) // 2]

    @property
    def outliers(self) -> Ints:
        """Those that are far more remote than most, farthest first."""
        remoteness = self.remoteness
        usual = float(np.median(remoteness))
        spread = float(np.median(np.abs(remoteness - usual)))
        marked = float(np.clip(_MARKED, usual / 4, 0.6 * usual))
        limit = usual + max(6 * spread, marked, _SLIGHT)
        return np.argsort(-remoteness)[: np.count_nonzero(remoteness > limit)]


def compare(recordings: Sequence[Series], *, seed: int = 0) -> Comparison:
    """Each recording is a T x d array, or a list of them for its experiences. NaN is missing."""
    parts = [gather(recording) for recording in recordings]
    lengths = [len(part.first) for part in parts]
    if len(parts) < 2:
        raise HmmannError("There is nothing to compare with. Give at least two recordings.")
    if min(lengths) < _LEAST_STEPS:
        raise HmmannError(
            f"Recording {np.argmin(lengths) + 1} has {min(lengths)} steps, and a comparison needs "
            f"{_LEAST_STEPS}. Leave it out."
        )
    width, *others = {part.predicted for part in parts}
    if others or not width:
        raise HmmannError("The recordings differ in their number of signals. Give each the same.")

    rng = np.random.default_rng(seed)
    first = np.concatenate([part.first for part in parts])
    experiences = np.split(np.vstack([part.values for part in parts]), np.flatnonzero(first)[1:])
    owner = np.repeat(np.arange(len(parts)), lengths)
    rates = np.zeros((len(parts), len(parts)))
    for group in np.array_split(np.arange(width), -(-width // _GROUP)):
        symbols, directions = quantise([experience[:, group] for experience in experiences], rng)
        pooled = fit_hierarchy(_guess(directions, rng), symbols, first, iterations=8, trust=1.0)
        rates += _rates(pooled, symbols, first, owner)
    # Juang and Rabiner's rate: how much better a recording's own model explains it than another's.
    divergences = np.diag(rates)[:, None] - rates
    return Comparison(np.maximum(divergences + divergences.T, 0) / 2)


def _rates(pooled: Hierarchy, symbols: Ints, first: Bools, owner: Ints) -> Floats:
    """N x N: the log-likelihood a step of recording i under the model of j.

    Every model starts from the pooled one, so they differ by their data and not by their luck.
    """
    lengths, columns = np.bincount(owner), []
    for j in range(len(lengths)):
        own = owner == j
        fitted = fit_hierarchy(pooled, symbols[own], first[own], iterations=3, trust=_POOLED_TRUST)
        hmm = fitted.flattened()
        densities = forward(hmm.chain, hmm.log_likelihoods(symbols), first).log_densities
        columns.append(np.bincount(owner, densities) / lengths)
    return np.column_stack(columns)


def _guess(directions: Floats, rng: np.random.Generator) -> Hierarchy:
    """A flat HMM in which each state keeps to one side of the sphere of directions."""
    sides = clusters(directions, _STATES, rng)
    closeness = np.exp(-4 * np.square(sides[:, None] - directions).sum(axis=2))
    emissions = normalised(np.pad(closeness, ((0, 0), (0, 1))) + 0.01)
    none = np.zeros(len(sides))
    return Hierarchy(
        (Level(none.astype(np.int64), *sticky_chain(len(sides), 0.8), none),), emissions
    )
