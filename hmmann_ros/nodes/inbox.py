"""Messages of several topics in the order they arrived, each with the time that it did.

The executor takes one message from each topic in turn and cannot say when it came. After any
delay a step would then pair a picture with the wrong odometry, and look late or early.
"""

import time
from collections.abc import Callable
from operator import itemgetter
from typing import Any

from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.waitable import NumberOfEntities, Waitable
from rosgraph_msgs.msg import Clock

from hmmann_ros.nodes.base import BaseNode, Unserved
from hmmann_ros.nodes.stamps import seconds_of

# Best effort hears both kinds of publisher. The depth is a second of a 1 kHz sensor.
_QOS = QoSProfile(depth=1000, reliability=ReliabilityPolicy.BEST_EFFORT)
_IN_TRANSIT = 50_000_000
"""Nanoseconds that a message may take from its publisher, on the same clock."""

Handler = Callable[[Any, float], object]


class Inbox(Waitable):
    def __init__(self, node: BaseNode, period: float, on_time: Callable[[float], object]) -> None:
        """`on_time` hears the node's clock at each /clock message, or every `period` seconds."""
        super().__init__(node.default_callback_group)
        self.simulated: bool = node.get_parameter("use_sim_time").value
        self.clock: float | None = None
        """The latest /clock."""
        self._node = node
        self._on_time = on_time
        self._handlers: dict[Any, Handler] = {}
        self._slots: list[int] = []
        self._period, self._hurried, self._stalled = period, False, False
        self._handled = self._ticked = time.time_ns()
        self._skews: dict[Any, int] = {}
        node.add_waitable(self)
        if self.simulated:
            self.subscribe(Clock, "/clock", self._set_clock)
        else:
            self._timer = node.every(period, self._pass_time)

    def subscribe(self, message_type: type, topic: str, handler: Handler, qos: Any = _QOS) -> Any:
        """`handler(message, time)` gets the node's clock at arrival, in seconds."""
        subscription = self._node.create_subscription(
            message_type, topic, lambda _: None, qos, callback_group=Unserved()
        )
        self._handlers[subscription] = handler
        return subscription

    def subscribe_reliably(self, message_type: type, topic: str, handler: Handler) -> None:
        """For what is sent only once: best effort often loses a new publisher's first message."""

        def if_best_effort(message: Any, time: float) -> None:
            publishers = self._node.get_publishers_info_by_topic(topic)
            if any(each.qos_profile.reliability == _QOS.reliability for each in publishers):
                handler(message, time)

        self.subscribe(message_type, topic, handler, _QOS.depth)
        self.subscribe(message_type, topic, if_best_effort)  # The first is deaf to those.

    def now(self) -> float:
        return self._node_time(time.time_ns())

    def hurry(self, seconds: float) -> None:
        """Have `on_time` hear the clock after `seconds`. Simulated time cannot be hurried."""
        if not self.simulated and not self._hurried:
            self._hurried, self._timer.timer_period_ns = True, round(seconds * 1e9)
            self._timer.reset()

    def deliver(self) -> None:
        """Handle all that has arrived."""
        arrivals: list[tuple[int, Handler, Any]] = []
        for _ in range(_QOS.depth):
            before = len(arrivals)
            for subscription, handler in self._handlers.items():
                asked = time.time_ns()
                if taken := subscription.handle.take_message(subscription.msg_type, False):
                    received = taken[1]["received_timestamp"]
                    # Cyclone DDS gives the time of the take, or none.
                    if not 0 < received < asked:
                        received = self._estimate(subscription, taken[1]["source_timestamp"])
                    arrivals.append((received, handler, taken[0]))
            if len(arrivals) == before:
                break
        for received, handler, message in sorted(arrivals, key=itemgetter(0)):
            self._handled = received
            handler(message, self._node_time(received))

    def _estimate(self, subscription: Any, sent: int) -> int:
        """When a message arrived, from when it was sent by a clock that may not be ours."""
        now = time.time_ns()
        if not sent:
            return now
        if not self._handled - _IN_TRANSIT <= sent <= now:
            skew = min(self._skews.get(subscription, now - sent), now - sent)
            self._skews[subscription] = skew = max(skew, self._handled - sent)
            sent += skew
        return min(max(sent, self._handled), now)

    def _node_time(self, wall_nanoseconds: int) -> float:
        return (self.clock or 0.0) if self.simulated else wall_nanoseconds / 1e9

    def _set_clock(self, message: Any, _: float) -> None:
        self.clock = seconds_of(message.clock)
        self._on_time(self.clock)

    def _pass_time(self) -> None:
        if self._hurried:
            self._hurried, self._timer.timer_period_ns = False, round(self._period * 1e9)
            self._timer.reset()
        before, self._ticked = self._ticked, time.time_ns()
        self.deliver()
        # After a stall, DDS may not yet have read what came during it.
        if self._ticked - before < 3e9 * self._period or self._stalled:
            self._handled = max(self._handled, self._ticked)
            self._on_time(self._ticked / 1e9)
        self._stalled = self._ticked - before >= 3e9 * self._period

    # The rest is how an executor waits on a Waitable.

    def get_num_entities(self) -> Any:
        return NumberOfEntities(num_subs=len(self._handlers))

    def add_to_wait_set(self, wait_set: Any) -> None:
        self._slots = [wait_set.add_subscription(each.handle) for each in self._handlers]

    def is_ready(self, wait_set: Any) -> bool:
        return any(wait_set.is_ready("subscription", slot) for slot in self._slots)

    def take_data(self) -> None:
        return None

    async def execute(self, _: None) -> None:
        self.deliver()

    def __enter__(self) -> None:
        return None

    def __exit__(self, *_: object) -> None:
        return None
