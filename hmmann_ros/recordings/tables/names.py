"""What a column's name says about it."""

import re

_PER_SECOND = {
    "s|secs?|seconds": 1.0,
    "ms|msec|millis|milliseconds": 1e3,
    "[uµ]s|usec|micros|microseconds": 1e6,
    "ns|nsec|nanos|nanoseconds": 1e9,
    "min|minutes": 1 / 60,
    "h|hours": 1 / 3600,
}
_UNIT = f"(?:{'|'.join(_PER_SECOND)})"
_TIME = re.compile(
    r"[\W_]*(?:(?:elapsed|sim|ros|unix|epoch|bag|wall|date)[\W_]*)?"
    rf"(?:t|time|time[\W_]?stamp|stamp|elapsed|date|secs?|seconds)(?:[\W_]+{_UNIT})?\W*"
)
_PERHAPS_TIME = re.compile(rf"ts|.*(?:time|stamp|date)[\W_]*{_UNIT}?\W*|.*[\[(]{_UNIT}[\])]")
_COUNTERS = ("index", "idx", "id", "row", "frame", "sample", "step", "seq")
_BOOKKEEPING = re.compile(
    r"|unnamed: \d+|n?sec|nanosec"
    r"|(.*[./_])?(header[./_].*|stamp([./_](n|nano)?secs?)?|covariance\W.*)"
)


def is_episode(name: str) -> bool:
    return name.lower() == "episode"


def is_time(name: str) -> bool:
    return bool(_TIME.fullmatch(name.lower()))


def may_be_time(name: str) -> bool:
    """Also `log_time` or `Zeit [s]`, which only their values tell from a `reaction_time`."""
    return is_time(name) or bool(_PERHAPS_TIME.fullmatch(name.lower()) and not is_bookkeeping(name))


def may_be_counter(name: str) -> bool:
    """An index may also be a finger, and a row a pixel's."""
    return name.lower() in _COUNTERS


def is_bookkeeping(name: str) -> bool:
    return bool(_BOOKKEEPING.fullmatch(name.lower()))


def is_time_unit(cell: str) -> bool:
    return bool(re.fullmatch(rf"\W*{_UNIT}\W*", cell.lower()))


def ticks_per_second(name: str) -> float | None:
    """By the unit that a time column's name ends in, if it does."""
    for unit, ticks in _PER_SECOND.items():
        if re.search(rf"(?:time|stamp|[\W_])(?:{unit})\W*$", name.lower()):
            return ticks
    return None
