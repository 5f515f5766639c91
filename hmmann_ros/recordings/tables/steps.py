"""A table's rows as steps."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from hmmann_ros.arrays import Bools, Floats, Ints
from hmmann_ros.model.schema import Schema
from hmmann_ros.recordings.recording import Recording, Rows, as_names
from hmmann_ros.recordings.tables.table import Table
from hmmann_ros.signals.choice import signals_of
from hmmann_ros.signals.continuity import Continuity
from hmmann_ros.signals.getters import LARGEST
from hmmann_ros.signals.summary import mean, variance, vibration, vibrations
from hmmann_ros.signals.timing import Thinner

_PLOTJUGGLER_TIME = ("__time",)


def sample_table(table: Table, chosen: Sequence[str], schema: Schema) -> Recording:
    """`chosen` are the columns that hold the signals of `schema`."""
    values = np.column_stack([table.numbers(name) for name in chosen])
    values[~(np.abs(values) < LARGEST)] = np.nan
    clock, rate = table.clock, None if schema.every_row else schema.rate
    t = _filled(clock.seconds) if clock else np.arange(len(values)) / (rate or 1.0)
    newest_first = np.sign(np.diff(t)).sum() < 0
    order = np.arange(len(t))[:: -1 if newest_first else 1]
    values = values[order]
    # An empty cell continues the episode above it.
    named = table.frame[table.episode].ffill() if table.episode else np.zeros(len(t))
    episodes, labels = pd.factorize(named)
    experience = np.cumsum(_breaks(t[order], episodes[order]), dtype=np.int64)
    if schema.continuous:
        parts = np.split(values, np.flatnonzero(np.diff(experience)) + 1)
        values = np.vstack([Continuity(chosen)(part) for part in parts])
    kept, sent = np.arange(len(t)), values
    marks = table.frame[table.marks].iloc[order] if table.marks else None
    if clock and clock.names == _PLOTJUGGLER_TIME and _is_interleaved(values):
        kept = np.flatnonzero(~np.isnan(values[:, 0]))
        values = _held(values)
    if marks is not None and clock and clock.names == _PLOTJUGGLER_TIME:
        marks = marks.ffill()
    if clock and rate:
        kept = kept[_thinned(t[order][kept], experience[kept], rate)]
    steps = values[kept]
    if schema.vibrating and len(kept) < len(t):
        _summarise(steps, np.split(sent, kept + 1), schema)
    in_force = np.maximum(np.searchsorted(kept, order, side="right") - 1, 0)
    starts, width = np.flatnonzero(np.diff(experience[kept], prepend=0)), len(schema.predict)
    labels = np.array([*map(str, labels), ""])[episodes[order[kept[starts]]]]
    spoiled = [f"text in the column '{n}' counts as missing." for n in chosen if n in table.spoiled]
    return Recording(
        table.path,
        schema,
        t=t[order][kept],
        y=steps[:, :width],
        u=steps[:, width:],
        starts=starts,
        timed=bool(clock or rate),
        rows=Rows(t, in_force, order[kept]) if newest_first or len(kept) < len(t) else None,
        notes=tuple(f"{table.path}: {note}" for note in (*spoiled, *table.doubts())),
        episodes=tuple(labels.tolist()) if table.episode else (),
        marks=None if marks is None else as_names(marks.iloc[kept]),
    )


def _summarise(steps: Floats, periods: list[Floats], schema: Schema) -> None:
    """Make the steps as they were made of the fast topics that the model was fitted on."""
    groups = list(vibrations(signals_of(schema)[0], schema.vibrating).values())
    variances = [np.nan] * steps.shape[1]
    for step, rows in zip(steps, periods, strict=False):
        means = np.array(list(map(mean, columns := rows.T.tolist())))
        np.copyto(step, means, where=~np.isnan(means))
        variances = list(map(variance, columns, variances))
        step[schema.measured : len(schema.predict)] = vibration(variances, groups)


def _filled(t: Floats) -> Floats:
    known = np.flatnonzero(np.isfinite(t))
    return t if len(known) == len(t) else np.interp(np.arange(len(t)), known, t[known])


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
