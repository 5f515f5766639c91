import itertools

import numpy as np
import pytest
from scipy.stats import norm
from sklearn.metrics import adjusted_rand_score

import hmmann_ros
from benchmarks.functions import two_functions
from hmmann_ros.hmm.chain import Chain
from hmmann_ros.induction.standardise import measure_scaling
from hmmann_ros.model.steps import gather
from hmmann_ros.paper.algorithms import INITIAL, Induction
from hmmann_ros.paper.points import Points
from hmmann_ros.paper.states import State


def induction(y, given=None):
    steps = gather(y, given)
    return Induction(
        Points.of(steps, measure_scaling(steps), patience=10), np.random.default_rng(0)
    )


def test_it_can_repeat_the_papers_first_experiment():
    """The method often ends in a local optimum, so only some draws come out as in the paper."""
    scores = []
    for y, truth in map(two_functions, range(12)):
        model = hmmann_ros.fit(y, method="paper")
        scores.append(adjusted_rand_score(truth, model.segment(y).concept))
    assert max(scores) > 0.85
    assert np.mean(scores) > 0.3


def test_reduced_support_keeps_to_the_commoner_function():
    random = np.random.default_rng(0)
    u, rare = random.uniform(-1, 1, 300), random.random(300) < 0.25
    y = np.roll(u, 1) + 3 * rare + random.normal(0, 0.05, 300)
    run = induction(y, u)
    everything = np.arange(len(run.points.rows))
    _, support = run.reduced_support(everything, 0 * everything)
    assert not rare[run.points.rows[support]].any()
    assert len(support) > 150


def test_run_decoding_agrees_with_enumeration():
    run = induction(np.random.default_rng(1).normal(size=10))
    points, random = run.points, run.random
    states = [State.untrained(INITIAL, points, random) for _ in range(2)]
    for state in states:
        state.units[:, -1], state.readout[:] = 0.1, random.normal(size=state.readout.shape)
    chain = Chain(np.array([0.4, 0.6]), np.array([[0.7, 0.3], [0.4, 0.6]]))

    def log_likelihood(path):
        total = np.log(chain.start[path[0]]) + np.log(chain.transitions[path[:-1], path[1:]]).sum()
        for t, k in enumerate(path):
            if t == 0 or k != path[t - 1]:
                hidden = np.zeros(INITIAL.units)
            hidden = np.cos(states[k].units @ [*points.windows[-1, t], *hidden])
            expected = states[k].readout @ [*points.windows[-1, t], *hidden]
            total += norm.logpdf(points.targets[t] - expected).sum()
        return total

    best = max(itertools.product(range(2), repeat=len(points.rows)), key=log_likelihood)
    decoded = run.best_runs(states, chain)
    assert len(set(best)) == 2
    assert tuple(decoded.path) == best
    assert decoded.log_probability == pytest.approx(log_likelihood(best), abs=0.01)


def test_reduction_joins_networks_that_take_turns():
    run = induction(two_functions(0)[0])
    later = np.arange(len(run.points.rows)) // 64 % 2
    path = 1 + 2 * later + run.random.integers(2, size=len(later))
    assert adjusted_rand_score(later, run.patterns(path, symbols=5)) == 1


def test_one_seed_gives_one_model_which_saves_and_tracks(tmp_path):
    y, _ = two_functions(1)
    model = hmmann_ros.fit(y, method="paper")
    hmmann_ros.fit(y, method="paper").save(tmp_path / "paper.npz")
    tracker, labels = hmmann_ros.load(tmp_path / "paper.npz").tracker(), model.segment(y)
    np.testing.assert_array_equal([tracker.step(now).prediction for now in y], labels.prediction)


def test_the_model_predicts_with_the_cosine_units_that_were_trained():
    random = np.random.default_rng(0)
    u = random.uniform(-1, 1, 400)
    y = np.cos(3 * np.roll(u, 1)) + random.normal(0, 0.02, 400)
    prediction = hmmann_ros.fit(y, u, method="paper").segment(y, u).prediction[:-1, 0]
    assert np.median(np.abs(y[1:] - prediction)) < 0.03


@pytest.mark.parametrize("kind", ["constant", "short", "gaps"])
def test_awkward_data_gives_a_model(kind):
    y = np.random.default_rng(0).normal(size=(10 if kind == "short" else 120, 2))
    if kind == "constant":
        y[:] = 3
    if kind == "gaps":
        y[::11, 0] = y[40:60] = np.nan
    labels = hmmann_ros.fit([y, y[:5]], method="paper").segment(y)
    assert np.isfinite(labels.prediction[-1]).all()
    assert np.isfinite(labels.confidence).all()
