"""Keep out of the signatures what they do not need."""

from dataclasses import replace

import numpy as np

from hmmann_ros.arrays import Bools, Ints
from hmmann_ros.induction.correlation import correlation_time
from hmmann_ros.induction.division import Division
from hmmann_ros.induction.fitting import OFF, Prior
from hmmann_ros.induction.sample import reorder
from hmmann_ros.model.lens import NO_LAG

_LEAST_RUNS = 12
_WANDERING = 0.1
"""A signal that stays correlated over this share of all steps has not been seen to come back."""


def idle_inputs(division: Division) -> Bools:
    """The features that every state turned off, so that labelling need not compute them."""
    evidence = division.evidence
    signatures, _ = evidence.fit(evidence.moments(division.path))
    spreads = np.diagonal(signatures.whiteners, axis1=1, axis2=2) ** -2
    # The ridge that turns an input off swamps that input's own spread.
    return np.asarray((spreads * signatures.support[:, None] > OFF / 100).all(axis=0))


def wandering_signals(division: Division) -> Ints:
    """Those that go their own way while concepts recur, as a pose does."""
    lens, features = division.evidence.lens, division.evidence.features
    if len(features) < _LEAST_RUNS * division.mean_run:
        return lens.signal[:0]
    slow = correlation_time(features) > _WANDERING * len(features)
    has_changes = np.isin(lens.signal, lens.signal[lens.far > 0])
    return lens.signal.compress(slow & has_changes & (lens.far == NO_LAG) & (lens.harmonic == 0))


def values_of(signals: Ints, division: Division) -> Bools:
    lens = division.evidence.lens
    values: Bools = np.isin(lens.signal, signals) & (lens.far == NO_LAG)
    return values


def without(features: Bools, division: Division) -> Division:
    evidence, kept = division.evidence, np.flatnonzero(~features)
    weights, ridges, blur, coupling, charged, tails = evidence.prior
    ridges, coupling = ridges.take(kept, axis=1), coupling[np.ix_(kept, kept)]
    prior = Prior(weights[kept], ridges, blur[kept], coupling, charged[kept], tails)
    lens, seen = reorder(evidence.lens, evidence.features, kept)
    return division._replace(evidence=replace(evidence, lens=lens, features=seen, prior=prior))
