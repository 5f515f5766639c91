"""Choose the bank of filters for some signals, and average its features over windows."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from hmmann_ros import constants
from hmmann_ros.arrays import Floats, Ints
from hmmann_ros.compiled import kernel
from hmmann_ros.induction.sampling import evenly, in_stretches
from hmmann_ros.model.features import BOUND, FilterBank, respond
from hmmann_ros.model.steps import Steps

MOST_SIGNALS = 32
_MOST_TAPS = 7
_SAMPLE = 2000
_STEEPNESS = 2.0
"""A feature goes from one bound to the other within half of its filter's usual size."""


class Filter(NamedTuple):
    signals: list[int]
    lags: list[int]
    weights: list[float]
    threshold: float


def telling_signals(standard: Steps) -> Ints:
    """Those that vary. Of too many, those that vary most over time and least from step to step."""
    values = np.nan_to_num(
        standard.at(in_stretches(np.flatnonzero(standard.seen), 5 * _SAMPLE)).values
    )
    varying = np.flatnonzero((np.abs(standard.values) > 1e-6).any(axis=0))
    traits = np.stack([values, np.abs(values)])[:, :, varying]
    traits -= traits.mean(axis=1, keepdims=True)
    persistence = (traits[:, 1:] * traits[:, :-1]).mean(axis=1).sum(axis=0)
    # In that order, predicted ones first, so that ties do not go by the order of the columns.
    chosen = varying[np.argsort(-persistence)[:MOST_SIGNALS]]
    return chosen[np.argsort(chosen >= standard.predicted, kind="stable")]


def kinship(standard: Steps, signals: Ints) -> Floats:
    """signals x signals: how far two of them move at the same times, whichever way."""
    values = standard.values[in_stretches(np.flatnonzero(standard.seen), 5 * _SAMPLE)][:, signals]
    motion = np.abs(np.nan_to_num(np.diff(values, axis=0)))
    motion = (motion - motion.mean(axis=0)) / (motion.std(axis=0) + 1e-9)
    return np.asarray(np.abs(motion.T @ motion) - 2 * len(motion) * np.eye(len(signals)))


def choose_bank(standard: Steps, signals: Ints, random: np.random.Generator) -> FilterBank:
    """Every signal gets the same filters, so that their order does not matter.

    Thresholds are drawn in units of a filter's mean size, or for a level in standard units.
    """
    rows = evenly(np.flatnonzero(standard.seen), _SAMPLE)
    filters = [level for j in signals for level in _levels(j, standard.values[rows, j])]
    left, right = np.triu_indices(len(signals), 1)
    closest = np.argsort(-kinship(standard, signals)[left, right])[: constants.PAIRS]
    for span in (2**octave for octave in range(1, constants.LONGEST_FILTER.bit_length())):
        shapes = list(_shapes(span, constants.FILTERS // max(len(signals), 1), random))
        filters += [
            shape._replace(signals=[j] * len(shape.lags)) for j in signals for shape in shapes
        ]
        for pair in closest:
            filters += _joint(signals[left[pair]], signals[right[pair]], span // 2)
    filters.sort(key=lambda each: max(each.lags))
    bank = bank_of(filters)
    plain = bank._replace(thresholds=0 * bank.thresholds)
    responses = np.abs(window_means(plain, standard, rows, 1, bound=np.inf))
    sizes = np.nansum(responses, axis=0) / np.maximum((responses >= 0).sum(axis=0), 1)
    gains = _STEEPNESS / np.where(bank.spans > 0, sizes + 1e-6, 1.0)
    return bank._replace(
        thresholds=_STEEPNESS * bank.thresholds,
        weights=bank.weights * gains.repeat(np.diff(bank.taps)),
    )


def bank_of(filters: list[Filter]) -> FilterBank:
    return FilterBank(
        np.array([max(each.lags) for each in filters], dtype=np.int64),
        np.array([each.threshold for each in filters], dtype=float),
        np.cumsum([0, *(len(each.lags) for each in filters)], dtype=np.int64),
        np.array([j for each in filters for j in each.signals], dtype=np.int64),
        np.array([lag for each in filters for lag in each.lags], dtype=np.int64),
        np.array([weight for each in filters for weight in each.weights], dtype=float),
    )


def _levels(signal: int, values: Floats) -> Iterator[Filter]:
    low, high = np.quantile(np.nan_to_num(values), [0.01, 0.99])
    for share in (np.arange(constants.LEVELS) + 0.5) / constants.LEVELS:
        yield Filter([signal], [0], [1.0], low + share * (high - low))


def _shapes(span: int, count: int, random: np.random.Generator) -> Iterator[Filter]:
    """Rising, falling, and bending either way. Then random zero-mean shapes, up to `count`."""
    for side in -1.0, 1.0:
        yield Filter([], [0, span // 2], [1, -1], side)
        yield Filter([], [0, span // 2, span], [1, -2, 1], side)
    for _ in range(count - 4):
        length = round(span * 2 ** random.uniform(-0.5, 0.5))
        weights = random.normal(size=random.integers(2, min(_MOST_TAPS, length + 1) + 1))
        lags = np.linspace(0, length, len(weights)).round()
        yield Filter(
            [], lags.tolist(), (weights - weights.mean()).tolist(), random.uniform(-1.5, 1.5)
        )


def _joint(one: int, other: int, gap: int) -> Iterator[Filter]:
    """Two signals' changes, added and subtracted, in step and with either one leading."""
    for (a, b), sign in product([(0, 0), (0, gap), (gap, 0)], [1, -1]):
        yield Filter([one, one, other, other], [a, a + gap, b, b + gap], [1, -1, sign, -sign], 1.0)


def window_means(
    bank: FilterBank, standard: Steps, lasts: Ints, length: int, *, bound: float = BOUND
) -> Floats:
    """N x F: over the `length` steps up to each of `lasts`, or those of them in its experience.

    NaN where a feature was missing throughout.
    """
    offsets = evenly(np.arange(length), max(40_000 // max(len(lasts), 1), 16))
    means = np.zeros((len(lasts), len(bank.spans)))
    _average(bank, standard.values, lasts, standard.ages[lasts], offsets, bound, means)
    return means


@kernel
def _average(
    bank: FilterBank,
    values: Floats,
    lasts: Ints,
    ages: Ints,
    offsets: Ints,
    bound: float,
    out: Floats,
) -> None:
    features, counts = np.empty(out.shape[1]), np.empty(out.shape[1])
    for n in range(len(lasts)):
        counts[:] = 0.0
        for offset in offsets:
            respond(bank, values, lasts[n] - offset, ages[n] - offset, bound, features)
            for f in range(len(features)):
                present = features[f] == features[f]
                out[n, f] += features[f] if present else 0.0
                counts[f] += present
        for f in range(len(features)):
            out[n, f] /= counts[f]
