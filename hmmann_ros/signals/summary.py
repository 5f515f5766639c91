"""What a step says of several messages: their mean, and how much they vibrate about it."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from hmmann_ros.arrays import Floats
from hmmann_ros.signals.paths import Field, Signal, Slot, spell

FEWEST_FOR_VIBRATION = 3
"""Messages in a step. A straight line passes through two."""
_PLACE = re.compile("point|pos(e|ition)|orientation|bbox|translation|rotation")
_AXES = tuple(map(Field, "xyz"))


def summarise(rows: Floats) -> tuple[Floats, Floats]:
    """Each column's mean, and its variance about a straight line. `rows` is n x d, with NaNs."""
    known = ~np.isnan(rows)
    count = known.sum(axis=0)
    # Measured from one of its values, a constant stays exactly that.
    base = np.fmax.reduce(rows)
    rows = np.where(known, rows - base, 0.0)
    mean = rows.sum(axis=0) / np.maximum(count, 1)
    if len(rows) < FEWEST_FOR_VIBRATION:
        return base + mean, base * np.nan
    rows, ramp = (rows - mean) * known, (known.cumsum(axis=0) - (count + 1) / 2) * known
    total = (rows * rows).sum(axis=0)
    rest = total - np.square((ramp * rows).sum(axis=0)) * 12 / np.maximum(count**3 - count, 1)
    freedom = np.where(count < FEWEST_FOR_VIBRATION, np.nan, count - 2)
    return base + mean, rest * (rest > 1e-9 * total) / freedom


def can_vibrate(signal: Signal) -> bool:
    """Places cannot, to speak of: an amplitude falls with the square of its frequency."""
    is_object = any(isinstance(part, Slot) for part in signal.parts)
    return not is_object and not _PLACE.search(spell(_quantity(signal)))


def vibrations(signals: Sequence[Signal], vibrating: Sequence[str]) -> dict[str, list[int]]:
    """The name of each vibration, and which of `signals` it is of: a vector's axes or an array."""
    groups = defaultdict(list)
    for number, signal in enumerate(signals):
        if signal.name in vibrating:
            groups[signal.topic, _quantity(signal)].append(number)
    names = [spell(fields[-1:])[1:] for _, fields in groups]
    uses = Counter([*names, "", "data"])
    return {
        f"{name if len(group) > uses[name] == 1 else signals[group[0]].name}_vibration": group
        for name, group in zip(names, groups.values(), strict=True)
    }


def vibration(variances: Floats, groups: Sequence[list[int]]) -> list[float]:
    """The root of each group's total variance, or NaN if it has none."""
    values = variances.tolist()
    known = ([values[n] for n in group if values[n] >= 0] for group in groups)
    return [sum(each) ** 0.5 if each else np.nan for each in known]


def _quantity(signal: Signal) -> tuple[Field, ...]:
    return tuple(part for part in signal.parts if isinstance(part, Field) and part not in _AXES)
