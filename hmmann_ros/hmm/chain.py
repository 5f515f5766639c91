"""The Markov chain of hidden states."""

from typing import NamedTuple

import numpy as np

from hmmann_ros.arrays import Bools, Floats, Ints


class Chain(NamedTuple):
    start: Floats
    """K: the distribution of an experience's first state."""
    transitions: Floats
    """K x K: row i is the distribution of the state that follows i."""


def sticky_chain(states: int, stay: float) -> Chain:
    """A chain that keeps its state with probability `stay`, and else takes any other."""
    transitions = np.full((states, states), (1 - stay) / max(states - 1, 1))
    np.fill_diagonal(transitions, stay)
    return Chain(np.full(states, 1 / states), normalised(transitions))


def normalised(counts: Floats) -> Floats:
    """Scale the last axis to sum to 1. A row with no counts becomes uniform."""
    counts = counts + (counts.sum(axis=-1, keepdims=True) == 0)
    probabilities: Floats = counts / counts.sum(axis=-1, keepdims=True)
    return probabilities


def first_steps(lengths: list[int]) -> Bools:
    """Mark where each experience begins, when experiences of these lengths lie end to end."""
    first = np.zeros(sum(lengths) + 1, dtype=bool)
    first[np.cumsum([0, *lengths])] = True
    return first[:-1]


def count_transitions(path: Ints, first: Bools, states: int) -> Floats:
    """K x K: how often j follows i on a path, never across the break between experiences."""
    pairs = (path[:-1] * states + path[1:])[~first[1:]]
    return np.bincount(pairs, minlength=states**2).reshape(states, states).astype(float)


def runs(path: Ints, first: Bools) -> tuple[Ints, Ints]:
    """The start and the end (exclusive) of each stretch of one state in one experience."""
    begins = first.copy()
    begins[1:] |= path[1:] != path[:-1]
    begins[:1] = True
    starts = np.flatnonzero(begins)
    return starts, np.append(starts[1:], len(path))[: len(starts)]


def run_lengths(path: Ints, first: Bools) -> Ints:
    """T: the length of the run that each step is in."""
    starts, ends = runs(path, first)
    return np.repeat(ends - starts, ends - starts)


def run_ages(path: Ints, first: Bools) -> Ints:
    """T: how many steps of its run come before each step."""
    starts, ends = runs(path, first)
    return np.arange(len(path)) - np.repeat(starts, ends - starts)


def steps_ahead(count: int, first: Bools) -> Ints:
    """T: the step that comes `count` later, or else the last of its experience."""
    starts, ends = runs(np.zeros(len(first), dtype=np.int64), first)
    return np.minimum(np.arange(len(first)) + count, np.repeat(ends - 1, ends - starts))


def description_length(path: Ints) -> float:
    """The nats that it takes to say where a path switches, and to which state."""
    switches, others = np.count_nonzero(np.diff(path)), np.count_nonzero(np.bincount(path)) - 1
    counts = np.array([switches, len(path) - switches])
    places = -counts @ np.log(np.maximum(counts, 1) / len(path))
    return float(places + switches * np.log(max(int(others), 1)))


def typical_run(path: Ints, first: Bools) -> float:
    """The geometric mean of the lengths of the runs. -1 is no state."""
    starts, ends = runs(path, first)
    return float(np.exp(np.log((ends - starts)[path[starts] >= 0]).mean()))
