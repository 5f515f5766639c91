"""The best labels for whole experiences."""

from typing import NamedTuple

import numpy as np

from hmmann_ros.arrays import Floats, Ints
from hmmann_ros.compiled import pack
from hmmann_ros.hmm.baum_welch import backward
from hmmann_ros.hmm.chain import steps_ahead
from hmmann_ros.model.parameters import Parameters
from hmmann_ros.model.stepping import NOTHING_SEEN, READING, Trace, blank_memory, trace_into
from hmmann_ros.model.steps import Steps


class Hindsight(NamedTuple):
    state: Ints
    """T: the likeliest state of the likeliest concept, or NOTHING_SEEN."""
    concept: Ints
    """T: that concept's position, or NOTHING_SEEN."""
    confidence: Floats
    """T: its probability, given the whole experience."""


def trace(model: Parameters, steps: Steps, *, detailed: bool = False) -> Trace:
    """Run a fresh tracker over all steps."""
    count, states, concepts = len(steps.values), model.groups[-1], len(model.groups) - 1
    out = Trace(
        state=np.empty(count, dtype=np.int64),
        confidence=np.empty(count),
        surprise=np.empty(count),
        prediction=np.empty((count, steps.predicted)),
        spread=np.empty((count, steps.predicted)),
        filtered=np.empty((count, states)),
        readings=np.empty(count * detailed, READING),
        scores=np.empty((count * detailed, 2, concepts)),
    )
    trace_into(pack(model), pack(blank_memory(model)), steps.values, steps.first, out)
    return out


def look_back(model: Parameters, filtered: Floats, steps: Steps) -> Hindsight:
    """From the `filtered` probabilities of a trace, which are smoothed in place."""
    backward(model.chain.transitions, steps.first, filtered)
    gone = steps.absent(model.labelling.patience)
    later = steps_ahead(model.labelling.delay, steps.first | gone)
    chances = np.add.reduceat(filtered, model.groups[:-1], axis=1) if len(gone) else filtered
    concept, confidence = chances.argmax(axis=1)[later], chances.max(axis=1)[later].clip(0, 1)
    state = np.empty_like(concept)
    for c, (start, end) in enumerate(zip(model.groups, model.groups[1:], strict=False)):
        state[concept == c] = start + filtered[concept == c, start:end].argmax(axis=1)
    state[gone], concept[gone], confidence[gone] = NOTHING_SEEN, NOTHING_SEEN, 1.0
    return Hindsight(state, concept, confidence)
