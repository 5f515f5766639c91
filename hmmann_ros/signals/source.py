"""One topic's latest message, and the signals read from it."""

import math
from collections.abc import Callable, Iterable
from typing import Any

from hmmann_ros.signals.getters import number_reader
from hmmann_ros.signals.messages import expand, frame_of
from hmmann_ros.signals.paths import Signal
from hmmann_ros.signals.timing import Cadence


class Source:
    """A message is decoded and read only when a step needs it, so a flood costs little."""

    def __init__(self, signals: Iterable[Signal], decode: Callable[[Any], Any]) -> None:
        self.cadence = Cadence()
        self.count = 0
        self.columns = {signal: [signal] for signal in signals}
        """What each signal expands to. It is one column until a message shows otherwise."""
        self.reshaped = False
        self._unseen = set(self.columns)
        self._decode = decode
        self._unread: Any = None
        self._message: Any = None
        self._compile()

    def hear(self, message: Any, time: float) -> None:
        self._unread = message
        self.count += 1
        self.cadence.add(time)

    def forget(self) -> None:
        self._unread = None
        self._numbers = self._missing

    def numbers(self) -> list[float]:
        if self._unread is not None:
            message, self._unread = self._decode(self._unread), None
            if message is None:
                self._numbers = self._missing
                return self._numbers
            self._message = message
            if self._unseen:
                self._expand()
            self._numbers = self._read(message)
        return self._numbers

    @property
    def frame_id(self) -> str:
        return frame_of(self._message)

    def _expand(self) -> None:
        found = {signal: expand(signal, self._message) for signal in self._unseen}
        found = {signal: columns for signal, columns in found.items() if columns}
        if found:
            self.reshaped |= any(columns != [signal] for signal, columns in found.items())
            self.columns.update(found)
            self._unseen -= set(found)
            self._compile()

    def _compile(self) -> None:
        paths = [
            None if signal in self._unseen else column.parts
            for signal, columns in self.columns.items()
            for column in columns
        ]
        self._read = number_reader(paths)
        self._numbers = self._missing = [math.nan] * len(paths)
