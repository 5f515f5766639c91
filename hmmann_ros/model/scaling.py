"""Signals in units of their own spread, so that no setting depends on a sensor's units."""

import math
from typing import NamedTuple

from hmmann_ros.arrays import Floats
from hmmann_ros.compiled import lean_kernel
from hmmann_ros.model.steps import ABSURD

_FARTHEST = 1e9


class Scaling(NamedTuple):
    """Each array has an entry for each signal."""

    centre: Floats
    scale: Floats
    pace: Floats
    """The usual size of a change from one step to the next, in standard units."""
    reach: Floats
    """In standard units: a value farther out than this is a stray."""


@lean_kernel
def standardise(scaling: Scaling, values: Floats, standard: Floats) -> int:
    """One step, into `standard`. Returns how many of its values are strays."""
    strays = 0
    for j in range(len(values)):
        standard[j] = math.nan
        if abs(values[j]) < ABSURD:
            value = (values[j] - scaling.centre[j]) / scaling.scale[j]
            standard[j] = min(max(value, -_FARTHEST), _FARTHEST)
            strays += abs(value) > scaling.reach[j]
    return strays
