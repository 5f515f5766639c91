"""What the launch files share."""

import atexit
from collections.abc import Mapping
from tempfile import TemporaryDirectory
from typing import Any

from launch.actions import DeclareLaunchArgument, OpaqueFunction, SetEnvironmentVariable, Shutdown
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from hmmann_ros.nodes.isolation import this_machine_only

_ARGUMENTS = {
    "params_file": "A ROS parameter file; see the package's config folder.",
    "namespace": "The namespace of the node and of its relative topics.",
    "model": "The model file.",
    "use_sim_time": "Take the time from /clock.",
}


def learning_node(executable: str, name: str, *, input_prefix: str = "") -> list[Any]:
    """The node and its launch arguments. One left empty keeps the parameter file's value.

    With an `input_prefix` it is a rehearsal: it hears only topics and a clock under that prefix,
    stays on this machine and learns into a scratch model.
    """
    rehearsal = bool(input_prefix)
    defaults = {"use_sim_time": "true"} if rehearsal else {}

    def node(context: Any) -> list[Any]:
        given = {key: LaunchConfiguration(key).perform(context) for key in _ARGUMENTS}
        if rehearsal:
            given["model"] = given["model"] or _scratch_model()
        return [_node(executable, name, given, input_prefix)]

    arguments = [
        DeclareLaunchArgument(key, default_value=defaults.get(key, ""), description=text)
        for key, text in _ARGUMENTS.items()
    ]
    environment = this_machine_only() if rehearsal else {}
    confinement = [SetEnvironmentVariable(key, value) for key, value in environment.items()]
    return [*arguments, *confinement, OpaqueFunction(function=node)]


def _node(executable: str, name: str, given: Mapping[str, str], input_prefix: str) -> Any:
    values = {
        key: ParameterValue(LaunchConfiguration(key), value_type=bool)
        for key in ["use_sim_time"]
        if given[key]
    }
    if given["model"]:
        values["model"] = ParameterValue(given["model"], value_type=str)
    if input_prefix:
        values["input_prefix"] = ParameterValue(input_prefix, value_type=str)
    # As an argument, because launch only warns of a missing file that is among the parameters.
    files = ["--params-file", given["params_file"]] if given["params_file"] else None
    return Node(
        package="hmmann_ros",
        executable=executable,
        name=name,
        namespace=given["namespace"],
        ros_arguments=files,
        parameters=[values] if values else None,
        remappings=[("/clock", f"{input_prefix}/clock")] if input_prefix else None,
        output="screen",
        on_exit=Shutdown() if input_prefix else None,
    )


def _scratch_model() -> str:
    folder = TemporaryDirectory(prefix="hmmann-")
    atexit.register(folder.cleanup)
    return f"{folder.name}/model.npz"
