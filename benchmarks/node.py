"""The segmenter node over DDS: latency beside a bare echo node, sustained rate and start-up.

Replies are timed by when DDS received them, so this process's own delays are not counted.
"""

import os
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import rclpy
from geometry_msgs.msg import PointStamped
from nav_msgs.msg import Odometry
from rich.console import Console
from rich.table import Table
from sensor_msgs.msg import JointState
from std_srvs.srv import Trigger

from hmmann_ros.nodes.follower import Follower, Process
from hmmann_ros.nodes.isolation import private_graph
from hmmann_ros.nodes.stamps import seconds_of, set_stamp
from hmmann_ros.sim import Simulator

RATE = 100
ALWAYS_IN_VIEW = ["approach", "push", "parked", "back_away"]
Rows = Iterator[tuple[str, str, str]]


def segmenter(model: Path, *parameters: str) -> Process:
    words = [word for each in (f"model:={model}", *parameters) for word in ("-p", each)]
    return Process(["segmenter", "--ros-args", *words], model.with_suffix(".log"))


def echo(folder: Path) -> Process:
    return Process([], folder / "echo.log", program=[sys.executable, "-m", "benchmarks.echo"])


@contextmanager
def following(process: Process) -> Iterator[Follower]:
    follower = Follower(f"benchmark_{process.popen.pid}", process)
    try:
        yield follower
    finally:
        process.stop()
        follower.destroy_node()


def pause(follower: Follower, until: float) -> None:
    """Handle what has come in, then sleep: a spinning benchmark would take the node's core."""
    follower.inbox.deliver()
    time.sleep(max(0.0, until - time.monotonic()))


class Robot:
    """Sends the camera, the odometry and the echo's input a third of a period apart."""

    def __init__(self, follower: Follower) -> None:
        self.follower = follower
        self.sent: list[float] = []
        self._samples = Simulator(0, behaviours=ALWAYS_IN_VIEW)
        self._odom = follower.publisher(Odometry, "odom")
        self._camera, self._ping = (follower.publisher(PointStamped, t) for t in ("vis_a", "ping"))
        self._replies: dict[str, list[tuple[float, float]]] = {}
        self._time("echo", PointStamped, "pong", 0.0)
        self._time("step", JointState, "hmmann/step", 0.0)
        self._time("prediction", PointStamped, "hmmann/prediction", 1 / RATE)

    def connect(self) -> None:
        topics = self._odom, self._camera, self._ping
        self.follower.wait_until_up()
        self.follower.wait(lambda: all(topic.get_subscription_count() for topic in topics))

    def drive(self, done: Callable[[], object]) -> dict[str, np.ndarray]:
        """Each kind of reply's latencies in milliseconds, from now until `done`."""
        self._replies = {"echo": [], "step": [], "prediction": []}
        odometry, point = Odometry(), PointStamped()
        slots = count(time.monotonic(), 1 / RATE / 3)
        while not done():
            sample = next(self._samples)
            odometry.twist.twist.linear.x, odometry.twist.twist.angular.z = sample.odometry
            point.point.x, point.point.y = sample.pixel
            self._odom.publish(odometry)
            pause(self.follower, next(slots))
            self.sent.append(time.time())
            set_stamp(point.header.stamp, self.sent[-1])
            self._camera.publish(point)
            time.sleep(max(0.0, next(slots) - time.monotonic()))
            set_stamp(point.header.stamp, time.time())
            self._ping.publish(point)
            time.sleep(max(0.0, next(slots) - time.monotonic()))
        return {name: self._latencies(name) for name in self._replies}

    def _time(self, name: str, message_type: type, topic: str, ahead: float) -> None:
        def note(message: PointStamped, received: float) -> None:
            self._replies[name].append((seconds_of(message.header.stamp) - ahead, received))

        self.follower.inbox.subscribe(message_type, topic, note)

    def _latencies(self, name: str) -> np.ndarray:
        stamped, received = np.reshape(self._replies[name], (-1, 2)).T
        if name != "echo":  # The node's stamp is the message's, moved onto its own clock.
            stamped = np.array(self.sent)[np.searchsorted(self.sent, stamped + 0.25 / RATE) - 1]
        return 1e3 * (received - stamped)


def beside_echo(what: str, latencies: dict[str, np.ndarray], reply: str, percentile: int) -> tuple:
    ours, bare = (np.percentile(latencies[name], percentile) for name in (reply, "echo"))
    figure = (
        f"{ours:.2f} ms; echo {bare:.2f} ms; {ours / bare:.2f} times (n={len(latencies[reply])})"
    )
    return what, figure, "1.5 times" if percentile == 50 else "3 times"


def after(seconds: float) -> Callable[[], bool]:
    deadline = time.monotonic() + seconds
    return lambda: time.monotonic() > deadline


