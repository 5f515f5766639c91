import numpy as np
import pytest

from hmmann_ros.hmm.chain import first_steps, normalised
from hmmann_ros.hmm.filter import forward
from hmmann_ros.hmm.hierarchy import Hierarchy, fit_hierarchy, level_from_counts

SHAPES = [[[0, 0]], [[0, 0], [0, 0, 1, 1, 1]], [[0, 0], [0, 1, 1], [0, 0, 1, 2, 2]]]


def random_hierarchy(parents, rng, symbols=3):
    levels = []
    for depth, parent in enumerate(map(np.array, parents)):
        n = len(parent)
        moves = rng.random((n, n)) * np.equal.outer(parent, parent)
        levels.append(level_from_counts(parent, rng.random(n), moves, rng.random(n) * (depth > 0)))
    return Hierarchy(tuple(levels), normalised(rng.random((n, symbols))))


def log_likelihood(hierarchy, symbols, first):
    flat = hierarchy.flattened()
    return forward(flat.chain, flat.log_likelihoods(symbols), first).log_densities.sum()


def enumerated(hierarchy, symbols):
    """Sum over every way of activating states, by the recursive definition of the model."""
    levels, emissions = hierarchy

    def activate(depth, parent, rest):
        children = np.flatnonzero(levels[depth].parent == parent)
        return sum(levels[depth].start[i] * perform(depth, i, rest) for i in children)

    def perform(depth, state, rest):
        if depth + 1 < len(levels):
            return activate(depth + 1, state, rest)
        return emissions[state, rest[0]] * (leave(depth, state, rest[1:]) if rest[1:] else 1.0)

    def leave(depth, state, rest):
        parent, _, moves, finish = levels[depth]
        onward = sum(p * perform(depth, j, rest) for j, p in enumerate(moves[state]) if p)
        return onward + (finish[state] * leave(depth - 1, parent[state], rest) if depth else 0.0)

    return activate(0, 0, symbols)


@pytest.mark.parametrize("parents", SHAPES)
@pytest.mark.parametrize("seed", range(3))
def test_likelihood_agrees_with_enumeration(parents, seed):
    rng = np.random.default_rng(seed)
    hierarchy, symbols = random_hierarchy(parents, rng), rng.integers(3, size=4)
    expected = np.log(enumerated(hierarchy, symbols.tolist()))
    assert log_likelihood(hierarchy, symbols, first_steps([4])) == pytest.approx(expected)


@pytest.mark.parametrize("parents", SHAPES)
def test_each_round_of_em_raises_the_likelihood_and_keeps_the_tree(parents):
    rng = np.random.default_rng(0)
    guess, first = random_hierarchy(parents, rng), first_steps([100, 50, 150])
    symbols = np.where(rng.random(300) < 0.8, np.arange(300) % 3, rng.integers(-1, 3, 300))
    fits = [fit_hierarchy(guess, symbols, first, iterations=n, trust=1e-9) for n in range(12)]
    assert np.all(np.diff([log_likelihood(fit, symbols, first) for fit in fits]) > 0)
    assert fits[-1].flattened().chain.transitions.sum(axis=1) == pytest.approx(1)
    for before, after in zip(guess.levels, fits[-1].levels, strict=True):
        assert np.array_equal(before.moves > 0, after.moves > 0)
