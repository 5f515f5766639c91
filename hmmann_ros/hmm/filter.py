"""The causal filter: what the steps so far say of the present state.

Here and in the rest of `hmm`, `log_likelihoods` is a T x K table of each step's log density in
each state, with a row of zeros for a missing step, and `first` marks where experiences begin.
"""

import math
from typing import NamedTuple

import numpy as np

from hmmann_ros.arrays import Bools, Floats
from hmmann_ros.compiled import kernel, lean_kernel
from hmmann_ros.hmm.chain import Chain


class Filtered(NamedTuple):
    probabilities: Floats
    """T x K: each state's probability, given the steps up to and including t."""
    log_densities: Floats
    """T: each step's log density, given the earlier ones. Their sum is the log-likelihood."""


def forward(chain: Chain, log_likelihoods: Floats, first: Bools) -> Filtered:
    result = Filtered(np.empty(log_likelihoods.shape), np.empty(len(log_likelihoods)))
    _forward(*chain, np.ascontiguousarray(log_likelihoods), np.ascontiguousarray(first), *result)
    return result


@lean_kernel
def correct(predicted: Floats, log_likelihood: Floats, filtered: Floats) -> float:
    """Apply Bayes' rule for one step, into `filtered`. Returns the step's log density."""
    largest = -math.inf
    for i in range(len(predicted)):
        if predicted[i] > 0:
            largest = max(largest, log_likelihood[i])
    total = 0.0
    for i in range(len(predicted)):
        # A step that no state can explain says nothing about which state it came from.
        gap = min(log_likelihood[i] - largest, 0.0) if largest > -math.inf else 0.0
        filtered[i] = predicted[i] * math.exp(gap) if gap > -600 else 0.0
        total += filtered[i]
    for i in range(len(predicted)):
        filtered[i] /= total
    return largest + math.log(total)


@lean_kernel
def advance(filtered: Floats, transitions: Floats, predicted: Floats) -> None:
    """Carry a state distribution one step ahead, into `predicted`."""
    for j in range(len(predicted)):
        predicted[j] = 0.0
    for i in range(len(filtered)):
        for j in range(len(predicted)):
            predicted[j] += filtered[i] * transitions[i, j]


@kernel
def _forward(
    start: Floats,
    transitions: Floats,
    log_likelihoods: Floats,
    first: Bools,
    probabilities: Floats,
    log_densities: Floats,
) -> None:
    predicted = start.copy()
    for t in range(len(log_likelihoods)):
        prior = start if first[t] else predicted
        log_densities[t] = correct(prior, log_likelihoods[t], probabilities[t])
        advance(probabilities[t], transitions, predicted)
