"""The final networks, each built on a humbler one so that little data still gives a sound fit.

Each signal's own autoregression is corrected by all signals: that is the non-content state's
network. Each other state corrects it in turn, with cosine units if held-out steps gain by them.
"""

from typing import NamedTuple

import numpy as np

from hmmann_ros.arrays import Floats, Ints
from hmmann_ros.induction.cosines import UNITS, cosine_units
from hmmann_ros.induction.examples import Examples
from hmmann_ros.induction.regression import Regression, regress
from hmmann_ros.model.network import TAILS, Networks, idle_networks
from hmmann_ros.model.steps import Steps

_LEAST_VARIANCE = 1e-3
"""As a share of the non-content state's, so that stillness does not make a state infallible."""


class Trained(NamedTuple):
    networks: Networks
    fitted_variances: Floats
    """K x d: of the errors on the training steps themselves, which flatter the networks."""
    curvatures: Floats
    """K x F x F: the mean outer product of what feeds each readout."""


def train(
    examples: Examples, path: Ints, states: int, standard: Steps, random: np.random.Generator
) -> Trained:
    signals, inputs = standard.values.shape[1], examples.inputs.shape[1]
    networks = idle_networks(states, signals, standard.predicted, UNITS)
    size = networks.readouts.shape[2]
    trained = Trained(networks, networks.variances.copy(), np.zeros((states, size, size)))

    def add(state: int, feed: Floats, fit: Regression) -> None:
        used = feed.shape[1]
        networks.readouts[state, :, :used] += fit.coefficients
        networks.variances[state] = student_variance(fit.held_out)
        trained.fitted_variances[state] = student_variance(fit.errors)
        trained.curvatures[state, :used, :used] = feed.T @ feed / max(len(feed), 1)

    own = _autoregressions(examples, signals, networks.humble)
    shared = regress(examples.inputs, examples.targets - examples.inputs @ own.T)
    networks.readouts[:, :, :inputs] = own + shared.coefficients
    add(0, examples.inputs, shared._replace(coefficients=0 * own))
    for state in range(1, states):
        part = examples._replace(targets=shared.errors).where(path[examples.rows] == state)
        units, hidden = cosine_units(part, standard, random)
        networks.units[state, : len(units)], networks.widths[state] = units, len(units)
        feed = np.hstack([part.inputs, hidden])
        add(state, feed, regress(feed, part.targets))

    floor = _LEAST_VARIANCE * np.maximum(networks.variances[0], 1e-6)
    for variances in networks.variances, trained.fitted_variances:
        np.maximum(variances, floor, out=variances)
    return trained


def student_variance(errors: Floats) -> Floats:
    """Each column's squared Student-t scale, by EM, or 1 if it has next to no errors."""
    present = ~np.isnan(errors)
    squares, counts = np.where(present, errors, 0) ** 2, present.sum(axis=0)
    variance = squares.sum(axis=0) / np.maximum(counts, 1) + 1e-12
    for _ in range(4):
        weights = (TAILS + 1) / (TAILS + squares / variance)
        variance = (weights * squares).sum(axis=0) / np.maximum(counts, 1) + 1e-12
    return np.where(counts < 3, 1.0, variance)


def _autoregressions(examples: Examples, signals: int, humble: Floats) -> Floats:
    """Fit each signal to its own past, into `humble`. Returns the same as d x I readouts."""
    coefficients = np.zeros((examples.targets.shape[1], examples.inputs.shape[1]))
    for j, target in enumerate(examples.targets.T):
        own, present = [0, 1 + j, 1 + signals + j, 1 + 2 * signals + j], ~np.isnan(target)
        inputs = examples.inputs[:, own][present]
        gram = inputs.T @ inputs + 1e-4 * np.eye(len(own))
        coefficients[j, own] = humble[j] = np.linalg.solve(gram, inputs.T @ target[present])
    return coefficients
