"""A recording with a label for each step."""

from dataclasses import dataclass

import numpy as np

from hmmann_ros.arrays import Ints
from hmmann_ros.model.model import Model
from hmmann_ros.model.results import Labels
from hmmann_ros.recordings.recording import Recording
from hmmann_ros.structure.routines import Routines


@dataclass(frozen=True)
class Labelled:
    recording: Recording
    labels: Labels
    routine: Ints


def label(model: Model, recording: Recording) -> Labelled:
    given = recording.split(recording.u) if recording.schema.given else None
    labels = model.segment(recording.split(recording.y), given=given)
    routines = Routines.of(model)
    routine = np.concatenate([routines.segment(part) for part in recording.split(labels.concept)])
    return Labelled(recording, labels, routine)
