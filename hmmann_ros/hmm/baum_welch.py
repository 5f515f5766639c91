"""State probabilities in hindsight, and the maximum-likelihood fit that is built on them."""

from typing import NamedTuple

import numpy as np

from hmmann_ros.arrays import Bools, Floats, Ints
from hmmann_ros.compiled import kernel
from hmmann_ros.hmm.chain import Chain, normalised
from hmmann_ros.hmm.filter import advance, forward


class Smoothed(NamedTuple):
    probabilities: Floats
    """T x K: each state's probability, given the whole experience."""
    transitions: Floats
    """K x K: the expected number of times that j follows i."""
    log_likelihood: float


class DiscreteHmm(NamedTuple):
    chain: Chain
    emissions: Floats
    """K x M: each state's distribution over symbols."""

    def log_likelihoods(self, symbols: Ints) -> Floats:
        """T x K. The symbol -1 is a missing step."""
        with np.errstate(divide="ignore"):
            table = np.vstack([np.log(self.emissions.T), np.zeros(len(self.emissions))])
        return table.take(symbols, axis=0)


def smooth(chain: Chain, log_likelihoods: Floats, first: Bools) -> Smoothed:
    probabilities, log_densities = forward(chain, log_likelihoods, first)
    counts = backward(chain.transitions, first, probabilities)
    return Smoothed(probabilities, counts, float(log_densities.sum()))


def baum_welch(
    hmm: DiscreteHmm,
    symbols: Ints,
    first: Bools,
    *,
    iterations: int = 100,
    tolerance: float = 1e-5,
    pseudocount: float = 0.0,
) -> tuple[DiscreteHmm, float]:
    """Fit by EM, until a round gains less than `tolerance` nats a step.

    Returns the model and its log-likelihood. `pseudocount` keeps every probability above zero.
    """
    bins = hmm.emissions.shape[1] + 1  # The first collects the missing steps.
    smoothed = smooth(hmm.chain, hmm.log_likelihoods(symbols), first)
    for _ in range(iterations):
        seen = np.array([np.bincount(symbols + 1, p, bins)[1:] for p in smoothed.probabilities.T])
        start = smoothed.probabilities[first].sum(axis=0)
        hmm = DiscreteHmm(
            Chain(normalised(start + pseudocount), normalised(smoothed.transitions + pseudocount)),
            normalised(seen + pseudocount),
        )
        before = smoothed.log_likelihood
        smoothed = smooth(hmm.chain, hmm.log_likelihoods(symbols), first)
        if smoothed.log_likelihood - before < tolerance * len(symbols):
            break
    return hmm, smoothed.log_likelihood


@kernel
def backward(transitions: Floats, first: Bools, probabilities: Floats) -> Floats:
    """Turn filtered probabilities into smoothed ones, in place, and count the transitions."""
    steps, states = probabilities.shape
    revision, counts = np.empty(states), np.zeros((states, states))
    for t in range(steps - 2, -1, -1):
        if first[t + 1]:
            continue
        advance(probabilities[t], transitions, revision)
        for j in range(states):
            revision[j] = probabilities[t + 1, j] / revision[j] if revision[j] > 1e-300 else 0.0
        for i in range(states):
            total = 0.0
            for j in range(states):
                pair = probabilities[t, i] * transitions[i, j] * revision[j]
                counts[i, j] += pair
                total += pair
            probabilities[t, i] = total
    return counts
