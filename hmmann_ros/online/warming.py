"""Compile, or load from the cache, every kernel before it is needed."""

from functools import cache

import numpy as np

from hmmann_ros.induction.induce import Options, induce
from hmmann_ros.model.schema import Schema
from hmmann_ros.model.steps import gather
from hmmann_ros.online.adaptation import Adapter
from hmmann_ros.structure.routines import Routines


@cache
def warm_up() -> None:
    signal = np.sin(np.arange(40.0) ** 2)
    steps = gather(signal)
    model, _ = induce(steps, Schema(("y",)), Options())
    model.segment(signal)
    model.tracker()
    Adapter(model).learn(steps.values, steps.first)
    Routines.fit([np.tile([1, 2, 3, 4, 1, 3, 2, 4], 20)])
