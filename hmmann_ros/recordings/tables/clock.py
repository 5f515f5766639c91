"""Which columns tell the time, and in what unit."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from hmmann_ros.arrays import Floats
from hmmann_ros.recordings.tables import names
from hmmann_ros.settings import MAX_RATE

FEWEST_RISES = 5
"""Fewer say nothing of a column whose name leaves its role open."""
_SERIAL_1970, _SERIAL_2100 = 25569, 73051
"""Spreadsheets keep a date as a count of days."""
_UNIX_1980, _UNIX_2100 = 3.2e8, 4.1e9
_UNITS = {"seconds": 1.0, "milliseconds": 1e3, "microseconds": 1e6, "nanoseconds": 1e9}
_DOUBTFUL_GAP, _ABSURD_GAP = 10.0, 1000.0
"""Seconds between a robot's rows."""
_EITHER_OF_TWO_DAYS = r"(?:(?:0?\d|1[0-2])[./-]){2}"


class Clock(NamedTuple):
    names: tuple[str, ...]
    seconds: Floats
    doubt: str = ""


def find_clocks(frame: pd.DataFrame) -> list[Clock]:
    """The best first."""
    clocks = [read_clock(frame, name) for name in frame if names.may_be_time(name)]
    clocks = list(filter(_runs, clocks))
    return sorted([*_stamps(frame, clocks), *clocks], key=_merit, reverse=True)


def read_clock(frame: pd.DataFrame, name: str, ticks: float | None = None) -> Clock:
    """`ticks` are those in a second, if the user has said."""
    if frame[name].dtype.kind not in "iuf" or not frame[name].count():
        return _from_text(frame, name)
    numbers = frame[name].to_numpy(float)
    if ticks := ticks or names.ticks_per_second(name):
        return Clock((name,), numbers / ticks)
    size, gap = np.nanmedian(numbers), np.median(np.abs(r) if len(r := _rises(numbers)) else 1)
    # As seconds, a spreadsheet's dates would be rows faster than any robot's.
    is_too_fast = np.nanmax(numbers) - np.nanmin(numbers) < (len(numbers) - 1) / (2 * MAX_RATE)
    if _SERIAL_1970 < size < _SERIAL_2100 and (is_too_fast or "date" in name.lower()):
        return Clock((name,), ((numbers - _SERIAL_1970) * 86400).round(3))
    # A Unix time shows its unit by its size, and a count since boot may by its rate.
    unix = [unit for unit, n in _UNITS.items() if _UNIX_1980 < size / n < _UNIX_2100]
    brisk = [unit for unit, n in _UNITS.items() if _ABSURD_GAP <= gap <= n and name != "t"]
    ticks = _UNITS[unit := (unix or brisk or ["seconds"])[0]]
    doubt = (
        f"'{name}' has no unit, and is read as {unit}, at {ticks / gap:.3g} rows a second. "
        f"If that is wrong, give --time '{name}:UNIT' with s, ms, us, ns, min or h."
    )
    is_sure = (unix or not brisk) and 0.5 / MAX_RATE < gap / ticks < _DOUBTFUL_GAP
    return Clock((name,), numbers / ticks, "" if is_sure else doubt)


def trend(values: Floats) -> float:
    """From -1 if it only ever falls to 1 if it only ever rises."""
    return float(np.mean(np.sign(rises))) if len(rises := _rises(values)) else 0.0


def _rises(values: Floats) -> Floats:
    rises = np.diff(values[np.isfinite(values)])
    return rises[rises.nonzero()]


def _runs(clock: Clock) -> bool:
    name, seconds = clock.names[0], clock.seconds
    if names.is_time(name):
        return bool(name == "t" and np.isfinite(seconds).any()) or abs(trend(seconds)) > 0.8
    return trend(seconds) > 0.8 and len(_rises(seconds)) >= FEWEST_RISES


def _merit(clock: Clock) -> tuple[int, ...]:
    """A time of day beats the date beside it, but a stamp's nanoseconds do not beat its seconds."""
    name, is_whole = clock.names[0], int(np.nanmax(clock.seconds) - np.nanmin(clock.seconds) >= 1)
    by_name = name == "t", not clock.doubt, names.is_time(name), len(clock.names)
    return *by_name, is_whole, len(_rises(clock.seconds))


def _from_text(frame: pd.DataFrame, name: str) -> Clock:
    moments, used, doubt = frame[name], [name], ""
    if moments.dtype.kind not in "Mm":
        text = moments.astype("string").str.replace(r"(:\d\d),", r"\1.", regex=True)
        dates = [day for day in frame.select_dtypes(exclude="number") if names.is_date(day)]
        if (dates := [day for day in dates if day != name]) and text.str.match(r"\d+:").any():
            text, used = frame[dates[0]].ffill().astype("string") + " " + text, [name, dates[0]]
        if is_doubtful := text.str.match(_EITHER_OF_TWO_DAYS).any():
            example = text.dropna().iloc[0]
            doubt = f"of '{example}', only the time of day is used. Save dates like 2027-01-31."
        if is_doubtful or text.str.match(r"\d+:").any():
            of_day = text.str.extract(r"(\d+:\d\d:[\d.]+)$")[0].fillna("")
            moments = pd.to_timedelta(of_day, errors="coerce")
        else:
            moments = pd.to_datetime(text, format="mixed", errors="coerce", utc=True)
    if moments.dtype.kind == "M":
        moments = moments.to_numpy("datetime64[us]") - np.datetime64(0, "us")
    return Clock(tuple(used), np.asarray(moments) / np.timedelta64(1, "s"), doubt)


def _stamps(frame: pd.DataFrame, clocks: list[Clock]) -> Iterator[Clock]:
    """Whole seconds, and beside them a count of parts of a second, as in a ROS header."""
    for whole, part in pairwise(frame):
        count, is_named = frame[part], names.is_part_of_a_second(part)
        ticks = (is_named and names.ticks_per_second(part)) or 1e9
        least = 0 if is_named else ticks / 10
        if count.dtype.kind in "iuf" and count.min() >= 0 and least <= count.max() < ticks:
            known = [clock for clock in clocks if clock.names[0] == whole]
            used, seconds, _ = known[0] if known else read_clock(frame, whole, 1)
            # If the seconds go up at every row, the sum does too, whatever is beside them.
            is_shown = (np.diff(seconds) == 0).any() or (not known and seconds[0] > _UNIX_1980)
            is_whole = not ((seconds > np.floor(seconds)).any() or (count > np.floor(count)).any())
            total = seconds + count.to_numpy(float) / ticks
            if (is_named or is_shown) and is_whole and min(trend(seconds), trend(total)) > 0.8:
                yield Clock((*used, part), total)
