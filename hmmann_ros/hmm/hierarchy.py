"""The hierarchical HMM of Fine, Singer and Tishby (1998), at any depth.

Each state of a level runs a chain of states on the level below, until that chain finishes. Only
the lowest level emits. As Murphy and Paskin (2001) showed, that is one flat HMM over the lowest
level's states, so inference is linear in time.
"""

from typing import NamedTuple

import numpy as np

from hmmann_ros.arrays import Bools, Floats, Ints
from hmmann_ros.hmm.baum_welch import DiscreteHmm, smooth
from hmmann_ros.hmm.chain import Chain, normalised


class Level(NamedTuple):
    parent: Ints
    """N: the state on the level above that each state belongs to. All 0 on the top level."""
    start: Floats
    """N: the probability that its parent begins with this state."""
    moves: Floats
    """N x N: the probability that its sibling j follows i."""
    finish: Floats
    """N: the rest of that row, for handing control back to the parent. All 0 on the top level."""


class Hierarchy(NamedTuple):
    levels: tuple[Level, ...]
    """From the top down."""
    emissions: Floats
    """K x M: the distribution over symbols of each state on the lowest level."""

    def flattened(self) -> DiscreteHmm:
        return DiscreteHmm(_flat_chains(self.levels)[-1], self.emissions)


def level_from_counts(parent: Ints, start: Floats, moves: Floats, finish: Floats) -> Level:
    """Scale counts, or any weights, to probabilities."""
    leaving = normalised(np.column_stack([moves, finish]))
    return Level(
        parent, start / np.bincount(parent, start)[parent], leaving[:, :-1], leaving[:, -1]
    )


def fit_hierarchy(
    guess: Hierarchy, symbols: Ints, first: Bools, *, iterations: int, trust: float = 1e-3
) -> Hierarchy:
    """Improve `guess` by EM. Each of its distributions counts as `trust` observations."""
    hierarchy = guess
    for _ in range(iterations):
        chains = _flat_chains(hierarchy.levels)
        table = DiscreteHmm(chains[-1], hierarchy.emissions).log_likelihoods(symbols)
        probabilities, pairs, _ = smooth(chains[-1], table, first)
        bins = guess.emissions.shape[1] + 1  # The first collects the missing steps.
        seen = np.array([np.bincount(symbols + 1, p, bins)[1:] for p in probabilities.T])

        # A transition that was no move between siblings was one on the level above.
        starts = probabilities[first].sum(axis=0)
        levels: list[Level] = []
        for level, prior, chain in reversed(
            list(zip(hierarchy.levels, guess.levels, chains, strict=True))
        ):
            moves = pairs * (level.moves / np.maximum(chain.transitions, 1e-300))
            above = np.maximum(pairs - moves, 0)
            counts = (starts + above.sum(axis=0), moves, above.sum(axis=1))
            weights = (n + trust * p for n, p in zip(counts, prior[1:], strict=True))
            levels.insert(0, level_from_counts(level.parent, *weights))
            children = np.eye(level.parent.max() + 1)[level.parent]
            starts, pairs = starts @ children, children.T @ above @ children
        hierarchy = Hierarchy(tuple(levels), normalised(seen + trust * guess.emissions))
    return hierarchy


def _flat_chains(levels: tuple[Level, ...]) -> list[Chain]:
    """For each level, how its states follow each other by way of any level above."""
    chains = [Chain(np.ones(1), np.ones((1, 1)))]
    for parent, start, moves, finish in levels:
        above = chains[-1]
        handed_over = np.outer(finish, start) * above.transitions[np.ix_(parent, parent)]
        chains.append(Chain(above.start[parent] * start, moves + handed_over))
    return chains[1:]
