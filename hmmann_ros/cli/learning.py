"""The steps that commands share: read the recordings, and load a model or fit one."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import numpy as np

import hmmann_ros
from hmmann_ros.cli.console import counted, progress, say
from hmmann_ros.cli.options import Options
from hmmann_ros.errors import HmmannError
from hmmann_ros.model.model import Model
from hmmann_ros.model.schema import Schema
from hmmann_ros.recordings.reader import read_recordings
from hmmann_ros.recordings.recording import Recording
from hmmann_ros.recordings.request import Request
from hmmann_ros.settings import Settings
from hmmann_ros.signals.choice import spelled
from hmmann_ros.signals.nearest import listing
from hmmann_ros.structure.routines import Routines


def prepare(
    paths: Sequence[Path], model_file: Path | None, options: Options
) -> tuple[Model, list[Recording]]:
    """The model in `model_file`, or else one fitted to the recordings, and the recordings."""
    if model_file is not None:
        model = named(hmmann_ros.load(model_file), options.settings)
        return model, read(paths, options.request(model.schema, model_file))
    recordings = read(paths, options.request())
    model = named(_fit(recordings, options), options.settings)
    for concept in model.concepts:
        if concept.id in options.settings.concept_names:
            say(
                f"'{concept.name}' went to concept {concept.id} ({concept.description}). A new fit "
                "has new ids: if the name was for another model, fit with -m or --marks."
            )
    return model, recordings


def refit(paths: Sequence[Path], model_file: Path, options: Options) -> Model:
    """The model in `model_file`, having also learned from the recordings."""
    model, recordings = prepare(paths, model_file, options)
    return _fit(recordings, options, model)


def read(paths: Sequence[Path], request: Request) -> list[Recording]:
    with progress(f"Reading {counted(len(paths), 'recording')}"):
        recordings = read_recordings(paths, request)
    if request.model is None:
        _refuse_empty(recordings)
        say(_describe(recordings[0].schema))
    for note in chain.from_iterable(recording.notes for recording in recordings):
        say(note)
    return recordings


def named(model: Model, settings: Settings) -> Model:
    if settings.concept_names:
        model = model.renamed(settings.concept_names)
    if settings.routine_names:
        model = Routines.of(model).renamed(settings.routine_names).attach(model)
    return model


def _describe(schema: Schema) -> str:
    predict, given = spelled(schema)
    text = f"Predicting {', '.join(predict)}" + (f", given {', '.join(given)}" if given else "")
    return text + (f", at {schema.rate:g} steps a second" if schema.rate else "")


def _fit(recordings: Sequence[Recording], options: Options, old: Model | None = None) -> Model:
    schema = recordings[0].schema
    y = [part for recording in recordings for part in recording.split(recording.y)]
    u = [part for recording in recordings for part in recording.split(recording.u)]
    marks = [r.marks for r in recordings if r.marks is not None]
    with progress(f"Learning from {counted(sum(map(len, y)), 'step')}") as report:
        model = hmmann_ros.fit(
            y,
            u if schema.given else None,
            seed=options.settings.seed,
            detail=options.settings.detail,
            timescale=options.settings.timescale,
            method=options.method,
            schema=schema,
            marks=marks or None,
            model=old,
            progress=report,
        )
    if not options.settings.timescale and options.method != "paper":
        unit = "s" if schema.step_rate else "steps"
        say(
            f"Found a timescale of {model.timescale:.4g} {unit}. "
            "For longer or shorter behaviours, pass --timescale."
        )
    return model


def _refuse_empty(recordings: Sequence[Recording]) -> None:
    if all(np.isnan(recording.y).all() for recording in recordings):
        raise HmmannError(
            f"There is no value of {listing(spelled(recordings[0].schema)[0])} at any step. "
            "`hmmann inspect` lists the signals that a recording has."
        )
