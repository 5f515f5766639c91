"""The least that a Python node can do: republish each message. `benchmarks.node` runs it."""

import rclpy
from geometry_msgs.msg import PointStamped
from rclpy.executors import ExternalShutdownException
from rclpy.qos import qos_profile_sensor_data

if __name__ == "__main__":
    rclpy.init()
    node = rclpy.create_node("echo")
    publisher = node.create_publisher(PointStamped, "pong", 10)
    node.create_subscription(PointStamped, "ping", publisher.publish, qos_profile_sensor_data)
    try:
        rclpy.spin(node)
    except ExternalShutdownException:
        node.destroy_node()
