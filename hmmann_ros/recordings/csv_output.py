"""Labels as CSV: a row a step, or a row a segment."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from hmmann_ros.recordings.columns import ID_COLUMNS, numeric_columns, numeric_values
from hmmann_ros.recordings.labelled import Labelled
from hmmann_ros.recordings.segments import Segment, segments
from hmmann_ros.recordings.table import quoted, write_csv

_LABEL_AT = 1 + len(ID_COLUMNS)
_BLOCK = 5000


def write_steps(path: Path, results: Sequence[Labelled]) -> None:
    """Several recordings share the file, and a last column tells them apart."""
    header = numeric_columns(results[0].recording.schema)
    header.insert(_LABEL_AT, "label")
    several = len(results) > 1
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write(",".join(map(quoted, header + ["recording"] * several)) + "\n")
        for result in results:
            ending = f",{quoted(str(result.recording.path))}" * several + "\n"
            file.writelines(_lines(result, ending))


def write_segments(path: Path, results: Sequence[Labelled]) -> None:
    several = len(results) > 1
    rows = (
        (*segment, *[str(result.recording.path)] * several)
        for result in results
        for segment in segments(result)
    )
    write_csv(path, [*Segment._fields, *["recording"] * several], rows)


def _lines(result: Labelled, ending: str) -> Iterator[str]:
    recording = result.recording
    values = numeric_values(recording.t, result.labels, result.routine)
    labels = np.asarray(result.labels.label)
    if rows := recording.rows:
        # A row between two steps has the ids of the step before it, and nothing of its own.
        values, labels = values[rows.step], labels[rows.step]
        values[:, 0] = rows.t
        between = np.isin(np.arange(len(values)), rows.of_step, invert=True)
        values[between, numeric_columns(recording.schema).index("surprise") :] = np.nan
    cells = {label: quoted(label) for label in set(labels.tolist())}
    # One format a row is several times faster than the csv module.
    head = ("%r," if recording.timed else "%d,") + "%d," * len(ID_COLUMNS)
    tail = ",%.9g" * (values.shape[1] - _LABEL_AT)
    for first in range(0, len(values), _BLOCK):
        block = slice(first, first + _BLOCK)
        for row, label in zip(
            map(tuple, values[block].tolist()), labels[block].tolist(), strict=True
        ):
            numbers = (tail % row[_LABEL_AT:]).replace("nan", "")
            yield f"{head % row[:_LABEL_AT]}{cells[label]}{numbers}{ending}"
