"""Messages in the order and at the times that they were measured, however they arrived."""

import math
from collections import defaultdict
from heapq import heappop, heappush
from itertools import count
from typing import Any

from hmmann_ros.signals.timing import BURST, INSTANT

_LONGEST_BURST = 0.05
_SAME_CLOCK = 0.15
"""Seconds of latency within which two clocks are taken for one."""
_ADRIFT = 0.25
"""Seconds by which stamps may run ahead of the node's clock, or stay behind it for `_WAIT`."""
_WAIT, _PACER_WAIT = 0.5, 1.25
"""Seconds for which a message that is due is waited for."""
_PROBATION, _DRIFT = 2.0, 0.02
"""Stamps that have failed count again after so many seconds at this near the clock's speed."""
_MOST_HELD = 10_000
"""Bounds the memory of a flood while the clock stands still."""
_MOST_SENDERS = 64


class Sender:
    """The stamps of one publisher, and whether they keep time."""

    def __init__(self, *, paces: bool, is_periodic: bool) -> None:
        self.paces, self._is_periodic = paces, is_periodic
        self.forget_clock()

    def forget_clock(self) -> None:
        self.offset = math.nan
        """From a stamp to the node's clock."""
        self.trusted, self.awaited = True, False
        self.due = -math.inf
        """No further message is expected from before this time."""
        self.failed = -math.inf
        """When the stamps last failed to keep time."""
        self._stamp = self._arrival = self._gap = self._delay = math.nan
        self._late, self._delayed = math.inf, -math.inf

    def expects(self, stamp: float, now: float) -> bool:
        """Whether this message can be placed without a look at the rest of its burst."""
        follows = 0 < stamp - self._stamp < 1.5 * self._gap
        return not self.trusted or (follows and now - stamp - self.offset < _ADRIFT)

    def anchor(self, delay: float, others: "list[Sender]") -> None:
        """Senders on one clock get one offset, so that their stamps stay comparable."""
        offsets = 0.0, *(other.offset for other in others if other is not self)
        self.offset = next((each for each in offsets if abs(delay - each) <= _SAME_CLOCK), delay)
        self._delay, self._late = delay, math.inf

    def fail(self, now: float) -> None:
        self.trusted, self.failed = False, now

    def time_of(self, stamp: float, now: float, others: "list[Sender]") -> float:
        """The stamp on the node's clock, or else `now`."""
        time, gap, waited = stamp + self.offset, stamp - self._stamp, now - self._arrival
        self._late = math.inf if now - time < _ADRIFT else min(self._late, now)
        is_stuck = gap < -_PACER_WAIT or (gap == 0 and waited > BURST)
        if is_stuck or time - now > _ADRIFT or now - self._late > _WAIT:
            self.fail(now)
            self.anchor(now - stamp, others)
        elif gap <= 0:
            return time if self.trusted else now
        elif not self.trusted and (elapsed := now - self.failed) > _PROBATION:
            self.trusted = abs(now - stamp - self._delay) < _DRIFT * elapsed
        if waited < gap / 2 or math.isnan(self._gap):
            self._delayed = now
        # An uneven sender that is never delayed would only hold the steps up.
        steady = 0.9 < gap / self._gap < 1.1 if self._gap else False
        self.awaited = self._is_periodic and (steady or now - self._delayed < _PROBATION)
        self.due = time + (0.9 * gap if steady else 10 * INSTANT)
        self._stamp, self._arrival, self._gap = stamp, now, gap
        return time if self.trusted else now


class Timeline:
    """What it gives depends on the messages and their arrival times, not on when it is asked."""

    def __init__(self) -> None:
        self.burst: list[tuple[float | None, float, Sender, Any]] = []
        """Messages that wait for the rest of their burst, which may be in any order."""
        self.held: list[tuple[float, int, Any, Any]] = []
        self._senders: list[Sender] = []
        self._serials = count()
        self._burst_end = self._trial_end = -math.inf

    def add(self, sender: Sender, message: Any, stamp: float | None, now: float) -> None:
        if self.burst or (stamp is not None and not sender.expects(stamp, now)):
            self.burst.append((stamp, now, sender, message))
            # Another clock may run at another speed, which takes a while to show.
            is_foreign = stamp is not None and abs(now - stamp) > _PACER_WAIT
            if is_foreign and sender.paces and math.isnan(sender.offset):
                self._trial_end = self.burst[0][1] + _PACER_WAIT
            start = max(self.burst[0][1], self._trial_end)
            self._burst_end = max(min(now + BURST, start + _LONGEST_BURST), self._trial_end)
        else:
            self._place(stamp, now, sender, message)

    def take(self, now: float) -> tuple[list[Any], float]:
        """Each (time, _, sender, message) that nothing more can precede, and how far that holds."""
        if self.burst:
            if now < self._burst_end and len(self.burst) < _MOST_HELD:
                return [], -math.inf
            self._end_burst()
        horizon = math.inf
        for sender in self._senders:
            if sender.due < horizon and sender.trusted:
                wait = _PACER_WAIT if sender.paces else _WAIT if sender.awaited else -math.inf
                if now < sender.due + wait:
                    horizon = sender.due
        held, ready = self.held, []
        while held and (held[0][0] + INSTANT < horizon or len(held) > _MOST_HELD):
            ready.append(heappop(held))
        return ready, min(horizon, now)

    def _end_burst(self) -> None:
        burst, self.burst = self.burst, []
        delays: dict[Sender, dict[int, float]] = defaultdict(dict)
        for stamp, now, sender, _ in burst:
            if stamp is not None and math.isnan(sender.offset):
                # The least delayed message tells most about a clock.
                least, half = delays[sender], int(now - burst[0][1] > _PACER_WAIT / 2)
                least[half] = min(least.get(half, math.inf), now - stamp)
        for sender, least in sorted(delays.items(), key=lambda item: min(item[1].values())):
            sender.anchor(min(least.values()), self._senders)
            self._senders = [*self._senders[-_MOST_SENDERS:], sender]
            if max(least.values()) - min(least.values()) > _SAME_CLOCK:
                sender.fail(burst[0][1])
        for stamp, now, sender, message in sorted(burst, key=_in_order):
            self._place(stamp, now, sender, message)

    def _place(self, stamp: float | None, now: float, sender: Sender, message: Any) -> None:
        time = now if stamp is None else sender.time_of(stamp, now, self._senders)
        heappush(self.held, (time, next(self._serials), sender, message))


def _in_order(waiting: tuple[float | None, float, Sender, Any]) -> float:
    stamp, now, sender, _ = waiting
    return stamp + sender.offset if stamp is not None and sender.trusted else now
