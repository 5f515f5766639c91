"""A CSV file's rows as steps."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from hmmann_ros.arrays import Bools, Floats, Ints
from hmmann_ros.model.schema import Schema
from hmmann_ros.recordings.recording import Recording, Rows
from hmmann_ros.recordings.tables.names import is_episode, is_time
from hmmann_ros.recordings.tables.roles import find_time
from hmmann_ros.recordings.tables.table import Column, read_columns
from hmmann_ros.signals.getters import LARGEST
from hmmann_ros.signals.timing import Thinner

_PLOTJUGGLER_TIME = "__time"
_OTHER_DATE = re.compile(r"(?!\d{4}-).* \d+:")


def read_table(path: Path) -> list[Column]:
    """The columns of the data rows."""
    columns = read_columns(path)
    numeric = [column for column in columns if column.is_numeric]
    is_data = np.any([~np.isnan(column.numbers) for column in numeric], axis=0)
    if clock := find_time(columns):
        is_data |= ~np.isnan(clock[1])
    else:
        # With no clock, a row of empty cells is all that shows a step with nothing seen.
        is_remark = np.any([column.is_text for column in numeric], axis=0) & ~is_data
        has_begun = np.maximum.accumulate(~is_remark)
        is_data = has_begun & np.maximum.accumulate(is_data[::-1])[::-1]
    if not is_data.all():
        columns = [column.at(is_data) for column in columns]
    return columns


def sample_table(
    path: Path, columns: Sequence[Column], chosen: Sequence[Column], schema: Schema
) -> Recording:
    """`chosen` are the columns that hold the signals of `schema`."""
    values = np.column_stack([column.numbers for column in chosen])
    values[~(np.abs(values) < LARGEST)] = np.nan
    clock = find_time(columns)
    rate = None if schema.every_row else schema.rate
    t = _filled(clock[1]) if clock else np.arange(len(values)) / (rate or 1.0)
    newest_first = np.sign(np.diff(t)).sum() < 0
    order = np.arange(len(t))[:: -1 if newest_first else 1]
    values = values[order]
    experience = np.cumsum(_breaks(t[order], _episodes(columns, len(t))[order]), dtype=np.int64)
    kept = np.arange(len(t))
    if clock and clock[0].name == _PLOTJUGGLER_TIME and _is_interleaved(values):
        kept = np.flatnonzero(~np.isnan(values[:, 0]))
        values = _held(values)
    if clock and rate:
        kept = kept[_thinned(t[order][kept], experience[kept], rate)]
    in_force = np.maximum(np.searchsorted(kept, order, side="right") - 1, 0)
    width = len(schema.predict)
    return Recording(
        path,
        schema,
        t=t[order][kept],
        y=values[kept, :width],
        u=values[kept, width:],
        starts=np.flatnonzero(np.diff(experience[kept], prepend=0)),
        timed=bool(clock or rate),
        rows=Rows(t, in_force, order[kept]) if newest_first or len(kept) < len(t) else None,
        notes=tuple(_notes(path, chosen, columns, clock[0] if clock else None)),
    )


def _notes(
    path: Path, chosen: Sequence[Column], columns: Sequence[Column], clock: Column | None
) -> Iterator[str]:
    for column in chosen:
        if column.texts:
            yield f"{path}: text in the column '{column.name}' counts as missing."
    fix = "Save times as seconds, or like 2027-01-31 10:00:00."
    if clock is None:
        for column in columns:
            if column.texts and is_time(column.name):
                yield f"{path}: '{column.name}' is not used, so t goes by the rows. {fix}"
    elif not clock.is_numeric and _OTHER_DATE.match(example := clock.words[-1].strip()):
        yield f"{path}: of '{example}', only the time of day is used. {fix}"


def _filled(t: Floats) -> Floats:
    known = np.flatnonzero(np.isfinite(t))
    return t if len(known) == len(t) else np.interp(np.arange(len(t)), known, t[known])


def _episodes(columns: Sequence[Column], length: int) -> Ints:
    """A number for each row's episode. An empty cell continues the one above."""
    column = next((column for column in columns if is_episode(column.name)), None)
    if column is None:
        return np.zeros(length, np.int64)
    words = np.char.strip(column.words)
    latest = np.maximum.accumulate(np.where(words != "", np.arange(length), 0))
    return np.unique(words[latest], return_inverse=True)[1]


def _breaks(t: Floats, episodes: Ints) -> Bools:
    """Where an experience starts: with an episode, or where the time goes back or leaps on."""
    gaps = np.diff(t)
    usual = np.quantile(gaps[gaps > 0], 0.9) if (gaps > 0).any() else 0.0
    jumps = (gaps < -usual) | (gaps > max(10 * usual, 1.0))
    return np.append(True, jumps | (np.diff(episodes) != 0))


def _is_interleaved(values: Floats) -> bool:
    """PlotJuggler writes a row for each message, with the other topics' cells left empty."""
    missing = np.isnan(values)
    return bool(missing.any(axis=1).mean() > 0.4 and not missing[:, 0].all())


def _held(values: Floats) -> Floats:
    rows = np.where(np.isnan(values), 0, np.arange(len(values))[:, None])
    return np.take_along_axis(values, np.maximum.accumulate(rows), axis=0)


def _thinned(t: Floats, experience: Ints, rate: float) -> Bools:
    if (np.diff(t) * rate > 0.8).all():
        return np.ones(len(t), bool)
    thinner = Thinner(rate)
    keeps = []
    for time, starts in zip(t.tolist(), np.diff(experience, prepend=0).tolist(), strict=True):
        if starts:
            thinner.interrupt()
        keeps.append(thinner.keeps(time))
    return np.array(keeps)
