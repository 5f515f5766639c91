"""Sequences of concepts that are made of known routines."""

import numpy as np

RAISE, LOWER, UP, DOWN, LEFT, RIGHT = 1, 2, 3, 4, 5, 6
WAVE = (RAISE, LEFT, RIGHT, LEFT, RIGHT, LOWER)
SHAKE = (UP, RIGHT, LEFT, RIGHT, LEFT, DOWN)
ORDERS = ((1, 2, 3, 4), (1, 3, 2, 4), (4, 3, 2, 1))


def perform(patterns, rng, *, blocks=40, repeats=(3, 6), noise=0.0, order=None):
    """Each step's concept, and the index of its pattern. `noise` is the share of runs that slip."""
    concepts = sorted({concept for pattern in patterns for concept in pattern})
    runs = []
    for index in rng.integers(len(patterns), size=blocks) if order is None else order:
        for concept in tuple(patterns[index]) * rng.integers(repeats[0], repeats[1] + 1):
            usual, stray = (concept, index, rng.integers(10, 25)), (rng.choice(concepts), index, 4)
            slips = [[usual, stray], [usual, stray, usual], [stray], []]
            runs += slips[rng.integers(4)] if rng.random() < noise else [usual]
    concept, truth, lengths = np.array(runs).T
    return np.repeat(concept, lengths), np.repeat(truth, lengths)


def lessons(rng, count=45):
    """Experiences in which a tutor shows a wave, a shake, or both as a greeting."""
    orders = [[[0], [1], [0, 1]][k] for k in rng.integers(3, size=count)]
    return [perform([WAVE, SHAKE], rng, repeats=(1, 1), order=order)[0] for order in orders]


def wander(transitions, rng, runs):
    """Each step's concept, from a Markov chain: no routines."""
    path = [0]
    for _ in range(runs):
        path.append(rng.choice(len(transitions), p=transitions[path[-1]]))
    return np.repeat(np.array(path) + 1, rng.integers(10, 25, len(path)))


def signals(concept, rng):
    """T x 2: each concept rests at its own place on a circle."""
    places = np.column_stack([np.cos(concept), np.sin(concept)])
    return places + rng.normal(0, 0.05, places.shape)
