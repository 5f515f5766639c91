"""Choose a state's cosine units: pick them from a random bank, then let `polish` train them."""

import numpy as np

from hmmann_ros.arrays import Floats, Ints
from hmmann_ros.induction.examples import Examples, recent_values
from hmmann_ros.model.steps import Steps

UNITS = 8
_BANK = 64
_LEAST_STEPS, _MOST_STEPS = 5 * UNITS, 600
_WORTHWHILE = 0.9
"""Units are kept if they bring the held-out squared error under this share of what it was."""


def cosine_units(
    examples: Examples, standard: Steps, random: np.random.Generator
) -> tuple[Floats, Floats]:
    """The units' weights (H x (1 + S + H)) and their activity (N x H). H is 0 or UNITS."""
    direct = 1 + standard.values.shape[1]
    none = np.zeros((0, direct + UNITS)), np.zeros((len(examples.rows), 0))
    sample = examples.where(slice(None, None, 1 + len(examples.rows) // _MOST_STEPS))
    if len(sample.rows) < _LEAST_STEPS + sample.inputs.shape[1]:
        return none
    targets = np.nan_to_num(sample.targets)
    sample = sample._replace(targets=targets / (targets.std(axis=0) + 1e-9))
    cut = len(targets) * 3 // 4
    taught = sample.where(slice(cut))

    bank = _bank(taught.inputs[:, :direct], random)
    units = bank[_pursue(taught.inputs, np.cos(taught.inputs[:, :direct] @ bank.T), taught.targets)]
    hidden = np.cos(sample.inputs[:, :direct] @ units.T)
    if _held_out(sample, hidden, cut) >= _WORTHWHILE * _held_out(sample, hidden[:, :0], cut):
        return none

    from hmmann_ros.induction.polish import DEPTH, activity, polish  # Loads torch.

    start = np.hstack([units, np.zeros((UNITS, UNITS))])
    windows = recent_values(standard, sample.rows, DEPTH)
    plain = polish(start, windows[-1:, :cut], taught, recurrent=False)
    recurrent = polish(plain, windows[:, :cut], taught, recurrent=True)
    candidates = [(start, 1.0), (plain, 1.0), (recurrent, _WORTHWHILE)]
    best, _ = min(candidates, key=lambda c: _held_out(sample, activity(c[0], windows), cut) / c[1])
    if best is plain:
        best = polish(plain, windows[-1:], sample, recurrent=False)
    return best, activity(best, recent_values(standard, examples.rows, 2 * DEPTH))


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


def _held_out(sample: Examples, hidden: Floats, cut: int) -> float:
    """The error, after `cut`, of a readout fitted before it. Each signal counts alike."""
    feed = np.hstack([sample.inputs, hidden])
    errors = sample.targets[cut:] - feed[cut:] @ _solve(feed[:cut], sample.targets[:cut])
    return float(np.exp(np.log((errors**2).mean(axis=0) + 1e-9).mean()))


def _solve(inputs: Floats, targets: Floats) -> Floats:
    gram = inputs.T @ inputs + 0.01 * np.eye(inputs.shape[1])
    return np.asarray(np.linalg.solve(gram, inputs.T @ targets), dtype=float)
