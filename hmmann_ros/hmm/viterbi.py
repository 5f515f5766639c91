"""The likeliest path of states."""

from typing import NamedTuple

import numpy as np

from hmmann_ros.arrays import Bools, Floats, Ints
from hmmann_ros.compiled import kernel
from hmmann_ros.hmm.chain import Chain


class Decoded(NamedTuple):
    path: Ints
    """T: the state of each step."""
    log_probability: float
    """Of the steps and this path together."""


def viterbi(chain: Chain, log_likelihoods: Floats, first: Bools) -> Decoded:
    with np.errstate(divide="ignore"):
        log_start, log_transitions = np.log(chain.start), np.log(chain.transitions)
    return best_path(log_start, log_transitions, log_likelihoods, first)


def best_path(start: Floats, transitions: Floats, scores: Floats, first: Bools) -> Decoded:
    """Viterbi on additive scores, which need not be the logarithms of probabilities."""
    path = np.empty(len(scores), dtype=np.int64)
    if not len(path):
        return Decoded(path, 0.0)
    arrivals = np.ascontiguousarray(transitions.T)
    total = _decode(start, arrivals, np.ascontiguousarray(scores), first, path)
    return Decoded(path, total)


@kernel
def _decode(start: Floats, arrivals: Floats, scores: Floats, first: Bools, path: Ints) -> float:
    steps, states = scores.shape
    best, following = np.zeros(states), np.zeros(states)
    previous, leader = np.empty((steps, states), dtype=np.int16), 0
    for t in range(steps):
        for j in range(states):
            source, top = leader, best[leader] + start[j]
            if t > 0 and not first[t]:
                source, top = j, best[j] + arrivals[j, j]
                for i in range(states):
                    if best[i] + arrivals[j, i] > top:
                        source, top = i, best[i] + arrivals[j, i]
            previous[t, j] = source
            following[j] = top + scores[t, j]
        for j in range(states):
            best[j] = following[j]
            if following[j] > following[leader]:
                leader = j
    path[steps - 1] = leader
    for t in range(steps - 1, 0, -1):
        path[t - 1] = previous[t, path[t]]
    return float(best[leader])


@kernel
def cheapest_path(costs: Floats, switch_cost: float, first: Bools) -> tuple[Ints, float]:
    """Viterbi in linear time, where every switch costs the same. Returns the path and its cost."""
    steps, states = costs.shape
    best, path = np.zeros(states), np.empty(steps, dtype=np.int64)
    switched, leader = np.empty((steps, states), dtype=np.bool_), 0
    for t in range(steps):
        path[t], arrival = leader, best[leader] + (0.0 if first[t] else switch_cost)
        leader = 0
        for k in range(states):
            switched[t, k] = arrival < best[k]
            best[k] = min(arrival, best[k]) + costs[t, k]
            if best[k] < best[leader]:
                leader = k
    total = best[leader]
    for t in range(steps - 1, -1, -1):
        path[t], leader = leader, path[t] if switched[t, leader] else leader
    return path, total
