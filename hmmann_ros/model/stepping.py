"""One step of the model: which state holds, how surprising the step was, and what comes next."""

import math
from typing import NamedTuple

import numpy as np

from hmmann_ros.arrays import Bools, Floats, Ints, Records
from hmmann_ros.compiled import Parcel, kernel, lean_kernel
from hmmann_ros.constants import HYSTERESIS, ODD_STEP, ODD_SURPRISE
from hmmann_ros.hmm.filter import advance, correct
from hmmann_ros.model.discriminant import discriminate
from hmmann_ros.model.features import BOUND, respond
from hmmann_ros.model.forecast import OUTLOOK, forecast, review
from hmmann_ros.model.network import LAGS, Activity, forward, judge, remember, rest
from hmmann_ros.model.parameters import Parameters
from hmmann_ros.model.regions import locate
from hmmann_ros.model.scaling import standardise
from hmmann_ros.model.steps import ABSURD
from hmmann_ros.model.surprise import miss_of, surprise_of

NOTHING_SEEN = -1
"""In place of a state, once the predicted signals have been missing for too long."""

READING = np.dtype(
    [
        ("age", np.int64),  # Steps of this experience before the next one.
        ("unseen", np.int64),  # Steps since a predicted signal had a value.
        ("sound", np.int64),  # Steps since an outlier.
        ("judged", np.int64),  # Signals whose predictions were put to the test.
        ("concept", np.int64),  # The live label.
        ("log_density", float),  # Of the step under the networks, less a constant.
        ("miss", float),  # How badly the networks missed it...
        ("bias", float),  # ...and how long they have missed in one direction.
        ("distance", float),  # From the step before to the best concept's nearest region.
    ]
)
"""Where a tracker stands after a step."""


class Memory(NamedTuple):
    """What a tracker carries between steps, and its scratch space."""

    reading: Records
    standard: Floats
    """S: the step, in standard units."""
    history: Floats
    """A ring of such steps, without their outliers."""
    activity: Activity
    features: Floats
    residuals: Floats
    """C x D: the discriminant's running means, less each concept's centre."""
    scores: Floats
    """3 x C: each concept's log density under its networks and the discriminant, and its score."""
    densities: Floats
    """K: each network's log density."""
    squares: Floats
    """K: each network's sum of squared errors."""
    emissions: Floats
    """K: what the filter takes for each state's log-likelihood."""
    filtered: Floats
    """K: the distribution of this step's state."""
    predicted: Floats
    """K: that of the next step's, by the chain."""
    gated: Floats
    """K: the same, but shared out within each concept by its states' regions too."""
    distances: Floats
    """K: from the step to each state's region."""
    outlook: Records
    expected: Floats
    """d: the predicted changes, which bridge a gap."""


def blank_memory(model: Parameters) -> Memory:
    (states, predicted), bank = model.networks.variances.shape, model.discriminant.bank
    signals, outlook = len(model.scaling.centre), np.zeros(predicted, OUTLOOK)
    outlook["stretch"] = 1
    return Memory(
        np.zeros(1, READING),
        np.zeros(signals),
        np.zeros((1 + bank.spans.max(initial=0), signals)),
        rest(model.networks),
        np.zeros(len(bank.spans)),
        np.zeros(model.discriminant.centres.shape),
        np.zeros((3, len(model.groups) - 1)),
        *np.zeros((7, states)),
        outlook,  # type: ignore[call-arg]
        np.zeros(predicted),
    )


@lean_kernel
def _step(
    model: Parameters, memory: Memory, values: Floats, prediction: Floats, spread: Floats
) -> tuple[int, float, float]:
    observe(model, memory, values)
    surprise = _surprise(model, memory)
    correct(memory.predicted, memory.emissions, memory.filtered)
    state, confidence = decide(model, memory)
    advance(memory.filtered, model.chain.transitions, memory.predicted)
    expect(model, memory)
    _predict(model, memory, prediction, spread)
    return state, confidence, surprise


