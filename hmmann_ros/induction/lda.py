"""Fit the discriminant: the directions in the features that best tell labelled concepts apart."""

import numpy as np

from hmmann_ros import constants
from hmmann_ros.arrays import Bools, Floats, Ints
from hmmann_ros.induction.filters import bank_of, window_means
from hmmann_ros.induction.kmeans import means_of
from hmmann_ros.induction.sampling import evenly
from hmmann_ros.induction.train import student_variance
from hmmann_ros.model.discriminant import Discriminant
from hmmann_ros.model.features import FilterBank
from hmmann_ros.model.steps import Steps

_SAMPLE, _LEAST_SAMPLE = 4000, 100
_MOST_DIRECTIONS = 16
_LEAST_VARIANCE = 0.02


def fit_discriminant(
    bank: FilterBank, standard: Steps, labels: Ints, concepts: int, run: float
) -> Discriminant:
    """`labels` count from 1. `run` is how many steps a concept typically lasts."""
    bank = bank.up_to(max(run / constants.FILTERS_A_RUN, 2))
    if concepts == 1 or not len(bank.spans):
        nothing = np.zeros((concepts + 1, 0))
        return Discriminant(
            bank_of([]),
            np.zeros((0, 0)),
            1.0,
            nothing,
            nothing,
            np.zeros(concepts + 1),
            np.zeros((0, concepts + 1)),
        )
    memory = max(run / constants.MEMORIES_A_RUN, 1.0)
    most = max(_SAMPLE / concepts / max(memory / 4, 1), _LEAST_SAMPLE)
    rows = np.concatenate(
        [evenly(np.flatnonzero(labels == c), int(most)) for c in range(1, concepts + 1)]
    )
    own = labels[rows]
    # A plain mean over this many steps is as steady as the tracker's exponential one.
    features = window_means(bank, standard, rows, round(2 * memory - 1))
    missing = np.isnan(features)
    features[missing] = 0

    def learn(taught: Bools) -> tuple[Floats, Floats]:
        """Each concept's mean features (C x F), and its linear score (F x C - 1)."""
        members = np.vstack([taught, taught & (own == np.arange(1, concepts + 1)[:, None])])
        counts = members.astype(float) @ ~missing
        means = members @ features / np.maximum(counts, 1)
        means = np.where(counts > 0, means, means[0])  # What was never seen is like the background.
        residuals = np.where(missing, 0, features - means[own])[taught]
        within = residuals.T @ residuals / len(residuals)
        floor = _LEAST_VARIANCE * np.mean(within.diagonal() + means[1:].var(axis=0)) + 1e-9
        ridge = constants.RIDGE * (within.diagonal() + floor) + drift_of(residuals, own[taught])
        return means, np.linalg.solve(
            within + np.diag(ridge), (means[1:] - means[1:].mean(axis=0)).T
        )

    means, scores = learn(own > 0)
    gains, axes = np.linalg.eigh((means[1:] - means[1:].mean(axis=0)) @ scores)
    axes = (axes / np.sqrt(gains.clip(1e-9)))[:, max(1, concepts - _MOST_DIRECTIONS) :]
    projection, centres = scores @ axes, means @ scores @ axes

    # With this many features any labels can be memorised, so spreads come from steps that were
    # left out: each concept's later half, and then its earlier one.
    errors, later = np.empty((len(own), axes.shape[1])), _later(own)
    for tested in later, ~later:
        half_means, half_scores = learn(~tested)
        residuals = np.where(missing, 0, features - half_means[own])[tested]
        errors[tested] = residuals @ (half_scores @ axes)
    shared = student_variance(errors) + _LEAST_VARIANCE
    variances = np.array(
        [(student_variance(errors[own == c]) + shared) / 2 for c in range(concepts + 1)]
    )
    variances[0] = shared + centres[1:].var(axis=0)
    return Discriminant(
        bank,
        np.ascontiguousarray(projection.T),
        memory,
        centres,
        variances,
        -np.log(variances).sum(axis=1) / 2,
        np.ascontiguousarray(means.T),
    )


def drift_of(values: Floats, labels: Ints) -> Floats:
    """For each column: the mean squared shift between a concept's earlier and its later steps."""
    halves = means_of(values, 2 * labels + _later(labels))
    return np.asarray(np.bincount(labels) @ (halves[1::2] - halves[::2]) ** 2 / len(labels))


def _later(labels: Ints) -> Bools:
    later = np.zeros(len(labels), dtype=bool)
    for label in np.unique(labels):
        rows = np.flatnonzero(labels == label)
        later[rows[len(rows) // 2 :]] = True
    return later