def latency(model: Path) -> Rows:
    with following(segmenter(model, f"rate:={RATE}")) as follower, ExitStack() as stack:
        stack.callback(echo(model.parent).stop)

        def learner(key: str) -> str:
            return follower.diagnostics["learner"][key]

        robot = Robot(follower)
        robot.connect()
        first = robot.drive(lambda: learner("concepts") != "0")
        yield beside_echo("Message to step, 99%, up to the first model", first, "step", 99)
        yield beside_echo("Message to prediction, median", robot.drive(after(15)), "prediction", 50)

        relearn, later = follower.create_client(Trigger, "hmmann/relearn"), []
        for _ in range(3):
            relearn.call_async(Trigger.Request())
            later.append(robot.drive(after(1.5)))
            later.append(robot.drive(lambda: learner("activity") != "inducing"))
        joined = {name: np.concatenate([each[name] for each in later]) for name in first}
        yield beside_echo("Message to prediction, 99%, later inductions", joined, "prediction", 99)
        yield "Steps skipped in all of that", lost(follower, len(robot.sent)), "0"


def lost(follower: Follower, sent: int) -> str:
    end = time.time() + 0.05  # Steps that come later are made for want of messages.
    follower.wait(lambda: follower.steps[-1]["t"] > end)
    return f"{max(0, sent - sum(step['t'] < end for step in follower.steps))} of {sent}"


def sustained(model: Path, seconds: int = 30) -> Rows:
    """Twelve joints that switch among three ways of swinging, learned from scratch."""
    random = np.random.default_rng(0)
    speeds = random.uniform(0.005, 0.05, (3, 12))[np.arange(1000 * seconds) // 2000 % 3]
    positions = np.sin(speeds.cumsum(axis=0)) + random.normal(0, 0.002, speeds.shape)
    with following(segmenter(model, "rate:=1000", "predict:=[joint_states.position]")) as follower:
        topic = follower.publisher(JointState, "joint_states")
        follower.wait_until_up()
        follower.wait(topic.get_subscription_count)
        message = JointState(name=[f"joint_{number}" for number in range(12)])
        for row, slot in zip(positions.tolist(), count(time.monotonic(), 0.001), strict=False):
            pause(follower, slot)
            message.position = row
            topic.publish(message)
        yield "Steps lost at 1 kHz, 12 signals, learning", lost(follower, len(positions)), "0"


def first_label(model: Path) -> tuple[float, float, bool]:
    """Seconds until a frozen node's first step, its peak megabytes, and whether it has torch."""
    started = time.monotonic()
    with following(segmenter(model, "learn:=false")) as follower:
        camera = follower.publisher(PointStamped, "vis_a")
        follower.every(1 / RATE, lambda: camera.publish(PointStamped()))
        follower.wait(lambda: follower.steps)
        seconds = time.monotonic() - started
        follower.wait(after(1.5))
        process = Path("/proc", str(follower.process.popen.pid))
        kibibytes = int(re.findall(r"VmHWM:\s*(\d+)", (process / "status").read_text())[0])
        return seconds, kibibytes * 1024 / 1e6, "libtorch" in (process / "maps").read_text()


def first_echo(folder: Path) -> float:
    started, replies = time.monotonic(), []
    with following(echo(folder)) as follower:
        ping = follower.publisher(PointStamped, "ping")
        follower.every(1 / RATE, lambda: ping.publish(PointStamped()))
        follower.inbox.subscribe(PointStamped, "pong", lambda reply, _: replies.append(reply))
        follower.wait(lambda: replies)
        return time.monotonic() - started


def start_up(model: Path) -> Rows:
    # Every start is shown, since discovery often waits for Fast DDS's next 3 s announcement.
    # A new peer announces itself often, which would favour whichever node is up within 0.5 s.
    robot = rclpy.create_node("robot")
    time.sleep(1)
    starts = [(first_echo(model.parent), *first_label(model)) for _ in range(8)]
    robot.destroy_node()
    *seconds, megabytes, torch = zip(*starts, strict=True)
    bare, ours = (", ".join(f"{each:.1f}" for each in sorted(kind)) for kind in seconds)
    yield "First label, with learn false", f"{ours} s", "2 s"
    yield "First reply of the echo node", f"{bare} s", ""
    yield "Peak memory", f"{max(megabytes):.0f} MB", "200 MB"
    yield "torch loaded", str(any(torch)), "False"


def main() -> None:
    os.environ.update(private_graph())
    rclpy.init()
    table = Table("What", "Measured", "Target")
    with TemporaryDirectory() as folder:
        robot, arm = Path(folder, "robot.npz"), Path(folder, "arm.npz")
        for row in (*latency(robot), *start_up(robot), *sustained(arm)):
            table.add_row(*row)
    Console().print(table)


if __name__ == "__main__":
    main()
