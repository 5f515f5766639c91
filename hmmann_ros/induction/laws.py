"""The lens for switching functions: each state is a network that predicts the next change.

The networks share a fixed bank of cosine units, so that training one is a linear regression.
Their likelihood can be believed in full, but only if it leaves nothing but noise.
"""

import numpy as np

from hmmann_ros.arrays import Floats, Ints
from hmmann_ros.induction.correlation import correlation_time, windows
from hmmann_ros.induction.evidence import Evidence, Temperament
from hmmann_ros.induction.fitting import OFF, Prior
from hmmann_ros.induction.sample import breaks, normalise, plain_lens, sample_rows
from hmmann_ros.model.lens import NO_LAG, Lens
from hmmann_ros.model.steps import Steps

TEMPERAMENT = Temperament(reluctance=1.0, least_run=2.5, sway=1e6, attempts=6, price=0.012)
_LEAST_ROWS = 40
_MOST_SIGNALS, _MOST_CURVED_SIGNALS = 12, 5
_ROWS_PER_SIGNAL = 100
_HARMONICS, _MOST_BANKS = 32, 2
_KINDS = (
    (1.0, OFF, OFF),  # gently linear
    (0.01, OFF, OFF),  # steeply linear
    (0.01, 0.1, OFF),  # with memory
    (0.01, OFF, 1.0),  # curved a little
    (0.01, OFF, 0.01),  # curved a lot
)
"""Ridges on the values, the lags and the cosines. Each state takes the kind that suits it."""
_SMOOTH = 1.6
"""The correlation time of changes that are oversampled."""


def laws(standard: Steps, signals: Ints, known: Ints, strata: Ints) -> Evidence | None:
    """None if the signals are too many, or too patchy to be sampled step by step."""
    predicted = signals[signals < standard.predicted]
    if len(signals) > _MOST_SIGNALS or not len(predicted):
        return None
    values = [(j, 1, NO_LAG, 0) for j in signals]
    changes = [(j, 0, 1, 0) for j in predicted]
    lags = [(j, lag, lag + 1, 0) for j in predicted for lag in (1, 2)]

    def seen(columns: list[tuple[int, int, int, int]]) -> Floats:
        return plain_lens(columns).features(standard.values, standard.first, rows)

    # More signals mean more coefficients, and so more steps to pay for each state.
    rows = sample_rows(standard, 1, 400 * (4 + len(signals)), strata)
    sampled = len(rows)
    rows = rows[~np.isnan(seen(values + changes)).any(axis=1)]
    if len(rows) < max(_LEAST_ROWS, _ROWS_PER_SIGNAL * (len(signals) - 1), sampled / 2):
        return None
    targets = seen(changes)[:, 1:]

    # Over a smooth signal's step, any law is as good as straight.
    smooth = np.median(correlation_time(windows(targets, 8))) > _SMOOTH
    curved = signals[:0] if smooth or len(signals) > _MOST_CURVED_SIGNALS else signals
    banks = [[(j, 1, NO_LAG, n + 1) for n in range(_HARMONICS)] for j in curved]
    linear = _misfit(seen(values), targets)
    gains = np.array([(linear - _misfit(seen(values + bank), targets)).max() for bank in banks])
    useful = [banks[j] for j in np.argsort(-gains)[:_MOST_BANKS] if gains[j] > 1.2 * _HARMONICS]
    columns = values + lags + [unit for bank in useful for unit in bank] + changes
    lens, features = normalise(plain_lens(columns), np.nan_to_num(seen(columns)))
    first, prior = breaks(standard, rows, 1), _prior(lens, len(changes))
    return Evidence(lens, 1, rows, first, known[rows], features, prior, TEMPERAMENT)


def _prior(lens: Lens, targets: int) -> Prior:
    is_target = np.arange(len(lens.signal)) >= len(lens.signal) - targets
    is_lag, is_cosine = lens.far > 1, lens.harmonic > 0
    is_value = (lens.near == 1) & (lens.far == NO_LAG)
    roughness = (lens.harmonic / 4) ** 2
    ridges = [
        np.select(
            [is_target, is_lag, is_cosine, is_value], [0.001, lag, cosine * roughness, value], 0.01
        )
        for value, lag, cosine in _KINDS
        if cosine == OFF or is_cosine.any()
    ]
    weights, coupling = is_target.astype(float), np.ones((len(is_lag), len(is_lag)))
    charged = np.ones(len(is_lag), dtype=bool)
    return Prior(weights, np.array(ridges), 3e-5 * weights, coupling, charged, tails=7.0)


def _misfit(inputs: Floats, targets: Floats) -> Floats:
    """Each target's negative log-likelihood under one linear regression."""
    gram = inputs.T @ inputs + 1e-6 * np.eye(inputs.shape[1])
    errors = targets - inputs @ np.linalg.solve(gram, inputs.T @ targets)
    misfit: Floats = len(targets) / 2 * np.log(errors.var(axis=0) + 1e-4 * targets.var() + 1e-12)
    return misfit
