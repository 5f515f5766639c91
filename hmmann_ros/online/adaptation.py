"""Follow drift: RMLE on the networks' read-outs, variances and transitions."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hmmann_ros.arrays import Bools, Floats, Ints
from hmmann_ros.compiled import Parcel, kernel, lean_kernel, pack
from hmmann_ros.hmm.rmle import LEAST_TRANSITION, Recursion, ascend, score_step, start_recursion
from hmmann_ros.model.model import Model
from hmmann_ros.model.network import (
    TAILS,
    Activity,
    Networks,
    forward,
    is_judged,
    judge,
    remember,
    rest,
)
from hmmann_ros.model.plasticity import Plasticity
from hmmann_ros.model.scaling import standardise
from hmmann_ros.model.stepping import DOUBT, Core
from hmmann_ros.online.recentring import Recentring, recentre, start_recentring

STEP_SIZE = 0.004
_MOST_JITTER = 0.03
"""A read-out of many inputs takes smaller steps, so that they add at most this share of error."""
_LEAST_VARIANCE, _MOST_VARIANCE = 0.5, 100.0
"""Relative to the trained ones. A long stillness must not make all motion a surprise."""


class _Work(NamedTuple):
    core: Core
    plasticity: Plasticity
    activity: Activity
    recursion: Recursion
    recentring: Recentring
    standard: Floats
    scores: Floats
    feeds: Floats
    """K x F: what fed each read-out."""
    gradient: Floats
    """K x (d F + d): of each state's log density, by read-out and then by log variance."""
    no_change: Floats


class Adapter:
    """Learns in private copies of a model's numbers."""

    def __init__(self, model: Model) -> None:
        core = self._core = _with_own_numbers(model.core)
        states, predicted, feeds = core.networks.readouts.shape
        parameters, signals = predicted * (feeds + 1), len(core.scaling.centre)
        work = _Work(
            core,
            model.plasticity,
            rest(core.networks),
            start_recursion(core.chain.start, parameters),
            start_recentring(core.lens, signals),
            np.zeros(signals),
            np.zeros((2, states)),
            np.zeros((states, feeds)),
            np.zeros((states, parameters)),
            np.zeros(predicted),
        )
        self._work = pack(work)
        self._states = np.zeros(model.next_id + 1, dtype=np.int64)
        for state, concept, _ in model.meanings:
            self._states[concept] = state

    def learn(self, values: Floats, first: Bools, concept: Ints, size: float = STEP_SIZE) -> None:
        """From steps and their labels. Unfamiliar steps teach only state 0."""
        _learn(self._work, values, first, self._states.take(concept, mode="clip"), size)

    def applied_to(self, model: Model) -> Model:
        return replace(model, core=_with_own_numbers(self._core))


def _with_own_numbers(core: Core) -> Core:
    networks, signatures = core.networks, core.signatures
    return core._replace(
        networks=networks._replace(
            readouts=networks.readouts.copy(), variances=networks.variances.copy()
        ),
        chain=core.chain._replace(transitions=core.chain.transitions.copy()),
        signatures=signatures._replace(whiteners=signatures.whiteners.copy()),
    )


@kernel
def _learn(parcel: Parcel[_Work], values: Floats, first: Bools, states: Ints, size: float) -> None:
    _learn_from(parcel.contents, values, first, states, size)


@lean_kernel
def _learn_from(work: _Work, values: Floats, first: Bools, states: Ints, size: float) -> None:
    core, _, activity, recursion, recentring, standard, scores, feeds, gradient, no_change = work
    pace, patience = core.scaling.pace, core.labelling.patience
    for t in range(len(values)):
        if first[t]:
            activity.streaks[:] = 0
            recursion.derivative[:] = 0.0
            for k in range(len(recursion.predicted)):
                recursion.predicted[k] = core.chain.start[k]
        if standardise(core.scaling, values[t], standard):
            standard[:] = math.nan
        recentre(core, recentring, standard, first[t], states[t])

        judged = judge(core.networks, activity, pace, standard, scores)
        if judged:
            _differentiate(core.networks, activity, scores[1], judged, standard, feeds, gradient)
            for k in range(1, scores.shape[1]):
                if k != states[t]:
                    scores[0, k] += math.log(DOUBT) if states[t] else -math.inf
        else:
            scores[:] = 0.0
            gradient[:] = 0.0
        score_step(recursion, core.chain.transitions, scores[0], gradient)
        for k in range(len(feeds)):
            if judged and recursion.active[k]:
                _ascend(core, work.plasticity, k, feeds[k], recursion.score[k], size)

        remember(activity.inputs, activity.streaks, pace, standard, no_change, patience)
        forward(core.networks, activity)


@lean_kernel
def _differentiate(
    networks: Networks,
    activity: Activity,
    squares: Floats,
    judged: int,
    standard: Floats,
    feeds: Floats,
    gradient: Floats,
) -> None:
    states, predicted, width = networks.readouts.shape
    inputs = len(activity.inputs)
    for k in range(states):
        for i in range(inputs):
            feeds[k, i] = activity.inputs[i]
        for h in range(networks.widths[k]):
            feeds[k, inputs + h] = activity.hidden[0, k, h]
        trust = (TAILS + judged) / (TAILS + squares[k])
        for j in range(predicted):
            error = activity.errors[k, j]
            pull = trust * error / networks.variances[k, j]
            for i in range(width):
                gradient[k, j * width + i] = pull * feeds[k, i]
            counts = is_judged(activity.streaks[j], standard[j])
            gradient[k, predicted * width + j] = (pull * error - 1) / 2 if counts else 0.0


@lean_kernel
def _ascend(
    core: Core, plasticity: Plasticity, k: int, feed: Floats, score: Floats, size: float
) -> None:
    """One natural-gradient step for state k."""
    _, widths, readouts, variances, _ = core.networks
    _, predicted, width = readouts.shape
    used = width - core.networks.units.shape[1] + widths[k]
    inverse = plasticity.preconditioners[k]
    novelty = 0.0
    for i in range(used):
        for m in range(used):
            novelty += feed[i] * inverse[i, m] * feed[m]
    # Inputs far from those of training must not carry the read-out past its target.
    gain = 1 / (1 / min(size, 2 * _MOST_JITTER / used) + novelty)
    for j in range(predicted):
        for i in range(used):
            direction = 0.0
            for m in range(used):
                direction += inverse[i, m] * score[j * width + m]
            readouts[k, j, i] += gain * variances[k, j] * direction
        trained = plasticity.variances[k, j]
        moved = variances[k, j] * (1 + 2 * size * score[predicted * width + j])
        variances[k, j] = min(max(moved, _LEAST_VARIANCE * trained), _MOST_VARIANCE * trained)
    ascend(core.chain.transitions[k], score[predicted * (width + 1) :], size / 4, LEAST_TRANSITION)
