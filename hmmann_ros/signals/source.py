"""One topic's messages, and the signals read from them."""

import math
import re
from collections import deque
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

from hmmann_ros.model.schema import Schema
from hmmann_ros.signals.continuity import Continuity
from hmmann_ros.signals.getters import getter, number_reader
from hmmann_ros.signals.messages import concerns, expand, names_in
from hmmann_ros.signals.objects import Slots
from hmmann_ros.signals.paths import ANY_SLOT, Field, Parts, Signal, Slot
from hmmann_ros.signals.summary import mean, variance
from hmmann_ros.signals.timeline import Sender
from hmmann_ros.signals.timing import Cadence

Aliases: TypeAlias = Mapping[Signal, Mapping[Signal, Field]]
"""For messages decoded to a cheaper type: each signal's columns, and the field that each is in."""

_COMMAND = re.compile("cmd|command|setpoint|teleop|joy")
_TWIST = Field("linear"), Field("angular")
_MOST_UNREAD = 10_000
_MOST_STREAMS = 64


class Source:
    def __init__(
        self, topic: str, signals: Iterable[Signal], schema: Schema, aliases: Aliases
    ) -> None:
        self.topic, self.schema, self.aliases = topic, schema, aliases
        self.columns: dict[Signal, list[Signal]] = {signal: [] for signal in signals}
        """What each signal has been seen to hold."""
        is_twist = all(
            s.name in schema.given and s.parts[:1] in (_TWIST[:1], _TWIST[1:]) for s in self.columns
        )
        self.is_command = schema.continuous and bool(_COMMAND.search(topic.lower()) or is_twist)
        """A command stands until the next one, however long that takes."""
        self.paces = any(signal.name == schema.predict[0] for signal in self.columns)
        self.streams: dict[frozenset[str], Stream] = {}
        self.count, self.heard = 0, -math.inf
        self._names: Any = None
        self._latest: Stream | None = None

    def stream_of(self, message: Any) -> "Stream":
        """Bags do not say who published a message, so the joints or frames in it tell."""
        names = self._names if message is None else names_in(message)
        if self._latest is None or names != self._names:
            key = frozenset(names or ())
            known = self.streams.pop(key, None)  # So that the longest silent is first.
            self.streams[key] = known or Stream(self, key)
            self._names, self._latest = names, self.streams[key]
            if len(self.streams) > _MOST_STREAMS:
                del self.streams[next(iter(self.streams))]
        return self._latest


class Stream(Sender):
    """One publisher's messages since the last step."""

    values: list[float]
    variances: list[float]

    def __init__(self, source: Source, names: frozenset[str]) -> None:
        is_periodic = not source.is_command
        super().__init__(paces=source.paces and is_periodic, is_periodic=is_periodic)
        self.source, self._names = source, names
        self.cadence = Cadence()
        self.unread: deque[Any] = deque(maxlen=_MOST_UNREAD)
        self.message: Any = None
        """The latest that has been read."""
        self.columns: list[Signal] = []
        self.places: list[int] | None = None
        """Where its columns are in a step. None when they have changed."""
        self.judged = False
        """Whether its rate has been told."""
        self.vibrates = True
        """Whether `variances` are wanted."""
        self._is_averaged = source.schema.summarised and not source.is_command
        self.objects: dict[Parts, Slots] = {}
        self._found: dict[Signal, list[Signal]] = {}
        self._lists: list[tuple[Any, Slots]] = []
        self._compile()

    def forget(self) -> None:
        self.unread.clear()
        self.values = self.variances = self._last = self._missing

    def forget_clock(self) -> None:
        """An experience starts its angles afresh."""
        super().forget_clock()
        self._continuity: Continuity | None = None

    def read(self) -> None:
        """Set `values` and `variances` to those of the unread messages. With none, they hold."""
        if not self.unread:
            self.values = self._last
            return
        self.look_at(self.unread[-1])
        if self._lists:
            rows = self._follow_objects()[0 if self._is_averaged else -1 :]
        elif self._is_averaged:
            rows = list(map(self._read, self.unread))
        else:
            rows = [self._read(self.unread[-1])]
        self.unread.clear()
        if self.source.schema.continuous:
            if self._continuity is None:
                names, paths = [c.name for c in self.columns], [c.path for c in self.columns]
                self._continuity = Continuity(names, paths)
            rows = self._continuity.follow(rows)
        self.values = self._last = rows[-1]
        if len(rows) > 1:
            columns = list(zip(*rows, strict=True))
            self.values = list(map(mean, columns))
            if self.vibrates:
                self.variances = list(map(variance, columns, self.variances))

    def look_at(self, message: Any) -> None:
        """Find the columns of those signals that empty arrays have hidden so far."""
        if message is None:
            return
        self.message, before = message, len(self._found)
        if before < len(self.source.columns):
            for signal in self.source.columns:
                if signal not in self._found and (
                    found := self.source.aliases.get(signal) or expand(signal, message)
                ):
                    self._found[signal] = [c for c in found if concerns(c, self._names)]
            if len(self._found) > before:
                self._find_objects()
                self._compile()

    def _find_objects(self) -> None:
        lists: dict[Parts, dict[int, Slot]] = {}
        for column in (column for found in self._found.values() for column in found):
            for depth, part in enumerate(column.parts):
                if isinstance(part, Slot):
                    lists.setdefault(column.parts[:depth], {})[part.number] = part
        for path, named in lists.items():
            if path not in self.objects:
                numbers = range(0 if ANY_SLOT.number in named else max(named) + 1)
                slots = [named.get(number, Slot(number)) for number in numbers]
                self.objects[path] = Slots(getter(path)(self.message)[0], slots)
                self._lists.append((getter(path), self.objects[path]))

    def _follow_objects(self) -> list[list[float]]:
        rows: list[list[float]] = []
        for message in self.unread:
            for entries, slots in self._lists:
                before = len(slots.slots)
                try:
                    slots.see([] if message is None else entries(message))
                except (IndexError, ValueError):
                    slots.see([])
                if len(slots.slots) > before:
                    self._compile()
                    rows = []
            rows.append(self._read(message))
        return rows

    def _compile(self) -> None:
        self.columns, self.places = [], None
        paths: list[Parts] = []
        for signal, found in self._found.items():
            columns = [column for column in found if ANY_SLOT not in column.parts]
            for path, slots in self.objects.items():
                each = [c for c in found if c.parts[: len(path) + 1] == (*path, ANY_SLOT)]
                columns += [column.in_slot(slot) for slot in slots.slots for column in each]
            known = self.source.columns[signal]
            known[:] = dict.fromkeys([*known, *columns])
            self.columns += columns
            flat = self.source.aliases.get(signal)
            paths += [(flat[column],) if flat else column.parts for column in columns]
        self._read = number_reader(paths, self.objects)
        self._continuity, self._missing = None, [math.nan] * len(self.columns)
        self.values = self.variances = self._last = self._missing
