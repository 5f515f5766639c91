"""A node that reacts to the segmenter. Start the segmenter, then: python3 examples/react.py"""

import contextlib

import rclpy
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from std_msgs.msg import Float64, Int32

ALARM = 4.0  # One step in ten thousand, on any robot.


class React(Node):
    def __init__(self) -> None:
        super().__init__("react")
        self.concept = 0
        self.create_subscription(Int32, "hmmann/concept", self.on_concept, 10)
        self.create_subscription(Float64, "hmmann/surprise", self.on_surprise, 10)

    def on_concept(self, message: Int32) -> None:
        if message.data != self.concept:
            self.get_logger().info(f"Concept {self.concept} gave way to {message.data}.")
            self.concept = message.data

    def on_surprise(self, message: Float64) -> None:
        if message.data > ALARM:
            self.get_logger().warning("Something unexpected.", throttle_duration_sec=1.0)


if __name__ == "__main__":
    rclpy.init()
    with contextlib.suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(React())