@lean_kernel
def observe(model: Parameters, memory: Memory, values: Floats) -> None:
    """Take in a step, and score it in each state, into `memory.emissions`."""
    now, standard, history = memory.reading[0], memory.standard, memory.history
    age = now["age"]
    if age == 0:
        _begin(model, memory)
    row = age % len(history)
    outliers = standardise(model.scaling, values, standard, history[row])
    now["age"], now["unseen"], now["sound"] = age + 1, now["unseen"] + 1, now["sound"] + 1
    if outliers:
        now["sound"] = 0
    for j in range(len(memory.expected)):
        if not math.isnan(standard[j]):
            now["unseen"] = 0

    now["judged"] = judge(
        model.networks,
        memory.activity,
        model.scaling.pace,
        standard,
        memory.densities,
        memory.squares,
    )
    now["miss"] = miss_of(memory.gated, memory.squares, max(now["judged"], 1))
    _mix(model, memory)
    respond(model.discriminant.bank, history, row, age, BOUND, memory.features)
    discriminate(model.discriminant, memory.features, age, memory.residuals, memory.scores[1])
    _emit(model, memory)


@lean_kernel
def _begin(model: Parameters, memory: Memory) -> None:
    now = memory.reading[0]
    now["unseen"], now["sound"] = model.labelling.patience, LAGS
    now["concept"] = -1
    memory.distances[:] = 0.0
    memory.activity.hidden[:] = 0.0
    memory.activity.inputs[:] = 0.0
    memory.activity.streaks[:] = 0
    for j in range(len(memory.outlook)):
        memory.outlook[j]["bias"] = 0.0
    for k in range(len(memory.predicted)):
        memory.predicted[k] = memory.gated[k] = model.chain.start[k]


@lean_kernel
def _mix(model: Parameters, memory: Memory) -> None:
    """A concept's density is the mixture of its networks.

    Leaves in `emissions` how the step shifts the odds of the states within each concept.
    """
    groups, densities, gated = model.groups, memory.densities, memory.gated
    total, top = 0.0, -math.inf
    for k in range(len(densities)):
        top = max(top, densities[k])
    for c in range(len(groups) - 1):
        prior = joint = 0.0
        for k in range(groups[c], groups[c + 1]):
            memory.emissions[k] = gated[k] * math.exp(max(densities[k] - top, -300.0))
            prior += gated[k]
            joint += memory.emissions[k]
        memory.scores[0, c] = top + math.log(joint / prior)
        total += joint
        for k in range(groups[c], groups[c + 1]):
            memory.emissions[k] = math.log(
                memory.emissions[k] / joint * prior / memory.predicted[k]
            )
    now = memory.reading[0]
    now["log_density"] = top + math.log(total)
    if now["sound"] <= LAGS:  # The networks' inputs hold an outlier.
        memory.scores[0] = 0.0


@lean_kernel
def _emit(model: Parameters, memory: Memory) -> None:
    """Add its concept's score to each state's emission."""
    now, labelling, scores = memory.reading[0], model.labelling, memory.scores
    if now["unseen"]:
        scores[:] = 0.0
    best = -math.inf
    for c in range(scores.shape[1]):
        scores[2, c] = (
            labelling.network_weight * scores[0, c] + labelling.discriminant_weight * scores[1, c]
        )
        if c and scores[2, c] > best:
            best, now["distance"] = scores[2, c], math.inf
            for k in range(model.groups[c], model.groups[c + 1]):
                now["distance"] = min(now["distance"], memory.distances[k])
    # The background is broad, so it must win clearly, and never by much in one step.
    most = ODD_STEP / math.sqrt(model.discriminant.memory)
    missed = now["judged"] > 0 and surprise_of(model.calibration, now["miss"], 0.0) > ODD_SURPRISE
    far = missed or (now["distance"] > model.regions.limit and not now["unseen"])
    far &= model.regions.limit < ABSURD
    scores[2, 0] = best + most if far else min(scores[2, 0] - most, best + most)
    for c in range(scores.shape[1]):
        for k in range(model.groups[c], model.groups[c + 1]):
            memory.emissions[k] += max(scores[2, c] - best, -labelling.bound)


@lean_kernel
def _surprise(model: Parameters, memory: Memory) -> float:
    now = memory.reading[0]
    if not now["judged"]:
        return math.nan
    now["bias"] = review(memory.activity, model.scaling.pace, memory.standard, memory.outlook)
    return surprise_of(model.calibration, now["miss"], now["bias"])


