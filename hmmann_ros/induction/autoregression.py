"""Test a division step by step, with an autoregression of each signal in each part.

Windows can cut any series into parts that differ: noise, drift or a random walk too. Real parts
also differ in how one step leads to the next, and that shows exactly where they meet.
"""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from hmmann_ros import constants
from hmmann_ros.arrays import Floats, Ints
from hmmann_ros.hmm.chain import description_length, run_ages, run_lengths
from hmmann_ros.hmm.viterbi import cheapest_path
from hmmann_ros.induction.kmeans import renumbered
from hmmann_ros.induction.sampling import evenly
from hmmann_ros.model.steps import Steps

_SAMPLE = 10_000
_MEMORIES = (8, 64, 512)
"""Means over this many steps let a single autoregression follow drift."""
_LEAST_SCALE = 1e-3
_SWITCH_COST = 10.0


def alike_merged(standard: Steps, partners: Ints, labels: Ints) -> Ints:
    """With any two parts joined unless they differ. -1 is no part."""
    different: set[tuple[int, int]] = set()
    while True:
        for pair in combinations(np.unique(labels[labels >= 0]).tolist(), 2):
            if pair in different:
                continue
            if not _differ(standard, partners, labels, pair):
                labels = np.where(labels == pair[1], pair[0], labels)
                different = {each for each in different if not set(each) & set(pair)}
                break
            different.add(pair)
        else:
            return renumbered(labels)


def _differ(standard: Steps, partners: Ints, labels: Ints, pair: tuple[int, int]) -> bool:
    """Whether an autoregression for each part saves more than it takes to describe them."""
    both = np.flatnonzero(np.isin(labels, pair))
    rows = evenly(both, _SAMPLE)
    apart = labels[labels >= 0]
    needed = description_length(apart) - description_length(
        np.where(apart == pair[1], pair[0], apart)
    )
    needed *= len(rows) / len(both)
    for inputs, targets in _examples(standard, partners, rows, _MEMORIES):
        size = inputs.shape[1] + 1
        # One autoregression for both parts may also have a trend, which is no switch.
        trending = np.column_stack([inputs, rows / len(labels)])
        gain = _costs(trending, targets, trending, targets).sum() + constants.PARAMETER_COST * size
        for own in (labels[rows] == k for k in pair):
            gain -= _costs(inputs[own], targets[own], inputs[own], targets[own]).sum()
            gain -= constants.PARAMETER_COST * size * (1 + size / max(own.sum() - size, 1))
        # Of many signals, one gains by chance.
        if (needed := needed - max(gain - np.log(len(partners)), 0)) < 0:
            return True
    return False


def sharpened(standard: Steps, partners: Ints, labels: Ints, reach: int) -> Ints:
    """With each switch moved, by up to `reach` steps, to where the autoregressions put it."""
    ages, lengths = run_ages(labels, standard.first), run_lengths(labels, standard.first)
    depths, parts = np.minimum(ages, lengths - 1 - ages), range(labels.max() + 1)
    inner = depths >= np.minimum(reach, lengths // 3)
    taught = [evenly(np.flatnonzero(inner & (labels == k)), _SAMPLE // len(parts)) for k in parts]
    rows = np.flatnonzero((labels >= 0) & (depths < reach))
    costs, bounds = np.zeros((len(labels), len(parts))), np.cumsum([len(rows), *map(len, taught)])
    for inputs, targets in _examples(standard, partners, np.concatenate([rows, *taught]), ()):
        for k in parts:
            own, edge = slice(bounds[k], bounds[k + 1]), slice(len(rows))
            costs[rows, k] += _costs(inputs[own], targets[own], inputs[edge], targets[edge])
    for k in parts:
        totals = np.pad(np.cumsum(labels == k), (reach + 1, 0))
        totals = np.pad(totals, (0, reach), "edge")
        near = totals[2 * reach + 1 :] > totals[: -2 * reach - 1]
        costs[~near & (labels >= 0), k] = 1e9
    path = cheapest_path(costs, _SWITCH_COST, standard.first | (labels < 0))[0]
    return np.where(labels >= 0, path, -1)


def _examples(
    standard: Steps, partners: Ints, rows: Ints, memories: tuple[int, ...]
) -> Iterator[tuple[Floats, Floats]]:
    """For each signal: its own past and its partner's present, and then its value or NaN."""
    before = [np.maximum(rows - lag, 0) for lag in range(4)]
    unbroken = standard.ages[rows] >= 3
    for j, partner in enumerate(partners):
        now, *past = (standard.values[steps, j] for steps in before)
        inputs = [np.ones(len(rows)), *past, np.abs(past[0] - past[1])]
        if partner != j:
            inputs += [standard.values[steps, partner] for steps in before[:2]]
        if memories:
            signal = standard.values[:, j]
            sums = np.pad(
                np.cumsum([np.nan_to_num(signal), ~np.isnan(signal)], axis=1), ((0, 0), (1, 0))
            )
            for total, count in (
                sums[:, rows] - sums[:, np.maximum(rows - n, 0)] for n in memories
            ):
                inputs.append(total / np.maximum(count, 1))
        table = np.column_stack(inputs)
        yield np.nan_to_num(table), np.where(unbroken & ~np.isnan(table).any(axis=1), now, np.nan)


def _costs(inputs: Floats, targets: Floats, tested: Floats, outcomes: Floats) -> Floats:
    """Fit the first two, and give the others' negative log Laplace density, or 0 where missing."""
    inputs, targets = inputs[~np.isnan(targets)], targets[~np.isnan(targets)]
    weighted = inputs.T
    for _ in range(3):  # Towards least absolute errors.
        gram = weighted @ inputs
        gram += 1e-9 * (1 + gram.trace()) * np.eye(len(gram))
        coefficients = np.linalg.solve(gram, weighted @ targets)
        errors = targets - inputs @ coefficients
        weighted = inputs.T / (
            np.abs(errors) + np.abs(errors).sum() / max(4 * len(errors), 1) + 1e-6
        )
    scale = np.abs(errors).sum() / max(len(errors), 1) + _LEAST_SCALE
    return np.asarray(
        np.nan_to_num(np.abs(outcomes - tested @ coefficients) / scale + np.log(scale))
    )
