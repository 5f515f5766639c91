"""Train cosine units in torch, by damped Gauss-Newton steps with the readout solved exactly."""

from typing import NamedTuple

import torch
from torch import Tensor

from hmmann_ros.arrays import Floats
from hmmann_ros.induction.examples import Examples
from hmmann_ros.model.network_torch import change, hidden_units

DEPTH = 4
"""Steps that recurrence is unrolled for."""
_ITERATIONS = 8
_RIDGE = 0.01
_FEEDBACK = 0.6
"""The most that a unit's recurrent weights may add up to, so that its past fades within DEPTH."""


class _Fit(NamedTuple):
    units: Tensor
    feed: Tensor
    features: Tensor
    factor: Tensor
    readout: Tensor
    errors: Tensor
    loss: float


def activity(units: Floats, windows: Floats) -> Floats:
    return hidden_units(torch.from_numpy(units), torch.from_numpy(windows))[0].numpy()


def polish(start: Floats, windows: Floats, examples: Examples, recurrent: bool) -> Floats:
    history, inputs, targets = map(torch.from_numpy, (windows, examples.inputs, examples.targets))
    direct = history.shape[2]
    free = start.shape[1] if recurrent else direct

    def fit(units: Tensor) -> _Fit:
        hidden, feed = hidden_units(units, history)
        features = torch.cat([inputs, hidden], dim=1)
        factor = torch.linalg.cholesky(features.T @ features + _RIDGE * _eye(features.shape[1]))
        readout = torch.cholesky_solve(features.T @ targets, factor).T
        errors = targets - change(readout, inputs, hidden)
        loss = errors.square().sum() + _RIDGE * readout.square().sum()
        return _Fit(units, feed, features, factor, readout, errors, float(loss))

    best, damping = fit(torch.from_numpy(start)), 0.01
    for _ in range(_ITERATIONS):
        units = best.units.clone()
        units[:, :free] += _step(best, free, damping)
        feedback = units[:, direct:].abs().sum(dim=1, keepdim=True)
        units[:, direct:] /= (feedback / _FEEDBACK).clamp(min=1)
        trial = fit(units)
        best, damping = (trial, damping / 3) if trial.loss < best.loss else (best, damping * 10)
    return best.units.numpy()


def _step(fit: _Fit, free: int, damping: float) -> Tensor:
    """For each unit's first `free` weights. The previous step's activity counts as given."""
    count = len(fit.units)
    slopes = -torch.sin(fit.feed @ fit.units.T)
    jacobian = (slopes[:, :, None] * fit.feed[:, None, :free]).flatten(1)
    # The readout will make up for whatever the features can already express.
    jacobian -= fit.features @ torch.cholesky_solve(fit.features.T @ jacobian, fit.factor)
    outgoing = fit.readout[:, -count:].repeat_interleave(free, dim=1)
    curvature = (jacobian.T @ jacobian) * (outgoing.T @ outgoing)
    gradient = ((fit.errors.T @ jacobian) * outgoing).sum(dim=0)
    curvature += (damping * curvature.diagonal().mean() + 1e-9) * _eye(len(gradient))
    step: Tensor = torch.linalg.solve(curvature, gradient)
    return step.reshape(count, free)


def _eye(size: int) -> Tensor:
    return torch.eye(size, dtype=torch.float64)
