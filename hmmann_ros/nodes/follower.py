"""Follows a segmenter in another process, so that it can be fed as fast as it can learn."""

import math
import signal
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from rclpy.executors import SingleThreadedExecutor
from sensor_msgs.msg import JointState
from std_msgs.msg import String

from hmmann_ros.errors import HmmannError
from hmmann_ros.nodes.base import LATCHED, BaseNode
from hmmann_ros.nodes.inbox import Inbox
from hmmann_ros.nodes.stamps import seconds_of

_LEAD = 2.5
"""Simulated seconds that the feed may be ahead of the segmenter, which reports once a second."""
_MOST_BACKLOG = 100
_DEPTH = 10_000
_RUN = (sys.executable, "-m", "hmmann_ros", "run")


class Process:
    """A node, by default through `hmmann run`, with its output in a file."""

    def __init__(self, arguments: Sequence[str], log: Path, program: Sequence[str] = _RUN) -> None:
        self._log = log
        command = [*program, *arguments]
        with log.open("wb") as output:
            self.popen = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=output, stderr=output
            )

    @property
    def output(self) -> str:
        return self._log.read_text(errors="replace")

    def check(self) -> None:
        if self.popen.poll() is not None:
            last_line = self.output.strip().rpartition("\n")[2]
            raise HmmannError(f"The node exited with status {self.popen.returncode}: {last_line}")

    def stop(self) -> int:
        self.popen.send_signal(signal.SIGINT)
        return self.popen.wait()


class Follower(BaseNode):
    def __init__(self, name: str, process: Process, segmenter: str = "hmmann") -> None:
        super().__init__(name)
        self.steps: list[dict[str, float]] = []
        self.label = ""
        self.diagnostics: dict[str, dict[str, str]] = {}
        """The values and message of each status, by the part of its name after the node's."""
        self._reported = -math.inf
        self.process = process
        self.inbox = Inbox(self, 0.1, lambda _: None)
        self._step_topic = f"{segmenter}/step"
        self.inbox.subscribe(JointState, self._step_topic, self._on_step, _DEPTH)
        self.inbox.subscribe(String, f"{segmenter}/label", self._on_label, LATCHED)
        self.inbox.subscribe(DiagnosticArray, "/diagnostics", self._on_diagnostics, 100)
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(self)

    def destroy_node(self) -> None:
        self._executor.shutdown()  # Its last wait still holds the node's DDS entities.
        super().destroy_node()

    def wait(self, condition: Callable[[], object]) -> None:
        while not condition():
            self.process.check()
            self._executor.spin_once()

    def wait_until_up(self) -> None:
        self.wait(lambda: self.diagnostics and self.count_publishers(self._step_topic))

    def keep_pace(self, time: float) -> None:
        """Return when the segmenter is near `time` and its learner is ready for more."""
        self.wait(lambda: self._reported >= time - _LEAD and self._learner_is_free())

    def catch_up(self, time: float) -> None:
        """Return when the segmenter has had all that was sent up to `time`, the last /clock."""
        self.wait(lambda: self._reported >= time - 1e-6)
        # The report may have come before that instant's other messages; the next one has not.
        report = self.diagnostics
        self.wait(lambda: self.diagnostics is not report)

    def _learner_is_free(self) -> bool:
        learner = self.diagnostics["learner"]
        return learner["activity"] != "inducing" and int(learner["backlog"]) <= _MOST_BACKLOG

    def _on_step(self, message: Any, _: float) -> None:
        self.steps.append(dict(zip(message.name, message.position, strict=True)))

    def _on_label(self, message: Any, _: float) -> None:
        self.label = message.data

    def _on_diagnostics(self, message: Any, _: float) -> None:
        self._reported = seconds_of(message.header.stamp)
        self.diagnostics = {
            status.name.partition(": ")[2]: {"message": status.message}
            | {each.key: each.value for each in status.values}
            for status in message.status
        }
