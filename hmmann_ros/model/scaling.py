"""Signals in units of their own spread, so that no setting depends on a sensor's units."""

import math
from typing import NamedTuple

from hmmann_ros.arrays import Floats
from hmmann_ros.compiled import lean_kernel
from hmmann_ros.model.steps import ABSURD

_FARTHEST = 1e9


class Scaling(NamedTuple):
    """Each array has an entry for each signal. RMLE moves the first two as a sensor drifts."""

    centre: Floats
    scale: Floats
    pace: Floats
    """The usual size of a change from one step to the next, in standard units."""
    reach: Floats
    """In standard units: a value farther out than this is an outlier."""


@lean_kernel
def standardise(scaling: Scaling, values: Floats, standard: Floats, sound: Floats) -> int:
    """One step, into `standard`, and into `sound` without its outliers. Returns their number."""
    outliers = 0
    for j in range(len(values)):
        standard[j] = sound[j] = math.nan
        if abs(values[j]) < ABSURD:
            value = (values[j] - scaling.centre[j]) / scaling.scale[j]
            standard[j] = min(max(value, -_FARTHEST), _FARTHEST)
            if abs(value) > scaling.reach[j]:
                outliers += 1
            else:
                sound[j] = value
    return outliers
