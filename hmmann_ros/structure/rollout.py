"""Running a model's networks forwards, on their own output."""

from typing import NamedTuple

import numpy as np

from hmmann_ros.arrays import Floats
from hmmann_ros.model.model import Model
from hmmann_ros.model.network import forward, remember, rest
from hmmann_ros.model.regions import locate

LEAD_IN = 3
"""The steps at the start of a real run that set a network going."""


class Leg(NamedTuple):
    """A stretch of one concept to generate, after the example of a real run."""

    states: tuple[int, ...]
    example: Floats
    """The run's steps."""
    guide: Floats
    """For each step to generate: the run's predicted signals, and the given signals to use."""
    low: Floats
    high: Floats
    """The range of the predicted signals in all runs of the concept."""


def roll_out(model: Model, legs: list[Leg], pull: float, rng: np.random.Generator) -> Floats:
    """T x signals. Each step is a prediction, plus one of the errors made on the leg's example.

    Real errors keep what the signals' noises have in common, which the variances do not. Each step
    then closes the share `pull` of its gap to the guide.
    """
    networks, steps = _Networks(model), []
    for values in legs[0].example[:LEAD_IN]:
        networks.take(values)
    for leg in legs:
        errors = _errors(model, leg)
        drawn = rng.choice(errors, len(leg.guide)) * rng.choice([-1, 1], (len(leg.guide), 1))
        for error, guide in zip(drawn + errors.mean(axis=0), leg.guide, strict=True):
            expected = networks.expect(leg.states)
            y = expected + pull * np.nan_to_num(guide[: len(error)] - expected) + error
            steps.append(np.concatenate([y.clip(leg.low, leg.high), guide[len(y) :]]))
            networks.take(steps[-1])
    return np.array(steps)


def _errors(model: Model, leg: Leg) -> Floats:
    networks, errors = _Networks(model), []
    for values in leg.example:
        errors.append(values[: len(leg.low)] - networks.expect(leg.states))
        networks.take(values)
    scaling, width = model.parameters.scaling, len(leg.low)
    variances = model.parameters.networks.variances[[*leg.states]].mean(axis=0)
    usual = np.sqrt(variances) * (scaling.scale * scaling.pace)[:width]
    settled = np.nan_to_num(errors[LEAD_IN:] or [usual])
    return settled.clip(-3 * usual, 3 * usual)


class _Networks:
    """The networks and their activity, in the signals' own units."""

    def __init__(self, model: Model) -> None:
        self._model, self._activity = model.parameters, rest(model.parameters.networks)
        self._width = len(model.schema.predict)
        self._expected = np.zeros(self._width)

    def take(self, values: Floats) -> None:
        scaling, activity = self._model.scaling, self._activity
        standard = (values - scaling.centre) / scaling.scale
        remember(activity.inputs, activity.streaks, scaling.pace, standard, self._expected, 1)
        forward(self._model.networks, activity)

    def expect(self, states: tuple[int, ...]) -> Floats:
        """By the network of the state whose region the last step suits best."""
        densities, distances = np.empty((2, len(self._activity.means)))
        locate(self._model.regions, self._activity, densities, distances)
        state = max(states, key=densities.__getitem__)
        scaling, activity, own = self._model.scaling, self._activity, slice(self._width)
        standard = activity.inputs[1:][own] + scaling.pace[own] * activity.means[state]
        expected: Floats = scaling.centre[own] + scaling.scale[own] * standard
        return expected
