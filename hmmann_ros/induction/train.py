"""The states' networks. Each corrects a simpler one, so that little data gives a sound fit.

Each signal's own autoregression is corrected by all signals: that is the background's
network. Each other state corrects it in turn, with cosine units if held-out steps gain by them.
"""

from typing import NamedTuple

import numpy as np

from hmmann_ros.arrays import Floats, Ints
from hmmann_ros.constants import TAILS, UNITS
from hmmann_ros.induction.cosines import cosine_units, with_units
from hmmann_ros.induction.examples import Examples
from hmmann_ros.induction.regression import Regression, regress
from hmmann_ros.model.network import Networks, idle_networks
from hmmann_ros.model.parameters import Plasticity

_LEAST_VARIANCE = 1e-3
"""As a share of the background's, so that stillness does not make a state infallible."""
_DAMPING = 1e-3


class Trained(NamedTuple):
    networks: Networks
    fitted_variances: Floats
    """K x d: of the errors on the training steps themselves, which flatter the networks."""
    plasticity: Plasticity


def train(examples: Examples, path: Ints, states: int, signals: int) -> Trained:
    """`path` has each example's state, from 1 up."""
    inputs, random = examples.inputs.shape[1], np.random.default_rng(0)
    networks = idle_networks(states, signals, examples.targets.shape[1], UNITS)
    size = networks.readouts.shape[2]
    fitted, curvatures = networks.variances.copy(), np.zeros((states, size, size))

    def add(state: int, feed: Floats, fit: Regression) -> None:
        used = feed.shape[1]
        networks.readouts[state, :, :used] += fit.coefficients
        networks.variances[state] = student_variance(fit.held_out)
        fitted[state] = student_variance(fit.errors)
        curvatures[state, :used, :used] = feed.T @ feed / max(len(feed), 1)

    own = _autoregressions(examples, signals, networks.autoregressions)
    shared = regress(examples.inputs, examples.targets - examples.inputs @ own.T)
    networks.readouts[:, :, :inputs] = own + shared.coefficients
    add(0, examples.inputs, shared._replace(coefficients=0 * own))
    for state in range(1, states):
        part = examples._replace(targets=shared.errors).where(path == state)
        units = cosine_units(part.inputs, part.targets, 1 + signals, random)
        networks.units[state, : len(units), : 1 + signals], networks.widths[state] = (
            units,
            len(units),
        )
        feed = with_units(part.inputs, units)
        add(state, feed, _robustly(feed, part.targets))

    floor = _LEAST_VARIANCE * np.maximum(networks.variances[0], 1e-6)
    for variances in networks.variances, fitted:
        np.maximum(variances, floor, out=variances)
    preconditioners = np.asarray(np.linalg.inv(curvatures + _DAMPING * np.eye(size)), dtype=float)
    return Trained(networks, fitted, Plasticity(preconditioners, networks.variances.copy()))


def _robustly(feed: Floats, targets: Floats) -> Regression:
    """With one round of EM for Student-t errors: a step from another state must not bend it."""
    errors = regress(feed, targets).held_out
    squares = np.nansum(errors**2 / student_variance(errors), axis=1, keepdims=True)
    weights = np.sqrt((TAILS + errors.shape[1]) / (TAILS + squares)).clip(max=1)
    coefficients, errors, held_out = regress(feed * weights, targets * weights)
    return Regression(coefficients, errors / weights, held_out / weights)


def student_variance(errors: Floats) -> Floats:
    """Each column's squared Student-t scale, by EM, or 1 if it has next to no errors."""
    present = ~np.isnan(errors)
    squares, counts = np.where(present, errors, 0) ** 2, present.sum(axis=0)
    variance = squares.sum(axis=0) / np.maximum(counts, 1) + 1e-12
    for _ in range(4):
        weights = (TAILS + 1) / (TAILS + squares / variance)
        variance = (weights * squares).sum(axis=0) / np.maximum(counts, 1) + 1e-12
    return np.where(counts < 3, 1.0, variance)


def _autoregressions(examples: Examples, signals: int, out: Floats) -> Floats:
    """Fit each signal to its own past, into `out`. Returns the same as d x I readouts."""
    coefficients = np.zeros((examples.targets.shape[1], examples.inputs.shape[1]))
    for j, target in enumerate(examples.targets.T):
        own, present = [0, 1 + j, 1 + signals + j, 1 + 2 * signals + j], ~np.isnan(target)
        inputs = examples.inputs[:, own][present]
        gram = inputs.T @ inputs + 1e-4 * np.eye(len(own))
        coefficients[j, own] = out[j] = np.linalg.solve(gram, inputs.T @ target[present])
    return coefficients
