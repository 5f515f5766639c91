"""The segmenter node: topics in, concepts and predictions out.

The model's code is imported once the node is on the graph, so DDS discovery runs while numba loads.
"""

from __future__ import annotations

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

if TYPE_CHECKING:
    from hmmann_ros.model.model import Model

_SHORTEST_TICK = 0.05


class SegmenterNode(BaseNode):
    def __init__(self) -> None:
        super().__init__(NODE_NAME)
        self._settings = Settings(**parameters.overrides(self, DECLARATIONS))
        self._store = Store(Path(self._settings.model or self._default_model()))
        model = self._load()
        known = model.schema if model else None
        schema = choose_signals(self._settings, known, str(self._store.path))
        self._rate = schema.rate or DEFAULT_RATE
        self._announce(schema, model)

        period = 1 / self._rate
        self._sampler = Sampler(schema)
        self._outputs = Outputs(self, period)
        inbox = Inbox(self, max(period, _SHORTEST_TICK), self._on_time)
        topics = Topics(self, inbox, self._sampler.topics, self._sampler.check, self._on_message)
        self._health = Health(self, inbox, topics, self._sampler, lambda: self._segmenter.status())
        self._outgrown: Schema | None = None
        self._start(schema, model)

        self.trigger("~/save", self._save)
        self.trigger("~/relearn", lambda: self._segmenter.relearn())
        self.trigger("~/end_experience", lambda: self._segmenter.end_experience())

    def close(self) -> None:
        self._segmenter.close()
        self._store.release()

    def _on_message(self, topic: str, message: Any, time: float) -> None:
        for step in self._sampler.feed(topic, message, time):
            self._on_step(step)

    def _on_time(self, time: float) -> None:
        for step in self._sampler.tick(time):
            self._on_step(step)
        self._health.on_time(time)

    def _on_step(self, step: Step) -> None:
        if step.schema is not self._schema:
            step = self._reshape(step)
        if step.starts_experience:
            self._segmenter.end_experience()
        now, routine = self._segmenter.step(step.y, step.u, step.time)
        self._outputs.publish(step.time, self._sampler.frame_id, now, routine)

    def _reshape(self, step: Step) -> Step:
        """A path that stops short of a number has no columns until its topic is first heard."""
        if not self._segmenter.status().concepts:
            self._segmenter.close()
            self._start(step.schema, None)
            return step
        if step.schema is not self._outgrown:
            self._outgrown = step.schema
            late = listing(name for name in step.schema.names if name not in self._schema.names)
            self.log(
                "error",
                f"Ignoring {late}, first heard after the model was learned. "
                f"To use them, delete {self._store.path} and restart with their topic running.",
            )
        values = dict(zip(step.schema.names, (*step.y, *step.u), strict=True))
        y, u = (
            np.array([values.get(name, np.nan) for name in names])
            for names in (self._schema.predict, self._schema.given)
        )
        return step._replace(y=y, u=u)

    def _start(self, schema: Schema, model: Model | None) -> None:
        from hmmann_ros.online.segmenter import Segmenter

        settings = self._settings
        self._schema: Schema = schema
        self._outputs.name_columns(schema)
        self._segmenter: Segmenter = Segmenter(
            schema,
            model,
            rate=self._rate,
            learn=settings.learn,
            detail=settings.detail,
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
        from hmmann_ros.model.storage import load

        if self._settings.learn:
            self._store.claim()
        return self._store.read(load, is_own=lambda model: model.origin == "node")

    def _announce(self, schema: Schema, model: Model | None) -> None:
        """Log the settings in use, and show them as parameters."""
        (predict, given), path = map(tuple, spelled(schema)), str(self._store.path)
        in_use = replace(self._settings, predict=predict, given=given, rate=self._rate, model=path)
        parameters.declare(self, DECLARATIONS, asdict(in_use), self._change)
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
