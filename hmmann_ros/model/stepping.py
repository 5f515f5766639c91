"""One step of the model: which concept holds, how surprising the step was, and what comes next.

Two filters run over the same states. One follows the signatures and gives the label. The other
follows the networks' densities, leaning towards that label, and gives prediction and surprise.
"""

import math
from typing import NamedTuple

import numpy as np

from hmmann_ros.arrays import Bools, Floats, Ints, Records
from hmmann_ros.compiled import Parcel, kernel, lean_kernel
from hmmann_ros.hmm.chain import Chain
from hmmann_ros.hmm.filter import advance, correct
from hmmann_ros.model.forecast import OUTLOOK, forecast, review
from hmmann_ros.model.lens import Lens, view
from hmmann_ros.model.network import Activity, Networks, forward, judge, remember, rest
from hmmann_ros.model.scaling import Scaling, standardise
from hmmann_ros.model.signatures import ALARM, Signatures, match
from hmmann_ros.model.surprise import Calibration, surprise_of

NOTHING_SEEN = -1
"""In place of a state, once the predicted signals have been missing for too long."""
DOUBT = 0.02
"""The networks' filter counts a state that the label rules out at this fraction."""


class Labelling(NamedTuple):
    """How the signatures' scores become labels."""

    chain: Chain
    """Of the causal filter."""
    haste: float
    """What the causal filter multiplies scores by, since it cannot wait for later steps."""
    stride: int
    """In hindsight, this many steps count as one."""
    switch_cost: float
    """In hindsight, the score that a change of concept must gain."""
    sway: float
    """In hindsight, the most that one step counts against a concept."""
    patience: int
    """For how many missing steps a label and a prediction last."""


class Core(NamedTuple):
    """All that a step needs. State 0 is the non-content state, and has no signature.

    With a lens of no features but the constant, the networks' densities are the scores.
    """

    scaling: Scaling
    lens: Lens
    signatures: Signatures
    labelling: Labelling
    networks: Networks
    chain: Chain
    calibration: Calibration


class Memory(NamedTuple):
    """What a tracker carries between steps, and its scratch space."""

    counts: Ints
    """The steps of this experience so far, and those since anything was seen."""
    history: Floats
    """A ring of recent steps, in standard units."""
    beliefs: Floats
    """4 x K: the label filter's predicted and filtered states, then the networks' filter's."""
    scores: Floats
    """4 x K: each state's log density, squared errors and score, and scratch space.

    After a step, the scratch space begins with that step's log density.
    """
    features: Floats
    """3 x D"""
    outlook: Records
    expected: Floats
    """d: the predicted changes, which bridge a gap."""
    activity: Activity


def blank_memory(core: Core) -> Memory:
    states, predicted = core.networks.variances.shape
    outlook = np.zeros(predicted, OUTLOOK)
    outlook["stretch"] = 1
    return Memory(
        np.zeros(2, dtype=np.int64),
        core.lens.blank_history(len(core.scaling.centre)),
        np.zeros((4, states)),
        np.zeros((4, states)),
        np.zeros((3, len(core.lens.signal))),
        outlook,
        np.zeros(predicted),
        rest(core.networks),
    )


@kernel
def step(
    model: Parcel[Core], tracker: Parcel[Memory], values: Floats, prediction: Floats, spread: Floats
) -> tuple[int, float, float]:
    """Returns the state, its probability and the surprise, and fills the last two arguments."""
    return _step(model.contents, tracker.contents, values, prediction, spread)


