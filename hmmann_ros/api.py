"""Learn a model from arrays."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hmmann_ros.arrays import Bools, Names
from hmmann_ros.constants import MOST_CONCEPTS
from hmmann_ros.errors import HmmannError
from hmmann_ros.induction.identity import Past
from hmmann_ros.induction.induce import Induced, Options, induce
from hmmann_ros.loading import load
from hmmann_ros.model.hindsight import look_back, trace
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
    marks: ArrayLike | Sequence[ArrayLike] | None = None,
    model: Model | None = None,
    progress: Callable[[str], None] | None = None,
) -> Model:
    """Find the concepts and routines in `y`, the signals to predict, and train their networks.

    `y` and `given` are T x d arrays, or lists of them, one for each experience. NaN is missing.
    A higher `detail` gives more concepts. `timescale` is about how long one behaviour lasts: in
    seconds, or in steps without a rate. `schema` names the signals and gives that rate. `marks`
    has a name for each step, or "" for none. The fit goes on from `model`, whose ids and names
    last. `progress` is told each stage as it begins.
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
    schema = schema or (model.schema if model else _unnamed(steps))
    for each in schema, model.schema if model else schema:
        each.check_columns(steps.predicted, steps.values.shape[1] - steps.predicted)
    if method not in ("default", "paper"):
        raise HmmannError(f"There is no method {method!r}. Choose 'default' or 'paper'.")
    if method == "paper" and (model or marks is not None):
        raise HmmannError("The paper's method takes no marks and no model. Use the default one.")

    names = _names(marks, steps)
    steps, past = _after(model, steps) if model else (steps, Past.blank(len(steps.first)))
    past = past.marked(names)
    if method == "paper":
        from hmmann_ros.paper.algorithms import induce_as_published

        induced = induce_as_published(steps, schema, seed=seed, progress=progress)
    else:
        induced = induce(steps, schema, Options(seed, detail, timescale), past, progress)
    progress("finding routines")
    return _with_experience(induced, steps, past.marks > 0, Routines.of(model) if model else None)


def _unnamed(steps: Steps) -> Schema:
    predict = tuple(f"y{i}" for i in range(steps.predicted))
    return Schema(predict, tuple(f"u{i}" for i in range(steps.values.shape[1] - len(predict))))


def _names(marks: Any, steps: Steps) -> Names:
    """None and NaN are no name, like "" and like a name on a step where nothing is seen."""
    if marks is None:
        return np.zeros(0, dtype=object)
    cells = [cell for part in marks for cell in np.atleast_1d(np.asarray(part, dtype=object))]
    if len(cells) != len(steps.first):
        raise HmmannError(
            f"y has {len(steps.first)} steps and marks has {len(cells)}. "
            'Pass a name for each step, and "" for none.'
        )
    names = np.array(["" if cell is None or cell != cell else str(cell) for cell in cells], object)
    names[~steps.seen] = ""
    if (count := len(set(names) - {""})) > MOST_CONCEPTS:
        raise HmmannError(f"{count} names are too many. Mark at most {MOST_CONCEPTS}.")
    return names


def _after(model: Model, steps: Steps) -> tuple[Steps, Past]:
    """The model's experience and then these steps, and what the model makes of them all."""
    buffer = Buffer(steps.predicted, steps.values.shape[1], model.schema.patience)
    buffer.restore(model)
    kept = buffer.contents()
    past = kept.past(model, tuple(concept.id for concept in model.concepts))
    ids = np.array([id_ for _, id_, _ in model.meanings])
    concept = ids[look_back(model.parameters, trace(model.parameters, steps).filtered, steps).state]
    both = Steps(
        np.vstack([kept.values, steps.values]), steps.predicted, np.append(kept.first, steps.first)
    )
    marks = np.pad(past.marks, (0, len(concept)))
    return both, past._replace(concept=np.append(past.concept, concept), marks=marks)


def _with_experience(
    induced: Induced, steps: Steps, marked: Bools, previous: Routines | None
) -> Model:
    """Add the routines, and what a node needs to go on learning without forgetting."""
    model, concept = induced
    routines = Routines.fit(np.split(concept, np.flatnonzero(steps.first)[1:]), previous=previous)
    buffer = Buffer(steps.predicted, steps.values.shape[1], model.schema.patience)
    buffer.add(steps.values, steps.first, concept, marked)
    history = History()
    history.add(concept, steps.first)
    return history.attach(buffer.attach(routines.attach(model)))
