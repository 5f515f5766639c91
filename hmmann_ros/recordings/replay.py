"""Recordings through the node's own segmenter, with its worker called in line."""

from collections.abc import Callable, Sequence
from contextlib import closing

import numpy as np

from hmmann_ros.model.model import Model
from hmmann_ros.model.results import Labels
from hmmann_ros.online.segmenter import Segmenter
from hmmann_ros.recordings.labelled import Labelled
from hmmann_ros.recordings.recording import Recording
from hmmann_ros.settings import DEFAULT_RATE, Settings

_STEPS_BETWEEN_REPORTS = 200


def replay_recordings(
    recordings: Sequence[Recording],
    model: Model | None,
    settings: Settings,
    progress: Callable[[str], None],
    warn: Callable[[str], None],
) -> list[Labelled]:
    """One after another, so what is learned from each carries over to the next."""
    schema = recordings[0].schema
    schema.check_width()
    segmenter = Segmenter(
        schema,
        model,
        rate=schema.step_rate or DEFAULT_RATE,
        learn=settings.learn,
        detail=settings.detail,
        timescale=settings.timescale,
        seed=settings.seed,
        log=lambda level, text: None if level == "info" else warn(text),
    )
    with closing(segmenter):
        if settings.names:
            segmenter.rename(settings.concept_names, routines=settings.routine_names)
        return [_replay(recording, segmenter, progress) for recording in recordings]


def _replay(
    recording: Recording, segmenter: Segmenter, progress: Callable[[str], None]
) -> Labelled:
    starts = set(recording.starts.tolist())
    steps = []
    for step, (y, u) in enumerate(zip(recording.y, recording.u, strict=True)):
        if step in starts:
            segmenter.end_experience()
        if step % _STEPS_BETWEEN_REPORTS == 0:
            progress(f"{recording.name}, {step / len(recording.t):.0%}")
        steps.append(segmenter.step(y, u))
    labels, routines = zip(*steps, strict=True)
    columns = (np.array(column) for column in zip(*labels, strict=True))
    return Labelled(recording, Labels(*columns), np.array(routines))
