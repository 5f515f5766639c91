"""Follow drift: recursive maximum likelihood on what gives the prediction and the label."""

from copy import deepcopy
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hmmann_ros import constants
from hmmann_ros.arrays import Bools, Floats, Ints
from hmmann_ros.compiled import Parcel, kernel, lean_kernel, pack
from hmmann_ros.constants import TAILS
from hmmann_ros.hmm.rmle import LEAST_TRANSITION, Recursion, ascend, score_step, start_recursion
from hmmann_ros.model.model import Model
from hmmann_ros.model.network import LAGS, is_judged
from hmmann_ros.model.parameters import Parameters, Plasticity
from hmmann_ros.model.stepping import Memory, blank_memory, decide, expect, observe


class _Work(NamedTuple):
    model: Parameters
    plasticity: Plasticity
    memory: Memory
    recursion: Recursion
    feeds: Floats
    """K x F: what fed each read-out."""
    gradient: Floats
    """K x Q: of each state's log density, by its read-out (d F), log variances (d), region's
    centre (S) and concept's centre (D)."""
    run: Ints
    """The live concept, and for how many steps it has held."""


class Adapter:
    """Learns in a private copy of a model's numbers."""

    def __init__(self, model: Model) -> None:
        own = self._parameters = deepcopy(model.parameters)
        states, predicted, feeds = own.networks.readouts.shape
        size = predicted * (feeds + 1) + len(own.scaling.centre) + len(own.discriminant.projection)
        recursion = start_recursion(own.chain.start, size)
        memory = blank_memory(own)._replace(
            predicted=recursion.predicted, filtered=recursion.filtered
        )
        scratch = np.zeros((states, feeds)), np.zeros((states, size)), np.zeros(2, dtype=np.int64)
        self._work = pack(_Work(own, model.plasticity, memory, recursion, *scratch))
        self._run = model.schema.steps_in(model.timescale)

    def learn(self, values: Floats, first: Bools, size: float = constants.STEP_SIZE) -> None:
        _learn(self._work, values, first, size, self._run)

    def applied_to(self, model: Model) -> Model:
        scaling, groups, chain, networks, regions, discriminant, *rest = self._parameters
        parameters = Parameters(
            scaling._replace(centre=scaling.centre.copy(), scale=scaling.scale.copy()),
            groups,
            chain._replace(transitions=chain.transitions.copy()),
            networks._replace(
                readouts=networks.readouts.copy(), variances=networks.variances.copy()
            ),
            regions._replace(centres=regions.centres.copy()),
            discriminant._replace(centres=discriminant.centres.copy()),
            *rest,  # type: ignore[arg-type]
        )
        return replace(model, parameters=parameters)


@kernel
def _learn(parcel: Parcel[_Work], values: Floats, first: Bools, size: float, run: float) -> None:
    _learn_from(parcel.contents, values, first, size, run)


@lean_kernel
def _learn_from(work: _Work, values: Floats, first: Bools, size: float, typical_run: float) -> None:
    model, _, memory, recursion, _, gradient, run = work
    now = memory.reading[0]
    for t in range(len(values)):
        if first[t]:
            now["age"] = 0
            recursion.derivative[:] = 0.0
        observe(model, memory, values[t])
        _differentiate(work)
        score_step(recursion, model.chain.transitions, memory.emissions, gradient)
        decide(model, memory)
        run[0], run[1] = now["concept"], run[1] + 1 if now["concept"] == run[0] else 1
        if now["judged"] and now["sound"] > LAGS:
            # A long run shows just one way of doing a thing, such as one place to park.
            _ascend(work, size, min(2 * typical_run / run[1], 1.0))
        expect(model, memory)


