"""One induction from the buffer, and the test that its model must pass."""

from typing import NamedTuple

import numpy as np

from hmmann_ros.arrays import Floats
from hmmann_ros.induction.identity import Past
from hmmann_ros.induction.induce import Induced, Options, induce
from hmmann_ros.model.hindsight import trace
from hmmann_ros.model.model import Model
from hmmann_ros.model.schema import Schema
from hmmann_ros.model.steps import Steps


class Refit(NamedTuple):
    steps: Steps
    past: Past
    schema: Schema
    model: Model | None
    options: Options


def improve(refit: Refit) -> Induced | None:
    """A model that keeps the present one's ids, or None if it adds nothing and explains less."""
    steps, past, schema, present, options = refit
    induced = induce(steps, schema, options, past)
    if present is None or not past.lasting or induced.model.next_id > present.next_id:
        return induced
    gains = _log_densities(induced.model, steps) - _log_densities(present, steps)
    if not len(gains := gains[~np.isnan(gains)]):
        return None
    # Two models that differ by chance alone explain the steps equally well.
    return induced if gains.mean() >= -2 * gains.std() / np.sqrt(len(gains)) else None


def _log_densities(model: Model, steps: Steps) -> Floats:
    """Of each step that is judged, in the signals' own units."""
    readings, scaling = (
        trace(model.parameters, steps, detailed=True).readings,
        model.parameters.scaling,
    )
    present = ~np.isnan(steps.values[:, : steps.predicted])
    units = present @ np.log(scaling.scale * scaling.pace)[: steps.predicted]
    return np.where(readings["judged"] > 0, readings["log_density"] - units, np.nan)
