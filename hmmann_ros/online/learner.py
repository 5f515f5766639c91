"""The only writer of the model: it buffers steps, adapts to them, and induces when needed."""

from collections.abc import Callable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from hmmann_ros.arrays import Bools, Floats, Ints
from hmmann_ros.induction.induce import Induced, Options, check_size
from hmmann_ros.model.model import Model
from hmmann_ros.model.schema import Schema
from hmmann_ros.model.steps import ABSURD, Steps
from hmmann_ros.online.adaptation import Adapter
from hmmann_ros.online.buffer import Buffer, Experience
from hmmann_ros.online.helper import Helper
from hmmann_ros.online.history import History
from hmmann_ros.online.improve import Refit, improve
from hmmann_ros.online.schedule import Schedule
from hmmann_ros.online.snapshot import Snapshot
from hmmann_ros.structure.routines import Routines


class Batch(NamedTuple):
    """Steps, and what the tracker made of them."""

    values: Floats
    first: Bools
    concept: Ints
    surprise: Floats


@dataclass(eq=False)
class Learner:
    schema: Schema
    rate: float
    options: Options
    helper: Helper
    log: Callable[[str, str], None]
    current: Snapshot | None

    def __post_init__(self) -> None:
        model = self.current.model if self.current else None
        self._buffer = Buffer(len(self.schema.predict), len(self.schema.names), self.rate)
        if model:
            self._buffer.restore(model)
        self._history = History(model)
        self._schedule = Schedule(self.rate, self._buffer.added, self._buffer.capacity)
        self._adapter: Adapter | None = None
        self._job: tuple[Future[Any], Callable[[Any], None]] | None = None
        self._inducing = self._wanted = False
        self.inductions = 0
        self.error = ""

    @property
    def busy(self) -> bool:
        return self._inducing or self._wanted

    def absorb(self, batch: Batch) -> None:
        values, first, concept, surprise = batch
        values[~(np.abs(values) < ABSURD)] = np.nan
        seen = Steps(values, len(self.schema.predict), first).seen
        self._buffer.add(values, first, concept)
        self._history.add(concept, first)
        self._schedule.observe(seen, seen & (concept == 0), surprise)
        self._wanted |= self._schedule.due and not self._inducing
        if self.current:
            model = self.current.model
            self._adapter = self._adapter or Adapter(model)
            self._adapter.learn(values, first)
            self.current = self.current._replace(model=self._adapter.applied_to(model))
            self._buffer.rescale(model.parameters.scaling, self.current.model.parameters.scaling)

    def request_induction(self) -> None:
        check_size(self._buffer.steps(self._buffer.contents()))
        self._wanted = True

    def rename(self, concepts: Mapping[int, str], routines: Mapping[int, str]) -> None:
        if self.current:
            self.current = self.current.renamed(concepts, routines)

    def attend(self) -> bool:
        """Start the slow job that is due, and take in one that has ended. True if one has."""
        if not self._job and self._wanted:
            self._begin_induction()
        elif not self._job and self.current and self._history.has_news:
            fit = partial(Routines.fit, previous=self.current.routines)
            self._job = self.helper.submit(fit, self._history.read()), self._take_routines
        if not self._job or not self._job[0].done():
            return False
        (future, take), self._job = self._job, None
        if error := future.exception():
            self.error = f"Learning failed: {error}. Labelling goes on as before."
            self.log("error", self.error)
            self._schedule.ended(fruitful=False)
        else:
            self.error = ""
            take(future.result())
        self._inducing = False
        return True

    def whole_model(self) -> Model:
        """The model with all that a restart needs to go on learning."""
        assert self.current
        model = self.current.routines.attach(self.current.model)
        return self._history.attach(self._buffer.attach(model))

    def _begin_induction(self) -> None:
        experience = self._buffer.contents()
        model = replace(self.current.model, sections={}) if self.current else None
        steps = self._buffer.steps(experience)
        past = experience.past(model, self._lasting(model))
        refit = Refit(steps, past, self.schema, model, self.options)
        self._inducing, self._wanted = True, False
        self._schedule.began()
        self._job = self.helper.submit(improve, refit), partial(self._take_model, experience)

    def _lasting(self, model: Model | None) -> tuple[int, ...]:
        """Concepts that were found in little experience are found anew, unless they have names."""
        return (
            tuple(c.id for c in model.concepts if c.name or not model.provisional) if model else ()
        )

    def _take_model(self, experience: Experience, induced: Induced | None) -> None:
        names = {c.id: c.name for c in self.current.model.concepts} if self.current else {}
        new = [c for c in induced.model.concepts if c.id not in names] if induced else []
        self._schedule.ended(fruitful=bool(new))
        if induced is None:
            self.log("info", "Kept the model: a new one explained the experience less well.")
            return
        model = induced.model.renamed({c.id: names.get(c.id, "") for c in induced.model.concepts})
        young = not self.current or self.current.model.provisional
        model = replace(model, provisional=young and not self._schedule.mature)
        self._buffer.relabel(experience.serial, induced.concept)
        if new or len(names) > len(model.concepts):  # The old record has other concepts.
            self._history = History()
            self._history.add(induced.concept, experience.first)
        routines = self.current.routines if self.current else Routines()
        self.inductions += 1
        self.current, self._adapter = Snapshot(model, routines, self.inductions), None
        news = "; ".join(f"{concept.id}: {concept.label}" for concept in new) or "none"
        self.log("info", f"Learned {len(model.concepts)} concepts. New: {news}.")

    def _take_routines(self, routines: Routines) -> None:
        assert self.current
        names = {id_: n for id_, n in self.current.routines.names.items() if id_ in routines.ids}
        self.current = self.current._replace(routines=routines.renamed(names))
