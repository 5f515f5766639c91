"""The segmenter, on a real robot."""

from launch import LaunchDescription

from hmmann_ros.nodes.launching import learning_node


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(learning_node("segmenter", "hmmann"))
