"""What a step says of several messages: their mean, and how much they vibrate about it."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from operator import mul

from hmmann_ros.signals.paths import Field, Signal, Slot, spell

FEWEST_FOR_VIBRATION = 3
"""Messages in a step. A straight line passes through two."""
_PLACE = re.compile("point|pos(e|ition)|orientation|bbox|translation|rotation")
_AXES = tuple(map(Field, "xyz"))


def mean(values: Sequence[float]) -> float:
    """Of those that are not NaN. A constant stays exactly that."""
    if values.count(values[0]) == len(values):
        return values[0]
    if (total := sum(values)) == total:
        return total / len(values)
    known = [value for value in values if value == value]
    return mean(known) if known else math.nan


def variance(values: Sequence[float], otherwise: float) -> float:
    """About a straight line, of those that are not NaN, if they are enough."""
    middle = mean(values)
    offsets = [value - middle for value in values if value == value]
    if (count := len(offsets)) < FEWEST_FOR_VIBRATION:
        return otherwise
    total = sum(map(mul, offsets, offsets))
    slope = sum(map(mul, offsets, range(count)))
    rest = total - 12 * slope * slope / (count**3 - count)
    return rest / (count - 2) if rest > 1e-9 * total else 0.0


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


def vibration(variances: Sequence[float], groups: Sequence[list[int]]) -> list[float]:
    """The root of each group's total variance, or NaN if it has none."""
    known = ([variances[n] for n in group if variances[n] >= 0] for group in groups)
    return [math.sqrt(sum(each)) if each else math.nan for each in known]


def _quantity(signal: Signal) -> tuple[Field, ...]:
    return tuple(part for part in signal.parts if isinstance(part, Field) and part not in _AXES)
