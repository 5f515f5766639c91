"""Windows of one length, as points in which behaviours that last a few windows stand apart."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hmmann_ros import constants
from hmmann_ros.arrays import Bools, Floats, Ints
from hmmann_ros.hmm.chain import run_ages, steps_ahead
from hmmann_ros.induction.filters import window_means
from hmmann_ros.induction.sampling import evenly, in_stretches
from hmmann_ros.model.features import FilterBank
from hmmann_ros.model.steps import Steps

_MOST_WINDOWS, _COVARIANCE_SAMPLE = 3000, 1500
_SPAN = 0.7
"""Of the longest filter, as a share of the window."""
_LEAST_NOISE = 0.05


class Windows(NamedTuple):
    """N windows, which overlap by half. Each speaks for the steps around its middle."""

    length: int
    points: Floats
    """N x D"""
    starts: Ints
    ends: Ints
    first: Bools
    """N: where a window does not follow on from the one before."""

    @property
    def overlap(self) -> int:
        return min(self.length, 2)

    def covering(self, rows: Ints) -> Ints:
        """The window that speaks for each step, or -1."""
        window = np.searchsorted(self.starts, rows, "right") - 1
        return np.where(rows < self.ends[window], window, -1)


def windows_of(
    lengths: list[int], bank: FilterBank, standard: Steps, present: Bools
) -> Iterator[Windows]:
    """Of the steps that are `present`, or of a sample of them. Each length doubles the last."""
    broken = standard.first | ~present | ~np.roll(present, 1)
    ages = run_ages(np.zeros(len(present), dtype=np.int64), broken)
    whole: tuple[Ints, Floats] | None = None
    for length in lengths:
        hop, own = max(length // 2, 1), bank.up_to(max(_SPAN * length, 2))
        every = np.flatnonzero(present & (ages % hop == 0))
        starts = in_stretches(every, _MOST_WINDOWS)
        ends = steps_ahead(hop - 1, broken)[starts] + 1
        if len(starts) < len(every):
            features = _centred(window_means(own, standard, ends - 1, hop))
        else:  # Once hops cover all steps, longer ones are their means.
            widest = bank.up_to(max(_SPAN * lengths[-1], 2))
            whole = whole or (starts, _centred(window_means(widest, standard, ends - 1, hop)))
            cuts = np.searchsorted(whole[0], starts)
            features = np.add.reduceat(whole[1][:, : len(own.spans)], cuts)
            features /= np.diff(cuts, append=len(whole[0]))[:, None]
        first = broken[starts] | (starts != np.roll(ends, 1))
        first[0] = True
        if length > 1:
            features = (features + features[np.arange(len(first)) - ~first]) / 2
            starts = starts - hop // 2 * ~first
            ends = np.where(np.roll(first, -1), ends, np.roll(starts, -1))
        yield Windows(length, _embed(features, _shares(own), min(length, 2)), starts, ends, first)


def _shares(bank: FilterBank) -> Floats:
    """Each feature's share of the variance, so that a kind counts the same however many it has."""
    joint = bank.signals[bank.taps[:-1]] != bank.signals[bank.taps[1:] - 1]
    kinds = np.where(joint, 2, bank.spans > 0)
    weights = np.array([constants.LEVEL_WEIGHT, 1, constants.PAIR_WEIGHT])
    return np.asarray(weights[kinds] ** 2 / np.bincount(kinds)[kinds])


def _centred(features: Floats) -> Floats:
    """With 0 for what is missing."""
    present, features = ~np.isnan(features), np.nan_to_num(features)
    means = features.sum(axis=0) / np.maximum(present.sum(axis=0), 1)
    return np.asarray((features - means) * present, dtype=np.float32)


def _embed(features: Floats, shares: Floats, overlap: int) -> Floats:
    """The directions that change most from run to run, and least from window to window.

    Drift changes little in one run and noise changes at every window, so both count for little.
    """
    varying = features.std(axis=0) > 1e-4
    if not varying.any() or len(features) < 3 * overlap:
        return np.zeros((len(features), 1))
    features, shares = features[:, varying] / features[:, varying].std(axis=0), shares[varying]
    run = min((constants.WINDOWS_A_RUN - 1) * overlap, len(features) // 3)
    totals, half = features.cumsum(axis=0), max(run // 2, 1)
    smooth = (totals[half:] - totals[:-half]) / half
    signal = np.mean((smooth[run:] - smooth[:-run]) ** 2, axis=0) / 2
    noise = (features[overlap:] - features[:-overlap]) / 2**0.5
    weights = (signal * np.sqrt(shares / (np.mean(noise**2, axis=0) + _LEAST_NOISE))).astype(
        np.float32
    )

    features *= weights
    sample = evenly(np.arange(len(noise)), _COVARIANCE_SAMPLE)
    noise = noise[sample] * weights
    level = np.mean(noise**2) + 1e-12
    # Only the leading principal directions can come out on top, and they are cheap to find.
    basis = _principal(features[sample], 5 * constants.DIMENSIONS)
    points, noise = (features @ basis).astype(float), (noise @ basis).astype(float)
    covariance = (1 - constants.SHRINKAGE) * noise.T @ noise / len(noise)
    covariance += constants.SHRINKAGE * level * np.eye(len(covariance))
    points = points @ np.linalg.inv(np.linalg.cholesky(covariance)).T
    points = points @ np.linalg.eigh(points.T @ points)[1][:, -constants.DIMENSIONS :]
    return np.ascontiguousarray(points - points.mean(axis=0))


def _principal(points: Floats, count: int) -> Floats:
    """An orthonormal basis for about the `count` leading principal directions."""
    basis = points[evenly(np.arange(len(points)), count)].T
    for _ in range(2):
        basis = np.linalg.qr(points.T @ (points @ basis))[0]
    return basis
