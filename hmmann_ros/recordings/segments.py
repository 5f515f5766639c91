"""Runs of steps with one concept."""

from typing import NamedTuple

import numpy as np

from hmmann_ros.recordings.labelled import Labelled


class Segment(NamedTuple):
    start: float
    end: float
    """When the next segment starts, or one period after the experience's last step."""
    concept: int
    label: str
    confidence: float
    """The mean over its steps."""
    peak_surprise: float


def segments(labelled: Labelled) -> list[Segment]:
    recording, labels = labelled.recording, labelled.labels
    text = np.asarray(labels.label)
    changes = (np.diff(labels.concept) != 0) | (text[1:] != text[:-1])
    starts = np.union1d(recording.starts, np.flatnonzero(changes) + 1)
    stops = np.append(starts[1:], len(recording.t))
    is_last = np.isin(stops, np.append(recording.starts, len(recording.t)))
    following = recording.t[np.minimum(stops, len(recording.t) - 1)]
    columns = (
        recording.t[starts],
        np.where(is_last, recording.t[stops - 1] + recording.period, following),
        labels.concept[starts],
        text[starts],
        np.add.reduceat(labels.confidence, starts) / (stops - starts),
        np.fmax.reduceat(labels.surprise, starts),
    )
    return [Segment(*row) for row in zip(*(column.tolist() for column in columns), strict=True)]