@lean_kernel
def _step(
    core: Core, memory: Memory, values: Floats, prediction: Floats, spread: Floats
) -> tuple[int, float, float]:
    counts, history, beliefs, scores, features, outlook, expected, activity = memory
    patience, age = core.labelling.patience, counts[0]
    if age == 0:
        _begin(core, memory)
    counts[0] += 1

    newest = age % len(history)
    standard = history[newest]
    strays = standardise(core.scaling, values, standard)
    counts[1] += 1
    for j in range(len(prediction)):
        if not math.isnan(standard[j]):
            counts[1] = 0

    judged = judge(core.networks, activity, core.scaling.pace, standard, scores)
    surprise = math.nan
    if judged:
        bias = review(activity, core.scaling.pace, standard, outlook)
        surprise = surprise_of(core.calibration, beliefs[2], scores[1], judged, bias)

    if len(core.lens.signal) == 1:
        for k in range(len(core.chain.start)):
            scores[2, k] = scores[0, k]
    elif strays or counts[1]:
        scores[2] = 0.0
        scores[2, 0] = ALARM if strays and not counts[1] else 0.0
    else:
        view(core.lens, history, newest, age, features[0])
        match(core.signatures, features[0], features[1:], scores[2])
    state = _filter(core, counts[1], beliefs, scores)

    remember(activity.inputs, activity.streaks, core.scaling.pace, standard, expected, patience)
    forward(core.networks, activity)
    forecast(core.networks, activity, beliefs[2], outlook)
    for j in range(len(prediction)):
        unit, missed = core.scaling.scale[j] * core.scaling.pace[j], max(-activity.streaks[j], 0)
        now = core.scaling.centre[j] + core.scaling.scale[j] * activity.inputs[1 + j]
        expected[j] = outlook[j]["change"]
        prediction[j] = now + unit * expected[j] if missed <= patience else math.nan
        spread[j] = unit * outlook[j]["spread"] * (1 + missed) if missed <= patience else math.nan
    if strays:  # Or it would spoil the features of later steps.
        standard[:] = math.nan
    if counts[1] > patience:
        return NOTHING_SEEN, 1.0, surprise
    return state, beliefs[1, state], surprise


@lean_kernel
def _begin(core: Core, memory: Memory) -> None:
    memory.counts[1] = core.labelling.patience
    memory.activity.hidden[:] = 0.0
    memory.activity.inputs[:] = 0.0
    memory.activity.streaks[:] = 0
    for j in range(len(memory.outlook)):
        memory.outlook[j]["bias"] = 0.0
    for k in range(len(core.chain.start)):
        memory.beliefs[0, k] = memory.beliefs[1, k] = core.labelling.chain.start[k]
        memory.beliefs[2, k] = core.chain.start[k]


@lean_kernel
def _filter(core: Core, unseen: int, beliefs: Floats, scores: Floats) -> int:
    """Advance both filters, and return the likeliest state. A brief gap leaves it as it was."""
    labelling, states = core.labelling, beliefs.shape[1]
    if unseen == 0:
        for k in range(states):
            scores[3, k] = scores[2, k] * labelling.haste
        if len(core.lens.signal) > 1:
            scores[3, 0] = min(scores[3, 0], ALARM / labelling.stride)
        correct(beliefs[0], scores[3], beliefs[1])
        advance(beliefs[1], labelling.chain.transitions, beliefs[0])
    elif unseen > labelling.patience:
        for k in range(states):
            beliefs[0, k] = labelling.chain.start[k]
    likeliest = 0
    for k in range(1, states):
        beliefs[2, k] *= max(beliefs[1, k], DOUBT)
        if beliefs[1, k] > beliefs[1, likeliest]:
            likeliest = k
    scores[3, 0] = correct(beliefs[2], scores[0], beliefs[3])
    advance(beliefs[3], core.chain.transitions, beliefs[2])
    return likeliest


class Trace(NamedTuple):
    """What `step` gives for each of T steps."""

    state: Ints
    confidence: Floats
    surprise: Floats
    prediction: Floats
    spread: Floats
    log_density: Floats
    """Under the networks, in units of each signal's usual change, less a constant."""
    scores: Floats
    """T x K: the score of each state, from which labels in hindsight are decoded."""


@kernel
def trace_into(
    model: Parcel[Core], tracker: Parcel[Memory], values: Floats, first: Bools, out: Trace
) -> None:
    core, memory = model.contents, tracker.contents
    counts, scores = memory.counts, memory.scores
    for t in range(len(values)):
        if first[t]:
            counts[0] = 0
        now = _step(core, memory, values[t], out.prediction[t], out.spread[t])
        out.state[t], out.confidence[t], out.surprise[t] = now
        out.log_density[t] = scores[3, 0]
        for k in range(scores.shape[1]):
            out.scores[t, k] = scores[2, k]
