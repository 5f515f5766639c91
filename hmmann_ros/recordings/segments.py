"""Runs of steps with one label. Concepts that share a name make one run."""

from typing import NamedTuple

import numpy as np

from hmmann_ros.arrays import Ints
from hmmann_ros.recordings.labelled import Labelled


class Segment(NamedTuple):
    start: float
    end: float
    """When the next segment starts, or one period after the experience's last step."""
    concept: int
    """That of its first step."""
    label: str
    confidence: float
    """The mean over its steps."""
    peak_surprise: float


def segment_starts(labelled: Labelled) -> Ints:
    """The first step of each."""
    text = np.asarray(labelled.labels.label)
    changes = text[1:] != text[:-1]
    return np.union1d(labelled.recording.starts, np.flatnonzero(changes) + 1)


def segments(labelled: Labelled) -> list[Segment]:
    recording, labels = labelled.recording, labelled.labels
    starts = segment_starts(labelled)
    stops = np.append(starts[1:], len(recording.t))
    columns = (
        recording.t[starts],
        recording.ends[stops - 1],
        labels.concept[starts],
        np.asarray(labels.label)[starts],
        np.add.reduceat(labels.confidence, starts) / (stops - starts),
        np.fmax.reduceat(labels.surprise, starts),
    )
    return [Segment(*row) for row in zip(*(column.tolist() for column in columns), strict=True)]
