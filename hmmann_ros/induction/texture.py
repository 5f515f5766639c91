"""The lens for real sensors: where the signals are, how they move, and how they go together.

No small model explains such data, and its likelihood would take every detail for a new state. So
each feature counts only as often as it brings independent news. One that holds its level and
jumps counts at every step; one that glides or drifts counts once in many.
"""

from dataclasses import replace

import numpy as np

from hmmann_ros.arrays import Floats, Ints
from hmmann_ros.hmm.chain import runs
from hmmann_ros.induction.correlation import correlation_time, windows
from hmmann_ros.induction.evidence import Evidence, Temperament
from hmmann_ros.induction.fitting import Prior
from hmmann_ros.induction.levels import bend_levels
from hmmann_ros.induction.sample import breaks, normalise, plain_lens, reorder, sample_rows
from hmmann_ros.model.lens import NO_LAG, Lens
from hmmann_ros.model.steps import Steps

TEMPERAMENT = Temperament(reluctance=2.0, least_run=5, sway=0.5, attempts=2, price=0.09)
_WINDOW, _SPIKE_WINDOW = 10, 16
_CHANGE_WEIGHT = 0.7
"""A change straddles two steps. Where they belong to different states, the present one wins."""
_VALUE_BLUR, _CHANGE_BLUR = 0.012, 0.001
"""Shares of a feature's variance. Quiet and very quiet are not different behaviours."""
_COUPLING = 0.7
"""Below 1, so that a shift counts for more when many signals show it."""


def texture(standard: Steps, signals: Ints, stride: int, known: Ints) -> Evidence:
    predicted = signals[signals < standard.predicted]
    values = [(j, 0, NO_LAG, 0) for j in signals]
    lens = plain_lens(values + [(j, 0, stride, 0) for j in predicted])
    rows = sample_rows(standard, stride, most_rows(signals), known)

    def seen_through(lens: Lens) -> Floats:
        return _filled(lens.features(standard.values, standard.first, rows))

    lens = bend_levels(lens, seen_through(lens), standard.predicted)
    lens, features = normalise(lens, _despiked(seen_through(lens)))

    # Fast features come first, so that drift cannot explain them away.
    is_change = lens.far > 0
    order = np.lexsort((correlation_time(features), is_change))
    lens, features = reorder(lens, features, order)

    weights = np.where(is_change, _CHANGE_WEIGHT, 1) / local_time(features)
    blur = np.where(is_change, _CHANGE_BLUR, _VALUE_BLUR)
    ridges = np.full((1, len(order)), 0.5)
    weights[0], blur[0], ridges[0, 0] = 0, 0, 0.01
    coupling = np.where(lens.signal[:, None] == lens.signal, 1.0, _COUPLING)
    prior = Prior(weights, ridges, blur, coupling, charged=weights == 0, tails=3.0)
    first = breaks(standard, rows, stride)
    return Evidence(lens, stride, rows, first, known[rows], features, prior, TEMPERAMENT)


def most_rows(signals: Ints) -> int:
    """The more signals, the more each step tells and costs."""
    return int(np.clip(60_000 // len(signals), 2000, 6000))


def discount_drift(evidence: Evidence, path: Ints) -> Evidence:
    """Lower the weight of features that wander within the runs of a fine path."""
    starts, ends = runs(path, evidence.first)
    longest = np.argsort(starts - ends)[:60]
    starts, ends = starts[longest], ends[longest]
    times = [correlation_time(evidence.features[a:b]) for a, b in zip(starts, ends, strict=True)]
    time = np.exp(np.average(np.log(times), axis=0, weights=ends - starts))
    weights = np.minimum(evidence.prior.weights, 1 / time)
    return replace(evidence, prior=evidence.prior._replace(weights=weights))


def local_time(features: Floats) -> Floats:
    """Each feature's correlation time within a regime, before any regime is known.

    Most short windows hold no switch, so a low quantile over them ignores the switches. A window
    cuts the time short, the more the longer it is; the power undoes that.
    """
    times = correlation_time(windows(features, _WINDOW))
    return np.asarray(np.quantile(times, 0.3, axis=0) ** 2.3)


def _filled(features: Floats) -> Floats:
    """Fill each gap with the values before it, mirrored: a held value would look like rest."""
    for column in features.T:
        missing = np.isnan(column)
        if missing.all():
            column[:] = 0
        elif missing.any():
            steps = np.arange(len(column))
            depth = steps - np.maximum.accumulate(np.where(missing, -1, steps))
            sources = np.abs(np.cumsum(~missing) - depth) % np.count_nonzero(~missing)
            column[missing] = column[~missing][sources[missing]]
    return features


def _despiked(features: Floats) -> Floats:
    """Pull in the one or two values of a window that stand far out from the rest of it."""
    blocks = windows(features, _SPIKE_WINDOW)
    middle = np.median(blocks, axis=0)
    reach = 2.5 * np.sort(np.abs(blocks - middle), axis=0)[-3] + 0.3 * features.std(axis=0)
    window = np.minimum(np.arange(len(features)) // _SPIKE_WINDOW, len(middle) - 1)
    return features.clip((middle - reach)[window], (middle + reach)[window])
