"""The cascade, which learns words from the concepts of running segmenters."""

from launch import LaunchDescription

from hmmann_ros.nodes.launching import learning_node


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(learning_node("cascade", "cascade"))
