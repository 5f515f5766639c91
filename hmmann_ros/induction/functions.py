"""Find switching functions: behaviours of a few steps that differ only in their law.

These are the papers' own experiments, and no window is short enough for them. Each function is a
Bayesian regression of the next step on this one, and their number is chosen by the evidence.
"""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from hmmann_ros import constants
from hmmann_ros.arrays import Bools, Floats, Ints
from hmmann_ros.hmm.chain import description_length, runs
from hmmann_ros.hmm.viterbi import cheapest_path
from hmmann_ros.induction.kmeans import renumbered
from hmmann_ros.induction.sampling import in_stretches
from hmmann_ros.model.steps import Steps

_MOST_SIGNALS, _LEAST_STEPS, _SAMPLE = 4, 50, 1200
_HARMONICS, _LAGS = 32, 8
_STRAIGHT, _CURVED = 0.01, 0.003
"""Ridges on the values, and on a harmonic for each square of its frequency."""
_NOISE, _NOISE_STEPS = 0.003, 2
"""The prior on a function's noise."""
_SEEDS, _SEED_STEPS, _ATTEMPTS = 8, 6, 3
_SWITCH_COST = 3.5


class _Fit(NamedTuple):
    """One function, for each of d signals."""

    evidence: float
    costs: Floats
    """N: each step's negative log density, had it been left out of the fit."""
    noise: Floats
    """d: the variance."""


class _Steps(NamedTuple):
    designs: Floats
    """kinds x N x F: straight, and then curved in each one signal."""
    targets: Floats
    first: Bools

    def fit(self, own: Bools, *, costs: bool = False) -> _Fit:
        """Each signal takes the kind of function that has the most evidence."""
        inputs, targets, count = self.designs[:, own], self.targets[own], own.sum() + _NOISE_STEPS
        roots = np.linalg.cholesky(inputs.transpose(0, 2, 1) @ inputs + np.eye(inputs.shape[2]))
        fitted = np.linalg.solve(roots, inputs.transpose(0, 2, 1) @ targets)
        noise = (
            np.sum(targets**2, axis=0) - np.sum(fitted**2, axis=1) + _NOISE * _NOISE_STEPS
        ) / count
        evidence = (_NOISE_STEPS * np.log(_NOISE) - count * np.log(noise) - np.log(count)) / 2
        evidence -= np.log(np.einsum("kii->ki", roots)).sum(axis=1, keepdims=True)
        kinds, signals, total = (
            evidence.argmax(axis=0),
            np.arange(targets.shape[1]),
            np.zeros(len(own)),
        )
        for j, kind in enumerate(kinds if costs else ()):
            whitened = self.designs[kind] @ np.linalg.inv(roots[kind]).T
            leverage = np.sum(whitened**2, axis=1)
            doubt = np.where(own, 1 / np.maximum(1 - leverage, 1e-4), 1 + leverage)
            errors = (self.targets[:, j] - whitened @ fitted[kind, :, j]) * np.where(own, doubt, 1)
            variance, tails = noise[kind, j] * doubt, constants.TAILS
            total += (np.log(variance) + (tails + 1) * np.log1p(errors**2 / variance / tails)) / 2
        return _Fit(evidence[kinds, signals].sum(), total, noise[kinds, signals])

    def refine(self, path: Ints, rounds: int) -> Ints:
        for _ in range(rounds):
            costs = [self.fit(path == k, costs=True).costs for k in range(path.max() + 1)]
            before = path
            path = renumbered(cheapest_path(np.column_stack(costs), _SWITCH_COST, self.first)[0])
            if np.array_equal(path, before):
                break
        return path

    def evidence(self, path: Ints) -> float:
        fits = (self.fit(path == k).evidence for k in range(path.max() + 1))
        return sum(fits) - description_length(path)

    def merged(self, path: Ints) -> Ints:
        """With the two functions joined that lose least by it."""
        own = [self.fit(path == k).evidence for k in range(path.max() + 1)]

        def gain(pair: tuple[int, int]) -> float:
            joined = np.where(path == pair[1], pair[0], path)
            apart = own[pair[0]] + own[pair[1]]
            return self.fit(joined == pair[0]).evidence - apart - description_length(joined)

        kept, gone = max(combinations(range(len(own)), 2), key=gain)
        return self.refine(renumbered(np.where(path == gone, kept, path)), 3)


