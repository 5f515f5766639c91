"""Real nodes in their own processes, on a DDS domain that no other test is using."""

import fcntl
import random
import tempfile
import time
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path

import numpy as np
import pytest

from hmmann_ros.nodes.isolation import this_machine_only

rclpy = pytest.importorskip("rclpy")

from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from rclpy.signals import SignalHandlerOptions
from std_srvs.srv import Trigger

from hmmann_ros.nodes.follower import Follower, Process

GIVE_UP = 300
"""Seconds after which a wait counts as a hang. No test depends on being quicker."""


class Probe(Follower):
    """A follower that also calls services and listens to any topic."""

    def wait(self, condition):
        deadline = time.monotonic() + GIVE_UP
        super().wait(lambda: condition() or time.monotonic() > deadline)
        assert time.monotonic() <= deadline, f"Gave up waiting.\n{self.process.output}"

    def listen(self, message_type, topic, qos=10_000):
        heard = []
        self.inbox.subscribe(message_type, topic, lambda message, _: heard.append(message), qos)
        self.wait(lambda: self.count_publishers(topic))
        return heard

    def wait_for_log(self, text):
        self.wait(lambda: text in self.process.output)

    def column(self, name):
        return np.array([step[name] for step in self.steps])

    def call(self, service, request=None, service_type=Trigger):
        client = self.create_client(service_type, service)
        self.wait(client.service_is_ready)
        reply = client.call_async(request or service_type.Request())
        self.wait(reply.done)
        return reply.result()

    def set(self, name, value, node="hmmann"):
        parameters = [Parameter(name, value=value).to_parameter_msg()]
        request = SetParameters.Request(parameters=parameters)
        return self.call(f"{node}/set_parameters", request, SetParameters).results[0]


class Graph:
    def __init__(self, folder, stack):
        self._logs = (folder / f"node-{n}.log" for n in count())
        self._stack = stack

    def start(self, node, *arguments, **parameters):
        """`hmmann run NODE`."""
        pairs = [word for name, value in parameters.items() for word in ("-p", f"{name}:={value}")]
        return self.spawn([node, "--ros-args", *arguments, *pairs])

    def spawn(self, arguments, **options):
        """A process that is stopped at the end of the test."""
        process = Process(arguments, next(self._logs), **options)
        self._stack.callback(process.stop)
        return process

    def probe(self, process, **options):
        probe = Probe(f"probe_{process.popen.pid}", process, **options)
        self._stack.callback(probe.destroy_node)
        return probe

    def segmenter(self, *arguments, **parameters):
        """A probe on a segmenter that is up."""
        probe = self.probe(self.start("segmenter", *arguments, **parameters))
        probe.wait_until_up()
        return probe


@contextmanager
def private_graph(folder):
    with ExitStack() as stack:
        patch = stack.enter_context(pytest.MonkeyPatch.context())
        environment = this_machine_only() | {
            "ROS_DOMAIN_ID": str(stack.enter_context(_free_domain())),
            "ROS_STATIC_PEERS": "",
            "ROS_HOME": str(folder / "ros_home"),
            "ROS_PYTHON_CHECK_FIELDS": "1",
        }
        for name, value in environment.items():
            patch.setenv(name, value)
        rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
        stack.callback(rclpy.shutdown)
        yield Graph(folder, stack)


@contextmanager
def _free_domain():
    while True:
        domain = random.SystemRandom().randrange(30, 97)
        with Path(tempfile.gettempdir(), f"hmmann-domain-{domain}.lock").open("a") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                continue
            yield domain
            return
