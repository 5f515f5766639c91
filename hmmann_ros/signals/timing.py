"""What its times say about a topic: its period, and which of its messages are steps."""

import math
from collections import deque

BURST = 0.005
"""Seconds within which messages count as one arrival."""
INSTANT = 1e-6
"""Seconds within which two times differ only by rounding."""
_SLOWEST_PERIODIC = 1.5
"""Seconds between messages beyond which a topic is taken to publish on change."""
_GAPS_FOR_A_PERIOD = 8

_FASTEST_UNTHINNED = 1.5
_START_UP_BACKLOG = 0.05
"""Seconds' worth of messages that a new subscription may deliver at once."""


def differ(rate: float, other: float) -> bool:
    """Whether two rates, or periods, are further apart than jitter and rounding explain."""
    return max(rate, other) > 1.2 * min(rate, other)


class Cadence:
    """The recent gaps between a topic's messages."""

    def __init__(self) -> None:
        self.latest: float | None = None
        self._gaps: deque[tuple[float, int]] = deque(maxlen=15)
        self._burst_start = 0.0
        self._burst_size = 0

    def add(self, time: float) -> None:
        if self.latest is None:
            self._burst_start, self._burst_size = time, 0
        elif time - self._burst_start >= BURST:
            self._gaps.append((time - self._burst_start, self._burst_size))
            self._burst_start, self._burst_size = time, 0
        self._burst_size += 1
        self.latest = time

    @property
    def rate(self) -> float:
        seconds = sum(gap for gap, _ in self._gaps)
        return sum(size for _, size in self._gaps) / seconds if seconds else 0.0

    @property
    def usual_rate(self) -> float:
        """The median, which a backlog or a dropout does not move."""
        rates = sorted(size / gap for gap, size in self._gaps)
        return rates[len(rates) // 2] if rates else 0.0

    @property
    def usual_gap(self) -> float | None:
        return self._quartiles()[1] if self._gaps else None

    @property
    def period(self) -> float | None:
        """None for a topic that publishes only on change, as far as can be told so far."""
        if len(self._gaps) < _GAPS_FOR_A_PERIOD:
            return None
        short, usual, long = self._quartiles()
        regular = long <= 2 * short + 4 * BURST
        return usual if regular and usual <= _SLOWEST_PERIODIC else None

    def _quartiles(self) -> list[float]:
        gaps = sorted(gap for gap, _ in self._gaps)
        return [gaps[(len(gaps) - 1) * quarter // 4] for quarter in (1, 2, 3)]


class Thinner:
    """Keeps every n-th message, with n the whole number that comes nearest to `rate`.

    Counting keeps the steps as even as the sensor's own clock. Sampling by arrival time would
    repeat and skip values, which looks like a behaviour.
    """

    def __init__(self, rate: float) -> None:
        self._period = 1 / rate
        self._memory = max(1.0, 15 * self._period)
        self._messages = -float(int(_START_UP_BACKLOG * rate))
        self._seconds = 0.0
        self._stride = 1
        self._skipped = 0
        self._latest: float | None = None
        self._kept = 0.0

    def interrupt(self) -> None:
        """Keep the next message, and do not take the gap before it for the topic's pace."""
        self._latest = None

    def stride_at(self, rate: float) -> int:
        """The stride that a topic of this rate settles to."""
        per_step = rate * self._period
        return 1 if per_step <= _FASTEST_UNTHINNED else round(per_step)

    def keeps(self, time: float) -> bool:
        latest, self._latest = self._latest, time
        if latest is not None:
            self._adapt_stride(time - latest)
            if self._stride > 1 and not self._is_due(time - latest, time - self._kept):
                self._skipped += 1
                return False
        self._skipped, self._kept = 0, time
        return True

    def _adapt_stride(self, gap: float) -> None:
        decay = math.exp(-gap / self._memory)
        self._messages = self._messages * decay + 1
        self._seconds = self._seconds * decay + gap
        per_step = self._messages * self._period / max(self._seconds, 1e-9)
        if per_step <= _FASTEST_UNTHINNED:
            self._stride = 1
        elif abs(per_step - self._stride) > 0.55:  # More than a half, or jitter would flip it.
            self._stride = round(per_step)

    def _is_due(self, gap: float, waited: float) -> bool:
        # The stride lags when a flood starts or ends, so the clock bounds it on both sides.
        if gap >= 0.8 * self._period or waited >= 1.5 * self._period:
            return True
        return self._skipped + 1 >= self._stride and waited >= 0.5 * self._period