@lean_kernel
def _differentiate(work: _Work) -> None:
    model, _, memory, _, feeds, gradient, _ = work
    networks, regions, activity, now = (
        model.networks,
        model.regions,
        memory.activity,
        memory.reading[0],
    )
    (_, predicted, width), inputs, signals = (
        networks.readouts.shape,
        activity.inputs,
        len(memory.standard),
    )
    gradient[:] = 0.0
    for c in range(len(model.groups) - 1 if now["judged"] and now["sound"] > LAGS else 0):
        for k in range(model.groups[c], model.groups[c + 1]):
            for i in range(len(inputs)):
                feeds[k, i] = inputs[i]
            for h in range(networks.widths[k]):
                feeds[k, len(inputs) + h] = activity.hidden[0, k, h]
            trust = (TAILS + now["judged"]) / (TAILS + memory.squares[k])
            for j in range(predicted):
                pull = trust * activity.errors[k, j] / networks.variances[k, j]
                for i in range(width):
                    gradient[k, j * width + i] = pull * feeds[k, i]
                if is_judged(activity.streaks[j], memory.standard[j]):
                    gradient[k, predicted * width + j] = (pull * activity.errors[k, j] - 1) / 2
            at = predicted * (width + 1)
            for j in range(signals if c else 0):  # The background has no place to drift from.
                if activity.streaks[j] > 0:
                    gradient[k, at + j] = _pull(
                        inputs[1 + j] - regions.centres[k, j], regions.variances[k, j]
                    )
            for i in range(memory.residuals.shape[1] if c else 0):
                gradient[k, at + signals + i] = _pull(
                    memory.residuals[c, i], model.discriminant.variances[c, i]
                )


@lean_kernel
def _pull(residual: float, variance: float) -> float:
    """The slope of a Student-t log density by its centre."""
    return (TAILS + 1) * residual / (TAILS * variance + residual**2)


@lean_kernel
def _ascend(work: _Work, size: float, freshness: float) -> None:
    """One natural-gradient step."""
    model, recursion = work.model, work.recursion
    scaling, regions, discriminant = model.scaling, model.regions, model.discriminant
    _, predicted, width = model.networks.readouts.shape
    at, signals, directions = (
        predicted * (width + 1),
        len(scaling.centre),
        len(discriminant.projection),
    )
    for c in range(len(model.groups) - 1):
        for k in range(model.groups[c], model.groups[c + 1]):
            if not recursion.active[k]:
                continue
            score, own = recursion.score[k], size * freshness * constants.OWN_DRIFT
            _ascend_network(work, k, size)
            for j in range(signals):
                # All states share a sensor's offset and gain. The tightest regions say most.
                shift = size * freshness * constants.SENSOR_DRIFT * score[at + j] * scaling.scale[j]
                scaling.centre[j] += shift
                scaling.scale[j] += shift * regions.centres[k, j] / (1 + regions.centres[k, j] ** 2)
                regions.centres[k, j] += own * regions.variances[k, j] * score[at + j]
            for i in range(directions):
                discriminant.centres[c, i] += (
                    own * discriminant.variances[c, i] * score[at + signals + i]
                )
            ascend(
                model.chain.transitions[k],
                score[at + signals + directions :],
                own,
                LEAST_TRANSITION,
            )


@lean_kernel
def _ascend_network(work: _Work, k: int, size: float) -> None:
    units, widths, readouts, variances, _ = work.model.networks
    feed, score, inverse = (
        work.feeds[k],
        work.recursion.score[k],
        work.plasticity.preconditioners[k],
    )
    _, predicted, width = readouts.shape
    used = width - units.shape[1] + widths[k]
    novelty = 0.0
    for i in range(used):
        for m in range(used):
            novelty += feed[i] * inverse[i, m] * feed[m]
    # Inputs far from those of training must not carry the read-out past its target.
    gain = 1 / (1 / min(size, 2 * constants.MOST_JITTER / used) + novelty)
    for j in range(predicted):
        for i in range(used):
            direction = 0.0
            for m in range(used):
                direction += inverse[i, m] * score[j * width + m]
            readouts[k, j, i] += gain * variances[k, j] * direction
        trained = work.plasticity.variances[k, j]
        moved = variances[k, j] * (1 + 2 * size * score[predicted * width + j])
        variances[k, j] = min(
            max(moved, constants.LEAST_VARIANCE * trained), constants.MOST_VARIANCE * trained
        )
