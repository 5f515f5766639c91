"""The front door: any recording in, steps out."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from hmmann_ros.errors import HmmannError
from hmmann_ros.recordings.files import is_bag
from hmmann_ros.recordings.recording import Recording
from hmmann_ros.recordings.request import Request
from hmmann_ros.signals.remarks import on_missing, on_rate

_RATES_ALIKE = 1.5


def read_recording(path: Path, request: Request) -> Recording:
    return read_recordings([path], request)[0]


def read_recordings(paths: Sequence[Path], request: Request) -> list[Recording]:
    """All get the same columns: the model's, or else those of the first recording."""
    for path in paths:
        if not path.exists():
            raise HmmannError(f"{path} does not exist. Give a bag, a CSV file or a Parquet file.")
    first = _read(paths[0], request, paths)
    if request.model is None:
        first = _with_rate(first)
        request = replace(request, model=first.schema, model_name=str(paths[0]))
    recordings = [first, *(_read(path, request, paths) for path in paths[1:])]
    if request.marks:
        from hmmann_ros.recordings.marks import with_marks

        recordings = with_marks(recordings, request.marks)
    _refuse_useless_marks(recordings, request)
    return [
        replace(r, notes=(*r.notes, *_gap_notes(r), *_rate_notes(r, request))) for r in recordings
    ]


def _refuse_useless_marks(recordings: Sequence[Recording], request: Request) -> None:
    if not (marks := [r.marks for r in recordings if r.marks is not None]):
        return
    names = np.concatenate(marks)
    if not (names != "").any():
        source = request.marks or f"'{request.marks_from}'"
        raise HmmannError(f"{source} names no step of these recordings. Give a stretch a label.")
    if request.marks_from and 2 * len(set(names)) > len(names) > 20:
        raise HmmannError(
            f"'{request.marks_from}' has another value at most steps. "
            "Give --marks-from a mode or a label, and not a measurement."
        )


def _with_rate(recording: Recording) -> Recording:
    """A model must know its rate, or topics would be sampled for it at another."""
    if recording.schema.rate or not recording.timed or not np.ptp(recording.t):
        return recording
    return replace(recording, schema=replace(recording.schema, rate=recording.rate, every_row=True))


def _gap_notes(recording: Recording) -> Iterator[str]:
    missing = np.isnan(np.hstack([recording.y, recording.u])).mean(axis=0).tolist()
    yield from (f"{recording.path} {remark}" for remark in on_missing(recording.schema, missing))


def _rate_notes(recording: Recording, request: Request) -> Iterator[str]:
    assert request.model is not None
    path, name, rate = recording.path, request.model_name, request.model.rate
    if rate is None:
        if is_bag(path) and request.settings.rate is None:
            yield (
                f"{name} has no rate, so {path} is sampled at {recording.schema.rate:g} steps a "
                "second. Give --rate if it was learned at another."
            )
    elif request.model.every_row and recording.timed and len(recording.t) > 1:
        ratio = recording.rate / rate
        if max(ratio, 1 / ratio) > _RATES_ALIKE:
            fix = f"Give --rate {rate:g} to thin it." if ratio > 1 else "Fit at the lower --rate."
            yield f"{path} has {recording.rate:g} steps a second, but {name} has {rate:g}. {fix}"
    elif recording.timed and np.ptp(recording.t):
        yield from (f"{path} {remark}" for remark in on_rate(recording.schema, recording.rate))


def _read(path: Path, request: Request, fleet: Sequence[Path]) -> Recording:
    # rosbags and pandas each take a while to import, and a recording needs only one.
    if is_bag(path):
        from hmmann_ros.recordings.bags.choice import read_bag

        return read_bag(path, request, [other for other in fleet if is_bag(other)])
    from hmmann_ros.recordings.tables.choice import choose_columns
    from hmmann_ros.recordings.tables.steps import sample_table
    from hmmann_ros.recordings.tables.table import Table

    table = Table(path, request.time, request.marks_from)
    schema, chosen = choose_columns(table, request)
    recording = sample_table(table, chosen, schema)
    if not (request.model or request.settings.predict) and (unread := table.unread()):
        return replace(recording, notes=(*recording.notes, f"{path}: {unread}"))
    return recording
