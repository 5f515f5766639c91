"""ROS parameters, derived from the settings' declarations."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult

from hmmann_ros.errors import HmmannError
from hmmann_ros.nodes.base import BaseNode
from hmmann_ros.settings import Declaration
from hmmann_ros.signals.nearest import listing, nearest

_TYPO = 0.75
"""Likeness from which a name is a slip of the finger, and not another node's parameter."""
_NO_TYPOS = ("mode", "speed")


def number(text: str, low: float, high: float) -> Declaration:
    def accepts(value: Any) -> bool:
        return type(value) in (int, float) and low <= value <= high

    return Declaration(text, f"a number from {low:g} to {high:g}", accepts, float)


SPEED = number("Simulated seconds a second.", 0.01, 100)
INPUT_PREFIX = Declaration(
    "What goes before the full name of each of the segmenter's input topics.",
    'a namespace such as "/replay"',
    lambda value: isinstance(value, str) and bool(re.fullmatch(r"(/[A-Za-z]\w*)*", value)),
    str,
)


def overrides(node: BaseNode, declarations: Mapping[str, Declaration]) -> dict[str, Any]:
    """What the node was started with, checked. A misspelt name is refused, where ROS ignores it."""
    values = {}
    for name, parameter in node._parameter_overrides.items():  # rclpy has no public view of them.
        if name in declarations:
            values[name] = _checked(name, declarations[name], _or_empty(parameter.value))
        elif not node.has_parameter(name):
            _unknown(node, name, [*declarations, "use_sim_time"])
    return values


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


def _checked(name: str, declaration: Declaration, value: Any) -> Any:
    if not declaration.accepts(value):
        raise HmmannError(f"'{name}' must be {declaration.expects}, not {value!r}.")
    return declaration.convert(value)


def _unknown(node: BaseNode, name: str, known: list[str]) -> None:
    if name not in _NO_TYPOS and (meant := nearest(name, known, _TYPO)):
        raise HmmannError(f"There is no parameter '{name}'. Did you mean '{meant}'?")
    # A file under /** may well hold other nodes' parameters.
    node.log("warning", f"Ignoring the parameter '{name}'. This node has {listing(known)}.")


def _or_empty(value: Any) -> Any:
    """YAML's [] has no type, so it arrives with no value."""
    return [] if value is None else value
