"""The simulated robot as a node."""

import math
from typing import Any

from geometry_msgs.msg import PointStamped
from nav_msgs.msg import Odometry
from rosgraph_msgs.msg import Clock
from std_msgs.msg import ColorRGBA, String

from hmmann_ros.nodes import parameters
from hmmann_ros.nodes.base import BaseNode
from hmmann_ros.nodes.stamps import set_stamp
from hmmann_ros.settings import DECLARATIONS, Declaration
from hmmann_ros.sim import BEHAVIOURS, RATE, Sample, Simulator


def _number(text: str, low: float, high: float) -> Declaration:
    def accepts(value: Any) -> bool:
        return type(value) in (int, float) and low <= value <= high

    return Declaration(text, f"a number from {low:g} to {high:g}", accepts, float)


_DECLARATIONS = {
    "seed": DECLARATIONS["seed"]._replace(help="Seed of the robot's choices and of the noise."),
    "speed": _number("Simulated seconds a second.", 0.01, 100),
    "behaviours": Declaration(
        "The behaviours to choose among.",
        'a list such as ["approach", "parked", "back_away"]',
        lambda value: isinstance(value, list) and all(isinstance(each, str) for each in value),
        tuple,
    ),
    "offset_drift": _number("Pixels a second by which the image slides.", -10, 10),
    "gain_drift": _number("Share of the focal length by which it zooms each second.", -0.1, 0.1),
    "drag": _number("Share of its speed that the left wheel loses.", 0, 0.9),
}
_DEFAULTS: dict[str, Any] = {
    **dict.fromkeys(_DECLARATIONS, 0.0),
    "seed": 0,
    "speed": 1.0,
    "behaviours": BEHAVIOURS,
}


class RobotTopics:
    """Publishes samples as a robot's drivers would, the clock first and the camera last."""

    def __init__(self, node: BaseNode) -> None:
        self._clock_topic = node.publisher(Clock, "/clock")
        self._odometry_topic = node.publisher(Odometry, "odom")
        self._colour_topic = node.publisher(ColorRGBA, "vis_colour")
        self._point_topic = node.publisher(PointStamped, "vis_a")
        self._behaviour_topic = node.publisher(String, "~/behaviour")
        self._box_topic = node.publisher(String, "~/box")
        self._clock, self._point = Clock(), PointStamped()
        self._odometry = Odometry(child_frame_id="base_link")
        self._odometry.header.frame_id, self._point.header.frame_id = "odom", "camera"
        self._odometry.header.stamp = self._point.header.stamp = self._clock.clock
        self._heading = 0.0

    def is_heard(self) -> bool:
        topics = self._clock_topic, self._odometry_topic, self._point_topic
        return all(topic.get_subscription_count() for topic in topics)

    def publish(self, sample: Sample) -> None:
        set_stamp(self._clock.clock, sample.time)
        self._clock_topic.publish(self._clock)
        self._behaviour_topic.publish(String(data=sample.behaviour.label))
        self._box_topic.publish(String(data=sample.box or ""))
        self._dead_reckon(*sample.odometry)
        self._odometry_topic.publish(self._odometry)
        if sample.pixel and sample.colour:
            red, green, blue = sample.colour
            self._colour_topic.publish(ColorRGBA(r=red, g=green, b=blue, a=1.0))
            self._point.point.x, self._point.point.y = sample.pixel
            self._point_topic.publish(self._point)

    def _dead_reckon(self, speed: float, turn: float) -> None:
        pose, twist = self._odometry.pose.pose, self._odometry.twist.twist
        twist.linear.x, twist.angular.z = speed, turn
        self._heading += turn / RATE
        pose.position.x += speed / RATE * math.cos(self._heading)
        pose.position.y += speed / RATE * math.sin(self._heading)
        pose.orientation.z = math.sin(self._heading / 2)
        pose.orientation.w = math.cos(self._heading / 2)


class SimulatorNode(BaseNode):
    def __init__(self) -> None:
        super().__init__("simulator")
        options = _DEFAULTS | parameters.overrides(self, _DECLARATIONS)
        parameters.declare(self, _DECLARATIONS, options)
        speed = options.pop("speed")
        simulator, topics = Simulator(**options), RobotTopics(self)
        self.every(1 / RATE / speed, lambda: topics.publish(next(simulator)))
