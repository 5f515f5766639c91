"""Make a model's outputs mean what they say, by running it on the steps that it was fitted to."""

from functools import cache

import numpy as np

from hmmann_ros import constants
from hmmann_ros.arrays import Floats, Ints
from hmmann_ros.hmm.baum_welch import smooth
from hmmann_ros.hmm.chain import Chain, normalised, steps_ahead
from hmmann_ros.hmm.filter import forward
from hmmann_ros.model.network import LAGS
from hmmann_ros.model.parameters import Labelling
from hmmann_ros.model.steps import Steps
from hmmann_ros.model.surprise import UNCALIBRATED, Calibration

_LEAST_TAIL = 10
"""Steps that must lie beyond a quantile for it to be believed."""
_CHANCE_BIAS = 10.0
"""The squared bias that noise alone reaches in about 1 step in 100."""
_OCTAVES, _WIDEST_BOUND = 12, 16.0
_DOUBT = 0.01
"""The share of the labels that may be wrong."""


def calibrate_labels(
    labelling: Labelling, chain: Chain, scores: Floats, labels: Ints, steps: Steps
) -> Labelling:
    """The weights and the bound under which the live filter finds `labels` likeliest.

    That is a proper score, so confidence is then a probability. `scores` is T x 2 x C, and `chain`
    is over concepts.
    """
    chain = Chain(normalised(chain.start[1:]), normalised(chain.transitions[1:, 1:]))
    if len(chain.start) == 1:
        return labelling
    rows, scores = (
        np.flatnonzero(labels > 0),
        np.ascontiguousarray(scores[:, :, 1:].transpose(1, 2, 0)),
    )

    def settings(octaves: tuple[int, ...]) -> tuple[float, float, float]:
        return 0.5 ** octaves[0], 0.5 ** octaves[1], _WIDEST_BOUND * 0.5 ** octaves[2]

    def table(octaves: tuple[int, ...]) -> Floats:
        network, discriminant, bound = settings(octaves)
        total = network * scores[0] + discriminant * scores[1]
        return np.asarray(np.maximum(total - total.max(axis=0), -bound).T)

    @cache
    def log_score(octaves: tuple[int, ...]) -> float:
        chances = forward(chain, table(octaves), steps.first).probabilities
        return float(np.log(chances[rows, labels[rows] - 1] + _DOUBT).mean())

    moves = np.array([(1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 0), (3, 0, 0), (0, 3, 0)])
    best, before = (3, 2, 1), None
    while best != before:
        near = (best + np.vstack([0 * moves[:1], moves, -moves])).clip(0, _OCTAVES)
        before, best = best, max(map(tuple, near.tolist()), key=log_score)

    path = smooth(chain, table(best), steps.first).probabilities.argmax(axis=1) + 1

    def agreement(delay: int) -> int:
        return int(np.count_nonzero(path[steps_ahead(delay, steps.first)] == labels))

    delay = max([0, *(2**octave for octave in range(_OCTAVES))], key=agreement)
    return Labelling(*settings(best), delay, labelling.patience)


def familiar_limit(distances: Floats) -> float:
    """It takes several steps to be unfamiliar, so the spikes at switches do not set the limit."""
    lasting = np.min([np.roll(distances, lag) for lag in range(LAGS)], axis=0)
    return max(constants.FAMILIAR * float(np.quantile(lasting, 0.99)), constants.LEAST_LIMIT)


def calibrate_surprise(misses: Floats, biases: Floats) -> Calibration:
    """Put surprise on its scale: 2 is one step in a hundred, on any robot."""
    if len(misses) < 4 * _LEAST_TAIL:
        return UNCALIBRATED
    highest = np.log10(len(misses) / _LEAST_TAIL)
    surprises = np.linspace(0, highest, 12)
    knots = np.quantile(misses, 1 - 10**-surprises) + 1e-9 * surprises
    # Past the data the tail is exponential, but not so steep that errors which were all but nil
    # make any error astonishing.
    excess = np.sort(misses)[-_LEAST_TAIL:] - knots[-1]
    rise = max(np.log(10) * excess.mean(), 0.1)
    # A bias is to add few alarms by chance: one that 1 step in 100 shows is a surprise of 1.
    bias_weight = 1 / max(float(np.quantile(biases, 0.99)), _CHANCE_BIAS)
    return Calibration(
        np.append(knots, knots[-1] + rise), np.append(surprises, highest + 1), bias_weight
    )
