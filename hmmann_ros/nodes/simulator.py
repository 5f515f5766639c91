"""The simulated robot as a node."""

import math
from typing import Any

from geometry_msgs.msg import Point, PointStamped, Pose, PoseArray
from nav_msgs.msg import Odometry
from rosgraph_msgs.msg import Clock
from std_msgs.msg import ColorRGBA, String

from hmmann_ros.nodes import parameters
from hmmann_ros.nodes.base import BaseNode
from hmmann_ros.nodes.stamps import set_stamp
from hmmann_ros.settings import DECLARATIONS, Declaration
from hmmann_ros.sim import BEHAVIOURS, RATE, Sample, Simulator

_DECLARATIONS = {
    "seed": DECLARATIONS["seed"]._replace(help="Seed of the robot's choices and of the noise."),
    "speed": parameters.SPEED,
    "behaviours": Declaration(
        "The behaviours to choose among.",
        'a list such as ["approach", "parked", "back_away"]',
        lambda value: isinstance(value, list) and all(isinstance(each, str) for each in value),
        tuple,
    ),
    "offset_drift": parameters.number("Pixels a second by which the image slides.", -10, 10),
    "gain_drift": parameters.number(
        "Share of the focal length by which it zooms each second.", -0.1, 0.1
    ),
    "drag": parameters.number("Share of its speed that the left wheel loses.", 0, 0.9),
    "clutter": DECLARATIONS["learn"]._replace(help="Publish vis_objects too.", live=False),
    "input_prefix": parameters.INPUT_PREFIX,
}
_DEFAULTS: dict[str, Any] = {
    **dict.fromkeys(_DECLARATIONS, 0.0),
    "seed": 0,
    "speed": 1.0,
    "behaviours": BEHAVIOURS,
    "clutter": False,
    "input_prefix": "",
}


class RobotTopics:
    """Publishes samples as a robot's drivers would, the clock first and the camera last."""

    def __init__(self, node: BaseNode, prefix: str = "", *, clutter: bool = False) -> None:
        def sensor(message_type: type, topic: str) -> Any:
            name = prefix + node.resolve_topic_name(topic) if prefix else topic
            return node.publisher(message_type, name)

        self._clock_topic = sensor(Clock, "/clock")
        self._odometry_topic = sensor(Odometry, "odom")
        self._colour_topic = sensor(ColorRGBA, "vis_colour")
        self._point_topic = sensor(PointStamped, "vis_a")
        self._objects_topic = sensor(PoseArray, "vis_objects") if clutter else None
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
        if self._objects_topic and sample.objects is not None:
            poses = [Pose(position=Point(x=x, y=y)) for x, y in sample.objects]
            self._objects_topic.publish(PoseArray(header=self._point.header, poses=poses))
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
        speed, prefix = options.pop("speed"), options.pop("input_prefix")
        simulator, topics = (
            Simulator(**options),
            RobotTopics(self, prefix, clutter=options["clutter"]),
        )
        self.every(1 / RATE / speed, lambda: topics.publish(next(simulator)))
