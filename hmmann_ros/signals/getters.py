"""Paths compiled to functions, so that reading a message costs no parsing."""

import math
from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import Any, TypeAlias

from hmmann_ros.signals.paths import Field, Index, Match, Named, Parts, spell

LARGEST = 1e30
"""Drivers send the largest float for "no reading", and no measurement comes near this."""

_Getter: TypeAlias = Callable[[Any], Any]


def number_reader(paths: Sequence[Parts | None]) -> Callable[[Any], list[float]]:
    """A function from a message to the number at each path, NaN where there is none."""
    getters = [(lambda _: math.nan) if parts is None else _getter(parts) for parts in paths]

    def read(message: Any) -> list[float]:
        numbers = []
        for getter in getters:
            try:
                value = getter(message)
            except (IndexError, ValueError):
                value = math.nan
            number = float(value[0] if type(value) is bytes else value)
            numbers.append(number if -LARGEST < number < LARGEST else math.nan)
        return numbers

    return read


def _getter(parts: Parts) -> _Getter:
    """Raises IndexError or ValueError on a message in which a selection finds nothing."""
    split = next((i for i, part in enumerate(parts) if not isinstance(part, Field)), None)
    if split is None:
        return attrgetter(spell(parts)[1:]) if parts else lambda value: value
    entries, selector, rest = _getter(parts[:split]), parts[split], _getter(parts[split + 1 :])
    if isinstance(selector, Index):
        position = selector.position
        return lambda message: rest(entries(message)[position])
    if isinstance(selector, Named):
        names, name = _getter((*parts[: split - 1], Field("name"))), selector.name
        return lambda message: rest(entries(message)[names(message).index(name)])
    assert isinstance(selector, Match)
    first_match = _first_match(selector)
    return lambda message: rest(first_match(entries(message)))


def _first_match(match: Match) -> _Getter:
    key = _getter(match.key)
    try:
        number = float({"true": "1", "false": "0"}.get(match.value.lower(), match.value))
    except ValueError:
        number = math.nan

    def first_match(entries: Any) -> Any:
        for entry in entries:
            try:
                value = key(entry)
            except (IndexError, ValueError):
                continue
            if value == (match.value if isinstance(value, str) else number):
                return entry
        raise IndexError

    return first_match
