"""Encounters, and a teacher who names them late and sometimes wrongly."""

from collections import defaultdict

import numpy as np

COLOURS = ("red", "green", "blue", "yellow")


def spoken(names, rng, *, every=15, latest=10, wrong=0.1):
    """The words heard at each step, given each step's true name (None: nothing to name)."""
    vocabulary = sorted({name for name in names if name})
    heard = defaultdict(list)
    for t, name in enumerate(names):
        if name and rng.random() < 1 / every:
            if rng.random() < wrong:
                name = str(rng.choice([other for other in vocabulary if other != name]))
            heard[t + rng.integers(latest + 1)].append(name)
    return [heard[t] for t in range(len(names))]


def encounters(scenes, rng, count, *, steps=(20, 50), flicker=0.0):
    """Each step's concepts and name, for `count` draws from {concepts: name}."""
    drawn = rng.integers(len(scenes), size=count)
    index = np.repeat(drawn, rng.integers(*steps, size=count))
    concepts = np.array(list(scenes))[index]
    slips = rng.random(concepts.shape) < flicker
    concepts[slips] = rng.permutation(concepts)[slips]
    names = list(scenes.values())
    return concepts.tolist(), [names[i] for i in index]


def teach(cascade, concepts, words):
    return [cascade.step(sensed, *heard) for sensed, heard in zip(concepts, words, strict=True)]


def naming_errors(cascade, concepts, names):
    """How many encounters are mostly given another name than their own, and how many there are."""
    labels = np.array([cascade.step(sensed).label for sensed in concepts])
    truth = np.array([name or "" for name in names])
    starts = np.flatnonzero(np.append(True, truth[1:] != truth[:-1]))
    right = np.add.reduceat(labels == truth, starts) / np.diff(starts, append=len(truth))
    return int(np.sum((right <= 0.5) & (truth[starts] != ""))), int(np.sum(truth[starts] != ""))
