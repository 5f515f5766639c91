"""A network's cosine units: picked from a random bank, then trained by Gauss-Newton steps."""

import numpy as np

from hmmann_ros.arrays import Floats, Ints
from hmmann_ros.constants import UNITS

_BANK = 64
_LEAST_STEPS, _MOST_STEPS = 5 * UNITS, 600
_WORTHWHILE = 0.9
"""Units are kept if they bring the held-out squared error under this share of what it was."""
_ITERATIONS = 12
_RIDGE = 0.01


def cosine_units(
    inputs: Floats, targets: Floats, direct: int, random: np.random.Generator
) -> Floats:
    """H x `direct` weights on the first inputs, which are 1 and the values. H is 0 or UNITS."""
    inputs, targets = (part[:: 1 + len(part) // _MOST_STEPS] for part in (inputs, targets))
    if len(inputs) < _LEAST_STEPS + inputs.shape[1]:
        return np.zeros((0, direct))
    targets = np.nan_to_num(targets)
    targets = targets / (targets.std(axis=0) + 1e-9)
    taught, tested = np.split(np.arange(len(inputs)), [len(inputs) * 3 // 4])

    def held_out(units: Floats) -> float:
        """Each signal's error counts alike."""
        feed = with_units(inputs, units)
        errors = targets[tested] - feed[tested] @ _solve(feed[taught], targets[taught])
        return float(np.exp(np.log(np.log1p(errors**2).mean(axis=0) + 1e-9).mean()))

    bank = _bank(inputs[taught, :direct], random)
    candidates = np.cos(inputs[taught, :direct] @ bank.T)
    units = bank[_pursue(inputs[taught], candidates, targets[taught])]
    if held_out(units) >= _WORTHWHILE * held_out(units[:0]):
        return units[:0]
    if held_out(_trained(units, inputs[taught], targets[taught])) >= held_out(units):
        return units
    return _trained(units, inputs, targets)


def with_units(inputs: Floats, units: Floats) -> Floats:
    """All that feeds a read-out."""
    return np.hstack([inputs, np.cos(inputs[:, : units.shape[1]] @ units.T)])


def _bank(values: Floats, random: np.random.Generator) -> Floats:
    """Pairs of cosines and sines, from slow to fast, half of them along a single signal."""
    signals = values.shape[1] - 1
    directions = random.normal(size=(_BANK, signals))
    directions[::2] = np.eye(signals)[random.integers(signals, size=_BANK // 2)]
    directions /= (values[:, 1:] @ directions.T).std(axis=0)[:, None] + 0.05
    weights = directions * np.geomspace(0.5, 20, _BANK)[:, None]
    return np.vstack([np.insert(weights, 0, phase, axis=1) for phase in (0, np.pi / 2)])


def _pursue(inputs: Floats, candidates: Floats, targets: Floats) -> Ints:
    """Greedily, the candidates that explain most of what the inputs and earlier picks do not."""
    both = np.hstack([candidates, targets])
    both -= inputs @ _solve(inputs, both)
    picks = np.empty(UNITS, dtype=np.int64)
    count = candidates.shape[1]
    products = both[:, :count].T @ both
    for n in range(UNITS):
        sizes = np.diag(products) + 0.01
        picks[n] = pick = ((products[:, count:] ** 2).sum(axis=1) / sizes).argmax()
        products = products - np.outer(products[:, pick], products[pick]) / sizes[pick]
    return picks


def _trained(units: Floats, inputs: Floats, targets: Floats) -> Floats:
    """By damped Gauss-Newton steps, with the read-out solved exactly at each."""
    values = inputs[:, : units.shape[1]]

    def fit(units: Floats) -> tuple[float, Floats, Floats, Floats]:
        readout = _solve(feed := with_units(inputs, units), targets)
        errors = targets - feed @ readout
        return np.sum(errors**2) + _RIDGE * np.sum(readout**2), feed, readout, errors

    (loss, feed, readout, errors), damping = fit(units), 0.01
    for _ in range(_ITERATIONS):
        jacobian = (-np.sin(values @ units.T)[:, :, None] * values[:, None]).reshape(
            len(values), -1
        )
        # The read-out will make up for whatever its feed can already express.
        jacobian -= feed @ _solve(feed, jacobian)
        outgoing = readout[-UNITS:].repeat(units.shape[1], axis=0)
        curvature = (jacobian.T @ jacobian) * (outgoing @ outgoing.T)
        curvature += (damping * curvature.diagonal().mean() + 1e-9) * np.eye(len(curvature))
        step = np.linalg.solve(curvature, np.sum(jacobian.T @ errors * outgoing, axis=1))
        trial = fit(moved := units + step.reshape(units.shape))
        damping *= 1 / 3 if trial[0] < loss else 10
        if trial[0] < loss:
            units, (loss, feed, readout, errors) = moved, trial
    return units


def _solve(inputs: Floats, targets: Floats) -> Floats:
    gram = inputs.T @ inputs + _RIDGE * np.eye(inputs.shape[1])
    return np.asarray(np.linalg.solve(gram, inputs.T @ targets), dtype=float)
