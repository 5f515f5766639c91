"""All that the node does but speak ROS: label each step at once, and learn behind the scenes."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

import numpy as np

from hmmann_ros.arrays import Floats
from hmmann_ros.errors import HmmannError
from hmmann_ros.model.model import Model
from hmmann_ros.model.results import LEARNING, Estimate
from hmmann_ros.model.schema import Schema
from hmmann_ros.model.tracker import Tracker
from hmmann_ros.online.snapshot import Snapshot
from hmmann_ros.online.status import Status
from hmmann_ros.structure.routines import Routines

if TYPE_CHECKING:
    from hmmann_ros.online.worker import Worker

_PRIMING = 100
"""Recent steps that a new model's tracker is shown, so that it takes over without a pause."""


class Segmenter:
    """`rate` is in steps a second of robot time, and `timescale` in seconds.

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
        timescale: float = 0.0,
        threaded: bool = False,
        save: Callable[[Model], object] | None = None,
        log: Callable[[str, str], None] | None = None,
    ) -> None:
        self._snapshot: Snapshot | None = None
        self._tracker: Tracker | None = None
        self._routines = Routines().tracker()
        self._recent: deque[Floats] = deque(maxlen=_PRIMING)
        self._period, self._time = 1 / rate, 0.0
        self._predicted = len(schema.predict)
        nothing = np.full(self._predicted, np.nan)
        self._learning = Estimate(0, 0, 1.0, np.nan, nothing, nothing, LEARNING)

        def hire() -> Worker:
            # A segmenter that never learns is spared the memory of the code that does.
            from hmmann_ros.induction.induce import Options
            from hmmann_ros.online.helper import Helper, HelperProcess
            from hmmann_ros.online.learner import Learner
            from hmmann_ros.online.worker import Worker

            helper, say = HelperProcess() if threaded else Helper(), log or (lambda *_: None)
            options = Options(seed, detail, timescale if schema.step_rate else timescale * rate)
            learner = Learner(schema, rate, options, helper, say, self._snapshot)
            return Worker(learner, save, threaded)

        self._hire = hire
        self._worker: Worker | None = None
        self._names: tuple[dict[int, str], dict[int, str]] = {}, {}
        if model:
            self._adopt(Snapshot(model, Routines.of(model), 0))
        if threaded and learn:
            from hmmann_ros.online.warming import warm_up

            warm_up()
        self.learn = learn

    def step(self, y: Floats, u: Floats, time: float | None = None) -> tuple[Estimate, int]:
        """The estimate for this step, and its routine. Without times, steps are a period apart."""
        seconds = self._period
        if time is not None:  # A topic can be far slower than the rate.
            if self._recent:
                seconds = max(time - self._time, 0.0)
            self._time = time
        latest = self._worker.learner.current if self._worker else None
        if latest and latest is not self._snapshot:
            self._adopt(latest)
        now = self._tracker.step(y, u) if self._tracker else self._learning
        values = np.concatenate((y, u), dtype=float)
        if self._worker:
            self._worker.offer(values, not self._recent, now, seconds)
        self._recent.append(values)
        return now, self._routines.step(now.concept)

    def end_experience(self) -> None:
        self._recent.clear()
        self._routines.reset()
        if self._tracker:
            self._tracker.reset()

    def relearn(self) -> None:
        self._at_work().relearn()

    def rename(
        self, concepts: Mapping[int, str], routines: Mapping[int, str] | None = None
    ) -> None:
        """A name for an id that does not exist yet is given to it when it does."""
        self._names[0].update(concepts)
        self._names[1].update(routines or {})
        if self._worker:
            self._worker.rename(*self._names)
        elif self._snapshot:
            self._adopt(self._snapshot.renamed(*self._names))

    def save(self) -> None:
        self._at_work().save()

    def close(self) -> None:
        if self._worker:
            self._worker.close()

    @property
    def learn(self) -> bool:
        return bool(self._worker and self._worker.learning)

    @learn.setter
    def learn(self, learn: bool) -> None:
        if self._worker:
            self._worker.switch(learn)
        elif learn:
            self._worker = self._hire()
            self._worker.learner.helper.prepare()
            self._worker.rename(*self._names)

    @property
    def model(self) -> Model | None:
        """With its experience, so that a segmenter started from it forgets nothing."""
        if self._worker:
            return self._worker.model()
        return self._snapshot.routines.attach(self._snapshot.model) if self._snapshot else None

    def status(self) -> Status:
        if not (worker := self._worker):
            concepts = self._snapshot.model.concepts if self._snapshot else ()
            return Status("frozen", len(concepts), 0, 0, "")
        latest = worker.learner.current
        activity = "inducing" if worker.learner.busy else "adapting" if latest else "collecting"
        return Status(
            activity if worker.learning else "frozen",
            len(latest.model.concepts) if latest else 0,
            worker.dropped,
            worker.backlog,
            worker.error or worker.learner.error,
        )

    def _at_work(self) -> Worker:
        if not self._worker or not self._worker.learning:
            raise HmmannError("The model is frozen. Set `learn` to true first.")
        return self._worker

    def _adopt(self, latest: Snapshot) -> None:
        before, self._snapshot = self._snapshot, latest
        if not before or latest.routines is not before.routines:
            self._routines.follow(latest.routines)
        if self._tracker and before and latest.generation == before.generation:
            self._tracker.follow(latest.model.compiled)
            return
        self._tracker = latest.model.tracker()
        for values in self._recent:
            self._tracker.step(values[: self._predicted], values[self._predicted :])
