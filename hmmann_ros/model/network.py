"""The states' networks.

A network predicts the next change of each predicted signal, in units of its usual change:

    hidden = cos(units @ [1, values, previous hidden])
    change = readout @ [1, values, changes, previous changes of the predicted signals, hidden]

The changes are its identity state units, and the previous hidden values its cosine ones. Only
the paper's method trains the weights on those. Every network runs at every step, whichever state
holds, so that the filter over them is exact.
"""

import math
from typing import NamedTuple

import numpy as np

from hmmann_ros.arrays import Floats, Ints
from hmmann_ros.compiled import lean_kernel
from hmmann_ros.constants import TAILS

LAGS = 3
"""The steps that a network's inputs reach back over."""


class Networks(NamedTuple):
    """K networks of up to H units, for S signals of which d are predicted, with I inputs."""

    units: Floats
    """K x H x (1 + S + H)"""
    widths: Ints
    """K: how many of its units each uses."""
    readouts: Floats
    """K x d x (I + H)"""
    variances: Floats
    """K x d: the squared scale of the errors."""
    autoregressions: Floats
    """d x 4: each signal's own autoregression, on 1, its value and its last two changes."""


class Activity(NamedTuple):
    """What the networks carry from one step to the next."""

    inputs: Floats
    """I = 1 + 2 S + d"""
    hidden: Floats
    """2 x K x H: now, and a step ago."""
    means: Floats
    """K x d: the change that each network expects."""
    errors: Floats
    """K x d: of the last step. 0 where it was not judged."""
    streaks: Ints
    """S: for how many steps each signal has been present, or if negative, absent."""


def input_count(signals: int, predicted: int) -> int:
    return 1 + 2 * signals + predicted


def idle_networks(states: int, signals: int, predicted: int, units: int = 0) -> Networks:
    """Networks that expect no change, with room for `units` cosine units each."""
    return Networks(
        np.zeros((states, units, 1 + signals + units)),
        np.zeros(states, dtype=np.int64),
        np.zeros((states, predicted, input_count(signals, predicted) + units)),
        np.ones((states, predicted)),
        np.zeros((predicted, 4)),
    )


def rest(networks: Networks) -> Activity:
    """The activity at the start of an experience."""
    states, units, width = networks.units.shape
    signals, shape = width - 1 - units, networks.variances.shape
    inputs = np.zeros(input_count(signals, shape[1]))
    hidden, streaks = np.zeros((2, states, units)), np.zeros(signals, dtype=np.int64)
    return Activity(inputs, hidden, np.zeros(shape), np.zeros(shape), streaks)


@lean_kernel
def is_judged(streak: int, value: float) -> bool:
    """A prediction counts only if the signal is present, and was for all the lags it used."""
    return streak >= LAGS and not math.isnan(value)


@lean_kernel
def judge(
    networks: Networks,
    activity: Activity,
    pace: Floats,
    standard: Floats,
    densities: Floats,
    errors: Floats,
) -> int:
    """Compare a step with what was expected. Returns the number of signals judged.

    Fills in each state's log density, less a constant, and its sum of squared errors.
    """
    states, predicted = networks.variances.shape
    judged = 0
    for k in range(states):
        squares, volume, log_volume, judged = 0.0, 1.0, 0.0, 0
        for j in range(predicted):
            activity.errors[k, j] = 0.0
            if is_judged(activity.streaks[j], standard[j]):
                error = (standard[j] - activity.inputs[1 + j]) / pace[j] - activity.means[k, j]
                activity.errors[k, j] = error
                squares += error**2 / networks.variances[k, j]
                volume *= networks.variances[k, j]
                judged += 1
                if not 1e-200 < volume < 1e200:  # One logarithm serves many signals.
                    volume, log_volume = 1.0, log_volume + math.log(volume)
        log_volume += math.log(volume)
        densities[k] = -(log_volume + (TAILS + judged) * math.log(1 + squares / TAILS)) / 2
        errors[k] = squares
    return judged


@lean_kernel
def remember(
    inputs: Floats, streaks: Ints, pace: Floats, standard: Floats, expected: Floats, patience: int
) -> None:
    """Shift a step into `inputs`. For `patience` steps, `expected` changes bridge a gap."""
    signals, predicted = len(standard), len(expected)
    inputs[0] = 1.0
    for j in range(signals):
        value, change = 1 + j, 1 + signals + j
        known = streaks[j] != 0 and streaks[j] >= -patience
        if j < predicted:
            inputs[change + signals] = inputs[change]
        if math.isnan(standard[j]):
            inputs[change] = expected[j] if known and j < predicted else 0.0
            inputs[value] += inputs[change] * pace[j]
            streaks[j] = min(streaks[j], 0) - 1 if known else -patience - 1
        else:
            inputs[change] = (standard[j] - inputs[value]) / pace[j] if known else 0.0
            inputs[value] = standard[j]
            streaks[j] = max(streaks[j], 0) + 1


@lean_kernel
def forward(networks: Networks, activity: Activity) -> None:
    """Run every network on `activity.inputs`, into `activity.means`."""
    units, widths, readouts = networks.units, networks.widths, networks.readouts
    inputs, hidden, means = activity.inputs, activity.hidden, activity.means
    direct = units.shape[2] - units.shape[1]
    for k in range(len(widths)):
        for h in range(widths[k]):
            hidden[1, k, h] = hidden[0, k, h]
        for h in range(widths[k]):
            angle = 0.0
            for i in range(direct):
                angle += units[k, h, i] * inputs[i]
            for i in range(widths[k]):
                angle += units[k, h, direct + i] * hidden[1, k, i]
            hidden[0, k, h] = math.cos(angle)
        for j in range(means.shape[1]):
            total = 0.0
            for i in range(len(inputs)):
                total += readouts[k, j, i] * inputs[i]
            for h in range(widths[k]):
                total += readouts[k, j, len(inputs) + h] * hidden[0, k, h]
            means[k, j] = total
