"""Which columns are the time, the episode or an index, and so are never signals."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timezone

import numpy as np

from hmmann_ros.arrays import Floats
from hmmann_ros.recordings.tables.table import Column

_UNITS = {"ms": 1e3, "millis": 1e3, "us": 1e6, "µs": 1e6, "micros": 1e6, "ns": 1e9, "min": 1 / 60}
_TIME = re.compile(
    r"[\W_]*(?:(?:elapsed|sim|ros|unix|epoch|bag|wall|date)[\W_]*)?"
    r"(?:t|time|time[\W_]?stamp|stamp|elapsed|date|secs?|seconds)"
    rf"(?:[\W_]+(?P<unit>s|secs?|seconds|{'|'.join(_UNITS)}))?\W*"
)
_COUNTERS = ("index", "idx", "row", "frame", "sample", "step", "seq")
_BOOKKEEPING = re.compile(
    r"|unnamed: \d+|n?sec|nanosec"
    r"|(.*[./_])?(header[./_].*|stamp([./_](n|nano)?secs?)?|covariance\W.*)"
)


def is_episode(name: str) -> bool:
    return name.lower() == "episode"


def is_time_like(name: str) -> bool:
    return bool(_TIME.fullmatch(name.lower()))


def find_time(columns: Sequence[Column]) -> tuple[Column, Floats] | None:
    """The column that is the clock, and its values in seconds."""
    candidates = [column for column in columns if is_time_like(column.name)]
    for column in sorted(candidates, key=lambda column: column.name != "t"):
        seconds = _seconds(column)
        if (column.name == "t" and column.is_numeric) or _runs_one_way(seconds):
            return column, seconds
    return None


def is_signal(column: Column, columns: Sequence[Column]) -> bool:
    if not column.is_numeric or is_episode(column.name):
        return False
    if _BOOKKEEPING.fullmatch(column.name.lower()):
        return False
    # The name alone is not enough: an index may be a finger, and a row a pixel's.
    if column.name.lower() in _COUNTERS and _runs_one_way(column.numbers):
        return False
    if is_time_like(column.name):
        # A "T" that goes up and down is a temperature or a torque.
        clock = find_time(columns) if column.name == "T" else None
        return column.name == "T" and (clock is None or clock[0] is not column)
    return not _counts_rows(column, is_first=column is columns[0]) or len(columns) == 1


def _counts_rows(column: Column, *, is_first: bool) -> bool:
    """Whether it goes up by one, or, in the first column, by any even step. It may start over."""
    rises = np.diff(column.numbers[np.isfinite(column.numbers)])
    if len(rises) < 5:
        return False
    step = np.median(rises) if is_first else 1.0
    return bool(step > 0 and np.mean(np.abs(rises - step) < 0.02 * step) > 0.9)


def _runs_one_way(seconds: Floats) -> bool:
    rises = np.diff(seconds[np.isfinite(seconds)])
    rises = rises[rises != 0]
    return len(rises) > 0 and abs(np.mean(np.sign(rises))) > 0.8


def _seconds(column: Column) -> Floats:
    if not column.is_numeric:
        return np.array([_date_in_seconds(word.strip()) for word in column.words])
    name = _TIME.fullmatch(column.name.lower())
    if name and name["unit"]:
        return column.numbers / _UNITS.get(name["unit"], 1.0)
    # A Unix time shows its unit by its size.
    size = np.nanmedian(column.numbers)
    return column.numbers / next((unit for unit in (1e9, 1e6, 1e3) if size > 1e8 * unit), 1.0)


def _date_in_seconds(word: str) -> float:
    if clock := re.fullmatch(r"(\d+):(\d\d):(\d\d([.,]\d+)?)", word):
        return 3600 * int(clock[1]) + 60 * int(clock[2]) + float(clock[3].replace(",", "."))
    with suppress(ValueError):
        moment = datetime.fromisoformat(word.replace("Z", "+00:00"))
        return moment.replace(tzinfo=moment.tzinfo or timezone.utc).timestamp()
    return np.nan
