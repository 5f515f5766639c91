"""How well a step's features match each concept.

A signature predicts each feature from those before it. Its score is a Student-t log density in
which every feature counts by its weight: good for choosing labels, but not a probability.
"""

import math
from typing import NamedTuple

from hmmann_ros.arrays import Floats
from hmmann_ros.compiled import lean_kernel

ALARM = 3.0
"""The most that one step counts towards "unfamiliar", so that a glitch is not a new behaviour."""


class Signatures(NamedTuple):
    whiteners: Floats
    """K x D x D, lower triangular: takes features to errors of unit variance."""
    offsets: Floats
    """K x D: each feature's weighted log density when its error is 0."""
    support: Floats
    """K: how many steps each was fitted to."""
    limits: Floats
    """K: the distance past which a step is not familiar."""
    weights: Floats
    """D. The first `inputs` are 0: those features only help to predict the others."""
    inputs: int
    tails: float
    """Degrees of freedom for each unit of weight."""


@lean_kernel
def match(signatures: Signatures, features: Floats, work: Floats, out: Floats) -> None:
    """Score one step as unfamiliar, then as each concept, less the best concept's score.

    `work` is 2 x D of scratch space.
    """
    filled, errors = work[0], work[1]
    best, out[0] = -math.inf, 0.0
    for k in range(len(signatures.support)):
        whiten(signatures.whiteners, k, features, filled, errors)
        peak, distance, weight, doubt = measure(signatures, k, errors, False)
        out[k + 1] = score(peak - doubt, distance, weight, signatures.tails)
        if out[k + 1] > best:
            best, out[0] = out[k + 1], score(peak, signatures.limits[k], weight, signatures.tails)
    for k in range(len(out)):
        out[k] = min(out[k] - best, ALARM)


@lean_kernel
def whiten(whiteners: Floats, k: int, features: Floats, filled: Floats, errors: Floats) -> None:
    """Signature k's errors, NaN for a missing feature. `filled` is scratch space."""
    for i in range(len(features)):
        filled[i] = features[i]
    for i in range(len(features)):
        explained = 0.0
        for j in range(i):
            explained += whiteners[k, i, j] * filled[j]
        errors[i] = explained + whiteners[k, i, i] * features[i]
        if math.isnan(features[i]):  # What the signature expects stands in for it.
            filled[i] = -explained / whiteners[k, i, i]


@lean_kernel
def measure(
    signatures: Signatures, k: int, errors: Floats, fitted: bool
) -> tuple[float, float, float, float]:
    """Signature k's highest score, the mean squared error, its weight, and a charge for doubt.

    Inputs unlike those of the fit excuse errors but raise the charge. If the step was itself
    `fitted`, all is as it would have been had the step been left out.
    """
    leverage = peak = squares = weight = 0.0
    for i in range(signatures.inputs):
        leverage += errors[i] ** 2 if errors[i] == errors[i] else 0.0
    for i in range(signatures.inputs, len(errors)):
        present = errors[i] == errors[i]
        peak += signatures.offsets[k, i] if present else 0.0
        squares += signatures.weights[i] * errors[i] ** 2 if present else 0.0
        weight += signatures.weights[i] if present else 0.0
    if weight == 0:
        return 0.0, 0.0, 0.0, 0.0
    leverage /= signatures.support[k]
    inflation = 1 / max(1 - leverage, 1e-3) if fitted else 1 + leverage
    distance = squares / weight * (inflation if fitted else 1 / inflation)
    return peak, distance, weight, weight * math.log(inflation) / 2


@lean_kernel
def score(peak: float, distance: float, weight: float, tails: float) -> float:
    return peak - weight * (tails + 1) / 2 * math.log(1 + distance / tails)
