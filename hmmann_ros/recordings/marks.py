"""A marks file as a name for each step."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hmmann_ros.errors import HmmannError
from hmmann_ros.recordings.files import name_of, whole
from hmmann_ros.recordings.recording import Recording, as_names
from hmmann_ros.recordings.stretches import Experiences
from hmmann_ros.recordings.tables.cells import number
from hmmann_ros.recordings.tables.table import read_frame
from hmmann_ros.signals.nearest import listing, suggest

_TIMES, _TEXTS = ("start", "end"), ("label", "recording", "episode")


class Mark(NamedTuple):
    row: int
    """As a spreadsheet counts, with the header in the first."""
    start: float
    end: float
    label: str
    recording: str
    episode: str

    def __str__(self) -> str:
        return f"row {self.row} ('{self.label}')"


def with_marks(recordings: Sequence[Recording], file: Path) -> list[Recording]:
    """The recordings with their `marks`. The first gets the notes on the file."""
    marks, experiences = list(_read(file)), Experiences(recordings)
    # The place in `marks` of the one that covers each step, or -1.
    owners = [np.full(len(recording.t), -1) for recording in recordings]
    notes: dict[str, Mark] = {}
    named = cache(lambda text: _recordings_named(text, recordings, file))
    for place, mark in enumerate(marks):
        try:
            if not (among := named(mark.recording)):
                notes.setdefault(f"{mark.recording} is not given, so its marks are left out.", mark)
                continue
            stretches, doubt = experiences.find(mark.start, mark.end, among, mark.episode)
            for recording, steps in stretches:
                for other in (marks[n] for n in np.unique(owners[recording][steps]) if n >= 0):
                    if other.label != mark.label:
                        raise HmmannError(f"it overlaps {other}. Shorten one of them.")
                    doubt = f"it overlaps {other}, and they count as one."
                owners[recording][steps] = place
        except HmmannError as error:
            raise HmmannError(f"{file}, {mark}: {error}") from None
        if doubt:
            notes.setdefault(doubt, mark)
    labels = np.array([*(mark.label for mark in marks), ""], object)
    first, *rest = (replace(r, marks=labels[o]) for r, o in zip(recordings, owners, strict=True))
    lines = (f"{file}, {mark}: {note}" for note, mark in notes.items())
    return [replace(first, notes=(*first.notes, *lines)), *rest]


def _read(file: Path) -> Iterator[Mark]:
    if not file.exists():
        raise HmmannError(f"{file} does not exist. Give --marks a CSV file.")
    frame, _ = read_frame(file, _TEXTS)
    frame.columns = [name.lower() for name in frame]
    if lacking := [name for name in (*_TIMES, "label") if name not in frame]:
        raise HmmannError(
            f"{file} has no column '{lacking[0]}', but {listing(frame)}. "
            "A marks file needs start, end and label."
        )
    frame = frame.reindex(columns=[*_TIMES, *_TEXTS])
    times = ([number(str(cell), ".") for cell in frame[name]] for name in _TIMES)
    texts = (as_names(frame[name]) for name in _TEXTS)
    for mark in map(Mark, frame.index + 2, *times, *texts):
        if mark.label and math.isnan(mark.start + mark.end):
            raise HmmannError(
                f"{file}, {mark}: its start or end is not a number. "
                "Give times as in the t of the outputs."
            )
        if mark.label:
            yield mark


def _recordings_named(text: str, recordings: Sequence[Recording], file: Path) -> list[int]:
    """All of them for no name, and none for one that exists but is not among them."""
    if not text:
        return list(range(len(recordings)))
    paths = {whole(path).resolve() for path in (Path(text), file.parent / text) if path.exists()}
    given = [whole(recording.path).resolve() for recording in recordings]
    if found := [n for n, path in enumerate(given) if path in paths]:
        return found
    if paths and Path(text).name != text:  # Another folder's recording may have the same name.
        return []
    names = (text, name_of(Path(text)))
    if (found := [n for n, each in enumerate(recordings) if each.name in names]) or paths:
        return found
    choices = [recording.name for recording in recordings]
    raise HmmannError(f"there is no recording '{text}'. {suggest(text, choices)}")
