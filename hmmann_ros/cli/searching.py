"""Searching many recordings for one example: in parallel, and each on its own."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from joblib import delayed

from hmmann_ros.arrays import Floats
from hmmann_ros.cli.console import say
from hmmann_ros.cli.learning import read
from hmmann_ros.cli.options import Options
from hmmann_ros.cli.parallel import in_parallel
from hmmann_ros.errors import HmmannError, one_line
from hmmann_ros.recordings.csv_writer import write_csv
from hmmann_ros.recordings.files import whole
from hmmann_ros.recordings.reader import read_recording
from hmmann_ros.recordings.recording import Recording
from hmmann_ros.recordings.request import Request
from hmmann_ros.recordings.stretches import Experiences
from hmmann_ros.structure.matching import Example


class Row(NamedTuple):
    recording: str
    start: float
    end: float
    distance: float
    episode: str


class Found(NamedTuple):
    rows: list[Row] | None
    """None if the recording could not be searched."""
    lines: tuple[str, ...]


@dataclass(frozen=True)
class Search:
    example: Example
    like: Path
    steps: slice
    """Where the example is in `like`. It is no hit itself."""
    request: Request
    top: int

    @classmethod
    def of(
        cls, like: Path, start: float, end: float, episode: str, top: int, options: Options
    ) -> "Search":
        (recording,) = read([like], options.request())
        try:
            stretches, doubt = Experiences([recording]).find(start, end, [0], episode)
            if len(stretches) != 1:
                raise HmmannError(doubt or "it spans a gap or two episodes. Keep it within one.")
        except HmmannError as error:
            raise HmmannError(f"The example in {like}: {error}") from None
        if doubt:
            say(f"The example in {like}: {doubt}")
        steps, request = stretches[0].steps, options.request(recording.schema, like)
        return cls(
            Example.of(_signals(recording), steps), whole(like).resolve(), steps, request, top
        )

    def run(
        self, paths: Sequence[Path], jobs: int | None, scheduler: str | None
    ) -> tuple[list[Row], int]:
        """The best hits of all, and how many recordings could not be searched."""
        # A worker may have another working directory.
        work = [delayed(self._search)(path.absolute(), str(path)) for path in paths]
        rows: list[Row] = []
        failures = 0
        for found in in_parallel(work, jobs, scheduler):
            for line in found.lines:
                say(line)
            rows += found.rows or []
            failures += found.rows is None
        return sorted(rows, key=lambda row: (row.distance, row))[: self.top], failures

    def _search(self, path: Path, name: str) -> Found:
        is_like = whole(path).resolve() == self.like
        try:
            recording = read_recording(path, self.request)
            experiences = recording.split(_signals(recording))
            hits = self.example.search(
                experiences, self.top, self.steps if is_like else slice(0, 0)
            )
        except Exception as error:  # Whatever is wrong with one recording, the others finish.
            return Found(None, (f"Could not search {name}: {one_line(error)}",))
        t, ends = recording.t, recording.ends
        episodes = recording.episodes_at(np.array([hit.first for hit in hits]))
        rows = [
            Row(name, t[first], ends[stop - 1], round(distance, 6), episode)
            for (distance, first, stop), episode in zip(hits, episodes, strict=True)
        ]
        return Found(rows, () if is_like else recording.notes)


def write_hits(path: Path, rows: Sequence[Row]) -> None:
    header = Row._fields if any(row.episode for row in rows) else Row._fields[:-1]
    write_csv(path, header, [[getattr(row, name) for row in rows] for name in header])


def _signals(recording: Recording) -> Floats:
    return np.hstack([recording.y, recording.u])
