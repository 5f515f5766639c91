"""Keep each concept's signature centred on it while the sensors drift.

A long run shows just one way of doing a thing, such as one place to park. So once a run has
settled, the signature follows how the signals move from there, not where they are.
"""

import math
from typing import NamedTuple

import numpy as np

from hmmann_ros.arrays import Floats, Ints
from hmmann_ros.compiled import lean_kernel
from hmmann_ros.model.lens import Lens, view
from hmmann_ros.model.signatures import whiten
from hmmann_ros.model.stepping import Core

_DRIFT, _FASTEST = 1.5e-3, 0.02
"""A mean moves by about this much a step, in standard units, for each spread of error. So the
tighter a feature, and the sooner drift would carry it off, the faster it follows, up to a limit."""
_SETTLING = 100
_FARTHEST = 3.0


class Recentring(NamedTuple):
    counts: Ints
    """The steps of this experience, the present run's state, and its steps."""
    history: Floats
    vectors: Floats
    """4 x D: the features, scratch space, the errors, and their mean as the run settled."""


def start_recentring(lens: Lens, signals: int) -> Recentring:
    vectors = np.zeros((4, len(lens.signal)))
    return Recentring(np.zeros(3, dtype=np.int64), lens.blank_history(signals), vectors)


@lean_kernel
def recentre(core: Core, work: Recentring, standard: Floats, first: bool, state: int) -> None:
    lens, signatures, stride = core.lens, core.signatures, core.labelling.stride
    counts, history, vectors = work
    age = 0 if first else counts[0]
    counts[0] = age + 1
    for j in range(len(standard)):
        history[age % len(history), j] = standard[j]
    if state == 0 or len(lens.signal) == 1:
        return
    if state != counts[1]:
        counts[1], counts[2] = state, 0
        vectors[3] = 0.0
    counts[2] += 1

    view(lens, history, age % len(history), age, vectors[0])
    whiten(signatures.whiteners, state - 1, vectors[0], vectors[1], vectors[2])
    for i in range(signatures.inputs, len(lens.signal)):
        if math.isnan(vectors[2, i]):
            continue
        error = min(max(vectors[2, i], -_FARTHEST), _FARTHEST)
        if counts[2] <= _SETTLING * stride:
            vectors[3, i] += (error - vectors[3, i]) / min(counts[2], _SETTLING * stride / 4)
        else:
            error -= vectors[3, i]
        gain = min(_DRIFT * signatures.whiteners[state - 1, i, i], _FASTEST)
        signatures.whiteners[state - 1, i, 0] -= gain * error / stride
