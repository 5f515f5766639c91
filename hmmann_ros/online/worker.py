"""Feeds the learner from a bounded queue, in a thread or in line, and saves what it learns."""

from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import replace
from threading import Event, RLock, Thread

import numpy as np

from hmmann_ros.arrays import Floats
from hmmann_ros.errors import HmmannError
from hmmann_ros.model.model import Model
from hmmann_ros.model.results import Estimate
from hmmann_ros.online.learner import Batch, Learner

_SAVE_SECONDS = 59
"""Of robot time: a little under a minute, so that the file is written within one."""
_BATCH_SECONDS, _BATCH_STEPS = 1, (10, 200)
_MOST_QUEUED = 50_000
_POLL_SECONDS = 0.03
"""The thread looks by the clock: if a step woke it, it would take the GIL before the reply."""


class Worker:
    def __init__(
        self, learner: Learner, save: Callable[[Model], object] | None, threaded: bool
    ) -> None:
        self.learning, self.dropped, self.error = True, 0, ""
        self.learner, self._save = learner, save
        self._queue: deque[tuple[Floats, bool, int, float]] = deque()
        self._batch = int(np.clip(_BATCH_SECONDS * learner.rate, *_BATCH_STEPS))
        self._broken = True  # Whether steps were left out since the last that was queued.
        self._seconds = self._saved_seconds = 0.0
        self._saved_inductions = 0
        self._names: tuple[dict[int, str], dict[int, str]] = {}, {}
        self._lock, self._closed = RLock(), Event()
        self._thread = Thread(target=self._loop, name="hmmann learner", daemon=True)
        self._threaded = threaded
        if threaded:
            self._thread.start()

    @property
    def backlog(self) -> int:
        """Steps that wait beyond the batch being filled."""
        return max(len(self._queue) - self._batch, 0)

    def offer(self, values: Floats, first: bool, now: Estimate, seconds: float) -> None:
        """`seconds` is the robot time since the step before."""
        if not self.learning or len(self._queue) >= _MOST_QUEUED:
            self.dropped += self.learning
            self._broken = True
            return
        self._queue.append((values, first or self._broken, now.concept, now.surprise))
        self._broken = False
        self._seconds += seconds
        if not self._threaded and (len(self._queue) >= self._batch or self._save_is_due):
            self._work()

    def relearn(self) -> None:
        with self._lock:
            self._drain(least=1)
            self.learner.request_induction()
            self._work()

    def rename(self, concepts: Mapping[int, str], routines: Mapping[int, str]) -> None:
        with self._lock:
            self._names = dict(concepts), dict(routines)
            self.learner.rename(*self._names)

    def switch(self, learn: bool) -> None:
        with self._lock:
            if self.learning and not learn:
                self._save_quietly()
            self.learning = learn

    def save(self) -> None:
        with self._lock:
            self._saved_seconds, self._saved_inductions = self._seconds, self.learner.inductions
            self._drain(least=1)
            if not self.learner.current:
                raise HmmannError("There is no model to save yet. Wait for the first induction.")
            try:
                if self._save:
                    self._save(replace(self.learner.whole_model(), origin="node"))
            except OSError as error:
                raise HmmannError(f"The model was not saved: {error}.") from error
            self.error = ""

    def model(self) -> Model | None:
        with self._lock:
            return self.learner.whole_model() if self.learner.current else None

    def close(self) -> None:
        self._closed.set()
        if self._threaded:
            self._thread.join()
        self.learner.helper.close()
        self.switch(learn=False)

    @property
    def _save_is_due(self) -> bool:
        return round(self._seconds - self._saved_seconds, 6) >= _SAVE_SECONDS

    def _loop(self) -> None:
        while not self._closed.wait(_POLL_SECONDS):
            try:
                self._work()
            except Exception as error:  # Labelling must outlive any fault in learning.
                self._report(f"Learning failed: {error!r}. Labelling goes on.")

    def _work(self) -> None:
        with self._lock:
            if not self.learning:
                return
            self._drain(least=self._batch)
            if self.learner.attend():
                self.learner.rename(*self._names)
            if self._save_is_due or self.learner.inductions > self._saved_inductions:
                self._save_quietly()

    def _drain(self, least: int) -> None:
        if len(self._queue) >= least:
            rows = [self._queue.popleft() for _ in range(len(self._queue))]
            self.learner.absorb(Batch(*map(np.array, zip(*rows, strict=True))))

    def _save_quietly(self) -> None:
        try:
            self.save()
        except HmmannError as error:
            if self.learner.current:
                self._report(f"{error} Labelling goes on.")

    def _report(self, error: str) -> None:
        if error != self.error:
            self.learner.log("error", error)
        self.error = error
