"""/diagnostics, and the log lines that say why a node is getting nothing."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue

from hmmann_ros.nodes.base import BaseNode
from hmmann_ros.nodes.inbox import Inbox
from hmmann_ros.nodes.stamps import set_stamp
from hmmann_ros.nodes.topics import Topics
from hmmann_ros.online.status import Status
from hmmann_ros.signals.remarks import on_missing, on_rate
from hmmann_ros.signals.sampler import Sampler, Step, TopicStatus

_PATIENCE = 5.0
"""Wall seconds of silence before it is a warning. Detectors often see nothing for less."""
_STEPS_TO_JUDGE = 50


class Health:
    """Reports once a second, by the wall or by simulated time, whichever runs faster."""

    def __init__(
        self,
        node: BaseNode,
        inbox: Inbox,
        topics: Topics,
        sampler: Sampler,
        learner: Callable[[], Status],
    ) -> None:
        self._node, self._inbox, self._topics = node, inbox, topics
        self._sampler, self._learner = sampler, learner
        self._publisher = node.publisher(DiagnosticArray, "/diagnostics")
        self._timer = node.every(1.0, self._report)
        self._reported = 0.0
        self._started = time.monotonic()
        self._last_well: dict[str, float] = {}
        self._warned: set[str] = set()
        self._said: set[str] = set()
        self._lacking: set[str] = set()
        self._steps: list[Step] = []

    def on_time(self, now: float) -> None:
        if self._inbox.simulated and abs(now - self._reported) >= 1.0:
            self._timer.reset()
            self._report()

    def on_step(self, step: Step) -> None:
        """Every so often, say what is amiss with the steps, unless that has been said."""
        if step.starts_experience or (self._steps and step.schema is not self._steps[0].schema):
            self._steps = []
        self._steps.append(step)
        if len(self._steps) < _STEPS_TO_JUDGE or step.time - self._steps[0].time < _PATIENCE:
            return
        _, y, u, *_ = zip(*self._steps[:: len(self._steps) // _STEPS_TO_JUDGE], strict=True)
        self._steps, missing = [], np.isnan(np.hstack([y, u])).mean(axis=0).tolist()
        lacking = {n for n, share in zip(step.schema.names, missing, strict=True) if share > 0.5}
        for remark in on_missing(step.schema, missing) if lacking - self._lacking else ():
            self._node.log("warning", f"The latest input {remark}")
        self._lacking |= lacking
        for remark in on_rate(step.schema, 1 / self._sampler.period):
            self._say_once("rate", f"The input {remark}")

    def _say_once(self, subject: str, text: str) -> None:
        if subject not in self._said:
            self._said.add(subject)
            self._node.log("warning", text)

    def _report(self) -> None:
        self._topics.name_other_types()
        for text in self._sampler.overflows():
            self._say_once(text, text)
        before, self._reported = self._reported, self._inbox.now()
        statuses = [self._of_learner(), *map(self._of_topic, self._sampler.status(self._reported))]
        if self._inbox.simulated:
            statuses.append(self._of_clock(stopped=self._reported == before))
        report = DiagnosticArray(status=statuses)
        set_stamp(report.header.stamp, self._reported)
        self._publisher.publish(report)

    def _of_learner(self) -> Any:
        status = self._learner()
        return self._status(
            "learner",
            DiagnosticStatus.ERROR if status.error else DiagnosticStatus.OK,
            status.error or status.activity,
            activity=status.activity,
            concepts=status.concepts,
            dropped_steps=status.dropped,
            backlog=status.backlog,
        )

    def _of_topic(self, status: TopicStatus) -> Any:
        name = self._topics.full_names[status.topic]
        age = "never heard" if status.age is None else f"{status.age:.3f}"
        level, text = self._watch(
            name, status.silent, lambda: self._topics.why_silent(status.topic)
        )
        return self._status(
            name, level, text, rate=f"{status.rate:.1f}", age=age, messages=status.messages
        )

    def _of_clock(self, *, stopped: bool) -> Any:
        cause = (
            "use_sim_time is true, so time stands still. "
            "Run the simulator, play the bag with --clock, or set use_sim_time to false"
        )
        return self._status("/clock", *self._watch("/clock", stopped, lambda: cause))

    def _watch(self, topic: str, silent: bool, cause: Callable[[], str]) -> tuple[bytes, str]:
        """A topic's level and message. A lasting silence is logged once, and so is its end."""
        if not silent:
            self._last_well[topic] = time.monotonic()
            if topic in self._warned:
                self._warned.remove(topic)
                self._node.log("info", f"Hearing {topic}.")
            return DiagnosticStatus.OK, "receiving"
        if time.monotonic() - self._last_well.get(topic, self._started) < _PATIENCE:
            return DiagnosticStatus.OK, "waiting"
        text = f"{topic} is silent: {cause()}."
        if topic not in self._warned:
            self._warned.add(topic)
            self._node.log("warning", text)
        return DiagnosticStatus.WARN, text

    def _status(self, name: str, level: bytes, message: str, **values: object) -> Any:
        return DiagnosticStatus(
            name=f"{self._node.get_name()}: {name}",
            hardware_id=self._node.get_fully_qualified_name(),
            level=level,
            message=message,
            values=[KeyValue(key=key, value=str(value)) for key, value in values.items()],
        )
