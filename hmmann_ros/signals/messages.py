"""What a path finds in a message, be it rclpy's or rosbags'."""

import dataclasses
from array import array
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from hmmann_ros.errors import HmmannError
from hmmann_ros.signals.nearest import listing, nearest
from hmmann_ros.signals.paths import Field, Index, Match, Named, Parts, Signal, spell

MAX_SIGNALS = 1024


def expand(signal: Signal, message: Any) -> list[Signal]:
    """One signal for each number at or under the path.

    The list is empty if an empty array hides what is there. A path that no message of this type
    can satisfy is an error.
    """
    value, owner = _follow(signal, signal.topic, message, signal.parts)
    if isinstance(value, str):
        raise HmmannError(f"'{signal.path}' is text. Choose a field that holds a number.")
    rests = list(islice(numbers_under(value, owner), MAX_SIGNALS + 1))
    if len(rests) > MAX_SIGNALS:
        raise HmmannError(
            f"'{signal.path}' holds more than {MAX_SIGNALS} numbers. Pick some with [index]."
        )
    return [signal.extended(rest) for rest in rests]


def numbers_under(value: Any, owner: Any = None) -> Iterator[Parts]:
    """The path from `value`, a field of `owner`, to each number but headers and covariances."""
    if _is_number(value):
        yield ()
    elif is_array(value):
        names = _entry_names(owner)
        by_name = len(set(names)) == len(value)
        for position, entry in enumerate(value):
            part = Named(names[position]) if by_name else Index(position)
            yield from ((part, *rest) for rest in numbers_under(entry))
    else:
        for name in field_names(value):
            if name != "header" and "covariance" not in name:
                yield from (
                    (Field(name), *rest) for rest in numbers_under(getattr(value, name), value)
                )


def field_names(message: Any) -> list[str]:
    if dataclasses.is_dataclass(message):
        # rosbags lists constants, which have defaults, among the fields.
        members = dataclasses.fields(message)
        return [member.name for member in members if member.default is dataclasses.MISSING]
    if hasattr(message, "get_fields_and_field_types"):
        return list(message.get_fields_and_field_types())
    return []


def frame_of(message: Any) -> str:
    return str(getattr(getattr(message, "header", None), "frame_id", ""))


def is_array(value: Any) -> bool:
    return isinstance(value, list | tuple | array | np.ndarray)


def _is_number(value: Any) -> bool:
    # rclpy gives a `byte` field as bytes.
    return isinstance(value, int | float | np.number | np.bool_ | bytes)


def _entry_names(message: Any) -> list[str]:
    names = getattr(message, "name", None)
    return names if isinstance(names, list) else []


def _follow(signal: Signal, reached: str, value: Any, parts: Parts) -> tuple[Any, Any]:
    """An example of what `parts` lead to, or None, and the message that it is a field of."""
    owner = None
    for depth, part in enumerate(parts):
        if isinstance(part, Field):
            if part.name not in field_names(value):
                raise _no_such_field(signal, reached, value, parts[depth:])
            owner, value = value, getattr(value, part.name)
        elif not is_array(value):
            raise HmmannError(f"'{reached}' is not an array. Remove {part} from '{signal.path}'.")
        elif isinstance(part, Named) and not isinstance(getattr(owner, "name", None), list):
            raise HmmannError(
                f"'{reached}' has no 'name' list beside it to look up {part}. "
                f"Use an index such as [0], or a match such as [id=={part.name}]."
            )
        elif len(value) == 0:
            return None, None
        else:
            owner, value = None, value[0]
            if isinstance(part, Match):
                _follow(signal, f"{reached}[0]", value, part.key)
        reached += str(part)
    return value, owner


def _no_such_field(signal: Signal, reached: str, value: Any, rest: Parts) -> HmmannError:
    fault = f"Cannot read '{signal.path}': '{reached}'"
    if is_array(value):
        return HmmannError(f"{fault} is an array. Did you mean '{reached}[0]{spell(rest)}'?")
    if not field_names(value):
        return HmmannError(f"{fault} has no fields. Did you mean '{reached}'?")
    paths = [spell(parts) for parts in islice(numbers_under(value), MAX_SIGNALS)]
    paths += [f".{name}" for name in field_names(value)]
    match = nearest(spell(rest), paths)
    fix = f"Did you mean '{reached}{match}'?" if match else f"It has {listing(field_names(value))}."
    return HmmannError(f"{fault} has no field '{str(rest[0])[1:]}'. {fix}")
