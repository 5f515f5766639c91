"""All that the node does but speak ROS: label each step at once, and learn behind the scenes."""

from collections import deque
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from hmmann_ros.arrays import Floats
from hmmann_ros.model.model import Model
from hmmann_ros.model.results import LEARNING, Estimate
from hmmann_ros.model.schema import Schema
from hmmann_ros.model.tracker import Tracker
from hmmann_ros.online.helper import Helper, HelperProcess
from hmmann_ros.online.learner import Edition, Learner
from hmmann_ros.online.warming import warm_up
from hmmann_ros.online.worker import Worker
from hmmann_ros.structure.routines import Routines

_PRIMING = 100
"""Recent steps that a new model's tracker is shown, so that it takes over without a pause."""


class Status(NamedTuple):
    activity: str
    """collecting, inducing, adapting or frozen."""
    concepts: int
    dropped: int
    """Steps that were labelled, but came too fast to be learned from."""
    backlog: int
    error: str


class Segmenter:
    """`rate` is in steps a second of robot time.

    With `threaded`, learning runs in a worker thread and induction in a helper process. Without,
    both run inside `step`, which makes the result repeatable.
    """

    def __init__(
        self,
        schema: Schema,
        model: Model | None = None,
        *,
        rate: float,
        learn: bool = True,
        detail: float = 1.0,
        seed: int = 0,
        threaded: bool = False,
        save: Callable[[Model], object] | None = None,
        log: Callable[[str, str], None] | None = None,
    ) -> None:
        self._edition: Edition | None = None
        self._tracker: Tracker | None = None
        self._routines = Routines().tracker()
        self._recent: deque[Floats] = deque(maxlen=_PRIMING)
        self._predicted = len(schema.predict)
        nothing = np.full(self._predicted, np.nan)
        self._learning = Estimate(0, 0, 1.0, np.nan, nothing, nothing, LEARNING)

        start = Edition(model, Routines.of(model), 0) if model else None
        helper = HelperProcess() if threaded else Helper()
        if threaded and learn:
            warm_up()
            helper.prepare()
        self._learner = Learner(schema, rate, detail, seed, helper, log or (lambda *_: None), start)
        self._worker = Worker(self._learner, save, learn=learn, threaded=threaded)
        if start:
            self._adopt(start)

    def step(self, y: Floats, u: Floats) -> tuple[Estimate, int]:
        """The estimate for this step, and its routine."""
        latest = self._learner.current
        if latest and latest is not self._edition:
            self._adopt(latest)
        now = self._tracker.step(y, u) if self._tracker else self._learning
        values = np.concatenate((y, u), dtype=float)
        self._worker.offer(values, not self._recent, now)
        self._recent.append(values)
        return now, self._routines.step(now.concept)

    def end_experience(self) -> None:
        self._recent.clear()
        self._routines.reset()
        if self._tracker:
            self._tracker.reset()

    def relearn(self) -> None:
        self._worker.relearn()

    def rename(
        self, concepts: Mapping[int, str], routines: Mapping[int, str] | None = None
    ) -> None:
        """A name for an id that does not exist yet is given to it when it does."""
        self._worker.rename(concepts, routines or {})

    def save(self) -> None:
        self._worker.save()

    def close(self) -> None:
        self._worker.close()

    @property
    def learn(self) -> bool:
        return self._worker.learning

    @learn.setter
    def learn(self, learn: bool) -> None:
        self._worker.switch(learn)

    @property
    def model(self) -> Model | None:
        """With its experience, so that a segmenter started from it forgets nothing."""
        return self._worker.model()

    def status(self) -> Status:
        latest, worker = self._learner.current, self._worker
        activity = "inducing" if self._learner.busy else "adapting" if latest else "collecting"
        return Status(
            activity if worker.learning else "frozen",
            len(latest.model.concepts) if latest else 0,
            worker.dropped,
            worker.backlog,
            worker.error or self._learner.error,
        )

    def _adopt(self, latest: Edition) -> None:
        before, self._edition = self._edition, latest
        if not before or latest.routines is not before.routines:
            self._routines = latest.routines.tracker()
        if self._tracker and before and latest.generation == before.generation:
            self._tracker.follow(latest.model)
            return
        self._tracker = latest.model.tracker()
        for values in self._recent:
            y, u = values[: self._predicted], values[self._predicted :]
            self._routines.step(self._tracker.step(y, u).concept)