def switching_functions(standard: Steps, random: np.random.Generator) -> Ints | None:
    """T: each step's function, or -1. None unless a few of them explain the data."""
    values, predicted = standard.values, standard.predicted
    whole = ~np.isnan(values).any(axis=1)
    rows = in_stretches(np.flatnonzero(whole & np.roll(whole, 1) & ~standard.first), _SAMPLE, 4)
    if values.shape[1] > _MOST_SIGNALS or len(rows) < _LEAST_STEPS or not predicted:
        return None
    changes = values[rows] - values[rows - 1]
    if np.all(np.sum(changes[1:] * changes[:-1], axis=0) > np.sum(changes**2, axis=0) / 2):
        return None  # Over a smooth signal's step, every law is the same.
    steps = _Steps(_designs(values[rows - 1]), values[rows, :predicted], standard.first[rows])
    path = np.zeros(len(rows), dtype=np.int64)
    # A cycle can be cut into phases with a law each, but its own past predicts it as well.
    past = np.nan_to_num(values[np.maximum(rows[:, None] - np.arange(1, _LAGS), 0)]).reshape(
        len(rows), -1
    )
    errors = steps.targets - past @ np.linalg.lstsq(past, steps.targets, rcond=None)[0]
    single = np.minimum(steps.fit(path == 0).noise, errors.var(axis=0))
    for attempt in range(_ATTEMPTS):
        path = _improved(steps, path, random)
        # A switch in the noise alone leaves some state no better off.
        noises = np.array([steps.fit(path == k).noise for k in range(path.max() + 1)])
        worst = noises.max(axis=0)
        needed = constants.FUNCTION_GAIN ** (2 * min((attempt + 1) / 3, 1))
        if np.max(single / worst) < needed or not path.any():
            return None
    # Functions of a signal that only holds and jumps would be lines drawn through its levels.
    moves = np.quantile(np.abs(changes[:, :predicted]), 1 - 1 / constants.LEAST_HOLD, axis=0)
    if np.all(moves < constants.FUNCTION_NOISE * worst**0.5):
        return None
    fleeting = np.bincount(path[runs(path, steps.first)[0]]) > np.bincount(path) / 2
    if fleeting.any() or np.max(worst / noises.min(axis=0)) > constants.FUNCTION_NOISE**2:
        return None
    labels = np.full(len(values), -1)
    labels[rows] = path
    return labels


def _designs(values: Floats) -> Floats:
    """Harmonics of the angle arccot(value), scaled so that each coefficient has a unit prior."""
    count, signals = values.shape
    order = np.arange(1, _HARMONICS + 1)
    harmonics = np.cos((np.pi / 2 - np.arctan(values.T))[:, :, None] * order) / order / _CURVED**0.5
    straight = np.column_stack([np.ones(count), values]) / _STRAIGHT**0.5
    curves = np.concatenate([np.zeros((1, count, _HARMONICS)), harmonics])
    return np.concatenate([np.tile(straight, (signals + 1, 1, 1)), curves], axis=2)


def _improved(steps: _Steps, best: Ints, random: np.random.Generator) -> Ints:
    """Seed new functions on short stretches, let them grow, and merge while that gains."""
    path, top = best.copy(), steps.evidence(best)
    for start in random.integers(len(path) - _SEED_STEPS, size=max(_SEEDS - best.max(), 3)):
        path[start : start + _SEED_STEPS] = path.max() + 1
    path = steps.refine(renumbered(path), 8)
    while True:
        if (evidence := steps.evidence(path)) > top:
            best, top = path, evidence
        if path.max() < max(best.max(), 1):
            return best
        path = steps.merged(path)
