"""A state of the paper's model: a small recurrent cosine network, and its noise."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from hmmann_ros.arrays import Floats, Ints
from hmmann_ros.paper.network import change, hidden_units
from hmmann_ros.paper.points import DEPTH, Points

LEAST_VARIANCE = 1e-4
"""Of a signal's mean squared change."""
_FEEDBACK = 0.3
"""The bound on a recurrent weight, so that the start of a run fades within DEPTH steps."""
_RIDGE = 1e-3
_MOST_DESCENTS, _LEAST_GAIN = 100, 2e-4


class Architecture(NamedTuple):
    hidden: int
    state: int
    """Cosine units whose activity is fed back at the next step."""
    frequency: float
    """The size of the input weights before training."""

    @property
    def units(self) -> int:
        return self.hidden + self.state


class State(NamedTuple):
    units: Floats
    """H x (1 + S + H), with the state units last. The non-content state has none."""
    feedback: Floats
    """H: the bound on the weights from each unit's previous activity."""
    readout: Floats
    """d x (1 + S + H)"""
    variances: Floats

    @classmethod
    def non_content(cls, points: Points) -> State:
        """A normal density on the values: it expects each to return to its mean."""
        inputs, predicted = points.windows.shape[2], len(points.pace)
        readout = -np.eye(predicted, inputs, k=1) / points.pace[:, None]
        return cls(np.zeros((0, inputs)), np.zeros(0), readout, 1 / points.pace**2)

    @classmethod
    def untrained(cls, shape: Architecture, points: Points, random: np.random.Generator) -> State:
        count, inputs, predicted = shape.units, points.windows.shape[2], len(points.pace)
        phases = random.uniform(-math.pi, math.pi, (count, 1))
        weights = random.normal(0, shape.frequency / math.sqrt(inputs), (count, inputs - 1))
        units = np.hstack([phases, weights, np.zeros((count, count))])
        feedback = np.repeat([0, _FEEDBACK], [shape.hidden, shape.state])
        return cls(units, feedback, np.zeros((predicted, inputs + count)), np.ones(predicted))

    @property
    def least_support(self) -> int:
        """With fewer points a network could fit their noise, and its variances would vanish."""
        return 2 * len(self.readout.T)

    def trained(self, points: Points, support: Ints, ages: Ints) -> State:
        """The network, and then the variances of equation 3."""
        if len(support) < self.least_support:
            return self
        windows, targets = _restarted(points, support, ages[support]), points.targets[support]
        if len(self.units):
            state = _descend(self, windows, torch.from_numpy(targets))
        else:
            readout = self.readout.copy()
            readout[:, 0] += _mean(self._residuals(windows, targets), axis=0)
            state = self._replace(readout=readout)
        variances = _mean(state._residuals(windows, targets) ** 2, axis=0)
        return state._replace(variances=np.maximum(variances, LEAST_VARIANCE))

    def errors(self, points: Points, chosen: Ints, ages: Ints) -> Floats:
        """Each chosen point's mean squared error."""
        windows = _restarted(points, chosen, ages[chosen])
        return _mean(self._residuals(windows, points.targets[chosen]) ** 2, axis=1)

    def log_densities(self, points: Points) -> Floats:
        """N x DEPTH: equation 1 for each point, as the first of a run, the second, and so on."""
        table = np.empty((len(points.rows), DEPTH))
        windows = _restarted(points, slice(None), np.full(len(table), DEPTH))
        for age in range(DEPTH):
            squares = self._residuals(windows[-1 - age :], points.targets) ** 2 / self.variances
            table[:, age] = -np.nansum(squares + np.log(2 * math.pi * self.variances), axis=1) / 2
        return table

    def _residuals(self, windows: Tensor, targets: Floats) -> Floats:
        hidden = _activity(torch.from_numpy(self.units), windows)
        expected = change(torch.from_numpy(self.readout), windows[-1, :, 1:], hidden)
        residuals: Floats = targets - expected.numpy()
        return residuals


def _restarted(points: Points, chosen: Ints | slice, ages: Ints) -> Tensor:
    """The points' windows, led by an input that is 1, and the others 0, before the run began."""
    before = (np.arange(DEPTH, 0, -1)[:, None] > ages)[:, :, None]
    return torch.from_numpy(np.dstack([before, points.windows[:, chosen] * ~before]))


def _activity(units: Tensor, windows: Tensor) -> Tensor:
    """The leading input holds every unit at rest: cos(pi / 2) is 0."""
    return hidden_units(torch.nn.functional.pad(units, (1, 0), value=math.pi / 2), windows)[0]


def _descend(state: State, windows: Tensor, targets: Tensor) -> State:
    """Gradient descent on the normalised error, at a rate that follows its surface.

    The output weights are linear, so at each step they are set to their best values at once.
    """
    inputs, present, targets = windows[-1, :, 1:], ~targets.isnan(), targets.nan_to_num()
    counted = (present[:, :1] if present.all() else present).T[:, None].double()
    ridge = _RIDGE * torch.eye(state.readout.shape[1], dtype=torch.float64)
    bounds = torch.from_numpy(np.append(np.full(inputs.shape[1], np.inf), state.feedback))
    precisions = torch.from_numpy(1 / state.variances)

    def evaluate(units: Tensor) -> tuple[Tensor, Tensor]:
        hidden = _activity(units.requires_grad_(), windows)
        feed = torch.cat([inputs, hidden.detach()], dim=1)
        grams = (feed.T * counted) @ feed + ridge
        readout = torch.linalg.solve(grams, (targets.T @ feed)[:, :, None])[:, :, 0]
        squares = ((targets - change(readout, inputs, hidden)) * present).square().sum(dim=0)
        return (squares + _RIDGE * readout.square().sum(dim=1)) @ precisions, readout

    units, rate = torch.tensor(state.units), 0.3
    error, readout = evaluate(units)
    (slope,) = torch.autograd.grad(error, units)
    for _ in range(_MOST_DESCENTS):
        uphill = slope * (bounds > 0)
        trial = (units.detach() - rate * uphill / (uphill.norm() + 1e-30)).clamp(-bounds, bounds)
        trial_error, trial_readout = evaluate(trial)
        gain = (error - trial_error).item()
        if gain > 0:
            units, error, readout = trial, trial_error, trial_readout
            (slope,) = torch.autograd.grad(error, units)
        if abs(gain) <= _LEAST_GAIN * error.item():
            break
        rate *= 1.3 if gain > 0 else 0.4
    return state._replace(units=units.detach().numpy(), readout=readout.numpy())


def _mean(values: Floats, axis: int) -> Floats:
    """Of those that are present, or 0."""
    mean: Floats = np.nansum(values, axis) / np.maximum(np.sum(~np.isnan(values), axis), 1)
    return mean
