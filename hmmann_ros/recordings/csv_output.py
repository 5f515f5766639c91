"""Labels as CSV: a row a step, or a row a segment."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from hmmann_ros.arrays import Floats, Ints
from hmmann_ros.recordings.columns import ID_COLUMNS, numeric_columns, numeric_values
from hmmann_ros.recordings.csv_writer import write_csv
from hmmann_ros.recordings.labelled import Labelled
from hmmann_ros.recordings.segments import Segment, segment_starts, segments

_Table: TypeAlias = tuple[dict[str, Any], Ints]
"""Columns by name, and the step that each row is at."""


def write_steps(path: Path, results: Sequence[Labelled]) -> None:
    _write(path, results, _steps, any(result.recording.episodes for result in results))


def write_segments(path: Path, results: Sequence[Labelled]) -> None:
    """It is a marks file too, so each row must tell which steps it is about."""
    _write(path, results, _segments, any(r.recording.distinct_episodes for r in results))


def _write(
    path: Path,
    results: Sequence[Labelled],
    tabulate: Callable[[Labelled], _Table],
    has_episodes: bool,
) -> None:
    """The last columns tell episodes apart, and recordings that share the file."""
    tables = []
    for result in results:
        recording, (columns, steps) = result.recording, tabulate(result)
        if has_episodes:
            columns["episode"] = recording.episodes_at(steps)
        if len(results) > 1:
            columns["recording"] = np.full(len(steps), str(recording.path), object)
        tables.append(columns)
    write_csv(path, tables[0], *(columns.values() for columns in tables))


def _segments(result: Labelled) -> _Table:
    columns = zip(*segments(result), strict=True)
    return dict(zip(Segment._fields, columns, strict=True)), segment_starts(result)


def _steps(result: Labelled) -> _Table:
    recording, names = result.recording, numeric_columns(result.recording.schema)
    values = numeric_values(recording.t, result.labels, result.routine)
    steps = np.arange(len(values))
    if rows := recording.rows:
        # A row between two steps has the ids of the step before it, and nothing of its own.
        values, steps = values[rows.step], rows.step
        values[:, 0] = rows.t
        between = np.isin(np.arange(len(values)), rows.of_step, invert=True)
        values[between, names.index("surprise") :] = np.nan
    numbers = dict(zip(names, values.T, strict=True))
    columns = {"t": numbers.pop("t")} | {name: numbers.pop(name).astype(int) for name in ID_COLUMNS}
    columns["label"] = np.asarray(result.labels.label)[steps]
    return columns | {name: _rounded(column) for name, column in numbers.items()}, steps


def _rounded(values: Floats) -> Floats:
    """To nine digits, which halves the file."""
    with np.errstate(divide="ignore"):
        scale = 10.0 ** np.clip(8 - np.floor(np.log10(np.abs(values))), 0, 300)
    return np.asarray(np.rint(values * scale) / scale)
