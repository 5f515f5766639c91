"""The segmenter, on a bag."""

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, ExecuteProcess, Shutdown
from launch.substitutions import LaunchConfiguration

from hmmann_ros.nodes.launching import learning_node


def generate_launch_description() -> LaunchDescription:
    # The delay lets the segmenter find the player's topics before the first message.
    play = ["ros2", "bag", "play", LaunchConfiguration("bag"), "--delay", "3", "--clock"]
    return LaunchDescription(
        [
            DeclareLaunchArgument("bag", description="The bag to play."),
            *learning_node("segmenter", "hmmann", rehearsal=True),
            ExecuteProcess(cmd=play, output="screen", on_exit=Shutdown()),
        ]
    )
