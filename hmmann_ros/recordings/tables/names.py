"""What a column's name says about it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

_PER_SECOND = {
    "s|secs?|seconds": 1.0,
    "ms|msecs?|millis|millisec(?:ond)?s?": 1e3,
    "[uµμ]s|usecs?|micros|microsec(?:ond)?s?": 1e6,
    "ns|nsecs?|nanos|nanosec(?:ond)?s?": 1e9,
    "min|minutes": 1 / 60,
    "h|hours": 1 / 3600,
}
_UNIT = f"(?:{'|'.join(_PER_SECOND)})"
_REPEAT = r"(?: \(\d+\))?"
_TIME = (
    r"[\W_]*(?:(?:elapsed|sim|ros|rosbag|unix|epoch|bag|wall|date)[\W_]*)?"
    rf"(?:t|time|time[\W_]?stamp|stamp|elapsed|date|secs?|(?:milli|micro)?seconds)"
    rf"(?:[\W_]+{_UNIT})*\W*{_REPEAT}"
)
_PERHAPS_TIME = rf"ts|(?=..){_UNIT}|.*(?:time|stamp|date)[\W_]*{_UNIT}?\W*|.*[\[(]{_UNIT}[\])]"
_COUNTER = r"index|idx|id|row|frame|sample|step|seq"
_BOOKKEEPING = (
    r"(|unnamed: \d+|__index_level_\d+__|(n|u|nano)?secs?|next\.(done|reward|success)"
    r"|(episode|frame|task)[ _](index|idx|id)|(?!d[^\W_]+_dt)(.*_)?dt"
    r"|(.*[\W_])?(header[./_].*|stamp([./_](n|nano)?secs?)?|timestamp([\W_].*)?"
    rf"|covariance([\W\d_].*)?|likelihood)){_REPEAT}"
)


def is_episode(name: str) -> bool:
    return _is(r"episode([ _]?(index|idx|id))?", name)


def is_time(name: str) -> bool:
    return _is(_TIME, name)


def is_date(name: str) -> bool:
    return _is(r"(.*[\W_])?(date|datum|day)", name)


def may_be_time(name: str) -> bool:
    """Also `log_time` or `Zeit [s]`, which only their values tell from a `reaction_time`."""
    return is_time(name) or _is(_PERHAPS_TIME, name)


def is_part_of_a_second(name: str) -> bool:
    return _is(rf"{_UNIT}|.*[\W_](n|u|nano)secs?", name) and (ticks_per_second(name) or 0) > 1


def may_be_counter(name: str) -> bool:
    """An index may also be a finger, and a row a pixel's."""
    return _is(_COUNTER, name)


def may_name_series(name: str) -> bool:
    """As in a table that has a row for each value, and not a column for each signal."""
    return _is("topic|series|signal|variable|channel|field|sensor|metric|name|key", name)


def is_bookkeeping(name: str) -> bool:
    return is_episode(name) or _is(_BOOKKEEPING, name)


def loosely(name: str) -> str:
    """The same for all spellings of a name."""
    return re.sub(r"[\s./_]+", " ", name.lower()).strip()


def distinct(titles: Iterable[str]) -> Iterator[str]:
    seen: Counter[str] = Counter()
    for title in titles:
        seen[title] += 1
        yield title + f" ({seen[title]})" * (seen[title] > 1)


def with_units(titles: list[str], row: list[str]) -> list[str]:
    """The time column's name with its unit, if `row` has one under it. Only that tells units."""
    units = [re.fullmatch(rf"\W*({_UNIT})\W*", cell.lower()) for cell in row] + [None] * len(titles)
    pairs = zip(titles, units, strict=False)
    return [f"{name}[{unit[1]}]" if unit and may_be_time(name) else name for name, unit in pairs]


def ticks_per_second(name: str) -> float | None:
    """By the unit that a time column's name ends in, if it does."""
    if _is(r"(%time|rosbagtimestamp)\s*", name):  # From rostopic and rosbag_to_csv.
        return 1e9
    units = _PER_SECOND.items()
    return next((n for unit, n in units if _is(rf"(.*(time|stamp|[\W_]))?({unit})\W*", name)), None)


def _is(pattern: str, name: str) -> bool:
    return bool(re.fullmatch(pattern, name.lower()))
