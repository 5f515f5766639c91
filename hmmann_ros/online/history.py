"""The order in which concepts have followed each other, from which routines are learned."""

from collections import deque

import numpy as np

from hmmann_ros.arrays import Bools, Ints
from hmmann_ros.model.model import Model

_SECTION = "history"
_MOST_RUNS, _LEAST_NEWS = 2000, 12
_FLICKER = 2
"""A label that lasts no more steps than this was the filter changing its mind."""
_BREAK = 0


class History:
    """One entry for each run, so that it reaches back much further than the buffer."""

    def __init__(self, model: Model | None = None) -> None:
        saved = model.section(_SECTION).get("runs", ()) if model else ()
        self._runs = deque(map(int, saved), maxlen=_MOST_RUNS)
        self._concept = self._length = self._news = 0

    def add(self, concept: Ints, first: Bools) -> None:
        for now, starts in zip(concept.tolist(), first.tolist(), strict=True):
            if starts:
                self._append(_BREAK)
            self._length = self._length + 1 if now == self._concept and not starts else 1
            self._concept = now
            if now and self._length == _FLICKER + 1:
                self._append(now)

    @property
    def has_news(self) -> bool:
        """Whether a third of it came since it was last read."""
        return self._news >= max(_LEAST_NEWS, len(self._runs) / 3)

    def read(self) -> list[Ints]:
        """The concepts of each experience."""
        self._news = 0
        runs = np.array(self._runs, dtype=np.int64)
        return np.split(runs, np.flatnonzero(runs == _BREAK))

    def attach(self, model: Model) -> Model:
        return model.with_section(_SECTION, {"runs": np.array(self._runs, dtype=np.int64)})

    def _append(self, entry: int) -> None:
        if not self._runs or self._runs[-1] != entry:
            self._runs.append(entry)
            self._news += 1
