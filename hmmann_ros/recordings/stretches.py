"""Which steps a user means by a start and an end."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hmmann_ros.arrays import Floats
from hmmann_ros.errors import HmmannError
from hmmann_ros.recordings.recording import Recording
from hmmann_ros.signals.nearest import suggest


class Stretch(NamedTuple):
    recording: int
    steps: slice


class Experiences:
    """Those of some recordings, each with the times that it spans."""

    def __init__(self, recordings: Sequence[Recording]) -> None:
        self._recording = np.repeat(range(len(recordings)), [len(r.starts) for r in recordings])
        self._first = np.concatenate([recording.starts for recording in recordings])
        self._episode = np.concatenate([r.episodes_at(r.starts) for r in recordings])
        self._edges = [
            np.maximum.accumulate(np.append(t, ends[-1]))
            for r in recordings
            for t, ends in zip(r.split(r.t), r.split(r.ends), strict=True)
        ]
        self._start, self._end = np.array([edges[[0, -1]] for edges in self._edges]).T
        self._period = np.array([recording.period for recording in recordings])[self._recording]

    def find(
        self, start: float, end: float, recordings: Sequence[int], episode: str = ""
    ) -> tuple[list[Stretch], str]:
        """A stretch in each experience that it touches, and a sentence if it does not fit well."""
        if end < start:
            raise HmmannError(f"it ends at {_time(end)}, before its start at {_time(start)}.")
        among = np.isin(self._recording, recordings)
        if episode:
            known = dict.fromkeys(filter(None, self._episode[among].tolist()))
            if episode not in known:
                raise HmmannError(f"there is no episode '{episode}'. {suggest(episode, known)}")
            among &= self._episode == episode
        span = f"{_time(self._start[among].min())} to {_time(self._end[among].max())}"
        touched = np.flatnonzero(among & (self._start <= end) & (start < self._end))
        if not len(touched):
            raise HmmannError(
                f"{_time(start)} to {_time(end)} lies outside the recording, or in a gap of it. "
                f"Give times as in the t of the outputs, from {span}."
            )
        steps = {n: [_nearest(self._edges[n], time) for time in (start, end)] for n in touched}
        found = sorted((n for n in steps if steps[n][0] < steps[n][1]), key=self._start.item)
        if not found:
            return [], "it is too short to cover a step."
        slack = self._period[found].max()
        is_one_recording = len(set(self._recording[found])) == 1
        if not is_one_recording or (self._start[found][1:] < self._end[found][:-1] - slack).any():
            what = "episode" if is_one_recording else "recording"
            raise HmmannError(f"more than one {what} has these times. Say which {what} it is in.")
        stretches = [
            Stretch(int(self._recording[n]), slice(*self._first[n] + steps[n])) for n in found
        ]
        fits = self._start[found].min() - slack <= start and end <= self._end[found].max() + slack
        return stretches, "" if fits else f"it lies partly outside the recording, which is {span}."


def _nearest(edges: Floats, time: float) -> int:
    """A spreadsheet rounds times, so one need not fall exactly on a step."""
    after = int(np.searchsorted(edges, time).clip(1, len(edges) - 1))
    nearer = edges[after - int(time - edges[after - 1] < edges[after] - time)]
    return int(np.searchsorted(edges, nearer))


def _time(seconds: float) -> str:
    return np.format_float_positional(seconds, 3, trim="-")
