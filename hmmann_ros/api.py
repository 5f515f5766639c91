"""Learn a model from arrays."""

import math
from collections.abc import Callable

import numpy as np

from hmmann_ros.errors import HmmannError
from hmmann_ros.induction.induce import Induced, Options, induce
from hmmann_ros.loading import load
from hmmann_ros.model.model import Model
from hmmann_ros.model.schema import Schema
from hmmann_ros.model.steps import Series, Steps, gather
from hmmann_ros.online.buffer import Buffer
from hmmann_ros.online.history import History
from hmmann_ros.online.warming import warm_up
from hmmann_ros.structure.routines import Routines

__all__ = ["Model", "fit", "load", "warm_up"]


def fit(
    y: Series,
    given: Series | None = None,
    *,
    seed: int = 0,
    detail: float = 1.0,
    timescale: float = 0.0,
    method: str = "default",
    schema: Schema | None = None,
    progress: Callable[[str], None] | None = None,
) -> Model:
    """Find the concepts and routines in `y`, the signals to predict, and train their networks.

    `y` and `given` are T x d arrays, or lists of them, one for each experience. NaN is missing.
    A higher `detail` gives more concepts. `timescale` is about how long one behaviour lasts: in
    seconds, or in steps without a rate. `schema` names the signals and gives that rate, and
    `progress` is told each stage as it begins.
    """
    if not 0 < detail < math.inf:
        raise HmmannError(f"detail is {detail}. Pass a number above 0; the default is 1.")
    if not 0 <= timescale < math.inf:
        raise HmmannError(
            f"timescale is {timescale}. Pass a duration, or 0 to take it from the data."
        )
    if seed < 0:
        raise HmmannError(f"seed is {seed}. Pass a whole number from 0 up.")
    steps, progress = gather(y, given), progress or (lambda _: None)
    schema = schema or _unnamed(steps)
    schema.check_columns(steps.predicted, steps.values.shape[1] - steps.predicted)
    if method == "default":
        induced = induce(steps, schema, Options(seed, detail, timescale), progress=progress)
    elif method == "paper":
        from hmmann_ros.paper.algorithms import induce_as_published

        induced = induce_as_published(steps, schema, seed=seed, progress=progress)
    else:
        raise HmmannError(f"There is no method {method!r}. Choose 'default' or 'paper'.")
    progress("finding routines")
    return _with_experience(induced, steps)


def _unnamed(steps: Steps) -> Schema:
    predict = tuple(f"y{i}" for i in range(steps.predicted))
    return Schema(predict, tuple(f"u{i}" for i in range(steps.values.shape[1] - len(predict))))


def _with_experience(induced: Induced, steps: Steps) -> Model:
    """Add the routines, and what a node needs to go on learning without forgetting."""
    model, concept = induced
    routines = Routines.fit(np.split(concept, np.flatnonzero(steps.first)[1:]))
    buffer = Buffer(steps.predicted, steps.values.shape[1], model.schema.patience)
    buffer.add(steps.values, steps.first, concept)
    history = History()
    history.add(concept, steps.first)
    return history.attach(buffer.attach(routines.attach(model)))
