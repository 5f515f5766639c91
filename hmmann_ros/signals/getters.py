"""Paths compiled to functions, so that reading a message costs no parsing."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import Any, TypeAlias

from hmmann_ros.signals.objects import Slots
from hmmann_ros.signals.paths import Field, Index, Match, Named, Parts, Slot, spell

LARGEST = 1e30
"""Drivers send the largest float for "no reading", and no measurement comes near this."""

_Getter: TypeAlias = Callable[[Any], Any]
_NO_OBJECTS: Mapping[Parts, Slots] = {}


def number_reader(
    paths: Sequence[Parts], objects: Mapping[Parts, Slots] = _NO_OBJECTS
) -> Callable[[Any], list[float]]:
    """A function from a message, or None, to the number at each path, NaN where there is none."""
    getters = [getter(parts, objects) for parts in paths]
    runs = [_run_getter(list(run), objects) for _, run in groupby(paths, key=_array_of)]

    def one_by_one(message: Any) -> list[float]:
        numbers = []
        for get in getters:
            try:
                value = math.nan if message is None else get(message)
            except (IndexError, ValueError):
                value = math.nan
            # rclpy gives a `byte` field as bytes.
            number = float(value[0] if type(value) is bytes else value)
            numbers.append(number if -LARGEST < number < LARGEST else math.nan)
        return numbers

    def read(message: Any) -> list[float]:
        numbers: list[float] = []
        try:
            for run in runs:
                numbers += run(message)
            if math.hypot(*numbers) < LARGEST:
                return list(map(float, numbers))
        except (AttributeError, IndexError, TypeError, ValueError):
            pass
        return one_by_one(message)

    return read


def getter(parts: Parts, objects: Mapping[Parts, Slots] = _NO_OBJECTS) -> _Getter:
    """Raises IndexError or ValueError on a message in which a selection finds nothing."""
    for depth, part in enumerate(parts):
        if isinstance(part, Slot):
            entry, number, field = objects[parts[:depth]].entry, part.number, parts[depth + 1 :]
            get = getter(field)
            return lambda _: get(entry(number))
    split = next((i for i, part in enumerate(parts) if not isinstance(part, Field)), None)
    if split is None:
        return attrgetter(spell(parts)[1:]) if parts else lambda value: value
    entries, selector, rest = getter(parts[:split]), parts[split], getter(parts[split + 1 :])
    if isinstance(selector, Index):
        position = selector.position
        return lambda message: rest(entries(message)[position])
    if isinstance(selector, Named):
        names, name = getter((*parts[: split - 1], Field("name"))), selector.name
        return lambda message: rest(entries(message)[names(message).index(name)])
    assert isinstance(selector, Match)
    first_match = _first_match(selector)
    return lambda message: rest(first_match(entries(message)))


def _array_of(parts: Parts) -> tuple[type, Parts] | None:
    """What paths that can be read in one call share: plain fields, or the entries of one array."""
    if not all(isinstance(part, Field) for part in parts[:-1]) or not parts:
        return None
    return (Field, ()) if isinstance(parts[-1], Field) else (type(parts[-1]), parts[:-1])


def _run_getter(paths: list[Parts], objects: Mapping[Parts, Slots]) -> _Getter:
    kind, array = _array_of(paths[0]) or (None, ())
    lasts: list[Any] = [parts[-1] for parts in paths if parts]
    if len(paths) > 1 and kind is Field:
        return attrgetter(*(spell(parts)[1:] for parts in paths))
    if len(paths) > 1 and kind is Index:
        entries, pick = getter(array), itemgetter(*(last.position for last in lasts))
        return lambda message: pick(entries(message))
    if len(paths) > 1 and kind is Named:
        entries, names = getter(array), getter((*array[:-1], Field("name")))

        @lru_cache(maxsize=16)
        def picker(order: tuple[str, ...]) -> _Getter:
            return itemgetter(*(order.index(last.name) for last in lasts))

        return lambda message: picker(tuple(names(message)))(entries(message))
    getters = [getter(parts, objects) for parts in paths]
    return lambda message: [get(message) for get in getters]


def _first_match(match: Match) -> _Getter:
    key = getter(match.key)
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
