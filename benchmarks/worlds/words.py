"""Encounters, and a teacher who names them late and sometimes wrongly."""

from collections import defaultdict

import numpy as np

from hmmann_ros.model.schema import Schema
from hmmann_ros.online.segmenter import Segmenter
from hmmann_ros.structure.cascade import Cascade

COLOURS = ("red", "green", "blue", "yellow")
ALIKE = {(a, b): "alike" if a == b else "unlike" for a in (1, 2) for b in (1, 2)}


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


def sensed_live(run):
    """Each step's concepts of motion and of colour, from two segmenters that start with nothing."""
    motion = Segmenter(Schema(("x", "y"), ("speed", "turn")), rate=10)
    colour = Segmenter(Schema(("r", "g", "b")), rate=10)
    return [
        (motion.step(y, u)[0].concept, colour.step(rgb, np.zeros(0))[0].concept)
        for y, u, rgb in zip(run.y, run.u, run.colour, strict=True)
    ]


def naming_experiment(seed, minutes=5):
    """The simulated robot is taught its boxes' names, then meets more of them in silence."""
    from hmmann_ros import sim

    run = sim.record(seed, 60 * minutes + 300, behaviours=["approach", "pass_left", "pass_right"])
    concepts, names, taught = sensed_live(run), [sim.BOXES[box] for box in run.box], 600 * minutes
    cascade = Cascade(["motion", "colour"])
    teach(cascade, concepts[:taught], spoken(names[:taught], np.random.default_rng(seed)))
    return naming_errors(cascade, concepts[taught:], names[taught:])
