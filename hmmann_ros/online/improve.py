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
from hmmann_ros.online.inheritance import with_networks_of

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
    induced = induced._replace(model=_best_of_both(present, induced, steps))
    gains = _explanation(induced.model, steps) - _explanation(present, steps)
    if not len(gains := gains[~np.isnan(gains)]):
        return None
    # Two models that differ by chance alone explain the steps equally well.
    return induced if gains.mean() >= -2 * gains.std() / np.sqrt(len(gains)) else None


def _best_of_both(present: Model, induced: Induced, steps: Steps) -> Model:
    """Training has its luck, so a concept keeps its present network if that is the better one."""
    fresh = induced.model
    if present.core.networks.units.shape[1:] != fresh.core.networks.units.shape[1:]:
        return fresh  # The paper's method has other networks.
    known = {c.id for c in present.concepts} & {c.id for c in fresh.concepts}
    heir = with_networks_of(present, known, fresh)
    gains = _explanation(heir, steps) - _explanation(fresh, steps)
    better = [id_ for id_ in known if np.nansum(gains[induced.concept == id_]) > 0]
    return with_networks_of(present, better, fresh)


def _explanation(model: Model, steps: Steps) -> Floats:
    """Each step's log density in the signals' own units, less a charge if it is unfamiliar."""
    result, scaling = trace(model.core, steps), model.core.scaling
    present = ~np.isnan(steps.values[:, : steps.predicted])
    units = present @ np.log(scaling.scale * scaling.pace)[: steps.predicted]
    explanation = result.log_density - units - ALARM * (result.state == 0)
    return np.where(np.isnan(result.surprise), np.nan, explanation)
