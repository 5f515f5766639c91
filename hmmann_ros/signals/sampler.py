"""Messages in, steps out."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from hmmann_ros.arrays import Floats
from hmmann_ros.model.schema import MOST_SIGNALS, Schema
from hmmann_ros.signals.choice import signals_of, with_signals
from hmmann_ros.signals.messages import expand, frame_of
from hmmann_ros.signals.paths import spell
from hmmann_ros.signals.source import Aliases, Source, Stream
from hmmann_ros.signals.summary import FEWEST_FOR_VIBRATION, can_vibrate, vibration, vibrations
from hmmann_ros.signals.timeline import Timeline
from hmmann_ros.signals.timing import INSTANT, Thinner, differ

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
    """The same object from step to step, until the messages show more of what the topics hold."""


class TopicStatus(NamedTuple):
    topic: str
    messages: int
    rate: float
    age: float | None
    """Seconds since the latest message; None if there has been none."""
    silent: bool
    """Whether its signals are missing for want of messages."""


class Sampler:
    """Steps depend on the messages and their arrival times alone, not on when `tick` is called.

    Times are in seconds since `origin`, which is in nanoseconds. A clock that goes back, or on by
    more than `longest_gap` seconds between two calls, starts a new experience. A schema that is
    `settled`, as a model's is, gains neither vibrations nor a pace.
    """

    def __init__(
        self,
        schema: Schema,
        *,
        settled: bool = False,
        longest_gap: float = 5.0,
        origin: int = 0,
        aliases: Aliases | None = None,
    ) -> None:
        assert schema.rate is not None
        self.schema, self._settled, self._origin = schema, settled, origin
        self._predict, self._given = signals_of(schema)
        self._period = 1 / schema.rate
        self._longest_gap = max(longest_gap, 10 * self._period)
        self._shortest_silence = max(_PACER_MISSES * self._period, _SHORTEST_SILENCE)
        signals = self._predict + self._given
        topics = list(dict.fromkeys(signal.topic for signal in signals))
        self.topics = (*topics[1:], topics[0])
        """The pacing topic is last: subscribed in this order, a step sees the others' newest."""
        self._sources = {
            topic: Source(topic, (s for s in signals if s.topic == topic), schema, aliases or {})
            for topic in self.topics
        }
        self._pacing = self._sources[topics[0]]
        self._pacer: Stream | None = None  # Of the pacing topic's publishers.
        self._outrun: dict[Stream, int] = {}  # The others' messages since its last one.
        self._timeline = Timeline()
        self._thinner = Thinner(schema.rate)
        self._early: dict[str, Any] = {}
        self._now: float | None = None  # The node's clock.
        self._time = -math.inf  # How far the steps have come.
        self._paced = math.nan  # When the pacer was last heard, or the experience began.
        self._missed = 0  # Steps made without the pacer since then.
        self._starting = True
        self._lay_out()

    def feed(self, topic: str, message: Any, time: float | None) -> list[Step]:
        """The steps that are due once `message` has arrived at `time`.

        A message of None is one that cannot be read. A time of None is before the clock started.
        """
        source = self._sources[topic]
        source.count += 1
        if time is None:
            source.heard = 0.0
            self._early[topic] = message
            return []
        if self._now is None:
            self._begin(time)
        steps = self.tick(time)
        self._add(source, message)
        return steps + self._advance()

    def tick(self, time: float) -> list[Step]:
        """The steps that are due because time has passed. None precedes all messages."""
        if self._now is None:
            return []
        if not -self._shortest_silence <= time - self._now <= self._longest_gap:
            return self._restart(time)
        if time > self._now:
            self._now = time
        if self._timeline.held or self._timeline.burst or time - self._paced >= _SHORTEST_SILENCE:
            return self._advance()
        return []

    def finish(self) -> list[Step]:
        """The steps that still wait for messages, when no more will come."""
        if self._now is None:
            return []
        ready, _ = self._timeline.take(math.inf)
        return self._hear(ready) + self._fill(self._now)

    @property
    def is_in_burst(self) -> bool:
        """Whether a tick in `BURST` seconds may bring steps."""
        return bool(self._timeline.burst)

    @property
    def period(self) -> float:
        """Seconds from step to step: that of the rate, unless the pacing topic's is far from it."""
        if self._pacer is None or self._pacing.is_command or not self._pacer.cadence.usual_rate:
            return self._period
        period = self._thinner.stride_at(rate := self._pacer.cadence.usual_rate) / rate
        return period if differ(period, self._period) else self._period

    @property
    def frame_id(self) -> str:
        """The frame of the pacing topic's messages, if they have a header."""
        return frame_of(self._pacer.message) if self._pacer else ""

    def check(self, topic: str, example: Any) -> None:
        """Refuse paths that do not fit a message of the topic's type, which may be blank."""
        for signal in self._sources[topic].columns:
            expand(signal, example)

    def overflows(self) -> Iterator[str]:
        """A sentence for each list that has had more objects than slots."""
        for source in self._sources.values():
            for path, slots in (p for s in source.streams.values() for p in s.objects.items()):
                if slots.overflowed:
                    yield (
                        f"'{source.topic}{spell(path)}' has had more objects in view than its "
                        f"{len(slots.slots)} slots, and the rest are left out. "
                        "A new model makes room for them."
                    )

    def status(self, time: float) -> list[TopicStatus]:
        report = []
        for topic, source in self._sources.items():
            age = max(time - source.heard, 0.0) if source.count else None
            streams = source.streams.values()
            if age is None:
                silent = True
            elif source is self._pacing and not source.is_command:
                silent = age > self._pacer_patience()
            else:
                silent = bool(streams) and all(self._has_died(each, age) for each in streams)
            rate = 0.0 if silent else sum(stream.cadence.rate for stream in streams)
            report.append(TopicStatus(topic, source.count, rate, age, silent))
        return report

    def _add(self, source: Source, message: Any) -> None:
        assert self._now is not None
        source.heard, seconds = self._now, None
        stamp = getattr(getattr(message, "header", None), "stamp", None)
        nanoseconds = getattr(stamp, "sec", 0) * 10**9 + getattr(stamp, "nanosec", 0)
        if nanoseconds and self.schema.stamped:
            seconds = (nanoseconds - self._origin) / 1e9
        self._timeline.add(source.stream_of(message), message, seconds, self._now)

    def _advance(self) -> list[Step]:
        assert self._now is not None
        ready, horizon = self._timeline.take(self._now)
        steps = self._hear(ready) if ready else []
        if horizon - self._paced >= self._shortest_silence:
            steps += self._fill(horizon)
        return steps

    def _hear(self, ready: list[tuple[float, int, Stream, Any]]) -> list[Step]:
        steps, due = [], None
        for time, _, stream, message in ready:
            # A step waits for the other messages of its instant.
            if due is not None and (time > due + INSTANT or stream is self._pacer):
                steps.append(self._step(due))
                due = None
            if time < self._time:
                time = self._time
            elif not time - self._paced < self._shortest_silence:
                steps += self._fill(time)
            if stream.message is None:
                stream.look_at(message)
            stream.unread.append(message)
            stream.cadence.add(time)
            if stream.source is self._pacing and self._paces(stream, time):
                due = time
        return steps if due is None else [*steps, self._step(due)]

    def _paces(self, stream: Stream, time: float) -> bool:
        """Whether this message of the pacing topic ends a step. Its fastest publisher leads."""
        if stream is not self._pacer:
            self._outrun[stream] = self._outrun.get(stream, 0) + 1
            claim = bool(stream.columns), self._outrun[stream] >= _PACER_MISSES
            if self._pacer and claim <= (bool(self._pacer.columns), False):
                stream.paces = False
                return False
            if self._pacer:
                self._pacer.paces = False
            self._pacer, stream.paces = stream, not self._pacing.is_command
        if self._outrun:
            self._outrun = {}
        if self._missed:
            self._thinner.interrupt()
        keeps = self._thinner.keeps(time)
        if keeps or not self._pacing.is_command:
            self._paced, self._missed = time, 0
        return keeps

    def _fill(self, until: float) -> list[Step]:
        """The steps that are due because the pacing topic is silent."""
        if math.isnan(self._paced):
            self._paced = until
        # Where stamps that lagged are given up, time jumps but the topic has not been silent.
        paced = max(self._paced, self._pacer.failed) if self._pacer else self._paced
        if until - paced < self._shortest_silence:
            return []
        holds = self._pacing.is_command and self._pacer is not None
        steps, first = [], paced + (self._period if holds else self._pacer_patience())
        # Half a period of grace, so that a message that is just late does not double a step.
        while (due := first + self._missed * self._period) + self._period / 2 < until:
            self._missed += 1
            steps.append(self._step(max(due, self._time)))
            if not holds:
                # Held values alone would pass for a robot that stands perfectly still.
                steps[-1].y[:] = np.nan
                if self._pacer:
                    self._pacer.forget()
        return steps

    def _step(self, time: float) -> Step:
        streams = [stream for s in self._sources.values() for stream in s.streams.values()]
        if len(streams) > len(self._sources):  # Where two have a signal, the later prevails.
            streams.sort(key=lambda stream: stream.cadence.latest or 0.0)
        is_laid_out = True
        for stream in streams:
            latest = stream.cadence.latest
            if latest is not None and latest != time and self._has_died(stream, time - latest):
                stream.forget()
            stream.read()
            if not (self._settled or stream.judged or stream.places is None):
                self._judge(stream)
            is_laid_out &= stream.places is not None
        if not is_laid_out:
            self._lay_out()
        row, variances = self._blank.copy(), self._blank.copy()
        for stream in streams:
            for place, value, spread in zip(
                stream.places or (), stream.values, stream.variances, strict=True
            ):
                row[place], variances[place] = value, spread
        width = len(self.schema.predict)
        if self._vibrations:
            row[width - len(self._vibrations) : width] = vibration(variances, self._vibrations)
        starts, self._starting, self._time = self._starting, False, time
        return Step(time, np.array(row[:width]), np.array(row[width:]), starts, self.schema)

    def _judge(self, stream: Stream) -> None:
        """Once a publisher's rate is known: whether it can show vibration, and the steps' pace."""
        if stream.source.is_command or not stream.columns or stream.cadence.period is None:
            return
        stream.judged, schema = True, self.schema
        if stream is self._pacer and self.period != self._period and schema.pace is None:
            schema = replace(schema, pace=float(f"{1 / self.period:.2g}"))
        per_step = stream.cadence.usual_rate * self.period
        if schema.summarised and per_step > 0.9 * FEWEST_FOR_VIBRATION:
            fast = [c.name for c in stream.columns if c.name in schema.predict and can_vibrate(c)]
            wider = with_signals(replace(schema, vibrating=(*schema.vibrating, *fast)), *self._read)
            schema = wider if len(wider.names) <= MOST_SIGNALS else schema
        self.schema, stream.places = self.schema if schema == self.schema else schema, None

    def _has_died(self, stream: Stream, silence: float) -> bool:
        if silence <= self._shortest_silence or stream.source.is_command:
            return False
        period = stream.cadence.period
        return period is not None and silence > _HELD_MISSES * period

    def _pacer_patience(self) -> float:
        """Seconds without the pacing topic after which steps go on without it."""
        period = (self._pacer.cadence.usual_gap or _UNKNOWN_PERIOD) if self._pacer else 0.0
        return max(_PACER_MISSES * min(period, _LONGEST_PERIOD), self._shortest_silence)

    def _begin(self, time: float) -> None:
        self._now = time
        for topic, message in self._early.items():  # What is sent once must not be lost.
            if topic != self._pacing.topic:
                self._sources[topic].heard = time
                self._timeline.add(self._sources[topic].stream_of(message), message, None, time)

    def _restart(self, time: float) -> list[Step]:
        steps = self.finish()
        for source in self._sources.values():
            for stream in source.streams.values():
                if stream.cadence.period is not None and not source.is_command:
                    stream.forget()
                stream.forget_clock()
                stream.cadence.latest = None
        self._timeline = Timeline()
        self._thinner.interrupt()
        self._now = self._paced = time
        self._time, self._missed, self._starting = -math.inf, 0, True
        return steps

    def _lay_out(self) -> None:
        """Name the columns, and tell each stream where its own are."""
        predict, given = self._read = [
            [c for s in signals for c in self._sources[s.topic].columns[s] or [s]]
            for signals in (self._predict, self._given)
        ]
        schema = with_signals(self.schema, predict, given)
        self.schema = self.schema if schema == self.schema else schema
        self._vibrations = list(vibrations(predict, schema.vibrating).values())
        self._blank = [math.nan] * len(schema.names)
        places = {name: place for place, name in enumerate(schema.names)}
        for source in self._sources.values():
            for stream in source.streams.values():
                stream.places = [places[column.name] for column in stream.columns]
                is_open = not (stream.judged or self._settled)
                stream.vibrates = is_open or any(c.name in schema.vibrating for c in stream.columns)
