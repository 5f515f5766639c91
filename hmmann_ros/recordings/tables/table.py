"""A table's data rows, and which column is the clock, the episode, bookkeeping or a signal."""

import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from hmmann_ros.arrays import Floats
from hmmann_ros.errors import HmmannError, one_line
from hmmann_ros.recordings.files import parquet_files
from hmmann_ros.recordings.tables import names
from hmmann_ros.recordings.tables.clock import FEWEST_RISES, Clock, find_clocks, read_clock, trend
from hmmann_ros.recordings.tables.parquet import read_parquet
from hmmann_ros.recordings.tables.text import read_csv
from hmmann_ros.signals.nearest import listing, suggest

_NUMBERS_IN_TEXT = re.compile(r"[\[{(].*\d.*|[-+]?\d[\d.,]* ?[%°a-z/²]+", re.IGNORECASE | re.DOTALL)


def read_frame(path: Path, texts: Sequence[str] = ()) -> tuple[pd.DataFrame, list[int]]:
    """As `read_csv`, for any kind of table."""
    try:
        files = parquet_files(path)
        frame, spoiled = (read_parquet(files), []) if files else read_csv(path, texts)
    except (ValueError, OSError, csv.Error, pa.ArrowException) as error:
        raise HmmannError(f"{path} cannot be read: {one_line(error).strip()}") from None
    frame.columns = list(names.distinct(frame.columns))
    return frame, spoiled


class Table:
    """`frame` has the data rows. `signals` are predicted unless the user says otherwise."""

    def __init__(self, path: Path, time: str | None = None, marks: str | None = None) -> None:
        """`time` is COLUMN[:UNIT], and `marks` the column that names each row."""
        frame, spoiled = read_frame(path, [marks] if marks else [])
        self.path, self.frame = path, frame
        self.marks = self.find(marks)[0] if marks else None
        self.spoiled = list(frame.columns[spoiled])
        """Columns of numbers in which some text counts as missing."""
        clocks = find_clocks(frame)
        clocks[:0] = [self._named_clock(time, clocks)] if time else []
        self.clock = next(iter(clocks), None)
        self.episode = next(filter(names.is_episode, frame), None)
        numbers = frame.select_dtypes("number", exclude="timedelta").dropna(axis=1, how="all")
        self.numeric = list(numbers)
        is_data = numbers.notna().any(axis=1).to_numpy()
        if self.clock:
            # Totals may close a table under any name, but have no time.
            is_timed = ~np.isnan(self.clock.seconds)
            is_data = is_timed | is_data
            is_data[-1] &= is_timed[-1] or not is_timed[:-1].all()
            self.clock = self.clock._replace(seconds=self.clock.seconds[is_data])
        else:
            # With no clock, a row of empty cells is all that shows a step with nothing seen.
            is_data = np.maximum.accumulate(is_data[::-1])[::-1]
        self.frame = frame[is_data] if is_data.any() else frame
        # Unless it is the clock, T is a temperature or a torque.
        timing = {name for c in clocks for name in c.names if name != "T" or c is clocks[0]}
        self.signals = [n for n in self.numeric if n not in timing and self._is_signal(n)]
        for name in filter(names.may_name_series, frame) if self.matches("value") else ():
            if name not in self.numeric and frame[name].nunique() > 1:
                raise HmmannError(
                    f"{path} has a long layout: the series in '{name}' share one column of "
                    "values. Pivot it to a column for each signal, or give the bag."
                )

    def numbers(self, name: str) -> Floats:
        """All NaN if there is no such column, as for a signal that only a topic can give."""
        return np.asarray(self.frame.get(name, np.full(len(self.frame), np.nan)), float)

    def matches(self, name: str) -> list[str]:
        """The column of that name, however it is spelled, or else the entries of such a list."""
        alike = (column for column in self.frame if names.loosely(column) == names.loosely(name))
        entries = (column for column in self.frame if column.startswith(f"{name}["))
        return [name] if name in self.frame else list(alike) or list(entries)

    def find(self, name: str) -> list[str]:
        if found := self.matches(name):
            return found
        raise HmmannError(f"{self.path} has no column '{name}'. {suggest(name, self.frame)}")

    def unread(self) -> str:
        """A sentence on the columns whose cells hold numbers but are none, if there are any."""
        first = {name: self.frame[name].dropna()[:1].tolist() for name in self.frame}
        texts = [
            n for n in first if first[n] and not (n in self.numeric or names.is_bookkeeping(n))
        ]
        found = listing(name for name in texts if _NUMBERS_IN_TEXT.fullmatch(str(first[name][0])))
        return found and f"The cells of {found} are nested or have units, and are not read."

    def doubts(self) -> Iterable[str]:
        """Of the time."""
        if self.clock:
            return filter(None, [self.clock.doubt])
        unused = [n for n in self.frame if names.is_time(n) and n not in self.numeric]
        unused += [n for n in self.frame.columns[:1] if self._pace(n) not in (0, 1)]
        fix = "For a clock, save numbers or dates like 2027-01-31 10:00:00, and give --time."
        return (f"'{name}' is not used, so t goes by the rows. {fix}" for name in unused)

    def _named_clock(self, text: str, clocks: list[Clock]) -> Clock:
        name, _, unit = (text, "", "") if self.matches(text) else text.rpartition(":")
        name, ticks = self.find(name or text)[0], names.ticks_per_second(unit)
        if unit and not ticks:
            raise HmmannError(f"--time has no unit '{unit}'. Choose s, ms, us, ns, min or h.")
        if np.isnan((clock := read_clock(self.frame, name, ticks)).seconds).all():
            raise HmmannError(f"'{name}' in {self.path} holds no times. Give --time another.")
        return next((known for known in clocks if known.names[0] == name and not unit), clock)

    def _is_signal(self, name: str) -> bool:
        if names.is_bookkeeping(name) or (names.is_time(name) and name != "T"):
            return False
        is_counter = names.may_be_counter(name) and abs(trend(self.numbers(name))) > 0.8
        return not is_counter and (not self._pace(name) or self.frame.shape[1] == 1)

    def _pace(self, name: str) -> float:
        """1 if it counts rows, or in the first column any even step; else 0. It may start over."""
        values = self.frame[name].dropna().to_numpy(float) if name in self.numeric else np.empty(0)
        if len(rises := np.diff(values)) < FEWEST_RISES:
            return 0
        if is_first := name == self.frame.columns[0]:
            # A clock may jitter or be rounded, but unlike a distance it keeps to its line.
            off_line = np.abs(values - np.linspace(values[0], values[-1], len(values)))
            if rises.min() >= 0 and off_line.max() < rises.mean():
                return float(rises.mean())
        step = float(np.median(rises)) if is_first else 1.0
        return step if np.mean(np.abs(rises - step) < 0.02 * step) > 0.9 else 0
