"""Which columns are the time, the episode or an index, and so are never signals."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timezone

import numpy as np

from hmmann_ros.arrays import Floats
from hmmann_ros.recordings.tables import names
from hmmann_ros.recordings.tables.table import Column
from hmmann_ros.settings import MAX_RATE

_SERIAL_1970, _SERIAL_2100 = 25569, 73051
"""Spreadsheets keep a date as a count of days."""
_FEWEST_RISES = 5
"""Fewer say nothing of a column whose name leaves its role open."""


def find_time(columns: Sequence[Column]) -> tuple[Column, Floats] | None:
    """The column that is the clock, and its values in seconds."""
    clocks = [(c, seconds) for c in columns if (seconds := _as_clock(c)) is not None]
    return max(clocks, key=lambda clock: _merit(*clock), default=None)


def is_signal(column: Column, columns: Sequence[Column]) -> bool:
    name = column.name
    if not column.is_numeric or names.is_episode(name) or names.is_bookkeeping(name):
        return False
    if name == "T":
        # Unless it is the clock, it is a temperature or a torque.
        clock = find_time(columns)
        return clock is None or clock[0] is not column
    if names.is_time(name) or _as_clock(column) is not None:
        return False
    if names.may_be_counter(name) and abs(_trend(column.numbers)) > 0.8:
        return False
    return not _counts_rows(column, is_first=column is columns[0]) or len(columns) == 1


def _as_clock(column: Column) -> Floats | None:
    """Its values in seconds, if it is a clock."""
    if not names.may_be_time(column.name):
        return None
    seconds = _seconds(column)
    if names.is_time(column.name):
        is_clock = (column.name == "t" and column.is_numeric) or abs(_trend(seconds)) > 0.8
    else:
        is_clock = _trend(seconds) > 0.8 and len(_rises(seconds)) >= _FEWEST_RISES
    return seconds if is_clock else None


def _merit(clock: Column, seconds: Floats) -> tuple[int, ...]:
    """A time of day beats the date beside it, but a stamp's nanoseconds do not beat its seconds."""
    is_whole = bool(np.nanmax(seconds) - np.nanmin(seconds) >= 1)
    return clock.name == "t", names.is_time(clock.name), is_whole, len(_rises(seconds))


def _counts_rows(column: Column, *, is_first: bool) -> bool:
    """Whether it goes up by one, or, in the first column, by any even step. It may start over."""
    values = column.numbers[np.isfinite(column.numbers)]
    rises = np.diff(values)
    if len(rises) < _FEWEST_RISES:
        return False
    if is_first and rises.min() >= 0:
        # A clock may jitter or be rounded, but unlike a distance it keeps to its line.
        off_line = np.abs(values - np.linspace(values[0], values[-1], len(values)))
        if off_line.max() < rises.mean():
            return True
    step = np.median(rises) if is_first else 1.0
    return bool(step > 0 and np.mean(np.abs(rises - step) < 0.02 * step) > 0.9)


def _rises(values: Floats) -> Floats:
    rises = np.diff(values[np.isfinite(values)])
    return rises[rises.nonzero()]


def _trend(values: Floats) -> float:
    """From -1 if it only ever falls to 1 if it only ever rises."""
    rises = _rises(values)
    return float(np.mean(np.sign(rises))) if len(rises) else 0.0


def _seconds(column: Column) -> Floats:
    if not column.is_numeric:
        return np.array([_date_in_seconds(word.strip()) for word in column.words])
    numbers = column.numbers
    if ticks := names.ticks_per_second(f"{column.name} {column.unit}"):
        return numbers / ticks
    size = np.nanmedian(numbers)
    # As seconds, a spreadsheet's dates would be rows faster than any robot's.
    is_too_fast = np.nanmax(numbers) - np.nanmin(numbers) < (len(numbers) - 1) / (2 * MAX_RATE)
    if _SERIAL_1970 < size < _SERIAL_2100 and (is_too_fast or "date" in column.name.lower()):
        return ((numbers - _SERIAL_1970) * 86400).round(3)
    # A Unix time shows its unit by its size.
    return numbers / next((unit for unit in (1e9, 1e6, 1e3) if size > 1e8 * unit), 1.0)


def _date_in_seconds(word: str) -> float:
    with suppress(ValueError):
        moment = datetime.fromisoformat(word.replace("Z", "+00:00"))
        return moment.replace(tzinfo=moment.tzinfo or timezone.utc).timestamp()
    # 04/01/2027 may be either of two days, but the time of day after it is certain.
    if clock := re.fullmatch(r"(?:.* )?(\d+):(\d\d):(\d\d([.,]\d+)?)", word):
        return 3600 * int(clock[1]) + 60 * int(clock[2]) + float(clock[3].replace(",", "."))
    return np.nan
