"""The segmenter, on a bag."""

import os

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, Shutdown
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from hmmann_ros.nodes.launching import learning_node


def generate_launch_description() -> LaunchDescription:
    prefix = f"/replay_{os.getpid()}"
    bag = ParameterValue(LaunchConfiguration("bag"), value_type=str)
    player = Node(
        package="hmmann_ros",
        executable="player",
        namespace=LaunchConfiguration("namespace"),
        parameters=[{"bag": bag, "speed": LaunchConfiguration("speed"), "input_prefix": prefix}],
        output="screen",
        on_exit=Shutdown(),
    )
    return LaunchDescription(
        [
            DeclareLaunchArgument("bag", description="The bag to play."),
            DeclareLaunchArgument("speed", default_value="1", description="Times real time."),
            *learning_node("segmenter", "hmmann", input_prefix=prefix),
            player,
        ]
    )
