"""One induction from the buffer, and the test that its model must pass."""

from typing import NamedTuple

import numpy as np

from hmmann_ros.arrays import Floats
from hmmann_ros.induction.induce import Induced, induce
from hmmann_ros.induction.lineage import Past
from hmmann_ros.model.hindsight import trace
from hmmann_ros.model.model import Model
from hmmann_ros.model.schema import Schema
from hmmann_ros.model.signatures import ALARM
from hmmann_ros.model.steps import Steps
from hmmann_ros.online.adaptation import Adapter

_EXPERIENCED = 1500


class Lesson(NamedTuple):
    steps: Steps
    past: Past
    schema: Schema
    model: Model | None
    detail: float
    seed: int


def improve(lesson: Lesson) -> Induced | None:
    """A model that keeps the present one's ids, or None if it explains the steps less well."""
    steps, past, schema, present, detail, seed = lesson
    # A concept can be split later but never taken back, so little experience calls for caution.
    detail *= min(len(steps.first) / _EXPERIENCED, 1) ** 0.25
    induced = induce(steps, schema, seed=seed, detail=detail, past=past)
    # The present model has been adapting, so the new one first catches up on the same steps.
    adapter = Adapter(induced.model)
    adapter.learn(steps.values, steps.first, induced.concept)
    induced = induced._replace(model=adapter.applied_to(induced.model))
    if present is None:
        return induced
    gains = _explanation(induced.model, steps) - _explanation(present, steps)
    if not len(gains):
        return None
    # Two models that differ by chance alone explain the steps equally well.
    return induced if gains.mean() >= -2 * gains.std() / np.sqrt(len(gains)) else None


def _explanation(model: Model, steps: Steps) -> Floats:
    """Each step's log density in the signals' own units, less a charge if it is unfamiliar."""
    result, scaling = trace(model.core, steps), model.core.scaling
    present = ~np.isnan(steps.values[:, : steps.predicted])
    units = present @ np.log(scaling.scale * scaling.pace)[: steps.predicted]
    explanation: Floats = result.log_density - units - ALARM * (result.state == 0)
    return explanation[~np.isnan(result.surprise)]
