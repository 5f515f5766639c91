import numpy as np
import pytest
from scipy.special import softmax

from hmmann_ros.hmm.chain import Chain, first_steps
from hmmann_ros.hmm.filter import forward
from hmmann_ros.hmm.rmle import ascend, score_step, start_recursion


def test_score_agrees_with_finite_differences():
    rng = np.random.default_rng(0)
    steps, start = rng.normal(size=25), np.full(3, 1 / 3)
    blocks = rng.normal(size=(3, 4))  # A mean and three logits for each state.

    def log_densities(blocks):
        chain = Chain(start, softmax(blocks[:, 1:], axis=1))
        table = -0.5 * (steps[:, None] - blocks[:, 0]) ** 2
        return forward(chain, table, first_steps([len(steps)])).log_densities

    nudges = 1e-6 * np.eye(blocks.size).reshape(-1, *blocks.shape)
    expected = [(log_densities(blocks + n) - log_densities(blocks - n)) / 2e-6 for n in nudges]

    recursion, transitions = start_recursion(start, 1), softmax(blocks[:, 1:], axis=1)
    for value, gradient in zip(steps, np.transpose(expected), strict=True):
        error = value - blocks[:, 0]
        score_step(recursion, transitions, -0.5 * error**2, error[:, None])
        assert recursion.score.ravel() == pytest.approx(gradient, abs=1e-7)


def test_converges_to_the_true_parameters_from_a_wrong_start():
    rng = np.random.default_rng(1)
    true_means, leave = np.array([-1.0, 1.5]), [0.05, 0.2]
    means, transitions = np.array([-0.2, 0.3]), np.full((2, 2), 0.5)
    recursion, state = start_recursion(np.full(2, 0.5), 1), 0
    for t in range(60_000):
        state ^= rng.random() < leave[state]
        error = true_means[state] + rng.normal() - means
        score_step(recursion, transitions, -0.5 * error**2, error[:, None])
        step_size = (t + 500) ** -0.7
        means += step_size * recursion.score[:, 0]
        for row, score in zip(transitions, recursion.score, strict=True):
            ascend(row, score[1:], step_size, 1e-6)
    assert means == pytest.approx(true_means, abs=0.07)
    assert [transitions[0, 1], transitions[1, 0]] == pytest.approx(leave, abs=0.025)
