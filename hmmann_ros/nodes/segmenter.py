"""The segmenter node: topics in, concepts and predictions out.

The model's code is imported once the node is on the graph, so DDS discovery runs while numba loads.
"""

from __future__ import annotations

from collections import deque
from dataclasses import asdict, astuple, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from hmmann_ros.model.schema import Schema
from hmmann_ros.nodes import parameters
from hmmann_ros.nodes.base import BaseNode
from hmmann_ros.nodes.health import Health
from hmmann_ros.nodes.inbox import Inbox
from hmmann_ros.nodes.outputs import Outputs
from hmmann_ros.nodes.topics import Topics
from hmmann_ros.online.store import Store, default_path
from hmmann_ros.settings import DECLARATIONS, DEFAULT_RATE, NODE_NAME, Settings
from hmmann_ros.signals.choice import choose_signals, spelled
from hmmann_ros.signals.nearest import listing
from hmmann_ros.signals.sampler import Sampler, Step
from hmmann_ros.signals.timing import BURST

if TYPE_CHECKING:
    from hmmann_ros.model.model import Model
    from hmmann_ros.model.results import Estimate

_SHORTEST_TICK = 0.05
_MOST_EARLY_STEPS = 2000
_DECLARATIONS = DECLARATIONS | {"input_prefix": parameters.INPUT_PREFIX}


class SegmenterNode(BaseNode):
    def __init__(self) -> None:
        super().__init__(NODE_NAME)
        overrides = parameters.overrides(self, _DECLARATIONS)
        self._prefix = overrides.pop("input_prefix", "")
        self._settings = Settings(**overrides)
        self._store = Store(Path(self._settings.model or self._default_model()))
        model = self._load()
        known = model.schema if model else None
        schema = choose_signals(self._settings, known, str(self._store.path))
        self._rate = schema.rate or DEFAULT_RATE
        self._announce(schema, model)

        schema.check_width()
        self._sampler = sampler = Sampler(schema, settled=model is not None)
        self._outputs = Outputs(self)
        self._inbox = inbox = Inbox(self, max(1 / self._rate, _SHORTEST_TICK), self._on_time)
        topics = Topics(self, inbox, sampler.topics, sampler.check, self._on_message, self._prefix)
        self._health = Health(self, inbox, topics, sampler, lambda: self._segmenter.status())
        self._ignored: set[str] = set()
        self._early: deque[Step] = deque(maxlen=_MOST_EARLY_STEPS)
        self._start(schema, model)

        self.trigger("~/save", self._save)
        self.trigger("~/relearn", lambda: self._segmenter.relearn())
        self.trigger("~/end_experience", lambda: self._segmenter.end_experience())

    def close(self) -> None:
        self._segmenter.close()
        self._store.release()

    def _on_message(self, topic: str, message: Any, time: float) -> None:
        is_clocked = self._inbox.clock is not None or not self._inbox.simulated
        for step in self._sampler.feed(topic, message, time if is_clocked else None):
            self._on_step(step)
        if self._sampler.is_in_burst:
            self._inbox.hurry(BURST)

    def _on_time(self, time: float) -> None:
        for step in self._sampler.tick(time):
            self._on_step(step)
        if self._sampler.is_in_burst:
            self._inbox.hurry(BURST)
        self._health.on_time(time)

    def _on_step(self, step: Step) -> None:
        if step.schema is not self._schema:
            self._reshape(step.schema)
        now, routine = self._label(step)
        self._outputs.publish(step.time, self._sampler.period, self._sampler.frame_id, now, routine)
        self._early.append(step)
        self._health.on_step(step)

    def _label(self, step: Step) -> tuple[Estimate, int]:
        y, u = step.y, step.u
        if step.schema is not self._schema:
            values = dict(zip(step.schema.names, (*y, *u), strict=True))
            y, u = (
                np.array([values.get(name, np.nan) for name in names])
                for names in (self._schema.predict, self._schema.given)
            )
        if step.starts_experience:
            self._segmenter.end_experience()
        return self._segmenter.step(y, u, step.time)

    def _reshape(self, schema: Schema) -> None:
        """Only messages show which columns a path has, and at what rate they come."""
        if not self._segmenter.status().concepts:
            schema.check_width()
            self._segmenter.close()
            self._start(schema, None)
            for step in self._early:
                self._label(step)
        elif late := sorted({*schema.names} - {*self._schema.names} - self._ignored):
            self._ignored.update(late)
            self.log(
                "error",
                f"Ignoring {listing(late)}, first heard after the model was learned. "
                f"To use them, delete {self._store.path} and restart with their topic running.",
            )

    def _start(self, schema: Schema, model: Model | None) -> None:
        from hmmann_ros.online.segmenter import Segmenter

        settings = self._settings
        self._schema: Schema = schema
        self._outputs.name_columns(schema)
        self._segmenter: Segmenter = Segmenter(
            schema,
            model,
            rate=schema.pace or self._rate,
            learn=settings.learn,
            detail=settings.detail,
            timescale=settings.timescale,
            seed=settings.seed,
            threaded=True,
            save=lambda model: self._store.write(model.save),
            log=self.log,
        )
        self._segmenter.rename(settings.concept_names, routines=settings.routine_names)

    def _default_model(self) -> Path:
        name, simulated = self.get_fully_qualified_name(), self.get_parameter("use_sim_time").value
        # Only what the user sets, or an upgrade would lose sight of the model.
        return default_path(name, *astuple(choose_signals(self._settings))[:5], simulated)

    def _load(self) -> Model | None:
        from hmmann_ros.loading import load

        if self._settings.learn:
            self._store.claim()
        return self._store.read(load, is_own=lambda model: model.origin == "node")

    def _announce(self, schema: Schema, model: Model | None) -> None:
        """Log the settings in use, and show them as parameters."""
        (predict, given), path = map(tuple, spelled(schema)), str(self._store.path)
        in_use = replace(self._settings, predict=predict, given=given, rate=self._rate, model=path)
        values = asdict(in_use) | {"input_prefix": self._prefix}
        parameters.declare(self, _DECLARATIONS, values, self._change)
        self.log(
            "info",
            f"Predicting {listing(predict)} given {listing(given) or 'nothing'}, "
            f"at {self._rate:g} steps a second.",
        )
        if model:
            self.log("info", f"Loaded {len(model.concepts)} concepts from {path}.")
        elif self._settings.learn:
            self.log("info", f"Learning a new model into {path}.")
        else:
            self.log(
                "warning", f"There is no {path} and 'learn' is false: every concept will be 0."
            )

    def _change(self, changes: dict[str, Any]) -> None:
        settings = self._settings.updated(changes)
        if settings.learn and not self._settings.learn:
            self._store.reclaim()
        self._settings = settings
        self._segmenter.rename(settings.concept_names, routines=settings.routine_names)
        self._segmenter.learn = settings.learn
        if not settings.learn:
            self._store.release()

    def _save(self) -> str:
        self._segmenter.save()
        return str(self._store.path)
