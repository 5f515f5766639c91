from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import lfilter
from support.series import cart

import hmmann_ros
from hmmann_ros import constants
from hmmann_ros.model.steps import gather
from hmmann_ros.online.adaptation import Adapter


def adapted(model, y, u=None, sizes=(0.004,)):
    steps, adapter = gather(y, u), Adapter(model)
    for rows, size in zip(np.array_split(np.arange(len(y)), len(sizes)), sizes, strict=True):
        adapter.learn(steps.values[rows], steps.first[rows], size)
    return adapter.applied_to(model)


def test_converges_to_the_true_network_from_a_wrong_start(monkeypatch):
    monkeypatch.setattr(constants, "MOST_STATES", 1)
    y = lfilter([1], [1, -0.7], np.random.default_rng(0).normal(size=(40_000, 1)), axis=0)
    model = hmmann_ros.fit(y[:2000])
    networks = model.parameters.networks
    wrong = networks._replace(readouts=-networks.readouts, variances=networks.variances * 8)
    wrong = replace(model, parameters=model.parameters._replace(networks=wrong))

    learned = adapted(wrong, y, sizes=0.01 * np.minimum(3 / np.arange(1, 201), 1))
    networks, scaling = learned.parameters.networks, learned.parameters.scaling
    assert networks.readouts[1, 0, 1:4] == pytest.approx([-0.3 / scaling.pace[0], 0, 0], abs=0.03)
    # The Student-t scale that best fits Gaussian noise is 0.88 of its standard deviation.
    spread = np.sqrt(networks.variances[1, 0]) * scaling.pace[0] * scaling.scale[0]
    assert spread == pytest.approx(0.88, abs=0.05)


def test_follows_a_changed_gain_without_touching_the_model_it_started_from():
    y, u, _ = cart(0, 3000)
    model = hmmann_ros.fit(y, u)
    before = model.parameters.networks.readouts.copy()
    y, u, _ = cart(1, 9000)
    y *= np.linspace(1, 1.5, len(y))[:, None]

    def error(model):
        return np.median(np.abs(y[1:] - model.segment(y, u).prediction[:-1])[-1000:])

    assert error(adapted(model, y, u)) < 0.9 * error(model)
    assert np.array_equal(model.parameters.networks.readouts, before)


def test_garbage_does_not_poison_the_model():
    y, u, _ = cart(0, 3000)
    model, random = hmmann_ros.fit(y, u), np.random.default_rng(0)
    spoiled = y.copy()
    for value in np.nan, np.inf, 1e300, -1e50, 1e6, 3:
        spoiled[random.random(y.shape) < 0.01] = value
    fresh, commands, _ = cart(1, 1000)
    errors = [
        np.median(np.abs(fresh[1:] - each.segment(fresh, commands).prediction[:-1]))
        for each in (model, adapted(model, spoiled, u))
    ]
    assert errors[1] < 1.2 * errors[0]
