"""A state's signature and its Bayesian evidence, from the second moments of its steps.

One Cholesky factorisation regresses every feature on those before it.
"""

import math
from typing import NamedTuple

import numpy as np

from hmmann_ros.arrays import Bools, Floats
from hmmann_ros.compiled import kernel, lean_kernel
from hmmann_ros.model.signatures import Signatures

OFF = 1e9
"""A ridge that turns its input off."""


class Prior(NamedTuple):
    weights: Floats
    """D: how much each feature's evidence counts. Those that lead with 0 are only inputs."""
    ridges: Floats
    """G x D: added to the moments' diagonal. Each state takes the row with the most evidence."""
    blur: Floats
    """D: the variance of noise that each feature is seen through, which hides finer detail."""
    coupling: Floats
    """D x D: the share of each covariance that is believed."""
    charged: Bools
    """D: the features on which each coefficient costs evidence."""
    tails: float


def fit_signatures(prior: Prior, moments: Floats) -> tuple[Signatures, Floats]:
    states, size, _ = moments.shape
    whiteners, offsets = np.zeros_like(moments), np.zeros((states, size))
    evidence, inputs = np.full(states, -np.inf), int((prior.weights > 0).argmax())
    _fit(prior, moments, whiteners, offsets, evidence)
    support = moments[:, 0, 0].copy()
    parts = whiteners, offsets, support, np.ones(states), prior.weights, inputs, prior.tails
    return Signatures(*parts), evidence


@kernel
def _fit(prior: Prior, moments: Floats, whiteners: Floats, offsets: Floats, best: Floats) -> None:
    weights, ridges, blur, coupling, charged, _ = prior
    size = len(weights)
    believed, ignored = np.empty((size, size)), np.empty((size, size))
    whitener, offset = np.empty((size, size)), np.empty(size)
    for k in range(len(moments)):
        count = moments[k, 0, 0]
        for g in range(len(ridges)):
            for i in range(size):
                for j in range(i + 1):
                    means = moments[k, 0, i] * moments[k, 0, j] / count**2
                    ignored[i, j] = (1 - coupling[i, j]) * (moments[k, i, j] / count - means)
                    believed[i, j] = moments[k, i, j] / count - ignored[i, j]
                believed[i, i] += blur[i] + ridges[g, i] / count
            _invert_factor(believed, whitener)

            evidence = occam = 0.0
            for i in range(size):
                squares, blurred = 1.0, 0.0
                for j in range(i + 1 if weights[i] else 0):
                    row = 0.0
                    for m in range(j):
                        row += whitener[i, m] * ignored[j, m]
                    squares += 2 * row * whitener[i, j]
                    blurred += whitener[i, j] ** 2 * blur[j]
                log_precision = math.log(whitener[i, i])
                offset[i] = weights[i] * (log_precision - blurred / 2)
                fit = count * (log_precision - squares / 2)
                evidence += weights[i] * (fit - occam - math.log(count + 1) / 2)
                if charged[i]:
                    occam += max(0.0, math.log(count / ridges[g, i]) / 2 - log_precision)
            if evidence > best[k]:
                best[k] = evidence
                for i in range(size):
                    offsets[k, i] = offset[i]
                    for j in range(i + 1):
                        whiteners[k, i, j] = whitener[i, j]


@lean_kernel
def _invert_factor(matrix: Floats, inverse: Floats) -> None:
    """The inverse of the lower Cholesky factor, which itself overwrites `matrix`."""
    for i in range(len(matrix)):
        for j in range(len(matrix)):
            inverse[i, j] = 0.0
        for j in range(i + 1):
            rest = matrix[i, j]
            for m in range(j):
                rest -= matrix[i, m] * matrix[j, m]
            matrix[i, j] = rest / matrix[j, j] if j < i else math.sqrt(max(rest, 1e-14))
        inverse[i, i] = 1 / matrix[i, i]
        for j in range(i):
            factor = matrix[i, j] * inverse[i, i]
            for m in range(j + 1):
                inverse[i, m] -= factor * inverse[j, m]
