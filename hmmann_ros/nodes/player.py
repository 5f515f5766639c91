"""Plays a bag to one segmenter: only the topics that it reads, under names that no robot has."""

from collections.abc import Iterator
from contextlib import ExitStack
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from time import monotonic
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from rosgraph_msgs.msg import Clock

from hmmann_ros.errors import HmmannError
from hmmann_ros.nodes import parameters
from hmmann_ros.nodes.base import BaseNode
from hmmann_ros.nodes.stamps import seconds_of
from hmmann_ros.nodes.topics import import_type
from hmmann_ros.recordings.bags.bag import open_bag
from hmmann_ros.recordings.bags.definitions import unpacked
from hmmann_ros.recordings.bags.storage import Channel
from hmmann_ros.settings import DECLARATIONS

_DECLARATIONS = {
    "bag": DECLARATIONS["model"]._replace(help="The bag to play."),
    "speed": parameters.SPEED,
    "input_prefix": parameters.INPUT_PREFIX,
}
_TICK = 0.005
_LEAD = 1.5
"""Seconds that the bag may be ahead of the segmenter, which reports once a second."""


class PlayerNode(BaseNode):
    """The segmenter's diagnostics tell that it is up, what it reads, and how far it has come."""

    def __init__(self) -> None:
        super().__init__("player")
        defaults = {"bag": "", "speed": 1.0, "input_prefix": "/replay"}
        options: dict[str, Any] = defaults | parameters.overrides(self, _DECLARATIONS)
        parameters.declare(self, _DECLARATIONS, options)
        if not options["bag"] or not options["input_prefix"]:
            raise HmmannError("The player needs a 'bag' and an 'input_prefix'. Set both.")
        self._speed, self._prefix = options["speed"], options["input_prefix"]
        self._stack = ExitStack()
        self._bag = self._stack.enter_context(open_bag(Path(options["bag"]).expanduser()))
        self._clock_topic = self.publisher(Clock, f"{self._prefix}/clock")
        self._topics: dict[Channel, Any] = {}
        self._reports, self._reported = 0, 0.0
        self._wanted: list[str] = []
        self.create_subscription(DiagnosticArray, "/diagnostics", self._on_report, 100)
        playing = self._play()
        self.every(_TICK, lambda: next(playing))

    def close(self) -> None:
        self._stack.close()

    def _on_report(self, report: Any) -> None:
        names = (status.name.partition(f": {self._prefix}/") for status in report.status)
        if wanted := [f"/{topic}" for _, found, topic in names if found]:
            self._wanted, self._reported = wanted, seconds_of(report.header.stamp)
            self._reports += 1

    def _play(self) -> Iterator[None]:
        """Yields whenever it has to wait, and ends the process."""
        while not self._wanted:
            yield
        self._advertise()
        publishers = self._clock_topic, *self._topics.values()
        while not all(publisher.get_subscription_count() for publisher in publishers):
            yield
        yield from self._two_reports()  # A subscriber may find a publisher later than the reverse.
        now, wall, order = 0, monotonic(), list(self._topics)
        for instant, records in groupby(self._bag.records(self._topics), key=itemgetter(0)):
            if not now:
                now = instant
                self._reported = now / 1e9
            while now < instant:
                passed, wall = monotonic() - wall, monotonic()
                if now / 1e9 < self._reported + _LEAD:
                    now += round(min(passed * self._speed, _LEAD) * 1e9)
                if now < instant:
                    self._set_clock(now)
                    yield
            self._set_clock(instant)
            for _, channel, data in sorted(records, key=lambda record: order.index(record[1])):
                self._topics[channel].publish(bytes(unpacked(data)))
        self._set_clock(instant + round(_TICK * 2e9))  # Ends the last burst.
        yield from self._two_reports()
        self.log("info", f"Played {self._bag.path} to its end.")
        raise SystemExit

    def _advertise(self) -> None:
        """In the segmenter's order, which has the pacing topic last."""
        for name in self._wanted:
            if not (topic := self._bag.topics.get(name)) or not topic.count:
                self.log("warning", f"{self._bag.path} has no messages on {name}.")
                continue
            if topic.channels[0].encoding != "cdr":
                raise HmmannError(f"{self._bag.path} is no ROS 2 bag. Use `hmmann replay` for it.")
            publisher = self.publisher(import_type(name, topic.kind), self._prefix + name)
            self._topics |= dict.fromkeys(topic.channels, publisher)
        if not self._topics:
            raise HmmannError(
                f"{self._bag.path} has none of the segmenter's topics. "
                "Name its signals in a params_file; `hmmann inspect` lists them."
            )

    def _two_reports(self) -> Iterator[None]:
        enough = self._reports + 2
        while self._reports < enough:
            yield

    def _set_clock(self, nanoseconds: int) -> None:
        clock = Clock()
        clock.clock.sec, clock.clock.nanosec = divmod(nanoseconds, 10**9)
        self._clock_topic.publish(clock)
