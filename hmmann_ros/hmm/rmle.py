"""Recursive maximum likelihood: the gradient of each step's log density, given the past.

The past matters because the filter's prediction depends on the parameters too, so its derivative
is carried along (LeGland and Mével 1997; Krishnamurthy and Yin 2002).

Each state owns one block of parameters: Q of its density, then the K softmax logits of its row of
transitions. A block that has had no bearing on recent steps costs nothing.
"""

import math
from typing import NamedTuple

import numpy as np

from hmmann_ros.arrays import Bools, Floats
from hmmann_ros.compiled import lean_kernel
from hmmann_ros.hmm.filter import advance, correct

NEGLIGIBLE = 1e-7
LEAST_TRANSITION = 1e-6


class Recursion(NamedTuple):
    predicted: Floats
    """K: the distribution of the coming step's state."""
    filtered: Floats
    """K: the distribution of the last step's state."""
    derivative: Floats
    """K x K x (Q + K): of `predicted[i]` by block j, at [j, i]."""
    score: Floats
    """K x (Q + K): the gradient of the last step's log density."""
    active: Bools
    """K: false where a block's derivative and score are zero."""
    joint: Floats
    """K x (Q + K): scratch space."""


def start_recursion(start: Floats, parameters: int) -> Recursion:
    """The recursion at the start of an experience, with `parameters` in each state's density."""
    states = len(start)
    block = (states, parameters + states)
    derivative, active = np.zeros((states, *block)), np.zeros(states, dtype=bool)
    return Recursion(
        start.copy(), start.copy(), derivative, np.zeros(block), active, np.zeros(block)
    )


@lean_kernel
def score_step(
    recursion: Recursion, transitions: Floats, log_likelihood: Floats, gradient: Floats
) -> float:
    """Take in one step, leave its gradient in `recursion.score`, and return its log density.

    Row i of `gradient` (K x Q) is that of `log_likelihood[i]`. Both are zero for a missing step.
    """
    predicted, filtered, derivative, score, active, joint = recursion
    states, own = gradient.shape
    size = own + states
    log_density = correct(predicted, log_likelihood, filtered)
    for j in range(states):
        if not active[j] and filtered[j] < NEGLIGIBLE:
            continue
        for q in range(size):
            score[j, q] = 0.0
        for i in range(states):
            ratio = filtered[i] / predicted[i] if predicted[i] > 0 else 0.0
            for q in range(size):
                joint[i, q] = ratio * derivative[j, i, q]
                derivative[j, i, q] = 0.0
                score[j, q] += joint[i, q]
        for q in range(own):
            joint[j, q] += filtered[j] * gradient[j, q]
            score[j, q] += filtered[j] * gradient[j, q]

        magnitude = filtered[j]
        for i in range(states):
            change = 0.0
            for q in range(size):
                joint[i, q] -= filtered[i] * score[j, q]  # Now the derivative of filtered[i].
                change += abs(joint[i, q])
            magnitude += change
            if change >= NEGLIGIBLE:
                for k in range(states):
                    for q in range(size):
                        derivative[j, k, q] += transitions[i, k] * joint[i, q]

        active[j] = magnitude >= NEGLIGIBLE
        if active[j]:
            for k in range(states):
                flow = filtered[j] * transitions[j, k]
                derivative[j, k, own + k] += flow
                for m in range(states):
                    derivative[j, k, own + m] -= flow * transitions[j, m]
        else:
            for q in range(size):
                score[j, q] = 0.0
    advance(filtered, transitions, predicted)
    return log_density


@lean_kernel
def ascend(probabilities: Floats, score: Floats, step_size: float, floor: float) -> None:
    """Move a distribution, in place, along the natural gradient of its logits' `score`.

    The curvature of a softmax makes that the score itself, added to the probabilities.
    """
    total = 0.0
    for k in range(len(probabilities)):
        moved = probabilities[k] + step_size * score[k]
        probabilities[k] = max(moved, floor) if math.isfinite(moved) else probabilities[k]
        total += probabilities[k]
    for k in range(len(probabilities)):
        probabilities[k] /= total