@lean_kernel
def decide(model: Parameters, memory: Memory) -> tuple[int, float]:
    """The live concept's likeliest state, and the concept's probability."""
    now, groups, filtered = memory.reading[0], model.groups, memory.filtered
    if now["unseen"] > model.labelling.patience:
        now["concept"] = -1
        return NOTHING_SEEN, 1.0
    chosen, top, confidence = 0, -1.0, 0.0
    for c in range(len(groups) - 1):
        chance = 0.0
        for k in range(groups[c], groups[c + 1]):
            chance += filtered[k]
        claim = chance * (HYSTERESIS if c == now["concept"] else 1.0)
        if claim > top:
            chosen, top, confidence = c, claim, chance
    now["concept"], state = chosen, groups[chosen]
    for k in range(groups[chosen], groups[chosen + 1]):
        if filtered[k] > filtered[state]:
            state = k
    return state, min(confidence, 1.0)


@lean_kernel
def expect(model: Parameters, memory: Memory) -> None:
    """Run the networks on the step, and weigh each state's for the next one."""
    activity, groups, gated = memory.activity, model.groups, memory.gated
    pace, patience = model.scaling.pace, model.labelling.patience
    remember(activity.inputs, activity.streaks, pace, memory.standard, memory.expected, patience)
    forward(model.networks, activity)
    locate(model.regions, activity, gated, memory.distances)
    for c in range(len(groups) - 1):
        top, chance, total = -math.inf, 0.0, 0.0
        for k in range(groups[c], groups[c + 1]):
            top = max(top, gated[k])
        for k in range(groups[c], groups[c + 1]):
            gated[k] = memory.predicted[k] * math.exp(max(gated[k] - top, -300.0))
            chance += memory.predicted[k]
            total += gated[k]
        for k in range(groups[c], groups[c + 1]):
            gated[k] *= chance / total


@lean_kernel
def _predict(model: Parameters, memory: Memory, prediction: Floats, spread: Floats) -> None:
    scaling, activity, outlook = model.scaling, memory.activity, memory.outlook
    forecast(model.networks, activity, memory.gated, outlook)
    for j in range(len(prediction)):
        unit, missed = scaling.scale[j] * scaling.pace[j], max(-activity.streaks[j], 0)
        memory.expected[j] = outlook[j]["change"]
        prediction[j] = spread[j] = math.nan
        if missed <= model.labelling.patience:
            value = scaling.centre[j] + scaling.scale[j] * activity.inputs[1 + j]
            prediction[j] = value + unit * outlook[j]["change"]
            spread[j] = unit * outlook[j]["spread"] * (1 + missed)


@kernel
def step(
    model: Parcel[Parameters],
    tracker: Parcel[Memory],
    values: Floats,
    prediction: Floats,
    spread: Floats,
) -> tuple[int, float, float]:
    """Returns the state, its concept's probability and the surprise, and fills the last two."""
    return _step(model.contents, tracker.contents, values, prediction, spread)


class Trace(NamedTuple):
    """What `step` gives for each of T steps."""

    state: Ints
    confidence: Floats
    surprise: Floats
    prediction: Floats
    spread: Floats
    filtered: Floats
    """T x K"""
    readings: Records
    """T. Like `scores`, it is empty unless it was asked for."""
    scores: Floats
    """T x 2 x C"""


@kernel
def trace_into(
    parameters: Parcel[Parameters],
    tracker: Parcel[Memory],
    values: Floats,
    first: Bools,
    out: Trace,
) -> None:
    model, memory = parameters.contents, tracker.contents
    reading, filtered, scores = memory.reading, memory.filtered, memory.scores
    for t in range(len(values)):
        if first[t]:
            reading[0]["age"] = 0
        now = _step(model, memory, values[t], out.prediction[t], out.spread[t])
        out.state[t], out.confidence[t], out.surprise[t] = now
        for k in range(len(filtered)):
            out.filtered[t, k] = filtered[k]
        if len(out.readings):
            out.readings[t] = reading[0]
            for c in range(scores.shape[1]):
                out.scores[t, 0, c], out.scores[t, 1, c] = scores[0, c], scores[1, c]
