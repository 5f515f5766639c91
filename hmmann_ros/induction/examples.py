"""What the networks are trained on: their inputs at one step, and the change that followed."""

from typing import NamedTuple

import numpy as np

from hmmann_ros.arrays import Bools, Floats, Ints
from hmmann_ros.compiled import kernel
from hmmann_ros.model.network import input_count, is_judged, remember
from hmmann_ros.model.steps import Steps, any_present


class Examples(NamedTuple):
    rows: Ints
    """N: the steps that are predicted."""
    inputs: Floats
    """N x I, as of the step before."""
    targets: Floats
    """N x d, NaN where a prediction would not be judged."""

    def where(self, chosen: Bools | Ints | slice) -> "Examples":
        return Examples(*(part[chosen] for part in self))  # type: ignore[arg-type]


def examples_of(standard: Steps, pace: Floats, chosen: Bools, patience: int) -> Examples:
    """Of the `chosen` steps. Inputs come from the code that a tracker runs."""
    rows, width = np.flatnonzero(chosen), input_count(len(pace), standard.predicted)
    out = Examples(rows, np.zeros((len(rows), width)), np.empty((len(rows), standard.predicted)))
    _collect(standard.values, standard.first, chosen, pace, patience, out.inputs, out.targets)
    return out.where(any_present(out.targets))


@kernel
def _collect(
    values: Floats,
    first: Bools,
    chosen: Bools,
    pace: Floats,
    patience: int,
    inputs: Floats,
    targets: Floats,
) -> None:
    now, no_change = np.zeros(inputs.shape[1]), np.zeros(targets.shape[1])
    streaks, n = np.zeros(len(pace), dtype=np.int64), 0
    for t in range(len(values)):
        if first[t]:
            streaks[:] = 0
        if chosen[t]:
            for i in range(len(now)):
                inputs[n, i] = now[i]
            for j in range(targets.shape[1]):
                change = (values[t, j] - now[1 + j]) / pace[j]
                targets[n, j] = change if is_judged(streaks[j], change) else np.nan
            n += 1
        remember(now, streaks, pace, values[t], no_change, patience)
