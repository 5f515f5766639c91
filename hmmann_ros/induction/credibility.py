"""How far a division's likelihood can be believed: only if it leaves nothing but noise."""

import numpy as np

from hmmann_ros.arrays import Floats, Ints
from hmmann_ros.induction.correlation import correlation_time, running_sum
from hmmann_ros.induction.evidence import Evidence

CREDIBLE = 0.5
_WHITE = 1.6
"""The correlation time of errors that no longer pass for noise."""
_TREND = 300
"""Steps over which drift is taken out of the errors."""
_DITHER = 0.3
"""In spreads. Errors far below the spread that a state allows for are none."""


def credibility(evidence: Evidence, path: Ints) -> float:
    """1 if neither the errors nor their sizes say anything of the next ones, falling to 0."""
    errors = evidence.errors(path)[:, evidence.prior.weights > 0]
    errors += np.random.default_rng(0).normal(0, _DITHER, errors.shape)
    for state in range(path.max() + 1):
        own = errors[path == state]
        own -= _trend(own)  # A sensor's slow drift does not make a law wrong.
        errors[path == state] = own / (_trend(np.abs(own)) + 1e-6)
    errors = errors.clip(-4, 4)
    time = (correlation_time(errors) + correlation_time(np.abs(errors))).max() / 2
    chance = 3 / np.sqrt(len(path))
    return float(np.interp(time - chance, [1, _WHITE], [1, 0]))


def _trend(series: Floats) -> Floats:
    return running_sum(series, _TREND) / running_sum(np.ones((len(series), 1)), _TREND)
