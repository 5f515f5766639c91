import itertools

import numpy as np
import pytest

from hmmann_ros.hmm.baum_welch import DiscreteHmm, baum_welch, smooth
from hmmann_ros.hmm.chain import Chain, count_transitions, first_steps, runs
from hmmann_ros.hmm.filter import forward
from hmmann_ros.hmm.viterbi import viterbi

STATES = 3


def random_chain(rng):
    return Chain(rng.dirichlet(np.ones(STATES)), rng.dirichlet(np.ones(STATES), STATES))


def all_paths(chain, table, first):
    paths = np.array(list(itertools.product(range(STATES), repeat=len(table))))
    moves = np.where(first, chain.start[paths], chain.transitions[np.roll(paths, 1, 1), paths])
    return paths, (moves * np.exp(table[np.arange(len(table)), paths])).prod(axis=1)


@pytest.fixture(params=[[7], [3, 4], [1, 1, 5]])
def case(request):
    rng = np.random.default_rng(len(request.param))
    return random_chain(rng), 2 * rng.normal(size=(7, STATES)), first_steps(request.param)


def test_filter_agrees_with_enumeration(case):
    chain, table, first = case
    filtered = forward(chain, table, first)
    for t in range(1, len(table) + 1):
        paths, weights = all_paths(chain, table[:t], first[:t])
        expected = np.bincount(paths[:, -1], weights) / weights.sum()
        assert filtered.probabilities[t - 1] == pytest.approx(expected)
        assert filtered.log_densities[:t].sum() == pytest.approx(np.log(weights.sum()))


def test_viterbi_agrees_with_enumeration(case):
    paths, weights = all_paths(*case)
    decoded = viterbi(*case)
    assert list(decoded.path) == list(paths[weights.argmax()])
    assert decoded.log_probability == pytest.approx(np.log(weights.max()))


def test_smoother_agrees_with_enumeration(case):
    paths, weights = all_paths(*case)
    weights /= weights.sum()
    smoothed = smooth(*case)
    marginals = np.array([np.bincount(column, weights) for column in paths.T])
    counts = np.array([count_transitions(path, case[2], STATES) for path in paths])
    assert smoothed.probabilities == pytest.approx(marginals)
    assert smoothed.transitions == pytest.approx(np.tensordot(weights, counts, 1))


def test_filter_survives_a_step_that_no_state_explains():
    table = np.array([[0.0, -1e9, -1e9], [-np.inf] * 3, [-1e9, -1e9, -1e8]])
    filtered = forward(random_chain(np.random.default_rng(0)), table, first_steps([3]))
    assert filtered.probabilities.sum(axis=1) == pytest.approx(1)
    assert filtered.probabilities[2, 2] == 1


def test_baum_welch_agrees_with_hmmlearn():
    peer = pytest.importorskip("hmmlearn.hmm").CategoricalHMM(STATES, n_iter=8, init_params="")
    rng = np.random.default_rng(0)
    start = DiscreteHmm(random_chain(rng), rng.dirichlet(np.ones(4), STATES))
    symbols, lengths = np.repeat(rng.integers(4, size=100), 3), [120, 180]
    peer.startprob_, peer.transmat_ = start.chain
    peer.emissionprob_ = start.emissions
    peer.fit(symbols[:, None], lengths)

    fitted, log_likelihood = baum_welch(start, symbols, first_steps(lengths), iterations=8)
    assert fitted.chain.start == pytest.approx(peer.startprob_)
    assert fitted.chain.transitions == pytest.approx(peer.transmat_)
    assert fitted.emissions == pytest.approx(peer.emissionprob_)
    assert log_likelihood == pytest.approx(peer.score(symbols[:, None], lengths))


def test_runs_end_at_the_break_between_experiences():
    starts, ends = runs(np.array([0, 0, 1, 1, 1]), first_steps([3, 0, 2]))
    assert (list(starts), list(ends)) == ([0, 2, 3], [2, 3, 5])
