"""Bounded samples of long data, so that a fit's search does not grow with it."""

import numpy as np

from hmmann_ros.arrays import Ints

_STRETCHES = 30


def evenly(rows: Ints, most: int) -> Ints:
    """At most `most`, at uneven gaps so that they do not keep time with a cycle."""
    if len(rows) <= most:
        return rows
    bounds = np.linspace(0, len(rows), most + 1).astype(np.int64)
    return rows[np.random.default_rng(0).integers(bounds[:-1], bounds[1:])]


def in_stretches(rows: Ints, most: int, stretches: int = _STRETCHES) -> Ints:
    """At most `most`, in unbroken stretches that are spread evenly."""
    if len(rows) <= most:
        return rows
    starts = np.linspace(0, len(rows) - most // stretches, stretches).astype(np.int64)
    return rows[np.add.outer(starts, np.arange(most // stretches)).ravel()]
