"""Labelling many recordings with one model: in parallel, each on its own, and only once."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from joblib import delayed

import hmmann_ros
from hmmann_ros.cli.console import counted, say
from hmmann_ros.cli.learning import named
from hmmann_ros.cli.options import Options
from hmmann_ros.cli.parallel import in_parallel
from hmmann_ros.errors import HmmannError, one_line
from hmmann_ros.recordings.destination import Destination
from hmmann_ros.recordings.files import is_bag, parquet_files, whole
from hmmann_ros.recordings.labelled import label
from hmmann_ros.recordings.output import Output
from hmmann_ros.recordings.reader import read_recording


class Outcome(NamedTuple):
    succeeded: bool
    lines: tuple[str, ...]


@dataclass(frozen=True)
class Job:
    """Its paths are absolute, since a worker may have another working directory."""

    model: Path
    output: Output
    options: Options

    def run(self, path: Path, file: Destination, recipe: str) -> Outcome:
        try:
            model = named(hmmann_ros.load(self.model), self.options.settings)
            recording = read_recording(path, self.options.request(model.schema, self.model))
            self.output.write([file], [label(model, recording)], recipe)
        except Exception as error:  # Whatever is wrong with one recording, the others finish.
            return Outcome(False, (f"Could not label {path}: {one_line(error)}",))
        written = f"Wrote {file.path}: {counted(len(recording.t), 'step')}."
        return Outcome(True, (*recording.notes, written))


def label_fleet(
    recordings: Sequence[Path],
    files: Sequence[Destination],
    model: Path,
    output: Output,
    options: Options,
    jobs: int | None,
    scheduler: str | None,
) -> None:
    # A bad model is one fault, not one a bag.
    options.request(named(hmmann_ros.load(model), options.settings).schema, model)
    job = Job(model.absolute(), output, options)
    recipe = (hashlib.sha256(model.read_bytes()).digest(), output.as_segments, options)
    work = []
    for recording, file in zip(recordings, files, strict=True):
        fingerprint, entry = _fingerprint(recipe, recording), file.entry()
        if entry is None or entry.recipe != fingerprint:
            path = recording.absolute()
            target = replace(file, path=file.path.absolute(), source=path)
            work.append(delayed(job.run)(path, target, fingerprint))
    if skipped := len(recordings) - len(work):
        say(f"Skipping {counted(skipped, 'recording')} already done.")
    failures = 0
    for outcome in in_parallel(work, jobs, scheduler):
        say("\n".join(outcome.lines))
        failures += not outcome.succeeded
    if failures:
        raise HmmannError(
            f"{failures} of {counted(len(recordings), 'recording')} could not be labelled. "
            "Once that is put right, the same command does just those."
        )


def _fingerprint(recipe: object, recording: Path) -> str:
    """Changes with anything that the labels depend on."""
    path = whole(recording).resolve()
    parts = parquet_files(path) or (
        sorted(filter(is_bag, path.iterdir())) if path.is_dir() else [path]
    )
    stamps = [(part, _stamp(part)) for part in parts if part.is_file()]
    return hashlib.sha256(repr((recipe, stamps)).encode()).hexdigest()


def _stamp(file: Path) -> str:
    status = file.stat()
    return f"{status.st_size}@{status.st_mtime_ns}"
