"""What every node here shares: starting, stopping cleanly, logging and services."""

import os
import signal
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import rclpy
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.clock import Clock, ClockType
from rclpy.exceptions import ParameterException
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.signals import SignalHandlerOptions
from std_srvs.srv import Trigger

from hmmann_ros.errors import HmmannError
from hmmann_ros.recordings.columns import PUBLISHER_DEPTH

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_SIGNAL_CHECK_SECONDS = 0.25
_STOPS = signal.SIGINT, signal.SIGTERM


class Unserved(ReentrantCallbackGroup):
    """Entities that the executor leaves alone, and so spends no time on at each message."""

    def can_execute(self, entity: object) -> bool:
        return False


class BaseNode(Node):
    def __init__(self, name: str) -> None:
        try:
            super().__init__(name)
        except ParameterException as error:  # Of those that ROS declares, such as use_sim_time.
            raise HmmannError(f"{str(error).rsplit(': ', 1)[0]}. Correct it.") from None

    def close(self) -> None:
        """Called once, after the last callback."""

    def log(self, level: str, text: str) -> None:
        # rclpy ties each call site to one severity.
        if level == "error":
            self.get_logger().error(text)
        elif level == "warning":
            self.get_logger().warning(text)
        else:
            self.get_logger().info(text)

    def every(self, seconds: float, callback: Callable[[], object]) -> Any:
        """A wall-clock timer, which fires even when simulated time stands still."""
        return self.create_timer(seconds, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def publisher(self, message_type: type, topic: str, *, latched: bool = False) -> Any:
        qos = LATCHED if latched else PUBLISHER_DEPTH
        return self.create_publisher(message_type, topic, qos, callback_group=Unserved())

    def trigger(self, service: str, action: Callable[[], str | None]) -> None:
        """Serve `action`. What it returns, or the HmmannError it raises, is the reply."""

        def serve(_: object, reply: Any) -> Any:
            try:
                reply.success, reply.message = True, action() or ""
            except HmmannError as error:
                reply.success, reply.message = False, str(error)
            return reply

        self.create_service(Trigger, service, serve)


def run(make_node: Callable[[], BaseNode], arguments: Sequence[str]) -> None:
    """Spin until SIGINT or SIGTERM, then close the node, which no further signal interrupts."""
    stops: list[int] = []
    for number in _STOPS:
        signal.signal(number, lambda number, _: stops.append(number))
    signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOPS)
    _start_ros(arguments)
    try:
        node, executor = make_node(), SingleThreadedExecutor()
        try:
            # Python runs a signal handler only once the executor's wait has returned.
            node.every(_SIGNAL_CHECK_SECONDS, lambda: None)
            executor.add_node(node)
            while not stops:
                executor.spin_once()
        finally:
            node.close()
            executor.shutdown()  # Its last wait still holds the node's DDS entities.
            node.destroy_node()
    finally:
        rclpy.shutdown()
        # At exit Python puts its handlers back to the default, but leaves ignored signals so.
        for number in _STOPS:
            signal.signal(number, signal.SIG_IGN)


def _start_ros(arguments: Sequence[str]) -> None:
    if arguments and arguments[0] != "--ros-args":
        raise HmmannError(
            f"A node does not take '{arguments[0]}'. Set parameters with --ros-args -p NAME:=VALUE."
        )
    if not _can_write_logs():  # ROS would refuse to start.
        arguments = ["--ros-args", "--disable-external-lib-logs", "--", *arguments]
    try:
        rclpy.init(args=list(arguments), signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        cause = " ".join(str(error).split(", at ")[0].split())
        raise HmmannError(f"ROS did not start: {cause}. Check what follows --ros-args.") from None


def _can_write_logs() -> bool:
    usual = Path(os.environ.get("ROS_HOME") or "~/.ros", "log")
    try:
        folder = Path(os.environ.get("ROS_LOG_DIR") or usual).expanduser()
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except (OSError, RuntimeError):
        return False
    return True
