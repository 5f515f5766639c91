"""What a path finds in a message, be it rclpy's or rosbags'."""

import dataclasses
import re
from array import array
from collections.abc import Collection, Iterator
from itertools import islice
from typing import Any

import numpy as np

from hmmann_ros.errors import HmmannError
from hmmann_ros.signals.nearest import listing, nearest
from hmmann_ros.signals.paths import (
    ANY_SLOT,
    Field,
    Index,
    Match,
    Named,
    Part,
    Parts,
    Signal,
    Slot,
    spell,
)

MAX_SIGNALS = 1024
_ID = re.compile(r"(track(ing)?_|marker_|fiducial_|object_)?id|ns|name")
_POSITION = re.compile("pos|point|cent|translation")
_FRAME = (Field("child_frame_id"),)


def expand(signal: Signal, message: Any) -> list[Signal]:
    """One signal for each number at or under the path.

    The list is empty if an empty array hides what is there. A path that no message of this type
    can satisfy is an error. Those in a list of objects have `ANY_SLOT` in their paths.
    """
    value, owner = follow(signal, signal.topic, message, signal.parts)
    if isinstance(value, str):
        raise HmmannError(f"'{signal.path}' is text. Choose a field that holds a number.")
    in_slots = not any(isinstance(part, Slot) for part in signal.parts)
    rests = list(islice(numbers_under(value, owner, in_slots=in_slots), MAX_SIGNALS + 1))
    if len(rests) > MAX_SIGNALS:
        raise HmmannError(
            f"'{signal.path}' holds more than {MAX_SIGNALS} numbers. Pick some with [index]."
        )
    return [signal.extended(rest) for rest in rests]


def numbers_under(value: Any, owner: Any = None, *, in_slots: bool = False) -> Iterator[Parts]:
    """The path from `value`, a field of `owner`, to each number but headers and covariances."""
    if _is_number(value):
        yield ()
    elif is_array(value):
        names = _entry_names(owner)
        by_name = len(set(names)) == len(value)
        are_frames = value is getattr(owner, "transforms", None) and all(names_in(owner) or ())
        if in_slots and not by_name and not are_frames and len(value) and _is_object(value[0]):
            ids = [(Field(name),) for name in id_fields(value[0])]
            yield from ((ANY_SLOT, *rest) for rest in numbers_under(value[0]) if rest not in ids)
            return
        for position, entry in enumerate(value):
            part: Part = Named(names[position]) if by_name else Index(position)
            if in_slots and are_frames:
                part = Match(_FRAME, entry.child_frame_id)
            yield from ((part, *rest) for rest in numbers_under(entry))
    else:
        for name in field_names(value):
            if name != "header" and "covariance" not in name:
                rests = numbers_under(getattr(value, name), value, in_slots=in_slots)
                yield from ((Field(name), *rest) for rest in rests)


def id_fields(entry: Any) -> list[str]:
    """The fields that tell one object of a list from another."""
    names = filter(_ID.fullmatch, field_names(entry))
    return [name for name in names if isinstance(getattr(entry, name), str | int)]


def position_fields(entry: Any, path: str = "") -> list[str]:
    """The dotted paths of an object's x, y and z."""
    names = field_names(entry)
    is_place = _POSITION.search(path) if path else "Vector3" not in type(entry).__name__
    if is_place and "x" in names and "y" in names:
        return [path + axis for axis in "xyz" if axis in names]
    inner = (position_fields(getattr(entry, name), f"{path}{name}.") for name in names)
    return next(filter(None, inner), [])


def names_in(message: Any) -> list[str] | None:
    """The joints or frames that a message is about, where each publisher sends its own."""
    if (transforms := getattr(message, "transforms", None)) is not None:
        return [getattr(each, "child_frame_id", "") for each in transforms]
    names = getattr(message, "name", None)
    return names if type(names) is list else None


def concerns(signal: Signal, names: Collection[str]) -> bool:
    """Whether a message that is about `names` has a say on the signal."""
    selector = signal.parts[1] if len(signal.parts) > 1 else None
    if isinstance(selector, Match) and selector.key == _FRAME and names:
        return selector.value in names
    return not isinstance(selector, Named) or selector.name in names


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


def _is_object(entry: Any) -> bool:
    return bool(id_fields(entry) or position_fields(entry))


def _is_number(value: Any) -> bool:
    # rclpy gives a `byte` field as bytes.
    return isinstance(value, int | float | np.number | np.bool_ | bytes)


def _entry_names(message: Any) -> list[str]:
    names = getattr(message, "name", None)
    return names if isinstance(names, list) else []


def follow(signal: Signal, reached: str, value: Any, parts: Parts) -> tuple[Any, Any]:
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
        elif isinstance(part, Slot) and not _is_object(value[0]):
            raise HmmannError(
                f"The entries of '{reached}' have no id or position to tell them by. "
                f"Put an index such as [0] in place of {part}."
            )
        else:
            owner, value = None, value[0]
            if isinstance(part, Match):
                follow(signal, f"{reached}[0]", value, part.key)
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
