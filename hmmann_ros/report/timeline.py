"""A labelled recording as the page shows it, with each prediction beside the step it was for."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hmmann_ros.arrays import Floats, Ints
from hmmann_ros.hmm.chain import runs
from hmmann_ros.model.forecast import INTERVAL
from hmmann_ros.model.results import NOTHING_SEEN_LABEL
from hmmann_ros.model.steps import Steps, gather
from hmmann_ros.recordings.labelled import Labelled
from hmmann_ros.recordings.recording import Recording

_EPOCH_TIMES = (1e8, 1e10)
"""Seconds in this range are dates, from 1973 to 2286."""


@dataclass(frozen=True)
class Timeline:
    recording: Recording
    steps: Steps
    date: float | None
    """The first step's time, if it is a date. `time` then counts from it."""
    time: Floats
    kinds: list[tuple[int, str]]
    """The id and label of each concept that occurs. Id 0 comes last, once for each label."""
    kind: Ints
    """T: an index into `kinds`."""
    routine: Ints
    confidence: Floats
    surprise: Floats
    predicted: Floats
    """T x d: what was predicted for each value."""
    margin: Floats
    """T x d: half the width of that prediction's 90% interval."""

    @classmethod
    def of(cls, labelled: Labelled) -> Timeline:
        recording, labels = labelled.recording, labelled.labels
        given = recording.split(recording.u) if recording.schema.given else None
        steps = gather(recording.split(recording.y), given)
        start = float(recording.t[0])
        date = start if _EPOCH_TIMES[0] < start < _EPOCH_TIMES[1] else None

        def delayed(per_step: Floats) -> Floats:
            return np.where(steps.first[:, None], np.nan, np.roll(per_step, 1, axis=0))

        # Concepts that share a name are one kind, with the lowest of their ids.
        ids, firsts, place = np.unique(labels.concept, return_index=True, return_inverse=True)
        texts = labels.label[firsts].tolist()
        concept = ids[[texts.index(text) for text in texts]][place]
        order = np.where(concept > 0, concept, concept.max() + 1)
        order += (concept == 0) & (labels.label == NOTHING_SEEN_LABEL)
        _, examples, kind = np.unique(order, return_index=True, return_inverse=True)
        return cls(
            recording,
            steps,
            date,
            recording.t - (date or 0.0),
            [(int(concept[step]), labels.label[step]) for step in examples],
            kind,
            labelled.routine,
            labels.confidence,
            labels.surprise,
            delayed(labels.prediction),
            INTERVAL * delayed(labels.spread),
        )

    @cached_property
    def miss(self) -> Floats:
        return self.steps.values[:, : self.steps.predicted] - self.predicted

    def runs_of(self, per_step: Ints, value: int) -> tuple[Ints, Ints]:
        starts, ends = runs(per_step, self.steps.first)
        own = per_step[starts] == value
        return starts[own], ends[own]
