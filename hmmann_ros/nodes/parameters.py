"""ROS parameters, derived from the settings' declarations."""

from collections.abc import Callable, Collection, Mapping
from typing import Any

from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult

from hmmann_ros.errors import HmmannError
from hmmann_ros.nodes.base import BaseNode
from hmmann_ros.settings import Declaration
from hmmann_ros.signals.nearest import nearest


def overrides(node: BaseNode, known: Collection[str]) -> dict[str, Any]:
    """What the node was started with. A misspelt name is refused, not ignored as ROS would."""
    given = node._parameter_overrides  # rclpy has no public view of undeclared ones.
    for name in given:
        if name in known or node.has_parameter(name):
            continue
        if meant := nearest(name, [*known, "use_sim_time"]):
            raise HmmannError(f"There is no parameter '{name}'. Did you mean '{meant}'?")
        # A file under /** may well hold other nodes' parameters.
        node.log("warning", f"Ignoring the parameter '{name}', which this node does not have.")
    # YAML's [] has no type, so it arrives with no value.
    return {name: _or_empty(given[name].value) for name in known if name in given}


def declare(
    node: BaseNode,
    declarations: Mapping[str, Declaration],
    values: Mapping[str, object],
    on_change: Callable[[dict[str, Any]], None] = lambda _: None,
) -> None:
    """Show the values in use. `on_change` applies live ones, or refuses with an HmmannError."""
    for name, declaration in declarations.items():
        descriptor = ParameterDescriptor(
            description=declaration.help, read_only=not declaration.live, dynamic_typing=True
        )
        value = values[name]
        value = (list(value) or [""]) if isinstance(value, tuple) else value
        node.declare_parameter(name, value, descriptor, ignore_override=True)

    def on_set(parameters: list[Any]) -> Any:
        changes = {each.name: _or_empty(each.value) for each in parameters}
        simulated = node.get_parameter("use_sim_time").value
        try:
            if changes.pop("use_sim_time", simulated) != simulated:
                raise HmmannError("'use_sim_time' is read once. Restart the node to change it.")
            on_change(changes)
        except HmmannError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    node.add_on_set_parameters_callback(on_set)


def _or_empty(value: Any) -> Any:
    return [] if value is None else value
