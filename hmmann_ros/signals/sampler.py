"""Timed messages in, steps out. The node and the bag reader both feed this."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from hmmann_ros.arrays import Floats
from hmmann_ros.model.schema import Schema
from hmmann_ros.signals.choice import schema_of, signals_of
from hmmann_ros.signals.messages import expand
from hmmann_ros.signals.source import Source
from hmmann_ros.signals.timing import Thinner

_PACER_MISSES = 3
_HELD_MISSES = 5
_SHORTEST_SILENCE = 0.1
"""Seconds. A shorter gap is the scheduler's doing, however fast the topic."""
_UNKNOWN_PERIOD = 0.5
_LONGEST_PERIOD = 2.0


class Step(NamedTuple):
    time: float
    y: Floats
    u: Floats
    starts_experience: bool
    schema: Schema
    """The same object from step to step, until a first message expands a signal to several."""


class TopicStatus(NamedTuple):
    topic: str
    messages: int
    rate: float
    age: float | None
    """Seconds since the latest message; None if there has been none."""
    silent: bool
    """Whether its signals are missing for want of messages."""


class Sampler:
    """Steps depend on the messages and their arrival times alone, never on header stamps.

    A clock that goes back, or on by more than `longest_gap` seconds between two calls, starts a
    new experience. `decode(topic, message)` is applied to just those messages that steps use;
    it returns None for one that cannot be read, whose values are then missing.
    """

    def __init__(
        self,
        schema: Schema,
        *,
        longest_gap: float = 5.0,
        decode: Callable[[str, Any], Any] = lambda _, message: message,
    ) -> None:
        assert schema.rate is not None
        self.schema = schema
        self._signals = signals_of(schema)
        self._predicted = len(schema.predict)
        self._period = 1 / schema.rate
        self._longest_gap = max(longest_gap, 10 * self._period)
        self._shortest_silence = max(_PACER_MISSES * self._period, _SHORTEST_SILENCE)
        topics = list(dict.fromkeys(signal.topic for signal in self._signals))
        self.topics = (*topics[1:], topics[0])
        """The pacing topic is last: subscribed in this order, a step sees the others' newest."""
        self._sources = {
            topic: Source((s for s in self._signals if s.topic == topic), partial(decode, topic))
            for topic in self.topics
        }
        self._pacer = self._sources[topics[0]]
        self._thinner = Thinner(schema.rate)
        self._now: float | None = None
        self._paced = 0.0  # When the pacer was last heard, or the experience began.
        self._missed = 0  # Steps made without the pacer since then.
        self._starting = True
        self._lay_out()

    def feed(self, topic: str, message: Any, time: float) -> list[Step]:
        """The steps that are due once `message` has arrived at `time`, in seconds."""
        if self._now is None:
            self._now = self._paced = time
        if self._now <= time < self._paced + self._shortest_silence:  # Nearly always.
            self._now, steps = time, []
        else:
            steps = self.tick(time)
        source = self._sources[topic]
        source.hear(message, self._now)
        if source is self._pacer:
            if self._missed:
                self._thinner.interrupt()
            self._paced, self._missed = self._now, 0
            if self._thinner.keeps(self._now):
                steps.append(self._step(self._now))
        return steps

    def tick(self, time: float) -> list[Step]:
        """The steps that are due because the pacing topic is silent. None precedes all messages."""
        if self._now is None:
            return []
        if not -self._shortest_silence <= time - self._now <= self._longest_gap:
            self._restart(time)
        self._now = max(self._now, time)
        if self._now - self._paced < self._shortest_silence:
            return []
        steps = []
        first = self._paced + self._pacer_patience()
        # Half a period of grace, so that a message that is just late does not double a step.
        while (due := first + self._missed * self._period) + self._period / 2 < self._now:
            self._missed += 1
            self._pacer.forget()
            steps.append(self._step(due))
            # Held values alone would pass for a robot that stands perfectly still.
            steps[-1].y[:] = np.nan
        return steps

    def check(self, topic: str, example: Any) -> None:
        """Refuse paths that do not fit a message of the topic's type, which may be blank."""
        for signal in self._sources[topic].columns:
            expand(signal, example)

    @property
    def frame_id(self) -> str:
        """The frame of the pacing topic's messages, if they have a header."""
        return self._pacer.frame_id

    def status(self, time: float) -> list[TopicStatus]:
        report = []
        for topic, source in self._sources.items():
            latest = source.cadence.latest
            age = None if latest is None else max(time - latest, 0.0)
            if age is not None and source is self._pacer:
                silent = age > self._pacer_patience()
            else:
                silent = not source.count or self._has_died(source, time)
            rate = 0.0 if silent else source.cadence.rate
            report.append(TopicStatus(topic, source.count, rate, age, silent))
        return report

    def _step(self, time: float) -> Step:
        numbers: list[float] = []
        for source in self._sources.values():
            if source.cadence.latest != time and self._has_died(source, time):
                source.forget()
            numbers += source.numbers()
            if source.reshaped:
                self._lay_out()
        row = np.array([numbers[position] for position in self._order])
        starts, self._starting = self._starting, False
        width = len(self.schema.predict)
        return Step(time, row[:width], row[width:], starts, self.schema)

    def _has_died(self, source: Source, time: float) -> bool:
        latest = source.cadence.latest
        if latest is None or time - latest <= self._shortest_silence:
            return False
        period = source.cadence.period
        return period is not None and time - latest > _HELD_MISSES * period

    def _pacer_patience(self) -> float:
        """Seconds without the pacing topic after which steps go on without it."""
        period = self._pacer.cadence.usual_gap or (_UNKNOWN_PERIOD if self._pacer.count else 0.0)
        return max(_PACER_MISSES * min(period, _LONGEST_PERIOD), self._shortest_silence)

    def _restart(self, time: float) -> None:
        for source in self._sources.values():
            if source.cadence.period is not None:
                source.forget()
            source.cadence.latest = None
        self._thinner.interrupt()
        self._now = self._paced = time
        self._missed, self._starting = 0, True

    def _lay_out(self) -> None:
        """Name the columns, and map them from the sources' order to the user's."""
        expanded = [self._sources[signal.topic].columns[signal] for signal in self._signals]
        predict = [column for columns in expanded[: self._predicted] for column in columns]
        given = [column for columns in expanded[self._predicted :] for column in columns]
        if predict + given != self._signals:
            self.schema = schema_of(predict, given, self.schema.rate)
        read = [c for s in self._sources.values() for cs in s.columns.values() for c in cs]
        self._order = [read.index(column) for column in predict + given]
        for source in self._sources.values():
            source.reshaped = False
