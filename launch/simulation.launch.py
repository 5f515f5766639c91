"""The segmenter and the simulated robot."""

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, Shutdown
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node

from hmmann_ros.nodes.launching import learning_node

_PREFIX = "/simulation"
"""No robot takes its odometry or its clock from here."""


def generate_launch_description() -> LaunchDescription:
    simulator = Node(
        package="hmmann_ros",
        executable="simulator",
        namespace=LaunchConfiguration("namespace"),
        parameters=[
            {name: LaunchConfiguration(name) for name in ("seed", "speed")}
            | {"input_prefix": _PREFIX}
        ],
        output="screen",
        on_exit=Shutdown(),
    )
    return LaunchDescription(
        [
            DeclareLaunchArgument("seed", default_value="0", description="The simulator's seed."),
            DeclareLaunchArgument("speed", default_value="1", description="Times real time."),
            *learning_node("segmenter", "hmmann", input_prefix=_PREFIX),
            simulator,
        ]
    )
