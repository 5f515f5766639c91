"""The signals to use when none are named: the motion that the bags have."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import numpy as np

from hmmann_ros.errors import HmmannError
from hmmann_ros.model.schema import Schema
from hmmann_ros.recordings.bags.bag import Bag, Topic
from hmmann_ros.recordings.bags.steps import sample_bag
from hmmann_ros.signals.choice import signals_of, with_signals
from hmmann_ros.signals.messages import MAX_SIGNALS, field_names, is_array, numbers_under
from hmmann_ros.signals.paths import Field, Index, Named, Parts, Signal, Slot, parse_signal, spell

_MOTION = {
    "nav_msgs/msg/Odometry": (".twist.twist",),
    "sensor_msgs/msg/Imu": (".angular_velocity", ".linear_acceleration"),
    "geometry_msgs/msg/TwistStamped": (".twist",),
    "geometry_msgs/msg/TwistWithCovarianceStamped": (".twist.twist",),
    "sensor_msgs/msg/JointState": (".velocity", ".effort"),
    "geometry_msgs/msg/WrenchStamped": (".wrench",),
    "geometry_msgs/msg/Wrench": ("",),
    "geometry_msgs/msg/AccelStamped": (".accel",),
    "geometry_msgs/msg/AccelWithCovarianceStamped": (".accel.accel",),
    "geometry_msgs/msg/Accel": ("",),
    "geometry_msgs/msg/Twist": ("",),
}
"""Where each standard type keeps its motion, in the order in which they may pace the steps."""
_MOTION_WORD = re.compile(
    "veloc|speed|twist|accel|gyro|effort|wrench|force|torque"
    r"|(?<![a-z])(vel|acc|[va][xyz]|d?dq|qdd?|tau|rpm)(?![a-z])"
)
_BOOKKEEPING_WORD = re.compile(
    "time|stamp|count|varian|clip|calib|valid|accuracy|temperature"
    r"|(?<![a-z])(dt|id|seq|frame|status|flags?|mode|samples|var|cov|std|stddev|sigma)(?![a-z])"
)
_COMMAND_WORD = re.compile("cmd|command|target|setpoint|desired|reference")
_BULKY_TYPE = re.compile("Image|PointCloud|LaserScan|Grid|Map|Mesh|Packet|Marker|Scene")


def is_bulky(topic: Topic) -> bool:
    """Whether its messages are pictures, clouds or the like, which are decoded only if named."""
    return bool(_BULKY_TYPE.search(topic.kind))


def motion_in(bag: Bag, rate: float) -> list[Signal]:
    """The columns that vary. Measurements come first; other types, then commands, stand in."""
    heard = {name: topic for name, topic in bag.topics.items() if topic.count > 1}
    ranks = {kind: rank for rank, kind in enumerate(_MOTION)}
    # A topic that is slow or mostly silent would make a poor pacer.
    busy = min(rate * bag.seconds, max((topic.count for topic in heard.values()), default=0)) / 3
    names = sorted(
        heard,
        key=lambda n: (heard[n].count < busy, ranks.get(heard[n].kind, len(ranks)), len(n), n),
    )
    commands = [name for name in names if _COMMAND_WORD.search(name)]
    standard = [name for name in names if name not in commands and heard[name].kind in _MOTION]
    others = [name for name in names if name not in commands + standard]
    for group in (standard, others, commands):
        found = {name: columns for name in group if (columns := _varying(bag, name, rate))}
        # A second odometry, or a second command, is the same motion again.
        alike = [n for n in found if n in commands or heard[n].kind == "nav_msgs/msg/Odometry"]
        if found:
            return [column for name in found if name not in alike[1:] for column in found[name]]
    return []


def with_short_names(columns: Sequence[Signal]) -> list[Signal]:
    """Names that read well in a concept's label: the field, and its topic only if needed."""
    wrappers = (Field("twist"), Field("wrench"), Field("accel"))
    paths = [tuple(Index(p.number) if isinstance(p, Slot) else p for p in c.parts) for c in columns]
    fields = [spell(tuple(p for p in parts if p not in wrappers) or parts) for parts in paths]
    fields = [re.sub(r"[\[\]'=]+\.?", ".", field).strip(".") for field in fields]
    uses = Counter(fields)
    return [
        replace(column, name=field if uses[field] == 1 else f"{column.topic}.{field}")
        for column, field in zip(columns, fields, strict=True)
    ]


def _varying(bag: Bag, name: str, rate: float) -> list[Signal]:
    with suppress(HmmannError):  # A topic that cannot be read is simply not chosen.
        if signals := [parse_signal(name[1:] + path) for path in _motion_paths(bag, name)]:
            recording = sample_bag(bag, with_signals(Schema((), rate=rate), signals, []))
            varies = np.fmax.reduce(recording.y) > np.fmin.reduce(recording.y)
            columns, _ = signals_of(recording.schema)
            return [column for column, keep in zip(columns, varies, strict=True) if keep]
    return []


def _motion_paths(bag: Bag, name: str) -> Iterator[str]:
    topic = bag.topics[name]
    if topic.kind in _MOTION:
        yield from _MOTION[topic.kind]
    elif not is_bulky(topic):
        message = bag.first_message(topic)
        paths = [*islice(numbers_under(message, in_slots=True), MAX_SIGNALS)]
        arrays = (f for f in field_names(message) if is_array(getattr(message, f)))
        paths += [(Field(field),) for field in arrays if not len(getattr(message, field))]
        for path in dict.fromkeys(map(_whole_array, paths)):
            words = spell(tuple(part for part in path if isinstance(part, Field))).lower()
            if _MOTION_WORD.search(name + words) and not _BOOKKEEPING_WORD.search(words):
                yield spell(path)


def _whole_array(path: Parts) -> Parts:
    """Other messages may have other entries."""
    return path[:-1] if isinstance(path[-1], Index | Named) else path
